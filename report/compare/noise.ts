/** How far a figure may move between two runs with nothing changed. `docs/ci.md` has the evidence. */
import type { Metric } from "../../base/result.ts";
import { uncertainty } from "../../base/statistics.ts";
import type { ReportDevice } from "../stored/report.ts";

/** A device with its own processors and memory repeats itself closely. */
const DEDICATED = 0.02;
/** A CPU device shares both with everything else on the host, and with its neighbours. */
const ON_HOST = { higher: 0.48, lower: 0.6 };
/** Standard errors that a difference must exceed. Few samples and many figures call for many. */
const STANDARD_ERRORS = 4;

/** What one run's samples cannot show, because it changes more slowly than they are taken. */
function driftOf({ type }: ReportDevice, metrics: readonly Metric[]): number {
  const least = type === "cpu" || type === "simulator" ? ON_HOST[metrics[0].better] : DEDICATED;
  return Math.max(least, ...metrics.map(({ drift = 0 }) => drift));
}

/** The loss of speed, as a fraction, that noise can explain in or between these figures. */
export function noiseOf(
  device: ReportDevice,
  metrics: readonly Metric[],
  drift: number = driftOf(device, metrics),
): number {
  const within = metrics.map(({ samples }) => samples.length > 1 ? uncertainty(samples) : 0);
  return Math.max(drift, STANDARD_ERRORS * Math.hypot(...within));
}
