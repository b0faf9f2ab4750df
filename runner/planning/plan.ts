/** Which case runs on which device, and the report in which each has its place from the start. */
import { createHash } from "node:crypto";
import { InputError } from "../../base/input.ts";
import { isIncomplete, type Result } from "../../base/result.ts";
import { selectDevices, specNaming } from "../../ffi/mod.ts";
import { FORMAT, mainFigures, type Report, type Shard } from "../../report/stored/report.ts";
import { resolveSettings } from "../cases/settings.ts";
import type { Target } from "../drivers/discovery.ts";
import { VERSION } from "../installation.ts";
import type { Entry } from "../workers/modules.ts";
import type { JobOptions, PlannedTask } from "./job.ts";
import type { RunOptions } from "./options.ts";
import { failuresByDevice, findSavedDevice, isExtended } from "./resume.ts";
import { parseShard, select } from "./selection.ts";

/** A report in which every task is still `notrun`. */
export interface Plan {
  report: Report;
  tasks: PlannedTask[];
}

const canShareContext = (a: Target, b: Target): boolean =>
  a !== b && a.env === b.env && a.localId.split(":")[0] === b.localId.split(":")[0];

/** The patterns that limit a selected case to some subcases: those of `--subcase`, and full ids. */
function subcaseFilter(
  { subcasePatterns = [] }: { id: string; subcasePatterns?: string[] },
  { subcase = [] }: RunOptions,
): string[] | undefined {
  const patterns = [subcase, subcasePatterns].flat();
  return patterns.length > 0 ? patterns : undefined;
}

/** Adds to each task what follows from its neighbours, and from all the `targets` there are. */
function completeTasks(
  tasks: readonly Pick<PlannedTask, "entry" | "target" | "slot" | "only">[],
  targets: readonly Target[],
): PlannedTask[] {
  const identities = targets.map(({ identity }) => identity);
  const selected = new Set(tasks.map(({ target }) => target));
  return tasks.map((task, index) => {
    const { entry: { devices, timed }, target } = task;
    const next = tasks.at(index + 1);
    const peers = devices === "one context"
      ? [...selected].filter((other) => canShareContext(target, other))
      : undefined;
    // A burn may fail only under the load of all its devices. A stream's subcases need just their own.
    const together = devices === "at once" && !timed?.sliceLength
      ? [...selected]
      : [target, ...peers ?? []];
    return {
      ...task,
      peers,
      deviceSpec: together.map(({ identity }) => specNaming(identity, identities)).join(),
      last: next?.target !== task.target || next.entry.module !== task.entry.module,
    };
  });
}

function describeShards(
  cases: readonly Entry[],
  { shard = "", patterns, skip }: RunOptions,
): Shard[] {
  const ids = select(cases, { patterns, skip }).map(({ id }) => id).join();
  const digest = createHash("sha256").update(ids).digest("hex").slice(0, 12);
  return [{ ...parseShard(shard), cases: digest }];
}

/** The report of a run that begins now, before any device is known. */
export function emptyReport(cases: readonly Entry[], options: RunOptions): Report {
  const { level, seed, wide } = resolveSettings(options);
  return {
    format: FORMAT,
    clbench: VERSION,
    level,
    seed,
    ...wide && { wide },
    date: new Date().toISOString(),
    host: {
      name: Deno.hostname(),
      os: `${Deno.build.os} ${Deno.osRelease()}`,
      arch: Deno.build.arch,
      deno: Deno.version.deno,
    },
    ...options.shard !== undefined && { shards: describeShards(cases, options) },
    devices: [],
    results: [],
  };
}

/** The targets that a `--device` names. */
function selectTargets(targets: readonly Target[], spec: string | undefined): Target[] {
  const chosen = selectDevices(targets.map(({ identity }) => identity), spec);
  return targets.filter(({ identity }) => chosen.includes(identity));
}

/** Like {@linkcode selectTargets}, but a kind of device, or none, stands for all that its driver has. */
function selectAllOfAKind(
  targets: readonly Target[],
  spec: string = Deno.env.get("CLBENCH_DEVICE") ?? "",
): Target[] {
  const chosen = selectTargets(targets, spec);
  const [{ identity: { type, platform } }] = chosen;
  if (!["", type].includes(spec.trim().toLowerCase())) return chosen;
  return targets.filter(({ identity }) => identity.type === type && identity.platform === platform);
}

function unrunResult(id: string, device: string, { campaign }: JobOptions): Result {
  const message = "the run did not get this far";
  return { id, device, seconds: 0, outcome: "notrun", message, metrics: [], campaign };
}

/** Every selected case on every selected device. With `failed` and no `--device`, only where it failed. */
export function freshPlan(
  cases: readonly Entry[],
  targets: readonly Target[],
  options: JobOptions,
  failed?: Report,
): Plan {
  const entries = select(cases, options);
  const failures = failed && options.device === undefined
    ? failuresByDevice(failed, selectTargets(targets, "all").map(({ identity }) => identity))
    : undefined;
  const chosen = failures
    ? targets.filter(({ identity }) => failures.has(identity))
    : options.chooseTargets?.(targets) ??
      (options.takesAllOfAKind ? selectAllOfAKind : selectTargets)(targets, options.device);
  const results: Result[] = [];
  const tasks = chosen.flatMap((target) => entries.map((entry) => ({ entry, target })))
    .filter(({ entry, target }) => failures?.get(target.identity)?.has(entry.id) ?? true)
    .map(({ entry, target }) => {
      const ids = [...entry.timed?.companions ?? [], entry.id];
      results.push(...ids.map((id) => unrunResult(id, target.identity.id, options)));
      return { entry, target, slot: results.length - 1, only: subcaseFilter(entry, options) };
    });
  const devices = chosen.map(({ identity }) => identity);
  return {
    report: { ...emptyReport(cases, options), devices, results },
    tasks: completeTasks(tasks, targets),
  };
}

/** The selected cases that a saved report has not run to their end or not for as long, on the devices that it was made on. */
export function resumedPlan(
  saved: Report,
  cases: readonly Entry[],
  targets: readonly Target[],
  options: JobOptions,
): Plan {
  const known = new Set(cases.map(({ id }) => id));
  // The saved report holds one shard already, so the same command line can be given again.
  const selected = new Map(
    select(cases, { ...options, shard: undefined }).map((each) => [each.id, each]),
  );
  const present = selectTargets(targets, options.device ?? "all").map(({ identity }) => identity);
  const unpaired = new Set(
    saved.devices.filter(({ baseline }) => baseline?.unfinished).map(({ id }) => id),
  );
  if (unpaired.size > 0 && options.against === undefined) {
    throw new InputError("cannot resume without --against: the saved run has a baseline");
  }
  const tasks = saved.results.flatMap((result, slot) => {
    // Rounds are not saved, so a comparison that was cut short begins again.
    const isToBePaired = unpaired.has(result.device) && mainFigures(result).length > 0;
    if (!isIncomplete(result) && !isExtended(result, options.seconds) && !isToBePaired) return [];
    const { id, device } = result;
    if (!known.has(id)) {
      throw new InputError(`cannot resume: there is no case "${id}"; is a --suite missing?`);
    }
    const entry = selected.get(id);
    if (!entry) return [];
    const found = findSavedDevice(saved, saved.devices.find(({ id }) => id === device)!, present);
    const target = targets.find(({ identity }) => identity === found)!;
    return [{ entry, target, slot, only: subcaseFilter(entry, options) }];
  });
  return { report: saved, tasks: completeTasks(tasks, targets) };
}
