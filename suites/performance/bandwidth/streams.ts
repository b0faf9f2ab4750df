/** The buffers, launches and checks that the cases which stream through memory share. */
import type { Buffer, Image, Kernel } from "../../../ffi/mod.ts";
import { type Fixture, formatBytes, GiB, MiB, type Workload } from "../../../runner/mod.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { inOneLaunch, workingSet } from "../../kit/device/sizing.ts";
import { Inspector, paint } from "../../kit/patterns/painter.ts";
import { plus } from "../../kit/patterns/pattern.ts";
import { type AccessPattern, accessPattern, GROUP, source, WRITES } from "./kernels.ts";

/** Launches follow each other without a gap, so a sample pays for only one round trip. */
const SAMPLE_SECONDS = 0.01;

/** The size of each of a case's `blocks` buffers. */
export function blockSize(t: Fixture, blocks: number, most: number = Infinity): number {
  const wanted = Math.min(most, (t.memory.shared ? 512 * MiB : 4 * GiB) / blocks);
  const fitting = workingSet(t, wanted, { device: blocks * 1.02 });
  const size = inOneLaunch(t, fitting, blocks);
  t.record({ workingSetBytes: size * blocks });
  if (size * blocks < 4 * t.device.info("globalMemCacheSize")) {
    t.warn(`a working set of ${formatBytes(size * blocks)} is too small to rule out the cache`);
  }
  return size;
}

/** There are at least four groups, since their counters are checked in fours. */
export function launchSizes(
  t: Fixture,
  kernel: Kernel,
  global: number,
): { global: number; local: number } {
  return { global, local: groupSize(t, kernel, Math.min(global / 4, GROUP)) };
}

/** The kernel that writes a buffer of `bytes`, or copies one, and the sizes of its launch. */
export function streamingLaunch(
  t: Fixture,
  operation: "write" | "copy",
  bytes: number,
): { kernel: Kernel; shape: ReturnType<typeof launchSizes> } {
  const kernel = t.kernel(source(t.device), `stream_${operation}`);
  const vectors = bytes / 4 / accessPattern(t.device).lanes;
  return {
    kernel,
    shape: launchSizes(t, kernel, operation === "write" ? vectors / WRITES : vectors),
  };
}

/** Launches often enough to hide the cost of one. `verify` is told how many there have been. */
export function repeated(
  t: Fixture,
  bytes: number,
  launch: (earlier: number) => void,
  verify: (launches: number) => void,
  seconds: number = SAMPLE_SECONDS,
): Workload & { bytes: number } {
  let launches = 0;
  const run = (count: number): void => {
    for (let n = 0; n < count; n++) launch(launches++);
  };
  const count = t.calibrate({ least: 1, most: 64, seconds }, run);
  return {
    bytes: bytes * count,
    size: formatBytes(bytes),
    run: () => run(count),
    verify: () => verify(launches),
  };
}

/** Data or counters, to be checked against `plus(seed, launches)`. */
export function painted(t: Fixture, bytes: number, seed: number): Buffer {
  const buffer = t.context.createBuffer(bytes);
  paint(t, buffer, seed);
  return buffer;
}

/** Data for `stream_read` or `stream_image`, in which a work-item's vectors are `stride` apart. */
export function prepared(
  t: Fixture,
  size: number,
  layout: AccessPattern,
  stride: number,
  seed: number,
): Buffer {
  const data = t.context.createBuffer(size);
  const kernel = t.kernel(source(t.device), "prepare");
  const { lanes, reads } = layout;
  t.queue.run(
    kernel,
    [data, lanes / 4, reads, stride, seed],
    launchSizes(t, kernel, size / 4 / lanes / reads),
  );
  return data;
}

export function summing(
  t: Fixture,
  kernel: Kernel,
  size: number,
  { lanes, reads }: AccessPattern,
  makeData: (local: number, seed: number) => Buffer | Image,
): Workload {
  const shape = launchSizes(t, kernel, size / 4 / lanes / reads);
  const seed = t.random.uint32();
  const data = makeData(shape.local, seed);
  const totals = painted(t, 4 * shape.global / shape.local, seed);
  const inspector = new Inspector(t);
  return repeated(
    t,
    size,
    () => t.queue.run(kernel, [data, totals, seed], shape),
    (launches) => inspector.verify("the sums of what was read", totals, plus(seed, launches)),
  );
}
