/** The failures of a report, grouped by their cause and ranked by their impact. */
import { formatCount, formatFew } from "../base/format.ts";
import { byImpact, worstImpact } from "../base/impact.ts";
import {
  type BugNote,
  type EdgeCase,
  type FailedSubcase,
  type Impact,
  problemsIn,
  type Result,
  subcaseId,
  symptomKey,
} from "../base/result.ts";
import { isUnexpected, suiteOf } from "./report.ts";

/** One failed subcase, with the result that it belongs to. */
export interface Occurrence {
  result: Result;
  problem: FailedSubcase;
}

/** A known bug or, where none fits, all the failures of one suite that have the same symptom. */
export interface Cause {
  /** What goes wrong, and where. It quotes no message, so it has no path or host name in it. */
  title: string;
  impact?: Impact;
  /** `known` has an entry for this driver, in some version. `listed` is only in an expectation file. */
  status: "new" | "known" | "listed";
  /** It makes the run fail. */
  isUnexpected: boolean;
  bug?: BugNote;
  /** The best example comes first. */
  occurrences: Occurrence[];
}

const IMPACT_NAMES: Readonly<Record<Impact, string>> = {
  "wrong-result": "wrong result",
  "program-fails": "program fails",
  "edge-case": "edge case",
  "invalid-call": "invalid call",
};

const EDGE_CASES: Readonly<Record<EdgeCase, string>> = {
  "sign-of-zero": "wrong signs of zero",
  "nan": "wrong handling of NaN",
  "extreme-input": "wrong values for extreme inputs",
  "small-error": "errors of under twice the limit",
  "query": "wrong answers to queries",
};

function describeSymptom({ outcome, failure }: FailedSubcase): string {
  if (outcome === "error") return "an error that is not the driver's";
  if (outcome === "timeout") return "a hang";
  if (outcome === "crash") return `a crash${failure?.signal ? ` (${failure.signal})` : ""}`;
  if (failure?.kind === "refused") return `${failure.status} from a valid ${failure.call}`;
  if (failure?.kind === "build") return "valid kernels that do not build";
  if (failure?.kind === "wrong-status") return "invalid calls that get the wrong status";
  if (failure?.kind !== "wrong-value") return "failed checks";
  return EDGE_CASES[failure.edgeCase!] ?? (failure.corruption ? "corrupted data" : "wrong values");
}

/** The cases in which something shows or, if it is one subcase, that one. */
function describePlaces(occurrences: readonly Occurrence[]): string {
  const subcases = new Set(
    occurrences.map(({ result, problem }) => subcaseId(result.id, problem.key)),
  );
  const cases = new Set(occurrences.map(({ result }) => result.id));
  return formatFew([...subcases.size > 1 ? cases : subcases], 2);
}

const hasOneBug = ({ problem }: Occurrence): boolean => (problem.failure?.bugs?.length ?? 1) === 1;

/** A subcase's impact may come from any of its bugs. So only one that has no other counts, or else the mildest. */
function impactOfBug(occurrences: readonly Occurrence[]): Impact | undefined {
  const alone = occurrences.filter(hasOneBug).map(({ problem }) => problem);
  return worstImpact(alone) ??
    occurrences.map(({ problem }) => problem).sort(byImpact).at(-1)!.impact;
}

function bugCause(id: string, all: readonly Occurrence[]): Cause {
  const occurrences = all.toSorted((a, b) =>
    Number(hasOneBug(b)) - Number(hasOneBug(a)) || byImpact(a.problem, b.problem)
  );
  const bug = occurrences[0].result.bugs?.find((each) => each.id === id);
  return {
    title: `${bug?.cause ?? id} (${describePlaces(all)})`,
    impact: impactOfBug(occurrences),
    status: "known",
    // A case that also has a new failure is unexpected because of that one.
    isUnexpected: all.some(({ result, problem }) =>
      isUnexpected(result) && (result.known || !problem.known)
    ),
    bug,
    occurrences,
  };
}

function symptomCause(occurrences: Occurrence[]): Cause {
  const results = occurrences.map(({ result }) => result);
  const hits = occurrences.reduce((sum, { problem }) => sum + (problem.hits ?? 0), 0);
  return {
    title: `${describeSymptom(occurrences[0].problem)} in ${describePlaces(occurrences)}${
      hits > 0 ? ` (${formatCount(hits, "hit")})` : ""
    }`,
    impact: worstImpact(occurrences.map(({ problem }) => problem)),
    status: results.some((result) => isUnexpected(result) || result.tolerated) ? "new" : "listed",
    isUnexpected: results.some(isUnexpected),
    occurrences,
  };
}

/** The known bugs that account for all of a problem. A report of version 0.2 has only their description. */
function bugsBehind({ failure, known }: FailedSubcase): string[] {
  return failure?.explained ? failure.bugs ?? [] : known ? [known] : [];
}

const isNew = ({ status }: Cause): number => Number(status === "new");

/** Entries give a workaround for the bugs that applications are likely to meet. */
const hasWorkaround = ({ bug }: Cause): number => Number(bug?.workaround !== undefined);

/** The causes of a report's failures: the worst impact first, and within one impact the new ones. */
export function listCauses({ results }: { results: readonly Result[] }): Cause[] {
  const all = results.flatMap((result) =>
    problemsIn(result).map((problem) => ({ result, problem }))
  )
    .filter(({ problem }) => problem.outcome !== "notrun");
  const byBug = Map.groupBy(
    all.flatMap((each) => bugsBehind(each.problem).map((id) => ({ ...each, id }))),
    ({ id }) => id,
  );
  const bySymptom = Map.groupBy(
    all.filter(({ problem }) => bugsBehind(problem).length === 0),
    ({ result, problem }) => `${suiteOf(result.id)} ${symptomKey(problem)} ${isUnexpected(result)}`,
  );
  return [
    ...Array.from(byBug, ([id, occurrences]) => bugCause(id, occurrences)),
    ...Array.from(bySymptom.values(), symptomCause),
  ].sort((a, b) => byImpact(a, b) || isNew(b) - isNew(a) || hasWorkaround(b) - hasWorkaround(a));
}

/** Ranked causes in the order in which to spend a reader's attention: the new, the unexpected, the rest. */
export function newFirst(causes: readonly Cause[]): Cause[] {
  return causes.toSorted((a, b) =>
    isNew(b) - isNew(a) || Number(b.isUnexpected) - Number(a.isUnexpected)
  );
}

/** Such as `wrong result, known: mad_sat of longs lets the sum wrap around (integer/mad_sat)`. */
export function causeLine({ impact, status, bug, title, occurrences }: Cause): string {
  const standing = bug?.knownIn
    ? `known in ${bug.knownIn}`
    : status === "listed"
    ? "expected"
    : status;
  const devices = new Set(occurrences.map(({ result }) => result.device)).size;
  return `${impact ? `${IMPACT_NAMES[impact]}, ` : ""}${standing}: ${title}` +
    (devices > 1 ? `, on ${formatCount(devices, "device")}` : "");
}
