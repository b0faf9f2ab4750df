/** The functions that have a limit in ulps: OpenCL C, "Relative Error as ULPs". */
import { defaultCall, type Screen } from "../../kit/expression/mod.ts";
import { exactly, type Expectation, ulps } from "../../kit/numbers/accuracy.ts";
import { floatScreen } from "../../kit/numbers/float_screens.ts";
import type { Traits } from "../../kit/numbers/traits.ts";
import { type FloatType, TYPES } from "../../kit/numbers/types.ts";
import type { MathFunction, MathTable } from "./function.ts";
import * as inputs from "./inputs.ts";
import type { Reference, Truth } from "./reference/common.ts";
import * as exponential from "./reference/exponential.ts";
import { APPROXIMATED_IN_C } from "./reference/on_device.ts";
import * as special from "./reference/special.ts";
import * as trigonometric from "./reference/trigonometric.ts";

/** In ulps. `double` has the first of them in either profile. */
export type UlpLimits = readonly [
  float: number,
  embeddedFloat: number,
  half: number,
  embeddedHalf: number,
];

/** The limit that holds for a type on a device. */
function ulpLimit(limits: UlpLimits, type: FloatType, { embedded }: Traits): number {
  if (type === TYPES.double) return limits[0];
  return limits[(type === TYPES.half ? 2 : 0) + Number(embedded)];
}

/** Within a limit, unless the result is prescribed. */
export function within(truth: Truth, limit: number): Expectation {
  return typeof truth === "number" ? exactly(truth) : ulps(truth, limit);
}

/** A function's true results, for the host and for a screen. */
export interface Approximation {
  reference: Reference;
  limits: UlpLimits;
  inputs: inputs.Inputs;
  signature: string;
  /** The same in doubles in OpenCL C, if that is not a call of the function. */
  inDouble?: string;
}

const entry = (
  reference: Reference,
  limits: UlpLimits,
  inputs: inputs.Inputs,
  signature: string = "T(T)",
): Approximation => ({ reference, limits, inputs, signature });

export const APPROXIMATIONS: Readonly<Record<string, Approximation>> = {
  acos: entry(trigonometric.acos, [4, 4, 2, 3], inputs.nearOne),
  acosh: entry(exponential.acosh, [4, 4, 2, 3], inputs.nearOne),
  acospi: entry(trigonometric.acospi, [5, 5, 2, 3], inputs.nearOne),
  asin: entry(trigonometric.asin, [4, 4, 2, 3], inputs.nearOne),
  asinh: entry(exponential.asinh, [4, 4, 2, 3], inputs.nearOne),
  asinpi: entry(trigonometric.asinpi, [5, 5, 2, 3], inputs.nearOne),
  atan: entry(trigonometric.atan, [5, 5, 2, 3], inputs.nearOne),
  atan2: entry(trigonometric.atan2, [6, 6, 2, 3], inputs.similarPairs, "T(T, T)"),
  atan2pi: entry(trigonometric.atan2pi, [6, 6, 2, 3], inputs.similarPairs, "T(T, T)"),
  atanh: entry(exponential.atanh, [5, 5, 2, 3], inputs.nearOne),
  atanpi: entry(trigonometric.atanpi, [5, 5, 2, 3], inputs.nearOne),
  cbrt: entry(exponential.cbrt, [2, 4, 2, 2], inputs.logarithmic),
  cos: entry(trigonometric.cos, [4, 4, 2, 2], inputs.radians),
  cosh: entry(exponential.cosh, [4, 4, 2, 3], inputs.exponential(Math.E)),
  cospi: entry(trigonometric.cospi, [4, 4, 2, 2], inputs.nearWholeNumbers),
  erf: entry(special.erf, [16, 16, 4, 4], inputs.gaussian),
  erfc: entry(special.erfc, [16, 16, 4, 4], inputs.gaussian),
  exp: entry(exponential.exp, [3, 4, 2, 3], inputs.exponential(Math.E)),
  exp10: entry(exponential.exp10, [3, 4, 2, 3], inputs.exponential(10)),
  exp2: entry(exponential.exp2, [3, 4, 2, 3], inputs.exponential(2)),
  expm1: entry(exponential.expm1, [3, 4, 2, 3], inputs.exponential(Math.E)),
  hypot: entry(exponential.hypot, [4, 4, 2, 3], inputs.similarPairs, "T(T, T)"),
  log: entry(exponential.log, [3, 4, 2, 3], inputs.logarithmic),
  log10: entry(exponential.log10, [3, 4, 2, 3], inputs.logarithmic),
  log1p: entry(exponential.log1p, [2, 4, 2, 3], inputs.logarithmic),
  log2: entry(exponential.log2, [3, 4, 2, 3], inputs.logarithmic),
  pow: entry(exponential.pow, [16, 16, 4, 5], inputs.powers, "T(T, T)"),
  pown: entry(exponential.pown, [16, 16, 4, 5], inputs.wholePowers, "T(T, int)"),
  powr: entry(exponential.powr, [16, 16, 4, 5], inputs.powers, "T(T, T)"),
  rootn: entry(exponential.rootn, [16, 16, 4, 5], inputs.roots, "T(T, int)"),
  rsqrt: entry(exponential.rsqrt, [2, 4, 1, 1], inputs.logarithmic),
  sin: entry(trigonometric.sin, [4, 4, 2, 2], inputs.radians),
  sinh: entry(exponential.sinh, [4, 4, 2, 3], inputs.exponential(Math.E)),
  sinpi: entry(trigonometric.sinpi, [4, 4, 2, 2], inputs.nearWholeNumbers),
  tan: entry(trigonometric.tan, [5, 5, 2.5, 3], inputs.radians),
  tanh: entry(exponential.tanh, [5, 5, 2, 3], inputs.exponential(Math.E)),
  tanpi: entry(trigonometric.tanpi, [6, 6, 2, 3], inputs.nearWholeNumbers),
  tgamma: entry(special.tgamma, [16, 16, 4, 4], inputs.gamma),
};

/** OpenCL C for the true result. The device's own doubles are good enough for the narrower types. */
export function truthInC(
  name: string,
  { signature, inDouble }: Approximation,
  type: FloatType,
): string {
  if (type === TYPES.double) return `true_${defaultCall(name, signature)}`;
  const second = signature.endsWith("int)") ? "b" : "(double)b";
  return `real_of(${
    inDouble ?? `${name}((double)a${signature.includes(",") ? `, ${second}` : ""})`
  })`;
}

/** A screen whose `share` is made of {@linkcode truthInC}. */
export function approximateScreen(type: FloatType, flushes: boolean, share: string): Screen {
  const definitions = type === TYPES.double ? APPROXIMATED_IN_C : "";
  return floatScreen(type, flushes, { share, definitions, approximate: true });
}

/** The row of a function that is held to its limits. */
export function approximated(name: string, approximation: Approximation): MathFunction {
  const { reference, limits, inputs, signature } = approximation;
  return {
    signature,
    inputs,
    expected: (values, type, traits) =>
      within(reference(...values), ulpLimit(limits, type, traits)),
    screen(type, traits): Screen {
      const truth = truthInC(name, approximation, type);
      const share = `within(r, ${truth}, ${ulpLimit(limits, type, traits)})`;
      return approximateScreen(type, traits.flushes(type), share);
    },
  };
}

/** `sincos`, from the rows of `sin` and `cos`. */
export function sincos(sin: MathFunction, cos: MathFunction): MathFunction {
  return {
    ...sin,
    signature: "T(T, *T)",
    expected: (...args) => [sin.expected(...args), cos.expected(...args)].flat(),
    screen(...args): Screen {
      const first = sin.screen!(...args)!;
      const second = cos.screen!(...args)!.share.replaceAll(/\br\b/g, "s");
      return {
        ...first,
        share: `(first = ${first.share}, worse(first, ${second}))`,
        locals: `${first.locals ?? ""} float first;`,
      };
    },
  };
}

const singles = Object.fromEntries(
  Object.entries(APPROXIMATIONS).map(([name, each]) => [name, approximated(name, each)]),
);

export const APPROXIMATED: MathTable = { ...singles, sincos: sincos(singles.sin, singles.cos) };
