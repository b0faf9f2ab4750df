/** `clbench app`: which kernel of a real program goes wrong, and whose fault is that? */
import { GiB } from "../../base/format.ts";
import { InputError } from "../../base/input.ts";
import { selectDevices } from "../../ffi/mod.ts";
import { APP_PROCESS } from "../../report/analysis/app.ts";
import { loadExpectations } from "../../report/expectations/mod.ts";
import { toResult } from "../../report/stored/conversion.ts";
import { describeFileError } from "../../report/stored/files.ts";
import type { Report } from "../../report/stored/report.ts";
import type { Target } from "../../runner/drivers/discovery.ts";
import { type Installation, requireWorkers } from "../../runner/installation.ts";
import { parseSize, resolveSettings, resolveTimeout } from "../../runner/cases/settings.ts";
import { checkLabOptions, Lab, type LabObserver, type LabOptions } from "../judge/lab.ts";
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

/** Runs the program, after all that can be checked beforehand. `stop` asks it to end. */
export async function captureProgram(
  options: AppOptions,
  stop: AbortSignal,
  { onWarning }: LabObserver,
): Promise<Capture> {
  const { command = [], corpus, timeout = LONGEST_CALL, patterns = [], skip, shard } = options;
  if (command.length === 0) {
    throw new InputError("app needs a program: clbench app [OPTIONS] -- COMMAND…");
  }
  if (patterns.length > 0 || skip || shard) {
    throw new InputError("only --replay selects among the launches");
  }
  const limits = limitsOf(options);
  resolveSettings({ seed: options.seed });
  const longestCall = resolveTimeout(timeout);
  checkLabOptions(labOptionsOf(options));
  await loadExpectations(options.expect ?? [], options.failOn);
  requireWorkers();
  const library = await captureLibrary();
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
  const reasons = [...launches.values()].flatMap(({ captured }) =>
    corpus === undefined
      ? []
      : "obstacle" in captured
      ? captured.obstacle
      : addToCorpus(corpus, captured, blobs) ?? []
  );
  if (reasons.length > 0) {
    onWarning?.(`the corpus lacks ${reasons.length} of the launches; for the first, ${reasons[0]}`);
  }
  return Object.assign(resources.move(), { ending, recording, blobs, launches });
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

/** Judges each captured launch on the device that the program used, and on those of `device`. */
export async function judgeCapture(
  installation: Installation,
  capture: Capture,
  options: AppOptions,
  observer: LabObserver,
): Promise<Report> {
  const { ending, recording, blobs, launches } = capture;
  let added: Target[] = [];
  await using lab = await Lab.open(installation, {
    ...labOptionsOf(options),
    builtIn: [placesFor([APP_PROCESS, ...launches.keys()])],
    chooseTargets(all): Target[] {
      const used = [...launches.values()].flatMap(({ device }) => findUsed(device, all) ?? []);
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

  const [first] = lab.devices;
  const cases = Array.from(launches, ([id, { captured, device }]) => {
    const usedTarget = findUsed(device, lab.devices);
    if (usedTarget || added.length > 0) {
      return { id, captured, usedTarget, targets: [...new Set([usedTarget ?? [], added].flat())] };
    }
    const obstacle =
      `clbench does not find its device, ${device.name} of ${device.platform}. Give clbench the program's environment`;
    return { id, captured: { obstacle }, targets: [first] };
  });
  const { report } = lab.run;
  const wanted = new Set(
    [{ id: APP_PROCESS, targets: [first] }, ...cases].flatMap(({ id, targets }) =>
      targets.map(({ identity }) => `${id} ${identity.id}`)
    ),
  );
  report.results = report.results.filter(({ id, device }) => wanted.has(`${id} ${device}`));

  const judge = new AppJudge(lab, blobs);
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
  lab.run.record(toResult(heading, recordOfProcess(ending, judged, recording)));
  return await lab.finish();
}

/** Judges the launches of a corpus on the selected devices. */
export async function replayCorpus(
  installation: Installation,
  options: AppOptions,
  observer: LabObserver,
): Promise<Report> {
  if (options.corpus === undefined) throw new InputError("--replay needs --corpus DIR");
  const { blobs, launches } = await readCorpus(options.corpus);
  const byId = new Map(Array.from(launches, ([key, stored]) => [idOfLaunch(key), stored]));
  await using lab = await Lab.open(installation, {
    ...labOptionsOf(options),
    builtIn: [placesFor([...byId.keys()])],
  }, observer);
  const selected = new Set(lab.run.tasks.map(({ entry }) => entry.id));
  await new AppJudge(lab, blobs).judgeAll(
    Array.from(selected, (id) => ({ id, captured: byId.get(id)!, targets: lab.devices })),
  );
  return await lab.finish();
}
