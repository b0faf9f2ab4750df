/** What a run can be asked for, and what follows from that before any driver is loaded. */
import type { Selection } from "../runner/cases/selection.ts";
import { CASE_OPTIONS, type CaseOptions, timeoutOf } from "../runner/cases/settings.ts";
import { type Entry, gatherCases } from "../runner/workers/modules.ts";
import type { Launch } from "../runner/workers/process.ts";
import { suites } from "../suites/mod.ts";
import { requireWorkers } from "./installation.ts";
import { InputError } from "../base/input.ts";

/** The options of a run. Each is the command line's option of the same name. */
export interface RunOptions extends CaseOptions, Selection {
  /** As for `--device`. Default: `CLBENCH_DEVICE`, else the first GPU, else a CPU. */
  device?: string;
  /** Seconds of silence after which a worker counts as hung. Default: 60. */
  timeout?: number;
  /** The most workers that run checks at once. Default: as many as the machine can bear. */
  jobs?: number;
  /** Paths or `file:` URLs of modules whose exported suites are added, as by `--suite`. */
  suites?: readonly (string | URL)[];
  /** Expectation files, or `"known"` for the known driver bugs. */
  expect?: readonly string[];
  /** The path of a saved report. Only its `notrun` cases run, and the report has all its results. */
  resume?: string;
  /** Ends the run early. What has not finished is then `notrun`. */
  signal?: AbortSignal;
}

/** The keys of {@linkcode RunOptions}. */
export const RUN_OPTIONS: readonly (keyof RunOptions)[] = [
  ...CASE_OPTIONS,
  "patterns",
  "skip",
  "shard",
  "device",
  "timeout",
  "jobs",
  "suites",
  "expect",
  "resume",
  "signal",
];

/** Returns an option that counts something, if it is from 1 to `most`. */
export function countOption(name: string, value: number, most: number): number {
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  throw new InputError(`--${name} must be a whole number from 1 to ${most}, not ${value}`);
}

/** How workers are started for these options. */
export function launchOf(entry: string, { timeout, signal }: RunOptions): Launch {
  return { entry, timeout: timeoutOf(timeout), signal };
}

/** Every case there is: those of the user's modules and the built-in ones. Loads no driver. */
export function allCases(entry: string, options: RunOptions): Promise<Entry[]> {
  if (options.suites?.length) requireWorkers();
  const builtIn = Object.values(suites).flatMap(({ cases }) => cases);
  return gatherCases(builtIn, options.suites ?? [], launchOf(entry, options));
}
