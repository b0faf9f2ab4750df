/** Fills and copies of buffers, beside the kernels of `bandwidth` that do the same. */
import type { Buffer } from "../../../ffi/mod.ts";
import {
  type Case,
  chartOfPoints,
  type Experiment,
  type Fixture,
  formatBytes,
  formatCount,
  formatPercent,
  KiB,
  measure,
  type Metric,
  type Workload,
} from "../../../runner/mod.ts";
import { barsOf, derived } from "../../kit/measurements/figures.ts";
import { Inspector } from "../../kit/patterns/painter.ts";
import { plus } from "../../kit/patterns/pattern.ts";
import { painted, streamingLaunch } from "../bandwidth/streams.ts";
import { blockSize, BlockWriter } from "./blocks.ts";

const KERNEL = "kernel";
const WHOLE = "aligned";

/** Workloads at every sixteenfold size below `largest`, as the points of a curve. */
function bySize(largest: number, workloadOf: (size: number) => Workload): Workload[] {
  const sizes = [];
  for (let size = 4 * KiB; size < largest; size *= 16) sizes.push(size);
  return sizes.map((size) => ({
    ...workloadOf(size),
    name: formatBytes(size),
    at: { bytes: size },
  }));
}

/** Charts the figures, and says how the first and the slowest variant stand to the kernel. */
function againstKernel(
  t: Fixture,
  command: string,
  size: number,
  workloads: Workload[],
): Experiment {
  function summarize(metrics: Metric[]): Metric[] {
    const [whole] = metrics;
    const points = metrics.filter(({ at }) => at);
    const variants = metrics.filter(({ at }) => !at);
    const kernel = variants.find(({ name }) => name === KERNEL)!;
    const curve = [...points, { ...whole, at: { bytes: size } }];
    t.chart(chartOfPoints(`Buffer ${command} by size`, curve)!);
    t.chart(barsOf(`Buffer ${command} of ${formatBytes(size)}`, variants));
    const slowest = variants.filter((each) => each !== kernel)
      .reduce((a, b) => b.value < a.value ? b : a);
    const shareOf = ({ value }: Metric): number => value / kernel.value;
    t.note(
      `the slowest, ${slowest.name}, has ${formatPercent(shareOf(slowest))} of the kernel's rate`,
    );
    const share = derived("share of the kernel's rate", 100 * shareOf(whole), "%", "higher");
    return [...variants, share, ...points];
  }
  return { workloads, summarize };
}

function writingKernel(t: Fixture, target: Buffer): Workload {
  const { kernel, shape } = streamingLaunch(t, "write", target.size);
  const receipts = painted(t, 4 * shape.global / shape.local, 0);
  const inspector = new Inspector(t);
  let seed = t.random.uint32();
  return {
    name: KERNEL,
    bytes: target.size,
    reset: () => seed = (seed + 1) >>> 0,
    run: () => t.queue.run(kernel, [target, receipts, seed], shape),
    verify: () => inspector.verify("the written data", target, { seed }),
  };
}

export const fill: Case[] = measure("fill", {
  description: "The rate of a buffer's fill by size, pattern and alignment, beside a kernel's.",
  setup(t) {
    const size = blockSize(t, 1);
    const target = t.context.createBuffer(size);
    const writer = new BlockWriter(t, target);
    return againstKernel(t, "fills", size, [
      { ...writer.fills(size, 4), name: WHOLE },
      ...[1, 2, 16, 128].map((bytes) => ({
        ...writer.fills(size, bytes),
        name: `pattern of ${formatCount(bytes, "byte")}`,
      })),
      ...[1, 4].map((skew) => ({ ...writer.fills(size, skew, skew), name: `at offset ${skew}` })),
      writingKernel(t, target),
      ...bySize(size, (each) => writer.fills(each, 4)),
    ]);
  },
});

function copyingKernel(t: Fixture, from: Buffer, seed: number, target: Buffer): Workload {
  const { kernel, shape } = streamingLaunch(t, "copy", target.size);
  const inspector = new Inspector(t);
  return {
    name: KERNEL,
    bytes: 2 * target.size,
    size: formatBytes(target.size),
    reset: () => t.queue.fill(target, Uint32Array.of(0)),
    run: () => t.queue.run(kernel, [from, target], shape),
    verify: () => inspector.verify("the copied data", target, plus(seed, 1)),
  };
}

/** Offsets in the source and in the target. */
const SKEWS = [[4, 0], [1, 0], [0, 1], [1, 1]];

export const copy: Case[] = measure("copy", {
  description:
    "The rate of a copy between buffers by size and alignment, beside a kernel's, counting bytes read and written.",
  setup(t) {
    const size = blockSize(t, 3);
    const seed = t.random.uint32();
    const from = painted(t, size, seed);
    const [target, periodic] = [0, 1].map(() => t.context.createBuffer(size));
    const writer = new BlockWriter(t, target);
    // Unlike the usual pattern, this one can be checked at any byte's offset.
    const period = writer.randomBytes(128);
    t.queue.fill(periodic, period);
    return againstKernel(t, "copies", size, [
      { ...writer.copies(from, seed, size), name: WHOLE },
      ...SKEWS.map(([offset, targetOffset]) => ({
        ...writer.skewedCopy(periodic, period, offset, targetOffset),
        name: `from offset ${offset} to ${targetOffset}`,
      })),
      copyingKernel(t, from, seed, target),
      ...bySize(size, (each) => writer.copies(from, seed, each)),
    ]);
  },
});

const ROW_BYTES = [64 * KiB, 4 * KiB, 256, 16];
/** Some drivers take as long for each row as for a command, so narrow rectangles are smaller. */
const MOST_ROWS = 32768;

export const rectangle: Case[] = measure("rectangle", {
  description:
    "The rate of a rectangle's copy by the length of its rows, counting bytes read and written.",
  setup(t) {
    const size = blockSize(t, 2);
    const seed = t.random.uint32();
    const from = painted(t, size, seed);
    const target = t.context.createBuffer(size);
    const writer = new BlockWriter(t, target);
    const workloads = ROW_BYTES.filter((width) => 2 * width <= size).map((width) => {
      const rowPitch = 2 * width;
      const rows = Math.min(MOST_ROWS, size / rowPitch);
      // The left and the right half of each row make the whole.
      const run = (): void =>
        [0, width].forEach((x) => {
          const place = { origin: [x, 0], rowPitch };
          t.queue.copyRect(from, target, { region: [width, rows], source: place, target: place });
        });
      const work = writer.copying(rows * rowPitch, rows * width, seed, run);
      return { ...work, name: `rows of ${formatBytes(width)}`, at: { bytes: width } };
    });
    return { workloads };
  },
});
