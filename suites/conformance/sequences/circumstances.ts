/** What can be done around any command. `lowering/step.ts` does it. */
import type { Device } from "../../../ffi/mod.ts";
import { needsCommandBuffers, needsOutOfOrder } from "../../kit/device/requirements.ts";
import { needsPartitions } from "../multidevice/partitions.ts";

export interface Circumstance {
  /** The case that applies it to every command, after `sequences/`. */
  caseId: string;
  /** For messages, after a command's name. */
  phrase: string;
  /** What must hold then, as that case's description. */
  rule: string;
  /** The anchor of that rule in the specification. */
  anchor: string;
  /** A step has at most one circumstance of a group. */
  group?: "predecessor" | "callback" | "release" | "wait";
  /** The command has an event. */
  needsEvent?: boolean;
  /** A user event holds the command back for a moment, in which it must not start. */
  holdsBack?: boolean;
  /** No step has it together with one of these. */
  conflicts?: readonly string[];
  /** No sequence has it together with one of these. */
  excludes?: readonly string[];
  /** It also applies to what is no enqueued command, such as creating memory. */
  appliesToCalls?: boolean;
  /** The steps of one subcase. Default: 1. */
  turns?: number;
  /** Its case has a subcase that waits long for callbacks that are called again. */
  lingers?: boolean;
  requires?(device: Device): string | false;
}

/** The user events in a wait list. Each in turn is the last to complete. */
export const GATES = 3;

/**
 * One thread serves all callbacks. While it makes a call, a driver that holds a lock in another callback
 * would deadlock, through no fault of its own.
 */
const CALLS_IN_CALLBACKS = ["queryInCallback", "releaseInCallback", "fromCallback"];
const ON_TWO_THREADS = {
  anchor: "_multiple_host_threads",
  appliesToCalls: true,
  turns: 6,
} as const;
const IN_CALLBACK = {
  anchor: "clSetEventCallback",
  group: "callback",
  needsEvent: true,
  holdsBack: true,
  conflicts: ["blocking"],
} as const;
const FOLLOWING = { group: "predecessor", holdsBack: true } as const;

/** By their names. The case of each also has its pairs with those before it. */
export const CIRCUMSTANCES: Readonly<Record<string, Circumstance>> = {
  blocking: {
    caseId: "events/blocking",
    phrase: "blocking",
    rule: "When a blocking call returns, its data has arrived and its array may be reused.",
    anchor: "clEnqueueReadBuffer",
  },
  event: {
    caseId: "events/queries",
    phrase: "with an event that is awaited and queried",
    rule: "An event tells its command, its queue and its context, and completes with its command.",
    anchor: "clGetEventInfo",
    needsEvent: true,
  },
  polled: {
    caseId: "events/polled",
    phrase: "with an event that is polled",
    rule: "A flushed command completes without a wait, and has then done its work.",
    anchor: "clFlush",
    group: "wait",
    needsEvent: true,
  },
  finished: {
    caseId: "events/finished",
    phrase: "followed by clFinish",
    rule: "A command is complete when clFinish returns.",
    anchor: "clFinish",
    group: "wait",
    needsEvent: true,
  },
  profiled: {
    caseId: "events/profiling",
    phrase: "on a profiling queue",
    rule: "A command's timestamps are in order.",
    anchor: "profiling-operations",
    needsEvent: true,
  },
  waitList: {
    caseId: "events/waitList",
    phrase: `with ${GATES} user events in its wait list`,
    rule: "A command waits for every event of its wait list.",
    anchor: "event-objects",
    holdsBack: true,
    turns: GATES,
  },
  inOrder: {
    caseId: "events/order",
    phrase: "behind a waiting command of its in-order queue",
    rule: "A command does not overtake an earlier one of its in-order queue.",
    anchor: "execution-model",
    ...FOLLOWING,
  },
  otherQueue: {
    caseId: "events/queues",
    phrase: "after the event of another queue's command",
    rule: "A command waits for the event of another queue's command, and sees its data.",
    anchor: "event-objects",
    ...FOLLOWING,
  },
  outOfOrder: {
    caseId: "events/outOfOrder",
    phrase: "after an event of its out-of-order queue",
    rule: "In an out-of-order queue, a command waits for the event of an earlier one.",
    anchor: "event-objects",
    ...FOLLOWING,
    requires: needsOutOfOrder,
  },
  barrier: {
    caseId: "events/barrier",
    phrase: "behind a barrier of its out-of-order queue",
    rule: "In an out-of-order queue, a barrier holds a command back until earlier ones have ended.",
    anchor: "markers-barriers-waiting-for-events",
    ...FOLLOWING,
    requires: needsOutOfOrder,
  },
  released: {
    caseId: "events/released",
    phrase: "with its memory released at once",
    rule: "Memory and kernels that are released while commands use them last until those end.",
    anchor: "clReleaseMemObject",
    group: "release",
    appliesToCalls: true,
  },
  releasedQueue: {
    caseId: "events/releasedQueue",
    phrase: "with its queue released at once",
    rule: "The commands of a queue that is released still run.",
    anchor: "clReleaseCommandQueue",
    conflicts: ["finished"],
  },
  callback: {
    caseId: "callbacks/events",
    phrase: "with two callbacks for CL_COMPLETE",
    rule: "An event's callbacks are called once, when its command has done its work.",
    ...IN_CALLBACK,
    lingers: true,
  },
  stageCallbacks: {
    caseId: "callbacks/stages",
    phrase: "with callbacks for CL_SUBMITTED and CL_RUNNING",
    rule: "A callback is called once its event has reached the status that it was registered for.",
    ...IN_CALLBACK,
    lingers: true,
  },
  queryInCallback: {
    caseId: "callbacks/query",
    phrase: "with a callback that queries its event",
    rule: "Inside its callback, an event is complete and its command's data has arrived.",
    ...IN_CALLBACK,
  },
  releaseInCallback: {
    caseId: "callbacks/release",
    phrase: "with a callback that releases objects and completes a user event",
    rule: "A callback can release objects, and complete a user event.",
    ...IN_CALLBACK,
  },
  lateCallbacks: {
    caseId: "callbacks/late",
    phrase: "with callbacks that are registered after its end",
    rule: "A callback is called even if its event has passed the status that it is registered for.",
    anchor: "clSetEventCallback",
    needsEvent: true,
    lingers: true,
  },
  fromCallback: {
    caseId: "callbacks/inside",
    phrase: "enqueued inside a callback",
    rule: "A callback can enqueue a command, and flush its queue.",
    anchor: "clSetEventCallback",
    conflicts: ["blocking"],
  },
  destructors: {
    caseId: "callbacks/memory",
    phrase: "with its memory released at once, and destructors that clear its host array",
    rule: "A memory object's destructors are called in reverse order, once nothing uses it.",
    anchor: "clSetMemObjectDestructorCallback",
    group: "release",
    excludes: CALLS_IN_CALLBACKS,
    lingers: true,
    appliesToCalls: true,
  },
  waiters: {
    caseId: "threads/wait",
    phrase: "with an event that two threads wait for",
    rule: "Threads that wait for one event all wake up, and only once it has completed.",
    anchor: "_multiple_host_threads",
    group: "wait",
    needsEvent: true,
    holdsBack: true,
    conflicts: ["blocking"],
  },
  threads: {
    caseId: "threads/ownQueues",
    phrase: "on two threads at once, each with its own queue and memory",
    rule: "Two threads can create objects, set arguments and enqueue commands at the same moment.",
    excludes: ["waiters", ...CALLS_IN_CALLBACKS],
    ...ON_TWO_THREADS,
  },
  sharedQueue: {
    caseId: "threads/enqueue",
    phrase: "on two threads at once, which share a queue",
    rule: "Two threads can enqueue commands in one queue at the same moment.",
    excludes: ["waiters", "threads", "releasedQueue", ...CALLS_IN_CALLBACKS],
    ...ON_TWO_THREADS,
  },
  subDevice: {
    caseId: "multidevice/subDevices",
    phrase: "on one half of the device, after a command of the other half",
    rule: "A command on one sub-device waits for a command on another, and sees its data.",
    anchor: "shared-opencl-objects",
    ...FOLLOWING,
    requires: needsPartitions,
  },
  recorded: {
    caseId: "commandbuffer/commands",
    phrase: "recorded, and replayed twice",
    rule: "A recorded command does the same in each replay, and a replay is a command like others.",
    anchor: "clEnqueueCommandBufferKHR",
    conflicts: ["outOfOrder", "barrier", "releasedQueue", "subDevice"],
    turns: 3,
    requires: needsCommandBuffers,
  },
  otherDevice: {
    caseId: "multidevice/devices",
    phrase: "on a second device, after a command of the first",
    rule: "A command on one device waits for a command on another, and sees its data.",
    anchor: "shared-opencl-objects",
    ...FOLLOWING,
    conflicts: ["recorded"],
    excludes: ["subDevice"],
  },
};

/** Whether any of these circumstances has a property. */
export const any = (names: readonly string[], property: "needsEvent" | "holdsBack"): boolean =>
  names.some((name) => CIRCUMSTANCES[name][property]);

/** Whether a command follows another one, which a user event holds back. */
export const hasPredecessor = (names: readonly string[]): boolean =>
  names.some((name) => CIRCUMSTANCES[name].group === "predecessor");

/** Whether both threads run the whole sequence in these circumstances. */
export const isInLockstep = (names: readonly string[]): boolean =>
  names.includes("threads") || names.includes("sharedQueue");
