/** What to do after a worker's turn at a case. This is a pure function: see the table in its test. */
import { isProblem, type Outcome } from "../../base/result.ts";
import {
  type CaseRecord,
  joinRecords,
  recordOf,
  type Verdict,
  withWarnings,
} from "../../base/verdicts.ts";
import { isAdvice } from "../cases/advice.ts";
import type { RetriedStep } from "../cases/progress.ts";

/** How a turn ended. */
export type Ending =
  /** The case's own code ended. With `isOutOfMemory`, that was for lack of memory. */
  | { kind: "finished"; record: CaseRecord; isOutOfMemory?: boolean; ceiling?: number }
  /** The worker asks to be replaced before the remaining subcases. */
  | { kind: "restart" }
  /** It crashed or hung, perhaps in a step that the case can avoid. If `mayBeLoad`, other workers may have taken its memory or its device. */
  | { kind: "died"; verdict: Verdict; retriedStep?: RetriedStep; mayBeLoad: boolean }
  /** An exception came from outside the case's code, such as from a timer. */
  | { kind: "exception"; verdict: Verdict }
  /** The run was interrupted, or the device can no longer be used. */
  | { kind: "stopped"; reason: string };

/** One worker's turn at a case. */
export interface Turn {
  verdicts: readonly Verdict[];
  ending: Ending;
  /** The last few cases that the worker had run before. There are none for a fresh one. */
  ranAfter: readonly string[];
  /** The results of the retried steps that have ended, by their names. */
  stepResults?: Readonly<Record<string, unknown>>;
}

/** What the turns so far add up to. */
export interface CaseProgress {
  verdicts: readonly Verdict[];
  warnings: readonly string[];
  /** The memory budget to try next, after a shortage. */
  ceiling?: number;
  crashedSteps: readonly { step: RetriedStep; verdict: Verdict }[];
  /** Workers that were lost other than in an expected way. */
  lostWorkers: number;
  /** Known bugs that have crashed or hung so often that their other subcases are skipped. */
  avoidedBugs: readonly string[];
}

/** The progress of a case that has not begun. */
export const NOT_BEGUN: CaseProgress = {
  verdicts: [],
  warnings: [],
  crashedSteps: [],
  lostWorkers: 0,
  avoidedBugs: [],
};

/** The circumstances of a case. */
export interface RetryPolicy {
  /** Other workers run at the same time. */
  isCrowded: boolean;
  /** Every subcase is run, even if a known bug is sure to crash it, as under `--wide`. */
  runsKnownCrashes?: boolean;
  /** Whether a known bug or an expectation accounts for a problem. */
  isExpected(verdict: Verdict): boolean;
}

/** Go on in another worker, end with this record, or keep this record and run the case again alone. */
export type Decision =
  | { action: "resume"; progress: CaseProgress }
  | { action: "finish" | "retryAlone"; record: CaseRecord };

/** A case is given up at these counts, since a crash costs a second and a timeout a minute. */
export const GIVE_UP = { lostWorkers: 32, crashesInARow: 8, timeouts: 2 } as const;

const notRun = (message: string): CaseRecord => recordOf({ outcome: "notrun", message });

/** Whether a verdict is a problem that nothing accounts for. */
export const isSurprise = (verdict: Verdict, policy: RetryPolicy): boolean =>
  isProblem(verdict.outcome) && !isAdvice(verdict) && !policy.isExpected(verdict);

/** Why the rest of a case is not worth running, if it is not. Expected problems do not count. */
function reasonToGiveUp(
  { verdicts, lostWorkers }: CaseProgress,
  policy: RetryPolicy,
): string | false {
  const isCrash = (each: Verdict): boolean => each.outcome === "crash" && isSurprise(each, policy);
  const inARow = verdicts.length - 1 - verdicts.findLastIndex((each) => !isCrash(each));
  const timeouts = verdicts.filter((each) =>
    each.outcome === "timeout" && isSurprise(each, policy)
  );
  if (lostWorkers >= GIVE_UP.lostWorkers) return `${lostWorkers} workers were lost`;
  if (inARow >= GIVE_UP.crashesInARow) return `${inARow} subcases in a row crashed`;
  return timeouts.length >= GIVE_UP.timeouts && `${timeouts.length} subcases timed out`;
}

/** A known bug is avoided once it has ended this many subcases in a row. */
const AVOID_AFTER: Partial<Record<Outcome, number>> = {
  crash: GIVE_UP.crashesInARow,
  timeout: GIVE_UP.timeouts,
};

/** The progress, with a known bug avoided from now on if it has just ended too many subcases in a row. */
function avoidingKnownBugs(progress: CaseProgress): CaseProgress {
  const last = progress.verdicts.at(-1)!;
  const [bug] = last.failure?.bugs ?? [];
  const count = AVOID_AFTER[last.outcome];
  if (!bug || !count || progress.avoidedBugs.includes(bug)) return progress;
  const alike = progress.verdicts.slice(-count).filter(({ outcome, failure }) =>
    outcome === last.outcome && failure?.explained && failure.bugs?.includes(bug)
  );
  if (alike.length < count) return progress;
  const [did, does] = last.outcome === "crash"
    ? ["crashed", "always crashes"]
    : ["hung", "can hang"];
  const warning = `the known bug ${bug} ${did} ${count} subcases in a row, ` +
    `so the others that it ${does} are skipped; --wide runs them`;
  return {
    ...progress,
    avoidedBugs: [...progress.avoidedBugs, bug],
    warnings: [...progress.warnings, warning],
  };
}

/**
 * The names of the steps that the case is to do in another way. Work that it shares with other cases is
 * tried twice, since only a crash that recurs can be put down to their code.
 */
export function stepsToAvoid({ crashedSteps }: CaseProgress): string[] {
  const steps = crashedSteps.map(({ step }) => step);
  return steps.filter(({ name, isOwn }, n) =>
    isOwn || steps.slice(0, n).some((earlier) => earlier.name === name)
  ).map(({ name }) => name);
}

/** A retried step's crash stands if nothing else has crashed, unless another case's code may be to blame. */
function withCrashedStep(progress: CaseProgress): CaseProgress {
  const { verdicts, warnings, crashedSteps } = progress;
  if (crashedSteps.length === 0) return progress;
  const { step, verdict } = crashedSteps.at(-1)!;
  const hasRecurred = stepsToAvoid(progress).includes(step.name);
  if (hasRecurred && verdicts.some(({ outcome }) => outcome === verdict.outcome)) return progress;
  if (step.isOwn || !hasRecurred) {
    return { ...progress, verdicts: [...verdicts, { ...verdict, key: "", advisory: undefined }] };
  }
  const warning = `work that it shares with other cases was lost: ${verdict.message}`;
  return { ...progress, warnings: [...warnings, warning] };
}

/** A verdict that names a retried step becomes that step's crash, with what the subcase has announced since. */
function resolved(verdict: Verdict, { crashedSteps }: CaseProgress): Verdict {
  const crash = crashedSteps.find(({ step }) => step.name === verdict.crashedStep)?.verdict;
  return crash === undefined ? verdict : {
    ...crash,
    message: `${crash.message}${verdict.message}`,
    failure: { ...crash.failure!, kernel: verdict.failure?.kernel },
    program: verdict.program,
  };
}

/** The next step, given the progress before a turn and the turn itself. No verdict is ever dropped. */
export function decide(before: CaseProgress, turn: Turn, policy: RetryPolicy): Decision {
  const { ending, ranAfter } = turn;
  const traced = (verdict: Verdict): Verdict => ({ ...verdict, ranAfter });
  const verdicts = turn.verdicts.map((verdict) => traced(resolved(verdict, before)));
  const progress = { ...before, verdicts: [...before.verdicts, ...verdicts] };

  function end(action: "finish" | "retryAlone", from: CaseProgress, own: CaseRecord): Decision {
    const { verdicts, warnings } = withCrashedStep(from);
    const record = joinRecords({ verdicts, remarks: {} }, {
      ...own,
      verdicts: own.verdicts.map(traced),
    });
    return { action, record: withWarnings(record, warnings) };
  }
  const warned = (warning: string): CaseProgress => ({
    ...progress,
    warnings: [...progress.warnings, warning],
  });
  /** Goes on without the worker. It counts as lost, unless the verdict that it ended on was expected. */
  function replaceWorker(next: CaseProgress, cause?: Verdict): Decision {
    const lostWorkers = next.lostWorkers + Number(!cause || isSurprise(cause, policy));
    const reason = reasonToGiveUp({ ...next, lostWorkers }, policy);
    return reason
      ? end("finish", next, notRun(`the remaining subcases were not run, since ${reason}`))
      : { action: "resume", progress: { ...next, lostWorkers } };
  }
  const toBeRetried = notRun("it is to be run again alone");

  if (ending.kind === "stopped") return end("finish", progress, notRun(ending.reason));
  if (ending.kind === "restart") return replaceWorker(progress, turn.verdicts.at(-1));
  if (ending.kind === "finished") {
    if (ending.isOutOfMemory && policy.isCrowded) return end("retryAlone", progress, toBeRetried);
    if (ending.ceiling) {
      return { action: "resume", progress: { ...progress, ceiling: ending.ceiling } };
    }
    return end("finish", progress, ending.record);
  }
  const { verdict } = ending;
  if (ending.kind === "exception" && ranAfter.length > 0) {
    const warning = `an exception may have been left behind by ${
      ranAfter.at(-1)
    }: ${verdict.message}`;
    return replaceWorker(warned(warning));
  }
  if (ending.kind === "died" && ending.mayBeLoad && policy.isCrowded) {
    const warning = `beside other workers, ${verdict.message}; it was run again alone`;
    return end("retryAlone", warned(warning), toBeRetried);
  }
  if (ending.kind === "died" && ending.retriedStep) {
    const crashedSteps = [...progress.crashedSteps, { step: ending.retriedStep, verdict }];
    return replaceWorker({ ...progress, crashedSteps });
  }
  // A damaged heap may end a worker just after a subcase. A fresh one can get further.
  const canGoOn = verdict.key !== "" ||
    (verdict.outcome === "crash" && turn.verdicts.some(({ key }) => key !== ""));
  if (!canGoOn) return end("finish", progress, { verdicts: [verdict], remarks: {} });
  const next = { ...progress, verdicts: [...progress.verdicts, traced(verdict)] };
  return replaceWorker(policy.runsKnownCrashes ? next : avoidingKnownBugs(next), verdict);
}
