/** What a worker finds out about the drivers that it has loaded. */
import { GiB } from "../../base/format.ts";
import { messageOf } from "../../base/input.ts";
import type { Json } from "../../base/result.ts";
import {
  type Device,
  memoryGauge,
  nvmlDevice,
  openContext,
  platforms,
  QUERIES,
} from "../../ffi/mod.ts";
import { needsCompiler } from "../cases/open_fixture.ts";
import type { PlatformListing } from "../workers/protocol.ts";

function everyQuery(device: Device): Record<string, Json> {
  const answers: Record<string, Json> = {};
  for (const name of Object.keys(QUERIES.device) as (keyof typeof QUERIES.device)[]) {
    // An address means nothing outside this process.
    if (QUERIES.device[name][1] === "handle") continue;
    try {
      const answer = device.info(name) as Json | Uint8Array;
      answers[name] = answer instanceof Uint8Array ? [...answer] : answer;
    } catch {
      // The query belongs to an extension or a version that the device lacks.
    }
  }
  return answers;
}

/** Device memory for one worker: a context on a GPU takes about half of this. */
const WORKER_MEMORY = GiB;

function mostWorkers(device: Device): number | undefined {
  if (device.type !== "gpu" && device.type !== "accelerator") return undefined;
  if (nvmlDevice(device.info("vendorId"), device.identity())?.isExclusive()) return 1;
  const free = memoryGauge(device)?.read() ?? device.info("globalMemSize") / 2;
  return Math.max(1, Math.floor(free / WORKER_MEMORY));
}

/** Lists every platform. One that answers with an error does not hide the others. */
export function listPlatforms(
  everything: boolean,
  step: (name: string) => void,
): PlatformListing[] {
  step("list the platforms");
  return platforms().map((platform) => {
    const listing: PlatformListing = { name: "unnamed platform", version: "", devices: [] };
    try {
      listing.name = platform.info("name") || listing.name;
      listing.version = platform.info("version");
      step(`list the devices of ${listing.name}`);
      for (const device of platform.devices()) {
        listing.devices.push({
          ...device.identity(),
          mostWorkers: mostWorkers(device),
          ...everything && { info: everyQuery(device) },
        });
      }
    } catch (error) {
      listing.error = messageOf(error);
    }
    return listing;
  });
}

/** Throws unless the device compiles and runs a kernel correctly, or may lack a compiler and does. */
export function probe(device: string, step: (name: string) => void): { compiled: boolean } {
  step("create a context");
  using context = openContext(device);
  if (needsCompiler(context.device)) {
    return { compiled: false };
  }
  step("build a kernel");
  const kernel = context.build("kernel void triple(global int *x) { x[0] *= 3; }").kernel("triple");
  step("run a kernel");
  const queue = context.createQueue();
  const buffer = context.createBuffer(Int32Array.of(14));
  queue.run(kernel, [buffer], { global: 1 });
  const [answer] = queue.read(buffer, new Int32Array(1));
  if (answer !== 42) throw new Error(`a kernel computed 14 × 3 as ${answer}`);
  step("release");
  return { compiled: true };
}
