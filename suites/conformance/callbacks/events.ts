/** Callbacks of user events, and of events that fail. */
import {
  CL,
  type Context,
  type Event,
  flushPending,
  type Queue,
  unchecked,
  type UserEvent,
} from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { expectAddress, expectThat, expectValue, subcasesFrom } from "../../kit/checks/expect.ts";
import { disposableContext } from "../events/failure.ts";
import { Watch } from "./watch.ts";

const FAILURE = -1234;

function watchEvent(t: Fixture, event: Event): Watch {
  const watch = new Watch(t, "the callback for CL_COMPLETE", "event");
  unchecked.call("clSetEventCallback", { event, ...watch.given });
  return watch;
}

/** A command that waits for a user event. */
function heldCommand(context: Context): { gate: UserEvent; event: Event; queue: Queue } {
  const gate = context.createUserEvent();
  const queue = context.createQueue();
  const event = queue.fill(context.createBuffer(64), Uint8Array.of(1), {
    after: [gate],
    event: true,
  });
  flushPending(queue);
  return { gate, event, queue };
}

export async function checkUserEvent(t: Fixture): Promise<void> {
  const event = t.context.createUserEvent();
  const watch = watchEvent(t, event);
  await watch.expectNoCall("the event's status is set");
  event.succeed();
  const args = await watch.expectCall();
  if (!args) return;
  const address = unchecked.addressOf(event);
  expectAddress(t, "the callback's first argument", "its event", address, args[0]);
  expectValue(t, "the status that the callback is given", CL.COMPLETE, Number(args[1]));
}

export const failureSubcases = (): Subcase[] =>
  subcasesFrom({
    async userEvent(t): Promise<void> {
      const event = disposableContext(t).createUserEvent();
      const watch = watchEvent(t, event);
      event.fail(FAILURE);
      await expectError(t, watch);
    },
    async failedAlready(t): Promise<void> {
      const event = disposableContext(t).createUserEvent();
      event.fail(FAILURE);
      await expectError(t, watchEvent(t, event));
    },
    async command(t): Promise<void> {
      const { gate, event, queue } = heldCommand(disposableContext(t));
      const watch = watchEvent(t, event);
      gate.fail(FAILURE);
      // The context may be lost by now, so the status does not count.
      unchecked.statusOf("clFlush", { command_queue: queue });
      await expectError(t, watch);
    },
  });

async function expectError(t: Fixture, watch: Watch): Promise<void> {
  const [, status] = await watch.expectCall() ?? [];
  if (status !== undefined) {
    expectThat(t, "the status that the callback is given", Number(status), status < 0, "an error");
  }
}
