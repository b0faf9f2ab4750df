/** Where the sequences of a case run: its device, what that lacks, and the known bugs to keep clear of. */
import { compilePatterns } from "../../../base/patterns.ts";
import type { Context, Device } from "../../../ffi/mod.ts";
import { failuresOf, type Fixture, needsCompiler } from "../../../runner/mod.ts";
import { limit } from "../../kit/device/limits.ts";
import { needsPeers } from "../../kit/device/requirements.ts";
import { CALLBACK_MILLISECONDS } from "../../kit/host_programs/builder.ts";
import type { Environment } from "../../kit/host_programs/run.ts";
import { contextOfHalves } from "../multidevice/partitions.ts";
import { CIRCUMSTANCES } from "./circumstances.ts";
import { COMMANDS, needsRecording } from "./commands.ts";
import type { Vocabulary } from "./draw.ts";
import type { Traits } from "./lowering/lane.ts";
import { KERNELS } from "./lowering/launches.ts";
import { MEMORY_KINDS } from "./memory_kinds.ts";
import { idOf, partsOf } from "./plan.ts";
import { featuresOf } from "./reduce.ts";
import { type Combination, placesOf, type Sequence } from "./sequence.ts";
import { LARGEST_PATTERN } from "./validity.ts";

/** The circumstances that one step gives to the whole sequence. */
const PERVASIVE = ["threads", "sharedQueue", "subDevice", "otherDevice"];

/** Each step of a sequence with each of its memories. */
function combinationsIn({ memories, steps }: Sequence): Combination[] {
  const pervasive = PERVASIVE.filter((name) =>
    steps.some(({ circumstances }) => circumstances.includes(name))
  );
  return steps.flatMap((step) =>
    placesOf(step).map(({ memory }) => ({
      command: step.command,
      kind: memories[memory],
      circumstances: [...new Set([...step.circumstances, ...pervasive])],
    }))
  );
}

function cached<T>(cache: Map<string, T>, key: string, make: () => T): T {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key)!;
}

/**
 * The milliseconds in which a command that is held back must not start. An idle host gets the least, and
 * a reduction and a reproducer the most.
 */
export const PAUSE = { least: 2, most: 20 };

/** On a busy host the driver's threads wait for a core, so a command that starts too early shows later. */
function pauseOnThisHost(): number {
  const threadsPerCore = Math.round(Deno.loadavg()[0] / navigator.hardwareConcurrency);
  return Math.min(PAUSE.most, PAUSE.least * Math.max(1, threadsPerCore));
}

const matchers = new Map<string, (feature: string) => boolean>();

export class Stage {
  readonly traits: Traits;
  /** The symptom of each failure that has been reduced here. */
  readonly reducedSymptoms: string[] = [];
  readonly #t: Fixture;
  /** The `inSequence` of each bug that is expected on this driver. */
  readonly #triggers: readonly (readonly string[])[];
  readonly #lacks = new Map<string, string | false>();
  readonly #isAffected = new Map<string, boolean>();
  readonly #environments = new Map<string, Environment>();

  /** `t` is the fixture of the case. */
  constructor(t: Fixture) {
    this.#t = t;
    this.#triggers = failuresOf(t).known.flatMap(({ isExpected, inSequence }) =>
      isExpected ? inSequence : []
    );
    const alignments = t.context.devices.map((device) =>
      limit({ ...t, device }, "memBaseAddrAlign") / 8
    );
    this.traits = {
      alignment: Math.max(LARGEST_PATTERN, ...alignments),
      version: t.device.version,
      isSimulator: t.device.type === "simulator",
      pause: pauseOnThisHost(),
      patience: CALLBACK_MILLISECONDS,
    };
  }

  #lacking(
    name: string,
    requires: ((device: Device) => string | false) | undefined,
  ): string | false {
    return cached(
      this.#lacks,
      name,
      () => this.#t.context.devices.map((device) => requires?.(device)).find(Boolean) ?? false,
    );
  }

  /** The reason to skip a circumstance. */
  lacksCircumstance(name: string): string | false {
    if (name === "otherDevice") return needsPeers(this.#t);
    const { requires, group } = CIRCUMSTANCES[name];
    return this.#lacking(name, group === "release" ? needsCompiler : requires);
  }

  /** The reason to skip a combination. */
  lacks({ command, kind, circumstances }: Combination): string | false {
    return this.#lacking(kind, MEMORY_KINDS[kind].requires) ||
      this.#lacking(command, COMMANDS[command].requires) ||
      circumstances.map((name) => this.lacksCircumstance(name)).find(Boolean) ||
      circumstances.includes("recorded") &&
        this.#lacking(`recorded ${command}`, (device) => needsRecording(device, COMMANDS[command]));
  }

  /** The reason to skip a sequence. */
  lacksAnyOf(sequence: Sequence): string | undefined {
    return combinationsIn(sequence).map((each) => this.lacks(each) || undefined).find(Boolean);
  }

  /** Whether a bug that is expected on this driver shows in a combination's own subcase. */
  hasKnownBug(combination: Combination): boolean {
    const id = idOf(combination);
    return cached(
      this.#isAffected,
      id,
      () => failuresOf(this.#t).known.some(({ isExpected, affects }) => isExpected && affects(id)),
    );
  }

  /** The expected bug that can crash or hang in a combination's own subcase. */
  fatalBugIn(combination: Combination): string | undefined {
    return failuresOf(this.#t).known.find(({ isExpected, isFatal, affects }) =>
      isExpected && isFatal && affects(idOf(combination))
    )?.id;
  }

  /** Whether a combination can show anything new: the device has it, and no known bug shows in a smaller one. */
  isUsable(combination: Combination): boolean {
    const { command, kind, circumstances } = combination;
    if (
      circumstances.length > 1 &&
      this.#isAvoided([command.replace("/", "."), kind, ...circumstances])
    ) return false;
    const id = idOf(combination);
    return !this.lacks(combination) &&
      partsOf(combination).every((part) => idOf(part) === id || !this.hasKnownBug(part));
  }

  /** Whether the device has all that a combination needs, and no known bug shows in any part of it. */
  isSound(combination: Combination): boolean {
    return !this.lacks(combination) &&
      !partsOf(combination).some((part) => this.hasKnownBug(part));
  }

  /** Whether a sequence is sound in each step, and does not have all the features of any list in `avoided`. */
  allows(sequence: Sequence, avoided: readonly (readonly string[])[] = []): boolean {
    return combinationsIn(sequence).every((each) => this.isSound(each)) &&
      !this.#isAvoided(featuresOf(sequence), avoided);
  }

  /** Whether some features include all that sets off a known bug, or all of one of the lists in `avoided`. */
  #isAvoided(features: readonly string[], avoided: readonly (readonly string[])[] = []): boolean {
    const isPresent = (pattern: string): boolean =>
      features.some(cached(matchers, pattern, () => compilePatterns(pattern)));
    return [...this.#triggers, ...avoided].some((list) => list.every(isPresent));
  }

  vocabulary(avoided?: readonly (readonly string[])[]): Vocabulary {
    return {
      kinds: Object.keys(MEMORY_KINDS).filter((kind) =>
        !this.#lacking(kind, MEMORY_KINDS[kind].requires)
      ),
      commands: Object.keys(COMMANDS),
      circumstances: Object.keys(CIRCUMSTANCES).filter((name) => !this.lacksCircumstance(name)),
      allows: (sequence) => this.allows(sequence, avoided),
    };
  }

  /** The context and the program that a sequence begins with. */
  environmentFor({ steps }: Sequence): Environment {
    const t = this.#t;
    const has = (name: string): boolean =>
      steps.some(({ circumstances }) => circumstances.includes(name));
    const devices = has("subDevice") ? "halves" : has("otherDevice") ? "peers" : "one";
    return cached(this.#environments, devices, () => {
      const context: Context = devices === "halves" ? contextOfHalves(t) : t.context;
      return { t, context, devices, source: KERNELS };
    });
  }
}
