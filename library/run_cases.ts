/** A whole run, from options to a report. The command line, `run()` and the tests are views of it. */
import type { Result } from "../base/result.ts";
import { strayExpectations, withExpectation } from "../report/expectations/mod.ts";
import { withLimits } from "../report/limits/check.ts";
import { readLimits } from "../report/limits/parse.ts";
import { isUnexpected, type Report } from "../report/report.ts";
import { discover, type Target } from "../runner/drivers/discovery.ts";
import { WorkerPool } from "../runner/workers/pool.ts";
import { schedule } from "../runner/workers/schedule.ts";
import { knownBugsOf } from "../suites/known/mod.ts";
import { readInputs, type RunInputs } from "./inputs.ts";
import { vanishedBugWarnings } from "./known_bugs.ts";
import { launchOf, type RunOptions } from "./options.ts";
import { emptyReport, freshPlan, type Plan, type PlannedTask, resumedPlan } from "./plan.ts";
import { resultOf } from "./results.ts";

/** Hears of a run as it goes. */
export interface Observer {
  onWarning?(text: string): void;
  onPlan?(plan: Plan): void;
  onStep?(id: string, step: string): void;
  /** Whatever a worker prints. */
  onOutput?(text: string): void;
  /** Each result, in the plan's order. */
  onResult?(result: Result): void;
  /** The report has been planned, or has a new result. It is whole and valid at every moment. */
  onChange?(report: Report): void;
}

/** A planned run, with the workers that will carry it out. */
export interface OpenRun extends Plan, AsyncDisposable {
  /** Runs some of the plan's tasks, and puts their results into the report. */
  perform(tasks: readonly PlannedTask[]): Promise<void>;
}

function addWarnings(report: Report, warnings: readonly string[]): void {
  if (warnings.length > 0) report.warnings = [...new Set([...report.warnings ?? [], ...warnings])];
}

function planOf({ options, cases, saved }: RunInputs, targets: readonly Target[]): Plan {
  if (options.signal?.aborted && targets.length === 0) {
    return { report: saved ?? emptyReport(cases, options), tasks: [] };
  }
  return saved ? resumedPlan(saved, cases, targets, options) : freshPlan(cases, targets, options);
}

/** Checks the input, finds the devices and plans the run. */
export async function openRun(
  main: string,
  given: RunOptions,
  observer: Observer,
): Promise<OpenRun> {
  const inputs = await readInputs(main, given);
  const { options, settings, expectations, env } = inputs;
  const failFast = new AbortController();
  const signal = AbortSignal.any([failFast.signal, ...options.signal ? [options.signal] : []]);
  const launch = { ...launchOf(main, options), signal, env, onOutput: observer.onOutput };

  await using resources = new AsyncDisposableStack();
  const { targets, spare, warnings } = resources.use(await discover(launch));
  warnings.unshift(...strayExpectations(expectations, inputs.ids));
  for (const warning of warnings) observer.onWarning?.(warning);
  const plan = planOf(inputs, targets);
  const { report } = plan;
  addWarnings(report, warnings);
  report.results = report.results.map((result) => withExpectation(result, expectations));

  const { wrap, subcase: only, repro } = options;
  if (wrap) await spare?.stop();
  const pool = resources.use(new WorkerPool({ ...launch, wrap }, wrap ? undefined : spare));
  const supervision = {
    pool,
    settings,
    signal,
    only,
    reproduce: repro !== undefined,
    knownBugsOf,
    onStep: observer.onStep,
  };
  const context = { main, options, expectations, supervision };

  async function perform(tasks: readonly PlannedTask[]): Promise<void> {
    const finished = new Set<PlannedTask>();
    let announced = 0;
    await schedule(tasks, inputs.jobs, async (task, workers) => {
      const result = await resultOf(task, report.results[task.slot].device, workers, context);
      if (!result) return false;
      if (options.failFast && isUnexpected(result)) {
        failFast.abort("the run stopped at its first failure");
      }
      report.results[task.slot] = result;
      finished.add(task);
      observer.onChange?.(report);
      while (finished.has(tasks[announced])) {
        const { slot } = tasks[announced++];
        observer.onResult?.(report.results[slot]);
      }
      return true;
    }, (target) => pool.keepOnly(target));
  }
  const owned = resources.move();
  return { ...plan, perform, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

/** Runs the selected cases on the selected devices. */
export async function runCases(
  main: string,
  options: RunOptions,
  observer: Observer,
): Promise<Report> {
  const given = options.limits === undefined ? undefined : await readLimits(options.limits);
  await using run = await openRun(main, options, observer);
  const { report, tasks } = run;
  observer.onPlan?.(run);
  if (tasks.length > 0) observer.onChange?.(report);
  await run.perform(tasks);
  const warnings = vanishedBugWarnings(report);
  for (const warning of warnings) observer.onWarning?.(warning);
  addWarnings(report, warnings);
  if (options.subcase !== undefined && report.results.every(({ outcome }) => outcome === "skip")) {
    report.problems = [`no subcase "${options.subcase}" was run; some exist only with --wide`];
  }
  const limits = given ?? report.limits;
  return limits ? withLimits(report, limits) : report;
}
