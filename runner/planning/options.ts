/** What a run can be asked for, and what follows from that before any driver is loaded. */
import type { Impact } from "../../base/result.ts";
import type { AgainstOptions } from "../against/options.ts";
import { type CaseOptions, resolveTimeout } from "../cases/settings.ts";
import type { Installation } from "../installation.ts";
import type { WorkerOptions } from "../workers/process.ts";
import type { Selection } from "./selection.ts";

/** The options of a run. Each is the command line's option of the same name. */
export interface RunOptions extends CaseOptions, Selection, AgainstOptions {
  /** As for `--device`. Default: `CLBENCH_DEVICE`, else the first GPU, else a CPU. */
  device?: string;
  /** Seconds of silence after which a worker counts as hung; 0 waits for ever. Default: 60. */
  timeout?: number;
  /** The most workers that run checks at once. Default: as many as the machine can bear. */
  jobs?: number;
  /** Paths or `file:` URLs of modules whose exported suites are added, as by `--suite`. */
  suites?: readonly (string | URL)[];
  /** Expectation files, or `"known"` for the known driver bugs. */
  expect?: readonly string[];
  /** Only failures of at least this impact fail the run. Default: all. */
  failOn?: Impact;
  /** The path of a file of limits. The report names what is missed of them, and then fails. */
  limits?: string;
  /** The path of a saved report. Only its `notrun` cases run, and the report has all its results. */
  resume?: string;
  /** One or more patterns over the keys of subcases. Only those that match run. */
  subcase?: string | readonly string[];
  /** The path of a saved report. Only the cases that had a problem in it run, where they had it. */
  onlyFailed?: string;
  /** Runs each case this many times, for one result with its rate of failure. */
  repeat?: number;
  /** Stops at the first unexpected result. */
  failFast?: boolean;
  /** A folder for a C program of each failure. */
  repro?: string;
  /** A file in which to list every OpenCL call. */
  trace?: string;
  /** A shell command to start each worker under, such as `gdb -batch -ex run -ex bt --args`. */
  wrap?: string;
  /** Ends the run early. What has not finished is then `notrun`. */
  signal?: AbortSignal;
}

/** How workers are started for these options. */
export function workerOptions(
  { entry }: Installation,
  { timeout, signal }: RunOptions,
): WorkerOptions {
  return { entry, timeout: resolveTimeout(timeout), signal };
}
