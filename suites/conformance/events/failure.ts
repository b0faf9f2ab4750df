/** That an error reaches those who wait. The context may then be lost, so each check has its own. */
import {
  CL,
  type Context,
  type Event,
  flushPending,
  openContext,
  statusName,
  unchecked,
} from "../../../ffi/mod.ts";
import { type BuiltInSubcase, type Fixture, sleep } from "../../../runner/mod.ts";
import { expectThat, expectValue } from "../../kit/checks/expect.ts";

const STATUS = -1234;
const QUIET_MILLISECONDS = 100;
/** The target of a read that is left behind, so it must live as long as the process. */
const neverRead = new Uint8Array(new ArrayBuffer(1));
const IN_WAIT_LIST = statusName(CL.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);

/**
 * Releases a context that may be lost, and ignores its errors: those are implementation-defined.
 */
function releaseLost(context: Context): void {
  try {
    context.release();
  } catch {
    // It has been given back all the same.
  }
}

/** A context for a check that may lose it. */
export function disposableContext(t: Fixture): Context {
  const context = openContext(t.device);
  t.defer(() => releaseLost(context));
  return context;
}

function expectTerminated(t: Fixture, event: Event): void {
  const status = unchecked.statusOf("clWaitForEvents", { num_events: 1, event_list: [event] });
  expectValue(t, "the status of clWaitForEvents", IN_WAIT_LIST, statusName(status));
  const execution = event.info("status");
  expectThat(t, "the event's status", execution, execution < 0, "a negative number");
}

/** The control of {@linkcode checkFailedAlready}: a wait list holds a read back at all. */
function checkNotYetSet(t: Fixture): void {
  const gate = t.context.createUserEvent();
  const target = new Uint8Array(1);
  t.queue.startRead(t.context.createBuffer(Uint8Array.of(1)), target, { after: [gate] });
  flushPending(t.queue);
  sleep(QUIET_MILLISECONDS);
  const [early] = target;
  gate.succeed();
  expectValue(t, "the target of a read that waits for an incomplete event", 0, early);
}

/** The read may be refused, fail or stay queued. Only host memory is looked at, since the context may be lost. */
function checkFailedAlready(t: Fixture): void {
  const context = openContext(t.device);
  const event = context.createUserEvent();
  event.fail(STATUS);
  const command_queue = context.createQueue();
  const buffer = context.createBuffer(Uint8Array.of(1));
  const waits = { num_events_in_wait_list: 1, event_wait_list: [event] };
  unchecked.statusOf("clEnqueueReadBuffer", {
    command_queue,
    buffer,
    size: 1,
    ptr: neverRead,
    ...waits,
  });
  unchecked.statusOf("clFlush", { command_queue });
  sleep(QUIET_MILLISECONDS);
  expectValue(t, "the target of a read that waits for a failed event", 0, neverRead[0]);
}

export const failureSubcases = (): BuiltInSubcase[] => [{
  // No command waits for this event, so none is terminated, and the context stays usable.
  key: "user_event",
  run(t): void {
    const event = disposableContext(t).createUserEvent();
    event.fail(STATUS);
    expectValue(t, "the event's status", STATUS, event.info("status"));
    expectTerminated(t, event);
  },
}, {
  key: "command",
  advisory: "calls on a context are implementation-defined once one of its commands is terminated",
  run(t): void {
    const context = disposableContext(t);
    const gate = context.createUserEvent();
    const options = { after: [gate], event: true } as const;
    const command = context.createQueue().fill(context.createBuffer(64), Uint8Array.of(1), options);
    gate.fail(STATUS);
    expectTerminated(t, command);
  },
}, {
  key: "not_yet_set",
  run: checkNotYetSet,
}, {
  key: "failed_already",
  damagesWorker: "always",
  run: checkFailedAlready,
}];
