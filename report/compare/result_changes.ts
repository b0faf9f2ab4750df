/** How the accuracy and the figures of one case have changed from one run to another. */
import { formatAccuracy, formatError, formatPercent, formatValue } from "../../base/format.ts";
import { type Metric, type Result, shareOfLimit } from "../../base/result.ts";
import { merit, type ReportDevice } from "../stored/report.ts";
import type { CompareOptions, FoundChange } from "./change.ts";
import { noiseOf } from "./noise.ts";

/** As a share of the limit. */
const LEAST_ACCURACY_CHANGE = 0.01;

/** A larger error that is still within its limit is worth knowing, but is no regression. */
export function accuracyChange(
  { accuracy: older }: Result,
  { accuracy: newer }: Result,
): FoundChange | undefined {
  if (!older || !newer) return undefined;
  if (shareOfLimit(newer) <= shareOfLimit(older) + LEAST_ACCURACY_CHANGE) return undefined;
  return {
    kind: "less accurate",
    before: formatError(older.error, older.unit),
    after: formatError(newer.error, newer.unit),
    remark: formatAccuracy(newer),
  };
}

/** How a figure has moved, if by more than the threshold. */
export function figureChange(
  device: ReportDevice,
  older: Metric,
  newer: Metric | undefined,
  { threshold, drift }: CompareOptions & { threshold: number },
): FoundChange | undefined {
  const show = (metric?: Metric): string =>
    metric ? formatValue(metric.value, metric.unit) : "absent";
  const change = { metric: older.name, before: show(older), after: show(newer) };
  if (newer?.unit !== older.unit || newer.better !== older.better) {
    return { ...change, kind: "not compared", remark: "the new run has no such figure" };
  }
  if (older.size !== newer.size) {
    const remark = `different sizes: ${older.size ?? "none"} and ${newer.size ?? "none"}`;
    return { ...change, kind: "not compared", remark };
  }
  const speed = merit(newer, older.value);
  const noise = noiseOf(device, [older, newer], drift);
  // As a share of the better figure, so that swapping the reports swaps slower and faster.
  const distance = 1 - Math.min(speed, 1 / speed);
  if (Math.abs(speed - 1) <= threshold) return undefined;
  const remark = `speed ${speed > 1 ? "+" : ""}${formatPercent(speed - 1)}, noise ${
    formatPercent(noise)
  }`;
  const kind = distance <= noise ? "within noise" : speed < 1 ? "slower" : "faster";
  return { ...change, kind, remark };
}
