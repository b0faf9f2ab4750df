/** OpenCL C, "Conversion Rules": the one table of how a channel's bits and a colour's value relate. */
import { CL } from "../../../ffi/mod.ts";
import type { Random } from "../../../runner/mod.ts";
import { anyMagnitude, bothSigns } from "../../kit/numbers/inputs.ts";
import { asReal, floorLog2, roundTo, twoTo } from "../../kit/numbers/real.ts";
import { type FloatType, isSubnormal, TYPES } from "../../kit/numbers/types.ts";

/** The suffix of the read and write functions that a channel takes. */
export type Family = "f" | "i" | "ui";

/** How a value is read: as a float or a half, and within a given number of ulps if the channel is normalised. */
export interface Precision {
  type: FloatType;
  ulps: number;
}

/** One kind of channel. A code is its bits, as an unsigned number. */
export interface Channel {
  bits: number;
  family: Family;
  /** The value that a code stands for. */
  decode(code: number): number;
  /** The preferred code for a value. */
  encode(value: number): number;
  /** Whether a code may be read as a value. */
  reads(code: number, value: number, precision: Precision): boolean;
  /** Whether a value may be stored as a code. */
  stores(value: number, code: number): boolean;
  /** A seeded value within its range, which need not have a code of its own. */
  ordinary(random: Random): number;
  /** The least and the largest finite value that it holds. */
  range: readonly [number, number];
  /** Values at and beyond the ends of its range. */
  extremes: readonly number[];
}

const clamp = (value: number, low: number, high: number): number =>
  Math.min(high, Math.max(low, value));
/** The value of a code in two's complement. */
export const signExtended = (code: number, bits: number): number => code << 32 - bits >> 32 - bits;
const lowBits = (value: number, bits: number): number => value << 32 - bits >>> 32 - bits;

/** How far a stored code may be from the unrounded one. */
const ROUNDING = 0.6;

const BEYOND_ONE = bothSigns([0, 2 ** -30, 1, 1 + 2 ** -10, 2, 70000, 2 ** 100, Infinity]);

function normalized(bits: number, signed: boolean): Channel {
  const scale = 2 ** (signed ? bits - 1 : bits) - 1;
  const least = signed ? -1 : 0;
  const decode = (code: number): number =>
    Math.max(least, (signed ? signExtended(code, bits) : code) / scale);
  const saturated = (value: number): number => clamp(value || 0, least, 1);
  return {
    bits,
    family: "f",
    decode,
    encode: (value) => lowBits(Math.round(saturated(value) * scale), bits),
    reads(code, value, { type, ulps }): boolean {
      const exact = decode(code);
      if (Number.isInteger(exact)) return value === exact;
      const ulp = twoTo(Math.max(floorLog2(exact), type.minExponent) - type.precision + 1);
      const isFlushed = value === 0 && isSubnormal(type, exact);
      return isFlushed || Math.abs(value - exact) <= ulps * ulp;
    },
    // Both codes that stand for -1 will do.
    stores: (value, code) => Math.abs(decode(code) - saturated(value)) * scale <= ROUNDING,
    ordinary: (random) => Math.fround(least + random.float() * (1 - least)),
    range: [least, 1],
    extremes: BEYOND_ONE,
  };
}

/** The specification bounds no conversion of these, so either code beside a value will do. */
function coarse(bits: number): Channel {
  const base = normalized(bits, false);
  const steps = (value: number, code: number): number => Math.abs(value * (2 ** bits - 1) - code);
  return {
    ...base,
    reads: (code, value) => steps(value, code) <= 0.5,
    stores: (value, code) => steps(clamp(value || 0, 0, 1), code) < 1,
  };
}

/** A linear value on the sRGB scale, from 0 to 255. */
function toSrgb(value: number): number {
  return 255 * (value < 0.0031308 ? 12.92 * value : 1.055 * value ** (1 / 2.4) - 0.055);
}

/** Red, green or blue in an sRGB image. */
export const SRGB: Channel = {
  ...normalized(8, false),
  decode: (code) =>
    code <= 0.04045 * 255 ? code / 255 / 12.92 : ((code / 255 + 0.055) / 1.055) ** 2.4,
  encode: (value) => Math.round(toSrgb(clamp(value || 0, 0, 1))),
  reads: (code, value) => Math.abs(toSrgb(value) - code) <= 0.5,
  stores: (value, code) => Math.abs(toSrgb(clamp(value || 0, 0, 1)) - code) <= ROUNDING,
};

function integer(bits: number, signed: boolean): Channel {
  const min = signed ? -(2 ** (bits - 1)) : 0;
  const max = min + 2 ** bits - 1;
  const decode = (code: number): number => signed ? signExtended(code, bits) : code;
  const [lowest, highest] = signed ? [-(2 ** 31), 2 ** 31 - 1] : [0, 2 ** 32 - 1];
  return {
    bits,
    family: signed ? "i" : "ui",
    decode,
    encode: (value) => lowBits(clamp(value, min, max), bits),
    reads: (code, value) => value === decode(code),
    stores: (value, code) => decode(code) === clamp(value, min, max),
    ordinary: (random) => random.integer(min, max),
    range: [min, max],
    extremes: [lowest, min - 1, min, max, max + 1, 2 ** 16 + 1, 2 ** 31, highest]
      .map((value) => clamp(value, lowest, highest)),
  };
}

function floating(type: FloatType, values: Float16Array | Float32Array): Channel {
  const codes = new (type.bytes === 2 ? Uint16Array : Uint32Array)(values.buffer as ArrayBuffer);
  function decode(code: number): number {
    codes[0] = code;
    return values[0];
  }
  const isKept = (value: number, kept: number, narrowest: FloatType): boolean =>
    Object.is(kept, value) || (kept === 0 && isSubnormal(narrowest, value));
  const truncated = (value: number): number =>
    value !== 0 && Number.isFinite(value) ? roundTo(type, asReal(value), "rtz") : value;
  return {
    bits: type.bits,
    family: "f",
    decode,
    encode(value): number {
      values[0] = value;
      return codes[0];
    },
    reads: (code, value, precision) => isKept(decode(code), value, precision.type),
    stores: (value, code) =>
      isKept(type.round(value), decode(code), type) || isKept(truncated(value), decode(code), type),
    ordinary: (random) => anyMagnitude(TYPES.float, random, type.minExponent, type.maxExponent - 1),
    range: [-type.max, type.max],
    extremes: bothSigns([0, 3 * type.least, type.minNormal, type.max, 2 ** 100, Infinity]),
  };
}

/** The data types that give each channel a word of its own. */
export const CHANNELS: Readonly<Record<number, Channel | undefined>> = {
  [CL.UNORM_INT8]: normalized(8, false),
  [CL.UNORM_INT16]: normalized(16, false),
  [CL.SNORM_INT8]: normalized(8, true),
  [CL.SNORM_INT16]: normalized(16, true),
  [CL.UNSIGNED_INT8]: integer(8, false),
  [CL.UNSIGNED_INT16]: integer(16, false),
  [CL.UNSIGNED_INT32]: integer(32, false),
  [CL.SIGNED_INT8]: integer(8, true),
  [CL.SIGNED_INT16]: integer(16, true),
  [CL.SIGNED_INT32]: integer(32, true),
  [CL.HALF_FLOAT]: floating(TYPES.half, new Float16Array(1)),
  [CL.FLOAT]: floating(TYPES.float, new Float32Array(1)),
};

/** The data types that pack a pixel into one word, from its highest used bit down. */
export const PACKED_CHANNELS: Readonly<Record<number, readonly Channel[] | undefined>> = {
  [CL.UNORM_SHORT_565]: [5, 6, 5].map(coarse),
  [CL.UNORM_SHORT_555]: [5, 5, 5].map(coarse),
  [CL.UNORM_INT_101010]: [10, 10, 10].map((bits) => normalized(bits, false)),
  [CL.UNORM_INT_101010_2]: [10, 10, 10, 2].map((bits) => normalized(bits, false)),
};
