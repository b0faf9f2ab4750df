/** Conversions to and from half precision, in integer arithmetic. */

/** To nearest even, toward zero, toward +∞, toward −∞. */
export type Rounding = "rte" | "rtz" | "rtp" | "rtn";

/** A type that halves are stored from. Its bits are given as a high word and, for double, a low one. */
export interface Format {
  name: "float" | "double";
  bytes: number;
  /** Bits of the fraction that lie in the high word. */
  fraction: number;
  bias: number;
}

export const FLOAT: Format = { name: "float", bytes: 4, fraction: 23, bias: 127 };
export const DOUBLE: Format = { name: "double", bytes: 8, fraction: 20, bias: 1023 };

export const SIGN = 0x8000;
export const INFINITY = 0x7c00;
export const QUIET_NAN = 0x7e00;
const LEAST_NORMAL = 0x0400;

export function isNaNHalf(half: number): boolean {
  return (half & ~SIGN) > INFINITY;
}

export function isSubnormalHalf(half: number): boolean {
  return (half & ~SIGN) > 0 && (half & ~SIGN) < LEAST_NORMAL;
}

/** The correctly rounded half. Every NaN gives the quiet one. */
export function toHalf(format: Format, high: number, low: number, rounding: Rounding): number {
  const { fraction, bias } = format;
  const sign = (high >>> 16) & SIGN;
  const field = (high & 0x7fffffff) >>> fraction;
  const bits = high & ((1 << fraction) - 1);
  if (field === 2 * bias + 1) return sign | (bits || low ? QUIET_NAN : INFINITY);

  const outward = rounding === (sign ? "rtn" : "rtp");
  const exponent = Math.max(field, 1) - bias;
  if (exponent > 15) return sign | (outward || rounding === "rte" ? INFINITY : INFINITY - 1);

  const significand = field ? bits | (1 << fraction) : bits;
  const dropped = Math.min(fraction - 10 + Math.max(0, -14 - exponent), 29);
  const kept = significand >>> dropped;
  // Twice the remainder, with the low word as a sticky bit below it.
  const rest = 2 * (significand & ((1 << dropped) - 1)) + (low ? 1 : 0);
  const tie = 1 << dropped;
  const up = rounding === "rte"
    ? rest > tie || (rest === tie && kept % 2 === 1)
    : outward && rest > 0;
  // The leading bit adds one to the exponent field, and so does a carry out of the fraction.
  return sign | (((Math.max(exponent, -14) + 14) << 10) + kept + (up ? 1 : 0));
}

/** The high word of `significand` × 2^`exponent`, for a significand of at most 12 bits. */
export function encode({ fraction, bias }: Format, significand: number, exponent: number): number {
  if (significand === 0) return 0;
  const top = 31 - Math.clz32(significand);
  return ((exponent + top + bias - 1) << fraction) + (significand << (fraction - top));
}

/** A half's magnitude as significand × 2^exponent. Infinity counts as 2^16, the next power. */
export function decode(half: number): { significand: number; exponent: number } {
  const field = (half & ~SIGN) >>> 10;
  return { significand: (half & 0x3ff) | (field ? 0x400 : 0), exponent: Math.max(field, 1) - 25 };
}

/** The bits of the float that equals a half. */
export function toFloat(half: number): number {
  const { significand, exponent } = decode(half);
  const special = (half & INFINITY) === INFINITY;
  const magnitude = special
    ? 0x7f800000 | ((half & 0x3ff) << 13)
    : encode(FLOAT, significand, exponent);
  return (((half & SIGN) << 16) | magnitude) >>> 0;
}

/** What a store must do. */
export interface Rules {
  format: Format;
  rounding: Rounding;
  /** The embedded profile may flush subnormal halves. */
  flushes: boolean;
}

/**
 * Whether a store may give zero, of either sign, in place of the rounded value. The spec leaves the
 * sign of a flushed zero undefined ("Edge Case Behavior in Flush To Zero Mode").
 */
export function mayFlush({ format, flushes }: Rules, high: number, low: number): boolean {
  const magnitude = high & 0x7fffffff;
  const leastNormal = flushes ? encode(format, 1, -14) : 1 << format.fraction;
  return magnitude < leastNormal && (magnitude !== 0 || low !== 0);
}

/** Whether `actual` is an allowed result of storing an input. */
export function accepts(rules: Rules, high: number, low: number, actual: number): boolean {
  const expected = toHalf(rules.format, high, low, rules.rounding);
  if (isNaNHalf(expected)) return isNaNHalf(actual);
  return actual === expected || ((actual & ~SIGN) === 0 && mayFlush(rules, high, low));
}
