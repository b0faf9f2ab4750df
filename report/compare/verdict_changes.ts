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
import { passedKeys, skippedKeys } from "../../base/subcase_keys.ts";
import { isStream, isUnexpected } from "../stored/report.ts";
import type { FoundChange } from "./change.ts";

/** A largest error must grow by this factor to count as worse. */
const ERROR_GROWTH = 1.01;
/** On other inputs, the share of wrong values must grow by `factor`, and their number by `count`. */
const OTHER_INPUTS = { factor: 2, count: 32 };
/** Keys that one change lists. */
const MOST_KEYS = 8;

/** Whether a case has a verdict. */
export function wasJudged(result: Result | undefined): result is Result {
  return result !== undefined && result.outcome !== "skip" && result.outcome !== "notrun";
}

/** Whether it was expected to be flaky, and ended in a way that this excuses. */
const isExcusedFlake = (result: Result): boolean =>
  result.expected === "flake" && !isUnexpected(result);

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
  if (after && !after.explained && before?.explained) return true;
  if (newer.outcome === "crash") return !after?.explained && older.step !== newer.step;
  if (!before || !after) return false;
  // A known failure that has only a message gives nothing to compare.
  if (before.explained && before.kind === "other") return false;
  if (before.kind !== after.kind) return after.kind !== "wrong-value";
  return hasMoreWrong(before, after, sameInputs);
}

const countRun = ({ passed, failed }: Subcases): number =>
  passed + failed.filter(({ key }) => key).length;

/** Whether a problem outside its subcases may have kept some of them from running. */
const mayBeCutShort = (result: Result): boolean => problemsIn(result).some(({ key }) => key === "");

/** Whether a subcase that has no failure in the old run was judged there at all. */
function passedBefore(older: Result, newer: Result): (key: string) => boolean {
  const { subcases: before } = older;
  const { subcases: after } = newer;
  if (!before || !after || isStream(older)) return () => true;
  const keys = new Set(passedKeys(before));
  if (before.passedKeys) return (key) => key === "" || keys.has(key);
  // Without keys there are only counts. If as many pass as did, no old subcase has broken.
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
  // One subcase can have several problems, such as a wrong value in one run and a crash in the next.
  const old = Map.groupBy(problemsIn(older), ({ key }) => key);
  const hadPassed = passedBefore(older, newer);
  const failing = problemsIn(newer).flatMap((problem): SubcaseChange[] => {
    const { key, message: remark } = problem;
    const earlier = old.get(key)?.find(({ outcome }) => outcome === problem.outcome) ??
      old.get(key)?.[0];
    const after = describe(problem);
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
  const stillFailing = new Set(problemsIn(newer).map(({ key }) => key));
  const passing = newer.subcases && passedKeys(newer.subcases);
  const passesNow = (key: string): boolean =>
    !stillFailing.has(key) && (key === "" || (passing?.includes(key) ?? !mayBeCutShort(newer)));
  const fixed = [...old].filter(([key]) => passesNow(key)).map((
    [key, [{ outcome }]],
  ): SubcaseChange => ({ key, kind: "fixed", before: outcome, after: "pass", remark: "" }));
  return [...failing, ...fixed];
}

const NO_SUBCASES: Subcases = { passed: 0, skipped: 0, failed: [] };

/** The keys of the subcases that passed in the old run, and that the new one did not reach. */
function unreachedKeys(older: Subcases, newer: Subcases): string[] {
  const reached = new Set([
    ...passedKeys(newer) ?? [],
    ...skippedKeys(newer),
    ...newer.failed.map(({ key }) => key),
  ]);
  return (passedKeys(older) ?? []).filter((key) => !reached.has(key));
}

/** The subcases that were judged in the old run, and are not in the new one. */
function lostSubcases(older: Result, newer: Result, sameInputs: boolean): FoundChange[] {
  const { subcases: before } = older;
  const { subcases: after = NO_SUBCASES } = newer;
  if (!before) return [];
  const isCutShort = mayBeCutShort(newer) && !isExcusedFlake(newer);
  // The number of subcases depends on the seed and the level, and in a stream on the time.
  const isFixedList = sameInputs && newer.subcases && !isStream(newer);
  if (!isCutShort && !isFixedList) return [];
  // Subcases that the seed has not drawn are no loss.
  const undrawn = Math.max(0, (after.undrawn ?? 0) - (before.undrawn ?? 0));
  const isFewer = countRun(after) + undrawn < countRun(before);
  const unreached = isCutShort && sameInputs && after.passedKeys
    ? unreachedKeys(before, after)
    : [];
  if (!isFewer && unreached.length === 0) return [];
  return [{
    kind: "missing",
    before: formatCount(countRun(before), "subcase"),
    after: formatCount(countRun(after), "subcase"),
    remark: isCutShort
      ? "the case ended early, before subcases that the old run judged"
      : "fewer subcases were run",
  }];
}

/** The change of a case that was judged in at most one of the runs. */
function presenceChange(
  older: Result,
  newer: Result | undefined,
  sameInputs: boolean,
): FoundChange[] {
  const before = older.outcome;
  const after = newer?.outcome ?? "absent" as const;
  if (before === after) return lostSubcases(older, newer!, sameInputs);
  const change = { before, after, remark: newer?.message ?? "" };
  if (after === "absent" || after === "notrun") return [{ ...change, kind: "missing" }];
  const hadPasses = before === "pass" || (older.subcases?.passed ?? 0) > 0;
  if (after === "skip") return [{ ...change, kind: hadPasses ? "missing" : "changed" }];
  if (!isProblem(after)) return [{ ...change, kind: "added", remark: "" }];
  const kind = isExcusedFlake(newer!) ? "changed" : "new failure";
  return [{ ...change, kind }, ...lostSubcases(older, newer!, sameInputs)];
}

/**
 * How a case's verdict has changed: one entry for each kind of change among its subcases.
 * `sameInputs` says that both runs had the same seed, level and choice of variants.
 */
export function verdictChanges(
  older: Result,
  newer: Result | undefined,
  sameInputs: boolean,
): FoundChange[] {
  if (!wasJudged(older) || !wasJudged(newer)) return presenceChange(older, newer, sameInputs);
  const bothFail = isProblem(older.outcome) && isProblem(newer.outcome);
  // A failure of the whole case cannot be matched with any subcase.
  if (bothFail && !older.subcases && newer.subcases) {
    const { outcome: before } = older;
    const { outcome: after, message: remark = "" } = newer;
    return before === after ? [] : [{ kind: "changed", before, after, remark }];
  }
  const byKind = Map.groupBy(
    subcaseChanges(older, newer, sameInputs),
    ({ kind }) => isExcusedFlake(newer) && kind !== "fixed" ? "changed" : kind,
  );
  const grouped = Array.from(byKind, ([kind, changes]): FoundChange => {
    const [{ before, after, remark }] = changes;
    const keys = changes.map(({ key }) => key).filter(Boolean);
    const where = keys.length > 0 ? listed(keys) : "";
    return { kind, before, after, remark: [where, remark].filter(Boolean).join(": ") };
  });
  return [...grouped, ...lostSubcases(older, newer, sameInputs)];
}
