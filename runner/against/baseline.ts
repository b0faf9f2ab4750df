/** Finding the selected devices again, under the baseline's environment. */
import { InputError } from "../../base/input.ts";
import { type DeviceIdentity, NoMatchError } from "../../ffi/mod.ts";
import { deviceLabel } from "../../report/stored/report.ts";
import { discover, type Target } from "../drivers/discovery.ts";
import type { Plan } from "../planning/plan.ts";
import type { WorkerOptions } from "../workers/process.ts";
import type { Against } from "./options.ts";

/** Each device's baseline. They can be reached until this is disposed of. */
export interface Baselines extends Against, AsyncDisposable {
  of: ReadonlyMap<Target, Target>;
}

/** The candidate that is most like a device. Another release of a driver may give it another name. */
export function sameDevice<D extends DeviceIdentity>(
  device: DeviceIdentity,
  candidates: readonly D[],
): D | undefined {
  const weights = { platform: 16, pci: 8, uuid: 4, name: 2, id: 1 } as const;
  const likeness = (other: D): number =>
    (Object.keys(weights) as (keyof typeof weights)[])
      .reduce((sum, field) => sum + (other[field] === device[field] ? weights[field] : 0), 0);
  return candidates
    .filter(({ type, pci }) => type === device.type && (!pci || !device.pci || pci === device.pci))
    .sort((a, b) => likeness(b) - likeness(a))[0];
}

/** Throws if a device has no baseline, or cannot be open in two processes. */
export async function findBaselines(
  targets: readonly Target[],
  against: Against,
  launch: WorkerOptions,
): Promise<Baselines> {
  const env = Object.fromEntries(
    Object.entries(against.env).map(([name, value]) => [name, value || undefined]),
  );
  await using stack = new AsyncDisposableStack();
  const found = stack.use(await discover({ ...launch, env: { ...launch.env, ...env } }));
  await found.spare?.stop();
  const identities = found.targets.map(({ identity }) => identity);
  const of = new Map(
    launch.signal?.aborted ? [] : targets.map((target): [Target, Target] => {
      const label = deviceLabel(target.identity);
      if (target.mostWorkers < 2) {
        throw new InputError(`--against needs two workers, but ${label} is in exclusive mode`);
      }
      const identity = sameDevice(target.identity, identities);
      const same = found.targets.find((each) => each.identity === identity);
      if (!same) {
        const there = identities.map(deviceLabel).join(", ") || "no device at all";
        const problem = `the environment of --against has no device like ${label}; it has ${there}`;
        throw new NoMatchError([problem, ...found.warnings].join("\n"));
      }
      return [target, {
        ...same,
        identity: { ...same.identity, id: `baseline of ${target.identity.id}` },
        env: { ...env, ...same.env },
      }];
    }),
  );
  const owned = stack.move();
  return { ...against, of, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

/** Writes into a plan's report what each of its devices is measured against. */
export function noteBaselines({ report, tasks }: Plan, { of, env, threshold }: Baselines): void {
  const targets = new Map(tasks.map(({ slot, target }) => [report.results[slot].device, target]));
  report.devices = report.devices.map((device) => {
    const { platform, driver } = of.get(targets.get(device.id)!)?.identity ?? {};
    if (!platform) return device;
    const baseline = { env, driver: `${platform} ${driver}`, threshold, unfinished: true };
    return { ...device, baseline };
  });
}
