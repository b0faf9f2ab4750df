/** Bringing what earlier releases stored to today's form. It only adds to a report, or changes a value's type. */
import type { CampaignState, FailedSubcase, Health, Metric, Result } from "../../base/result.ts";
import { DEFINITIONS, firstViolation } from "./schema.ts";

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

/** Before 0.4, the state of a campaign was in `details`. */
function upgradeCampaign(result: Result): void {
  if (result.id !== "fuzz/kernels" || !result.details) return;
  const state = { duration: result.details.duration, without: result.details.without };
  if (!firstViolation(state, DEFINITIONS.campaign, 0)) result.campaign ??= state as CampaignState;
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
  upgradeCampaign(result);
  for (const problem of [result, ...result.subcases?.failed ?? []]) upgradeKnownBug(problem);
}
