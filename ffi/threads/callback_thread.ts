/** What the thread runs that drivers call back. It is passed as text, so it uses nothing from outside itself. */
import type { ThreadLink } from "./thread.ts";

/** A call that returns a status. Each pointer is a bare address. */
export interface RawCall {
  call: string;
  args: (number | bigint)[];
}

/** The C signatures of callbacks. */
export type CallbackKind = "event" | "object" | "sharedFree" | "nativeKernel";

export interface CallbackSetup {
  library: string;
  symbols: Deno.ForeignLibraryInterface;
  kinds: readonly CallbackKind[];
  /** The thread stores the address of each kind of callback here. */
  addresses: BigUint64Array<SharedArrayBuffer>;
}

/** A call to make inside the callback that has this id. */
export interface CallbackRequest extends RawCall {
  id: number;
}

/** A call of a callback. */
export interface CallbackReply {
  id: number;
  /** The number of calls of any callback before this one. */
  order: number;
  /** The call inside it, if that did not succeed. */
  refusal?: { call: string; status: number };
  /** Its arguments before its user data. A list of pointers is spread out. */
  args: bigint[];
}

export function callbackThread(
  { library, symbols, kinds, addresses }: CallbackSetup,
  { port, acknowledge }: ThreadLink,
): void {
  const opencl = Deno.dlopen(library, symbols).symbols as unknown as Record<
    string,
    (...args: unknown[]) => number
  >;
  const insideCallbacks = new Map<number, RawCall>();
  let replies = 0;

  function onCallback(userData: bigint, ...args: bigint[]): void {
    const id = Number(userData);
    const inside = insideCallbacks.get(id);
    insideCallbacks.delete(id);
    const status = inside && opencl[inside.call](...inside.args);
    const refusal = status ? { call: inside!.call, status } : undefined;
    port.postMessage({ id, order: replies++, args, refusal } satisfies CallbackReply);
  }

  const wordAt = (address: bigint, index: number): bigint =>
    new Deno.UnsafePointerView(Deno.UnsafePointer.create(address)!).getBigUint64(8 * index);
  const { threadSafe } = Deno.UnsafeCallback;
  const result = "void";
  const callbacks = {
    event: () =>
      threadSafe(
        { parameters: ["u64", "i32", "u64"] as const, result },
        (event, status, data) => onCallback(data, event, BigInt(status)),
      ),
    object: () =>
      threadSafe(
        { parameters: ["u64", "u64"], result },
        (object, data) => onCallback(data, object),
      ),
    sharedFree: () =>
      threadSafe(
        { parameters: ["u64", "u32", "u64", "u64"] as const, result },
        (queue, length, list, data) =>
          onCallback(data, queue, ...Array.from({ length }, (_, n) => wordAt(list, n))),
      ),
    // A native kernel's block of arguments holds the id, and the address of a buffer's memory.
    nativeKernel: () =>
      threadSafe(
        { parameters: ["u64"], result },
        (block) => onCallback(wordAt(block, 0), wordAt(wordAt(block, 1), 0)),
      ),
  };
  // The callbacks are never closed, so a driver can safely call one late, or twice.
  const made = kinds.map((kind) => Deno.UnsafePointer.value(callbacks[kind]().pointer));
  addresses.set(made);
  port.on("message", (request: CallbackRequest) => {
    insideCallbacks.set(request.id, request);
    acknowledge();
  });
}
