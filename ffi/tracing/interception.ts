/** Seeing every OpenCL call. Without a listener nothing is wrapped, so calls cost no more. */

/** Hears of a call before it is made. What it returns then hears of the call's result. */
export type CallListener = (call: string, args: readonly unknown[]) => (result: unknown) => void;

type Call = (...args: unknown[]) => unknown;

const listeners: CallListener[] = [];

/** Adds a listener. Call this before the library is loaded. */
export function listenToCalls(listener: CallListener): void {
  listeners.push(listener);
}

function withListeners(name: string, call: Call): Call {
  return (...args) => {
    const endings = listeners.map((listener) => listener(name, args));
    const end = (result: unknown): void => endings.forEach((ending) => ending(result));
    const result = call(...args);
    if (result instanceof Promise) result.then(end);
    else end(result);
    return result;
  };
}

/** The symbols themselves or, if there are listeners, ones that tell them. */
export function intercepted<Symbols extends object>(symbols: Symbols): Symbols {
  if (listeners.length === 0) return symbols;
  return Object.fromEntries(
    Object.entries(symbols).map(([name, call]) => [name, call && withListeners(name, call)]),
  ) as Symbols;
}

/** The bytes of an argument that is an array. */
export function asBytes(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) {
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  }
  return value instanceof ArrayBuffer ? new Uint8Array(value) : undefined;
}

/** The 64-bit words of an array, however it is aligned. */
export const asWords = (
  bytes: Uint8Array,
): bigint[] => [...new BigUint64Array(bytes.slice(0, bytes.length & ~7).buffer)];

/** The address of a handle, a pointer or an array. */
export function addressOfArgument(value: unknown): bigint {
  const bytes = asBytes(value);
  return Deno.UnsafePointer.value(
    bytes ? Deno.UnsafePointer.of(bytes as BufferSource) : value as Deno.PointerValue,
  );
}

/** The strings that an array of pointers leads to. Without `lengths`, each ends in a NUL. */
export function stringsAt(pointers: Uint8Array, lengths?: Uint8Array): (string | null)[] {
  return asWords(pointers).map((address, n) => {
    const pointer = Deno.UnsafePointer.create(address);
    const length = lengths && Number(asWords(lengths)[n]);
    if (!pointer) return null;
    return length
      ? new TextDecoder().decode(Deno.UnsafePointerView.getArrayBuffer(pointer, length))
      : Deno.UnsafePointerView.getCString(pointer);
  });
}

/** The status that a call has returned, or has stored through its last argument. */
export function statusOfCall(
  args: readonly unknown[],
  result: unknown,
  storesStatus: boolean,
): number {
  if (typeof result === "number") return result;
  const stored = storesStatus ? asBytes(args.at(-1)) : undefined;
  return stored ? new Int32Array(stored.slice(0, 4).buffer)[0] : 0;
}
