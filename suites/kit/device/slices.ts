/** Cutting long work into launches that are sized by time. A GPU's watchdog ends a launch after about two seconds. */
import type { Argument, Device, Event, Kernel } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { powerOfTwo, stridingShape } from "./launch_sizes.ts";

/** What a slice is meant to take at most. It leaves room for slower inputs below the promised 100 ms. */
const TARGET_MILLISECONDS = 40;
const MOST_GROWTH = 4;

/** The elements that any device does in a moment: if it only moves them, calls one built-in on each, or screens each result. */
export const LEAST_SLICE = { memory: 2 ** 20, builtIn: 2 ** 16, screen: 2 ** 13 } as const;

/** Whether the system may end a long launch on a device, and reset it. */
export const hasWatchdog = ({ type }: Device): boolean => type !== "cpu" && type !== "simulator";

/** The size of slice that each kind of work has reached. */
const sizes = new WeakMap<object, number>();

/** Work that can be launched in parts. */
export interface Divisible {
  /** Stands for work that costs the same, such as a kernel. */
  kind: object;
  total: number;
  /** A power of two that any device does in a moment. Every slice but the last is a multiple of it. */
  least: number;
}

/** The size of the next slice, after one of `count` has taken `milliseconds` where `size` was allowed. */
export function nextSize(size: number, count: number, milliseconds: number, least: number): number {
  const fitting = count * TARGET_MILLISECONDS / milliseconds;
  // A short last slice is mostly overhead, and says little unless even that was slow.
  if (count < size && fitting >= count) return size;
  return Math.max(least, powerOfTwo(Math.min(fitting, MOST_GROWTH * size)));
}

/**
 * Launches all of some work, and returns the last launch's event. The slices do not change what is computed.
 * Each is awaited, unless all the work is at most `least`.
 */
export function inSlices(
  { kind, total, least }: Divisible,
  launch: (start: number, count: number) => Event,
): Event {
  if (total <= least) return launch(0, total);
  for (let start = 0;;) {
    const size = sizes.get(kind) ?? least;
    const count = Math.min(size, total - start);
    const begun = performance.now();
    const done = launch(start, count);
    done.wait();
    sizes.set(kind, nextSize(size, count, performance.now() - begun, least));
    start += count;
    if (start === total) return done;
    done.release();
  }
}

/** Runs a kernel that strides through its items in slices. `argumentsFor` is given the item at which a slice ends. */
export function runStriding(
  t: Fixture,
  { kernel, local }: { kernel: Kernel; local: number },
  work: Divisible,
  argumentsFor: (end: number) => Argument[],
): void {
  inSlices(work, (offset, items) => {
    const shape = { ...stridingShape(t, items, local), offset };
    return t.queue.run(kernel, argumentsFor(offset + items), { ...shape, event: true });
  }).release();
}

/** The milliseconds until the commands that `enqueue` adds to the fixture's queue have ended. */
export function millisecondsOf(t: Fixture, enqueue: () => void): number {
  const start = performance.now();
  enqueue();
  t.queue.drain();
  return performance.now() - start;
}
