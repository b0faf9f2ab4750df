/** Streaming through far more memory than any cache holds. */
import { CL } from "../../../ffi/mod.ts";
import { type Case, GiB, measure, MiB } from "../../../runner/mod.ts";
import { powerOfTwo } from "../../kit/device/launch_sizes.ts";
import { limit } from "../../kit/device/limits.ts";
import { needsImages } from "../../kit/device/requirements.ts";
import { bandwidthPeak, recordPeak } from "../../kit/measurements/peaks.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { Inspector, zeroedBuffer } from "../../kit/patterns/painter.ts";
import { plus } from "../../kit/patterns/pattern.ts";
import { accessPattern, IMAGE_SOURCE, PIXELS, source } from "./kernels.ts";
import {
  blockSize,
  launchSizes,
  painted,
  prepared,
  repeated,
  streamingLaunch,
  summing,
} from "./streams.ts";

export const read: Case[] = measure("global/read", {
  description: "The bandwidth at which kernels read global memory.",
  setup(t) {
    const size = blockSize(t, 1);
    const layout = accessPattern(t.device);
    const kernel = t.kernel(source(t.device), "stream_read");
    const work = summing(
      t,
      kernel,
      size,
      layout,
      (local, seed) => prepared(t, size, layout, local, seed),
    );
    recordPeak(t, bandwidthPeak(t.device), work);
    return work;
  },
});

export const write: Case[] = measure("global/write", {
  description: "The bandwidth at which kernels write global memory.",
  setup(t) {
    const size = blockSize(t, 1);
    const seed = t.random.uint32();
    const { kernel, shape } = streamingLaunch(t, "write", size);
    const data = zeroedBuffer(t, size);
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
    const seed = t.random.uint32();
    const { kernel, shape } = streamingLaunch(t, "copy", size);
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

/** STREAM's scalar. */
const TRIAD_FACTOR = 3;

export const triad: Case[] = measure("global/triad", {
  description:
    "The bandwidth of STREAM's triad, a = b + 3c, counting two arrays read and one written.",
  setup(t) {
    const size = blockSize(t, 3);
    const seed = t.random.uint32();
    const kernel = t.kernel(source(t.device), "stream_triad");
    const shape = launchSizes(t, kernel, size / 4 / accessPattern(t.device).lanes);
    // Each launch reads what the one before has written, so the last result proves them all.
    const pair = [painted(t, size, seed), painted(t, size, ~seed)];
    const period = Uint32Array.from(times(32, t.random.uint32));
    const third = t.context.createBuffer(size);
    t.queue.fill(third, period);
    const inspector = new Inspector(t);
    return repeated(
      t,
      3 * size,
      (earlier) =>
        t.queue.run(kernel, [pair[1 - earlier % 2], pair[earlier % 2], third, TRIAD_FACTOR], shape),
      (launches) =>
        inspector.verify("the triad's results", pair[launches % 2], {
          seed,
          addends: period.map((word) => Math.imul(word, TRIAD_FACTOR * launches)),
        }),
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
