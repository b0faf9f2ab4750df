/** Running a timed case on one device, until its time is up. */
import { byUrgency, combine, isIncomplete } from "../../base/combine.ts";
import {
  type FailedSubcase,
  type Findings,
  isProblem,
  problemsIn,
  type Result,
} from "../../base/result.ts";
import type { Shard } from "../../report/stored/report.ts";
import type { PlannedTask, RunContext } from "../planning/job.ts";
import { savedDuration } from "../planning/resume.ts";
import { TaskRun } from "./results.ts";

/** One timed case on one device. */
export interface TimedTask {
  task: PlannedTask;
  /** Its result in the report, from which a resumed run goes on. */
  saved: Result;
  /** The part of a stream that this run takes. */
  shard?: Shard;
  /** Its time budget. */
  seconds: number;
  /** How many workers it may use, and how many there are on all devices together. */
  lanes: number;
  workers: number;
  /** Hears of each new state of its result, and of its companions' results. */
  onResult(result: Result): void;
}

/** Whether a problem of a stream is one for its triage: the driver has failed in a subcase. */
export const isDriversFault = ({ key, outcome }: FailedSubcase): boolean =>
  key !== "" && /fail|crash|timeout/.test(outcome);

/** Findings with just these problems. */
function withProblems(
  { subcases, details, warnings }: Findings,
  failed: FailedSubcase[],
): Findings {
  const { passed = 0, skipped = 0 } = subcases ?? {};
  const [
    { key, outcome, message, failure, mismatches, output } = { outcome: "pass" } as FailedSubcase,
  ] = failed.toSorted(byUrgency);
  const lead = {
    outcome,
    message: key ? `${key}: ${message}` : message,
    failure,
    mismatches,
    output,
  };
  return { ...lead, metrics: [], details, warnings, subcases: { passed, skipped, failed } };
}

/** A stream's findings after one more slice. Subcases that pass are only counted. */
function withSlice(total: Findings, slice: Findings): Findings {
  const joined = combine(total, slice);
  const count = (field: "passed" | "skipped"): number =>
    (total.subcases?.[field] ?? 0) + (slice.subcases?.[field] ?? 0);
  const failed = problemsIn(joined);
  return { ...joined, subcases: { passed: count("passed"), skipped: count("skipped"), failed } };
}

/** Whether a slice got as far as its subcases. If it did not, nor would the next one. */
function hasRunSubcases({ subcases }: Findings): boolean {
  return !!subcases && (subcases.passed > 0 || subcases.failed.some(({ key }) => key !== ""));
}

/** The time that a case has taken, and the findings that stand for it while it is unfinished. */
function clockFor(
  { task, saved, seconds }: TimedTask,
): { elapsed(): number; cutShort(): Findings } {
  const start = performance.now();
  const elapsed = (): number => saved.seconds + Math.round(performance.now() - start) / 1000;
  const [name] = task.entry.id.split("/");
  return {
    elapsed,
    cutShort: () => ({
      outcome: "notrun",
      message: `the ${name} of ${seconds} s was cut short after ${Math.round(elapsed())} s`,
      metrics: [],
    }),
  };
}

/** Runs a case that keeps its state in one worker, and reports its findings as it goes. */
async function runInOneWorker(timed: TimedTask, context: RunContext): Promise<void> {
  const { task, saved, seconds, workers, onResult } = timed;
  const { elapsed, cutShort } = clockFor(timed);
  let latest: Findings | undefined;
  function onInterim(id: string, findings: Findings): void {
    if (id === saved.id) latest = findings;
    const shown = id === saved.id ? { ...findings, ...combine(findings, cutShort()) } : findings;
    onResult(run.toResult({ id, device: saved.device, seconds: elapsed() }, shown));
  }
  const run = new TaskRun({ ...task, slice: { start: 0, seconds }, onInterim }, context);
  await run.run(workers, false);
  const ending = run.findings.outcome === "notrun" ? cutShort() : run.findings;
  const findings = latest && ending.outcome === "pass"
    ? latest
    : { ...latest, ...combine(latest, ending) };
  const endedEarly = isProblem(ending.outcome) && elapsed() < seconds || undefined;
  onResult(run.toResult({ ...saved, seconds: elapsed() }, { ...findings, endedEarly }));
}

/** Hands the slices of a stream out to several workers. */
async function runStream(
  timed: TimedTask,
  sliceLength: number,
  context: RunContext,
): Promise<void> {
  const { task, saved, seconds, lanes, workers, onResult } = timed;
  const { elapsed, cutShort } = clockFor(timed);
  const { options, supervision: { signal } } = context;
  // A triage may have gone on beyond the saved run's duration, which must not use up a longer one.
  const deadline = seconds + Math.max(0, saved.seconds - (savedDuration(saved) ?? Infinity));
  const whole = new TaskRun(task, context);
  const triage = await options.triage?.({ ...context, task, saved, workers });
  const withoutTriaged = (findings: Findings): Findings =>
    triage
      ? withProblems(findings, problemsIn(findings).filter((each) => !isDriversFault(each)))
      : findings;
  // The slices are dealt out to the shards, so that no two run the same subcase.
  const { part, of } = timed.shard ?? { part: 1, of: 1 };
  let nextStart = saved.cursor ?? (part - 1) * sliceLength;
  /** The starts of the slices that are running or were interrupted. The cursor never passes one. */
  const unfinished = new Set<number>();
  let total = withoutTriaged(saved);
  /** The findings of a slice that did not get as far as its subcases, which ends the stream. */
  let stall: Findings | undefined;

  function report(findings: Findings): void {
    const shown = triage
      ? withProblems(findings, [...problemsIn(findings), ...triage.failures()])
      : findings;
    onResult({
      ...whole.toResult({ ...saved, seconds: elapsed() }, shown),
      endedEarly: stall && isProblem(stall.outcome) || undefined,
      cursor: Math.min(nextStart, ...unfinished),
      details: options.details
        ? { ...saved.details, ...options.details, ...triage?.details() }
        : shown.details,
    });
  }
  const reportProgress = (): void => report(withSlice(total, cutShort()));

  async function runSlice(): Promise<void> {
    const slice = { start: nextStart, seconds: deadline - elapsed() };
    nextStart += of * sliceLength;
    unfinished.add(slice.start);
    const sliceTriage = triage?.beginSlice();
    const connection = sliceTriage?.connection ?? options.connection;
    const run = new TaskRun({ ...task, last: false, slice, connection }, context);
    await run.run(workers, false);
    const findings = await run.findingsWithReproducers(workers);
    const wasInterrupted = signal.aborted && isIncomplete(findings);
    if (!wasInterrupted && !hasRunSubcases(findings)) {
      stall = combine(stall, findings);
      return;
    }
    for (const problem of problemsIn(findings).filter(isDriversFault)) {
      sliceTriage?.enqueue(problem);
    }
    // A resumed run takes an interrupted slice again, and counts its passes then.
    const counted = wasInterrupted
      ? { ...findings, subcases: { passed: 0, skipped: 0, failed: problemsIn(findings) } }
      : findings;
    total = withSlice(total, withoutTriaged(counted));
    if (!wasInterrupted) unfinished.delete(slice.start);
  }

  async function lane(): Promise<void> {
    await triage?.drain(reportProgress);
    while (elapsed() < deadline && !signal.aborted && !stall) {
      await runSlice();
      reportProgress();
      await triage?.drain(reportProgress);
    }
  }

  reportProgress();
  await Promise.all(Array.from({ length: lanes }, lane));
  if (stall) total = withSlice(total, stall);
  if (signal.aborted) reportProgress();
  else if (stall || !isIncomplete(total)) report(total);
  // A slice that was given up has left subcases out, as the end of the time does.
  else report(withSlice(total, { outcome: "pass", metrics: [] }));
}

/** Runs a timed case until its time is up, or the run is stopped. */
export function runTimed(timed: TimedTask, context: RunContext): Promise<void> {
  const { sliceLength } = timed.task.entry.timed!;
  return sliceLength ? runStream(timed, sliceLength, context) : runInOneWorker(timed, context);
}
