/** A sound kernel's results depend neither on memory that it has not set, nor on unspecified values, nor on the order of its work-items. */
import { type Difference, placeOf } from "../comparison.ts";
import { type Contents, discard } from "../launch.ts";
import type { Variation } from "./case.ts";
import { type Fault, isCertain } from "./faults.ts";
import type { Reference } from "./reference.ts";
import type { Simulated, SimulationOrder } from "./oclgrind.ts";

/** Bytes to fill unset memory with. They make large integers and floats, of either sign. */
export const GARBAGE = { positive: 0x4b, negative: 0xcb } as const;

/** The lines that a message shows of an unset variable. */
const MOST_LINES = 4;

/** Whether a value may be padding that the kernel's types do not show. */
const mayBePadding = ({ leaf, view }: Difference): boolean =>
  leaf.isInUnion || (view.stride === 1 && !view.extent);

/** The values that a run has moved, or `failed` if it has met a fault or has not ended. */
function movedIn(
  run: Simulated,
  { simulation, contents }: Reference,
): Iterable<Difference> | "failed" {
  if (run.problem !== undefined || run.faults.some(isCertain)) return "failed";
  return simulation.analysis.comparison.differences(contents, run.contents);
}

function runWith(
  { simulation, groups }: Reference,
  variation: Variation,
  order: Partial<SimulationOrder> = {},
): Promise<Simulated> {
  return simulation.run(variation.isReversed ? groups.toReversed() : groups, {
    variation,
    ...order,
  });
}

async function isMovedBy(reference: Reference, variation: Variation): Promise<boolean> {
  const run = await runWith(reference, variation);
  const moved = movedIn(run, reference);
  const hasMoved = moved === "failed" || !moved[Symbol.iterator]().next().done;
  if (run.problem === undefined) discard(run.contents);
  return hasMoved;
}

/** It is a race if each order of the work-items gives the same results twice, and the two orders differ. */
async function findRaceByOrder(reference: Reference): Promise<Fault | "chance"> {
  const runs: Contents[] = [];
  for (const isReversed of [0, 1, 1, 0]) {
    const run = await runWith(reference, { isReversed }, { isSerial: true });
    if (run.problem !== undefined) return "chance";
    runs.push(run.contents);
  }
  const { comparison } = reference.simulation.analysis;
  const [forward, backward, backwardAgain, forwardAgain] = runs;
  const reversed = comparison.firstDifference(forward, backward);
  if (
    !reversed || comparison.firstDifference(forward, forwardAgain) ||
    comparison.firstDifference(backward, backwardAgain)
  ) return "chance";
  return {
    kind: "race",
    what: `Data race: ${placeOf(reversed)} changes with the order of the work-items`,
    lines: [],
  };
}

/** Whether a result changes, or a fault appears, if each unspecified operation gives another value. */
export const dependsOnUnspecified = (reference: Reference): Promise<boolean> =>
  isMovedBy(reference, { spoilsUnspecified: 1 });

/** Finds by bisection the first variable whose garbage moves a result. Filling all must do so. */
async function findUnsetVariable(reference: Reference, variation: Variation): Promise<Fault> {
  const { variables } = reference;
  let [harmless, harmful] = [0, variables.length];
  while (harmful - harmless > 1) {
    const lastFilled = (harmless + harmful) >> 1;
    if (await isMovedBy(reference, { ...variation, lastFilled })) harmful = lastFilled;
    else harmless = lastFilled;
  }
  const { name, lines } = variables[harmful - 1];
  const what = name === "retval"
    ? "Function that ends without returning a value"
    : `Uninitialized value of ${name}`;
  return { kind: "unset", what, lines: lines.slice(0, MOST_LINES) };
}

/**
 * Runs the reference's groups again, with garbage in unset memory and the work-items in the opposite order. Returns
 * what has moved the results: an unset variable, a race, or only `chance`. Where only padding moves, the leeway is told.
 */
export async function findDependence(
  reference: Reference,
  garbage: number,
): Promise<Fault | "chance" | undefined> {
  const { simulation, leeway } = reference;
  const isReversed = Number(simulation.analysis.facts?.usesOrderOfAtomics === false);
  const run = await runWith(reference, { garbage, isReversed });
  const moved = movedIn(run, reference);
  let [hasMoved, isPadding] = [moved === "failed", moved !== "failed"];
  for (const difference of moved === "failed" ? [] : moved) {
    hasMoved = true;
    isPadding &&= mayBePadding(difference);
    leeway.release(difference);
  }
  if (run.problem === undefined) discard(run.contents);
  if (!hasMoved) return undefined;
  if (await isMovedBy(reference, { isReversed })) {
    return isReversed ? await findRaceByOrder(reference) : "chance";
  }
  const variation = { garbage, sparesPadding: Number(isPadding) };
  if (await isMovedBy(reference, variation)) return await findUnsetVariable(reference, variation);
  return isPadding ? undefined : "chance";
}
