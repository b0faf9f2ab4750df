/** Running a timed case on one device, until its time is up. */
import { byUrgency, combine } from "../base/combine.ts";
import { type FailedSubcase, type Findings, problemsIn, type Result } from "../base/result.ts";
import type { Shard } from "../report/report.ts";
import type { PlannedTask } from "./plan.ts";
import { type RunContext, TaskRun } from "./results.ts";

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

/** A stream on one device, as its triage sees it. */
export type StreamContext =
  & Pick<TimedTask, "task" | "saved" | "workers">
  & Pick<RunContext, "supervision">;

/** Turns the many failures of a stream into a few findings. */
export interface Triage<Parameters = unknown> {
  /** What the next slice is given. */
  parameters(): Parameters;
  /** Takes a failure of a slice that was given `parameters`. */
  absorb(problem: FailedSubcase, parameters: Parameters): Promise<void>;
  findings(): FailedSubcase[];
}

const isDriversFault = ({ key, outcome }: FailedSubcase): boolean =>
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
  const { options, supervision } = context;
  const whole = new TaskRun(task, context);
  const triage = await options.triage?.({ task, saved, workers, supervision });
  // The slices are dealt out to the shards, so that no two run the same subcase.
  const { part, of } = timed.shard ?? { part: 1, of: 1 };
  let total: Findings = triage
    ? withProblems(saved, problemsIn(saved).filter(({ hits }) => !hits))
    : saved;
  let cursor = saved.cursor ?? (part - 1) * sliceLength;
  let isStalled = false;
  function report(findings: Findings): void {
    const shown = triage
      ? withProblems(findings, [...problemsIn(findings), ...triage.findings()])
      : findings;
    onResult({
      ...whole.toResult({ ...saved, seconds: elapsed() }, shown),
      cursor,
      details: options.details ?? shown.details,
    });
  }

  async function lane(): Promise<void> {
    while (elapsed() < seconds && !signal.aborted && !isStalled) {
      const slice = { start: cursor, seconds: seconds - elapsed() };
      cursor += of * sliceLength;
      const parameters = triage?.parameters() ?? options.parameters;
      const run = new TaskRun({ ...task, last: false, slice, parameters }, context);
      await run.run(workers, false);
      const findings = await run.findingsWithReproducers(workers);
      const hasRun = hasRunSubcases(findings);
      // A slice that was given up leaves kernels out, but the stream goes on.
      const kept = problemsIn(findings).filter((each) =>
        !isDriversFault(each) && each.outcome !== "notrun"
      );
      if (!isStalled) {
        total = withSlice(total, triage && hasRun ? withProblems(findings, kept) : findings);
      }
      isStalled ||= !hasRun && !signal.aborted;
      for (const problem of problemsIn(findings).filter(isDriversFault)) {
        // Reducing takes a while, and the run may be killed meanwhile.
        report(withSlice(total, cutShort()));
        await triage?.absorb(problem, parameters);
      }
      report(withSlice(total, cutShort()));
    }
  }
  await Promise.all(Array.from({ length: lanes }, lane));
  report(
    signal.aborted
      ? withSlice(total, cutShort())
      : total.outcome === "notrun" && !isStalled
      ? withSlice(total, { outcome: "pass", metrics: [] })
      : total,
  );
}

/** Runs a timed case until its time is up, or the run is stopped. */
export function runTimed(timed: TimedTask, context: RunContext): Promise<void> {
  const { sliceLength } = timed.task.entry.timed!;
  return sliceLength ? runStream(timed, sliceLength, context) : runInOneWorker(timed, context);
}
