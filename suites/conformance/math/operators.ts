/** Addition, subtraction, multiplication, division and square roots, fused or not. */
import { CL, type Device } from "../../../ffi/mod.ts";
import type { Screen } from "../../kit/expression/mod.ts";
import {
  anything,
  bestResult,
  exactly,
  type Expectation,
  oneOf,
  rounded,
} from "../../kit/numbers/accuracy.ts";
import { floatScreen } from "../../kit/numbers/float_screens.ts";
import { realFloorLog2 } from "../../kit/numbers/real.ts";
import type { Traits } from "../../kit/numbers/traits.ts";
import { type FloatType, isSubnormal, TYPES } from "../../kit/numbers/types.ts";
import { approximated, type Approximation } from "./approximated.ts";
import type { Arguments, MathFunction, MathTable } from "./function.ts";
import * as inputs from "./inputs.ts";
import type { Reference, Truth } from "./reference/common.ts";
import * as exact from "./reference/exact.ts";
import { sqrt } from "./reference/exponential.ts";

/** Correctly rounded, in the mode that the device declares for a type. */
export function roundedOn(truth: Truth, type: FloatType, traits: Traits): Expectation {
  if (typeof truth === "number") return exactly(truth);
  return truth.high === 0 ? exactly(truth.high) : rounded(truth, traits.rounding(type));
}

/** A screen of results that are rounded to nearest. The host alone judges other modes. */
export function roundedScreen(share: string, definitions?: string): MathFunction["screen"] {
  return (type, traits): Screen | undefined =>
    traits.rounding(type) === "rte"
      ? floatScreen(type, traits.flushes(type), { share, definitions, approximate: true })
      : undefined;
}

/** The row of a function that is correctly rounded. `truth` is its reference in OpenCL C. */
export function correctlyRounded(
  { signature, reference, inputs }: Pick<Approximation, "signature" | "reference" | "inputs">,
  truth: string,
): MathFunction {
  return {
    signature,
    inputs,
    expected: (values, type, traits) => roundedOn(reference(...values), type, traits),
    screen: roundedScreen(`nearest(r, ${truth})`),
  };
}

/** An operator's row. The embedded profile may lack infinities and the sign of zero. */
function operator(code: string, reference: Reference, row: MathFunction): MathFunction {
  return {
    ...row,
    code,
    expected(values, type, traits): Expectation {
      const expectation = row.expected(values, type, traits) as Expectation;
      if (traits.hasInfinities(type) && !traits.embedded) return expectation;
      const truth = reference(...values);
      const best = Number(bestResult(expectation, type));
      const overflows = typeof truth !== "number" && realFloorLog2(truth) > type.maxExponent;
      const isFinite = !overflows && [...values, best].every(Number.isFinite);
      if (!isFinite && !traits.hasInfinities(type)) return anything;
      return traits.embedded && Object.is(best, -0) ? oneOf(expectation, exactly(0)) : expectation;
    },
  };
}

function basic(name: "add" | "subtract" | "multiply", symbol: string): MathFunction {
  const reference = exact[name];
  const hard = name === "multiply" ? inputs.factors(1) : inputs.similarPairs;
  const row = correctlyRounded(
    { signature: "T(T, T)", reference, inputs: hard },
    `${name}(real_of(a), real_of(b))`,
  );
  return operator(`a ${symbol} b`, reference, row);
}

/** The operations that have a limit in `float` and `half`, and are correctly rounded in `double`. */
export const DIVISIONS: Readonly<Record<string, Approximation & { code: string; truth: string }>> =
  {
    divide: {
      signature: "T(T, T)",
      code: "a / b",
      reference: exact.divide,
      limits: [2.5, 3, 1, 1],
      inputs: inputs.factors(-1),
      inDouble: "(double)a / (double)b",
      truth: "divide(real_of(a), real_of(b))",
    },
    reciprocal: {
      signature: "T(T)",
      code: "1 / a",
      reference: exact.reciprocal,
      limits: [2.5, 3, 1, 1],
      inputs: inputs.nearOne,
      inDouble: "1 / (double)a",
      truth: "divide(real_of(1), real_of(a))",
    },
    sqrt: {
      signature: "T(T)",
      code: "sqrt(a)",
      reference: sqrt,
      limits: [3, 4, 1.5, 1.5],
      inputs: inputs.logarithmic,
      truth: "square_root(real_of(a))",
    },
  };

function division(name: string, isRounded: (type: FloatType) => boolean): MathFunction {
  const entry = DIVISIONS[name];
  const strict = correctlyRounded(entry, entry.truth);
  const loose = approximated(name, entry);
  const row: MathFunction = {
    ...loose,
    expected: (values, type, traits) =>
      (isRounded(type) ? strict : loose).expected(values, type, traits),
    screen: (type, traits) => (isRounded(type) ? strict : loose).screen!(type, traits),
  };
  return name === "sqrt"
    ? { ...row, code: entry.code }
    : operator(entry.code, entry.reference, row);
}

/** `a × b + c` in `float`, either fused or rounded twice. A flushed product leaves `c`. */
export function fusedOrNot([x, y, z]: Arguments, traits: Traits, flushes: boolean): Expectation {
  const type = TYPES.float;
  const fused = roundedOn(exact.fma(x, y, z), type, traits);
  const product = Number(bestResult(roundedOn(exact.multiply(x, y), type, traits), type));
  const products = flushes && isSubnormal(type, x * y) ? [product, 0, -0] : [product];
  const others = products.map((each) => roundedOn(exact.add(each, z), type, traits))
    .filter((other) => !Object.is(bestResult(other, type), bestResult(fused, type)));
  return others.length > 0 ? oneOf(fused, ...others) : fused;
}

/** The share of a result of {@linkcode fusedOrNot}. */
export const FUSED_OR_NOT_IN_C: string = `nearest(r, fused(a, b, c)) &&
      nearest(r, plus(real_of(c), convert_float_rte((double)a * b))) &&
      !(r == c && is_tiny((double)a * b))`;

const hasLimitForMad = (type: FloatType, traits: Traits): boolean =>
  type === TYPES.float && !traits.embedded;

export const OPERATORS: MathTable = {
  add: basic("add", "+"),
  subtract: basic("subtract", "-"),
  multiply: basic("multiply", "*"),
  ...Object.fromEntries(
    Object.keys(DIVISIONS).map((name) => [name, division(name, (type) => type === TYPES.double)]),
  ),
  fma: correctlyRounded(
    { signature: "T(T, T, T)", reference: exact.fma, inputs: inputs.productsAndTerms },
    "fused(a, b, c)",
  ),
  mad: {
    signature: "T(T, T, T)",
    inputs: inputs.productsAndTerms,
    expected: (values, type, traits) =>
      hasLimitForMad(type, traits) ? fusedOrNot(values, traits, traits.flushes(type)) : anything,
    screen: roundedScreen(FUSED_OR_NOT_IN_C),
  },
};

function needsRoundedDivision(device: Device): string | false {
  return !(device.info("singleFpConfig") & CL.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) &&
    "the device does not claim correctly rounded division and square roots";
}

/** The same operations in `float`, under the option that has them correctly rounded. */
export const ROUNDED_DIVISIONS: MathTable = Object.fromEntries(
  Object.keys(DIVISIONS).map((name) => [`${name}_cr`, {
    ...division(name, () => true),
    flags: "-cl-fp32-correctly-rounded-divide-sqrt",
    requires: needsRoundedDivision,
  }]),
);
