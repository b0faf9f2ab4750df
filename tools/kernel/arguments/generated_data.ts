/** Data that needs no file: zeros, a count, a permutation, or seeded values in a range. */
import { InputError } from "../../../base/input.ts";
import { numeric, type ScalarName } from "../../../ffi/mod.ts";
import { TYPES } from "../../../suites/kit/numbers/types.ts";
import { mix } from "../../../suites/kit/patterns/pattern.ts";
import type { LaunchMemory, SeededRange } from "../../judge/launch.ts";
import { type Layout, type Leaf, leavesOf } from "../../judge/layout.ts";
import { rangeBytes, rangeFormula } from "../../judge/seeded_range.ts";
import { parseReal } from "./numbers.ts";

/** The words that ask for generated data. */
export const DATA_WORDS = {
  data: ["zeros", "count", "permutation"],
  range: /^[-+]?\.?\d[^/\\]*?\.\.[-+.\d][^/\\]*$/,
} as const;

/** What to generate. Without a word, integers are from 0 to 99 and floats from 0 to 1. */
export interface DataRequest {
  data?: string;
  range?: string;
  seed: number;
}

/** A bijection on the whole numbers below `count`. It shuffles the next power of two, and steps on until it is back in range. */
function permutation(count: number, seed: number): (index: number) => number {
  const bits = 32 - Math.clz32(Math.max(1, count - 1));
  const mask = 2 ** bits - 1;
  const shift = Math.ceil(bits / 2);
  const keys = Int32Array.from([0, 1, 2, 3], (round) => mix(seed + round | 0) >>> 1);
  return (index) => {
    let value = index;
    do {
      for (let round = 0; round < keys.length; round++) {
        value = Math.imul(value ^ keys[round], 0x9e3779b1 | 0) + round & mask;
        value ^= value >>> shift;
      }
    } while (value >= count);
    return value;
  };
}

/** The bounds of a type's values. Each field of a struct takes the part of the range that it can hold. */
function boundsOf(
  name: ScalarName,
  range: string | undefined,
  isField: boolean,
): { low: number; high: number } {
  const type = TYPES[name];
  if (range === undefined) return { low: 0, high: type.kind === "float" ? 1 : 99 };
  const ends = range.split("..").map((end) => parseReal(end.trim()) ?? NaN);
  const [from, to] = ends;
  if (ends.length !== 2 || !(from <= to && Number.isFinite(to - from))) {
    throw new InputError(`"${range}" is no range; give LOW..HIGH, as in -1..1`);
  }
  const [low, high] = type.kind === "float"
    ? [Math.max(from, -type.max), Math.min(to, type.max)]
    : [
      Math.max(Math.ceil(from), Number(type.min), Number.MIN_SAFE_INTEGER),
      Math.min(Math.floor(to), Number(type.max), Number.MAX_SAFE_INTEGER),
    ];
  if (isField ? low <= high : low === from && high === to) return { low, high };
  throw new InputError(
    type.kind === "integer" && type.bytes === 8 && Math.max(-from, to) > Number.MAX_SAFE_INTEGER
      ? `the range ${range} must lie within 2^53 of 0`
      : `${name} cannot hold the range ${range}`,
  );
}

/** Fills elements scalar by scalar. `valuesOf` gives a type's value for the index of a scalar among all. */
function fillScalars(
  leaves: readonly Leaf[],
  stride: number,
  size: number,
  valuesOf: (type: ScalarName) => (index: number) => number,
): Uint8Array {
  const view = new DataView(new ArrayBuffer(size));
  leaves.forEach(({ type, offset }, first) => {
    const valueAt = valuesOf(type);
    const { set, size: bytes } = numeric(type)!.scalar;
    for (let at = offset, n = first; at + bytes <= size; at += stride, n += leaves.length) {
      set(view, at, valueAt(n));
    }
  });
  return new Uint8Array(view.buffer);
}

/** The first whole number that a type cannot count to. */
function countLimit(name: ScalarName): number {
  const type = TYPES[name];
  return type.kind === "float" ? 2 ** type.precision : Number(type.max) + 1;
}

/** `size` bytes of elements, of which the last may be cut short. The padding of a struct is zero. */
export function generateData(
  layout: Layout,
  size: number,
  { data, range, seed }: DataRequest,
): LaunchMemory {
  if (data === "zeros") return { bytes: new Uint8Array(size) };
  const leaves = [...leavesOf(layout)];
  if (data !== undefined) {
    const inLast = leaves.filter(({ offset, type }) =>
      offset + TYPES[type].bytes <= size % layout.size
    );
    const count = Math.floor(size / layout.size) * leaves.length + inLast.length;
    const placeOf = data === "count" ? (index: number) => index : permutation(count, seed);
    return {
      bytes: fillScalars(leaves, layout.size, size, (type) => {
        const limit = countLimit(type);
        return count <= limit ? placeOf : (index) => placeOf(index) % limit;
      }),
    };
  }
  const isNumeric = "type" in layout;
  const rangeOf = (type: ScalarName): SeededRange => ({
    type,
    seed,
    ...boundsOf(type, range, !isNumeric),
  });
  const isPlainArray = leaves.length > 0 &&
    leaves.every(({ type }) => type === leaves[0].type) &&
    leaves.length * TYPES[leaves[0].type].bytes === layout.size;
  // A vector of three has its fourth lane seeded too, so that one formula makes all the bytes.
  if (isNumeric || isPlainArray) {
    const whole = rangeOf(leaves[0].type);
    return { bytes: rangeBytes(whole, size), range: whole };
  }
  return {
    bytes: fillScalars(leaves, layout.size, size, (type) => rangeFormula(rangeOf(type)).valueAt),
  };
}
