/** A whole run, from options to a report. The command line, `run()` and the tests are views of it. */
import { shellWord } from "../base/format.ts";
import type { Result } from "../base/result.ts";
import {
  type Expectations,
  loadExpectations,
  strayExpectations,
  withExpectation,
} from "../report/expectations/mod.ts";
import { readReport } from "../report/files.ts";
import { storable } from "../report/json.ts";
import type { Report } from "../report/report.ts";
import { select } from "../runner/cases/selection.ts";
import { settingsOf } from "../runner/cases/settings.ts";
import { discover } from "../runner/drivers/discovery.ts";
import { WorkerPool } from "../runner/workers/pool.ts";
import { defaultJobs, schedule } from "../runner/workers/schedule.ts";
import { supervise, type Supervision, type Task } from "../runner/workers/supervisor.ts";
import { withKnownCause } from "../suites/known.ts";
import { launchCommand, requireWorkers } from "./installation.ts";
import { allCases, countOption, launchOf, type RunOptions } from "./options.ts";
import { emptyReport, freshPlan, type Plan, type PlannedTask, resumedPlan } from "./plan.ts";
import { withSavedSettings } from "./resume.ts";

/** Hears of a run as it goes. */
export interface Observer {
  onWarning?(text: string): void;
  onPlan?(plan: Plan): void;
  onStep?(id: string, step: string): void;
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

interface Surroundings {
  main: string;
  options: RunOptions;
  jobs: number;
  expectations: Expectations;
  report: Report;
  supervision: Supervision;
  observer: Observer;
}

const MOST_JOBS = 256;

function repeatCommand(main: string, options: RunOptions, { entry, target }: Task): string {
  const { level, seed } = settingsOf(options);
  const { memory, timeout } = options;
  const device = target.identity.id;
  const flags = Object.entries({ device, level, seed, memory, timeout, suite: entry.module?.given })
    .flatMap(([name, value]) => value === undefined ? [] : [`--${name}`, String(value)]);
  return `${launchCommand(main)} ${["run", entry.id, ...flags].map(shellWord).join(" ")}`;
}

/** A task's result, or nothing if it must be run again alone. */
async function resultOf(
  task: PlannedTask,
  workers: number,
  run: Surroundings,
): Promise<Result | undefined> {
  const start = performance.now();
  const findings = await supervise(task, workers, run.supervision);
  if (!findings) return undefined;
  const { id, device } = run.report.results[task.slot];
  const seconds = Math.round(performance.now() - start) / 1000;
  const result = {
    id,
    device,
    seconds,
    ...findings,
    repeat: repeatCommand(run.main, run.options, task),
  };
  return withExpectation(storable(withKnownCause(result, task.target.identity)), run.expectations);
}

async function perform(tasks: readonly PlannedTask[], run: Surroundings): Promise<void> {
  const { report, observer } = run;
  const finished = new Set<PlannedTask>();
  let announced = 0;
  await schedule(tasks, run.jobs, async (task, workers) => {
    const result = await resultOf(task, workers, run);
    if (!result) return false;
    report.results[task.slot] = result;
    finished.add(task);
    observer.onChange?.(report);
    while (finished.has(tasks[announced])) {
      const { slot } = tasks[announced++];
      observer.onResult?.(report.results[slot]);
    }
    return true;
  }, (target) => run.supervision.pool.keepOnly(target));
}

/** Checks the input, before any driver is loaded, and then finds the devices and plans the run. */
export async function openRun(
  main: string,
  given: RunOptions,
  observer: Observer,
): Promise<OpenRun> {
  const saved = given.resume === undefined ? undefined : await readReport(given.resume);
  const options = saved ? withSavedSettings(given, saved) : given;
  const { signal = new AbortController().signal } = options;
  const settings = settingsOf(options);
  const launch = launchOf(main, options);
  const cases = await allCases(main, options);
  select(cases, options);
  requireWorkers();
  const jobs = countOption("jobs", options.jobs ?? defaultJobs(), MOST_JOBS);
  const expectations = await loadExpectations(options.expect ?? []);

  await using resources = new AsyncDisposableStack();
  const { targets, spare, warnings } = resources.use(await discover(launch));
  warnings.unshift(...strayExpectations(expectations, cases.map(({ id }) => id)));
  for (const warning of warnings) observer.onWarning?.(warning);
  const plan = signal.aborted && targets.length === 0
    ? { report: saved ?? emptyReport(cases, options), tasks: [] }
    : saved
    ? resumedPlan(saved, cases, targets, options)
    : freshPlan(cases, targets, options);
  const { report } = plan;
  if (warnings.length > 0) report.warnings = [...new Set([...report.warnings ?? [], ...warnings])];
  report.results = report.results.map((result) => withExpectation(result, expectations));

  const pool = resources.use(new WorkerPool(launch, spare));
  const supervision = { pool, settings, signal, onStep: observer.onStep };
  const run = { main, options, jobs, expectations, report, supervision, observer };
  const owned = resources.move();
  return {
    ...plan,
    perform: (tasks) => perform(tasks, run),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** Runs the selected cases on the selected devices. */
export async function runCases(
  main: string,
  options: RunOptions,
  observer: Observer,
): Promise<Report> {
  await using run = await openRun(main, options, observer);
  observer.onPlan?.(run);
  if (run.tasks.length > 0) observer.onChange?.(run.report);
  await run.perform(run.tasks);
  return run.report;
}
