/** Finding devices without loading a driver into this process. */
import { existsSync } from "node:fs";
import type { DeviceIdentity } from "../../ffi/mod.ts";
import { describeFailure, type WorkerOptions, WorkerProcess } from "../workers/process.ts";
import type { PlatformListing } from "../workers/protocol.ts";
import { findIcds, type Icd, isolate, ISOLATION_KEEPS_LOADER, platformKey } from "./icd.ts";

/** A device, and how a worker reaches it. */
export interface Target {
  identity: DeviceIdentity;
  /** Its id inside a worker that has `env`. */
  localId: string;
  env?: WorkerOptions["env"];
  /** The most workers that may have it open at once. */
  mostWorkers: number;
}

/** What was found. Targets can be reached until it is disposed of. */
export interface Discovery extends AsyncDisposable {
  platforms: PlatformListing[];
  targets: Target[];
  /** Drivers that had to be left out, and why. */
  warnings: string[];
  /** The worker that did the listing. It has the drivers loaded, which can take a second. */
  spare?: WorkerProcess;
}

/** What Mesa's drivers can get a device from. */
interface MesaSources {
  hasGpuNodes: boolean;
  isRusticlEnabled: boolean;
}

function mesaSources({ env }: WorkerOptions): MesaSources {
  const { RUSTICL_ENABLE } = { ...Deno.env.toObject(), ...env };
  return { hasGpuNodes: existsSync("/dev/dri"), isRusticlEnabled: !!RUSTICL_ENABLE };
}

/**
 * Whether a listing may lack a driver: some lose their devices when others are loaded with them. Finding
 * out costs a process for each driver, so Mesa's empty platforms count only if they could have a device.
 */
export function mayLackDriver(
  listings: readonly PlatformListing[],
  icds: readonly Icd[],
  { hasGpuNodes, isRusticlEnabled }: MesaSources,
): boolean {
  const isRightlyEmpty = (name: string): boolean =>
    !hasGpuNodes && (name === "Clover" || (name === "rusticl" && !isRusticlEnabled));
  const complete = listings.filter(({ name, devices }) =>
    devices.length > 0 || isRightlyEmpty(name)
  );
  const libraries = new Set(icds.map(({ library }) => library)).size;
  return libraries > 1 && complete.length < libraries;
}

/** Lists all drivers together and, if that fails or may have lost one, each in a process of its own. */
export async function discover(
  launch: WorkerOptions,
  everything: boolean = false,
): Promise<Discovery> {
  await using stack = new AsyncDisposableStack();
  const found: Omit<Discovery, keyof AsyncDisposable> = {
    platforms: [],
    targets: [],
    warnings: [],
  };
  const add = (listings: PlatformListing[], env?: WorkerOptions["env"]): void => {
    for (const listing of listings) {
      const devices = listing.devices.map(({ mostWorkers = Infinity, ...device }, index) => {
        const identity = { ...device, id: `${found.platforms.length}:${index}` };
        found.targets.push({ identity, localId: device.id, env, mostWorkers });
        return identity;
      });
      found.platforms.push({ ...listing, devices });
      if (listing.error) found.warnings.push(`${listing.name}: ${listing.error}`);
    }
  };

  const worker = stack.use(new WorkerProcess(launch));
  const together = await worker.ask("platforms", { everything });
  const icds = ISOLATION_KEEPS_LOADER ? findIcds() : [];
  if (together.ok) {
    add(together.value);
    found.spare = worker;
  } else {
    await worker.stop();
  }
  const isBroken = !together.ok && together.reason !== "interrupted" &&
    together.name !== "NoDeviceError";
  if (isBroken || (together.ok && mayLackDriver(together.value, icds, mesaSources(launch)))) {
    const alone = await Promise.all(
      icds.map(async (icd) => {
        const { env } = stack.use(isolate(icd));
        await using single = new WorkerProcess({ ...launch, env: { ...launch.env, ...env } });
        return { icd, env, reply: await single.ask("platforms", { everything }) };
      }),
    );
    for (const { icd, env, reply } of alone) {
      const seen = new Set(found.platforms.map(platformKey));
      if (!reply.ok) {
        if (reply.reason === "interrupted") continue;
        found.warnings.push(`${icd.source} is left out: ${describeFailure(reply)}`);
        continue;
      }
      const unseen = reply.value.filter((platform) =>
        !seen.has(platformKey(platform)) && (isBroken || platform.devices.length > 0)
      );
      add(unseen, env);
      if (isBroken || unseen.length === 0) continue;
      found.warnings.push(
        `${icd.source} loses its device beside the other drivers, so it is loaded alone`,
      );
    }
    if (isBroken && alone.every(({ reply }) => reply.ok)) {
      found.warnings.push(`the drivers cannot be loaded together: ${describeFailure(together)}`);
    }
  }
  const owned = stack.move();
  return { ...found, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}
