/** Running a sequence, and reducing it if it fails, crashes or hangs. */
import { createHash } from "node:crypto";
import {
  crashedStepCount,
  EarlierCrash,
  failuresOf,
  type Fixture,
  formatCount,
  hasCrashed,
  retryingOnCrash,
  shortenTimeout,
} from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { shrink } from "../../kit/checks/shrink.ts";
import { announceHostProgram } from "../../kit/host_programs/reproducer.ts";
import {
  type HostFailure,
  type ObservationEvidence,
  raiseHostFailure,
  tryHostProgram,
} from "../../kit/host_programs/run.ts";
import { isInLockstep } from "./circumstances.ts";
import { describeSequence } from "./description.ts";
import type { Traits } from "./lowering/lane.ts";
import { lower } from "./lowering/mod.ts";
import { smallerSequences } from "./reduce.ts";
import { circumstancesOf, type Sequence } from "./sequence.ts";
import { PAUSE, type Stage } from "./stage.ts";

/** The seconds of silence after which a sequence counts as hung. */
export const TIMEOUT = 20;
/** Each try that crashes costs a worker, so a case spends only this many on its reductions. */
const MOST_CRASHES = 24;
/** A failure may depend on timing, so a sequence gets this many runs to show it again. */
const RUNS = { least: 2, afterDeath: 16, most: 40 };
/** No further run of a sequence begins after this long. */
const REPEAT_MILLISECONDS = 500;
/** The seconds of silence after which a smaller sequence counts as hung too. */
const SHORT_TIMEOUT = 4;
/** Milliseconds to wait for a callback that has just failed to come, and for one that a known bug keeps away. */
const SHORT_PATIENCE = 200;
const KNOWN_PATIENCE = 20;
const NEVER_CALLED: ObservationEvidence = {
  kind: "observation",
  topic: "calls",
  what: "the number of calls",
  expected: 1,
  actual: 0,
};
/** A reduction ends after this long, with the smallest sequence so far. */
const REDUCTION_MILLISECONDS = 30_000;

/** After this many, a case no longer reduces failures of a single command. One bug may cause hundreds, and their ids name them. */
const MOST_REDUCTIONS = 4;

const DEATH = "death";
type Ending = HostFailure | typeof DEATH | undefined;

const digestOf = (sequence: Sequence): string =>
  createHash("sha1").update(JSON.stringify(sequence)).digest("hex");

/** Whether the case can afford another crash, or knows already that this sequence causes one. */
const mayTry = (t: Fixture, sequence: Sequence): boolean =>
  crashedStepCount(t) < MOST_CRASHES || hasCrashed(t, digestOf(sequence));

/** Two endings with the same symptom are taken for the same failure. */
function symptomOf(ending: Ending): string | undefined {
  if (!ending || ending === DEATH) return ending;
  return ending.refusal?.codeName ?? ending.violations[0].topic;
}

/** The index of the step that a wrong value's description names, if it names one. */
function suspectOf(ending: Ending): number | undefined {
  const number = ending !== DEATH && ending?.violations[0]?.what.match(/command (\d+)/)?.[1];
  return number ? Number(number) - 1 : undefined;
}

/** One subcase. Since any run may kill the worker, the next worker repeats the tries, and is told which those were. */
class Examination {
  readonly #t: Fixture;
  readonly #stage: Stage;
  readonly #onFailure: ((reduced: Sequence) => void) | undefined;

  constructor(t: Fixture, stage: Stage, onFailure?: (reduced: Sequence) => void) {
    this.#t = t;
    this.#stage = stage;
    this.#onFailure = onFailure;
  }

  #run(sequence: Sequence, runs: number, traits?: Partial<Traits>): HostFailure | undefined {
    const builder = lower(sequence, { ...this.#stage.traits, ...traits });
    const deadline = performance.now() + REPEAT_MILLISECONDS;
    for (let run = 0; run < runs && (run === 0 || performance.now() < deadline); run++) {
      const failure = tryHostProgram(builder, this.#stage.environmentFor(sequence));
      if (failure) return failure;
    }
  }

  /** A run that the subcase survives, for as long as the case can afford that. */
  #try(sequence: Sequence, runs: number, traits?: Partial<Traits>, suffix: string = ""): Ending {
    const name = digestOf(sequence) + suffix;
    if (hasCrashed(this.#t, name)) return DEATH;
    if (crashedStepCount(this.#t) >= MOST_CRASHES) {
      this.#announce(sequence);
      return this.#run(sequence, runs, traits);
    }
    return retryingOnCrash(this.#t, { name, isOwn: true }, () => this.#run(sequence, runs, traits));
  }

  #announce(sequence: Sequence, failure?: HostFailure): number {
    const builder = lower(sequence, { ...this.#stage.traits, pause: PAUSE.most });
    const environment = this.#stage.environmentFor(sequence);
    const text = `the commands\n${describeSequence(sequence)}`;
    announceHostProgram(this.#t, builder, environment, text, failure);
    this.#onFailure?.(sequence);
    return builder.expectations.length;
  }

  #raise(sequence: Sequence, failure: HostFailure): void {
    const total = this.#announce(sequence, failure);
    const count = formatCount(sequence.steps.length, "command");
    raiseHostFailure(this.#t, failure, total, `, after ${count}\n${describeSequence(sequence)}`);
  }

  /** Runs a sequence whose crash is the subcase's. */
  runAsItIs(sequence: Sequence, runs: number, traits?: Partial<Traits>): void {
    this.#announce(sequence);
    const failure = this.#run(sequence, runs, traits);
    if (failure) this.#raise(sequence, failure);
  }

  /** How often to run each smaller sequence: three times as often as the whole one takes to fail again. */
  #runsFor(whole: Sequence, first: Ending, traits: Partial<Traits>): number {
    if (first === DEATH) return RUNS.afterDeath;
    let runs = 1;
    while (3 * runs < RUNS.most && !this.#try(whole, 1, traits)) runs++;
    return Math.max(
      3 * runs - 1,
      isInLockstep(circumstancesOf(whole)) ? RUNS.afterDeath : RUNS.least,
    );
  }

  runAndReduce(whole: Sequence): void {
    const t = this.#t;
    const first = this.#try(whole, 1);
    if (!first) return;
    if (first !== DEATH) this.#stage.reducedSymptoms.push(symptomOf(first)!);
    const deadline = performance.now() + REDUCTION_MILLISECONDS;
    const traits = {
      pause: symptomOf(first) === "order" ? PAUSE.most : this.#stage.traits.pause,
      patience: SHORT_PATIENCE,
    };
    if (first === DEATH) shortenTimeout(t, SHORT_TIMEOUT);
    const runs = this.#runsFor(whole, first, traits);
    let last = first;
    const reduced = shrink(
      whole,
      (sequence) => smallerSequences(sequence, suspectOf(last)),
      (sequence) => {
        const canTry = performance.now() < deadline && (first !== DEATH || mayTry(t, sequence));
        if (!canTry || !this.#stage.allows(sequence)) return false;
        const ending = this.#try(sequence, runs, traits);
        if (symptomOf(ending) !== symptomOf(first)) return false;
        last = ending!;
        return true;
      },
    );
    if (last !== DEATH) return this.#raise(reduced, last);
    // An earlier sequence may have damaged the first worker. A smaller one has died in a fresh worker.
    const again = reduced !== whole || this.#try(whole, RUNS.most, {}, "again");
    this.#announce(reduced);
    const remark = again ? "" : " (intermittent: it did not recur in a fresh worker)";
    throw new EarlierCrash(digestOf(reduced), remark);
  }
}

/** Runs a stored sequence, several times since its failure may depend on timing. */
export function replaySequence(t: Fixture, stage: Stage, sequence: Sequence): void {
  skipFor(t, stage.lacksAnyOf(sequence));
  new Examination(t, stage).runAsItIs(sequence, RUNS.most);
}

/**
 * Fails unless a sequence does what the model says. The failure has the smallest sequence that still
 * fails alike, and a reproducer of that; a known bug is not reduced. `onFailure` is given that sequence, before it may crash.
 */
export function checkSequence(
  t: Fixture,
  stage: Stage,
  sequence: Sequence,
  onFailure?: (reduced: Sequence) => void,
): void {
  const examination = new Examination(t, stage, onFailure);
  const known = failuresOf(t).candidates.filter(({ isExpected }) => isExpected);
  if (known.length > 0) {
    const losesCallbacks = known.some(({ explains }) => explains(NEVER_CALLED));
    return examination.runAsItIs(sequence, 1, losesCallbacks ? { patience: KNOWN_PATIENCE } : {});
  }
  const { reducedSymptoms } = stage;
  const isOneCommand = new Set(sequence.steps.map(({ command }) => command)).size === 1;
  if (!isOneCommand || reducedSymptoms.length < MOST_REDUCTIONS) {
    return examination.runAndReduce(sequence);
  }
  const losesCallbacks = reducedSymptoms.includes("calls");
  examination.runAsItIs(sequence, 1, losesCallbacks ? { patience: SHORT_PATIENCE } : {});
}
