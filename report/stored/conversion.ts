/** Between a case's list of verdicts and its stored `Result`, which repeats the most urgent one at its top. */
import { formatCount, formatNumber } from "../../base/format.ts";
import { rateFailure, worstImpact } from "../../base/impact.ts";
import {
  type BugNote,
  describeBugCause,
  type FailedSubcase,
  isProblem,
  MOST_MISMATCHES,
  type Outcome,
  problemsIn,
  type Result,
  type Subcases,
  symptomKey,
} from "../../base/result.ts";
import { groupKeys, passedKeys, skippedKeys } from "../../base/subcase_keys.ts";
import { byUrgency, type CaseRecord, isFailure, type Verdict } from "../../base/verdicts.ts";

/** Which case a result is of, on which device, and how long it took. */
export type ResultHeading = Pick<Result, "id" | "device" | "seconds">;

/** The command that repeats one subcase or, for the empty key, the whole case. */
export type RepeatCommand = (key: string) => string | undefined;

/** Characters that are kept of a long message. A build's log may have its error at either end. */
const KEPT = { start: 400, end: 200 };

const shortened = (message: string): string =>
  message.length > KEPT.start + KEPT.end
    ? `${message.slice(0, KEPT.start)}…${message.slice(-KEPT.end)}`
    : message;

const nonEmpty = <T>(list: T[] | undefined): T[] | undefined => list?.length ? list : undefined;

/**
 * Thousands of subcases may fail alike, so only the first of each symptom keeps its details. In a stream all
 * do, since a resumed run goes on from them.
 */
function failedSubcases(
  problems: readonly Verdict[],
  isStream: boolean,
  repeatCommand: RepeatCommand,
): FailedSubcase[] {
  const examples = new Set(Map.groupBy(problems, symptomKey).values().map(([first]) => first));
  return problems.map((problem) => {
    const { key, outcome, message = "", failure, step, output, known, hits, reproducer } = problem;
    const details = isStream || examples.has(problem)
      ? { message, mismatches: problem.mismatches, repeat: problem.repeat ?? repeatCommand(key) }
      : { message: shortened(message) };
    const impact = rateFailure(problem);
    return { key, outcome, ...details, failure, impact, step, output, known, hits, reproducer };
  });
}

function subcaseCounts({ verdicts, omitted, counted }: CaseRecord): Omit<Subcases, "failed"> {
  if (counted) return counted;
  const keysWith = (wanted: Outcome): string[] =>
    verdicts.filter(({ key, outcome }) => key !== "" && outcome === wanted).map(({ key }) => key);
  const passed = keysWith("pass");
  const skipped = keysWith("skip");
  return {
    passed: passed.length,
    passedKeys: groupKeys(passed),
    skipped: skipped.length,
    skippedKeys: skipped.length > 0 ? groupKeys(skipped) : undefined,
    undrawn: verdicts.filter(({ isUndrawn }) => isUndrawn).length || undefined,
    omitted: omitted || undefined,
  };
}

/** The outcome and the message of a case without problems. It is skipped unless some subcase passed. */
function soundOutcome(
  { verdicts, counted }: CaseRecord,
  subcases: Subcases | undefined,
): Pick<Result, "outcome" | "message"> {
  const { outcome = "pass", message } = verdicts.find(({ key }) => key === "") ?? {};
  if (!subcases) return { outcome, message };
  if (subcases.passed > 0) return { outcome: "pass", message };
  const first = verdicts.find(({ key, outcome }) => key !== "" && outcome === "skip");
  if (counted && !first) return { outcome, message };
  return { outcome: "skip", message: first?.message ?? "--subcase selects nothing in it" };
}

function describeBug(bug: BugNote): string {
  const label = bug.knownIn ? `known in ${bug.knownIn}` : "known bug";
  const workaround = bug.workaround ? `. Workaround: ${bug.workaround}` : "";
  return `${label}: ${describeBugCause(bug)}${workaround}`;
}

/** A message with the rate of failure, if the case was repeated. */
function withRate(message: string | undefined, { remarks }: CaseRecord): string | undefined {
  if (!remarks.repeats) return message;
  const { problems, runs } = remarks.repeats;
  return [message, `${problems} of ${formatCount(runs, "run")} failed`].filter(Boolean).join("; ");
}

/** The fields of a result that sum up its problems. Most are those of the most urgent one. */
function problemFields(
  record: CaseRecord,
  problems: readonly Verdict[],
  subcases: Subcases | undefined,
): Partial<Result> & Pick<Result, "outcome"> {
  const ranked = problems.toSorted(byUrgency);
  const [{ key, outcome, message = "", failure, step, stack, output, reproducer }] = ranked;
  const notes = problems.flatMap(({ bugs = [] }) => bugs);
  const bugs = [...new Map(notes.map((bug) => [bug.id, bug])).values()];
  const failing = new Set(problems.map(({ key }) => key)).size;
  const total = failing + (subcases?.passed ?? 0) + (subcases?.skipped ?? 0);
  const share = failing > 1 && !record.counted
    ? ` (${formatNumber(failing)} of ${formatCount(total, "subcase")})`
    : "";
  const explanation = bugs.length > 0 && problems.every(({ failure }) => failure?.explained)
    ? ` (${bugs.map(describeBug).join("; ")})`
    : "";
  const mismatches = ranked.flatMap(({ key, mismatches = [] }) =>
    mismatches.map((each) => ({ ...each, what: key ? `${key}: ${each.what}` : each.what }))
  );
  return {
    outcome,
    message: withRate(`${key && `${key}: `}${message}${share}`, record) + explanation,
    metrics: [],
    accuracy: undefined,
    failure,
    impact: worstImpact(problems.map((each) => ({ impact: rateFailure(each) }))),
    mismatches: nonEmpty(mismatches.slice(0, MOST_MISMATCHES)),
    step,
    stack,
    output: output ?? record.remarks.output,
    reproducer: subcases ? undefined : reproducer,
    endedEarly: problems.some((each) => each.endedEarly && isFailure(each)) || undefined,
    bugs: nonEmpty(bugs),
    known: problems.every(({ known }) => known) ? bugs.map(describeBugCause).join("; ") : undefined,
  };
}

/** The stored form of a record. */
export function toResult(
  { id, device, seconds }: ResultHeading,
  record: CaseRecord,
  repeatCommand: RepeatCommand = () => undefined,
): Result {
  const { verdicts, remarks, omitted, counted } = record;
  const problems = verdicts.filter(({ outcome }) => isProblem(outcome));
  const hasSubcases = counted || omitted || problems.length > 1 || verdicts.some(({ key }) => key);
  const subcases = hasSubcases
    ? { ...subcaseCounts(record), failed: failedSubcases(problems, !!counted, repeatCommand) }
    : undefined;
  const [lead] = problems.toSorted(byUrgency);
  const sound = soundOutcome(record, subcases);
  return {
    id,
    device,
    seconds,
    ...sound,
    message: withRate(sound.message, record),
    metrics: [],
    ...remarks,
    warnings: nonEmpty(remarks.warnings),
    subcases,
    ...lead && problemFields(record, problems, subcases),
    repeat: lead?.repeat ?? repeatCommand(lead?.key ?? ""),
  };
}

/** The record of a stored result, for a run that resumes it or a report that merges it. */
export function fromResult(result: Result): CaseRecord {
  const { subcases, bugs, warnings, details, cursor, campaign, endedEarly, stack } = result;
  const problems = problemsIn(result).map((problem): Verdict => ({
    ...problem,
    bugs: bugs?.filter(({ id }) => problem.failure?.bugs?.includes(id)),
    stack: problem.outcome === "error" ? stack : undefined,
    endedEarly: endedEarly && problem.key === "",
  }));
  const remarks = { warnings, details, cursor, campaign };
  if (!subcases) return { verdicts: problems, remarks };
  const { passed, skipped, omitted } = subcases;
  const verdicts: Verdict[] = [
    ...(passedKeys(subcases) ?? []).map((key) => ({ key, outcome: "pass" as const })),
    ...skippedKeys(subcases).map((key) => ({ key, outcome: "skip" as const })),
    ...problems,
  ];
  return {
    verdicts,
    remarks,
    omitted,
    counted: cursor === undefined ? undefined : { passed, skipped },
  };
}
