/** A whole run, from options to a report. The command line, `run()` and the tests are views of it. */
import { isLeftOut, type Result } from "../../base/result.ts";
import { beforeRerun, joinRecords } from "../../base/verdicts.ts";
import { withExpectation } from "../../report/expectations/mod.ts";
import { expectationWarnings, strayExpectations } from "../../report/expectations/warnings.ts";
import { withLimits } from "../../report/limits/check.ts";
import { readLimits } from "../../report/limits/parse.ts";
import { fromResult, toResult } from "../../report/stored/conversion.ts";
import { describeFileError } from "../../report/stored/files.ts";
import { isUnexpected, type Report } from "../../report/stored/report.ts";
import { type Baselines, findBaselines, noteBaselines } from "../against/baseline.ts";
import { measureAgainst } from "../against/mod.ts";
import { discover, type Target } from "../drivers/discovery.ts";
import type { Installation } from "../installation.ts";
import { readInputs, type RunInputs } from "../planning/inputs.ts";
import type { JobOptions, PlannedTask, RunContext } from "../planning/job.ts";
import { workerOptions } from "../planning/options.ts";
import { emptyReport, freshPlan, type Plan, resumedPlan } from "../planning/plan.ts";
import { WorkerPool } from "../workers/pool.ts";
import { schedule } from "../workers/schedule.ts";
import { vanishedBugWarnings } from "./known_bugs.ts";
import { resultOfTask, TaskRun } from "./results.ts";
import { runTimed } from "./timed_run.ts";

/** Hears of a run as it goes. */
export interface Observer {
  onWarning?(text: string): void;
  onPlan?(plan: Plan): void;
  onStep?(id: string, step: string): void;
  /** One line on what is being done, outside the plan's tasks. */
  onProgress?(text: string): void;
  /** Whatever a worker prints. */
  onOutput?(text: string): void;
  /** Each result, in the plan's order. */
  onResult?(result: Result): void;
  /** The report has been planned, or has a new result. It is whole and valid at every moment. */
  onChange?(report: Report): void;
}

/** A planned run, with the workers that will carry it out. */
export interface OpenRun extends Plan, AsyncDisposable {
  /** Every device that was found, selected or not. */
  targets: readonly Target[];
  /** Those of the selected devices, under `--against`. */
  baselines?: Baselines;
  context: RunContext;
  /** Puts a result into its place in the report, with its expectation. */
  record(result: Result): void;
  /** Runs some of the plan's tasks, and puts their results into the report. */
  perform(tasks: readonly PlannedTask[]): Promise<void>;
  /** Ends the workers, and adds to the report what can be said only of the whole run. */
  finish(): Promise<void>;
}

function addWarnings(report: Report, warnings: readonly string[]): void {
  if (warnings.length > 0) report.warnings = [...new Set([...report.warnings ?? [], ...warnings])];
}

function addProblems(report: Report, problems: readonly string[]): void {
  if (problems.length > 0) report.problems = [...new Set([...report.problems ?? [], ...problems])];
}

/** Ends the trace. Workers go on if they cannot write to it, so this returns the problem if it is cut short. */
function closeTrace(path: string): string[] {
  try {
    Deno.writeTextFileSync(path, `${Deno.pid} # the run has ended\n`, { append: true });
    return [];
  } catch (error) {
    return [`cannot write ${path}: ${describeFileError(error)}`];
  }
}

function makePlan({ options, cases, saved, failed }: RunInputs, targets: readonly Target[]): Plan {
  if (options.signal?.aborted && targets.length === 0) {
    return { report: saved ?? emptyReport(cases, options), tasks: [] };
  }
  if (saved) return resumedPlan(saved, cases, targets, options);
  return freshPlan(cases, targets, options, failed);
}

/** Checks the input, finds the devices and plans the run. */
export async function openRun(
  installation: Installation,
  given: JobOptions,
  observer: Observer,
): Promise<OpenRun> {
  const inputs = await readInputs(installation, given);
  const { options, settings, expectations, env } = inputs;
  const failFast = new AbortController();
  const signal = AbortSignal.any([failFast.signal, ...options.signal ? [options.signal] : []]);
  const launch = {
    ...workerOptions(installation, options),
    signal,
    env,
    onOutput: observer.onOutput,
  };

  await using resources = new AsyncDisposableStack();
  const { targets, spare, warnings } = resources.use(await discover(launch));
  warnings.unshift(...strayExpectations(expectations, inputs.ids));
  for (const warning of warnings) observer.onWarning?.(warning);
  const plan = makePlan(inputs, targets);
  const { report } = plan;
  addWarnings(report, warnings);
  report.results = report.results.map((result) => withExpectation(result, expectations));

  const selected = [...new Set(plan.tasks.map(({ target }) => target))];
  const baselines = inputs.against &&
    resources.use(await findBaselines(selected, inputs.against, launch));
  if (baselines) noteBaselines(plan, baselines);

  const { wrap } = options;
  if (wrap) await spare?.stop();
  const pool = resources.use(new WorkerPool({ ...launch, wrap }, wrap ? undefined : spare));
  const supervision = {
    pool,
    settings,
    signal,
    knownBugsOf: installation.knownBugsOf,
    onStep: observer.onStep,
  };
  const onWriteFailure = (message: string): void => addProblems(report, [message]);
  const context = { installation, options, expectations, supervision, onWriteFailure };

  const runs = new Map<PlannedTask, TaskRun>();

  const slotFor = (id: string, device: string): number =>
    report.results.findIndex((each) => each.id === id && each.device === device);

  function record(result: Result): void {
    const marked = withExpectation(result, expectations);
    report.results[slotFor(result.id, result.device)] = marked;
    if (options.failFast && marked.outcome !== "notrun" && isUnexpected(marked)) {
      failFast.abort("the run stopped at its first failure");
    }
    observer.onChange?.(report);
  }

  async function performTimed(task: PlannedTask, devices: number): Promise<boolean> {
    const share = Math.min(Math.floor(inputs.jobs / devices), task.target.mostWorkers);
    const lanes = task.entry.timed!.sliceLength ? Math.max(1, share) : 1;
    const saved = report.results[task.slot];
    const seconds = options.seconds ?? 0;
    await runTimed(
      {
        task,
        saved,
        shard: report.shards?.[0],
        seconds,
        lanes,
        workers: lanes * devices,
        onResult: record,
      },
      context,
    );
    return true;
  }

  async function performOne(task: PlannedTask, workers: number): Promise<boolean> {
    if (task.entry.timed) return await performTimed(task, workers);
    const run = runs.get(task) ?? new TaskRun(task, context);
    const isDone = await run.run(workers, task.entry.devices !== "at once");
    if (isDone && report.limits) await run.measureMissesAgain(report.limits, workers);
    const earlier = report.results[task.slot];
    const found = await run.recordWithReproducers(workers);
    const joined = joinRecords(beforeRerun(fromResult(earlier)), found);
    // A case that `--subcase` leaves out of a resumed run is still to be run.
    if (!inputs.saved || !isLeftOut(toResult(earlier, found))) {
      record(resultOfTask({ ...earlier, seconds: run.seconds }, joined, task, context));
    }
    if (isDone) runs.delete(task);
    else runs.set(task, run);
    return isDone;
  }

  async function perform(tasks: readonly PlannedTask[]): Promise<void> {
    const finished = new Set<PlannedTask>();
    const slowSources = [...new Set(tasks.flatMap(({ entry }) => entry.slowSource?.() ?? []))];
    let announced = 0;
    await schedule(tasks, inputs.jobs, async (task, workers) => {
      if (!await performOne(task, workers)) return false;
      finished.add(task);
      while (finished.has(tasks[announced])) {
        const { slot } = tasks[announced++];
        observer.onResult?.(report.results[slot]);
      }
      return true;
    }, (target) => pool.keepOnly(target, slowSources));
  }

  async function finish(): Promise<void> {
    await pool.keepOnly();
    const problems = [...pool.wrapperFailures, ...options.trace ? closeTrace(options.trace) : []];
    const limited = plan.tasks.filter(({ only }) => only);
    if (
      limited.length > 0 && limited.every(({ slot }) => report.results[slot].outcome === "skip")
    ) {
      const patterns = [...new Set(limited.flatMap(({ only = [] }) => only))].join('" or "');
      problems.push(`no subcase "${patterns}" was run; some exist only with --wide`);
    }
    addProblems(report, problems);
    const warnings = [
      ...vanishedBugWarnings(report, installation),
      ...expectationWarnings(report, expectations),
    ];
    for (const warning of warnings) observer.onWarning?.(warning);
    addWarnings(report, warnings);
  }
  const owned = resources.move();
  return {
    ...plan,
    targets,
    baselines,
    context,
    record,
    perform,
    finish,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** Runs the selected cases on the selected devices. */
export async function runCases(
  installation: Installation,
  options: JobOptions,
  observer: Observer,
): Promise<Report> {
  const given = options.limits === undefined ? undefined : await readLimits(options.limits);
  await using run = await openRun(installation, options, observer);
  const { report, tasks } = run;
  // They are saved from the start, so that a run which is killed and resumed keeps them.
  if (given) report.limits = given;
  observer.onPlan?.(run);
  if (tasks.length > 0) observer.onChange?.(report);
  await run.perform(tasks);
  await measureAgainst(run, tasks.map((planned) => ({ planned })), observer.onProgress);
  await run.finish();
  return report.limits ? withLimits(report, report.limits) : report;
}
