/** Real numbers with twice a double's precision and any exponent, and how they round. */
import type { FloatType } from "./types.ts";

/** The number `(high + low) × 2^exponent`. `high` is 0, or from 1 up to 2 in magnitude. */
export interface Real {
  /** The nearest double to `high + low`. */
  readonly high: number;
  /** The rest. It is 0 only if `high` is exact. */
  readonly low: number;
  /** A whole number. */
  readonly exponent: number;
}

/** A rounding mode, as the suffix that OpenCL C gives it. */
export type Rounding = "rte" | "rtz" | "rtp" | "rtn";

/** All of them. */
export const ROUNDINGS: readonly Rounding[] = ["rte", "rtz", "rtp", "rtn"];

const double = new Float64Array(1);
const words = new Uint32Array(double.buffer);

/** 2 to a whole power, from -1022 to 1023. */
export function twoTo(exponent: number): number {
  words[0] = 0;
  words[1] = (exponent + 1023) << 20;
  return double[0];
}

/** `value × 2^exponent`. It is exact unless the result is subnormal or overflows. */
export function scaled(value: number, exponent: number): number {
  if (Math.abs(exponent) <= 1000) return value * twoTo(exponent);
  const step = Math.sign(exponent) * 1000;
  return scaled(value * twoTo(step), Math.max(-2000, Math.min(2000, exponent - step)));
}

/** The whole part of the binary logarithm of a finite number's magnitude, which must not be 0. */
export function floorLog2(value: number): number {
  double[0] = value;
  const biased = (words[1] >>> 20) & 0x7ff;
  return biased > 0 ? biased - 1023 : floorLog2(value * twoTo(64)) - 64;
}

/** A finite `(high + low) × 2^exponent`, where `low` is at most half an ulp of `high`. */
export function real(high: number, low: number = 0, exponent: number = 0): Real {
  if (high === 0) return { high, low: 0, exponent: 0 };
  const own = floorLog2(high);
  return { high: scaled(high, -own), low: scaled(low, -own), exponent: exponent + own };
}

/** A finite number as a real one. */
export function asReal(value: number | Real): Real {
  return typeof value === "number" ? real(value) : value;
}

/** `integer × 2^exponent`. Bits past the first 100 are kept as one, so that it still rounds rightly. */
export function realOfInteger(integer: bigint, exponent: number = 0): Real {
  const magnitude = integer < 0n ? -integer : integer;
  const excess = Math.max(0, 4 * magnitude.toString(16).length - 100);
  const top = magnitude >> BigInt(excess);
  const kept = top << BigInt(excess) === magnitude ? top : top | 1n;
  const signed = integer < 0n ? -kept : kept;
  const high = Number(signed);
  return real(high, Number(signed - BigInt(high)), exponent + excess);
}

/** A finite number as `integer × 2^exponent`. */
export function asInteger(value: number): { integer: bigint; exponent: number } {
  const exponent = value === 0 ? 0 : floorLog2(value) - 52;
  return { integer: BigInt(scaled(value, -exponent)), exponent };
}

/** A double that is near a real number. */
export function approximate({ high, exponent }: Real): number {
  return scaled(high, exponent);
}

/** The exponent of the largest power of two that is not above a real number's magnitude. */
export function realFloorLog2({ high, low, exponent }: Real): number {
  if (high === 0) return -Infinity;
  return Math.abs(high) === 1 && high * low < 0 ? exponent - 1 : exponent;
}

/** The value of a type that a real number rounds to. */
export function roundTo(type: FloatType, value: Real, rounding: Rounding): number {
  if (value.high === 0) return value.high;
  const sign = Math.sign(value.high);
  const isOutward = rounding === (sign > 0 ? "rtp" : "rtn");
  const magnitude = realFloorLog2(value);
  if (magnitude > type.maxExponent) {
    return sign * (isOutward || rounding === "rte" ? Infinity : type.max);
  }
  const unit = Math.max(magnitude, type.minExponent) - type.precision + 1;
  // Far below the least value, all numbers round alike.
  const shift = Math.max(value.exponent - unit, -8);
  const high = sign * scaled(value.high, shift);
  const low = sign * scaled(value.low, shift);
  const whole = Number.isInteger(high) && low < 0 ? high - 1 : Math.floor(high);
  const pastHalf = (high - whole - 0.5) + low;
  const isRaised = rounding === "rte"
    ? pastHalf > 0 || (pastHalf === 0 && whole % 2 === 1)
    : isOutward && (high !== whole || low !== 0);
  return sign * type.round(scaled(whole + Number(isRaised), unit));
}

/** The whole number that a number rounds to. A zero keeps the sign. */
export function roundToWhole(value: number, rounding: Rounding): number {
  if (rounding === "rtz") return Math.trunc(value);
  if (rounding !== "rte") return rounding === "rtp" ? Math.ceil(value) : Math.floor(value);
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

/** The exponent of an ulp, as the specification defines it. At a power of two it is the smaller gap. */
function ulpExponent(type: FloatType, value: Real): number {
  const isPower = Math.abs(value.high) === 1 && value.low === 0;
  const binade = Math.min(realFloorLog2(value) - Number(isPower), type.maxExponent);
  return Math.max(binade, type.minExponent) - type.precision + 1;
}

/** The size of an ulp at a real number. */
export function ulpSize(type: FloatType, value: Real): number {
  return scaled(1, ulpExponent(type, value));
}

/** The distance from a result to a real number, in ulps. An infinity stands for the next power of two. */
export function errorInUlps(type: FloatType, actual: number, value: Real): number {
  const { high, low, exponent } = value;
  if (realFloorLog2(value) > type.maxExponent && actual === high * Infinity) return 0;
  const unit = ulpExponent(type, value);
  const result = Math.abs(actual) === Infinity
    ? scaled(Math.sign(actual), type.maxExponent + 1 - unit)
    : scaled(actual, -unit);
  const error = result - scaled(high, exponent - unit) - scaled(low, exponent - unit);
  return Number.isNaN(error) ? Infinity : Math.abs(error);
}

/** The distance from a result to a real number. */
export function absoluteError(actual: number, { high, low, exponent }: Real): number {
  const error = actual - scaled(high, exponent) - scaled(low, exponent);
  return Number.isNaN(error) ? Infinity : Math.abs(error);
}
