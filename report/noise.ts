/** How far a figure may move between two runs with nothing changed. `docs/ci.md` has the evidence. */
import type { Metric } from "../runner/result.ts";
import { uncertainty } from "../runner/statistics.ts";
import type { ReportDevice } from "./report.ts";

/**
 * What the samples of one run cannot show, because it is fixed for the life of a process: where its
 * pages and threads land, and what else the host is doing. A CPU device suffers that in every figure,
 * and any device in a latency.
 */
function betweenRuns(device: ReportDevice, metric: Metric): number {
  const onHost = device.type === "cpu" || device.type === "simulator";
  if (metric.better === "lower") return onHost ? 0.5 : 0.15;
  return onHost ? 0.35 : 0.03;
}

/** Standard errors that a difference must exceed. Few samples and many figures call for many. */
const STANDARD_ERRORS = 4;

/** The loss of speed, as a fraction, that noise can explain between these figures. */
export function noiseOf(device: ReportDevice, ...metrics: Metric[]): number {
  const within = metrics.map(({ samples }) => samples.length > 1 ? uncertainty(samples) : 0);
  return Math.hypot(betweenRuns(device, metrics[0]), STANDARD_ERRORS * Math.hypot(...within));
}
