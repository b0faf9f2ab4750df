/** A kernel that keeps one work-item busy for a while, and leaves the rest of the device idle. */
import type { Buffer, Event, Kernel, Queue } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { expectValue } from "../checks/expect.ts";

/** Steps in a round. Some drivers end a loop after 65,535 turns, so there are fewer rounds. */
const STEPS = 32;
const MOST_ROUNDS = 32768;

const SOURCE = `
  kernel void spin(global uint *out, uint x, uint rounds) {
    for (uint round = 0; round < rounds; round++) { ${"x = x * x + x / 4 + 1; ".repeat(STEPS)}}
    *out += x;
  }`;

/** Launches of one length. Each place has a buffer of its own, so that queues need not wait for each other. */
export class Spinner {
  /** The steps of one launch. */
  readonly operations: number;
  readonly #t: Fixture;
  readonly #kernel: Kernel;
  readonly #places: { total: Buffer; launches: number }[];
  readonly #start: number;
  readonly #rounds: number;
  readonly #result: number;

  /** A launch takes up to `seconds`. */
  constructor(t: Fixture, seconds: number, places: number = 1) {
    this.#t = t;
    this.#kernel = t.kernel(SOURCE, "spin");
    this.#start = t.random.uint32();
    using trial = t.context.createBuffer(Uint32Array.of(0));
    this.#rounds = t.calibrate(
      { least: 1, most: MOST_ROUNDS, seconds },
      (rounds) => t.queue.run(this.#kernel, [trial, this.#start, rounds], { global: 1 }),
    );
    this.operations = STEPS * this.#rounds;
    let x = this.#start;
    for (let n = 0; n < this.operations; n++) x = (Math.imul(x, x) + (x >>> 2) + 1) | 0;
    this.#result = x;
    this.#places = Array.from(
      { length: places },
      () => ({ total: t.context.createBuffer(Uint32Array.of(0)), launches: 0 }),
    );
  }

  launch(queue: Queue, place: number = 0): Event {
    this.#places[place].launches++;
    const args = [this.#places[place].total, this.#start, this.#rounds];
    return queue.run(this.#kernel, args, { global: 1, event: true });
  }

  /** Fails the case unless every launch has run to its end. */
  verify(): void {
    for (const { total, launches } of this.#places) {
      const [actual] = this.#t.queue.read(total, new Uint32Array(1));
      expectValue(
        this.#t,
        "the sum of the results",
        Math.imul(launches, this.#result) >>> 0,
        actual,
      );
    }
  }
}
