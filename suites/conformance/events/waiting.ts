/** That commands wait: for their events, behind barriers, and in the order of an in-order queue. */
import { CL, type Event, type Queue, type UserEvent } from "../../../ffi/mod.ts";
import { type Fixture, sleep, type Subcase } from "../../../runner/mod.ts";
import { skipFor, subcasesFrom } from "../../kit/checks/expect.ts";
import { needsOutOfOrder } from "../../kit/device/requirements.ts";
import { times } from "../../kit/numbers/inputs.ts";
import type { Prepare } from "./commands.ts";

const GATES = 3;
/**
 * A command that wrongly does not wait is assumed to end within this multiple of its usual
 * duration, plus some milliseconds.
 */
const PATIENCE = { durations: 3, least: 3, most: 50 };

/** How long to give a command that must not run, in milliseconds. */
function patienceFor(enqueue: () => Event): number {
  enqueue().wait();
  const start = performance.now();
  enqueue().wait();
  const usual = performance.now() - start;
  return Math.min(PATIENCE.most, PATIENCE.least + PATIENCE.durations * usual);
}

/**
 * Fails if a command starts while its user event is pending. Then completes the event, and waits
 * for the command.
 */
function expectHeldBack(
  t: Fixture,
  queue: Queue,
  event: Event,
  gate: UserEvent,
  patience: number,
  what: string,
): void {
  // Oclgrind runs the commands within the flush, and would wait there for ever.
  if (t.device.type !== "simulator") queue.flush();
  sleep(patience);
  const status = event.info("status");
  gate.succeed();
  event.wait();
  if (status <= CL.RUNNING) {
    t.fail(`the command ${status === CL.RUNNING ? "started" : "ended"} before ${what}`);
  }
}

/** A command has several user events in its list, and each in turn is the last to end. */
export function checkWaitList(t: Fixture, prepare: Prepare): void {
  const patience = patienceFor(() => prepare(t, t.queue)({ after: [], event: true }));
  for (let last = 0; last < GATES; last++) {
    const enqueue = prepare(t, t.queue);
    using stack = new DisposableStack();
    const gates = times(GATES, () => stack.use(t.context.createUserEvent()));
    const event = enqueue({ after: gates, event: true });
    for (const gate of gates.toSpliced(last, 1)) gate.succeed();
    expectHeldBack(
      t,
      t.queue,
      event,
      gates[last],
      patience,
      `event ${last + 1} of the ${GATES} in its list`,
    );
  }
}

/** Given a fill that is blocked, makes an event that must stay incomplete too. */
type Follow = (queue: Queue, fill: (after?: Event[]) => Event, gate: Event) => Event;

const FOLLOWERS: Readonly<Record<string, Follow>> = {
  marker(queue, fill, gate): Event {
    fill([gate]);
    return queue.marker();
  },
  barrier(queue, fill, gate): Event {
    fill([gate]);
    queue.barrier();
    return fill();
  },
  barrier_with_list(queue, fill, gate): Event {
    queue.barrier({ after: [gate] });
    return fill();
  },
  chain: (queue, fill, gate) => fill([queue.marker({ after: [fill([gate])] })]),
};

function checkFollower(t: Fixture, outOfOrder: boolean, follow: Follow): void {
  skipFor(t, outOfOrder && needsOutOfOrder(t.device));
  const queue = t.context.createQueue({ outOfOrder });
  const fill = (after?: Event[]): Event =>
    queue.fill(t.context.createBuffer(64), Uint8Array.of(1), { after, event: true });
  const patience = patienceFor(fill);
  using gate = t.context.createUserEvent();
  expectHeldBack(t, queue, follow(queue, fill, gate), gate, patience, "what it must follow");
}

export function orderSubcases(): Subcase[] {
  const next: Follow = (_, fill, gate) => (fill([gate]), fill());
  return [
    ...subcasesFrom({ "in_order/next": (t) => checkFollower(t, false, next) }),
    ...[false, true].flatMap((outOfOrder) =>
      Object.entries(FOLLOWERS).map(([name, follow]) => ({
        key: `${outOfOrder ? "out_of_order" : "in_order"}/${name}`,
        run: (t: Fixture) => checkFollower(t, outOfOrder, follow),
      }))
    ),
  ];
}
