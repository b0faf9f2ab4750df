/** Kernels that stream through far more memory than any cache holds. */
import { type Buffer, CL, type Image, type Kernel } from "../../ffi/mod.ts";
import {
  type Case,
  type Fixture,
  formatBytes,
  GiB,
  measure,
  MiB,
  type Workload,
} from "../../runner/mod.ts";
import { Inspector, paint } from "../kit/painter.ts";
import { MIX, plus } from "../kit/pattern.ts";
import { needsImages } from "../kit/requirements.ts";
import { workingSet } from "../kit/sizing.ts";
import { groupSize, powerOfTwo } from "../kit/tally.ts";

/** Vectors that a work-item reads for one word of output. It writes or copies fewer. */
const [READS, WRITES] = [64, 4];

/** GPUs want neighbouring work-items on neighbouring 16 bytes; CPUs want a cache line for each. */
const lanesOf = (t: Fixture): number => t.device.type === "gpu" ? 4 : 16;

const SUM = `${MIX}
  uint sum4(uint4 v) { return v.x + v.y + v.z + v.w; }
  uint sum16(uint16 v) { return sum4(v.lo.lo + v.lo.hi + v.hi.lo + v.hi.hi); }
  // A right sum adds exactly one to the work-item's total.
  #define SETTLE(id, sum) totals[id] += (sum) - MIX(seed + (id)) + 1
`;

const source = (lanes: number): string =>
  `${SUM}
  typedef uint${lanes} vector;
  #define LANES (vector)(${Array.from({ length: lanes }, (_, lane) => lane).join(", ")})
  // A work-item's vectors lie a stride apart.
  #define FIRST(count, stride) (get_global_id(0) / (stride) * (stride) * (count) + get_global_id(0) % (stride))
  #define OWN(count, k) (get_group_id(0) * get_local_size(0) * (count) + get_local_id(0) + (k) * get_local_size(0))

  // Random data, but for each work-item's last word, which brings its sum to MIX(seed + id).
  kernel void prepare(global uint4 *data, uint quads, uint stride, uint seed) {
    uint sum = 0;
    size_t at = 0;
    for (uint n = 0; n < ${READS} * quads; n++) {
      at = (FIRST(${READS}, stride) + n / quads * stride) * quads + n % quads;
      sum += sum4(data[at] = QUAD(~seed, (uint)at));
    }
    data[at].w += MIX(seed + (uint)get_global_id(0)) - sum;
  }

  kernel void stream_read(global const vector *data, global uint *totals, uint seed) {
    vector sum = 0;
    #pragma unroll 16
    for (uint k = 0; k < ${READS}; k++) sum += data[OWN(${READS}, k)];
    uint id = get_global_id(0);
    SETTLE(id, sum${lanes}(sum));
  }

  // Each launch overwrites the last, so every group also signs a receipt.
  kernel void stream_write(global vector *data, global uint *receipts, uint seed) {
    for (uint k = 0; k < ${WRITES}; k++) {
      data[OWN(${WRITES}, k)] = MIX(LANES + (seed + (uint)OWN(${WRITES}, k) * ${lanes}));
    }
    if (get_local_id(0) == 0) atomic_inc(receipts + get_group_id(0));
  }

  kernel void stream_copy(global const vector *restrict from, global vector *restrict to) {
    vector held[${WRITES}];
    for (uint k = 0; k < ${WRITES}; k++) held[k] = from[OWN(${WRITES}, k)];
    for (uint k = 0; k < ${WRITES}; k++) to[OWN(${WRITES}, k)] = held[k] + 1;
  }
`;

const IMAGE_SOURCE = `${SUM}
  kernel void stream_image(read_only image2d_t image, global uint *totals, uint seed) {
    const sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    uint id = get_global_id(0), width = get_image_width(image);
    int x = id % width, top = id / width * ${READS};
    uint4 sum = 0;
    #pragma unroll 8
    for (int k = 0; k < ${READS}; k++) sum += read_imageui(image, exact, (int2)(x, top + k));
    SETTLE(id, sum4(sum));
  }
`;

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

function shapeOf(t: Fixture, kernel: Kernel, global: number): { global: number; local: number } {
  return { global, local: Math.min(global, groupSize(t, kernel)) };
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

/** A buffer or a one-word-each array of counters, to be checked against `plus(seed, launches)`. */
function painted(t: Fixture, bytes: number, seed: number): Buffer {
  const buffer = t.context.createBuffer(Math.max(16, bytes));
  paint(t, buffer, seed);
  return buffer;
}

/** Data for `stream_read` or `stream_image`, with vectors of `lanes` words, `stride` apart. */
function prepared(t: Fixture, size: number, lanes: number, stride: number, seed: number): Buffer {
  const [data, kernel] = [t.context.createBuffer(size), t.kernel(source(lanesOf(t)), "prepare")];
  t.queue.run(
    kernel,
    [data, lanes / 4, stride, seed],
    shapeOf(t, kernel, size / 4 / lanes / READS),
  );
  return data;
}

function summing(
  t: Fixture,
  kernel: Kernel,
  size: number,
  lanes: number,
  makeData: (local: number, seed: number) => Buffer | Image,
): Workload {
  const [shape, seed] = [shapeOf(t, kernel, size / 4 / lanes / READS), t.random.uint32()];
  const [data, totals] = [makeData(shape.local, seed), painted(t, 4 * shape.global, seed)];
  const inspector = new Inspector(t);
  return repeated(
    t,
    size,
    () => t.queue.run(kernel, [data, totals, seed], shape),
    (launches) => inspector.verify("the sums of what was read", totals, plus(seed, launches)),
  );
}

export const read: Case[] = measure("global/read", {
  setup(t) {
    const [size, lanes] = [blockSize(t, 1), lanesOf(t)];
    const kernel = t.kernel(source(lanes), "stream_read");
    return summing(t, kernel, size, lanes, (local, seed) => prepared(t, size, lanes, local, seed));
  },
});

export const write: Case[] = measure("global/write", {
  setup(t) {
    const [size, lanes, seed] = [blockSize(t, 1), lanesOf(t), t.random.uint32()];
    const kernel = t.kernel(source(lanes), "stream_write");
    const items = size / 4 / lanes / WRITES;
    // At least four groups, since patterns come in fours.
    const shape = { global: items, local: shapeOf(t, kernel, items / 4).local };
    const [data, inspector] = [t.context.createBuffer(size), new Inspector(t)];
    const receipts = painted(t, 4 * items / shape.local, seed);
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
  setup(t) {
    const [size, lanes, seed] = [blockSize(t, 2), lanesOf(t), t.random.uint32()];
    const kernel = t.kernel(source(lanes), "stream_copy");
    const shape = shapeOf(t, kernel, size / 4 / lanes / WRITES);
    const [pair, inspector] = [[painted(t, size, seed), painted(t, size, ~seed)], new Inspector(t)];
    return repeated(
      t,
      2 * size,
      (earlier) => t.queue.run(kernel, [pair[earlier % 2], pair[1 - earlier % 2]], shape),
      (launches) => inspector.verify("the copied data", pair[launches % 2], plus(seed, launches)),
    );
  },
});

export const image: Case[] = measure("image", {
  requires: needsImages,
  setup(t) {
    const side = powerOfTwo(
      Math.min(t.device.info("image2dMaxWidth"), t.device.info("image2dMaxHeight")),
    );
    // The buffer that the image is made from is as large again.
    const most = Math.min(16 * side * side, t.memory.budget / 2, t.memory.shared ? 256 * MiB : GiB);
    const size = blockSize(t, 1, most);
    const height = Math.max(READS, powerOfTwo(Math.sqrt(size / 16)));
    const width = size / 16 / height;
    return summing(t, t.kernel(IMAGE_SOURCE, "stream_image"), size, 4, (_, seed) => {
      using pixels = prepared(t, size, 4, width, seed);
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
