/** What is known of one run of a case, over however many workers it took, and the findings that follow. */
import { byUrgency } from "../../base/combine.ts";
import { formatCount, formatNumber } from "../../base/format.ts";
import {
  type FailedSubcase,
  type Findings,
  isProblem,
  type Outcome,
  type Subcases,
  symptomKey,
} from "../../base/result.ts";
import { groupKeys } from "../../base/subcase_keys.ts";
import type { SubcaseVerdict } from "./progress.ts";
import { MOST_MISMATCHES } from "./verdict.ts";

/** Characters that are kept of a long message. A build's log may have its error at either end. */
const KEPT = { start: 400, end: 200 };

/** The record of one run of a case. `V` may add to what is known of each verdict. */
export interface CaseRecord<V extends SubcaseVerdict = SubcaseVerdict> {
  /**
   * The verdicts of its subcases. One with an empty key is a problem that came between subcases.
   */
  verdicts: readonly V[];
  /**
   * The findings of the code outside the subcases. For a case without subcases, that is all of it.
   */
  own: Findings;
  /** How many subcases `--subcase` left out. */
  omitted?: number;
}

/** Whether a verdict is a problem in a check that the specification does not demand. */
export function isAdvice({ outcome, advisory }: SubcaseVerdict): boolean {
  return advisory !== undefined && isProblem(outcome) && outcome !== "error";
}

function failedSubcase(
  { key, outcome, message = "", failure, step, output }: SubcaseVerdict,
): FailedSubcase {
  const short = message.length > KEPT.start + KEPT.end
    ? `${message.slice(0, KEPT.start)}…${message.slice(-KEPT.end)}`
    : message;
  return { key, outcome, message: short, failure, step, output };
}

/** Thousands of subcases may fail alike. The first of each symptom keeps its details, as the example. */
function failedSubcases(verdicts: readonly SubcaseVerdict[]): FailedSubcase[] {
  const failed = verdicts.filter(({ outcome }) => isProblem(outcome));
  const examples = new Set(Map.groupBy(failed, symptomKey).values().map(([first]) => first));
  return failed.map((each) => {
    const { message = "", mismatches } = each;
    return { ...failedSubcase(each), ...examples.has(each) && { message, mismatches } };
  });
}

/** A warning for each reason why some subcases' problems are no failures. */
function adviceIn(verdicts: readonly SubcaseVerdict[]): string[] {
  const byReason = Map.groupBy(verdicts.filter(isAdvice), ({ advisory }) => advisory);
  return Array.from(byReason, ([reason, [{ key, message }, ...others]]) => {
    const more = others.length > 0 ? ` (and ${formatCount(others.length, "more subcase")})` : "";
    return `${key}: ${message}${more}; this is allowed, since ${reason}`;
  });
}

function subcasesIn(verdicts: readonly SubcaseVerdict[], omitted: number): Subcases {
  const keysWith = (wanted: Outcome): string[] =>
    verdicts.filter(({ outcome }) => outcome === wanted).map(({ key }) => key);
  const passed = keysWith("pass");
  const skipped = keysWith("skip");
  return {
    passed: passed.length,
    passedKeys: groupKeys(passed),
    skipped: skipped.length,
    skippedKeys: skipped.length > 0 ? groupKeys(skipped) : undefined,
    undrawn: verdicts.filter(({ isUndrawn }) => isUndrawn).length || undefined,
    omitted: omitted || undefined,
    failed: failedSubcases(verdicts),
  };
}

/** The findings of a case. Its outcome and its message are those of its most urgent problem. */
export function conclude({ verdicts, own, omitted = 0 }: CaseRecord): Findings {
  if (verdicts.length + omitted === 0) return own;
  // A crash between subcases that then recurs in a fresh worker is one problem, not two.
  const distinct = verdicts.filter(({ key, outcome }) => key !== "" || outcome !== own.outcome);
  const all: SubcaseVerdict[] = [
    ...distinct.map((each) => isAdvice(each) ? { key: each.key, outcome: "pass" as const } : each),
    ...isProblem(own.outcome) ? [{ ...own, key: "" }] : [],
  ];
  const subcases = subcasesIn(all, omitted);
  const warnings = [...own.warnings ?? [], ...adviceIn(verdicts)];
  const common = { ...own, warnings: warnings.length > 0 ? warnings : undefined, subcases };
  const failed = all.filter(({ outcome }) => isProblem(outcome)).sort(byUrgency);
  if (failed.length === 0) {
    if (subcases.passed > 0) return { ...common, outcome: "pass" };
    const message = all[0]?.message ?? "--subcase selects nothing in it";
    return { ...common, outcome: "skip", message };
  }
  const [{ key, outcome, message, failure, step, stack, output }] = failed;
  const share = ` (${formatNumber(failed.length)} of ${formatCount(all.length, "subcase")})`;
  const mismatches = failed.flatMap(({ key, mismatches = [] }) =>
    mismatches.map((each) => ({ ...each, what: key ? `${key}: ${each.what}` : each.what }))
  ).slice(0, MOST_MISMATCHES);
  return {
    ...common,
    outcome,
    message: `${key && `${key}: `}${message}${failed.length > 1 ? share : ""}`,
    failure,
    metrics: [],
    accuracy: undefined,
    mismatches: mismatches.length > 0 ? mismatches : undefined,
    step,
    stack,
    output: output ?? own.output,
  };
}
