/** Known bugs of PoCL's built-in arithmetic. */
import { type FloatType, isSubnormal, TYPES } from "../../kit/numbers/types.ts";
import { openclC } from "../../kit/specification.ts";
import type { Bug } from "../bug.ts";
import {
  EDGE_CASES,
  NORMALIZED_NAN,
  SIGN_AT_POLES,
  ULP_LIMITS,
  ZERO_OF_FRACT,
  ZERO_OF_HALF_TURNS,
} from "../common.ts";
import { isPowerOfTwo } from "../conditions.ts";
import { floatResult, hangs, integerResult, is, isWithin, isWrongZero } from "../symptoms.ts";
import { OLDER } from "./releases.ts";

const LARGE_ANGLE = 2 ** 23;

export const MATH: Bug[] = [
  {
    // All lanes go through the reduction for large angles (libclc/sincos_helpers_fp32.cl).
    id: "pocl-sin-small-lanes",
    cases: "math/{sin,cos,tan}/float/width={2,3,4,8,16}",
    sometimes: "math/{sin,cos,tan,sincos,half_sin,half_cos,half_tan}/{float,relaxed}",
    symptom: floatResult({
      when: ({ inputs: [x], vector }) =>
        Math.abs(x) < LARGE_ANGLE && vector().some((lane) => !(Math.abs(lane) < LARGE_ANGLE)),
      gives: ({ expected, actual }) => Math.abs(Math.atan(actual) - Math.atan(expected)) < 2 ** -5,
    }),
    cause:
      "sin, cos and tan of a float vector are wrong in its small lanes if another lane is 2^23 or more",
    rule: "the error limit holds for each lane, whatever the other lanes are",
    link: ULP_LIMITS,
    workaround: "call the scalar functions, or reduce large angles first",
  },
  {
    id: "pocl-pow-special-base",
    sometimes: "math/{pow,pown,powr,rootn}/double",
    symptom: floatResult({
      when: ({ width, vector }) =>
        width >= 8 && vector().some((x) => isSubnormal(TYPES.double, x) || !Number.isFinite(x)),
    }),
    cause:
      "pow, pown, powr and rootn of double8 and double16 are wrong, in other lanes too, if a base is subnormal, infinite or a NaN",
    rule: "the error limit of the power functions is 16 ulp",
    link: ULP_LIMITS,
    seenOn: OLDER,
  },
  {
    id: "pocl-fmod-hangs",
    sometimes: "math/{fmod,remainder,remquo}/double/{width=8,width=16,sweep}",
    symptom: hangs,
    control: "math/{fmod,remainder,remquo}/double/width=1",
    cause: "fmod, remainder and remquo of double8 and double16 never return for some inputs",
    rule: "fmod, remainder and remquo have a result for every input",
    link: openclC("math-functions"),
    workaround: "use vectors of at most four doubles",
    seenOn: OLDER,
  },
  {
    id: "pocl-frexp-of-zero",
    sometimes: "math/frexp/double",
    symptom: floatResult({
      when: ({ inputs: [x], width, output }) => width >= 8 && x === 0 && output === 1,
      gives: ({ actual }) => Number(actual) < -1000,
    }),
    cause: "frexp of double8 and double16 gives a zero a large negative exponent",
    rule: "frexp of a zero must store an exponent of 0",
    link: EDGE_CASES,
    seenOn: OLDER,
  },
  { id: "pocl-zero-of-half-turns", ...ZERO_OF_HALF_TURNS },
  { id: "pocl-zero-of-fract", ...ZERO_OF_FRACT },
  { id: "pocl-lgamma-sign-at-poles", ...SIGN_AT_POLES },
  {
    id: "pocl-atanpi-zero",
    cases: "math/atanpi/double",
    symptom: floatResult({
      when: ({ inputs: [x] }) => Object.is(x, -0),
      gives: isWrongZero,
    }),
    cause: "atanpi(-0) is +0 for doubles (libclc/atanpi_fp64.cl)",
    rule: "atanpi(-0) must be -0",
    link: EDGE_CASES,
  },
  {
    id: "pocl-sinh-nan",
    cases: "math/{sinh,cosh}/double",
    symptom: floatResult({
      when: ({ inputs: [x] }) => Math.floor(Math.abs(x)) === 710,
      gives: ({ actual }) => Number.isNaN(actual),
    }),
    cause: "sinh and cosh of doubles give a NaN just before they overflow",
    rule: "the error limit of sinh and cosh is 4 ulp",
    link: ULP_LIMITS,
  },
  {
    id: "pocl-exp-double",
    cases: "math/exp/double",
    symptom: floatResult({ when: ({ inputs: [x] }) => x > 709.78, gives: is(Infinity) }),
    cause: "exp of doubles overflows too early",
    rule: "the error limit of exp is 3 ulp",
    link: ULP_LIMITS,
  },
  {
    // Its inputs are so rare that only a sweep meets them. So are those of the next.
    id: "pocl-exp-rare-errors",
    sometimes: "math/exp/double/sweep",
    symptom: floatResult({ gives: isWithin(3.1) }),
    control: "math/exp/double/width=1",
    cause: "exp of doubles is off by a little over 3 ulp for a few inputs",
    rule: "the error limit of exp is 3 ulp",
    link: ULP_LIMITS,
  },
  {
    id: "pocl-log1p",
    cases: "math/log1p/float/sweep",
    symptom: floatResult({ gives: isWithin(2.1) }),
    control: "math/log1p/float/width=1",
    cause: "log1p is off by a little over 2 ulp for a few inputs",
    rule: "the error limit of log1p is 2 ulp",
    link: ULP_LIMITS,
  },
  {
    id: "pocl-tanh-of-infinity",
    cases: "math/tanh/float",
    symptom: floatResult({
      when: ({ inputs: [x] }) => Math.abs(x) === Infinity,
      gives: ({ actual }) => Math.abs(actual) === 1 - 2 ** -24,
    }),
    cause: "tanh(±∞) is one ulp short of ±1 (libclc/tanh_fp32.cl)",
    rule: "tanh(±∞) must be exactly ±1",
    link: EDGE_CASES,
  },
  {
    id: "pocl-tgamma-underflow",
    cases: "math/tgamma/{float,double}",
    symptom: floatResult({
      when: ({ inputs: [x], type }) => x < (type === TYPES.float ? -34 : -169),
      gives: ({ type, expected, actual }) =>
        Math.abs(actual - expected) < (type as FloatType).minNormal,
    }),
    cause: "tgamma of large negative numbers loses precision by an intermediate underflow",
    rule:
      "the error limit of tgamma is 16 ulp, for subnormal results too if the device claims them",
    link: ULP_LIMITS,
  },
  {
    id: "pocl-ldexp-rounds-twice",
    sometimes: "math/ldexp/{float,double}",
    symptom: floatResult({
      when: ({ type, expected }) => Math.abs(expected) <= (type as FloatType).minNormal,
      gives: isWithin(1),
    }),
    control: "math/multiply/{float,double}",
    cause: "ldexp scales in steps, and so rounds a subnormal result twice",
    rule: "ldexp must be correctly rounded",
    link: ULP_LIMITS,
  },
  {
    // The quiet bit is the lowest that is checked.
    id: "pocl-signalling-nan",
    cases: "math/nan/{float,double}",
    symptom: integerResult({
      gives: ({ expected, actual }) => actual === (expected & expected - 1n),
    }),
    control: "math/sqrt/{float,double}",
    cause: "nan does not set the quiet bit (nan.cl)",
    rule: "nan must return a quiet NaN",
    link: openclC("math-functions"),
  },
  {
    id: "pocl-relaxed-division",
    sometimes: "math/{divide,reciprocal}/relaxed",
    symptom: floatResult({
      when: ({ inputs }) => !isPowerOfTwo(inputs.at(-1)!),
      gives: isWithin(4),
    }),
    cause: "relaxed division takes one Newton step from an estimate, and is off by up to 4 ulp",
    rule: "the error limit of relaxed division is 2.5 ulp",
    link: openclC("table-float-ulp-relaxed"),
  },
  { id: "pocl-normalize-nan", ...NORMALIZED_NAN },
];
