/** `clbench app`: which kernel of a real program goes wrong, and whose fault is that? */
import { GiB } from "../../base/format.ts";
import { InputError } from "../../base/input.ts";
import type { Result } from "../../base/result.ts";
import { isDriverFailure } from "../../base/verdicts.ts";
import { CL, selectDevices } from "../../ffi/mod.ts";
import { APP_BUILDS, APP_PROCESS } from "../../report/analysis/app.ts";
import { loadExpectations } from "../../report/expectations/mod.ts";
import { toResult } from "../../report/stored/conversion.ts";
import { describeFileError, isSystemError } from "../../report/stored/files.ts";
import type { Report } from "../../report/stored/report.ts";
import { measureAgainst } from "../../runner/against/mod.ts";
import { discover, type Target } from "../../runner/drivers/discovery.ts";
import { type Installation, requireWorkers } from "../../runner/installation.ts";
import { parseSize, resolveSettings, resolveTimeout } from "../../runner/cases/settings.ts";
import { workerOptions } from "../../runner/planning/options.ts";
import type { Observer } from "../../runner/runs/run_cases.ts";
import { checkLabOptions, Lab, type LabOptions } from "../judge/lab.ts";
import { digestOf, type LaunchProgram } from "../judge/launch.ts";
import { captureLibrary } from "./capture/library.ts";
import { type Ending, runProgram } from "./capture/mod.ts";
import {
  type CaptureLimits,
  type RecordedLaunch,
  Recording,
  type UsedDevice,
} from "./capture/recording.ts";
import { Blobs } from "./corpus/blobs.ts";
import { addToCorpus, readCorpus } from "./corpus/mod.ts";
import { familyOf, segmentFor } from "./corpus/stored_launch.ts";
import { AppJudge, idOfLaunch, placesFor } from "./judging.ts";
import type { AppOptions } from "./options.ts";
import { recordOfProcess } from "./process.ts";

/** A program that has run, with what was captured of it in a private folder. Disposing of it removes that. */
export interface Capture extends Disposable {
  ending: Ending;
  recording: Recording;
  blobs: Blobs;
  /** By their ids, in the program's order. */
  launches: Map<string, RecordedLaunch>;
  /** Why the corpus lacks some of the launches, if it does. */
  corpusProblem?: string;
}

/** The seconds for which a program may stay in one call, unless the user says. Some builds take minutes. */
const LONGEST_CALL = 600;
const MOST_LAUNCHES = 10_000;

function limitsOf({ launches = 2, memory = GiB }: AppOptions): CaptureLimits {
  if (!Number.isInteger(launches) || launches < 1 || launches > MOST_LAUNCHES) {
    throw new InputError(
      `--launches must be a whole number from 1 to ${MOST_LAUNCHES}, not ${launches}`,
    );
  }
  const size = parseSize(String(memory));
  if (!("bytes" in size)) throw new InputError("--memory needs a size here, such as 4GiB");
  return { launches, bytes: size.bytes };
}

/** Gives each launch its id. A program that is built anew for each launch still gets no more than `most` of them. */
function withIds(launches: readonly RecordedLaunch[], most: number): Map<string, RecordedLaunch> {
  const counts = new Map<string, number>();
  return new Map(launches.flatMap((launch): [string, RecordedLaunch][] => {
    const { kernel, global, captured } = launch;
    const family = "obstacle" in captured
      ? `${segmentFor(kernel)}/${global.join("x")}`
      : familyOf(captured);
    const number = counts.set(family, (counts.get(family) ?? 0) + 1).get(family)!;
    return number <= most ? [[idOfLaunch(`${family}/${number}`), launch]] : [];
  }));
}

/** The options of the lab. Each result repeats by a replay if there is a corpus. */
function labOptionsOf(
  { command, launches, memory: _, corpus, replay: __, ...options }: AppOptions,
): LabOptions {
  const { tolerance, duration } = options;
  const flags = Object.entries({ tolerance, duration, launches: corpus ? undefined : launches })
    .flatMap(([name, value]) => value === undefined ? [] : [`--${name}`, String(value)]);
  return {
    ...options,
    command: ["app", ...flags, ...corpus ? ["--replay", "--corpus", corpus] : ["--", ...command!]],
  };
}

/** Throws an {@linkcode InputError} if `device` names none. */
async function checkDevice(
  installation: Installation,
  { device, timeout }: AppOptions,
  signal: AbortSignal,
): Promise<void> {
  if (device === undefined) return;
  await using found = await discover(workerOptions(installation, { timeout, signal }));
  if (!signal.aborted) selectDevices(found.targets.map(({ identity }) => identity), device);
}

/** Adds the launches to a corpus. Returns why it lacks some, if it does. */
function keepLaunches(
  corpus: string,
  launches: Iterable<RecordedLaunch>,
  blobs: Blobs,
): string | undefined {
  const reasons = [...launches].flatMap(({ captured }) => {
    try {
      return "obstacle" in captured
        ? captured.obstacle
        : addToCorpus(corpus, captured, blobs) ?? [];
    } catch (error) {
      if (!isSystemError(error)) throw error;
      return `it cannot be written: ${describeFileError(error)}`;
    }
  });
  return reasons.length > 0
    ? `the corpus lacks ${reasons.length} of the launches; for the first, ${reasons[0]}`
    : undefined;
}

/** Runs the program, after all that can be checked beforehand. `stop` asks it to end. */
export async function captureProgram(
  installation: Installation,
  options: AppOptions,
  stop: AbortSignal,
  { onWarning }: Observer,
): Promise<Capture> {
  const { command = [], corpus, timeout = LONGEST_CALL, patterns = [], skip, shard } = options;
  if (command.length === 0) {
    throw new InputError("app needs a program: clbench app [OPTIONS] -- COMMAND…");
  }
  if (patterns.length > 0 || skip || shard) {
    throw new InputError("only --replay selects among the launches");
  }
  if (options.against !== undefined || options.threshold !== undefined) {
    throw new InputError("--against needs --replay: keep the launches with --corpus DIR first");
  }
  const limits = limitsOf(options);
  resolveSettings({ seed: options.seed });
  const longestCall = resolveTimeout(timeout);
  checkLabOptions(labOptionsOf(options));
  await loadExpectations(options.expect ?? [], options.failOn);
  requireWorkers();
  const library = await captureLibrary();
  await checkDevice(installation, options, stop);
  try {
    if (corpus !== undefined) Deno.mkdirSync(corpus, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new InputError(`cannot write ${corpus}: ${describeFileError(error)}`);
  }

  using resources = new DisposableStack();
  const folder = resources.adopt(
    Deno.makeTempDirSync({ prefix: "clbench-app-" }),
    (path) => Deno.removeSync(path, { recursive: true }),
  );
  const blobs = new Blobs(folder);
  const recording = resources.use(new Recording(folder, blobs, limits));
  const ending = await runProgram(
    { command, library, folder, timeout: longestCall, stop, onWarning },
    recording,
  );
  const launches = withIds(recording.launches, limits.launches);
  const corpusProblem = corpus && keepLaunches(corpus, launches.values(), blobs);
  if (corpusProblem) onWarning?.(corpusProblem);
  return Object.assign(resources.move(), { ending, recording, blobs, launches, corpusProblem });
}

/** The device that the program used, among those that clbench finds. Of several with its name, it is the one at its position. */
function findUsed(
  { platform, name, index }: UsedDevice,
  targets: readonly Target[],
): Target | undefined {
  const named = targets.filter(({ identity }) =>
    identity.platform === platform.trim() && identity.name === name.trim()
  );
  return named.find(({ localId }) => localId.endsWith(`:${index}`)) ?? named[0];
}

/** A build that went wrong in the program. */
interface SuspectBuild {
  device: UsedDevice;
  program: LaunchProgram;
  /** The program died or hung in it. Otherwise the driver refused it. */
  isFatal: boolean;
}

/** By their ids. */
function suspectBuilds({ ending, recording }: Capture): Map<string, SuspectBuild> {
  const refused = recording.failures.filter(({ status }) => status === CL.BUILD_PROGRAM_FAILURE);
  const fatal = ending.hungFor || !ending.wasStopped ? ending.build : undefined;
  return new Map([...refused.map(({ build }) => build), fatal].flatMap((counter) => {
    const { device, program } = recording.builds.get(counter!) ?? {};
    if (!device || !program || "obstacle" in program) return [];
    const id = `${APP_BUILDS}/${digestOf(program).slice(0, 6)}`;
    return [[id, { device, program, isFatal: counter === fatal }] as const];
  }));
}

/**
 * Judges builds on the devices that the program used, and returns the result of the fatal one. Programs try
 * builds that may fail, so a refusal keeps its place in the report only if the driver is at fault.
 */
async function judgeBuilds(
  lab: Lab,
  judge: AppJudge,
  builds: ReadonlyMap<string, SuspectBuild & { target: Target }>,
): Promise<Result | undefined> {
  let fatal: Result | undefined;
  for (const [id, { target, program, isFatal }] of builds) {
    const result = await judge.resultOfBuild(id, target, program);
    if (lab.signal.aborted) break;
    if (isFatal) fatal = result;
    if (isFatal || isDriverFailure(result)) lab.run.record(result);
    else lab.run.report.results = lab.run.report.results.filter((each) => each.id !== id);
  }
  return fatal;
}

/** Judges each captured launch on the device that the program used, and on those of `device`. */
export async function judgeCapture(
  installation: Installation,
  capture: Capture,
  options: AppOptions,
  observer: Observer,
): Promise<Report> {
  const { ending, recording, blobs, launches, corpusProblem } = capture;
  const suspects = suspectBuilds(capture);
  let added: Target[] = [];
  await using lab = await Lab.open(installation, {
    ...labOptionsOf(options),
    builtIn: [placesFor([APP_PROCESS, ...suspects.keys(), ...launches.keys()])],
    chooseTargets(all): Target[] {
      const used = [...launches.values(), ...suspects.values()].flatMap(({ device }) =>
        findUsed(device, all) ?? []
      );
      const identities = all.map(({ identity }) => identity);
      const named = options.device === undefined && used.length > 0
        ? []
        : selectDevices(identities, options.device);
      added = options.device === undefined
        ? []
        : all.filter(({ identity }) => named.includes(identity));
      return [...new Set([...used, ...all.filter(({ identity }) => named.includes(identity))])];
    },
  }, observer);

  if (corpusProblem) lab.run.context.onWriteFailure(corpusProblem);
  const [first] = lab.devices;
  const builds = new Map([...suspects].flatMap(([id, build]) => {
    const target = findUsed(build.device, lab.devices);
    return target ? [[id, { ...build, target }] as const] : [];
  }));
  const cases = Array.from(launches, ([id, { captured, device, wasRefused }]) => {
    const usedTarget = findUsed(device, lab.devices);
    if (usedTarget || added.length > 0) {
      const targets = [...new Set([usedTarget ?? [], added].flat())];
      return { id, captured, usedTarget, wasRefused, targets };
    }
    const obstacle =
      `clbench does not find its device, ${device.name} of ${device.platform}. Give clbench the program's environment`;
    return { id, captured: { obstacle }, targets: [first] };
  });
  const { report } = lab.run;
  const wanted = new Set(
    [
      { id: APP_PROCESS, targets: [first] },
      ...Array.from(builds, ([id, { target }]) => ({ id, targets: [target] })),
      ...cases,
    ].flatMap(({ id, targets }) => targets.map(({ identity }) => `${id} ${identity.id}`)),
  );
  report.results = report.results.filter(({ id, device }) => wanted.has(`${id} ${device}`));

  const judge = new AppJudge(lab, blobs);
  const fatalBuild = await judgeBuilds(lab, judge, builds);
  await judge.judgeAll(cases);
  const idsOf = new Map(Array.from(launches, ([id, launch]) => [launch, id]));
  const judged = recording.launches.map((launch) => {
    const [id, target] = [idsOf.get(launch), findUsed(launch.device, lab.devices)];
    const result = report.results.find((each) =>
      each.id === id && each.device === target?.identity.id
    );
    return { ...launch, result, milliseconds: judge.times.get(id!) };
  });
  const heading = {
    id: APP_PROCESS,
    device: first.identity.id,
    seconds: Math.round(1000 * ending.seconds) / 1000,
  };
  lab.run.record(
    toResult(heading, recordOfProcess({ ending, launches: judged, fatalBuild, recording })),
  );
  return await lab.finish();
}

/** Judges the launches of a corpus on the selected devices. */
export async function replayCorpus(
  installation: Installation,
  options: AppOptions,
  observer: Observer,
): Promise<Report> {
  if (options.corpus === undefined) throw new InputError("--replay needs --corpus DIR");
  const { blobs, launches } = await readCorpus(options.corpus);
  const byId = new Map(Array.from(launches, ([key, stored]) => [idOfLaunch(key), stored]));
  await using lab = await Lab.open(installation, {
    ...labOptionsOf(options),
    builtIn: [placesFor([...byId.keys()])],
  }, observer);
  const selected = new Set(lab.run.tasks.map(({ entry }) => entry.id));
  const judge = new AppJudge(lab, blobs);
  await judge.judgeAll(
    Array.from(selected, (id) => ({ id, captured: byId.get(id)!, targets: lab.devices })),
  );
  await measureAgainst(lab.run, judge.subjects, observer.onProgress);
  return await lab.finish();
}
