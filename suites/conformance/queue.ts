import type { Buffer, Event, Queue } from "../../ffi/mod.ts";
import {
  between,
  check,
  type Evidence,
  type Fixture,
  formatNumber,
  isOrdered,
  MiB,
  type Mismatch,
  sleep,
  type Suite,
  tolerance,
} from "../../runner/mod.ts";
import { builtInSuite } from "../kit/built_in.ts";
import { failValue } from "../kit/checks/expect.ts";
import { WrongValues } from "../kit/checks/wrong_values.ts";
import { workingSet } from "../kit/device/sizing.ts";
import { mapPinned } from "../kit/measurements/pinned.ts";
import { plus } from "../kit/patterns/pattern.ts";
import { paintBlock, verifyBlock } from "../kit/patterns/relay.ts";
import { launchShape, TALLY } from "../kit/patterns/tally.ts";
import { openclApi } from "../kit/specification.ts";

/** A command that had not completed when `clFinish` returned. */
export interface UnfinishedEvidence extends Evidence {
  kind: "unfinished";
  /** `clFlush` was called before `clFinish`. */
  wasFlushed: boolean;
  isLastComplete: boolean;
}

const SOURCE = `${TALLY}
  kernel void increment(global uint4 *data, uint count) {
    EACH(i, count) data[i] += 1;
  }
`;

/**
 * A write, a kernel that increments, and a read. It takes long enough for a missing wait to show.
 */
class RoundTrip {
  readonly #t: Fixture;
  readonly #host: Uint8Array;
  readonly #buffer: Buffer;
  readonly #seed: number;
  #trips = 0;

  constructor(t: Fixture, wanted: number) {
    const size = workingSet(t, wanted, { device: 1, host: 1 });
    t.record({ bytes: size });
    this.#t = t;
    this.#host = mapPinned(t.queue, size);
    this.#buffer = t.context.createBuffer(size);
    this.#seed = t.random.uint32();
    paintBlock(t, this.#host, this.#seed);
  }

  send(queue: Queue): [write: Event, kernel: Event] {
    const kernel = this.#t.kernel(SOURCE, "increment");
    const count = this.#buffer.size / 16;
    this.#trips++;
    return [
      queue.startWrite(this.#buffer, this.#host, { event: true }),
      queue.run(kernel, [this.#buffer, count], {
        ...launchShape(this.#t, kernel, count),
        event: true,
      }),
    ];
  }

  fetch(queue: Queue, after?: Event[]): Event {
    return queue.startRead(this.#buffer, this.#host, { after, event: true });
  }

  verify(what: string): void {
    this.#t.context.drain();
    verifyBlock(this.#t, what, this.#host, plus(this.#seed, this.#trips));
  }
}

function stillOpen(command: string): Mismatch {
  return { what: `the ${command}'s event`, expected: "complete", actual: "not complete" };
}

/**
 * A busy host may hold this thread up until the commands have completed, several times in a row.
 * Such a trip shows nothing.
 */
const FLUSHED_TRIPS = 8;

const finish = check("finish", {
  description: "Every command is complete when clFinish returns, also after a clFlush.",
  specification: openclApi("clFinish"),
  run(t: Fixture): void {
    const data = new RoundTrip(t, 64 * MiB);
    for (let trip = 0; trip <= FLUSHED_TRIPS; trip++) {
      const flush = trip > 0;
      const calls = flush ? "clFlush and clFinish" : "clFinish";
      t.step(calls);
      const [write, kernel] = data.send(t.queue);
      const read = data.fetch(t.queue);
      if (flush) t.queue.flush();
      t.queue.finish({ confirm: false });
      // Looked at now: a moment later the commands would have completed anyway.
      const complete = { read: read.complete, kernel: kernel.complete, write: write.complete };
      const unfinished = Object.entries(complete).filter(([, done]) => !done);
      const symptom = complete.read
        ? "the last command was complete, but an earlier one was not"
        : "commands of the queue were still unfinished";
      const wrong = new WrongValues(t);
      for (const [command] of unfinished) {
        const evidence: UnfinishedEvidence = {
          kind: "unfinished",
          wasFlushed: flush,
          isLastComplete: complete.read,
        };
        wrong.add({ evidence, describe: () => stillOpen(command) });
      }
      wrong.conclude(Object.keys(complete).length, () => `after ${calls}, ${symptom}`);
      data.verify(`the data after ${calls}`);
    }
  },
});

const events = check("events", {
  description: "A read waits for the event of a kernel in another queue, and sees its data.",
  specification: openclApi("event-objects"),
  run(t: Fixture): void {
    const data = new RoundTrip(t, 64 * MiB);
    const queues = [t.context.createQueue(), t.context.createQueue()];
    for (let round = 0; round < 4; round++) {
      t.step("wait for an event of another queue");
      const [producer, consumer] = round % 2 ? queues.toReversed() : queues;
      const [, produced] = data.send(producer);
      producer.flush();
      data.fetch(consumer, [produced]).wait();
      if (!produced.complete) {
        t.fail("a read completed before the kernel that it had to wait for", [stillOpen("kernel")]);
      }
      data.verify("the data read after another queue's event");
    }
  },
});

/** Milliseconds between two trips, by the host's clock, that the device's must also show. */
const PAUSE = 100;

const profiling = check("profiling", {
  description: "Profiling timestamps are ordered, and agree with the host's clock.",
  specification: openclApi("profiling-operations"),
  run(t: Fixture): void {
    const data = new RoundTrip(t, 16 * MiB);
    const queue = t.context.createQueue({ profiling: true });
    const trip = (): Event[] => {
      const commands = [...data.send(queue), data.fetch(queue)];
      queue.drain();
      return commands;
    };
    t.step("profile commands");
    trip();
    const opened = performance.now();
    const first = trip();
    const paused = performance.now();
    sleep(PAUSE);
    const pause = performance.now() - paused;
    const second = trip();
    const whole = performance.now() - opened;
    data.verify("the data of profiled commands");

    const profiles = [...first, ...second].map((event) => event.profile());
    if (profiles.every(({ end }) => end === profiles[0].end)) {
      const { queued, submit, start, end } = profiles[0];
      const message = "the timestamps are not written: every command has the same ones";
      const actual = [queued, submit, start, end].join(", ");
      return failValue(t, "each command's timestamps", "its own times", actual, message);
    }
    const resolution = t.device.info("profilingTimerResolution") / 1e6;
    // Commands may overlap: an in-order queue promises only that they appear to run in order.
    for (const [index, profile] of profiles.entries()) {
      const what = `a ${["write", "kernel", "read"][index % 3]}'s timestamps`;
      if (!isOrdered(profile)) {
        const { queued, submit, start, end } = profile;
        t.fail(`${what} are ${end === 0n ? "not written" : "out of order"}`, [{
          what,
          expected: "queued ≤ submit ≤ start ≤ end, and not all zero",
          actual: [queued, submit, start, end].join(", "),
        }]);
      }
    }

    // The host's readings bracket the device's, so a busy machine cannot upset either bound.
    const inner = between(profiles[2].end, profiles[3].start);
    const outer = between(profiles[0].start, profiles[5].end);
    t.record({ hostMilliseconds: whole, deviceMilliseconds: outer });
    const drift = (what: string, expected: string, actual: number): never =>
      t.fail("the device's clock is not in step with the host's", [
        { what, expected, actual: `${formatNumber(actual)} ms` },
      ]);
    if (inner < pause - tolerance(pause) - resolution) {
      drift("a pause between commands", `at least ${formatNumber(pause)} ms`, inner);
    }
    if (outer > whole + tolerance(whole) + resolution) {
      drift("six commands and the pause", `at most ${formatNumber(whole)} ms`, outer);
    }
  },
});

/** The guarantees of a queue that every measurement relies on. */
export const queue: Suite = builtInSuite("queue", [finish, events, profiling]);
