/** Running a timed case on one device, until its time is up. */
import { isProblem, type Outcome, type Result } from "../../base/result.ts";
import {
  beforeRerun,
  type CaseRecord,
  isDriverFailure,
  joinRecords,
  mapProblems,
  recordOf,
  type Verdict,
} from "../../base/verdicts.ts";
import { fromResult } from "../../report/stored/conversion.ts";
import type { Shard } from "../../report/stored/report.ts";
import type { PlannedTask, RunContext } from "../planning/job.ts";
import { resultOfTask, TaskRun } from "./results.ts";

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
export const isDriversFault = (verdict: Verdict): boolean =>
  verdict.key !== "" && isDriverFailure(verdict);

/** A slice's record as a part of its stream, in which subcases without a problem are only counted. */
function asCounted({ verdicts, remarks }: CaseRecord): CaseRecord {
  const count = (wanted: Outcome): number =>
    verdicts.filter(({ key, outcome }) => key !== "" && outcome === wanted).length;
  return {
    verdicts: verdicts.filter(({ outcome }) => isProblem(outcome)),
    remarks,
    counted: { passed: count("pass"), skipped: count("skip") },
  };
}

/** Whether a slice did not get as far as its subcases, and no earlier one can have damaged its worker. Then nor would the next one. */
const hasStalled = ({ verdicts }: CaseRecord): boolean =>
  verdicts.every(({ key, outcome, ranAfter }) =>
    outcome === "skip" || key === "" && !(isProblem(outcome) && ranAfter?.length)
  );

const endingEarly = (record: CaseRecord): CaseRecord =>
  mapProblems(record, (problem) => ({ ...problem, endedEarly: true }));

const isCutShort = ({ verdicts }: CaseRecord): boolean =>
  verdicts.some(({ outcome }) => outcome === "notrun");

/** The time that a case has taken, and its record with the note that it is unfinished. */
function clockFor(
  { task, saved, seconds }: TimedTask,
): { elapsed(): number; unfinished(record: CaseRecord): CaseRecord } {
  const start = performance.now();
  const elapsed = (): number => saved.seconds + Math.round(performance.now() - start) / 1000;
  const [name] = task.entry.id.split("/");
  function unfinished(record: CaseRecord): CaseRecord {
    const message = `the ${name} of ${seconds} s was cut short after ${Math.round(elapsed())} s`;
    return joinRecords(
      beforeRerun(record),
      recordOf({ outcome: "notrun", message }, record.remarks),
    );
  }
  return { elapsed, unfinished };
}

/** Runs a case that keeps its state in one worker, and reports its records as it goes. */
async function runInOneWorker(timed: TimedTask, context: RunContext): Promise<void> {
  const { task, saved, seconds, workers, onResult } = timed;
  const { elapsed, unfinished } = clockFor(timed);
  const report = (id: string, record: CaseRecord): void =>
    onResult(resultOfTask({ ...saved, id, seconds: elapsed() }, record, task, context));
  let latest: CaseRecord | undefined;
  function onInterim(id: string, record: CaseRecord): void {
    if (id === saved.id) latest = record;
    report(id, id === saved.id ? unfinished(record) : record);
  }
  const run = new TaskRun({ ...task, slice: { start: 0, seconds }, onInterim }, context);
  await run.run(workers, false);
  const ending = elapsed() < seconds ? endingEarly(run.record) : run.record;
  if (latest && ending.verdicts.every(({ outcome }) => outcome === "pass")) {
    return report(saved.id, latest);
  }
  const record = latest
    ? joinRecords(beforeRerun(latest), {
      ...ending,
      remarks: { ...ending.remarks, ...latest.remarks },
    })
    : ending;
  report(saved.id, isCutShort(ending) ? unfinished(record) : record);
}

/** Hands the slices of a stream out to several workers. */
async function runStream(
  timed: TimedTask,
  sliceLength: number,
  context: RunContext,
): Promise<void> {
  const { task, saved, seconds, lanes, workers, onResult } = timed;
  const { elapsed, unfinished } = clockFor(timed);
  const { options, supervision: { signal } } = context;
  // A triage may have gone on beyond the saved run's duration, which must not use up a longer one.
  const deadline = seconds + Math.max(0, saved.seconds - (saved.campaign?.duration ?? Infinity));
  const triage = await options.triage?.({ ...context, task, saved, workers });
  const withoutTriaged = (record: CaseRecord): CaseRecord =>
    triage
      ? { ...record, verdicts: record.verdicts.filter((each) => !isDriversFault(each)) }
      : record;
  // The slices are dealt out to the shards, so that no two run the same subcase.
  const { part, of } = timed.shard ?? { part: 1, of: 1 };
  const firstStart = (part - 1) * sliceLength;
  let nextStart = saved.cursor ?? firstStart;
  /** The starts of the slices that are running or were interrupted. The cursor never passes one. */
  const openSlices = new Set<number>();
  /** What the slices have found. Subcases that one left out are no loss, since the stream is endless. */
  let total = beforeRerun(withoutTriaged(fromResult(saved)));
  /** The record of a slice that did not get as far as its subcases, which ends the stream. */
  let stall: CaseRecord | undefined;

  function report({ verdicts, remarks, counted }: CaseRecord): void {
    const cursor = Math.min(nextStart, ...openSlices);
    const campaign = options.campaign &&
      { ...options.campaign, unreduced: triage?.unreduced() ?? saved.campaign?.unreduced };
    const record = {
      verdicts: [...verdicts, ...triage?.failures() ?? []],
      remarks: { ...remarks, cursor, campaign },
      counted: counted ?? { passed: 0, skipped: 0 },
    };
    onResult(resultOfTask({ ...saved, seconds: elapsed() }, record, task, context));
  }
  const reportProgress = (): void => report(unfinished(total));

  async function runSlice(): Promise<void> {
    const slice = { start: nextStart, seconds: deadline - elapsed() };
    nextStart += of * sliceLength;
    openSlices.add(slice.start);
    const sliceTriage = triage?.beginSlice();
    const connection = sliceTriage?.connection ?? options.connection;
    const run = new TaskRun({ ...task, last: false, slice, connection }, context);
    await run.run(workers, false);
    const record = await run.recordWithReproducers(workers);
    const wasInterrupted = signal.aborted && isCutShort(record);
    if (!wasInterrupted && hasStalled(record)) {
      stall = stall ? joinRecords(stall, record) : record;
      return;
    }
    for (const problem of record.verdicts.filter(isDriversFault)) {
      sliceTriage?.enqueue(problem);
    }
    const found = withoutTriaged(asCounted(record));
    // A resumed run takes an interrupted slice again, and counts its passes then.
    total = beforeRerun(
      joinRecords(total, wasInterrupted ? { ...found, counted: undefined } : found),
    );
    if (!wasInterrupted) openSlices.delete(slice.start);
  }

  // Starting can take all of a short duration, and a stream that has run nothing must not pass.
  const isSliceDue = (): boolean => nextStart === firstStart || elapsed() < deadline;

  async function lane(): Promise<void> {
    await triage?.drain(reportProgress);
    while (isSliceDue() && !signal.aborted && !stall) {
      await runSlice();
      reportProgress();
      await triage?.drain(reportProgress);
    }
  }

  reportProgress();
  await Promise.all(Array.from({ length: lanes }, lane));
  if (stall) total = joinRecords(total, endingEarly(stall));
  report(signal.aborted ? unfinished(total) : total);
}

/** Runs a timed case until its time is up, or the run is stopped. */
export function runTimed(timed: TimedTask, context: RunContext): Promise<void> {
  const { sliceLength } = timed.task.entry.timed!;
  return sliceLength ? runStream(timed, sliceLength, context) : runInOneWorker(timed, context);
}
