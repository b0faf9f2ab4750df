import {
  type Case,
  type Fixture,
  formatBytes,
  formatCount,
  formatNumber,
  formatPercent,
  KiB,
  measure,
  type Metric,
  MiB,
} from "../../../runner/mod.ts";
import { derived, fastest } from "../../kit/figures.ts";
import { workingSet } from "../../kit/sizing.ts";
import { duplex } from "../../kit/transfers.ts";
import { makeLanes, Pipeline } from "./pipeline.ts";

const QUEUES = [1, 2, 3, 4];
/** Chunks in a pass: 1 MiB to 32 MiB each at the full size. */
const CHUNK_COUNTS = [512, 256, 128, 64, 32, 16];

function summarize(t: Fixture, total: number, [limit, ...grid]: Metric[]): Metric[] {
  const { at, ...best } = fastest(grid);
  const { chunk, queues } = at as { chunk: number; queues: number };
  const gain = best.value / fastest(grid.filter((point) => point.at?.queues === 1)).value;
  const share = best.value / limit.value;
  t.record({ bestChunkBytes: chunk, bestQueues: queues });
  t.note(
    `best with ${formatCount(queues, "queue")} and ${formatBytes(chunk)} chunks: ` +
      `${formatNumber(gain)} × one queue, ${formatPercent(share)} of the duplex limit`,
  );
  return [
    { ...best, name: "best throughput", size: formatBytes(total), drift: limit.drift },
    limit,
    derived("gain over one queue", gain, "×", "higher"),
    derived("share of the duplex limit", 100 * share, "%", "higher"),
    ...grid,
  ];
}

/** Which chunk size and how many queues make the most of the link? */
export const sweep: Case[] = measure("sweep", {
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
    return {
      workloads: [{ ...duplex(t, total / 2), name: "duplex limit" }, ...grid],
      summarize: (metrics) => summarize(t, total, metrics),
    };
  },
});
