/** Running a timed case on one device, until its time is up. */
import { combine } from "../base/combine.ts";
import type { Findings, Result } from "../base/result.ts";
import type { PlannedTask } from "./plan.ts";
import { type RunContext, TaskRun } from "./results.ts";

/** One timed case on one device. */
export interface TimedTask {
  task: PlannedTask;
  /** Its result in the report, from which a resumed run goes on. */
  saved: Result;
  /** Its time budget. */
  seconds: number;
  /** How many workers it may use, and how many there are on all devices together. */
  lanes: number;
  workers: number;
  /** Hears of each new state of its result, and of its companions' results. */
  onResult(result: Result): void;
}

/** A stream's findings after one more slice. Subcases that pass are only counted. */
function withSlice(total: Findings, slice: Findings): Findings {
  const joined = combine(total, slice);
  const count = (field: "passed" | "skipped"): number =>
    (total.subcases?.[field] ?? 0) + (slice.subcases?.[field] ?? 0);
  const failed = joined.subcases?.failed ?? [];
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
  onResult(run.toResult({ ...saved, seconds: elapsed() }, findings));
}

/** Hands the slices of a stream out to several workers. */
async function runStream(
  timed: TimedTask,
  sliceLength: number,
  context: RunContext,
): Promise<void> {
  const { task, saved, seconds, lanes, workers, onResult } = timed;
  const { elapsed, cutShort } = clockFor(timed);
  const { signal } = context.supervision;
  const whole = new TaskRun(task, context);
  let total: Findings = saved;
  let cursor = saved.cursor ?? 0;
  let isStalled = false;
  const report = (findings: Findings): void =>
    onResult({ ...whole.toResult({ ...saved, seconds: elapsed() }, findings), cursor });

  async function lane(): Promise<void> {
    while (elapsed() < seconds && !signal.aborted && !isStalled) {
      const slice = { start: cursor, seconds: seconds - elapsed() };
      cursor += sliceLength;
      const run = new TaskRun({ ...task, last: false, slice }, context);
      await run.run(workers, false);
      const findings = await run.findingsWithReproducers(workers);
      if (!isStalled) total = withSlice(total, findings);
      isStalled ||= !hasRunSubcases(run.findings) && !signal.aborted;
      report(withSlice(total, cutShort()));
    }
  }
  await Promise.all(Array.from({ length: lanes }, lane));
  report(signal.aborted ? withSlice(total, cutShort()) : total);
}

/** Runs a timed case until its time is up, or the run is stopped. */
export function runTimed(timed: TimedTask, context: RunContext): Promise<void> {
  const { sliceLength } = timed.task.entry.timed!;
  return sliceLength ? runStream(timed, sliceLength, context) : runInOneWorker(timed, context);
}
