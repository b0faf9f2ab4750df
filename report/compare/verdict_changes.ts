/** How the verdict of one case has changed from one run to another, subcase by subcase. */
import { formatCount, formatError, formatNumber } from "../../base/format.ts";
import {
  type FailedSubcase,
  type FailureData,
  isProblem,
  problemsIn,
  type Result,
  type Subcases,
} from "../../base/result.ts";
import { passedKeys } from "../../base/subcase_keys.ts";
import type { FoundChange } from "./result_changes.ts";

/** A largest error must grow by this factor to count as worse. */
const ERROR_GROWTH = 1.01;
/** On other inputs, the share of wrong values must grow by this factor, and their number by a given number of. */
const OTHER_INPUTS = { factor: 2, count: 32 };
/** Keys that one change lists. */
const MOST_KEYS = 8;

/** Whether a case has a verdict. */
export function wasJudged(result: Result | undefined): result is Result {
  return result !== undefined && result.outcome !== "skip" && result.outcome !== "notrun";
}

/** Such as `210 of 4,224 wrong, by up to 3.50 ulp`, or `crash during "build"`. */
function describe({ outcome, failure, step }: FailedSubcase): string {
  if (outcome === "crash" && step) return `crash during "${step}"`;
  if (failure?.wrong === undefined) return failure?.status ?? outcome;
  const { wrong, total = wrong, largestError, unit = "ulp" } = failure;
  const error = largestError ? `, by up to ${formatError(largestError, unit)}` : "";
  return `${formatNumber(wrong)} of ${formatNumber(total)} wrong${error}`;
}

function hasMoreWrong(older: FailureData, newer: FailureData, sameInputs: boolean): boolean {
  if (older.wrong === undefined || newer.wrong === undefined) return false;
  const growth = newer.wrong / newer.total! / (older.wrong / older.total!);
  if (!sameInputs) {
    return growth > OTHER_INPUTS.factor && newer.wrong > older.wrong + OTHER_INPUTS.count;
  }
  const largest = ({ largestError = Infinity }: FailureData): number => largestError;
  return newer.wrong > older.wrong || largest(newer) > ERROR_GROWTH * largest(older);
}

/** Whether a subcase that failed in both runs has got worse. */
function isWorse(older: FailedSubcase, newer: FailedSubcase, sameInputs: boolean): boolean {
  // A subcase that now gets as far as a wrong value has improved.
  if (older.outcome !== newer.outcome) return older.outcome === "fail" || newer.outcome === "error";
  const { failure: before } = older;
  const { failure: after } = newer;
  if (after && !after.explained && (before?.explained ?? older.known)) return true;
  if (newer.outcome === "crash") return !after?.explained && older.step !== newer.step;
  if (!before || !after) return false;
  if (before.kind !== after.kind) return after.kind !== "wrong-value";
  return hasMoreWrong(before, after, sameInputs);
}

const countRun = ({ passed, failed }: Subcases): number =>
  passed + failed.filter(({ key }) => key).length;

/** Whether a subcase that has no failure in the old run was judged there at all. */
function passedBefore(older: Result, newer: Result): (key: string) => boolean {
  const { subcases: before } = older;
  const { subcases: after } = newer;
  if (!before || !after) return () => true;
  const keys = new Set(passedKeys(before));
  if (before.passedKeys) return (key) => key === "" || keys.has(key);
  // A report of version 0.2 has only counts. If as many pass as did, no old subcase has broken.
  const stillFailing = before.failed.filter(({ key }) => after.failed.some((f) => f.key === key));
  const couldPass = countRun(before) - stillFailing.length;
  return (key) => key === "" || after.passed < couldPass;
}

function listed(keys: readonly string[]): string {
  const more = keys.length > MOST_KEYS ? ` and ${keys.length - MOST_KEYS} more` : "";
  return `in the subcase${keys.length > 1 ? "s" : ""} ${
    keys.slice(0, MOST_KEYS).join(", ")
  }${more}`;
}

/** One subcase's change. */
interface SubcaseChange extends FoundChange {
  key: string;
}

function subcaseChanges(older: Result, newer: Result, sameInputs: boolean): SubcaseChange[] {
  const old = new Map(problemsIn(older).map((problem) => [problem.key, problem]));
  const hadPassed = passedBefore(older, newer);
  const failing = problemsIn(newer).flatMap((problem): SubcaseChange[] => {
    const { key, message: remark } = problem;
    const earlier = old.get(key);
    const after = describe(problem);
    old.delete(key);
    if (!earlier) {
      return hadPassed(key)
        ? [{ key, kind: "new failure", before: "pass", after: problem.outcome, remark }]
        : [{ key, kind: "added", before: "absent", after: problem.outcome, remark }];
    }
    const before = describe(earlier);
    if (isWorse(earlier, problem, sameInputs)) {
      const kind = problem.outcome === "fail" ? "worse" : "new failure";
      return [{ key, kind, before, after, remark }];
    }
    const isComparable = earlier.outcome !== problem.outcome || (sameInputs && earlier.failure);
    return isComparable && before !== after
      ? [{ key, kind: "changed", before, after, remark }]
      : [];
  });
  const passing = newer.subcases && passedKeys(newer.subcases);
  const fixed = [...old.values()].filter(({ key }) =>
    key === "" || (passing?.includes(key) ?? true)
  )
    .map(({ key, outcome }): SubcaseChange => (
      { key, kind: "fixed", before: outcome, after: "pass", remark: "" }
    ));
  return [...failing, ...fixed];
}

/** Fewer subcases than before, although the seed and the level are the same. */
function lostSubcases({ subcases: older }: Result, { subcases: newer }: Result): FoundChange[] {
  // Version 0.2 ran every call with a null pointer, of which later ones draw a few.
  const undrawn = Math.max(0, (newer?.undrawn ?? 0) - (older?.undrawn ?? 0));
  if (!older || !newer || countRun(newer) + undrawn >= countRun(older)) return [];
  const [before, after] = [older, newer].map((each) => formatCount(countRun(each), "subcase"));
  return [{ kind: "missing", before, after, remark: "fewer subcases were run" }];
}

/** The change of a case that was judged in at most one of the runs. */
function presenceChange(older: Result, newer: Result | undefined): FoundChange[] {
  const before = older.outcome;
  const after = newer?.outcome ?? "absent" as const;
  if (before === after) return [];
  const finding = { before, after, remark: newer?.message ?? "" };
  if (after === "absent" || after === "notrun") return [{ ...finding, kind: "missing" }];
  if (after === "skip") return [{ ...finding, kind: before === "pass" ? "missing" : "changed" }];
  if (!isProblem(after)) return [{ ...finding, kind: "added", remark: "" }];
  return [{ ...finding, kind: newer?.expected === "flake" ? "changed" : "new failure" }];
}

/**
 * How a case's verdict has changed: one finding for each kind of change among its subcases.
 * `sameInputs` says that both runs had the same seed, level and choice of variants.
 */
export function verdictChanges(
  older: Result,
  newer: Result | undefined,
  sameInputs: boolean,
): FoundChange[] {
  if (!wasJudged(older) || !wasJudged(newer)) return presenceChange(older, newer);
  const bothFail = isProblem(older.outcome) && isProblem(newer.outcome);
  // Version 0.1 had no subcases, so its failure cannot be matched with any of them.
  if (bothFail && !older.subcases !== !newer.subcases) {
    const { outcome: before } = older;
    const { outcome: after, message: remark = "" } = newer;
    return before === after ? [] : [{ kind: "changed", before, after, remark }];
  }
  const byKind = Map.groupBy(
    subcaseChanges(older, newer, sameInputs),
    ({ kind }) => newer.expected === "flake" && kind !== "fixed" ? "changed" : kind,
  );
  const findings = Array.from(byKind, ([kind, changes]): FoundChange => {
    const [{ before, after, remark }] = changes;
    const keys = changes.map(({ key }) => key).filter(Boolean);
    const where = keys.length > 0 ? listed(keys) : "";
    return { kind, before, after, remark: [where, remark].filter(Boolean).join(": ") };
  });
  return [...findings, ...sameInputs ? lostSubcases(older, newer) : []];
}
