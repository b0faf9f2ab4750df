/** The math built-ins, each against its limit in ulps. */
import type { Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { type Expression, inBatches } from "../../kit/expression/mod.ts";
import { FLOATS, type FloatType, TYPES } from "../../kit/numbers/types.ts";
import { openclApi, openclC } from "../../kit/specification.ts";
import { APPROXIMATED } from "./approximated.ts";
import { EXACT } from "./exact.ts";
import { mathCase, type MathTable } from "./function.ts";
import { OPERATORS, ROUNDED_DIVISIONS } from "./operators.ts";
import { REDUCED } from "./reduced.ts";
import { RELAXED } from "./relaxed.ts";

function casesForTypes(
  table: MathTable,
  types: readonly FloatType[],
  label?: string,
): Expression[] {
  return Object.entries(table).flatMap(([name, entry]) =>
    types.map((type) => mathCase(name, label ?? type.name, type, entry))
  );
}

export const math: Suite = builtInSuite("math", [
  inBatches(casesForTypes(APPROXIMATED, FLOATS), 2 * FLOATS.length, {
    describe: (name, type) =>
      `${name} of ${type} is within its limit in ulps, and right at its edge cases.`,
    specification: openclC("relative-error-as-ulps"),
  }),
  inBatches(casesForTypes({ ...EXACT, ...OPERATORS }, FLOATS), 3 * FLOATS.length, {
    describe: (name, type) =>
      `${name} of ${type} is as exact as OpenCL C requires, and right at its edge cases.`,
    specification: openclC("math-functions"),
  }),
  inBatches(casesForTypes(ROUNDED_DIVISIONS, [TYPES.float]), 3, {
    describe: (name, type) =>
      `${name} of ${type} is correctly rounded under the build option that asks for that.`,
    specification: openclApi("math-intrinsics-options"),
  }),
  inBatches(casesForTypes(REDUCED, [TYPES.float]), 7, {
    describe: (name, type) =>
      `${name} of ${type} meets what is specified of this function of reduced precision.`,
    specification: openclC("math-functions"),
  }),
  inBatches(casesForTypes(RELAXED, [TYPES.float], "relaxed"), 5, {
    describe: (name) => `${name} of float is within its limit under -cl-fast-relaxed-math.`,
    specification: openclC("relative-error-as-ulps"),
  }),
]);
