/** Reading and checking all that a run is given, before any driver is loaded. */
import { resolve } from "node:path";
import { InputError } from "../../base/input.ts";
import { type Expectations, loadExpectations } from "../../report/expectations/mod.ts";
import { describeFileError, readReport } from "../../report/stored/files.ts";
import type { Report } from "../../report/stored/report.ts";
import { type Against, readAgainst } from "../against/options.ts";
import { resolveSettings, type Settings } from "../cases/settings.ts";
import { type Installation, ownImportMap, requireWorkers } from "../installation.ts";
import { type Entry, gatherCases } from "../workers/modules.ts";
import { TRACE_VARIABLE } from "../workers/protocol.ts";
import { defaultJobs } from "../workers/schedule.ts";
import type { JobOptions } from "./job.ts";
import { workerOptions } from "./options.ts";
import { withFailedCases, withSavedSettings } from "./resume.ts";
import { select } from "./selection.ts";

/** A run's input, complete and known to be good. */
export interface RunInputs {
  /** The given options, with what a saved report adds to them. */
  options: JobOptions;
  settings: Settings;
  against?: Against;
  /** Every case's id. */
  ids: string[];
  /** The cases to select from. */
  cases: Entry[];
  jobs: number;
  expectations: Expectations;
  /** The report to complete. */
  saved?: Report;
  /** The report whose failed cases are to be run again. */
  failed?: Report;
  /** What workers must find in their environment. */
  env: Record<string, string | undefined>;
}

function count(name: string, value: number, most: number): number {
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  throw new InputError(`--${name} must be a whole number from 1 to ${most}, not ${value}`);
}

function create(path: string | undefined, make: (path: string) => void): void {
  try {
    if (path !== undefined) make(path);
  } catch (error) {
    throw new InputError(`cannot write ${path}: ${describeFileError(error)}`);
  }
}

/** Every case there is: those of the user's modules and the built-in ones. Loads no driver. */
export function allCases(installation: Installation, options: JobOptions): Promise<Entry[]> {
  if (options.suites?.length) requireWorkers();
  return gatherCases(
    (options.builtIn ?? installation.suites).flatMap(({ cases }) => cases),
    options.suites ?? [],
    workerOptions(installation, options),
    ownImportMap(installation.entry),
  );
}

/** Throws an {@linkcode InputError} at the first thing that is wrong. */
export async function readInputs(
  installation: Installation,
  given: JobOptions,
): Promise<RunInputs> {
  const { resume, onlyFailed, trace, repro } = given;
  if (resume !== undefined && onlyFailed !== undefined) {
    throw new InputError("give --resume or --only-failed, not both");
  }
  const saved = resume === undefined ? undefined : await readReport(resume);
  const failed = onlyFailed === undefined ? undefined : await readReport(onlyFailed);
  const { ids: failedIds, ...options } = failed
    ? withFailedCases(given, failed, onlyFailed!)
    : { ...saved ? withSavedSettings(given, saved) : given, ids: undefined };
  // A tool's duration is its own.
  const against = readAgainst(options.builtIn ? { ...options, duration: undefined } : options);
  const settings = { ...resolveSettings(options), isPaired: !!against };
  count("repeat", options.repeat ?? 1, 1_000_000);
  const all = await allCases(installation, options);
  const ids = all.map(({ id }) => id);
  const unknown = [...failedIds ?? []].find((id) => !ids.includes(id));
  if (unknown) {
    throw new InputError(`${onlyFailed}: there is no case "${unknown}"; is a --suite missing?`);
  }
  const cases = all.filter(({ id }) => failedIds?.has(id) ?? true)
    // In a wide run each case has a program of its own.
    .map((entry) => settings.wide ? { ...entry, affinity: undefined } : entry);
  select(cases, options);
  requireWorkers();
  const jobs = count("jobs", options.jobs ?? (options.wrap ? 1 : defaultJobs()), 256);
  const expectations = await loadExpectations(options.expect ?? [], options.failOn);
  create(repro, (path) => Deno.mkdirSync(path, { recursive: true }));
  create(trace, (path) => Deno.writeTextFileSync(path, ""));
  const env = { ...options.env, [TRACE_VARIABLE]: trace && resolve(trace) };
  return { options, settings, against, ids, cases, jobs, expectations, saved, failed, env };
}
