/** The cases of `clbench fuzz`. Workers only generate and run; `campaign.ts` reduces what fails. */
import {
  announceKernel,
  type BuiltInCase,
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
import { needsType } from "../../suites/kit/device/requirements.ts";

/** What the stream of kernels is given. */
export interface StreamInput {
  without: Feature[];
  /** The constructs of each finding so far. */
  avoided: string[][];
}

/** What a replay is given. */
export interface ReplayInput {
  /** By the keys of their subcases. */
  specimens: Record<string, Specimen>;
  /** The message of a wrong value ends with the kernel's launch and source. */
  quotesKernels?: boolean;
}

/** Given the features that the user excludes, it sends what generated kernels may contain on the device. */
export const CAPABILITIES: Channel<Feature[], Capabilities> = new Channel("fuzz/capabilities");
/** It sends the recipe of each kernel before running it, so that the parent can make a failed one again. */
export const KERNELS: Channel<StreamInput, { key: string; recipe: KernelRecipe }> = new Channel(
  "fuzz/kernels",
);
export const REPLAY: Channel<ReplayInput> = new Channel("fuzz/replay");

const SLICE_LENGTH = 16;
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
  id: "replay",
  description: "A reduced kernel computes what the host's evaluator does.",
  requires,
  subcases: (t) =>
    Object.entries(REPLAY.input(t).specimens).map(([key, specimen]) => ({
      key,
      run(t): void {
        const description = describeSpecimen(specimen);
        announceKernel(t, description);
        expectRight(t, specimen, REPLAY.input(t).quotesKernels ? `, on ${description}` : "");
      },
    })),
}];

export const fuzz: Suite = suite("fuzz", CASES, { blameDriver: true });
