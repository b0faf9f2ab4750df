/** That an error reaches those who wait. The context may then be lost, so each check has its own. */
import {
  CL,
  type Context,
  type Event,
  openContext,
  statusName,
  unchecked,
} from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { expectThat, expectValue, subcasesFrom } from "../../kit/expect.ts";

/** A user event that has failed while a command was waiting for it. */
interface Failed {
  gate: Event;
  command: Event;
}

const STATUS = -1234;
const IN_WAIT_LIST = statusName(CL.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);

/** What a lost context's calls return is up to the driver. */
function releaseLost(context: Context): void {
  try {
    context.release();
  } catch {
    // It has been given back all the same.
  }
}

const afterFailure = (look: (t: Fixture, failed: Failed) => void) => (t: Fixture): void => {
  const context = openContext(t.device);
  t.defer(() => releaseLost(context));
  const queue = context.createQueue();
  const buffer = context.createBuffer(64);
  const gate = context.createUserEvent();
  const command = queue.fill(buffer, Uint8Array.of(1), { after: [gate], event: true });
  gate.fail(STATUS);
  look(t, { gate, command });
};

function expectTerminated(t: Fixture, event: Event): void {
  const status = unchecked.statusOf("clWaitForEvents", { num_events: 1, event_list: [event] });
  expectValue(t, "the status of clWaitForEvents", IN_WAIT_LIST, statusName(status));
  expectThat(t, event.info("status") < 0, "the event's status is negative");
}

export const failureSubcases = (): Subcase[] =>
  subcasesFrom({
    user_event: afterFailure((t, { gate }) => {
      expectValue(t, "the event's status", STATUS, gate.info("status"));
      expectTerminated(t, gate);
    }),
    command: afterFailure((t, { command }) => expectTerminated(t, command)),
  });
