/** One thread's part of a host program: its queues and objects, and the order of its commands. */
import { CL, type Operand, type Variable } from "../../../../ffi/mod.ts";
import type { Arguments, ProgramBuilder } from "../../../kit/host_programs/builder.ts";

/** What a program needs to know of its device, and how long it waits. */
export interface Traits {
  /** The least origin of a sub-buffer. */
  alignment: number;
  /** The device's version of OpenCL. */
  version: number;
  /** The device runs its commands inside `clFlush`, and so would wait there for ever for a user event. */
  isSimulator: boolean;
  /** The milliseconds in which a command that is held back must not start. */
  pause: number;
  /** The milliseconds within which a callback that is due must come. */
  patience: number;
}

/** What the lanes of a program share. */
export interface Shared {
  builder: ProgramBuilder;
  traits: Traits;
  /** A variable that the program begins with. */
  given(name: "context" | "device" | "other_device" | "program"): Variable;
  /** The plain queue, if the lanes share one. */
  queue?: Variable;
}

export interface QueueKind {
  isOutOfOrder?: boolean;
  isProfiling?: boolean;
  isOnOtherDevice?: boolean;
  /** A second queue of its kind. */
  isSpare?: boolean;
}

export interface EnqueueOptions {
  /** Default: the queue of the last command. */
  queue?: Variable;
  /** Its wait list. Default: whatever makes it follow the last command. */
  after?: Variable[];
  event?: Variable;
  /** The variable for the address that a map returns. */
  result?: Variable;
}

export const createQueue = (
  { builder, given }: Shared,
  { isOutOfOrder, isProfiling, isOnOtherDevice }: QueueKind = {},
): Variable =>
  builder.create("queue", "clCreateCommandQueue", {
    context: given("context"),
    device: given(isOnOtherDevice ? "other_device" : "device"),
    properties: (isOutOfOrder ? CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) |
      (isProfiling ? CL.QUEUE_PROFILING_ENABLE : 0),
  });

/** The calls that release objects and their parameters, by the objects' types, in the order of release. */
const RELEASES: Readonly<Record<string, [call: string, parameter: string]>> = {
  cl_event: ["clReleaseEvent", "event"],
  "void*": ["clReleaseCommandBufferKHR", "command_buffer"],
  cl_kernel: ["clReleaseKernel", "kernel"],
  cl_mem: ["clReleaseMemObject", "memobj"],
  cl_command_queue: ["clReleaseCommandQueue", "command_queue"],
};

/** Whatever queues its commands go to, each follows the one before, so that one model holds for all. */
export class Lane {
  readonly builder: ProgramBuilder;
  readonly traits: Traits;
  readonly given: Shared["given"];
  /** Tells the lanes' data apart. */
  readonly index: number;
  /** Whether a user event holds commands back. No object but an event may be released meanwhile. */
  isHolding = false;
  readonly #shared: Shared;
  readonly #queues = new Map<string, Variable>();
  readonly #outOfOrder = new Set<Variable>();
  readonly #kernels = new Map<string, Variable>();
  /** The objects that are still to be released. */
  readonly #owned = new Set<Variable>();
  /** The queue of the last command, while that may be unfinished. */
  #busy: Variable | undefined;

  constructor(shared: Shared, index: number) {
    ({ builder: this.builder, traits: this.traits, given: this.given } = shared);
    this.#shared = shared;
    this.index = index;
    if (shared.queue) this.#queues.set("", shared.queue);
  }

  /** Has the lane release an object at its end, unless {@linkcode Lane.release} does so earlier. */
  own(object: Variable): Variable {
    this.#owned.add(object);
    return object;
  }

  release(object: Variable): void {
    const [call, parameter] = RELEASES[object.type];
    this.builder.call(call, { [parameter]: object });
    this.#owned.delete(object);
    for (const cache of [this.#queues, this.#kernels]) {
      for (const [key, each] of cache) if (each === object) cache.delete(key);
    }
  }

  /** Releases the objects of some types, by default of all. */
  releaseAll(types: readonly string[] = Object.keys(RELEASES)): void {
    for (const type of types) {
      for (const object of this.#owned) if (object.type === type) this.release(object);
    }
  }

  queue(kind: QueueKind = {}): Variable {
    const key = Object.entries(kind).flatMap(([name, is]) => is ? name : []).sort().join();
    if (!this.#queues.has(key)) this.#queues.set(key, this.own(createQueue(this.#shared, kind)));
    const queue = this.#queues.get(key)!;
    if (kind.isOutOfOrder) this.#outOfOrder.add(queue);
    return queue;
  }

  /** A kernel object that later launches use again, unless it `isPrivate`. */
  kernel(name: string, isPrivate: boolean = false): Variable {
    if (this.builder.isInLockstep) {
      // Each thread asks for the kernel while the other asks for a different one.
      const names = this.inOwnOrder([name, name === "spin" ? "add" : "spin"]);
      return names.map((each) => this.#createKernel(each))[names.indexOf(name)];
    }
    const kernel = !isPrivate && this.#kernels.get(name) || this.#createKernel(name);
    if (!isPrivate) this.#kernels.set(name, kernel);
    return kernel;
  }

  #createKernel(kernel_name: string): Variable {
    const given = { program: this.given("program"), kernel_name };
    return this.own(this.builder.create(`${kernel_name}_kernel`, "clCreateKernel", given));
  }

  /** Items whose order is free, reversed on the second thread, so that simultaneous calls differ. */
  inOwnOrder<T>(items: readonly T[]): readonly T[] {
    return this.index > 0 ? items.toReversed() : items;
  }

  setNumber(kernel: Variable, arg_index: number, value: number): void {
    const arg_value: Operand = { list: [value], bits: 32 };
    this.builder.call("clSetKernelArg", { kernel, arg_index, arg_size: 4, arg_value });
  }

  setObject(kernel: Variable, arg_index: number, object: Variable): void {
    const arg_value = { addressOf: object };
    this.builder.call("clSetKernelArg", { kernel, arg_index, arg_size: 8, arg_value });
  }

  /** A variable for a command's event. */
  event(stem: string = "event"): Variable {
    return this.own(this.builder.scalar("cl_event", stem));
  }

  userEvent(stem: string = "gate"): Variable {
    const context = this.given("context");
    return this.own(this.builder.create(stem, "clCreateUserEvent", { context }));
  }

  complete(event: Variable): void {
    this.builder.call("clSetUserEventStatus", { event });
  }

  /** The wait list that makes a command of `queue` follow the last command. */
  dependencies(queue: Variable): Variable[] {
    const busy = this.#busy;
    if (!busy || busy === queue && !this.#outOfOrder.has(queue)) return [];
    const marker = this.marker();
    if (busy !== queue) this.flush();
    return [marker];
  }

  /** The arguments of a wait list and of a command's event. */
  static waitArguments(after: readonly Variable[], event: Variable | undefined): Arguments {
    return {
      num_events_in_wait_list: after.length,
      event_wait_list: after.length > 0 ? { list: [...after] } : 0,
      event: event && { addressOf: event },
    };
  }

  enqueue(call: string, args: Arguments, options: EnqueueOptions = {}): void {
    const { queue = this.#busy ?? this.queue(), event, result } = options;
    const waits = Lane.waitArguments(options.after ?? this.dependencies(queue), event);
    if (call === "clEnqueueCommandBufferKHR") {
      // `commandbuffer/replays` checks that a replay is not refused while the last one seems pending.
      this.builder.call(call, { ...args, ...waits }, { retries: CL.INVALID_OPERATION });
    } else this.builder.call(call, { command_queue: queue, ...args, ...waits }, { result });
    this.#busy = queue;
  }

  /** An event that completes after all the commands so far. */
  marker(): Variable {
    const event = this.event("marker");
    this.enqueue("clEnqueueMarkerWithWaitList", {}, { after: [], event });
    return event;
  }

  flush(): void {
    if (!this.#busy || this.isHolding && this.traits.isSimulator) return;
    this.builder.call("clFlush", { command_queue: this.#busy });
  }

  wait(event: Variable): void {
    this.builder.call("clWaitForEvents", { num_events: 1, event_list: { list: [event] } });
  }

  /** Waits for all commands, by an event: some drivers return from `clFinish` early. */
  drain(): void {
    if (this.#busy) this.wait(this.marker());
    this.#busy = undefined;
  }

  /** Releases the last command's queue, and then waits for that command. */
  releaseQueue(): void {
    const last = this.marker();
    this.release(this.#busy!);
    this.wait(last);
    this.#busy = undefined;
  }

  pause(): void {
    this.builder.add({ do: "sleep", milliseconds: this.traits.pause });
  }
}
