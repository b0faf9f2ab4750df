/** Small buffers of results. */
import type { Buffer } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { decodeAll, type ScalarType } from "../numbers/types.ts";

/** What results are filled with before a launch. */
export const POISON = 0xa5;

/** Poisoned room for this many values. */
export function roomFor(t: Fixture, type: ScalarType, count: number): Buffer {
  return t.context.createBuffer(new Uint8Array(count * type.bytes).fill(POISON));
}

/** All that a buffer holds. */
export function valuesIn<T extends ScalarType>(t: Fixture, type: T, buffer: Buffer): T["max"][] {
  return decodeAll(type, t.queue.read(buffer, new Uint8Array(buffer.size)));
}

/** A result that several subcases share. It is made by the first that asks for it. */
export function shared<T>(make: (t: Fixture) => T): (t: Fixture) => T {
  let result: T | undefined;
  return (t) => result ??= make(t);
}
