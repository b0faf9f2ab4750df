/** Reading what a checking kernel has counted. A faulty device can damage that like any other data. */
import type { Buffer, Queue } from "../../../ffi/mod.ts";
import { Failure, formatNumber } from "../../../runner/mod.ts";

/** A count or an index from the device, and the range in which it must lie. */
export interface Bounded {
  what: string;
  value: number;
  /** Default: 0. */
  least?: number;
  most: number;
}

/** The bound on words that were zeroed, and that no kernel had reason to change. */
export const unusedWords = (notZero: number): Bounded => ({
  what: "the number of unused words that are not zero",
  value: notZero,
  most: 0,
});

/**
 * Reads a buffer of counts that the kernel `name` has made, and fails the case with corrupted data if one
 * is out of its bounds. If a second reading then differs from the first, the damage is known to vary.
 */
export function readCounts(
  queue: Queue,
  buffer: Buffer,
  name: string,
  boundsOf: (words: Uint32Array) => Bounded[],
): Uint32Array {
  const read = (): Uint32Array => queue.read(buffer, new Uint32Array(buffer.size / 4));
  const words = read();
  const impossible = boundsOf(words).find(({ value, least = 0, most }) =>
    value < least || value > most
  );
  if (!impossible) return words;
  const { what, value, least = 0, most } = impossible;
  const expected = [...new Set([least, most])].map((bound) => formatNumber(bound)).join(" to ");
  const actual = formatNumber(value);
  const varies = read().some((word, n) => word !== words[n]);
  throw new Failure(
    `the checking kernel ${name} gave impossible counts: ${what} is ${actual}, not ${expected}`,
    [{ what, expected, actual }],
    { kind: "wrong-value", corruption: true, recurrence: varies ? "varying" : undefined },
  );
}
