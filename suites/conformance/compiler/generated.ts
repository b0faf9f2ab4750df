/** Seeded random kernels, held to the host's evaluation of the same trees. */
import { BuildError } from "../../../ffi/mod.ts";
import { type Fixture, formatCount, type Subcase } from "../../../runner/mod.ts";
import { roomFor } from "../../kit/checks/buffers.ts";
import { failValue } from "../../kit/checks/expect.ts";
import { shrink } from "../../kit/checks/shrink.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";
import { evaluate, type Item } from "../../kit/generator/evaluate.ts";
import { generateItems, generateTree } from "../../kit/generator/generate.ts";
import { firstCell, KERNEL, printKernel, SLOTS } from "../../kit/generator/print.ts";
import { smallerTrees } from "../../kit/generator/reduce.ts";
import { type Tree, type Variable, VARIABLES } from "../../kit/generator/tree.ts";
import type { Trigger } from "../../kit/generator/features.ts";

/** The kernels are shared out among this many cases, which can run at once. */
export const PARTS = 8;
const KERNELS_IN_A_PART = { quick: 4, full: 256 };
/** Each try at a smaller kernel costs a build. */
const MOST_TRIES = 150;

/** The first result that is wrong. */
interface Difference {
  variable: Variable;
  /** Its place in the output. */
  index: number;
  expected: bigint;
  actual: bigint;
}

/** Work-items' variables as a kernel loads and stores them. */
function packed(items: readonly Item[]): BigInt64Array<ArrayBuffer> {
  const cells = VARIABLES.flatMap(({ name }) =>
    items[0][name].flatMap((_, cell) => items.map((item) => item[name][cell]))
  );
  return BigInt64Array.from(cells);
}

function findDifference(t: Fixture, tree: Tree, inputs: readonly Item[]): Difference | undefined {
  const results = evaluate(tree.statements, inputs);
  if (!results) return undefined;
  t.step();
  using context = t.context.scope();
  const count = inputs.length;
  using out = roomFor(t, TYPES.long, SLOTS * count);
  const kernel = context.build(printKernel(tree, count), { flags: tree.flags }).kernel(KERNEL);
  t.queue.run(kernel, [context.createBuffer(packed(inputs)), out], { global: count, local: count });
  const actual = t.queue.read(out, new BigInt64Array(SLOTS * count));
  const expected = packed(results);
  for (const variable of tree.outputs) {
    const first = firstCell(variable) * count;
    for (let index = first; index < first + inputs[0][variable.name].length * count; index++) {
      if (actual[index] !== expected[index]) {
        return { variable, index, expected: expected[index], actual: actual[index] };
      }
    }
  }
}

const describe = ({ variable, index }: Difference, count: number): string =>
  `${variable.name} in work-item ${index % count}`;

/** A small tree that still gives a wrong result, and that result. */
function shrunk(
  t: Fixture,
  whole: Tree,
  inputs: readonly Item[],
  first: Difference,
): { tree: Tree; found: Difference } {
  let found = first;
  let tries = 0;
  function fails(tree: Tree): boolean {
    if (tries >= MOST_TRIES || !evaluate(tree.statements, inputs)) return false;
    tries++;
    try {
      const difference = findDifference(t, tree, inputs);
      found = difference ?? found;
      return difference !== undefined;
    } catch (error) {
      // A statement that was never run may have lost the loop whose counter it reads.
      if (error instanceof BuildError) return false;
      throw error;
    }
  }
  const narrowed = { ...whole, outputs: [first.variable] };
  const tree = shrink(fails(narrowed) ? narrowed : whole, smallerTrees, fails);
  return { tree, found };
}

/** The triggers of this driver's known miscompilations. Says which are left out, and why. */
function triggersToLeaveOut({ failures, note }: Fixture): Trigger[] {
  const bugs = failures.known.filter(({ isSeenHere, triggers }) =>
    isSeenHere && triggers.length > 0
  );
  for (const { id, triggers } of bugs) note(`without ${triggers.join(" or ")}, because of ${id}`);
  return bugs.flatMap(({ triggers }) => triggers as Trigger[]);
}

export function generatedSubcases(owner: Fixture): Subcase[] {
  const { level, device, note } = owner;
  const count = Math.min(64, device.info("maxWorkGroupSize"), device.info("maxWorkItemSizes")[0]);
  let hasShrunk = false;
  note(formatCount(KERNELS_IN_A_PART[level], "kernel"));
  const leftOut = triggersToLeaveOut(owner);
  return times(KERNELS_IN_A_PART[level], (n) => ({
    key: `kernel=${n}`,
    run(t): void {
      const inputs = generateItems(t.random, count);
      const whole = generateTree(t.random, inputs, leftOut);
      const first = findDifference(t, whole, inputs);
      if (!first) return;
      // Further failures mostly have the same cause. `--subcase` makes any one the first.
      const { tree, found } = hasShrunk
        ? { tree: whole, found: first }
        : shrunk(t, whole, inputs, first);
      const source = hasShrunk ? "" : `:\n${printKernel(tree, count)}`;
      hasShrunk = true;
      const unoptimised = { ...tree, flags: "-w -cl-opt-disable" };
      const cure = findDifference(t, unoptimised, inputs) ? "does not cure" : "cures";
      findDifference(t, tree, inputs);
      const what = describe(found, count);
      const message = `${what} is wrong, which -cl-opt-disable ${cure}${source}`;
      failValue(t, what, found.expected, found.actual, message);
    },
  }));
}
