/**
 * Test data in which every word follows from its position, so that a dropped, shortened, repeated or
 * misplaced transfer shows. Two seeds give patterns that differ in every word.
 */
import { Failure, formatHex, formatNumber, noteFormula } from "../../../runner/mod.ts";

/** Word `i` is `mix(seed + i)` plus an addend, which stands for what kernels have done to it since. */
export interface Pattern {
  seed: number;
  /** Taken in turn, each for 2^`shift` words. The length is a power of two. */
  addends?: Uint32Array;
  shift?: number;
}

/** A bijection on 32-bit words. */
export function mix(x: number): number {
  const y = Math.imul(x, 0x9e3779b1 | 0);
  return Math.imul(y ^ (y >>> 15), 0x2c1b3c6d);
}

/** {@linkcode mix} in OpenCL C, for a scalar or a vector. */
export const MIX: string = `
  #define SHIFTED(y) ((y) ^ ((y) >> 15))
  #define MIX(x) (SHIFTED((x) * 0x9e3779b1u) * 0x2c1b3c6du)
  #define QUAD(seed, i) MIX((uint4)(0, 1, 2, 3) + ((seed) + 4 * (i)))
`;

/** {@linkcode mix} on one line, for a reproducer. */
export const MIX_IN_C =
  "#define MIX(x) ((((x) * 0x9e3779b1u) ^ ((x) * 0x9e3779b1u >> 15)) * 0x2c1b3c6du)";

/** The pattern of `seed`, with the same number added to every word. */
export function plus(seed: number, addend: number): Pattern {
  return { seed, addends: Uint32Array.of(addend) };
}

/** One word of a pattern. */
export function wordAt({ seed, addends, shift = 0 }: Pattern, index: number): number {
  const addend = addends?.[Math.floor(index / 2 ** shift) % addends.length] ?? 0;
  return (mix(seed + index) + addend) >>> 0;
}

/** Host bytes as 32-bit words. */
export function asWords(bytes: Uint8Array): Int32Array {
  return new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
}

/** Writes the pattern of `seed` into host memory. */
export function paintHost(bytes: Uint8Array, seed: number): void {
  const words = asWords(bytes);
  const first = seed | 0;
  noteFormula({
    type: "uint",
    definition: MIX_IN_C,
    expression: `MIX(${seed >>> 0}u + (cl_uint)i)`,
    valueAt: (i) => mix(first + i | 0) >>> 0,
  });
  for (let i = 0; i < words.length; i++) words[i] = mix((first + i) | 0);
}

function countWrong(
  words: Int32Array,
  from: number,
  to: number,
  seed: number,
  add: number,
): number {
  let wrong = 0;
  for (let i = from; i < to; i++) if (words[i] !== ((mix((seed + i) | 0) + add) | 0)) wrong++;
  return wrong;
}

/** Where a pattern is broken. */
export interface Damage {
  /** The first wrong word's offset in bytes. */
  offset: number;
  expected: number;
  actual: number;
  /** Wrong words among those that were looked at, and their number. */
  wrong: number;
  seen: number;
}

/** Fails the case, naming the first wrong word. */
export function failOn(what: string, damage: Damage): never {
  const { offset, expected, actual, wrong, seen } = damage;
  const words = `${formatNumber(wrong)} of ${formatNumber(seen)} words checked`;
  throw new Failure(
    `${what}: ${words} are wrong, the first at offset ${offset}`,
    [{
      what: `${what}, offset ${offset}`,
      expected: formatHex(expected >>> 0),
      actual: formatHex(actual >>> 0),
    }],
    { kind: "wrong-value", wrong, total: seen, corruption: true },
    { kind: "pattern" },
  );
}

/** Fails the case unless every word of host memory is as the pattern says. */
export function verifyHost(what: string, bytes: Uint8Array, pattern: Pattern): void {
  const { seed, addends = Uint32Array.of(0), shift = 0 } = pattern;
  const words = asWords(bytes);
  const run = addends.length === 1 ? words.length : 2 ** shift;
  let wrong = 0;
  let firstRun = 0;
  for (let from = 0; from < words.length; from += run) {
    if (wrong === 0) firstRun = from;
    const addend = addends[(from / run) % addends.length] | 0;
    wrong += countWrong(words, from, Math.min(from + run, words.length), seed | 0, addend);
  }
  if (wrong === 0) return;
  let index = firstRun;
  while (words[index] >>> 0 === wordAt(pattern, index)) index++;
  const expected = wordAt(pattern, index);
  const actual = words[index];
  failOn(what, { offset: 4 * index, expected, actual, wrong, seen: words.length });
}
