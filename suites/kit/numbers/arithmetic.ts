/**
 * Arithmetic on real numbers, to about 104 bits. Nothing overflows or underflows, so a formula needs
 * no special case for huge or tiny arguments. Operands must be finite.
 */
import { asInteger, asReal, type Real, real, realOfInteger, twoTo } from "./real.ts";

/** An operand. */
export type Finite = number | Real;

/** A far smaller term is moved up to this power of two, where its sign still decides a rounding. */
const FARTHEST_TERM = -400;

/** What `x + y` lost when it was rounded to `sum`. */
function lostInSum(x: number, y: number, sum: number): number {
  const part = sum - x;
  return (x - (sum - part)) + (y - part);
}

/** The first 26 bits of a number. The product of two such halves is exact. */
function upperHalf(x: number): number {
  const spread = x * (2 ** 27 + 1);
  return spread - (spread - x);
}

/** What `x × y` lost when it was rounded to `product`. */
function lostInProduct(x: number, y: number, product: number): number {
  const xUpper = upperHalf(x);
  const yUpper = upperHalf(y);
  const xLower = x - xUpper;
  const yLower = y - yUpper;
  return xUpper * yUpper - product + xUpper * yLower + xLower * yUpper + xLower * yLower;
}

function joined(first: number, second: number, exponent: number): Real {
  const high = first + second;
  return real(high, lostInSum(first, second, high), exponent);
}

/** `-x`. */
export function negate(x: Finite): Real {
  const { high, low, exponent } = asReal(x);
  return { high: -high, low: -low, exponent };
}

/** `x × 2^power`. */
export function shift(x: Finite, power: number): Real {
  const { high, low, exponent } = asReal(x);
  return real(high, low, exponent + power);
}

/** `x + y`. The sum of two numbers is exact enough to round rightly in every mode. */
export function add(x: Finite, y: Finite): Real {
  const a = asReal(x);
  const b = asReal(y);
  if (a.high === 0) return b.high === 0 ? real(a.high + b.high) : b;
  if (b.high === 0) return a;
  if (a.exponent < b.exponent) return add(b, a);
  const factor = twoTo(Math.max(b.exponent - a.exponent, FARTHEST_TERM));
  const sum = a.high + b.high * factor;
  return joined(sum, lostInSum(a.high, b.high * factor, sum) + a.low + b.low * factor, a.exponent);
}

/** `x - y`. */
export function subtract(x: Finite, y: Finite): Real {
  return add(x, negate(y));
}

/** `x × y`. The product of two numbers is exact. */
export function multiply(x: Finite, y: Finite): Real {
  const a = asReal(x);
  const b = asReal(y);
  const product = a.high * b.high;
  if (product === 0) return real(product);
  const rest = lostInProduct(a.high, b.high, product) + a.high * b.low + a.low * b.high;
  return joined(product, rest, a.exponent + b.exponent);
}

/** `x / y`, where `y` is not 0. */
export function divide(x: Finite, y: Finite): Real {
  const a = asReal(x);
  const b = asReal(y);
  const quotient = a.high / b.high;
  if (quotient === 0) return real(quotient);
  const back = quotient * b.high;
  const rest = a.high - back - lostInProduct(quotient, b.high, back) + a.low - quotient * b.low;
  return joined(quotient, rest / b.high, a.exponent - b.exponent);
}

/** The square root of `x`, which is not negative. */
export function squareRoot(x: Finite): Real {
  const { high, low, exponent } = asReal(x);
  if (high === 0) return real(high);
  const factor = exponent & 1 ? 2 : 1;
  const root = Math.sqrt(high * factor);
  const back = root * root;
  const rest = high * factor - back - lostInProduct(root, root, back) + low * factor;
  // Newton's step can land on a tie, which no root does, so it is taken a little short.
  return joined(root, rest / (2 * root) * (1 - 2 ** -52), exponent >> 1);
}

/** `x × y + z`, exact enough to round rightly in every mode. */
export function fused(x: number, y: number, z: number): Real {
  if (x === 0 || y === 0 || z === 0) return add(multiply(x, y), z);
  const [a, b, c] = [x, y, z].map(asInteger);
  const exponent = Math.min(a.exponent + b.exponent, c.exponent);
  const product = a.integer * b.integer << BigInt(a.exponent + b.exponent - exponent);
  return realOfInteger(product + (c.integer << BigInt(c.exponent - exponent)), exponent);
}

/** The polynomial whose coefficients are listed from the constant term up. */
export function polynomial(x: Finite, coefficients: readonly Real[]): Real {
  return coefficients.reduceRight((sum, coefficient) => add(multiply(sum, x), coefficient));
}
