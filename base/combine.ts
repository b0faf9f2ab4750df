/** Joining what several runs of one case have found. A verdict only ever gets worse. */
import { byImpact, rateFailure } from "./impact.ts";
import {
  type FailedSubcase,
  type Findings,
  isProblem,
  type Outcome,
  problemsIn,
  type Subcases,
} from "./result.ts";
import { groupKeys, passedKeys } from "./subcase_keys.ts";

/** Problems, the most severe first. */
const SEVERITY: readonly Outcome[] = ["error", "fail", "crash", "timeout", "notrun"];

type Problem = Pick<FailedSubcase, "outcome" | "failure">;

/**
 * Puts first the problem that stands for a case: of those that no known bug explains, an `error`, or else
 * the one of the worst impact. That the rest of a case was not run comes last.
 */
export function byUrgency(a: Problem, b: Problem): number {
  const rank = ({ outcome, failure }: Problem): number =>
    outcome === "error" ? -1 : outcome === "notrun" ? 2 : Number(failure?.explained ?? false);
  return rank(a) - rank(b) || byImpact({ impact: rateFailure(a) }, { impact: rateFailure(b) }) ||
    SEVERITY.indexOf(a.outcome) - SEVERITY.indexOf(b.outcome);
}

/** Whether some of a case was not run: it was interrupted or given up, or `--subcase` left some out. */
export function isIncomplete(findings: Findings): boolean {
  return (findings.subcases?.omitted ?? 0) > 0 ||
    problemsIn(findings).some(({ outcome }) => outcome === "notrun");
}

/** Whether `--subcase` left out all of a case. Its skip then says nothing about the device. */
export function isLeftOut({ outcome, subcases }: Findings): boolean {
  return outcome === "skip" && (subcases?.omitted ?? 0) > 0;
}

/** One of each kind of problem for each subcase: of those that are alike, the one with most wrong values. */
function distinct(problems: readonly FailedSubcase[]): FailedSubcase[] {
  const groups = Map.groupBy(
    problems,
    (each) =>
      [each.key, each.outcome, each.failure?.kind, each.failure?.explained, rateFailure(each)]
        .join(),
  );
  const wrongIn = ({ failure }: FailedSubcase): number => failure?.wrong ?? 0;
  return Array.from(
    groups.values(),
    (alike) => alike.reduce((a, b) => wrongIn(b) > wrongIn(a) ? b : a),
  );
}

function subcasesWith(failed: FailedSubcase[], earlier: Findings, later: Findings): Subcases {
  const failing = new Set(failed.map(({ key }) => key));
  const passing = [earlier, later].flatMap(({ subcases }) =>
    subcases && passedKeys(subcases) || []
  );
  const keys = [...new Set(passing)].filter((key) => !failing.has(key));
  return {
    skipped: 0,
    ...later.subcases ?? earlier.subcases,
    passed: keys.length,
    passedKeys: groupKeys(keys),
    failed,
  };
}

/**
 * The findings of a later run of a case, with every failure and warning of an earlier one. Only the
 * earlier run's `notrun` is dropped, since the later one says what is still unjudged.
 */
export function combine<F extends Findings>(earlier: F | undefined, later: F): F {
  if (!earlier) return later;
  const allWarnings = [...new Set([...earlier.warnings ?? [], ...later.warnings ?? []])];
  const warnings = allWarnings.length > 0 ? allWarnings : undefined;
  const standing = problemsIn(earlier).filter(({ outcome }) => outcome !== "notrun");
  if (standing.length === 0) return { ...later, warnings };

  const failed = distinct([...standing, ...problemsIn(later)]);
  const lead = isProblem(later.outcome) && byUrgency(later, earlier) <= 0 ? later : earlier;
  const { outcome, message, failure, mismatches, step, output, stack, repeat, reproducer } = lead;
  const hasSubcases = earlier.subcases || later.subcases || failed.length > 1;
  const bugs = new Map([...earlier.bugs ?? [], ...later.bugs ?? []].map((bug) => [bug.id, bug]));
  return {
    ...later,
    ...{ outcome, message, failure, mismatches, step, output, stack, repeat, reproducer },
    metrics: [],
    accuracy: undefined,
    warnings,
    subcases: hasSubcases ? subcasesWith(failed, earlier, later) : undefined,
    bugs: bugs.size > 0 ? [...bugs.values()] : undefined,
    known: failed.every(({ known }) => known) ? lead.known : undefined,
  };
}
