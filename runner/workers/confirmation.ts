/** An earlier case may have damaged a worker, so an unexpected failure in a used one is tried in a fresh one. */
import {
  type CaseRecord,
  isFailure,
  joinRecords,
  mapProblems,
  type Verdict,
} from "../../base/verdicts.ts";
import { isSurprise, type RetryPolicy } from "./decision.ts";
import { supervise, type TakeTurn } from "./supervisor.ts";

/**
 * Runs the unexpected failures of used workers again in a fresh one. They stand either way, but one that
 * does not recur says so, and names the cases that ran before it.
 */
export async function confirm(
  record: CaseRecord,
  takeTurn: TakeTurn,
  policy: RetryPolicy,
): Promise<CaseRecord> {
  const isSuspect = (verdict: Verdict): boolean =>
    isFailure(verdict) && !!verdict.ranAfter?.length && isSurprise(verdict, policy);
  const suspects = new Set(record.verdicts.filter(isSuspect).map(({ key }) => key));
  if (suspects.size === 0) return record;

  // A problem outside the subcases may depend on any of them.
  const judged = record.verdicts.map(({ key }) => key)
    .filter((key) => !suspects.has("") && !suspects.has(key));
  const { record: { verdicts } } = await supervise(takeTurn, { ...policy, isCrowded: false }, {
    judged,
    needsFreshWorker: true,
  });
  const failures = verdicts.filter(isFailure);
  const isConclusive = verdicts.every(({ outcome }) => outcome !== "notrun");
  const noted = mapProblems(record, (problem) => {
    const hasRecurred = failures.some(({ key }) => key === problem.key);
    if (!isSuspect(problem) || hasRecurred || !isConclusive) return problem;
    const names = [...new Set(problem.ranAfter)].join(", ");
    const remark = `intermittent: it did not recur in a fresh worker, and had run after ${names}`;
    return { ...problem, message: `${problem.message} (${remark})` };
  });
  const isNew = ({ key, outcome }: Verdict): boolean =>
    !record.verdicts.some((each) => each.key === key && each.outcome === outcome);
  return joinRecords(noted, { ...noted, verdicts: failures.filter(isNew) });
}
