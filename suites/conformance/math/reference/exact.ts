/** The functions whose results are exact or correctly rounded. */
import * as arithmetic from "../../../kit/numbers/arithmetic.ts";
import { asInteger, floorLog2, real, roundToWhole, scaled } from "../../../kit/numbers/real.ts";
import { type FloatType, isNegative, neighbour } from "../../../kit/numbers/types.ts";
import type { Reference } from "./common.ts";

const isOrdinary = (x: number): boolean => Number.isFinite(x) && x !== 0;

export const copysign = (x: number, y: number): number => isNegative(x) === isNegative(y) ? x : -x;

export const add: Reference = (x, y) =>
  isOrdinary(x) && isOrdinary(y) && x !== -y ? arithmetic.add(x, y) : x + y;
export const subtract: Reference = (x, y) => add(x, -y);
export const multiply: Reference = (x, y) =>
  isOrdinary(x) && isOrdinary(y) ? arithmetic.multiply(x, y) : x * y;
export const divide: Reference = (x, y) =>
  isOrdinary(x) && isOrdinary(y) ? arithmetic.divide(x, y) : x / y;
export const reciprocal: Reference = (x) => divide(1, x);
export const fma: Reference = (x, y, z) => {
  if (!isOrdinary(x) || !isOrdinary(y)) return x * y + z;
  return Number.isFinite(z) ? arithmetic.fused(x, y, z) : z;
};
export const fdim: Reference = (x, y) => x <= y ? 0 : subtract(x, y);
export const ldexp: Reference = (x, power) => isOrdinary(x) ? real(x, 0, power) : x;

/** Ties go away from zero. */
export const round = (x: number): number => copysign(Math.round(Math.abs(x)), x);
export const rint = (x: number): number => roundToWhole(x, "rte");

/** The fractional part of `modf`. */
export const fraction = (x: number): number => Math.abs(x) === Infinity ? copysign(0, x) : x % 1;

/** The first result of `fract`, before it is held below 1. */
export const fract: Reference = (x) => isOrdinary(x) ? subtract(x, Math.floor(x)) : fraction(x);

export const logb = (x: number): number => isOrdinary(x) ? floorLog2(x) : Math.log2(Math.abs(x));

export function frexp(x: number): { mantissa: number; exponent: number } {
  const exponent = isOrdinary(x) ? floorLog2(x) + 1 : 0;
  return { mantissa: scaled(x, -exponent), exponent };
}

export function nextafter(type: FloatType, x: number, y: number): number {
  if (x === y || Number.isNaN(y)) return y;
  if (x === 0) return copysign(type.least, y);
  return Number.isNaN(x) ? x : neighbour(type, x, y > x ? 1 : -1);
}

/** The remainder after the nearest quotient, and the last seven bits of that, with its sign. */
export function remquo(x: number, y: number): { remainder: number; quotient: number } {
  if (!isOrdinary(x) || !isOrdinary(y)) return { remainder: x % y, quotient: 0 };
  const a = asInteger(Math.abs(x));
  const b = asInteger(Math.abs(y));
  const exponent = Math.min(a.exponent, b.exponent);
  const whole = (a.integer << BigInt(a.exponent - exponent)) /
    (b.integer << BigInt(b.exponent - exponent));
  // JavaScript's % is exact, and so is the difference where it is the smaller of the two.
  const below = Math.abs(x % y);
  const above = Math.abs(y) - below;
  const isRaised = above < below || (above === below && whole % 2n === 1n);
  const quotient = Number((isRaised ? whole + 1n : whole) % 128n);
  return {
    remainder: Math.sign(x) * (isRaised ? -above : below),
    quotient: x < 0 === y < 0 ? quotient : 0 - quotient,
  };
}
