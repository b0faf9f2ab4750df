import {
  type Case,
  chartOfPoints,
  type Fixture,
  formatBytes,
  formatCount,
  formatNumber,
  formatPercent,
  KiB,
  measure,
  type Metric,
  MiB,
  type Workload,
} from "../../../runner/mod.ts";
import { workingSet } from "../../kit/device/sizing.ts";
import { derived, fastest } from "../../kit/measurements/figures.ts";
import { duplex } from "../../kit/measurements/transfers.ts";
import { makeLanes, Pipeline } from "./pipeline.ts";

const QUEUES = [1, 2, 3, 4];
/** Chunks in a pass: 1 MiB to 32 MiB each at the full size. */
const CHUNK_COUNTS = [512, 256, 128, 64, 32, 16];

/** The best of the grid, the best with one queue and the limit have been timed afresh, in turn. */
function summarize(t: Fixture, grid: Metric[], [best, single, limit]: Metric[]): Metric[] {
  const { chunk, queues } = fastest(grid).at as { chunk: number; queues: number };
  const gain = queues === 1 ? 1 : best.value / single.value;
  const share = best.value / limit.value;
  t.record({ bestChunkBytes: chunk, bestQueues: queues });
  t.note(
    `best with ${formatCount(queues, "queue")} and ${formatBytes(chunk)} chunks: ` +
      `${formatNumber(gain)} × one queue, ${formatPercent(share)} of the duplex limit`,
  );
  t.chart(chartOfPoints("Pipelined transfers by queues and chunk size", grid)!);
  return [
    { ...best, drift: limit.drift },
    limit,
    derived("gain over one queue", gain, "×", "higher"),
    derived("share of the duplex limit", 100 * share, "%", "higher"),
    ...grid,
  ];
}

/** Which chunk size and how many queues make the most of the link? */
export const sweep: Case[] = measure("sweep", {
  description:
    "The best number of queues and size of chunk for a pipeline of transfers and kernels.",
  setup(t) {
    const wanted = t.memory.shared && t.level === "quick" ? 64 * MiB : 512 * MiB;
    const total = workingSet(t, wanted, { device: 1.25, host: 2 });
    const largest = total / CHUNK_COUNTS.at(-1)!;
    const chunks = CHUNK_COUNTS.map((count) => total / count)
      .filter((chunk) => chunk >= Math.min(64 * KiB, largest));
    t.record({ totalBytes: total });
    const pipeline = new Pipeline(t, total);
    const lanes = makeLanes(t, QUEUES.length, largest);
    const grid = QUEUES.flatMap((queues) =>
      chunks.map((chunk) => ({
        ...pipeline.workload({ lanes: lanes.slice(0, queues), chunk }),
        name: `${formatCount(queues, "queue")}, ${formatBytes(chunk)} chunks`,
        at: { queues, chunk },
      }))
    );
    const limit = { ...duplex(t, total / 2), name: "duplex limit" };
    const winner = (metrics: Metric[], name: string): Workload => ({
      ...grid.find((each) => each.name === fastest(metrics).name)!,
      name,
      size: formatBytes(total),
      at: undefined,
    });
    return {
      workloads: grid,
      retime: (metrics) => [
        winner(metrics, "best throughput"),
        winner(metrics.filter(({ at }) => at?.queues === 1), "best with one queue"),
        limit,
      ],
      summarize: (metrics, retimed) => summarize(t, metrics, retimed),
    };
  },
});
