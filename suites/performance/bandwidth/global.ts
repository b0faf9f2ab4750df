/** Streaming through far more memory than any cache holds. */
import { type Buffer, CL, type Image, type Kernel } from "../../../ffi/mod.ts";
import {
  type Case,
  type Fixture,
  formatBytes,
  GiB,
  measure,
  MiB,
  type Workload,
} from "../../../runner/mod.ts";
import { groupSize, powerOfTwo } from "../../kit/device/launch_sizes.ts";
import { limit } from "../../kit/device/limits.ts";
import { needsImages } from "../../kit/device/requirements.ts";
import { workingSet } from "../../kit/device/sizing.ts";
import { bandwidthPeak, recordPeak } from "../../kit/measurements/peaks.ts";
import { Inspector, paint } from "../../kit/patterns/painter.ts";
import { plus } from "../../kit/patterns/pattern.ts";
import {
  type AccessPattern,
  accessPattern,
  GROUP,
  IMAGE_SOURCE,
  PIXELS,
  source,
  WRITES,
} from "./kernels.ts";

/** The size of each of a case's `blocks` buffers. */
function blockSize(t: Fixture, blocks: number, most: number = Infinity): number {
  const wanted = Math.min(most, (t.memory.shared ? 512 * MiB : 4 * GiB) / blocks);
  const size = workingSet(t, wanted, { device: blocks * 1.02 });
  t.record({ workingSetBytes: size * blocks });
  if (size * blocks < 4 * t.device.info("globalMemCacheSize")) {
    t.warn(`a working set of ${formatBytes(size * blocks)} is too small to rule out the cache`);
  }
  return size;
}

/** There are at least four groups, since their counters are checked in fours. */
function launchSizes(
  t: Fixture,
  kernel: Kernel,
  global: number,
): { global: number; local: number } {
  return { global, local: groupSize(t, kernel, Math.min(global / 4, GROUP)) };
}

/** Launches often enough to hide the cost of one. `verify` is told how many there have been. */
function repeated(
  t: Fixture,
  bytes: number,
  launch: (earlier: number) => void,
  verify: (launches: number) => void,
): Workload {
  let launches = 0;
  const run = (count: number): void => {
    for (let n = 0; n < count; n++) launch(launches++);
  };
  const count = t.calibrate({ least: 1, most: 64, seconds: 0.02 }, run);
  return {
    bytes: bytes * count,
    size: formatBytes(bytes),
    run: () => run(count),
    verify: () => verify(launches),
  };
}

/** Data or counters, to be checked against `plus(seed, launches)`. */
function painted(t: Fixture, bytes: number, seed: number): Buffer {
  const buffer = t.context.createBuffer(bytes);
  paint(t, buffer, seed);
  return buffer;
}

/** Data for `stream_read` or `stream_image`, in which a work-item's vectors are `stride` apart. */
function prepared(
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

function summing(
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

export const read: Case[] = measure("global/read", {
  description: "The bandwidth at which kernels read global memory.",
  setup(t) {
    recordPeak(t, bandwidthPeak(t.device));
    const size = blockSize(t, 1);
    const layout = accessPattern(t.device);
    const kernel = t.kernel(source(t.device), "stream_read");
    return summing(
      t,
      kernel,
      size,
      layout,
      (local, seed) => prepared(t, size, layout, local, seed),
    );
  },
});

export const write: Case[] = measure("global/write", {
  description: "The bandwidth at which kernels write global memory.",
  setup(t) {
    const size = blockSize(t, 1);
    const layout = accessPattern(t.device);
    const seed = t.random.uint32();
    const kernel = t.kernel(source(t.device), "stream_write");
    const shape = launchSizes(t, kernel, size / 4 / layout.lanes / WRITES);
    const data = t.context.createBuffer(size);
    const inspector = new Inspector(t);
    const receipts = painted(t, 4 * shape.global / shape.local, seed);
    return repeated(
      t,
      size,
      (earlier) => t.queue.run(kernel, [data, receipts, (seed + earlier) >>> 0], shape),
      (launches) => {
        inspector.verify("the work-groups' receipts", receipts, plus(seed, launches));
        inspector.verify("the written data", data, { seed: seed + launches - 1 });
      },
    );
  },
});

export const copy: Case[] = measure("global/copy", {
  description: "The bandwidth of a copy within global memory, counting bytes read and written.",
  setup(t) {
    const size = blockSize(t, 2);
    const layout = accessPattern(t.device);
    const seed = t.random.uint32();
    const kernel = t.kernel(source(t.device), "stream_copy");
    const shape = launchSizes(t, kernel, size / 4 / layout.lanes);
    const pair = [painted(t, size, seed), painted(t, size, ~seed)];
    const inspector = new Inspector(t);
    return repeated(
      t,
      2 * size,
      (earlier) => t.queue.run(kernel, [pair[earlier % 2], pair[1 - earlier % 2]], shape),
      (launches) => inspector.verify("the copied data", pair[launches % 2], plus(seed, launches)),
    );
  },
});

export const image: Case[] = measure("image", {
  description: "The bandwidth at which kernels read an image.",
  requires: needsImages,
  setup(t) {
    const side = powerOfTwo(
      Math.min(limit(t, "image2dMaxWidth"), limit(t, "image2dMaxHeight")),
    );
    // The buffer that the image is made from is as large again.
    const most = Math.min(16 * side * side, t.memory.budget / 2, t.memory.shared ? 256 * MiB : GiB);
    const size = blockSize(t, 1, most);
    const height = Math.max(PIXELS, powerOfTwo(Math.sqrt(size / 16)));
    const width = size / 16 / height;
    const layout = { lanes: 4, reads: PIXELS };
    return summing(t, t.kernel(IMAGE_SOURCE, "stream_image"), size, layout, (_, seed) => {
      using pixels = prepared(t, size, layout, width, seed);
      const format = { order: CL.RGBA, dataType: CL.UNSIGNED_INT32 };
      const made = t.context.createImage({
        type: "2D",
        format,
        width,
        height,
        access: "read_only",
      });
      t.queue.copyBufferToImage(pixels, made);
      t.queue.drain();
      return made;
    });
  },
});
