import { whole } from "./bounds.ts";

/** The largest page size in common use, so a multiple of the others. */
const PAGE = 65536;

/** Pageable host memory that starts on a page boundary, which transfers need for their full speed. */
export function pageAligned(size: number): Uint8Array<ArrayBuffer> {
  const block = new Uint8Array(whole("size", size) + PAGE);
  const address = Deno.UnsafePointer.value(Deno.UnsafePointer.of(block));
  const start = (PAGE - Number(address % BigInt(PAGE))) % PAGE;
  return block.subarray(start, start + size);
}

/** A NUL-terminated string. */
export function cString(text: string): Uint8Array<ArrayBuffer> {
  return new TextEncoder().encode(`${text}\0`);
}

/** An array of `size_t`. */
export function sizes(values: readonly number[]): BigUint64Array<ArrayBuffer> {
  return BigUint64Array.from(values, BigInt);
}
