/** A kernel that works on memory which the host has just used, and uses next. */
import { type Mapping, pageAligned, SharedMemory } from "../../../ffi/mod.ts";
import {
  type Case,
  type Fixture,
  formatBytes,
  measure,
  MiB,
  type Workload,
} from "../../../runner/mod.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { needsSharedMemory, needsUsm } from "../../kit/device/requirements.ts";
import { workingSet } from "../../kit/device/sizing.ts";
import { chartedAsBars, DRIFT } from "../../kit/measurements/figures.ts";
import { kernelFor } from "../../kit/patterns/painter.ts";
import { paintHost, plus, verifyHost } from "../../kit/patterns/pattern.ts";
import type { Block } from "./blocks.ts";

const SOURCE = "kernel void increment(global uint4 *data) { data[get_global_id(0)] += 1; }";

/** The time includes whatever the driver copies at the unmap and at the map. */
function onHostMemory(t: Fixture, name: string, memory: Block): Workload {
  const kernel = kernelFor(t, memory, SOURCE, "increment");
  const shape = { global: memory.size / 16, local: groupSize(t, kernel) };
  const isFine = memory instanceof SharedMemory && memory.fine;
  let mapping: Mapping | undefined = isFine ? undefined : t.queue.map(memory);
  const onHost = (): Uint8Array => mapping?.bytes ?? (memory as SharedMemory).bytes;
  const seed = t.random.uint32();
  paintHost(onHost(), seed);
  let launches = 0;
  return {
    name,
    bytes: 2 * memory.size,
    size: formatBytes(memory.size),
    drift: DRIFT.pageable,
    run(): void {
      mapping?.release();
      t.queue.run(kernel, [memory], shape);
      launches++;
      mapping &&= t.queue.map(memory);
    },
    verify: () => verifyHost("the incremented data", onHost(), plus(seed, launches)),
  };
}

export const hostMemory: Case[] = measure("hostMemory", {
  description:
    "The rate of a kernel on each kind of host memory, with its unmap and map, counting bytes read and written.",
  setup(t) {
    const { context, device } = t;
    const size = workingSet(t, 8 * MiB, { device: 5, host: 5 });
    const kinds = {
      "CL_MEM_ALLOC_HOST_PTR": context.createBuffer(size, { pinned: true }),
      "CL_MEM_USE_HOST_PTR": context.createBuffer(pageAligned(size), { inPlace: true }),
      "fine-grained SVM": !needsSharedMemory(device, "fine") &&
        context.createSharedMemory(size, { fine: true }),
      "host USM": !needsUsm(device, "host") && context.createSharedMemory(size, { usm: "host" }),
      "shared USM": !needsUsm(device, "shared") &&
        context.createSharedMemory(size, { usm: "shared" }),
    };
    const workloads = Object.entries(kinds)
      .flatMap(([name, memory]) => memory ? onHostMemory(t, name, memory) : []);
    return chartedAsBars(t, "A kernel on host memory", workloads);
  },
});
