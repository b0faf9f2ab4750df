/** A sound kernel's results depend neither on memory that it has not set, nor on unspecified values, nor on the order of its work-items. */
import type { Difference } from "../comparison.ts";
import type { Variation } from "./case.ts";
import { type Fault, isCertain } from "./faults.ts";
import type { Reference } from "./reference.ts";
import type { Simulated } from "./oclgrind.ts";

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

function runWith({ simulation, groups }: Reference, variation: Variation): Promise<Simulated> {
  return simulation.run(variation.isReversed ? groups.toReversed() : groups, { variation });
}

async function isMovedBy(reference: Reference, variation: Variation): Promise<boolean> {
  const moved = movedIn(await runWith(reference, variation), reference);
  return moved === "failed" || !moved[Symbol.iterator]().next().done;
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
 * what has moved the results: an unset variable, or `order`. Where only padding moves, the leeway is told.
 */
export async function findDependence(
  reference: Reference,
  garbage: number,
): Promise<Fault | "order" | undefined> {
  const { simulation, leeway } = reference;
  const isReversed = Number(simulation.analysis.facts?.usesOrderOfAtomics === false);
  const moved = movedIn(await runWith(reference, { garbage, isReversed }), reference);
  let [hasMoved, isPadding] = [moved === "failed", moved !== "failed"];
  for (const difference of moved === "failed" ? [] : moved) {
    hasMoved = true;
    isPadding &&= mayBePadding(difference);
    leeway.release(difference);
  }
  if (!hasMoved) return undefined;
  const variation = { garbage, sparesPadding: Number(isPadding) };
  if (await isMovedBy(reference, variation)) {
    // A run that does not even repeat itself says nothing about any variable.
    return await isMovedBy(reference, {}) ? "order" : await findUnsetVariable(reference, variation);
  }
  return isPadding && !await isMovedBy(reference, { isReversed }) ? undefined : "order";
}
