/** What has changed in one case from one run to another. */
import {
  formatAccuracy,
  formatCount,
  formatError,
  formatPercent,
  formatValue,
} from "../base/format.ts";
import { isProblem, type Metric, type Result, shareOfLimit } from "../base/result.ts";
import type { Change, CompareOptions } from "./compare.ts";
import { noiseOf } from "./noise.ts";
import { merit, type ReportDevice } from "./report.ts";

/** A change, before it is known where it is and whether it is a regression. */
export type Finding = Omit<Change, "regression" | "device" | "id">;

/** As a share of the limit. */
const LEAST_ACCURACY_CHANGE = 0.01;

/** Whether a case has a verdict. */
export function wasJudged(result: Result | undefined): boolean {
  return result !== undefined && result.outcome !== "skip" && result.outcome !== "notrun";
}

/** What is new in a case that had a problem in both runs: a failed subcase, or the step of a crash. */
function newProblem(older: Result, newer: Result): Finding | undefined {
  if (newer.expected === "flake" || !older.subcases !== !newer.subcases) return undefined;
  const problemsOf = (result: Result): Map<string, string> =>
    new Map((result.subcases?.failed ?? [{ ...result, key: "" }]).map(({ key, outcome, step }) => [
      key,
      outcome === "crash" && step ? `crash during "${step}"` : outcome,
    ]));
  const old = problemsOf(older);
  const added = [...problemsOf(newer)].filter(([key, problem]) => old.get(key) !== problem);
  if (added.length === 0) {
    const mended = old.size - problemsOf(newer).size;
    const remark = `${formatCount(mended, "subcase")} fewer`;
    return mended > 0
      ? { kind: "changed", before: older.outcome, after: newer.outcome, remark }
      : undefined;
  }
  // Without subcases, another outcome is only a change: which of the two is worse cannot be told.
  if (!newer.subcases && older.outcome !== newer.outcome) return undefined;
  const [[key, after]] = added;
  const more = added.length > 1 ? ` and ${added.length - 1} more` : "";
  const remark = key ? `in the subcase ${key}${more}` : newer.message ?? "";
  return { kind: "new failure", before: old.get(key) ?? "no such failure", after, remark };
}

/** How a verdict has changed, if it has. */
export function verdictChange(older: Result, newer: Result | undefined): Finding | undefined {
  const bothFailed = [older, newer].every((each) => wasJudged(each) && each!.outcome !== "pass");
  const problem = bothFailed ? newProblem(older, newer!) : undefined;
  if (problem) return problem;
  const before = older.outcome;
  const after = newer?.outcome ?? "absent" as const;
  if (before === after) return undefined;
  const finding = { before, after, remark: newer?.message ?? "" };
  if (after === "absent" || after === "notrun") return { ...finding, kind: "missing" };
  if (after === "skip") return { ...finding, kind: before === "pass" ? "missing" : "changed" };
  if (after === "pass") {
    return {
      ...finding,
      remark: "",
      kind: before === "skip" || before === "notrun" ? "added" : "fixed",
    };
  }
  const old = (isProblem(before) && before !== "notrun") || newer?.expected === "flake";
  return { ...finding, kind: old ? "changed" : "new failure" };
}

/** A larger error that is still within its limit is worth knowing, but is no regression. */
export function accuracyChange(
  { accuracy: older }: Result,
  { accuracy: newer }: Result,
): Finding | undefined {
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
): Finding | undefined {
  const show = (metric?: Metric): string =>
    metric ? formatValue(metric.value, metric.unit) : "absent";
  const finding = { metric: older.name, before: show(older), after: show(newer) };
  if (newer?.unit !== older.unit || newer.better !== older.better) {
    return { ...finding, kind: "not compared", remark: "the new run has no such figure" };
  }
  if (older.size !== newer.size) {
    const remark = `different sizes: ${older.size ?? "none"} and ${newer.size ?? "none"}`;
    return { ...finding, kind: "not compared", remark };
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
  return { ...finding, kind, remark };
}
