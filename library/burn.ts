/** A burn of several devices at once, from options to a report. */
import { InputError } from "../base/input.ts";
import { isProblem, type Result } from "../base/result.ts";
import { storable } from "../report/json.ts";
import { withLimits } from "../report/limits/check.ts";
import { readLimits } from "../report/limits/parse.ts";
import type { Report } from "../report/report.ts";
import { settingsOf } from "../runner/cases/settings.ts";
import { discover, type Target } from "../runner/drivers/discovery.ts";
import { WorkerProcess } from "../runner/workers/process.ts";
import { findingsOf } from "../runner/workers/turn.ts";
import { BURN_IDS } from "../suites/burn/mod.ts";
import { NOT_YET } from "../suites/burn/records.ts";
import { requireWorkers } from "./installation.ts";
import { launchOf, type RunOptions } from "./options.ts";
import { emptyReport, selectTargets } from "./plan.ts";
import type { Observer } from "./run_cases.ts";

/** The options of a burn. Each is the command line's option of the same name. */
export interface BurnOptions
  extends Pick<RunOptions, "memory" | "seed" | "timeout" | "failFast" | "limits" | "signal"> {
  /** As for `--device`. A kind, such as `"gpu"`, takes all of its platform. Default: all GPUs, else a CPU. */
  device?: string;
  /** Seconds, or text such as `"90s"` or `"1h30m"`. Default: ten minutes. */
  duration?: number | string;
}

/** The keys of {@linkcode BurnOptions}. */
export const BURN_OPTIONS: readonly (keyof BurnOptions)[] = [
  "memory",
  "seed",
  "timeout",
  "failFast",
  "limits",
  "signal",
  "device",
  "duration",
];

const SECONDS_IN: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86400 };
const LONGEST = 30 * SECONDS_IN.d;

/** Reads a duration. A bare number is of seconds. */
export function secondsOf(duration: number | string = "10m"): number {
  const text = String(duration).trim().toLowerCase().replace(/^[\d.]+$/, "$&s");
  const part = /(\d+(?:\.\d+)?) *(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?) */g;
  const seconds = text.matchAll(part).reduce(
    (sum, [, amount, unit]) => sum + Number(amount) * SECONDS_IN[unit[0]],
    0,
  );
  if (text.replace(part, "") === "" && seconds >= 1 && seconds <= LONGEST) return seconds;
  throw new InputError(
    `"${duration}" is no duration from 1 s to 30 days; write it like 90s, 10m or 1h30m`,
  );
}

/** Where a run would take the first device of a kind, a burn takes all that its driver has. */
function burnedTargets(
  targets: readonly Target[],
  spec: string = Deno.env.get("CLBENCH_DEVICE") ?? "",
): Target[] {
  const chosen = selectTargets(targets, spec);
  const [{ identity: { type, platform } }] = chosen;
  if (!["", type].includes(spec.trim().toLowerCase())) return chosen;
  return targets.filter(({ identity }) => identity.type === type && identity.platform === platform);
}

/** Loads the selected devices, each from a worker of its own. The report is whole at every moment. */
export async function runBurn(
  main: string,
  options: BurnOptions,
  observer: Observer,
): Promise<Report> {
  const seconds = secondsOf(options.duration);
  const settings = settingsOf({ memory: options.memory, seed: options.seed });
  const limits = options.limits === undefined ? undefined : await readLimits(options.limits);
  requireWorkers();
  const failFast = new AbortController();
  const signal = AbortSignal.any([failFast.signal, ...options.signal ? [options.signal] : []]);
  const launch = { ...launchOf(main, options), signal };
  await using found = await discover(launch);
  await found.spare?.stop();
  found.warnings.forEach((warning) => observer.onWarning?.(warning));
  const targets = burnedTargets(found.targets, options.device);
  const report: Report = {
    ...emptyReport([], { seed: options.seed }),
    ...found.warnings.length > 0 && { warnings: found.warnings },
    devices: targets.map(({ identity }) => identity),
  };
  const start = performance.now();
  const unfinished = new Set(targets);
  const latest = new Map(targets.map((target) => [target, BURN_IDS.map(() => NOT_YET)]));

  function update(): void {
    const elapsed = Math.round(performance.now() - start) / 1000;
    report.results = [...latest].flatMap(([{ identity }, all]) =>
      all.map((findings, n): Result =>
        storable({ id: BURN_IDS[n], device: identity.id, seconds: elapsed, ...findings })
      )
    );
    report.problems = unfinished.size > 0
      ? [`the burn of ${seconds} s was cut short after ${Math.round(elapsed)} s`]
      : undefined;
    observer.onChange?.(report);
    if (
      options.failFast &&
      report.results.some(({ outcome }) => isProblem(outcome) && outcome !== "notrun")
    ) failFast.abort();
  }

  async function burn(target: Target): Promise<void> {
    await using worker = new WorkerProcess({ ...launch, env: target.env });
    const request = { device: target.localId, settings, workers: targets.length, seconds };
    const reply = await worker.ask("burn", request, (progress) => {
      if (progress.kind !== "interim") return;
      latest.set(target, progress.findings);
      update();
    });
    if (!reply.ok && reply.reason === "interrupted") return;
    unfinished.delete(target);
    const { outcome, message, mismatches, step, output, stack } = findingsOf(reply);
    const all = latest.get(target)!;
    const ending = { ...all.at(-1)!, outcome, message, mismatches, step, output, stack };
    if (outcome !== "pass") latest.set(target, all.with(-1, ending));
    update();
  }

  update();
  await Promise.all(targets.map(burn));
  update();
  return limits ? withLimits(report, limits) : report;
}
