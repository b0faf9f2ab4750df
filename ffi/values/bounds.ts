/**
 * Argument checks that keep a caller's mistake from becoming an out-of-bounds access in the driver.
 */

import { notifyListeners } from "../bindings/listeners.ts";

/** Returns `value` if it is a whole number within the limits. */
export function whole(
  what: string,
  value: number,
  least: number = 0,
  most: number = Number.MAX_SAFE_INTEGER,
): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? `at least ${least}` : `${least} to ${most}`;
  throw new RangeError(`${what} must be a whole number, ${range}, not ${value}`);
}

/** Checks that `size` bytes at `offset` lie inside an object of `limit` bytes. */
export function checkRange(offset: number, size: number, limit: number): void {
  if (whole("offset", offset) + whole("size", size, 1) > limit) {
    throw new RangeError(`${size} bytes at offset ${offset} do not fit a buffer of ${limit} bytes`);
  }
}

/** Returns `value` if it is of the class that the call needs. */
export function instance<T>(value: T, type: abstract new (...args: never[]) => T): T {
  if (value instanceof type) return value;
  throw new TypeError(`expected ${type.name}, got ${describeValue(value)}`);
}

/** A value's kind, for messages. */
export function describeValue(value: unknown): string {
  if (typeof value !== "object" || value === null) return `${typeof value} ${String(value)}`;
  return Array.isArray(value) ? `an array of ${value.length}` : value.constructor?.name ?? "object";
}

/** The bytes of a host array, which must hold at least `least`. */
export function hostBytes(data: ArrayBufferView, least: number = 1): Uint8Array<ArrayBuffer> {
  if (!ArrayBuffer.isView(data)) {
    throw new TypeError(`expected a typed array, got ${describeValue(data)}`);
  }
  const buffer = data.buffer as ArrayBuffer;
  if (buffer.detached) throw new TypeError("the host array is detached, or its mapping has ended");
  if (data.byteLength < least) {
    throw new RangeError(`the host array has ${data.byteLength} bytes, but ${least} are needed`);
  }
  notifyListeners({ kind: "array", array: data });
  return new Uint8Array(buffer, data.byteOffset, data.byteLength);
}

/** Looks a caller's word up in a table of the allowed ones. */
export function oneOf<T>(what: string, table: Readonly<Record<string, T>>, word: string): T {
  if (Object.hasOwn(table, word)) return table[word];
  throw new TypeError(`${what} must be one of ${Object.keys(table).join(", ")}, not ${word}`);
}
