/** That an error reaches those who wait. The context may then be lost, so each check has its own. */
import {
  CL,
  type Context,
  type Event,
  openContext,
  statusName,
  unchecked,
} from "../../../ffi/mod.ts";
import { type BuiltInSubcase, type Fixture, sleep } from "../../../runner/mod.ts";
import { expectThat, expectValue, failValue } from "../../kit/checks/expect.ts";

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
  // The command may be refused, fail or stay queued. Only host memory is looked at, since the context may be lost.
  key: "failed_already",
  damagesWorker: "always",
  run(t): void {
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
    if (neverRead[0] === 1) {
      failValue(
        t,
        "the byte that the read would fill",
        0,
        1,
        "a read ran and stored 1, although an event of its wait list had failed",
      );
    }
  },
}];
