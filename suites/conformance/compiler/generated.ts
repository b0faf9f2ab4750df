/** A seeded sample of generated kernels, held to the host's evaluation of the same trees. */
import { announceKernel, type Fixture, formatCount, type Subcase } from "../../../runner/mod.ts";
import { type Capabilities, readCapabilities } from "../../generator/capabilities.ts";
import { generateTree } from "../../generator/generate.ts";
import { reduction } from "../../generator/reduce.ts";
import {
  describeSpecimen,
  runSpecimen,
  type Specimen,
  toSpecimen,
  type WrongOutput,
} from "../../generator/specimen.ts";
import type { Tree } from "../../generator/tree.ts";
import { times } from "../../kit/numbers/inputs.ts";

/** The kernels are shared out among this many cases, which can run at once. */
export const PARTS = 8;
const KERNELS_IN_A_PART = { quick: 4, full: 256 };
/** Each try at a smaller kernel costs a build. */
const MOST_TRIES = 150;

function runAnnounced(t: Fixture, specimen: Specimen): WrongOutput | undefined {
  announceKernel(t, describeSpecimen(specimen));
  return runSpecimen(t, specimen);
}

/** A small form of a kernel that gives a wrong value. */
function reduced(t: Fixture, whole: Tree, capabilities: Capabilities): Specimen {
  const steps = reduction(whole);
  let smallest = toSpecimen(whole, capabilities)!;
  let tries = 0;
  for (let step = steps.next(); !step.done && tries < MOST_TRIES;) {
    const specimen = toSpecimen(step.value, capabilities);
    if (specimen) tries++;
    const fails = specimen !== undefined && runAnnounced(t, specimen) !== undefined;
    if (fails) smallest = specimen;
    step = steps.next(fails);
  }
  return smallest;
}

export function generatedSubcases(
  owner: Fixture,
  language: "OpenCL C" | "SPIR-V" = "OpenCL C",
): Subcase[] {
  const count = KERNELS_IN_A_PART[owner.level];
  owner.note(formatCount(count, "kernel"));
  const capabilities = {
    ...readCapabilities(owner, ["spirv"]),
    isAlwaysSpirv: language === "SPIR-V",
  };
  let hasReduced = false;
  return times(count, (n) => ({
    key: `kernel=${n}`,
    run(t): void {
      const tree = generateTree(t.random, capabilities);
      const whole = toSpecimen(tree, capabilities)!;
      const first = runAnnounced(t, whole);
      if (!first) return;
      // Further failures mostly have the same cause. `--subcase` makes any one the first.
      if (hasReduced) return first.wrong.concludeAbout("the results", first.total);
      hasReduced = true;
      const specimen = reduced(t, tree, capabilities);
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
