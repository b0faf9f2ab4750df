/** What a helper thread runs. Its source is passed as text, so it can use nothing from outside itself. */
import type { MessagePort } from "node:worker_threads";

/** A call that returns a status. Each pointer is a bare address. */
export interface RawCall {
  call: string;
  args: (number | bigint)[];
}

/** The C signatures of callbacks. */
export type CallbackKind = "event" | "object" | "sharedFree" | "nativeKernel";

/** What a thread is started with. */
export interface ThreadSetup {
  library: string;
  symbols: Deno.ForeignLibraryInterface;
  port: MessagePort;
  /** The thread stores the address of each kind of callback here. */
  addresses: BigUint64Array<SharedArrayBuffer>;
  /** The thread adds 1 to this, and notifies, when it has started and when it has taken a request. */
  progress: Int32Array<SharedArrayBuffer>;
  kinds: readonly CallbackKind[];
}

/** Calls to repeat `turns` times; or, without `turns`, once inside the callback that has this id. */
export interface ThreadRequest {
  id: number;
  calls: RawCall[];
  turns?: number;
}

/** The end of a request's calls, or a call of a callback. */
export interface ThreadReply {
  id: number;
  /** The number of the thread's replies before this one. */
  order: number;
  /** The first call that did not succeed. */
  refusal?: { call: string; status: number };
  /** A callback's arguments before its user data. A list of pointers is spread out. */
  args: bigint[];
}

export function threadMain(
  { library, symbols, port, addresses, progress, kinds }: ThreadSetup,
): void {
  const opencl = Deno.dlopen(library, symbols).symbols as unknown as Record<
    string,
    (...args: unknown[]) => number
  >;
  const insideCallbacks = new Map<number, RawCall[]>();

  let replies = 0;

  function reply(id: number, args: bigint[], refusal: ThreadReply["refusal"]): void {
    port.postMessage({ id, order: replies++, args, refusal } satisfies ThreadReply);
  }

  function acknowledge(): void {
    Atomics.add(progress, 0, 1);
    Atomics.notify(progress, 0);
  }

  function perform(calls: readonly RawCall[], turns: number): ThreadReply["refusal"] {
    for (let turn = 0; turn < turns; turn++) {
      for (const { call, args } of calls) {
        const status = opencl[call](...args);
        if (status) return { call, status };
      }
    }
  }

  function onRequest({ id, calls, turns }: ThreadRequest): void {
    if (turns === undefined) insideCallbacks.set(id, calls);
    acknowledge();
    if (turns) reply(id, [], perform(calls, turns));
  }

  function onCallback(userData: bigint, ...args: bigint[]): void {
    const id = Number(userData);
    const calls = insideCallbacks.get(id) ?? [];
    insideCallbacks.delete(id);
    reply(id, args, perform(calls, 1));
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
  port.on("message", onRequest);
  addresses.set(made);
  acknowledge();
}
