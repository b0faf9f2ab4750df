/** The `float` functions of reduced accuracy: `half_`, which has 10 good bits, and `native_`. */
import type { Screen } from "../../kit/expression/mod.ts";
import { anything } from "../../kit/numbers/accuracy.ts";
import { approximateScreen, APPROXIMATIONS, truthInC, within } from "./approximated.ts";
import type { MathFunction, MathTable } from "./function.ts";
import { DIVISIONS } from "./operators.ts";

const NAMES = "cos divide exp exp10 exp2 log log10 log2 powr recip rsqrt sin sqrt tan".split(" ");
const LIMIT = 8192;
const LARGEST_ANGLE = 2 ** 16;

const findApproximation = (name: string): typeof APPROXIMATIONS[string] =>
  APPROXIMATIONS[name] ?? DIVISIONS[name === "recip" ? "reciprocal" : name];

function half(name: string): MathFunction {
  const entry = findApproximation(name);
  const isAngle = /^(sin|cos|tan)$/.test(name);
  return {
    signature: entry.signature,
    inputs: entry.inputs,
    flushes: true,
    expected: (values) =>
      isAngle && Math.abs(values[0]) > LARGEST_ANGLE
        ? anything
        : within(entry.reference(...values), LIMIT),
    screen(type): Screen {
      const outside = isAngle ? `fabs(a) > ${LARGEST_ANGLE} ? 0 : ` : "";
      const share = `${outside}within(r, ${truthInC(name, entry, type)}, ${LIMIT})`;
      return approximateScreen(type, true, share);
    },
  };
}

/** Nothing is specified of its results, so it only has to build, run and write them. */
function native(name: string): MathFunction {
  return { signature: findApproximation(name).signature, expected: () => anything };
}

export const REDUCED: MathTable = Object.fromEntries([
  ...NAMES.map((name) => [`half_${name}`, half(name)]),
  ...NAMES.map((name) => [`native_${name}`, native(name)]),
]);
