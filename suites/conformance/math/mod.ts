/** The math built-ins, each against its limit in ulps. */
import type { Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { type Expression, inBatches } from "../../kit/expression/mod.ts";
import { FLOATS, type FloatType, TYPES } from "../../kit/numbers/types.ts";
import { APPROXIMATED } from "./approximated.ts";
import { EXACT } from "./exact.ts";
import { caseOf, type MathTable } from "./function.ts";
import { OPERATORS, ROUNDED_DIVISIONS } from "./operators.ts";
import { REDUCED } from "./reduced.ts";
import { RELAXED } from "./relaxed.ts";

function casesOf(table: MathTable, types: readonly FloatType[], label?: string): Expression[] {
  return Object.entries(table).flatMap(([name, entry]) =>
    types.map((type) => caseOf(name, label ?? type.name, type, entry))
  );
}

export const math: Suite = builtInSuite("math", [
  inBatches(casesOf(APPROXIMATED, FLOATS), 2 * FLOATS.length),
  inBatches(casesOf({ ...EXACT, ...OPERATORS }, FLOATS), 3 * FLOATS.length),
  inBatches(casesOf(ROUNDED_DIVISIONS, [TYPES.float]), 3),
  inBatches(casesOf(REDUCED, [TYPES.float]), 7),
  inBatches(casesOf(RELAXED, [TYPES.float], "relaxed"), 5),
]);
