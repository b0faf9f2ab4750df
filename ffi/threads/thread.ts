/** Further host threads that make OpenCL calls. */
import {
  MessageChannel,
  type MessagePort,
  receiveMessageOnPort,
  Worker,
} from "node:worker_threads";
import { OpenCLError } from "../bindings/errors.ts";
import { libraryName } from "../bindings/library.ts";
import { notifyListeners } from "../bindings/listeners.ts";
import { SYMBOLS } from "../bindings/symbols.ts";
import {
  type CallbackKind,
  type RawCall,
  threadMain,
  type ThreadReply,
  type ThreadRequest,
  type ThreadSetup,
} from "./thread_main.ts";

/** A call for another thread, with the arrays that its pointer arguments point into. */
export interface PreparedCall extends RawCall {
  keeps: unknown;
}

const ANSWER_MILLISECONDS = 30_000;

/** The calls that return a status, with an integer in place of each pointer. */
const rawSymbols = (): Deno.ForeignLibraryInterface =>
  Object.fromEntries(
    Object.entries(SYMBOLS).filter(([, { result }]) => /i32|void/.test(result)).map((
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

/** A thread that runs `threadMain`. It does not keep the process alive. */
export class HelperThread implements Disposable {
  /** The native function of each kind of callback that it was asked to serve. */
  readonly callbacks: ReadonlyMap<CallbackKind, Deno.PointerValue>;
  readonly #worker: Worker;
  readonly #port: MessagePort;
  readonly #onReply: (reply: ThreadReply) => void;

  readonly #progress = new Int32Array(new SharedArrayBuffer(4));
  #acknowledged = 0;

  constructor(onReply: (reply: ThreadReply) => void, kinds: readonly CallbackKind[] = []) {
    const { port1, port2 } = new MessageChannel();
    const addresses = new BigUint64Array(new SharedArrayBuffer(8 * kinds.length));
    const workerData: ThreadSetup = {
      library: libraryName(),
      symbols: rawSymbols(),
      port: port2,
      addresses,
      progress: this.#progress,
      kinds,
    };
    const source =
      `const threads = require("node:worker_threads"); (${threadMain})(threads.workerData);`;
    this.#worker = new Worker(source, { eval: true, workerData, transferList: [port2] });
    this.#worker.unref();
    this.#onReply = onReply;
    this.#port = port1.on("message", onReply);
    this.#port.unref();
    this.#awaitAcknowledgement();
    this.callbacks = new Map(
      kinds.map((kind, n) => [kind, Deno.UnsafePointer.create(addresses[n])]),
    );
  }

  #awaitAcknowledgement(): void {
    if (
      Atomics.wait(this.#progress, 0, this.#acknowledged++, ANSWER_MILLISECONDS) === "timed-out"
    ) throw new Error("a helper thread does not answer");
  }

  /** Returns once the thread has the request. A trace lists its calls, without their arguments. */
  send({ calls, ...request }: ThreadRequest): void {
    for (const name of new Set(calls.map(({ call }) => call))) {
      notifyListeners({ kind: "callOnThread", name });
    }
    this.#port.postMessage({ ...request, calls: calls.map(({ call, args }) => ({ call, args })) });
    this.#awaitAcknowledgement();
  }

  /** Takes the replies that have come, without waiting for the event loop. */
  takeReplies(): void {
    for (
      let next = receiveMessageOnPort(this.#port);
      next;
      next = receiveMessageOnPort(this.#port)
    ) this.#onReply(next.message);
  }

  [Symbol.dispose](): void {
    this.#port.close();
    this.#worker.terminate();
  }
}

/** Throws if a call that a thread has made did not succeed. */
export function checkReply({ refusal }: ThreadReply, where: string): void {
  if (refusal) throw new OpenCLError(refusal.call, refusal.status, ` ${where}`);
}

/**
 * Repeats each list of calls `turns` times, on a thread of its own. The threads begin together, and
 * `meanwhile` runs on this one.
 */
export async function runOnThreads(
  lists: readonly PreparedCall[][],
  turns: number = 1,
  meanwhile?: () => unknown,
): Promise<void> {
  notifyListeners({ kind: "threads" });
  using stack = new DisposableStack();
  const endings = lists.map(() => Promise.withResolvers<ThreadReply>());
  const threads = endings.map(({ resolve }) => stack.use(new HelperThread(resolve)));
  // The timer keeps the process alive, and its callback keeps the lists' arrays alive.
  stack.adopt(setInterval(() => lists, 1000), clearInterval);
  threads.forEach((thread, id) => thread.send({ id, calls: lists[id], turns }));
  try {
    await meanwhile?.();
  } finally {
    for (const reply of await Promise.all(endings.map(({ promise }) => promise))) {
      checkReply(reply, "on another thread");
    }
  }
}
