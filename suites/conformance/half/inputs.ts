/** The inputs of stores, in order of magnitude, and which of them belong to each half. */
import type { Random } from "../../../runner/mod.ts";
import {
  decode,
  encode,
  type Format,
  INFINITY,
  isNaNHalf,
  mayFlush,
  QUIET_NAN,
  type Rules,
  SIGN,
  toHalf,
} from "./reference.ts";

/** Magnitudes that never decrease, NaNs last. */
export interface SortedInputs {
  length: number;
  high(index: number): number;
  low(index: number): number;
}

/** Inputs are counted in multiples of this, so that every width divides them. */
const WHOLE_VECTORS = 48;

/** `count` inputs, rounded up to whole vectors. */
export const roundUp = (count: number): number => Math.ceil(count / WHOLE_VECTORS) * WHOLE_VECTORS;

/**
 * All 2^31 magnitudes of a float; or 2^31 of a double, with every top 23 and low 8 bits, and copies of
 * bit 7 between them. A kernel that counts makes the same.
 */
export function exhaustive({ name }: Format): SortedInputs {
  const length = 2 ** 31;
  if (name === "float") return { length, high: (index) => index, low: () => 0 };
  return {
    length,
    high: (index) => (index & ~0xff) | (index & 0x80 ? 0xff : 0),
    low: (index) => ((index << 24) >> 24) >>> 0,
  };
}

/**
 * Every `step`-th half and the midpoint above it, the specials, and random inputs. Each exact value
 * comes with both neighbours, one ulp away, which is where rounding twice goes wrong.
 */
export function critical(format: Format, random: Random, step: number = 1): SortedInputs {
  const { name, fraction, bias } = format;
  const words: number[] = [];
  const add = (high: number, low: number = 0): number => words.push(low, high);
  const addWithNeighbours = (high: number): void => {
    add(high);
    if (name === "float") add(high + 1);
    else add(high, 1);
    if (high > 0) add(high - 1, name === "float" ? 0 : 0xffffffff);
  };
  const addHalf = (half: number): void => {
    const { significand, exponent } = decode(half);
    addWithNeighbours(encode(format, significand, exponent));
    addWithNeighbours(encode(format, 2 * significand + 1, exponent - 1));
  };
  for (let half = 0; half < INFINITY - 1; half += step) addHalf(half);
  [INFINITY - 1, INFINITY].forEach(addHalf);

  const infinity = (2 * bias + 1) << fraction;
  const quiet = 1 << (fraction - 1);
  // Beside the format's own limits, those of float: a double may be narrowed on its way.
  const floatLimits = name === "float"
    ? []
    : [-150, -149, -126, 128].map((e) => encode(format, 1, e));
  [quiet, 1 << fraction, infinity, infinity + quiet, ...floatLimits].forEach(addWithNeighbours);
  add(0x7fffffff, name === "float" ? 0 : 0xffffffff);

  // Half of the random inputs fall anywhere, and half where halves are finite and not zero.
  const least = encode(format, 1, -26);
  const most = encode(format, 1, 17);
  for (let count = 0; count < 32768 / step || (words.length / 2) % WHOLE_VECTORS; count++) {
    const high = count % 2 ? random.integer(least, most) : random.uint32() >>> 1;
    add(high, name === "float" ? 0 : random.uint32());
  }
  const sorted = Uint32Array.from(words);
  new BigUint64Array(sorted.buffer).sort();
  return {
    length: sorted.length / 2,
    high: (index) => sorted[2 * index + 1],
    low: (index) => sorted[2 * index],
  };
}

/** The first index at which `reached` holds, given that it then holds for good. */
function firstWhere(length: number, reached: (index: number) => boolean): number {
  let from = 0;
  let to = length;
  while (from < to) {
    const middle = Math.floor((from + to) / 2);
    if (reached(middle)) to = middle;
    else from = middle + 1;
  }
  return from;
}

/**
 * For each of the 65,536 halves, the indices from which and below which it is an allowed result, for
 * inputs of one sign. Conversion is monotone, so that is always one range.
 */
export function tabulate(
  rules: Rules,
  inputs: SortedInputs,
  sign: number,
): Uint32Array<ArrayBuffer> {
  const { length, high, low } = inputs;
  const ranges = new Uint32Array(2 * 65536);
  const allow = (half: number, from: number, to: number): void => {
    const empty = ranges[2 * half + 1] === 0;
    ranges[2 * half] = empty ? from : Math.min(ranges[2 * half], from);
    ranges[2 * half + 1] = Math.max(ranges[2 * half + 1], to);
  };
  const halfAt = (index: number): number =>
    toHalf(rules.format, high(index) | (sign << 16), low(index), rules.rounding);
  const divide = (from: number, first: number, to: number, last: number): void => {
    if (first === last) return allow(first, from, to + 1);
    if (to - from === 1) return (allow(first, from, to), allow(last, to, to + 1));
    const middle = from + ((to - from) >>> 1);
    const half = halfAt(middle);
    divide(from, first, middle, half);
    divide(middle, half, to, last);
  };
  divide(0, halfAt(0), length - 1, halfAt(length - 1));

  const nans = ranges.slice(2 * (sign | QUIET_NAN), 2 * (sign | QUIET_NAN) + 2);
  for (let half = 0; half < 65536; half++) if (isNaNHalf(half)) ranges.set(nans, 2 * half);

  const nonZero = firstWhere(length, (index) => high(index) !== 0 || low(index) !== 0);
  const normal = firstWhere(length, (i) => i >= nonZero && !mayFlush(rules, high(i), low(i)));
  if (normal > nonZero) [0, SIGN].forEach((zero) => allow(zero, nonZero, normal));
  return ranges;
}
