/** The cases of `clbench fuzz`. Workers generate and run, and the campaigns in the parent turn failures into findings. */
import {
  announceKernel,
  type BuiltInCase,
  type BuiltInSubcase,
  Channel,
  createRandom,
  type Fixture,
  type KernelRecipe,
  needsCompiler,
  type OpenSlice,
  type Subcase,
  type Suite,
  suite,
} from "../../runner/mod.ts";
import type { StreamContext } from "../../runner/planning/job.ts";
import { listingFor } from "../../runner/workers/protocol.ts";
import type { Task } from "../../runner/workers/turn.ts";
import { checkSequence, replaySequence } from "../../suites/conformance/sequences/check.ts";
import { drawMixed } from "../../suites/conformance/sequences/draw.ts";
import type { Sequence } from "../../suites/conformance/sequences/sequence.ts";
import { Stage } from "../../suites/conformance/sequences/stage.ts";
import { type Capabilities, readCapabilities } from "../../suites/generator/capabilities.ts";
import type { Feature } from "../../suites/generator/features.ts";
import { generateTree } from "../../suites/generator/generate.ts";
import type { GeneratedKernel } from "../../suites/generator/reduce.ts";
import {
  describeSpecimen,
  runSpecimen,
  type Specimen,
  toSpecimen,
} from "../../suites/generator/specimen.ts";
import { shared } from "../../suites/kit/checks/buffers.ts";
import { skipFor } from "../../suites/kit/checks/expect.ts";
import { needsType } from "../../suites/kit/device/requirements.ts";
import { pick } from "../../suites/kit/numbers/inputs.ts";
import type { Input } from "./corpus.ts";

/** What the stream of kernels is given. */
export interface StreamInput {
  without: Feature[];
  /** The constructs of each finding so far. */
  avoided: string[][];
}

/** What a replay is given. */
export interface ReplayInput {
  /** By the keys of their subcases. */
  inputs: Record<string, Input>;
  /** The message of a wrong value ends with the kernel's launch and source. */
  quotesKernels?: boolean;
  /** A shorter timeout than the run's, in seconds. */
  timeout?: number;
}

/** Given the features that the user excludes, it sends what generated kernels may contain on the device. */
export const CAPABILITIES: Channel<Feature[], Capabilities> = new Channel("fuzz/capabilities");
/** It sends the recipe of each kernel before running it, so that the parent can make a failed one again. */
export const KERNELS: Channel<StreamInput, { key: string; recipe: KernelRecipe }> = new Channel(
  "fuzz/kernels",
);
/** Given the features of each finding so far, it sends each sequence that has failed, or that may be about to crash. */
export const SEQUENCES: Channel<{ avoided: string[][] }, { key: string; sequence: Sequence }> =
  new Channel("fuzz/api");
export const REPLAY: Channel<ReplayInput> = new Channel("fuzz/replay");

const SLICE_LENGTH = 16;
const SEQUENCE_SLICE_LENGTH = 256;
/** The length of a sequence is drawn from these. */
const SEQUENCE_LENGTHS = [2, 4, 8, 16, 16, 40];
/** One sequence in this many waits at its end for callbacks that are called again. */
const LINGERING = 128;
/** One kernel in this many may have the constructs of earlier findings, so that their hits are counted. */
const UNRESTRICTED = 16;

/** One kernel of a campaign. */
export function generateKernel(
  seed: number,
  capabilities: Capabilities,
  { index, avoided }: KernelRecipe,
): GeneratedKernel {
  const found = index % UNRESTRICTED === 0 ? [] : avoided;
  const tree = generateTree(createRandom(seed, `fuzz ${index}`), {
    ...capabilities,
    avoided: [...capabilities.avoided, ...found],
  });
  return { tree, specimen: toSpecimen(tree, capabilities)! };
}

function expectRight(t: Fixture, specimen: Specimen, context: string = ""): void {
  const found = runSpecimen(t, specimen);
  found?.wrong.concludeAbout("the results", found.total, context);
}

function* kernelSubcases(owner: Fixture, { start, seconds }: OpenSlice): Generator<Subcase> {
  const { without, avoided } = KERNELS.input(owner);
  const capabilities = readCapabilities(owner, without);
  const end = performance.now() + 1000 * seconds;
  for (let n = start; n < start + SLICE_LENGTH && (n === start || performance.now() < end); n++) {
    const key = `kernel=${n}`;
    const recipe = { index: n, avoided };
    KERNELS.send(owner, { key, recipe });
    yield {
      key,
      run: (t) => expectRight(t, generateKernel(t.seed, capabilities, recipe).specimen),
    };
  }
}

function* sequenceSubcases(
  owner: Fixture,
  { start, seconds }: OpenSlice,
): Generator<BuiltInSubcase> {
  const stage = new Stage(owner);
  const { avoided } = SEQUENCES.input(owner);
  const end = performance.now() + 1000 * seconds;
  const last = start + SEQUENCE_SLICE_LENGTH - 1;
  // A failure ends the slice, so that the next one avoids it, and each reduction has all of a case's workers to lose.
  let hasFailed = false;
  for (let n = start; n <= last && !hasFailed && (n === start || performance.now() < end); n++) {
    const key = `sequence=${n}`;
    yield {
      key,
      damagesWorker: "onFailure",
      run(t): void {
        const drawn = drawMixed(
          t.random,
          stage.vocabulary(avoided),
          pick(t.random, SEQUENCE_LENGTHS),
        );
        const whole = { ...drawn, ...n % LINGERING === 0 && { lingers: true } };
        checkSequence(t, stage, whole, (sequence) => {
          hasFailed = true;
          SEQUENCES.send(owner, { key, sequence });
        });
      },
    };
  }
}

function* replaySubcases(owner: Fixture): Generator<BuiltInSubcase> {
  const { inputs, quotesKernels, timeout } = REPLAY.input(owner);
  const stage = shared(() => new Stage(owner));
  for (const [key, input] of Object.entries(inputs)) {
    yield {
      key,
      timeout,
      run(t): void {
        if ("sequence" in input) return replaySequence(t, stage(t), input.sequence);
        skipFor(t, requires(t.device));
        const description = describeSpecimen(input.specimen);
        announceKernel(t, description);
        expectRight(t, input.specimen, quotesKernels ? `, on ${description}` : "");
      },
    };
  }
}

const requires = (device: Fixture["device"]): string | false =>
  needsCompiler(device) || needsType(device, "long");

const CASES: readonly BuiltInCase[] = [{
  id: "capabilities",
  description: "The device says what generated kernels may contain.",
  requires,
  run: (t) => CAPABILITIES.send(t, readCapabilities(t, CAPABILITIES.input(t))),
}, {
  id: "kernels",
  description: "Seeded random kernels compute what the host's evaluator does.",
  timed: { sliceLength: SLICE_LENGTH },
  devices: "at once",
  requires,
  subcases: (t, slice) => kernelSubcases(t, slice!),
}, {
  id: "api",
  description: "Seeded sequences of commands do what a model in host memory says.",
  timed: { sliceLength: SEQUENCE_SLICE_LENGTH },
  devices: "at once",
  subcases: (t, slice) => sequenceSubcases(t, slice!),
}, {
  id: "replay",
  description: "A reduced kernel or sequence does what the host's model of it says.",
  subcases: replaySubcases,
}];

export const fuzz: Suite = suite("fuzz", CASES, { blameDriver: true });

/** In the parent: a task for one of these cases, on a stream's device. */
export function taskFor<Given, Sent>(
  { task }: StreamContext,
  channel: Channel<Given, Sent>,
  input: Given,
  onData?: (value: Sent) => void,
): Task {
  const entry = listingFor(fuzz.cases.find(({ id }) => id === channel.caseId)!);
  return { ...task, entry, last: false, connection: channel.connect(input, onData) };
}
