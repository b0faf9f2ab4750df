/**
 * Verification on the device. Each checking kernel also counts the values that it saw, which shows
 * that it ran in full.
 */
import type { Argument, Buffer, Event, Kernel, Queue } from "../../../ffi/mod.ts";
import { Failure, type Fixture, formatNumber } from "../../../runner/mod.ts";
import { groupSize } from "../device/launch_sizes.ts";
import { inSlices, LEAST_SLICE } from "../device/slices.ts";
import { type Bounded, readCounts, unusedWords } from "./counts.ts";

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
    for (uint turn = 0, i = (get_global_id(0) - get_local_id(0)) * ${SPAN} + get_local_id(0); \\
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

/** Runs a kernel that visits `total` elements with `EACH`, in slices. */
export function runEach(
  t: Fixture,
  kernel: Kernel,
  args: Argument[],
  total: number,
  { queue = t.queue, least = LEAST_SLICE.memory }: { queue?: Queue; least?: number } = {},
): Event {
  return inSlices(
    { kind: kernel, total, least },
    (start, count) =>
      queue.run(kernel, args, {
        ...launchShape(t, kernel, count),
        offset: start / SPAN,
        event: true,
      }),
  );
}

/** What a checker found. */
export interface Count {
  wrong: number;
  /** The least index that was wrong. */
  first: number;
}

/** The totals of all slots. `stray` counts the words that should still be zero, and are not. */
function totalsOf(counters: Uint32Array): Count & { seen: number; stray: number } {
  const totals = { seen: 0, wrong: 0, first: Infinity, stray: 0 };
  for (let slot = 0; slot < counters.length; slot += SLOT_WORDS) {
    const wrong = counters[slot + 1];
    totals.seen += counters[slot];
    totals.wrong += wrong;
    totals.first = Math.min(totals.first, ~counters[slot + 2] >>> 0);
    for (let n = wrong > 0 ? 3 : 2; n < SLOT_WORDS; n++) if (counters[slot + n]) totals.stray++;
  }
  return totals;
}

function boundsOf(counters: Uint32Array, values: number, from: number): Bounded[] {
  const { seen, wrong, first, stray } = totalsOf(counters);
  return [
    { what: "the number of values seen", value: seen, most: values },
    { what: "the number of wrong values", value: wrong, most: values },
    {
      what: "the first wrong index",
      value: wrong > 0 ? first : from,
      least: from,
      most: from + values - 1,
    },
    unusedWords(stray),
  ];
}

/** Runs checkers: kernels that use `EACH` and whose last parameter goes to `report`. */
export class Tally {
  readonly #t: Fixture;
  readonly #queue: Queue;
  readonly #counters: Buffer;
  readonly #least: number;

  constructor(t: Fixture, queue: Queue = t.queue, least: number = LEAST_SLICE.memory) {
    this.#least = least;
    this.#t = t;
    this.#queue = queue;
    this.#counters = queue.context.createBuffer(4 * SLOTS * SLOT_WORDS);
  }

  /**
   * Visits `elements`, and fails the case unless the checker says that it saw exactly `values`. Their
   * indices begin at `from`.
   */
  count(
    kernel: Kernel,
    args: Argument[],
    elements: number,
    values: number,
    from: number = 0,
  ): Count {
    const queue = this.#queue;
    queue.fill(this.#counters, Uint32Array.of(0));
    const pace = { queue, least: this.#least };
    using checked = runEach(this.#t, kernel, [...args, this.#counters], elements, pace);
    const counters = readCounts(
      queue,
      this.#counters,
      kernel.name,
      (read) => boundsOf(read, values, from),
    );
    checked.wait();
    const { seen, wrong, first } = totalsOf(counters);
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
