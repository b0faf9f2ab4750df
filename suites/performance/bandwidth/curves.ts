/** Read bandwidth by the size of the working set, and by the distance between the words that are read. */
import type { Buffer } from "../../../ffi/mod.ts";
import {
  type Case,
  chartOfPoints,
  type Fixture,
  formatBytes,
  GiB,
  KiB,
  measure,
  type Metric,
  MiB,
  type Workload,
} from "../../../runner/mod.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { workingSet } from "../../kit/device/sizing.ts";
import { inSlices, LEAST_SLICE } from "../../kit/device/slices.ts";
import { derived, fastest, pointAs } from "../../kit/measurements/figures.ts";
import { loopWorkload } from "../../kit/measurements/loop.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { Inspector } from "../../kit/patterns/painter.ts";
import { MIX } from "../../kit/patterns/pattern.ts";

/** Reads in one round of the loop. */
const READS = 4;
/** A curve has many points, so each gets a short launch. */
const LAUNCH_SECONDS = 0.004;
const STRIDES = [1, 2, 4, 8, 16, 32, 64];

// Each word holds its own place plus a salt, so the sum of the words less their places proves the reads.
const reading = (name: string, lanes: number, sum: string): string => `
  kernel void ${name}(global uint *out, uint seed, uint rounds, global const uint *data, uint mask, uint stride) {
    uint count = rounds * ${READS}, own = get_local_id(0), size = get_local_size(0);
    uint at = MIX((uint)get_group_id(0)) * size + (IN_STEP ? own : own * count), places = 0;
    uint${lanes > 1 ? lanes : ""} sum = 0;
    #pragma unroll ${READS}
    for (uint n = 0; n < count; n++, at += IN_STEP ? size : 1) {
      uint place = at * stride & mask;
      sum += ((global const uint${lanes > 1 ? lanes : ""} *)data)[place];
      places += place;
    }
    out[get_global_id(0)] = MIX(seed + (uint)get_global_id(0)) + ${sum} - ${lanes * lanes} * places;
  }`;

/** A GPU wants neighbouring work-items on neighbouring places, and a CPU a stretch for each. */
const printReadKernel = ({ device }: Fixture): string =>
  `${MIX}
  #define IN_STEP ${Number(device.type === "gpu")}
  kernel void number(global uint *data, uint salt) { data[get_global_id(0)] = get_global_id(0) + salt; }
  ${reading("read_vectors", 4, "sum.x + sum.y + sum.z + sum.w")}
  ${reading("read_words", 1, "sum")}`;

/** A buffer that is larger than any cache, and workloads that read part of it. */
function makeReader(
  t: Fixture,
): { data: Buffer; read(lanes: 1 | 4, bytes: number, stride: number): Workload } {
  const data = t.context.createBuffer(
    workingSet(t, t.memory.shared ? 256 * MiB : GiB, { device: 2 }),
  );
  const salt = t.random.uint32();
  const number = t.kernel(printReadKernel(t), "number");
  const local = groupSize(t, number);
  inSlices(
    { kind: number, total: data.size / 4, least: LEAST_SLICE.memory },
    (offset, global) => t.queue.run(number, [data, salt], { global, local, offset, event: true }),
  ).release();
  const inspector = new Inspector(t);
  function read(lanes: 1 | 4, bytes: number, stride: number): Workload {
    const kernel = t.kernel(printReadKernel(t), lanes === 4 ? "read_vectors" : "read_words");
    const excess = lanes === 4 ? 4 * salt + 0 + 1 + 2 + 3 : salt;
    const { rounds, ...work } = loopWorkload(t, inspector, {
      kernel,
      local: groupSize(t, kernel),
      args: [data, bytes / 4 / lanes - 1, stride],
      mostRounds: 32,
      seconds: LAUNCH_SECONDS,
      results: (count) => Uint32Array.of(Math.imul(excess, READS * count)),
    }, 1 / 64);
    return { ...work, bytes: 4 * lanes * READS * rounds, size: formatBytes(bytes) };
  }
  return { data, read };
}

export const sizes: Case[] = measure("sizes", {
  description: "The read bandwidth of global memory, by the size of the working set.",
  setup(t) {
    const { data, read } = makeReader(t);
    const steps = Math.max(0, Math.floor(Math.log2(data.size / (16 * KiB)) / 2)) + 1;
    const all = times(steps, (n) => data.size / 4 ** (steps - 1 - n));
    return {
      workloads: all.map((bytes) => ({
        ...read(4, bytes, 1),
        name: formatBytes(bytes),
        at: { bytes },
      })),
      summarize(points): Metric[] {
        t.chart(chartOfPoints("Read bandwidth by working set", points)!);
        const best = fastest(points);
        const largest = points.at(-1)!;
        return [
          { ...pointAs("from the nearest cache", best), size: `up to ${largest.size}` },
          pointAs("from memory", largest),
          derived("gain of the cache", best.value / largest.value, "×", "higher"),
          ...points,
        ];
      },
    };
  },
});

/** Only the words that are asked for count, not the rest of their cache lines. */
export const strided: Case[] = measure("strided", {
  description: "The read bandwidth of global memory, by the stride between words.",
  setup(t) {
    const { data, read } = makeReader(t);
    return {
      workloads: STRIDES.map((stride) => ({
        ...read(1, data.size, stride),
        name: `stride ${stride}`,
        at: { "stride in words": stride },
      })),
      summarize(points): Metric[] {
        t.chart(chartOfPoints("Read bandwidth by stride", points)!);
        const widest = points.at(-1)!;
        return [
          pointAs(`one word in ${STRIDES.at(-1)}`, widest),
          pointAs("every word", points[0]),
          derived("cost of the stride", points[0].value / widest.value, "×", "lower"),
          ...points,
        ];
      },
    };
  },
});
