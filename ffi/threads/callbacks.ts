/**
 * Callbacks that cannot deadlock. A driver's thread that called into the main thread would wait for its
 * event loop, while that may be blocked in the driver. So the driver calls a helper thread that is always
 * free, and returns; the listener runs later, on the event loop.
 */
import { libraryName } from "../bindings/library.ts";
import { notifyListeners } from "../bindings/listeners.ts";
import { SYMBOLS } from "../bindings/symbols.ts";
import {
  type CallbackKind,
  type CallbackReply,
  type CallbackRequest,
  type CallbackSetup,
  callbackThread,
  type RawCall,
} from "./callback_thread.ts";
import { Thread } from "./thread.ts";

/** A call for the helper thread, with the arrays that its pointer arguments point into. */
export interface PreparedCall extends RawCall {
  keeps: unknown;
}

/** The function pointer and the `user_data` to register as a callback. */
export interface NativeCallback {
  function: Deno.PointerValue;
  userData: Deno.PointerValue;
  /** Drops the listener. The driver may still call, and nothing then happens. */
  forget(): void;
}

const KINDS: readonly CallbackKind[] = ["event", "object", "sharedFree", "nativeKernel"];

/** The `user_data` of a callback is its id, so no memory has to outlive it. */
const listeners = new Map<number, (reply: CallbackReply) => void>();
/** Calls that the helper thread may yet make, whose arrays must stay alive. */
const waitingCalls = new Map<number, PreparedCall>();
let lastId = 0;

interface Helper {
  thread: Thread<CallbackRequest, CallbackReply>;
  addresses: BigUint64Array;
  takeReplies(): void;
}
let helper: Helper | undefined;

/** The calls that return a status, with an integer in place of each pointer. */
const rawSymbols = (): Deno.ForeignLibraryInterface =>
  Object.fromEntries(
    Object.entries(SYMBOLS).filter(([, { result }]) => result === "i32").map((
      [call, { parameters, result }],
    ) => [
      call,
      {
        parameters: parameters.map((type) => /buffer|pointer/.test(type) ? "u64" : type),
        result,
        optional: true,
      },
    ]),
  );

function startHelper(): Helper {
  const addresses = new BigUint64Array(new SharedArrayBuffer(8 * KINDS.length));
  const setup: CallbackSetup = {
    library: libraryName(),
    symbols: rawSymbols(),
    kinds: KINDS,
    addresses,
  };
  const thread = new Thread<CallbackRequest, CallbackReply>(callbackThread, setup);
  const takeReplies = thread.listen((reply) => {
    waitingCalls.delete(reply.id);
    listeners.get(reply.id)?.(reply);
  });
  addEventListener("beforeunload", takeReplies);
  return { thread, addresses, takeReplies };
}

/**
 * A callback for the driver.
 *
 * @param listener Hears of each call, until `forget`.
 * @param inside A call that is made while the driver is still in its first call of the callback.
 */
export function createCallback(
  kind: CallbackKind,
  listener: (reply: CallbackReply) => void,
  inside?: PreparedCall,
): NativeCallback {
  notifyListeners({ kind: "callback" });
  helper ??= startHelper();
  const id = ++lastId;
  listeners.set(id, listener);
  if (inside) {
    waitingCalls.set(id, inside);
    notifyListeners({ kind: "callOnThread", name: inside.call });
    helper.thread.send({ id, call: inside.call, args: inside.args });
  }
  return {
    function: Deno.UnsafePointer.create(helper.addresses[KINDS.indexOf(kind)]),
    userData: Deno.UnsafePointer.create(BigInt(id)),
    forget: () => void listeners.delete(id),
  };
}

/** Runs the listeners of the callbacks that have been called so far. */
export function deliverCallbacks(): void {
  helper?.takeReplies();
}

/** Registers a script's listener by `register`, to be run at most once. */
export function listenOnce(
  kind: CallbackKind,
  listener: (args: bigint[]) => void,
  register: (callback: NativeCallback) => void,
): void {
  const callback = createCallback(kind, ({ args }) => {
    callback.forget();
    listener(args);
  });
  try {
    register(callback);
  } catch (error) {
    callback.forget();
    throw error;
  }
}
