/** Inputs for any scalar type: the edges at which implementations break, and seeded ones. */
import type { Random } from "../../../runner/mod.ts";
import { paintHost } from "../patterns/pattern.ts";
import { scaled } from "./real.ts";
import {
  type FloatType,
  fromBits,
  type IntegerType,
  neighbour,
  type ScalarType,
  toBits,
  TYPES,
  type Value,
} from "./types.ts";

/** Each value, and its negative. */
export function bothSigns(values: readonly number[]): number[] {
  return values.flatMap((value) => [value, -value]);
}

/** The nearest value of a type, and a given number of its neighbours on each side. */
export function around(type: FloatType, value: number, reach: number = 2): number[] {
  const centre = type.round(value);
  return Array.from({ length: 2 * reach + 1 }, (_, n) => neighbour(type, centre, n - reach));
}

/** Every combination of one value from each list. */
export function crossed<V>(lists: readonly (readonly V[])[]): V[][] {
  return lists.reduce<V[][]>(
    (tuples, list) => tuples.flatMap((tuple) => list.map((value) => [...tuple, value])),
    [[]],
  );
}

/** A given number of values from a function. */
export function times<V>(count: number, make: (index: number) => V): V[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** A given number of whole numbers, from 0. */
export function indices(count: number): number[] {
  return times(count, (index) => index);
}

/** The whole numbers from one to another, both included. */
export function range(first: number, last: number): number[] {
  return times(last - first + 1, (index) => first + index);
}

/** One of a list. */
export function pick<V>(random: Random, values: readonly V[]): V {
  return values[random.integer(0, values.length - 1)];
}

function floatEdges(type: FloatType, few: boolean): number[] {
  const { least, minNormal, max, precision } = type;
  const chief = [0, least, minNormal, 1, neighbour(type, 1, 1), max, Infinity];
  const whole = 2 ** (precision - 1);
  const more = [
    ...[minNormal, 0.5, 1].map((value) => neighbour(type, value, -1)),
    ...[0.25, 0.5, 1.5, 2, 2.5, 3, whole - 0.5, whole + 1, 2 * whole],
  ];
  return [...bothSigns(few ? chief : [...chief, ...more]), NaN];
}

function integerEdges(type: IntegerType, few: boolean): bigint[] {
  const { min, max } = type;
  const bits = BigInt(type.bits);
  const root = 1n << bits / 2n;
  const top = 1n << bits - 1n;
  const chief = [0n, 1n, 2n, 3n, -1n, -5n, top, top + 1n, top - 1n, max - 1n, root, root - 1n];
  const alternating = (max - min) / 3n;
  const more = [-2n, 7n, root + 1n, -root, top / 2n, alternating, ~alternating];
  const shiftCounts = [bits - 1n, bits, bits + 1n, 31n, 32n, 33n, 64n];
  return [...new Set((few ? chief : [...chief, ...more, ...shiftCounts]).map(type.wrap))];
}

/** The floating-point type behind one that `asBits` has made. */
function floatBehind(type: IntegerType): FloatType | undefined {
  const named: ScalarType = TYPES[type.name as keyof typeof TYPES];
  return named.kind === "float" ? named : undefined;
}

/**
 * A type's special and extreme values. With `few`, the list is short enough to combine for three
 * arguments.
 */
export function edgeValues(type: ScalarType, few: boolean = false): Value[] {
  if (type.kind === "float") return floatEdges(type, few);
  const float = floatBehind(type);
  if (!float) return integerEdges(type, few);
  return [...floatEdges(float, few).map((value) => toBits(float, value)), type.max];
}

/** From 0 up to 1, with all of a double's bits. */
function fraction(random: Random): number {
  return (random.uint32() * 2 ** 21 + (random.uint32() >>> 11)) / 2 ** 53;
}

/** Evenly spread between two numbers. */
export function uniform(type: FloatType, random: Random, low: number, high: number): number {
  return type.round(low + (high - low) * fraction(random));
}

/** Of either sign, with an exponent that is evenly spread between two. */
export function anyMagnitude(
  type: FloatType,
  random: Random,
  low: number = type.minExponent - type.precision + 1,
  high: number = type.maxExponent,
): number {
  const magnitude = scaled(1 + fraction(random), random.integer(low, high));
  return pick(random, [1, -1]) * Math.min(type.max, type.round(magnitude));
}

/** 64 random bits. */
export function randomBits(random: Random): bigint {
  return BigInt(random.uint32()) << 32n | BigInt(random.uint32());
}

/** A given number of seeded bytes. */
export function randomBytes(random: Random, count: number): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(4 * Math.ceil(count / 4));
  paintHost(bytes, random.uint32());
  return bytes.subarray(0, count);
}

/** A seeded value. Half of them are small, since most of a type's values are huge or tiny. */
export function randomValue(type: ScalarType, random: Random): Value {
  const isSmall = random.float() < 0.5;
  if (type.kind === "float") {
    return isSmall ? anyMagnitude(type, random, -6, 6) : anyMagnitude(type, random);
  }
  const float = floatBehind(type);
  if (float) return toBits(float, randomValue(float, random));
  const value = fromBits(type, randomBits(random));
  return isSmall ? value >> BigInt(random.integer(1, type.bits - 1)) : value;
}

/** Each power of two that a type has, and values beside or after it. */
export function everyExponent(type: ScalarType, random: Random): Value[] {
  if (type.kind === "integer") {
    if (floatBehind(type)) return [];
    const powers = times(type.bits, (bit) => 1n << BigInt(bit));
    return powers.flatMap((power) => [power, power - 1n, power + 1n, -power, ~power])
      .map(type.wrap);
  }
  const lowest = type.minExponent - type.precision + 1;
  return range(lowest, type.maxExponent).flatMap((exponent) => {
    const values = [scaled(1, exponent), -Math.abs(anyMagnitude(type, random, exponent, exponent))];
    // A double has this many exponents that the far ones get each sign only once.
    return Math.abs(exponent) < 150 ? bothSigns(values) : values;
  });
}
