/** A seeded sample of generated kernels, held to the host's evaluation of the same trees. */
import { announceKernel, type Fixture, formatCount, type Subcase } from "../../../runner/mod.ts";
import { type Capabilities, readCapabilities } from "../../generator/capabilities.ts";
import type { Feature } from "../../generator/features.ts";
import { generateTree } from "../../generator/generate.ts";
import { reduceKernel } from "../../generator/reduce.ts";
import {
  describeSpecimen,
  runSpecimen,
  type Specimen,
  timeFactor,
  toSpecimen,
  type WrongOutput,
} from "../../generator/specimen.ts";
import { times } from "../../kit/numbers/inputs.ts";

/** The kernels are shared out among this many cases, which can run at once. */
export const PARTS = 8;
const KERNELS_IN_A_PART = { quick: 4, full: 256 };
const LARGE_KERNELS = { quick: 1, full: 16 };
/** Each try at a smaller kernel costs a build. A large kernel gets a multiple of them. */
const MOST_TRIES = 150;

/** The features that every kernel of each kind has. */
const FEATURES_OF_KINDS = {
  mixed: [],
  large: ["large-kernels", "arrays", "calls", "optimisation"],
  spirv: ["spirv"],
} satisfies Record<string, Feature[]>;

function runAnnounced(t: Fixture, specimen: Specimen): WrongOutput | undefined {
  announceKernel(t, describeSpecimen(specimen));
  return runSpecimen(t, specimen);
}

export function generatedSubcases(
  owner: Fixture,
  kind: keyof typeof FEATURES_OF_KINDS,
): Subcase[] {
  const count = (kind === "large" ? LARGE_KERNELS : KERNELS_IN_A_PART)[owner.level];
  owner.note(formatCount(count, "kernel"));
  const capabilities: Capabilities = {
    ...readCapabilities(owner, owner.level === "quick" ? ["spirv", "large-kernels"] : ["spirv"]),
    always: FEATURES_OF_KINDS[kind],
  };
  let hasReduced = false;
  return times(count, (n) => ({
    key: `kernel=${n}`,
    async run(t): Promise<void> {
      const tree = generateTree(t.random, capabilities);
      const whole = toSpecimen(tree, capabilities)!;
      const first = runAnnounced(t, whole);
      if (!first) return;
      // Further failures mostly have the same cause. `--subcase` makes any one the first.
      if (hasReduced) return first.wrong.concludeAbout("the results", first.total);
      hasReduced = true;
      const [smallest] = await reduceKernel({ tree, specimen: whole }, {
        capabilities,
        fails: ({ specimen }) => runAnnounced(t, specimen) !== undefined,
        shouldStop: (tries) => tries >= MOST_TRIES * timeFactor(whole.source),
      });
      const specimen = smallest?.specimen ?? whole;
      const cure = runAnnounced(t, { ...specimen, flags: `${specimen.flags} -cl-opt-disable` })
        ? "does not cure"
        : "cures";
      const { wrong, total } = runAnnounced(t, specimen) ?? first;
      wrong.concludeAbout(
        "the results",
        total,
        `, which -cl-opt-disable ${cure}, on ${describeSpecimen(specimen)}`,
      );
    },
  }));
}
