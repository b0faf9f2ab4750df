/**
 * Verification on the device. Each checking kernel also counts the values that it saw, which shows
 * that it ran in full.
 */
import type { Argument, Buffer, Kernel, Queue } from "../../../ffi/mod.ts";
import { Failure, type Fixture, formatNumber } from "../../../runner/mod.ts";
import { groupSize } from "../device/launch_sizes.ts";

/** Elements that one work-item visits. */
const SPAN = 32;
/** Groups add to different counters, each in its own cache line, so that they do not queue up. */
const SLOTS = 64;
const SLOT_WORDS = 32;

/**
 * OpenCL C for checking kernels: `EACH` distributes elements over work-items, and `report` adds a
 * work-item's counts to the totals.
 */
export const TALLY: string = `
  #define EACH(i, count) \\
    for (uint turn = 0, i = get_group_id(0) * get_local_size(0) * ${SPAN} + get_local_id(0); \\
         turn < ${SPAN} && i < (count); turn++, i += get_local_size(0))

  void report(global uint *tally, uint seen, uint wrong, uint first_wrong) {
    global uint *slot = tally + get_group_id(0) % ${SLOTS} * ${SLOT_WORDS};
    if (seen) atomic_add(slot, seen);
    if (wrong) {
      atomic_add(slot + 1, wrong);
      atomic_max(slot + 2, ~first_wrong);
    }
  }
`;

/** The launch of a kernel that visits `count` elements with `EACH`. */
export function launchShape(
  t: Fixture,
  kernel: Kernel,
  count: number,
): { global: number; local: number } {
  const local = groupSize(t, kernel);
  return { global: Math.ceil(count / (local * SPAN)) * local, local };
}

/** What a checker found. */
export interface Count {
  wrong: number;
  /** The least index that was wrong. */
  first: number;
}

/** Runs checkers: kernels that use `EACH` and whose last parameter goes to `report`. */
export class Tally {
  readonly #t: Fixture;
  readonly #queue: Queue;
  readonly #counters: Buffer;

  constructor(t: Fixture, queue: Queue = t.queue) {
    this.#t = t;
    this.#queue = queue;
    this.#counters = queue.context.createBuffer(4 * SLOTS * SLOT_WORDS);
  }

  /** Visits `elements`, and fails the case unless the checker says that it saw exactly `values`. */
  count(kernel: Kernel, args: Argument[], elements: number, values: number): Count {
    const queue = this.#queue;
    const counters = new Uint32Array(SLOTS * SLOT_WORDS);
    queue.fill(this.#counters, Uint32Array.of(0));
    const launch = { ...launchShape(this.#t, kernel, elements), event: true } as const;
    using checked = queue.run(kernel, [...args, this.#counters], launch);
    queue.read(this.#counters, counters);
    checked.wait();
    let seen = 0;
    let wrong = 0;
    let first = Infinity;
    for (let slot = 0; slot < counters.length; slot += SLOT_WORDS) {
      seen += counters[slot];
      wrong += counters[slot + 1];
      first = Math.min(first, ~counters[slot + 2] >>> 0);
    }
    if (seen !== values) {
      throw new Failure(`the checking kernel ${kernel.name} did not cover its input`, [
        { what: "values seen", expected: formatNumber(values), actual: formatNumber(seen) },
      ], { kind: "wrong-value" });
    }
    return { wrong, first };
  }
}

/** Fails the case unless a checker found exactly the wrong values that were planted at `indices`. */
export function requirePlantedErrors({ wrong, first }: Count, indices: number[]): void {
  const least = Math.min(...indices);
  if (wrong === indices.length && first === least) return;
  throw new Failure("the checking kernel miscounted planted wrong values, so it proves nothing", [{
    what: "wrong values",
    expected: `${indices.length}, the first at index ${least}`,
    actual: wrong ? `${wrong}, the first at index ${first}` : "0",
  }], { kind: "wrong-value" });
}
