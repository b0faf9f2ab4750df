/** Trigonometric functions and their inverses, in radians and in half turns. */
import {
  add,
  divide,
  type Finite,
  multiply,
  negate,
  polynomial,
  shift,
  squareRoot,
  subtract,
} from "../../../kit/numbers/arithmetic.ts";
import { FRACTION_BITS, PI, TWO_OVER_PI } from "../../../kit/numbers/constants.ts";
import {
  approximate,
  asInteger,
  asReal,
  type Real,
  real,
  realOfInteger,
} from "../../../kit/numbers/real.ts";
import { isNegative } from "../../../kit/numbers/types.ts";
import { INVERSE_FACTORIALS, odd, type Reference, type Truth, withSign } from "./common.ts";

/** The coefficients of `sin(x) / x` and of `cos(x)`, as polynomials in `-x²`. */
export const SINE_SERIES: readonly Real[] = INVERSE_FACTORIALS.filter((_, n) => n % 2 === 1);
export const COSINE_SERIES: readonly Real[] = INVERSE_FACTORIALS.filter((_, n) => n % 2 === 0);

/** No double is nearer than 2^-62 to a multiple of π/2, so these bits leave over 100. */
const KEPT_BITS = 192;

/**
 * An angle as a number of quarter turns, and a remainder of at most an eighth of a turn, in
 * radians.
 */
interface Angle {
  quarters: number;
  rest: Real;
}

function ofRadians(x: number): Angle {
  if (x < 0.75) return { quarters: 0, rest: real(x) };
  const { integer, exponent } = asInteger(x);
  const turns = integer * TWO_OVER_PI >> BigInt(FRACTION_BITS - KEPT_BITS - exponent);
  const fraction = BigInt.asIntN(KEPT_BITS, turns);
  return {
    quarters: Number((turns - fraction) >> BigInt(KEPT_BITS) & 3n),
    rest: multiply(realOfInteger(fraction, -KEPT_BITS - 1), PI),
  };
}

function ofHalfTurns(x: number): Angle {
  const quarters = Math.round(2 * (x % 2));
  return { quarters, rest: multiply(x % 2 - quarters / 2, PI) };
}

function sine({ quarters, rest }: Angle): Real {
  const square = negate(multiply(rest, rest));
  const value = quarters & 1
    ? polynomial(square, COSINE_SERIES)
    : multiply(rest, polynomial(square, SINE_SERIES));
  return quarters & 2 ? negate(value) : value;
}

const cosine = ({ quarters, rest }: Angle): Real => sine({ quarters: quarters + 1, rest });
const tangent = (angle: Angle): Real => divide(sine(angle), cosine(angle));

export const sin: Reference = odd(NaN, (x) => sine(ofRadians(x)));
export const tan: Reference = odd(NaN, (x) => tangent(ofRadians(x)));
export const cos: Reference = (x) =>
  x === 0 || !Number.isFinite(x) ? Math.cos(x) : cosine(ofRadians(Math.abs(x)));

export const sinpi: Reference = odd(NaN, (x) => x % 1 === 0 ? 0 : sine(ofHalfTurns(x)));
export const cospi: Reference = (x) => {
  if (x === 0 || !Number.isFinite(x)) return Math.cos(x);
  return Math.abs(x % 1) === 0.5 ? 0 : cosine(ofHalfTurns(Math.abs(x)));
};
export const tanpi: Reference = odd(
  NaN,
  (x) => x % 0.5 === 0 ? [0, Infinity, -0, -Infinity][2 * (x % 2)] : tangent(ofHalfTurns(x)),
);

/** atan2 for y > 0: Math.atan2's result, refined by one correction step. */
function angleOf(y: Finite, x: Finite): Real {
  const size = Math.max(asReal(y).exponent, asReal(x).exponent);
  const guess = Math.atan2(approximate(shift(y, -size)), approximate(shift(x, -size)));
  const angle = ofRadians(guess);
  const s = sine(angle);
  const c = cosine(angle);
  const across = subtract(multiply(y, c), multiply(x, s));
  return add(guess, divide(across, add(multiply(x, c), multiply(y, s))));
}

/** The other leg of a right triangle whose hypotenuse is 1. */
const otherLeg = (x: number): Real => squareRoot(multiply(subtract(1, x), add(1, x)));

/** Whether `atan2` is a whole number of eighths of a turn for want of finite, non-zero arguments. */
const isOnAnAxis = (y: number, x: number): boolean =>
  y === 0 || x === 0 || !Number.isFinite(y) || !Number.isFinite(x);
const halfTurnsOnAnAxis = (y: number, x: number): number =>
  Math.round(4 * Math.atan2(y, x) / Math.PI) / 4;

export const atan2: Reference = (y, x) => {
  if (!isOnAnAxis(y, x)) return withSign(isNegative(y), angleOf(Math.abs(y), x));
  const halfTurns = halfTurnsOnAnAxis(y, x);
  return halfTurns ? multiply(halfTurns, PI) : halfTurns;
};
export const atan: Reference = (x) => atan2(x, 1);
export const asin: Reference = odd(NaN, (x) => x > 1 ? NaN : angleOf(x, otherLeg(x)));
export const acos: Reference = (x) => {
  if (x === -1) return PI;
  return Math.abs(x) < 1 ? angleOf(otherLeg(x), x) : Math.acos(x);
};

const inHalfTurns = (angle: Truth): Truth => typeof angle === "number" ? angle : divide(angle, PI);

export const asinpi: Reference = (x) => inHalfTurns(asin(x));
export const acospi: Reference = (x) => inHalfTurns(acos(x));
export const atan2pi: Reference = (y, x) =>
  isOnAnAxis(y, x) ? halfTurnsOnAnAxis(y, x) : inHalfTurns(atan2(y, x));
export const atanpi: Reference = (x) => atan2pi(x, 1);
