/** Callbacks of events: at each status, for a failure, and with further calls inside them. */
import {
  CL,
  type Context,
  type Event,
  flushPending,
  type PreparedCall,
  type Queue,
  unchecked,
  type UserEvent,
} from "../../../ffi/mod.ts";
import type { BuiltInSubcase, Fixture, Subcase } from "../../../runner/mod.ts";
import {
  expectAddress,
  expectThat,
  expectValue,
  expectValues,
  subcasesFrom,
} from "../../kit/checks/expect.ts";
import { disposableContext } from "../events/failure.ts";
import { Watch } from "./watch.ts";

const { addressOf, prepare } = unchecked;

const STATUSES = { submitted: CL.SUBMITTED, running: CL.RUNNING, complete: CL.COMPLETE };
type Status = keyof typeof STATUSES;

const FAILURE = -1234;
const FILLED = 7;

function watchEvent(t: Fixture, event: Event, status: Status, inside?: PreparedCall[]): Watch {
  const watch = new Watch(t, `the callback for CL_${status.toUpperCase()}`, "event", inside);
  unchecked.call("clSetEventCallback", {
    event,
    command_exec_callback_type: STATUSES[status],
    ...watch.given,
  });
  return watch;
}

/** A command that waits for a user event. */
function heldCommand(context: Context): { gate: UserEvent; event: Event; queue: Queue } {
  const gate = context.createUserEvent();
  const queue = context.createQueue();
  const event = queue.fill(context.createBuffer(64), Uint8Array.of(FILLED), {
    after: [gate],
    event: true,
  });
  flushPending(queue);
  return { gate, event, queue };
}

async function expectCallWith(
  t: Fixture,
  watch: Watch,
  event: Event,
  status: number,
): Promise<void> {
  const args = await watch.expectCall();
  if (!args) return;
  expectAddress(t, "the callback's first argument", "its event", addressOf(event), args[0]);
  expectValue(t, "the status that the callback is given", status, Number(args[1]));
}

async function checkRegisteredBefore(t: Fixture, status: Status): Promise<void> {
  const { gate, event } = heldCommand(t.context);
  const watch = watchEvent(t, event, status);
  if (status !== "submitted") await watch.expectNoCall("the command's wait list has completed");
  gate.succeed();
  event.wait();
  await expectCallWith(t, watch, event, STATUSES[status]);
}

async function checkRegisteredAfter(t: Fixture, status: Status): Promise<void> {
  const event = t.queue.fill(t.context.createBuffer(64), Uint8Array.of(FILLED), { event: true });
  event.wait();
  await expectCallWith(t, watchEvent(t, event, status), event, STATUSES[status]);
}

export const statusSubcases = (): Subcase[] => [
  ...(Object.keys(STATUSES) as Status[]).flatMap((status): Subcase[] => [
    { key: `${status}/before`, run: (t) => checkRegisteredBefore(t, status) },
    { key: `${status}/after`, run: (t) => checkRegisteredAfter(t, status) },
  ]),
  ...subcasesFrom({
    async several(t): Promise<void> {
      const { gate, event } = heldCommand(t.context);
      const watches = [1, 2, 3].map(() => watchEvent(t, event, "complete"));
      gate.succeed();
      event.wait();
      await Promise.all(watches.map((watch) => watch.expectCall()));
    },
    async released(t): Promise<void> {
      const { gate, event } = heldCommand(t.context);
      const watch = watchEvent(t, event, "complete");
      event.release();
      gate.succeed();
      t.context.drain();
      await watch.expectCall();
    },
    async userEvent(t): Promise<void> {
      const event = t.context.createUserEvent();
      const watch = watchEvent(t, event, "complete");
      await watch.expectNoCall("the event's status is set");
      event.succeed();
      await expectCallWith(t, watch, event, CL.COMPLETE);
    },
  }),
];

export const failureSubcases = (): Subcase[] =>
  subcasesFrom({
    async userEvent(t): Promise<void> {
      const event = disposableContext(t).createUserEvent();
      const watch = watchEvent(t, event, "complete");
      event.fail(FAILURE);
      await expectError(t, watch);
    },
    async failedAlready(t): Promise<void> {
      const event = disposableContext(t).createUserEvent();
      event.fail(FAILURE);
      await expectError(t, watchEvent(t, event, "complete"));
    },
    async command(t): Promise<void> {
      const { gate, event, queue } = heldCommand(disposableContext(t));
      const watch = watchEvent(t, event, "complete");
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

/** Makes calls in the callback of a command, while the main thread is blocked in the driver. */
async function callInside(
  t: Fixture,
  calls: PreparedCall[],
  block: () => void = () => t.context.drain(),
): Promise<void> {
  const { gate, event, queue } = heldCommand(t.context);
  const watch = watchEvent(t, event, "complete", calls);
  gate.succeed();
  queue.flush();
  block();
  await watch.expectCall();
}

/** The seconds after which a call in a callback counts as a deadlock. */
const DEADLOCK = 8;

export const insideSubcases = (): BuiltInSubcase[] =>
  subcasesFrom({
    async queryEvent(t): Promise<void> {
      const { gate, event } = heldCommand(t.context);
      const seen = Int32Array.of(CL.QUEUED);
      const query = {
        event,
        param_name: CL.EVENT_COMMAND_EXECUTION_STATUS,
        param_value_size: 4,
        param_value: seen,
      };
      const watch = watchEvent(t, event, "complete", [prepare("clGetEventInfo", query)]);
      gate.succeed();
      event.wait();
      if (await watch.expectCall()) {
        expectValue(t, "the event's status within its callback", CL.COMPLETE, seen[0]);
      }
    },
    async release(t): Promise<void> {
      const memobj = t.context.createBuffer(64);
      const event = t.queue.marker();
      unchecked.call("clRetainMemObject", { memobj });
      unchecked.call("clRetainEvent", { event });
      const destroyed = new Watch(
        t,
        "the destructor of a buffer that a callback has released",
        "object",
      );
      unchecked.call("clSetMemObjectDestructorCallback", { memobj, ...destroyed.given });
      const calls = [
        prepare("clReleaseMemObject", { memobj }),
        prepare("clReleaseEvent", { event }),
      ];
      memobj.release();
      event.release();
      await callInside(t, calls);
      await destroyed.expectCall();
    },
    async enqueue(t): Promise<void> {
      const buffer = t.context.createBuffer(new Uint8Array(8));
      const fill = {
        command_queue: t.queue,
        buffer,
        pattern: Uint8Array.of(FILLED),
        pattern_size: 1,
        size: 8,
      };
      await callInside(t, [
        prepare("clEnqueueFillBuffer", fill),
        prepare("clFlush", { command_queue: t.queue }),
      ]);
      expectValues(
        t,
        "what the callback has filled",
        Array(8).fill(FILLED),
        t.queue.read(buffer, new Uint8Array(8)),
      );
    },
    async completeUserEvent(t): Promise<void> {
      const next = heldCommand(t.context);
      await callInside(
        t,
        [prepare("clSetUserEventStatus", { event: next.gate })],
        () => next.event.wait(),
      );
    },
  }).map((subcase) => ({ ...subcase, timeout: DEADLOCK }));
