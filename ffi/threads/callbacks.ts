/**
 * Callbacks that cannot deadlock. A driver's thread that called into the main thread would wait for its
 * event loop, while that may be blocked in the driver. So the driver calls a helper thread that is always
 * free, and returns; the listener runs later, on the event loop.
 */
import { notifyListeners } from "../bindings/listeners.ts";
import { HelperThread, type PreparedCall } from "./thread.ts";
import type { CallbackKind, ThreadReply } from "./thread_main.ts";

/** The function pointer and the `user_data` to register as a callback. */
export interface NativeCallback {
  function: Deno.PointerValue;
  userData: Deno.PointerValue;
  /** Drops the listener. The driver may still call, and nothing then happens. */
  forget(): void;
}

const KINDS: readonly CallbackKind[] = ["event", "object", "sharedFree", "nativeKernel"];

/** The `user_data` of a callback is its id, so no memory has to outlive it. */
const listeners = new Map<number, (reply: ThreadReply) => void>();
/** Calls that the helper thread may yet make, whose arrays must stay alive. */
const waitingCalls = new Map<number, readonly PreparedCall[]>();
let lastId = 0;
let thread: HelperThread | undefined;

function startThread(): HelperThread {
  const started = new HelperThread((reply) => {
    waitingCalls.delete(reply.id);
    listeners.get(reply.id)?.(reply);
  }, KINDS);
  addEventListener("beforeunload", () => started.takeReplies());
  return started;
}

/**
 * A callback for the driver.
 *
 * @param listener Hears of each call, until `forget`.
 * @param inside Calls that are made while the driver is still in its first call of the callback.
 */
export function createCallback(
  kind: CallbackKind,
  listener: (reply: ThreadReply) => void,
  inside: PreparedCall[] = [],
): NativeCallback {
  notifyListeners({ kind: "callback" });
  thread ??= startThread();
  const id = ++lastId;
  listeners.set(id, listener);
  if (inside.length > 0) {
    waitingCalls.set(id, inside);
    thread.send({ id, calls: inside });
  }
  return {
    function: thread.callbacks.get(kind)!,
    userData: Deno.UnsafePointer.create(BigInt(id)),
    forget: () => void listeners.delete(id),
  };
}

/** Runs the listeners of the callbacks that have been called so far. */
export function deliverCallbacks(): void {
  thread?.takeReplies();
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
