/** Addresses as plain numbers, and the host memory at them. */

/** The bytes of a value, if it is an array. */
export function asBytes(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) {
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  }
  return value instanceof ArrayBuffer ? new Uint8Array(value) : undefined;
}

/** The address of an array, or the value of a pointer. */
export function addressOf(value: object | null): bigint {
  const bytes = asBytes(value);
  return Deno.UnsafePointer.value(
    bytes ? Deno.UnsafePointer.of(bytes as BufferSource) : value as Deno.PointerValue,
  );
}

/** A view of host memory. A wrong address crashes the process. */
export function bytesAt(address: bigint, size: number): Uint8Array {
  const pointer = Deno.UnsafePointer.create(address)!;
  return new Uint8Array(Deno.UnsafePointerView.getArrayBuffer(pointer, size));
}

/** The NUL-terminated string in host memory. A wrong address crashes the process. */
export function stringAt(address: bigint): string {
  return Deno.UnsafePointerView.getCString(Deno.UnsafePointer.create(address)!);
}
