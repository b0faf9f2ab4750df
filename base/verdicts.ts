/**
 * What is known of a case inside the program: one list of verdicts. `report/stored/conversion.ts` turns it
 * into the `Result` that users see.
 */
import { byImpact, rateFailure } from "./impact.ts";
import {
  type BugNote,
  type FailedSubcase,
  isProblem,
  type Outcome,
  type Result,
} from "./result.ts";

/** How one subcase ended or, if the key is empty, how the code outside the subcases did. */
export interface Verdict extends Omit<FailedSubcase, "message" | "impact"> {
  /** Why, on anything but a pass; on a pass, what is worth knowing. */
  message?: string;
  /** The stack of an `error`. */
  stack?: string;
  /** The known bugs that its failure names. */
  bugs?: BugNote[];
  /** Why the specification does not demand what the subcase checks, if it does not. */
  advisory?: string;
  /** The subcase was skipped only because the seed did not draw it. */
  isUndrawn?: boolean;
  /** The last few cases that its worker had run before this one. */
  ranAfter?: readonly string[];
  /** This problem ended the case before its first subcase, or before its time was up. */
  endedEarly?: boolean;
  /** The name of a retried step of an earlier worker, whose crash or hang is this subcase's. */
  crashedStep?: string;
  /** The failure in C, if the subcase has written that itself. Otherwise its calls are recorded. */
  program?: CSource;
}

/** The part of a reproducer that is its own. It may use `device`, `platform`, `status` and the helpers. */
export interface CSource {
  /** Macros, variables and functions. */
  definitions: string[];
  /** The statements of `main`. */
  body: string[];
}

/** What a case has measured and noted beside its verdicts. */
export type Remarks = Partial<
  Pick<
    Result,
    | "metrics"
    | "warnings"
    | "details"
    | "accuracy"
    | "charts"
    | "timeline"
    | "health"
    | "link"
    | "output"
    | "repeats"
    | "cursor"
    | "campaign"
  >
>;

/** One or more runs of a case, or of a part of it. */
export interface CaseRecord {
  verdicts: readonly Verdict[];
  remarks: Remarks;
  /** How many subcases `--subcase` left out. */
  omitted?: number;
  /** A stream has too many subcases to list those that passed or were skipped, so they are counted. */
  counted?: { passed: number; skipped: number };
}

/** The record of a case that has no subcases. */
export function recordOf(verdict: Omit<Verdict, "key">, remarks: Remarks = {}): CaseRecord {
  return { verdicts: [{ ...verdict, key: "" }], remarks };
}

/** Whether something was judged, and found wrong. */
export const isFailure = ({ outcome }: { outcome: Outcome }): boolean =>
  isProblem(outcome) && outcome !== "notrun";

/** Whether a failure is the driver's, and not clbench's or a suite's. */
export const isDriverFailure = (verdict: { outcome: Outcome }): boolean =>
  isFailure(verdict) && verdict.outcome !== "error";

/** Problems, the most severe first. */
const SEVERITY: readonly Outcome[] = ["error", "fail", "crash", "timeout", "notrun"];

/**
 * Sorts problems: an `error` first, then those that no known bug explains, each by its impact. That the rest
 * of a case was not run comes last.
 */
export function byUrgency(a: Verdict, b: Verdict): number {
  const rank = ({ outcome, failure }: Verdict): number =>
    outcome === "error" ? -1 : outcome === "notrun" ? 2 : Number(failure?.explained ?? false);
  return rank(a) - rank(b) || byImpact({ impact: rateFailure(a) }, { impact: rateFailure(b) }) ||
    SEVERITY.indexOf(a.outcome) - SEVERITY.indexOf(b.outcome);
}

/** Problems are duplicates if they are of one kind and in one subcase. A fuzzer's finding is one by its key. */
function duplicateKey(problem: Verdict): string {
  const { key, outcome, failure, hits } = problem;
  return hits
    ? key
    : [key, outcome, failure?.kind, failure?.explained, rateFailure(problem)].join();
}

/** The worst of some duplicates, with the hits of them all. */
function worstOf(duplicates: readonly Verdict[]): Verdict {
  const wrongIn = ({ failure }: Verdict): number => failure?.wrong ?? 0;
  const [worst] = duplicates.toSorted((a, b) => byUrgency(a, b) || wrongIn(b) - wrongIn(a));
  if (!worst.hits) return worst;
  return { ...worst, hits: duplicates.reduce((sum, { hits = 0 }) => sum + hits, 0) };
}

/** Each kind of problem that a subcase has had, once. A subcase that has had none keeps its last verdict. */
function withoutDuplicates(verdicts: readonly Verdict[]): Verdict[] {
  const problems = verdicts.filter(({ outcome }) => isProblem(outcome));
  const sound = new Map(verdicts.map((each) => [each.key, each]));
  for (const { key } of problems) sound.delete(key);
  return [...sound.values(), ...Map.groupBy(problems, duplicateKey).values().map(worstOf)];
}

/** Two records as one. No problem and no warning of either is lost; other remarks are the later one's. */
export function joinRecords(earlier: CaseRecord, later: CaseRecord): CaseRecord {
  const warnings = [...new Set([earlier, later].flatMap(({ remarks }) => remarks.warnings ?? []))];
  const sum = (field: "passed" | "skipped"): number =>
    (earlier.counted?.[field] ?? 0) + (later.counted?.[field] ?? 0);
  return {
    verdicts: withoutDuplicates([...earlier.verdicts, ...later.verdicts]),
    remarks: { ...later.remarks, warnings },
    omitted: later.omitted,
    counted: (earlier.counted ?? later.counted) &&
      { passed: sum("passed"), skipped: sum("skipped") },
  };
}

/**
 * The part of a record that still holds when its case is run again. The new run says what is unjudged, and
 * if nothing has failed so far, also what passes.
 */
export function beforeRerun(record: CaseRecord): CaseRecord {
  const { verdicts } = record;
  const judged = verdicts.filter(({ outcome }) => outcome !== "notrun");
  return { ...record, verdicts: verdicts.some(isFailure) ? judged : [] };
}

/** The record with further warnings. */
export function withWarnings(record: CaseRecord, warnings: readonly string[]): CaseRecord {
  const all = new Set([...record.remarks.warnings ?? [], ...warnings]);
  return { ...record, remarks: { ...record.remarks, warnings: [...all] } };
}

/** The record with each of its problems changed. */
export function mapProblems(record: CaseRecord, change: (problem: Verdict) => Verdict): CaseRecord {
  const verdicts = record.verdicts.map((each) => isProblem(each.outcome) ? change(each) : each);
  return { ...record, verdicts };
}
