/** Launches of a tiny kernel that counts them. */
import {
  type Buffer,
  type Event,
  type Kernel,
  launchRepeatedly,
  type RepeatedLaunches,
} from "../../../ffi/mod.ts";
import type { Calibration, Fixture, Workload } from "../../../runner/mod.ts";
import { expectValue } from "../checks/expect.ts";
import { DRIFT } from "./figures.ts";

const SOURCE = "kernel void count(global uint *n) { atomic_inc(n); }";

/** A counter on the device, and the launches that it should have counted. */
export class LaunchCounter {
  readonly #t: Fixture;
  readonly #kernel: Kernel;
  readonly #counter: Buffer;
  #launches = 0;

  constructor(t: Fixture) {
    this.#t = t;
    this.#kernel = t.kernel(SOURCE, "count");
    this.#counter = t.context.createBuffer(Uint32Array.of(0));
  }

  launch(how: RepeatedLaunches): void {
    launchRepeatedly(this.#t.queue, this.#kernel, [this.#counter], how);
    this.#launches += how.count;
  }

  /** One launch, with its event. */
  launchOne(): Event {
    this.#launches++;
    return this.#t.queue.run(this.#kernel, [this.#counter], { global: 1, event: true });
  }

  /** Fails the case unless every launch has run. */
  verify(): void {
    const [counted] = this.#t.queue.read(this.#counter, new Uint32Array(1));
    expectValue(this.#t, "the count of launches", this.#launches, counted);
  }

  /** The time of each of some launches. */
  workload(name: string, how: RepeatedLaunches): Workload {
    return {
      name,
      calls: how.count,
      drift: DRIFT.latency,
      run: () => this.launch(how),
      verify: () => this.verify(),
    };
  }

  /** How many launches of a kind fit a time. */
  calibrate(range: Calibration, how: Omit<RepeatedLaunches, "count">): number {
    return this.#t.calibrate(range, (count) => this.launch({ ...how, count }));
  }
}
