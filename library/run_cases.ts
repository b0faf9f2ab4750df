/** A whole run, from options to a report. The command line and `run()` are both views of it. */
import { createHash } from "node:crypto";
import { type DeviceIdentity, selectDevices } from "../ffi/mod.ts";
import {
  loadExpectations,
  strayExpectations,
  withExpectation,
} from "../report/expectations/mod.ts";
import { storable } from "../report/json.ts";
import { FORMAT, type Report } from "../report/report.ts";
import { discover } from "../runner/drivers/discovery.ts";
import { shellWord } from "../base/format.ts";
import { type Entry, gatherCases } from "../runner/workers/modules.ts";
import type { Launch } from "../runner/workers/process.ts";
import type { Result } from "../base/result.ts";
import { parseShard, select, type Selection } from "../runner/cases/selection.ts";
import { type CaseOptions, settingsOf, timeoutOf } from "../runner/cases/settings.ts";
import { supervise } from "../runner/workers/supervisor.ts";
import { withKnownCause } from "../suites/known.ts";
import { suites } from "../suites/mod.ts";
import { launchCommand, requireWorkers, VERSION } from "./installation.ts";

/** The options of a run. Each is the command line's option of the same name. */
export interface RunOptions extends CaseOptions, Selection {
  /** As for `--device`. Default: `CLBENCH_DEVICE`, else the first GPU, else a CPU. */
  device?: string;
  /** Seconds of silence after which a worker counts as hung. Default: 60. */
  timeout?: number;
  /** Paths or `file:` URLs of modules whose exported suites are added, as by `--suite`. */
  suites?: readonly (string | URL)[];
  /** Expectation files, or `"known"` for the known driver bugs. */
  expect?: readonly string[];
  /** Ends the run early. What has not finished is then `notrun`. */
  signal?: AbortSignal;
}

/** Hears of a run as it goes. */
export interface Observer {
  onWarning?(text: string): void;
  onPlan?(devices: readonly DeviceIdentity[], ids: readonly string[]): void;
  onStep?(id: string, step: string): void;
  onResult?(result: Result): void;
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

function repeatCommand(
  entry: string,
  options: RunOptions,
  { id, module }: Entry,
  device: string,
): string {
  const { level, seed } = settingsOf(options);
  const { memory, timeout } = options;
  const flags = Object.entries({ device, level, seed, memory, timeout, suite: module?.given })
    .flatMap(([name, value]) => value === undefined ? [] : [`--${name}`, String(value)]);
  return `${launchCommand(entry)} ${["run", id, ...flags].map(shellWord).join(" ")}`;
}

function shardsOf(
  cases: readonly Entry[],
  { shard, patterns, skip }: RunOptions,
): Report["shards"] {
  if (shard === undefined) return undefined;
  const ids = select(cases, { patterns, skip }).map(({ id }) => id).join();
  return [{
    ...parseShard(shard),
    cases: createHash("sha256").update(ids).digest("hex").slice(0, 12),
  }];
}

/** Runs the selected cases on the selected devices. Input is checked before any driver is loaded. */
export async function runCases(
  entry: string,
  options: RunOptions,
  observer: Observer,
): Promise<Report> {
  const [settings, launch] = [settingsOf(options), launchOf(entry, options)];
  const cases = await allCases(entry, options);
  const entries = select(cases, options);
  requireWorkers();
  const expectations = await loadExpectations(options.expect ?? []);
  const report: Report = {
    format: FORMAT,
    clbench: VERSION,
    level: settings.level,
    seed: settings.seed,
    date: new Date().toISOString(),
    host: {
      name: Deno.hostname(),
      os: `${Deno.build.os} ${Deno.osRelease()}`,
      arch: Deno.build.arch,
      deno: Deno.version.deno,
    },
    shards: shardsOf(cases, options),
    devices: [],
    results: [],
  };

  await using discovery = await discover(launch);
  const warnings = [
    ...strayExpectations(expectations, cases.map(({ id }) => id)),
    ...discovery.warnings,
  ];
  for (const warning of warnings) observer.onWarning?.(warning);
  if (warnings.length > 0) report.warnings = warnings;
  if (options.signal?.aborted && discovery.targets.length === 0) return report;
  report.devices = selectDevices(discovery.targets.map(({ identity }) => identity), options.device);
  observer.onPlan?.(report.devices, entries.map(({ id }) => id));

  const byId = new Map(entries.map((each) => [each.id, each]));
  for (const [index, device] of report.devices.entries()) {
    const target = discovery.targets.find(({ identity }) => identity === device)!;
    const spare = index === 0 ? discovery.spare : undefined;
    for await (
      const found of supervise({ target, entries, settings, launch, spare, ...observer })
    ) {
      const repeat = repeatCommand(entry, options, byId.get(found.id)!, device.id);
      const checked = storable(withKnownCause({ ...found, repeat }, device));
      const result = withExpectation(checked, expectations);
      report.results.push(result);
      observer.onResult?.(result);
    }
  }
  return report;
}
