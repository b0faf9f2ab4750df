/**
 * `float` under `-cl-fast-relaxed-math`, by the table for unsafe math optimizations. Where that allows a
 * derived implementation, the tolerance here is the larger of its worst error and 8192 ulps.
 */
import type { Device } from "../../../ffi/mod.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";
import type { Screen } from "../../kit/expression/mod.ts";
import {
  absolute,
  anything,
  anyZero,
  bestResult,
  type Expectation,
  oneOf,
  ulps,
} from "../../kit/numbers/accuracy.ts";
import { floatScreen } from "../../kit/numbers/float_screens.ts";
import { approximate, asReal, ulpSize } from "../../kit/numbers/real.ts";
import { TYPES } from "../../kit/numbers/types.ts";
import { APPROXIMATIONS, sincos, truthInC } from "./approximated.ts";
import type { MathFunction, MathTable } from "./function.ts";
import { DIVISIONS, FUSED_OR_NOT_IN_C, fusedOrNot, OPERATORS } from "./operators.ts";

/** One formula, for the host and in OpenCL C. `t` is the true result. */
type Formula<T> = readonly [host: (a: number, b: number, t: number) => T, inC: string];

/** A result may be off by the larger of two tolerances. */
interface RelaxedTolerance {
  /** In the full profile, and in the embedded one if that differs. Default: 8192. */
  ulps?: readonly [number, number?];
  moreUlps?: Formula<number>;
  absolute?: Formula<number>;
  /** Where anything is specified. Infinities and NaNs never are. */
  domain?: Formula<boolean>;
}

const constant = (value: number): Formula<number> => [() => value, value.toExponential()];
const upTo = (most: number): Formula<boolean> => [
  (a) => Math.abs(a) <= most,
  `fabs(a) <= ${most.toExponential()}`,
];

const isModerate = (x: number, power: number): boolean =>
  Math.abs(x) >= 2 ** -power && Math.abs(x) <= 2 ** power;
const moderate = (name: string, power: number): string =>
  `fabs(${name}) >= 0x1p-${power} && fabs(${name}) <= 0x1p${power}`;

const QUOTIENT: Formula<boolean> = [
  (a, b) => isModerate(a, 62) && isModerate(b, 62),
  `${moderate("a", 62)} && ${moderate("b", 62)}`,
];

/** A logarithm near 1, or an exponential near 0, with a rounding or two around it. */
const NEAR_ZERO = constant(2 ** -20);

const WAVE: RelaxedTolerance = { ulps: [0], absolute: constant(2 ** -11) };
const EXPONENTIAL: RelaxedTolerance = {
  ulps: [3, 4],
  moreUlps: [(a) => Math.floor(Math.abs(2 * a)), "floor(fabs(2.0 * a))"],
};
const LOGARITHM: RelaxedTolerance = {
  ulps: [3, 4],
  absolute: [(a) => isModerate(a, 1) ? 2 ** -21 : 0, `${moderate("a", 1)} ? 0x1p-21 : 0`],
};

/** A sine over a cosine, each off by 2^-11. It has no bound where the cosine may be 0. */
const tangent = (halfTurn: number): RelaxedTolerance => ({
  domain: [
    (a, _, t) => Math.abs(a) <= halfTurn && Math.abs(t) < 1024,
    `fabs(a) <= ${halfTurn} && fabs(t) < 1024`,
  ],
  absolute: [
    (_a, _b, t) => (1.01 + 1.01 * Math.abs(t)) / (2048 / Math.sqrt(1 + t * t) - 1),
    "(1.01 + 1.01 * fabs(t)) / (2048 / sqrt(1 + t * t) - 1)",
  ],
});

/** Near 1, the absolute error of `log2` is multiplied by the exponent, and soon leaves no bound. */
const POWER: RelaxedTolerance = {
  domain: [
    (a, b) =>
      (a !== 0 || b !== 0) && Math.abs(b) <= (isModerate(a, 1) ? 1024 : a < 0 ? 2 ** 24 : Infinity),
    `(a != 0 || b != 0) && fabs((double)b) <= (${
      moderate("a", 1)
    } ? 1024 : a < 0 ? 0x1p24 : INFINITY)`,
  ],
};

const TOLERANCES: Readonly<Record<string, RelaxedTolerance>> = {
  acos: { ulps: [4096] },
  acosh: { absolute: NEAR_ZERO, domain: upTo(2 ** 63) },
  acospi: {},
  asin: { ulps: [4096] },
  // Below zero, x + sqrt(x² + 1) cancels.
  asinh: {
    absolute: [
      (a) => a < 0 ? 2 ** -19 * (1 + a * a) : 2 ** -20,
      "a < 0 ? 0x1p-19 * (1.0 + a * a) : 0x1p-20",
    ],
    domain: [(a) => a >= -256 && a <= 2 ** 63, "a >= -256 && a <= 0x1p63"],
  },
  asinpi: {},
  atan: { ulps: [4096] },
  atan2: { domain: QUOTIENT },
  atan2pi: { domain: QUOTIENT },
  atanh: {},
  atanpi: {},
  cbrt: {},
  cos: { ...WAVE, domain: upTo(Math.PI) },
  cosh: { domain: upTo(88) },
  cospi: { ...WAVE, domain: upTo(1) },
  divide: { ulps: [2.5, 3], domain: QUOTIENT },
  exp: EXPONENTIAL,
  exp10: {},
  exp2: EXPONENTIAL,
  expm1: { absolute: NEAR_ZERO },
  log: LOGARITHM,
  log10: LOGARITHM,
  log1p: { absolute: NEAR_ZERO },
  log2: LOGARITHM,
  pow: POWER,
  pown: POWER,
  powr: POWER,
  reciprocal: { ulps: [2.5, 3], domain: [(a) => isModerate(a, 126), moderate("a", 126)] },
  rootn: {},
  sin: { ...WAVE, domain: upTo(Math.PI) },
  sinh: { domain: upTo(88) },
  sinpi: { ...WAVE, domain: upTo(1) },
  tan: tangent(Math.PI),
  // Beyond this the derived form divides numbers that are too large for a relaxed division.
  tanh: { domain: upTo(42) },
  tanpi: tangent(1),
};

const { float } = TYPES;

const OPTIONS: Pick<MathFunction, "flags" | "requires" | "flushes"> = {
  flags: (device) => `-cl-fast-relaxed-math ${languageFlag(device)}`,
  requires: (device: Device) =>
    !languageFlag(device) && "relaxed math has no limits before OpenCL C 2.0",
  flushes: true,
};

const RELAXED_IN_C = `
  static float relaxed(double result, real truth, double ulps, double absolute) {
    double ulp = two_to(unit_of(truth));
    if (truth.high != 0 && ulps * ulp >= absolute) return within(result, truth, ulps);
    return fabs(result - approximate(truth)) / max(absolute, ulps * ulp);
  }

  // \`t\` is the true result, which the other arguments may read.
  #define RELAXED(result, truth_of, domain, ulps, absolute) \\
    (truth = truth_of, t = approximate(truth), \\
     isfinite(a) && fabs(t) <= FLT_MAX && (domain) ? relaxed(result, truth, ulps, absolute) : 0)`;

function relaxed(name: string, tolerance: RelaxedTolerance): MathFunction {
  const { moreUlps = constant(0), absolute: distance = constant(0) } = tolerance;
  const { ulps: [full, embedded = full] = [8192], domain = upTo(float.max) } = tolerance;
  const entry = APPROXIMATIONS[name] ?? DIVISIONS[name];
  const hasSecond = entry.signature.includes(",");
  return {
    ...OPTIONS,
    signature: entry.signature,
    ...name in DIVISIONS && { code: DIVISIONS[name].code },
    inputs: entry.inputs,
    expected(values, _, traits): Expectation {
      const [a, b] = values;
      const truth = entry.reference(...values);
      const t = typeof truth === "number" ? truth : approximate(truth);
      const isFinite = [...values, t].every((value) => Math.abs(value) <= float.max);
      if (!isFinite || !domain[0](a, b, t)) return anything;
      const inUlps = (traits.embedded ? embedded : full) + moreUlps[0](a, b, t);
      const farthest = distance[0](a, b, t);
      // A real zero, unlike a plain one, leaves the sign free.
      const value = asReal(truth);
      return farthest > inUlps * ulpSize(float, value)
        ? absolute(value, farthest)
        : ulps(value, inUlps);
    },
    screen(type, traits): Screen {
      const isSpecified = hasSecond ? `isfinite((float)b) && (${domain[1]})` : domain[1];
      const inUlps = `${traits.embedded ? embedded : full} + ${moreUlps[1]}`;
      const share = `RELAXED(r, ${truthInC(name, entry, type)},
      ${isSpecified}, ${inUlps}, ${distance[1]})`;
      return floatScreen(type, true, {
        share,
        locals: "real truth; double t;",
        definitions: RELAXED_IN_C,
      });
    },
  };
}

const multiplyAdd: MathFunction = {
  ...OPERATORS.mad,
  ...OPTIONS,
  code: "a * b + c",
  expected(values, _, traits): Expectation {
    const [x, y, z] = values;
    const isFinite = [x, y, z, x * y, x * y + z].every((each) => Math.abs(each) <= float.max);
    if (!isFinite) return anything;
    const expectation = fusedOrNot(values, traits, true);
    const options = expectation.rule === "oneOf" ? expectation.options : [expectation];
    const mayBeZero = options.some((option) => bestResult(option, float) === 0);
    return mayBeZero ? oneOf(expectation, anyZero) : expectation;
  },
  screen: (type) =>
    floatScreen(type, true, {
      share: `fabs((double)a * b) <= FLT_MAX && fabs((double)a * b + c) <= FLT_MAX &&
      !(r == 0 && (float)((double)a * b) == -c) && ${FUSED_OR_NOT_IN_C}`,
      approximate: true,
    }),
};

const singles = Object.fromEntries(
  Object.entries(TOLERANCES).map(([name, tolerance]) => [name, relaxed(name, tolerance)]),
);

export const RELAXED: MathTable = {
  ...singles,
  sincos: sincos(singles.sin, singles.cos),
  multiply_add: multiplyAdd,
};
