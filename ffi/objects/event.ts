import { CL } from "../bindings/constants.ts";
import { checkStatus, OpenCLError, type OwnedHandle } from "../bindings/errors.ts";
import { type Answer, ask, type QueryName } from "../bindings/info.ts";
import { offThread, opencl } from "../bindings/library.ts";
import type { QueueState } from "../commands/queue_state.ts";
import { listenOnce } from "../threads/callbacks.ts";
import { oneOf } from "../values/bounds.ts";
import type { Context } from "./context.ts";
import { ContextResource, rootOf } from "./context_resource.ts";
import { lifetimeOf } from "./resource.ts";

/** When a command passed each stage, in nanoseconds of the device's clock. Subtract, then convert. */
export interface Profile {
  /** When the command was enqueued. */
  queued: bigint;
  /** When the command was handed to the device. */
  submit: bigint;
  /** When the command began to run. */
  start: bigint;
  /** When the command ended. */
  end: bigint;
}

const STATUSES = { submitted: CL.SUBMITTED, running: CL.RUNNING, complete: CL.COMPLETE };

/** The state of the queue that has an event's command, or `undefined` for a user event or an adopted one. */
export let queueStateOf: (event: Event) => QueueState | undefined;

/** Stands for one command. */
export class Event extends ContextResource {
  readonly #queue: QueueState | undefined;

  static {
    queueStateOf = (event) => event.#queue;
  }

  /** Made by the commands of a {@linkcode Queue}, with `event: true`. */
  constructor(handle: OwnedHandle, context: Context, queue?: QueueState) {
    super(handle, "clReleaseEvent", context);
    this.#queue = queue;
  }

  /** Answers a `clGetEventInfo` query, such as `"commandType"`. */
  info<Name extends QueryName<"event">>(name: Name): Answer<"event", Name> {
    return ask("event", this.handle, name);
  }

  /** Whether the command has completed, right now. Throws if it has failed. */
  get complete(): boolean {
    this.#queue?.flushPending();
    const status = this.info("status");
    if (status < 0) throw new OpenCLError("an enqueued command", status);
    return status === CL.COMPLETE;
  }

  /** Blocks until the command has completed. Throws if it has failed. */
  wait(): void {
    this.#confirm(opencl().clWaitForEvents(1, lifetimeOf(this).address));
  }

  /**
   * Resolves when the command has completed, without blocking the event loop.
   *
   * @example
   * ```ts
   * import { openContext } from "@acme/clbench";
   *
   * using context = openContext();
   * using queue = context.createQueue();
   * using buffer = context.createBuffer(1024);
   * using written = queue.startWrite(buffer, new Uint8Array(1024), { event: true });
   * await written.done();
   * ```
   */
  async done(): Promise<void> {
    const { liveHandle: handle, address } = lifetimeOf(this);
    // Retained, since the caller may release the event meanwhile.
    checkStatus("clRetainEvent", opencl().clRetainEvent(handle));
    try {
      const status = await offThread().clWaitForEvents(1, address);
      if (this.released) checkStatus("clWaitForEvents", status);
      else this.#confirm(status);
    } finally {
      opencl().clReleaseEvent(handle);
    }
  }

  /**
   * Calls a function once, when the command has reached a status or has failed. It runs on the event loop,
   * and may make any call. Until then, or until the context is released, the process stays alive.
   *
   * @param status The status to wait for.
   * @param listener Gets the command's error, if it has failed.
   *
   * @example
   * ```ts
   * import { openContext } from "@acme/clbench";
   *
   * using context = openContext();
   * using queue = context.createQueue();
   * using filled = queue.fill(context.createBuffer(1024), Uint8Array.of(1), { event: true });
   * await new Promise((resolve) => filled.onStatus("complete", resolve));
   * ```
   */
  onStatus(
    status: "submitted" | "running" | "complete",
    listener: (error?: OpenCLError) => void,
  ): void {
    const wanted = oneOf("a status", STATUSES, status);
    listenOnce(
      "event",
      ([, reached]) => {
        clearInterval(keepAlive);
        listener(reached < 0 ? new OpenCLError("an enqueued command", Number(reached)) : undefined);
      },
      ({ function: notify, userData }) =>
        checkStatus(
          "clSetEventCallback",
          opencl().clSetEventCallback(this.handle, wanted, notify, userData),
        ),
    );
    const keepAlive = setInterval(
      () => rootOf(this.context).released && clearInterval(keepAlive),
      1000,
    );
    this.#queue?.flushPending();
  }

  /** The timestamps of a completed command from a profiling queue. */
  profile(): Profile {
    const at = (stage: QueryName<"profile">): bigint => ask("profile", this.handle, stage);
    return { queued: at("queued"), submit: at("submit"), start: at("start"), end: at("end") };
  }

  #confirm(status: number): void {
    // The command's own error says more than the wait's, so it is looked at first.
    const complete = this.complete;
    checkStatus("clWaitForEvents", status);
    if (!complete) throw new OpenCLError("clWaitForEvents", status, " before the command's end");
  }
}

/** The user events that `succeed` or `fail` has ended. */
const ended = new WeakSet<UserEvent>();

/** Whether a user event still holds back the commands that wait for it. */
export const isPending = (event: UserEvent): boolean =>
  !ended.has(event) && !event.released && event.info("status") > CL.COMPLETE;

/**
 * An event that the host ends, and that commands can wait for. So that nothing waits for ever, it
 * succeeds if it is released before it has ended, or if a release must wait for such a command.
 */
export class UserEvent extends Event {
  /** Made by {@linkcode Context.createUserEvent}. */
  constructor(handle: OwnedHandle, context: Context, isAdopted: boolean = false) {
    super(handle, context);
    // An adopted copy leaves the event to its owner.
    if (isAdopted) return;
    lifetimeOf(this).onRelease = () => {
      if (isPending(this)) this.succeed();
    };
  }

  /** Completes the event, so that the commands that wait for it can run. */
  succeed(): void {
    this.#end(CL.COMPLETE);
  }

  /** Fails the event, and so the commands that wait for it, with a negative status. The context may be lost. */
  fail(status: number = -1): void {
    if (!(status < 0)) throw new RangeError(`a failure's status is negative, not ${status}`);
    this.#end(status);
  }

  #end(status: number): void {
    checkStatus("clSetUserEventStatus", opencl().clSetUserEventStatus(this.handle, status));
    ended.add(this);
  }
}
