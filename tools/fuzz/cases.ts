/** The cases of `clbench fuzz`. Workers only generate and run; `campaign.ts` reduces what fails. */
import {
  announceKernel,
  type BuiltInCase,
  Channel,
  createRandom,
  type Fixture,
  needsCompiler,
  type OpenSlice,
  type Subcase,
  type Suite,
  suite,
} from "../../runner/mod.ts";
import { type Capabilities, readCapabilities } from "../../suites/generator/capabilities.ts";
import type { Feature } from "../../suites/generator/features.ts";
import { generateTree } from "../../suites/generator/generate.ts";
import {
  describeSpecimen,
  runSpecimen,
  type Specimen,
  toSpecimen,
} from "../../suites/generator/specimen.ts";
import type { Tree } from "../../suites/generator/tree.ts";
import { needsType } from "../../suites/kit/device/requirements.ts";

/** What the stream of kernels is given. */
export interface StreamInput {
  without: Feature[];
  /** The signatures of the findings so far. */
  avoided: string[][];
}

/** Given the features that the user excludes, it sends what generated kernels may contain on the device. */
export const CAPABILITIES: Channel<Feature[], Capabilities> = new Channel("fuzz/capabilities");
export const KERNELS: Channel<StreamInput> = new Channel("fuzz/kernels");
/** It is given specimens, by the keys of their subcases. */
export const REPLAY: Channel<Record<string, Specimen>> = new Channel("fuzz/replay");

const SLICE_LENGTH = 16;
/** One kernel in this many may have what has already been found, so that findings get a count of hits. */
const UNRESTRICTED = 16;

/** Kernel number `n` of a campaign. The parent makes it again when it has failed. */
export function fuzzTree(
  seed: number,
  n: number,
  capabilities: Capabilities,
  avoided: string[][],
): Tree {
  const found = n % UNRESTRICTED === 0 ? [] : avoided;
  return generateTree(createRandom(seed, `fuzz ${n}`), {
    ...capabilities,
    avoided: [...capabilities.avoided, ...found],
  });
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
    yield {
      key: `kernel=${n}`,
      run: (t) =>
        expectRight(t, toSpecimen(fuzzTree(t.seed, n, capabilities, avoided), capabilities)!),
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
    Object.entries(REPLAY.input(t)).map(([key, specimen]) => ({
      key,
      run(t): void {
        const description = describeSpecimen(specimen);
        announceKernel(t, description);
        expectRight(t, specimen, `, on ${description}`);
      },
    })),
}];

export const fuzz: Suite = suite("fuzz", CASES, { blameDriver: true });
