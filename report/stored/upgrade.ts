/** Bringing what earlier releases stored to today's form. It only adds to a report, or changes a value's type. */
import type { FailedSubcase, Health, Metric, Result } from "../../base/result.ts";

/** Before 0.4, a workload could give its size as a number and a coordinate as a boolean. */
function upgradeLabels(metric: Metric): void {
  if (metric.size !== undefined) metric.size = String(metric.size);
  for (const [name, value] of Object.entries(metric.at ?? {})) {
    if (typeof value === "boolean") metric.at![name] = String(value);
  }
}

/** Before 0.4, the link of a transfer and the highest readings of a burn were in `details`. */
function upgradeDetails(result: Result): void {
  const { id, details, health } = result;
  if (id.startsWith("transfer/") && details?.link) {
    result.link ??= {
      current: String(details.link),
      best: details.bestLink ? String(details.bestLink) : undefined,
      limit: Number(details.linkLimit),
      share: Number(details.shareOfLink),
    };
  }
  if (id === "burn/device" && health && details?.highest) {
    health.highest ??= details.highest as Health;
  }
}

/** Before 0.3, a known bug had no id, so its description stands for one. */
function upgradeKnownBug(problem: Pick<FailedSubcase, "outcome" | "failure" | "known">): void {
  const { outcome, known } = problem;
  const kind = outcome === "crash" || outcome === "timeout" ? outcome : "other";
  if (known) problem.failure ??= { kind, bugs: [known], explained: true };
}

/** Upgrades, in place, a result that fits the schema. */
export function upgradeResult(result: Result): void {
  result.metrics.forEach(upgradeLabels);
  upgradeDetails(result);
  for (const problem of [result, ...result.subcases?.failed ?? []]) upgradeKnownBug(problem);
}
