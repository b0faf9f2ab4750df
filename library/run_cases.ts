/** A whole run, from options to a report. The command line and `run()` are both views of it. */
import { shellWord } from "../base/format.ts";
import type { Result } from "../base/result.ts";
import {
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
import { supervise } from "../runner/workers/supervisor.ts";
import { withKnownCause } from "../suites/known.ts";
import { launchCommand, requireWorkers } from "./installation.ts";
import { allCases, launchOf, type RunOptions } from "./options.ts";
import { emptyReport, freshPlan, type Plan, resumedPlan, type Task } from "./plan.ts";
import { withSavedSettings } from "./resume.ts";

/** Hears of a run as it goes. */
export interface Observer {
  onWarning?(text: string): void;
  onPlan?(plan: Plan): void;
  onStep?(id: string, step: string): void;
  onResult?(result: Result): void;
  /** The report has been planned, or has a new result. It is whole and valid at every moment. */
  onChange?(report: Report): void;
}

function repeatCommand(main: string, options: RunOptions, { entry, target }: Task): string {
  const { level, seed } = settingsOf(options);
  const { memory, timeout } = options;
  const device = target.identity.id;
  const flags = Object.entries({ device, level, seed, memory, timeout, suite: entry.module?.given })
    .flatMap(([name, value]) => value === undefined ? [] : [`--${name}`, String(value)]);
  return `${launchCommand(main)} ${["run", entry.id, ...flags].map(shellWord).join(" ")}`;
}

/** Runs the selected cases on the selected devices. Input is checked before any driver is loaded. */
export async function runCases(
  main: string,
  given: RunOptions,
  observer: Observer,
): Promise<Report> {
  const saved = given.resume === undefined ? undefined : await readReport(given.resume);
  const options = saved ? withSavedSettings(given, saved) : given;
  const settings = settingsOf(options);
  const launch = launchOf(main, options);
  const cases = await allCases(main, options);
  select(cases, options);
  requireWorkers();
  const expectations = await loadExpectations(options.expect ?? []);

  await using discovery = await discover(launch);
  const { targets } = discovery;
  const warnings = [
    ...strayExpectations(expectations, cases.map(({ id }) => id)),
    ...discovery.warnings,
  ];
  for (const warning of warnings) observer.onWarning?.(warning);
  if (options.signal?.aborted && targets.length === 0) return saved ?? emptyReport(cases, options);

  const plan = saved
    ? resumedPlan(saved, cases, targets, options)
    : freshPlan(cases, targets, options);
  const { report, tasks } = plan;
  if (warnings.length > 0) report.warnings = [...new Set([...report.warnings ?? [], ...warnings])];
  report.results = report.results.map((result) => withExpectation(result, expectations));
  observer.onPlan?.(plan);
  observer.onChange?.(report);

  for (const [target, own] of Map.groupBy(tasks, ({ target }) => target)) {
    const entries = own.map(({ entry }) => entry);
    const spare = target === tasks[0].target && !target.env ? discovery.spare : undefined;
    for await (
      const found of supervise({ target, entries, settings, launch, spare, ...observer })
    ) {
      const task = own.shift()!;
      const { device } = report.results[task.slot];
      const located = { ...found, device, repeat: repeatCommand(main, options, task) };
      const result = withExpectation(
        storable(withKnownCause(located, target.identity)),
        expectations,
      );
      report.results[task.slot] = result;
      observer.onChange?.(report);
      observer.onResult?.(result);
    }
  }
  return report;
}
