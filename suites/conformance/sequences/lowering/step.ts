/** Applying circumstances to a command from outside: what comes before it, and how its end is awaited and checked. */
import { type Callback, CL, type Variable } from "../../../../ffi/mod.ts";
import { type ProgramBuilder, registering } from "../../../kit/host_programs/builder.ts";
import { times } from "../../../kit/numbers/inputs.ts";
import { any, GATES, hasPredecessor } from "../circumstances.ts";
import { COMMANDS, commandTypeOf } from "../commands.ts";
import type { Triple } from "../sequence.ts";
import type { EnqueueCall } from "./allocation.ts";
import { blocking, type Effect, type Setting, type Side } from "./effect.ts";
import type { Lane } from "./lane.ts";
import { fill } from "./transfers.ts";

const STATUSES = {
  CL_SUBMITTED: CL.SUBMITTED,
  CL_RUNNING: CL.RUNNING,
  CL_COMPLETE: CL.COMPLETE,
};
const STAGES = ["QUEUED", "SUBMIT", "START", "END"] as const;

/** The queue that a step's command goes to. */
export function queueFor(lane: Lane, circumstances: readonly string[]): Variable {
  const has = (...names: string[]): boolean => names.some((name) => circumstances.includes(name));
  return lane.queue({
    isProfiling: has("profiled"),
    isOutOfOrder: has("outOfOrder", "barrier"),
    isOnOtherDevice: has("subDevice", "otherDevice"),
  });
}

/** Writes one enqueued command, in its circumstances. */
export class StepWriter {
  readonly #setting: Setting;
  readonly #lane: Lane;
  readonly #builder: ProgramBuilder;
  readonly #effect: Effect;
  readonly #call: EnqueueCall;
  readonly #circumstances: readonly string[];
  readonly #queue: Variable;
  readonly #event: Variable | undefined;
  /** The user events that hold the command back. */
  #gates: Variable[] = [];
  /** The callbacks that are due by the command's end, with whether they may come before its start. */
  readonly #callbacks: { callback: Callback; what: string; mayBeEarly: boolean }[] = [];
  /** A user event that a callback completes. */
  #signal: Variable | undefined;
  #hasEnded = false;

  constructor(setting: Setting, effect: Effect) {
    const { lane, step: { circumstances } } = setting;
    this.#setting = setting;
    this.#lane = lane;
    this.#builder = lane.builder;
    this.#effect = effect;
    this.#circumstances = circumstances;
    this.#call = this.#has("blocking") ? blocking(effect.call!) : effect.call!;
    this.#queue = queueFor(lane, circumstances);
    this.#event = any(circumstances, "needsEvent") ? lane.event() : undefined;
  }

  #has(...names: string[]): boolean {
    return names.some((name) => this.#circumstances.includes(name));
  }

  /** `release` gives back the command's memory. It comes as early as the specification allows. */
  write(release?: () => void): void {
    const effect = this.#effect;
    const after = this.#holdBack();
    effect.apply?.();
    if (this.#has("blocking")) this.#enqueueBlocking(after);
    else {
      if (this.#has("fromCallback")) this.#enqueueInCallback(after);
      else this.#enqueue(after);
      this.#registerCallbacks();
      if (this.#gates.length > 0) this.#expectHeldBack();
    }
    if (!effect.conclude) release?.();
    if (this.#has("releasedQueue")) this.#lane.releaseQueue();
    this.#awaitEnd();
    this.#checkEvent();
    effect.conclude?.();
    if (effect.conclude) release?.();
  }

  #gate(): Variable {
    this.#lane.isHolding = true;
    return this.#gates[this.#gates.push(this.#lane.userEvent()) - 1];
  }

  /** A fill of all that the command touches on one side, so that running too early gives wrong bytes. */
  #overwrite(): Effect {
    const setting = this.#setting;
    const { step, seed } = setting;
    if (COMMANDS[step.command].ownsMemory) return { call: ["clEnqueueMarkerWithWaitList", {}] };
    const { memory, place, box }: Side = setting.source ?? setting.target;
    const region: Triple = memory.kind.image ? step.region : [box.end - box.start, 1, 1];
    const start = memory.kind.image
      ? place
      : { ...place, origin: [box.start, 0, 0] as Triple, pitches: undefined };
    const target = {
      memory,
      place: start,
      box: memory.kind.image ? box : memory.box(start, region),
    };
    return fill({ ...setting, step: { ...step, region, pattern: 1 }, target, seed: seed + 1 });
  }

  /** Enqueues a command that a user event holds back, and returns the wait list that follows it. */
  #enqueuePredecessor(): Variable[] {
    const lane = this.#lane;
    const isElsewhere = this.#has("otherQueue", "subDevice", "otherDevice");
    const queue = isElsewhere ? lane.queue({ isSpare: true }) : this.#queue;
    const { call, apply } = this.#overwrite();
    const event = this.#has("inOrder", "barrier") ? undefined : lane.event("predecessor");
    lane.enqueue(...call!, { queue, after: [...lane.dependencies(queue), this.#gate()], event });
    apply?.();
    if (this.#has("barrier")) lane.enqueue("clEnqueueBarrierWithWaitList", {}, { after: [] });
    if (isElsewhere) lane.flush();
    return event ? [event] : [];
  }

  /** Returns the command's wait list. */
  #holdBack(): Variable[] {
    const follows = hasPredecessor(this.#circumstances);
    const after = follows ? this.#enqueuePredecessor() : this.#lane.dependencies(this.#queue);
    const own = this.#has("waitList")
      ? GATES
      : Number(!follows && any(this.#circumstances, "holdsBack"));
    return [...after, ...times(own, () => this.#gate())];
  }

  #enqueue(after: Variable[]): void {
    const { result, afterCall } = this.#effect;
    this.#lane.enqueue(...this.#call, { queue: this.#queue, after, event: this.#event, result });
    afterCall?.();
  }

  /** Completes all user events but one, and after a pause and `meanwhile` the last. */
  #openGates(meanwhile: () => void): void {
    const gates = this.#gates;
    const [last] = gates.splice(this.#setting.step.seed % gates.length, 1);
    for (const gate of gates) this.#lane.complete(gate);
    this.#lane.pause();
    meanwhile();
    this.#lane.complete(last);
  }

  /** Returns what to do just before the last user event completes, and how to check that something came later. */
  #orderWitness(what: string): { mark(): void; expectMarked(): void } {
    const builder = this.#builder;
    const variable = builder.scalar("cl_ulong", "pending_gates");
    builder.add({ do: "set", variable, value: 1 });
    const when = `the number of user events that are still to complete when ${what}`;
    return {
      mark: () => builder.add({ do: "set", variable, value: 0 }),
      expectMarked: () => builder.expect("order", when, builder.snapshot(variable), "==", 0),
    };
  }

  /** Since this thread blocks, the second one completes the user events. */
  #enqueueBlocking(after: Variable[]): void {
    const { name } = this.#setting;
    const isHeld = this.#gates.length > 0;
    const { mark, expectMarked } = this.#orderWitness(`${name} returns`);
    if (isHeld) this.#builder.startThread("opener", () => this.#openGates(mark));
    this.#enqueue(after);
    // A blocking write may return as soon as its data has been copied.
    if (isHeld && /read|map/i.test(this.#setting.step.command)) expectMarked();
    this.#atEnd("when it has returned");
    if (isHeld) this.#builder.add({ do: "join" });
    this.#lane.isHolding = false;
  }

  /** The callback of a marker in the same queue enqueues the command. */
  #enqueueInCallback(after: Variable[]): void {
    const [lane, builder] = [this.#lane, this.#builder];
    const trigger = lane.userEvent("trigger");
    const event = lane.event("marker");
    const queue = this.#queue;
    lane.enqueue("clEnqueueMarkerWithWaitList", {}, { queue, after: [...after, trigger], event });
    const callback = builder.callback("event", "the callback of a marker", () => {
      this.#enqueue([]);
      lane.flush();
    });
    builder.call("clSetEventCallback", { event, ...registering(callback) });
    lane.complete(trigger);
    lane.flush();
    builder.add({ do: "await", callback, milliseconds: lane.traits.patience, isEssential: true });
  }

  #register(status: keyof typeof STATUSES, inside?: () => void): void {
    const builder = this.#builder;
    const event = this.#event!;
    const what = `the callback for ${status} of ${this.#setting.name}`;
    const callback = builder.callback("event", what, inside);
    const command_exec_callback_type = STATUSES[status];
    builder.call("clSetEventCallback", {
      event,
      command_exec_callback_type,
      ...registering(callback),
    });
    builder.onceCalled(callback, () => {
      const topic = "callback argument";
      builder.expect(
        topic,
        `the event that ${what} is given`,
        callback.object,
        "==",
        event,
        "its own",
      );
      builder.expect(
        topic,
        `the status that ${what} is given`,
        callback.status,
        "==",
        STATUSES[status],
      );
    });
    this.#callbacks.push({ callback, what, mayBeEarly: status === "CL_SUBMITTED" });
  }

  #registerCallbacks(): void {
    const [lane, builder] = [this.#lane, this.#builder];
    if (this.#has("callback")) times(2, () => this.#register("CL_COMPLETE"));
    if (this.#has("stageCallbacks")) {
      this.#register("CL_SUBMITTED");
      this.#register("CL_RUNNING");
    }
    if (this.#has("queryInCallback")) {
      this.#register("CL_COMPLETE", () => {
        this.#expectComplete("inside its callback");
        this.#atEnd("inside its callback");
      });
    }
    if (this.#has("releaseInCallback")) {
      const context = lane.given("context");
      const memobj = builder.create("scratch", "clCreateBuffer", { context, size: 1 });
      const signal = this.#signal = lane.userEvent("completed_inside");
      builder.call("clRetainEvent", { event: this.#event });
      this.#register("CL_COMPLETE", () => {
        builder.call("clReleaseEvent", { event: this.#event });
        builder.call("clReleaseMemObject", { memobj });
        lane.complete(signal);
      });
    }
  }

  #statusOf(event: Variable, isPolled: boolean = false): Variable {
    const status = this.#builder.scalar("cl_int", "execution");
    const query = { event, param_name: CL.EVENT_COMMAND_EXECUTION_STATUS };
    return this.#builder.query("clGetEventInfo", query, status, {
      repeatsWhile: isPolled ? status : undefined,
    });
  }

  #expectComplete(when: string, isPolled?: boolean): void {
    const what = `the status of ${this.#setting.name} ${when}`;
    const status = this.#statusOf(this.#event!, isPolled);
    this.#builder.expect("status", what, status, "==", CL.COMPLETE);
  }

  #expectHeldBack(): void {
    const [lane, builder] = [this.#lane, this.#builder];
    const { name } = this.#setting;
    const probe = this.#event ?? lane.marker();
    lane.flush();
    const { mark, expectMarked } = this.#orderWitness(`a second thread's wait for ${name} ends`);
    if (this.#has("waiters")) {
      builder.startThread("waiter", () => {
        lane.wait(probe);
        expectMarked();
      });
    }
    this.#openGates(() => {
      const when = "while a user event holds it back";
      const what = `the status of ${this.#event ? "" : "a marker after "}${name} ${when}`;
      builder.expect(
        "order",
        what,
        this.#statusOf(probe),
        ">",
        CL.RUNNING,
        "CL_QUEUED or CL_SUBMITTED",
      );
      for (const { callback, what } of this.#callbacks.filter(({ mayBeEarly }) => !mayBeEarly)) {
        const calls = builder.snapshot(callback.calls);
        builder.expect("calls", `the number of calls of ${what} ${when}`, calls, "==", 0);
      }
      if (this.#has("waiters")) mark();
    });
    lane.isHolding = false;
  }

  /** The command's end has shown for the first time, so the host may use its arrays. */
  #atEnd(when: string): void {
    if (!this.#hasEnded) this.#effect.afterEnd?.(when);
    this.#hasEnded = true;
  }

  #awaitCallbacks(): void {
    const milliseconds = this.#lane.traits.patience;
    for (const { callback } of this.#callbacks.splice(0)) {
      const isEssential = callback.statements.length > 0;
      this.#builder.add({ do: "await", callback, milliseconds, isEssential });
    }
  }

  #awaitEnd(): void {
    const lane = this.#lane;
    const event = this.#event;
    if (!event) {
      if (!this.#effect.conclude || this.#hasEnded) return;
      lane.drain();
      return this.#atEnd("after a marker");
    }
    const isOnlyForCallbacks = this.#has("callback") &&
      !any(this.#circumstances.filter((name) => name !== "callback"), "needsEvent");
    if (isOnlyForCallbacks) {
      lane.release(event);
      lane.flush();
      const [{ callback, what }] = this.#callbacks;
      this.#awaitCallbacks();
      // A callback that is late must not pass for one that came before its data.
      const calls = this.#builder.snapshot(callback.calls);
      this.#builder.expect("calls", `the number of calls in time of ${what}`, calls, ">=", 1);
      return this.#atEnd("after its callback");
    }
    const when = this.#has("polled")
      ? "after polling"
      : `after cl${this.#has("finished") ? "Finish" : "WaitForEvents"}`;
    if (this.#has("polled")) lane.flush();
    else if (this.#has("finished")) this.#builder.call("clFinish", { command_queue: this.#queue });
    else lane.wait(event);
    this.#expectComplete(when, this.#has("polled"));
    // A command that has outlasted `clFinish` must not lose its arrays too.
    if (this.#has("finished")) lane.wait(event);
    this.#atEnd(when);
    if (this.#has("waiters")) this.#builder.add({ do: "join" });
    this.#awaitCallbacks();
    if (this.#signal) lane.wait(this.#signal);
  }

  #checkEvent(): void {
    const builder = this.#builder;
    const event = this.#event;
    const { name } = this.#setting;
    if (this.#has("event")) {
      const ask = (
        query: "COMMAND_TYPE" | "COMMAND_QUEUE" | "CONTEXT",
        right: number | Variable,
      ): void => {
        const [type, wanted] = typeof right === "number" ? ["cl_uint"] : [right.type, "its own"];
        const answer = builder.scalar(type, query.toLowerCase().replace("context", "owner"));
        builder.query("clGetEventInfo", { event, param_name: CL[`EVENT_${query}`] }, answer);
        builder.expect("query", `CL_EVENT_${query} of ${name}`, answer, "==", right, wanted);
      };
      const [call] = this.#call;
      // Before OpenCL 3.0, the type of an SVM migration was left to the driver.
      if (call !== "clEnqueueSVMMigrateMem" || this.#lane.traits.version >= 3) {
        ask("COMMAND_TYPE", commandTypeOf(call));
      }
      if (!this.#has("releasedQueue")) ask("COMMAND_QUEUE", this.#queue);
      ask("CONTEXT", this.#lane.given("context"));
    }
    if (this.#has("profiled")) {
      const times = STAGES.map((stage) =>
        builder.query("clGetEventProfilingInfo", {
          event,
          param_name: CL[`PROFILING_COMMAND_${stage}`],
        }, builder.scalar("cl_ulong", `time_${stage.toLowerCase()}`))
      );
      const what = (n: number): string => `CL_PROFILING_COMMAND_${STAGES[n]} of ${name}`;
      for (const n of [1, 2, 3]) {
        builder.expect(
          "timestamps",
          what(n),
          times[n],
          ">=",
          times[n - 1],
          `at least ${what(n - 1)}`,
        );
      }
      builder.expect("timestamps", what(3), times[3], "!=", 0, "a time");
    }
    if (this.#has("lateCallbacks")) {
      for (const status of Object.keys(STATUSES)) this.#register(status as keyof typeof STATUSES);
      this.#awaitCallbacks();
    }
  }
}
