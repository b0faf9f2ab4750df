/** The failures of a report, grouped by their cause and ranked by their impact. */
import { formatCount, formatFew } from "../../base/format.ts";
import { byImpact, worstImpact } from "../../base/impact.ts";
import {
  type BugNote,
  type FailedSubcase,
  type Impact,
  problemsIn,
  type Result,
  subcaseId,
} from "../../base/result.ts";
import { isFailure } from "../../base/verdicts.ts";
import { isUnexpected, type Report } from "../stored/report.ts";
import { type FailureGroup, groupFailures, type Occurrence } from "./grouping.ts";
import { describeExample, describeSymptom } from "./symptoms.ts";

/** A known bug or, where none fits, failures that have the same symptom under the same condition. */
export interface Cause {
  /** What goes wrong, and where. It has no path or host name in it. */
  title: string;
  impact?: Impact;
  /** `known` is what `--expect known` accepts. `listed` is only in an expectation file. */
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

/** The status of failures that `--expect known` does not accept. */
function statusWithoutBug(occurrences: readonly Occurrence[]): Cause["status"] {
  return occurrences.some(({ result }) => isUnexpected(result) || result.tolerated)
    ? "new"
    : "listed";
}

function bugCause(id: string, all: readonly Occurrence[]): Cause {
  const occurrences = all.toSorted((a, b) =>
    Number(hasOneBug(b)) - Number(hasOneBug(a)) || byImpact(a.problem, b.problem)
  );
  const bug = occurrences[0].result.bugs?.find((each) => each.id === id);
  return {
    title: `${bug?.cause ?? id} (${describePlaces(all)})`,
    impact: impactOfBug(occurrences),
    // A bug that is back after its fix, or is on another kind of device, has an entry and is still news.
    status: all.some(({ problem }) => problem.known) ? "known" : statusWithoutBug(all),
    // A case that also has a new failure is unexpected because of that one.
    isUnexpected: all.some(({ result, problem }) =>
      isUnexpected(result) && (result.known || !problem.known)
    ),
    bug,
    occurrences,
  };
}

function symptomCause(
  { occurrences, condition }: FailureGroup,
  hosts: readonly string[],
): Cause {
  const [{ problem: first }] = occurrences;
  const example = describeExample(first, hosts);
  const hits = occurrences.reduce((sum, { problem }) => sum + (problem.hits ?? 0), 0);
  const when = condition && `; ${condition}`;
  const title = example
    ? `${example}${when} (${describePlaces(occurrences)})`
    : `${describeSymptom(first)} in ${describePlaces(occurrences)}${when}`;
  return {
    title: title + (hits > 0 ? ` (${formatCount(hits, "hit")})` : ""),
    impact: worstImpact(occurrences.map(({ problem }) => problem)),
    status: statusWithoutBug(occurrences),
    isUnexpected: occurrences.some(({ result }) => isUnexpected(result)),
    occurrences,
  };
}

/** The known bugs that account for all of a problem. */
function bugsBehind({ failure }: FailedSubcase): string[] {
  return failure?.explained ? failure.bugs ?? [] : [];
}

/** Of the new causes, those that no version of the driver has shown rank highest. */
const novelty = ({ status, bug }: Cause): number => status !== "new" ? 0 : bug ? 1 : 2;

/** Entries give a workaround for the bugs that applications are likely to meet. */
const hasWorkaround = ({ bug }: Cause): number => Number(bug?.workaround !== undefined);

/** The causes of a report's failures: the worst impact first, and within one impact the new ones. */
export function listCauses(
  { results, host, devices = [] }:
    & { results: readonly Result[] }
    & Partial<Pick<Report, "host" | "devices">>,
): Cause[] {
  const hosts = [host, ...devices.map((each) => each.host)].flatMap((each) => each?.name ?? []);
  const all = results.flatMap((result) =>
    problemsIn(result).map((problem) => ({ result, problem }))
  )
    .filter(({ problem }) => isFailure(problem));
  const byBug = Map.groupBy(
    all.flatMap((each) => bugsBehind(each.problem).map((id) => ({ ...each, id }))),
    ({ id }) => id,
  );
  const unexplained = all.filter(({ problem }) => bugsBehind(problem).length === 0);
  return [
    ...Array.from(byBug, ([id, occurrences]) => bugCause(id, occurrences)),
    ...groupFailures(unexplained, results).map((group) => symptomCause(group, hosts)),
  ].sort((a, b) =>
    byImpact(a, b) || novelty(b) - novelty(a) || hasWorkaround(b) - hasWorkaround(a)
  );
}

/** Ranked causes in the order in which to spend a reader's attention: the new, the unexpected, the rest. */
export function newFirst(causes: readonly Cause[]): Cause[] {
  return causes.toSorted((a, b) =>
    novelty(b) - novelty(a) || Number(b.isUnexpected) - Number(a.isUnexpected)
  );
}

/** Such as `wrong result, known: mad_sat of longs lets the sum wrap around (integer/mad_sat)`. */
export function causeLine({ impact, status, bug, title, occurrences }: Cause): string {
  const word = status === "listed" ? "expected" : status;
  const standing = !bug?.knownIn
    ? word
    : `${status === "known" ? "" : `${word} here, `}known in ${bug.knownIn}`;
  const devices = new Set(occurrences.map(({ result }) => result.device)).size;
  return `${impact ? `${IMPACT_NAMES[impact]}, ` : ""}${standing}: ${title}` +
    (devices > 1 ? `, on ${formatCount(devices, "device")}` : "");
}
