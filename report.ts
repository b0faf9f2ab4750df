/**
 * Reading, merging, comparing and writing reports. Nothing here loads a driver.
 *
 * @example
 * ```ts
 * import { hasFailed, readReport, toHtml } from "@acme/clbench/report";
 *
 * async function pageIfFailed(path: string): Promise<string | undefined> {
 *   const report = await readReport(path);
 *   return hasFailed(report) ? toHtml(report) : undefined;
 * }
 * ```
 *
 * @module
 */
export { InputError } from "./base/input.ts";
export type {
  Accuracy,
  BugNote,
  CampaignState,
  Chart,
  EdgeCase,
  FailedSubcase,
  FailureData,
  FailureKind,
  Health,
  Impact,
  Json,
  KernelRecipe,
  Level,
  LinkUse,
  Metric,
  Mismatch,
  Outcome,
  Recurrence,
  Result,
  Series,
  Span,
  SpeedRatio,
  Subcases,
} from "./base/result.ts";
export { toBenchmarkAction } from "./report/formats/benchmark_action.ts";
export { compare, type Comparison, type Difference } from "./report/compare/compare.ts";
export type { Change, CompareOptions } from "./report/compare/change.ts";
export { toCsv } from "./report/formats/csv.ts";
export { readReport } from "./report/stored/files.ts";
export { toHtml } from "./report/formats/html/page.ts";
export { parseReport, toJson } from "./report/stored/json.ts";
export { toJunit } from "./report/formats/junit.ts";
export { withLimits } from "./report/limits/check.ts";
export { parseLimits } from "./report/limits/parse.ts";
export { toLimits } from "./report/limits/write.ts";
export { toPrometheus } from "./report/formats/prometheus.ts";
export { toMarkdown } from "./report/formats/markdown.ts";
export { merge } from "./report/stored/merge.ts";
export {
  type Baseline,
  hasFailed,
  type Host,
  isUnexpected,
  type Limit,
  type NodeFinding,
  type Report,
  type ReportDevice,
  type Shard,
} from "./report/stored/report.ts";
export { toSummary } from "./report/views/summary.ts";
export { missingShards } from "./report/stored/shards.ts";
