/** Problems in checks that the specification does not demand. They become passes with a warning. */
import { formatCount } from "../../base/format.ts";
import {
  type CaseRecord,
  isDriverFailure,
  mapProblems,
  type Verdict,
  withWarnings,
} from "../../base/verdicts.ts";

/** Whether a verdict is a problem in a check that the specification does not demand. */
export const isAdvice = (verdict: Verdict): boolean =>
  verdict.advisory !== undefined && isDriverFailure(verdict);

/** The record with a pass for each such problem, and a warning for each reason. */
export function withAdviceAsWarnings(record: CaseRecord): CaseRecord {
  const byReason = Map.groupBy(record.verdicts.filter(isAdvice), ({ advisory }) => advisory);
  const warnings = Array.from(byReason, ([reason, [{ key, message }, ...others]]) => {
    const more = others.length > 0 ? ` (and ${formatCount(others.length, "more subcase")})` : "";
    return `${key}: ${message}${more}; this is allowed, since ${reason}`;
  });
  const passing = (each: Verdict): Verdict =>
    isAdvice(each) ? { key: each.key, outcome: "pass" } : each;
  return withWarnings(mapProblems(record, passing), warnings);
}
