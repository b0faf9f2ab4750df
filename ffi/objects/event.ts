import { CL } from "../bindings/constants.ts";
import { checkStatus, OpenCLError } from "../bindings/errors.ts";
import { type Answer, ask, type QueryName } from "../bindings/info.ts";
import { opencl, waitOffThread } from "../bindings/library.ts";
import type { Queue } from "../commands/queue.ts";
import type { Context } from "./context.ts";
import { ContextResource } from "./context_resource.ts";

/** When a command passed each stage, in nanoseconds of the device's clock. Subtract, then convert. */
export interface Profile {
  /** It was enqueued. */
  queued: bigint;
  /** It was handed to the device. */
  submit: bigint;
  /** It began. */
  start: bigint;
  /** It ended. */
  end: bigint;
}

/** Stands for one command. */
export class Event extends ContextResource {
  /**
   * The queue of its command, if that is known.
   * @ignore
   */
  readonly queue: Queue | undefined;

  /** @ignore */
  constructor(handle: Deno.PointerObject, context: Context, queue?: Queue) {
    super(handle, "clReleaseEvent", context);
    this.queue = queue;
  }

  /** Answers a `clGetEventInfo` query, such as `"commandType"`. */
  info<Name extends QueryName<"event">>(name: Name): Answer<"event", Name> {
    return ask("event", this.handle, name);
  }

  /** Whether the command has completed, right now. Throws if it has failed. */
  get complete(): boolean {
    this.queue?.flushPending();
    const status = this.info("status");
    if (status < 0) throw new OpenCLError("an enqueued command", status);
    return status === CL.COMPLETE;
  }

  /** Blocks until the command has completed. Throws if it has failed. */
  wait(): void {
    this.#confirm(opencl().clWaitForEvents(1, this.address));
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
    const { handle, address } = this;
    // A reference of its own, since the caller may release the event meanwhile.
    checkStatus("clRetainEvent", opencl().clRetainEvent(handle));
    try {
      const status = await waitOffThread(address);
      if (this.released) checkStatus("clWaitForEvents", status);
      else this.#confirm(status);
    } finally {
      opencl().clReleaseEvent(handle);
    }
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

/**
 * An event that the host ends, and that commands can wait for. So that nothing waits for ever, it
 * succeeds if it is released before it has ended, or if a release must wait for such a command.
 */
export class UserEvent extends Event {
  #hasEnded = false;
  readonly #isAdopted: boolean;

  /** @ignore */
  constructor(handle: Deno.PointerObject, context: Context, isAdopted: boolean = false) {
    super(handle, context);
    this.#isAdopted = isAdopted;
  }

  /**
   * Whether commands that wait for it are still held back.
   * @ignore
   */
  get isPending(): boolean {
    return !this.#hasEnded && !this.released && this.info("status") > CL.COMPLETE;
  }

  /** Lets the commands that wait for it run. */
  succeed(): void {
    this.#end(CL.COMPLETE);
  }

  /** Ends it, and the commands that wait for it, with a negative status. The context may be lost. */
  fail(status: number = -1): void {
    if (!(status < 0)) throw new RangeError(`a failure's status is negative, not ${status}`);
    this.#end(status);
  }

  #end(status: number): void {
    checkStatus("clSetUserEventStatus", opencl().clSetUserEventStatus(this.handle, status));
    this.#hasEnded = true;
  }

  /** @ignore */
  protected override close(): void {
    // An adopted copy leaves the event to its owner.
    if (!this.#isAdopted && this.isPending) this.succeed();
  }
}
