/** A further host thread that makes OpenCL calls. */
import {
  MessageChannel,
  type MessagePort,
  receiveMessageOnPort,
  Worker,
} from "node:worker_threads";

const ANSWER_MILLISECONDS = 30_000;
/**
 * Deno can miss a native callback that comes just as the thread's event loop goes to sleep. The driver's
 * thread then waits until something else wakes that loop, which would look like a hang of the driver's.
 */
const WAKE_MILLISECONDS = 10;

/** A thread's side of its connection to the main thread. */
export interface ThreadLink {
  port: MessagePort;
  /** To be called once for each request, when the thread has taken it. */
  acknowledge(): void;
}

/** It runs until the process ends, and does not keep that alive. */
export class Thread<Request, Reply = never> {
  readonly #port: MessagePort;
  readonly #acknowledgements = new Int32Array(new SharedArrayBuffer(4));
  #acknowledged = 0;

  /** Returns when `main` has. It and `helper` are passed as text, so they can use nothing from outside themselves. */
  constructor(
    main: (setup: never, link: ThreadLink, helper: never) => void,
    setup: unknown,
    helper?: (...args: never[]) => unknown,
  ) {
    const { port1, port2: port } = new MessageChannel();
    const source = `
      const { setup, port, count } = require("node:worker_threads").workerData;
      const acknowledge = () => (Atomics.add(count, 0, 1), Atomics.notify(count, 0));
      (${main})(setup, { port, acknowledge }, ${helper});
      setInterval(() => {}, ${WAKE_MILLISECONDS});
      acknowledge();`;
    const workerData = { setup, port, count: this.#acknowledgements };
    new Worker(source, { eval: true, workerData, transferList: [port] }).unref();
    this.#port = port1;
    this.#awaitAcknowledgement();
  }

  #awaitAcknowledgement(): void {
    const seen = this.#acknowledged++;
    if (Atomics.wait(this.#acknowledgements, 0, seen, ANSWER_MILLISECONDS) === "timed-out") {
      throw new Error("a helper thread does not answer");
    }
  }

  /** Returns once the thread has the request. */
  send(request: Request): void {
    this.#port.postMessage(request);
    this.#awaitAcknowledgement();
  }

  /** Has the event loop call `listener` with each reply. The returned function does that at once. */
  listen(listener: (reply: Reply) => void): () => void {
    this.#port.on("message", listener).unref();
    return () => {
      for (let next; (next = receiveMessageOnPort(this.#port));) listener(next.message);
    };
  }
}
