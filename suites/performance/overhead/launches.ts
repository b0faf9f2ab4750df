/** What a flush, an event, a callback or a dependency adds to a launch. */
import { createCallback, deliverCallbacks, type Event } from "../../../ffi/mod.ts";
import { type Case, measure, sleep, type Workload } from "../../../runner/mod.ts";
import { expectValue } from "../../kit/checks/expect.ts";
import { CALLBACK_MILLISECONDS } from "../../kit/host_programs/builder.ts";
import { LaunchCounter } from "../../kit/measurements/counter.ts";
import { DRIFT } from "../../kit/measurements/figures.ts";

const LAUNCHES = { least: 8, most: 512, seconds: 0.008 };
const PLAIN = "plain launch";

export const flush: Case[] = measure("flush", {
  description: "The time of a launch that is flushed, beside that of one in a batch.",
  setup(t) {
    const counter = new LaunchCounter(t);
    const count = counter.calibrate(LAUNCHES, { after: "flush" });
    return {
      workloads: [
        counter.workload("launch and flush", { count, after: "flush" }),
        counter.workload(PLAIN, { count }),
      ],
    };
  },
});

export const event: Case[] = measure("event", {
  description: "The time of a launch with an event, and of one whose event is waited for.",
  setup(t) {
    const counter = new LaunchCounter(t);
    const count = counter.calibrate(LAUNCHES, { after: "wait" });
    return {
      workloads: [
        counter.workload("launch with an event", { count, event: true }),
        counter.workload("launch and wait", { count, after: "wait" }),
        counter.workload(PLAIN, { count }),
      ],
    };
  },
});

const POLL_MILLISECONDS = 0.05;
/** One launch is held back for this long, to show that its callback waits for it. */
const HELD_MILLISECONDS = 5;

export const callback: Case[] = measure("callback", {
  description: "The time of a launch with a callback, until that has been called.",
  setup(t) {
    const counter = new LaunchCounter(t);
    let [registered, called] = [0, 0];
    const callback = createCallback("event", () => called++);
    t.defer(callback.forget);
    {
      using gate = t.context.createUserEvent();
      t.queue.barrier({ after: [gate] });
      counter.launch({ count: ++registered, callback });
      sleep(HELD_MILLISECONDS);
      deliverCallbacks();
      gate.succeed();
      expectValue(t, "the count of callbacks before their launch", 0, called);
    }
    function run(count: number): void {
      counter.launch({ count, callback });
      registered += count;
      t.queue.finish();
      // Counting the turns, rather than the time, allows for a machine that stalls.
      for (let waited = 0; waited < CALLBACK_MILLISECONDS; waited += POLL_MILLISECONDS) {
        deliverCallbacks();
        if (called >= registered) break;
        sleep(POLL_MILLISECONDS);
      }
      expectValue(t, "the count of callbacks", registered, called);
    }
    const count = t.calibrate(LAUNCHES, run);
    return { ...counter.workload("launch with a callback", { count }), run: () => run(count) };
  },
});

/** Its steps do not commute, so the result proves their order. */
const CHAIN = "kernel void link(global uint *x, uint n) { *x = 3 * *x + n; }";

export const dependency: Case[] = measure("dependency", {
  description:
    "The time of a launch that waits for the one before, on another queue or on its own.",
  setup(t) {
    const kernel = t.kernel(CHAIN, "link");
    const cell = t.context.createBuffer(Uint32Array.of(0));
    const queues = [t.queue, t.context.createQueue()];
    let expected = 0;
    function chain(count: number, queueCount: number): void {
      let last: Event | undefined;
      for (let n = 0; n < count; n++) {
        using before = last;
        const after = before && [before];
        last = queues[n % queueCount].run(kernel, [cell, n], { global: 1, after, event: true });
        expected = (3 * expected + n) >>> 0;
      }
      last?.release();
    }
    const calls = t.calibrate(LAUNCHES, (count) => chain(count, queues.length));
    const workloads = Object.entries({ "across queues": queues.length, "in one queue": 1 }).map((
      [name, queueCount],
    ): Workload => ({
      name,
      calls,
      drift: DRIFT.latency,
      run: () => chain(calls, queueCount),
      verify: () =>
        expectValue(t, "the chain's result", expected, t.queue.read(cell, new Uint32Array(1))[0]),
    }));
    return { workloads };
  },
});
