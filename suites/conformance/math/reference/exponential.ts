/** Exponentials, logarithms, powers and hyperbolic functions. */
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
import { LN10, LN2 } from "../../../kit/numbers/constants.ts";
import { approximate, asReal, type Real, real } from "../../../kit/numbers/real.ts";
import { isNegative } from "../../../kit/numbers/types.ts";
import { INVERSE_FACTORIALS, odd, type Reference, withSign } from "./common.ts";

/** The coefficients of `(e^x - 1) / x`. */
export const EXPONENTIAL_SERIES: readonly Real[] = INVERSE_FACTORIALS.slice(1, 21);
/** The series holds for arguments up to this size. */
const SERIES_REACH = 0.4;
/** `e^x` is far outside every type from here on. */
const FARTHEST = 10_000;

const series = (x: Finite): Real => multiply(x, polynomial(x, EXPONENTIAL_SERIES));

/** `e^x`. */
export function exponential(x: Finite): Real {
  const near = approximate(asReal(x));
  if (Math.abs(near) > FARTHEST) return real(1, 0, Math.sign(near) * FARTHEST);
  const twos = Math.round(near / Math.LN2);
  return shift(add(1, series(subtract(x, multiply(twos, LN2)))), twos);
}

function exponentialMinusOne(x: Finite): Real {
  return Math.abs(approximate(asReal(x))) < SERIES_REACH ? series(x) : subtract(exponential(x), 1);
}

/** `ln(1 + x)`. One step of Newton's method doubles the bits of JavaScript's own. */
function logarithmOfOnePlus(x: Finite): Real {
  const guess = Math.log1p(approximate(asReal(x)));
  if (Math.abs(guess) > SERIES_REACH) return logarithm(add(1, x));
  const back = series(guess);
  return add(guess, divide(subtract(x, back), add(1, back)));
}

/** The natural logarithm of a positive number. */
export function logarithm(x: Finite): Real {
  const { high, exponent } = asReal(x);
  const twos = high > Math.SQRT2 ? exponent + 1 : exponent;
  return add(multiply(twos, LN2), logarithmOfOnePlus(subtract(shift(x, -twos), 1)));
}

const isPositive = (x: number): boolean => x > 0 && x < Infinity;

export const exp: Reference = (x) => isPositive(Math.abs(x)) ? exponential(x) : Math.exp(x);
export const exp2: Reference = (x) =>
  isPositive(Math.abs(x)) ? exponential(multiply(x, LN2)) : Math.exp(x);
/** The specification does not prescribe `exp10(0)`. */
export const exp10: Reference = (x) =>
  Number.isFinite(x) ? exponential(multiply(x, LN10)) : Math.exp(x);
export const expm1: Reference = (x) =>
  isPositive(Math.abs(x)) ? exponentialMinusOne(x) : Math.expm1(x);

const logarithmOver = (divisor: Finite): Reference => (x) =>
  isPositive(x) && x !== 1 ? divide(logarithm(x), divisor) : Math.log(x);
export const log: Reference = logarithmOver(1);
export const log2: Reference = logarithmOver(LN2);
export const log10: Reference = logarithmOver(LN10);
export const log1p: Reference = (x) =>
  isPositive(1 + x) && x !== 0 ? logarithmOfOnePlus(x) : Math.log1p(x);

export const sinh: Reference = odd(Infinity, (x) => {
  const less = exponentialMinusOne(x);
  return shift(add(less, divide(less, add(less, 1))), -1);
});
export const cosh: Reference = (x) => {
  if (!isPositive(Math.abs(x))) return Math.cosh(x);
  const less = exponentialMinusOne(Math.abs(x));
  return add(1, divide(multiply(less, less), shift(add(less, 1), 1)));
};
export const tanh: Reference = odd(1, (x) => {
  const less = exponentialMinusOne(shift(x, 1));
  return x < 1 ? divide(less, add(less, 2)) : subtract(1, divide(2, add(less, 2)));
});
export const asinh: Reference = odd(Infinity, (x) => {
  const square = multiply(x, x);
  return logarithmOfOnePlus(add(x, divide(square, add(1, squareRoot(add(1, square))))));
});
export const acosh: Reference = (x) => {
  if (!isPositive(x - 1)) return Math.acosh(x);
  const less = subtract(x, 1);
  return logarithmOfOnePlus(add(less, squareRoot(multiply(less, add(x, 1)))));
};
export const atanh: Reference = odd(
  NaN,
  (x) => x < 1 ? shift(logarithmOfOnePlus(divide(2 * x, subtract(1, x))), -1) : Math.atanh(x),
);

const isOdd = (x: number): boolean => Math.abs(x % 2) === 1;

export const pow: Reference = (x, y) => {
  if (x === 1 || (x === -1 && Math.abs(y) === Infinity)) return 1;
  // Apart from the line above, JavaScript's edge cases are those of C.
  if (!isPositive(Math.abs(x)) || !isPositive(Math.abs(y))) return x ** y;
  if (x < 0 && !Number.isInteger(y)) return NaN;
  const magnitude = exponential(multiply(y, logarithm(Math.abs(x))));
  return x < 0 && isOdd(y) ? negate(magnitude) : magnitude;
};
/** The specification does not prescribe `pown(1, n)`. */
export const pown: Reference = (x, n) => x === 1 && n !== 0 ? real(1) : pow(x, n);
export const powr: Reference = (x, y) => {
  const isUndefined = y === 0 ? !isPositive(x) : x === 1 && !Number.isFinite(y);
  return x < 0 || isUndefined ? NaN : pow(Math.abs(x), y);
};
export const rootn: Reference = (x, n) => {
  if (n === 0 || (x < 0 && !isOdd(n))) return NaN;
  const magnitude = isPositive(Math.abs(x))
    ? exponential(divide(logarithm(Math.abs(x)), n))
    : Math.abs(x) ** n;
  return withSign(isNegative(x) && isOdd(n), magnitude);
};
export const cbrt: Reference = (x) => rootn(x, 3);
export const sqrt: Reference = (x) => isPositive(x) ? squareRoot(x) : Math.sqrt(x);
export const rsqrt: Reference = (x) => isPositive(x) ? divide(1, squareRoot(x)) : 1 / Math.sqrt(x);
export const hypot: Reference = (x, y) =>
  isPositive(Math.abs(x)) && isPositive(Math.abs(y))
    ? squareRoot(add(multiply(x, x), multiply(y, y)))
    : Math.hypot(x, y);
