/** One allocation that reaches beyond a boundary. Only the bytes that a subcase needs are ever touched. */
import type { Buffer, Context, SharedMemory } from "../../../ffi/mod.ts";
import { type Fixture, formatBytes, type Subcase } from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { limit } from "../../kit/device/limits.ts";
import { needsSharedMemory } from "../../kit/device/requirements.ts";
import { Inspector, paint } from "../../kit/patterns/painter.ts";
import { MARGIN, PAGE, type Range, requireMemory } from "./boundaries.ts";

/** What a range holds: the pattern of a seed, or the repeated bytes of a fill. */
export type Contents = { seed: number } | { fill: Uint8Array };

/** The two kinds of linear memory. */
export type Kind = "buffer" | "svm";

/** Allocates memory of either kind. */
export const allocate = (context: Context, kind: Kind, size: number): Buffer | SharedMemory =>
  kind === "svm" ? context.createSharedMemory(size) : context.createBuffer(size);

const endOf = ({ offset, size }: Range): number => offset + size;

/** Where a wrong command would write: beside the ends of the ranges, and where those wrap around to. */
export function surroundings(ranges: readonly Range[], size: number): Range[] {
  const ends = ranges.flatMap((range) => [range.offset, endOf(range)]);
  const pages = new Set(
    ends.flatMap((end) => [end, end % 2 ** 31, end % 2 ** 32])
      .flatMap((point) => [-1, 0, 1].map((n) => (Math.floor(point / PAGE) + n) * PAGE)),
  );
  return [...pages].filter((offset) => offset >= 0 && offset + PAGE <= size)
    .map((offset) => ({ offset, size: PAGE }));
}

/** A large allocation, as one subcase works with it. */
export class Allocation<M extends Buffer | SharedMemory = Buffer | SharedMemory> {
  readonly t: Fixture;
  readonly memory: M;
  readonly inspector: Inspector;
  /** The seed of the pattern that {@linkcode Allocation.paint} would give the first byte. */
  readonly #seed: number;

  constructor(t: Fixture, memory: M) {
    this.t = t;
    this.memory = memory;
    this.inspector = new Inspector(t);
    this.#seed = t.random.uint32();
  }

  #seedAt(offset: number): number {
    return (this.#seed + offset / 4) >>> 0;
  }

  /** Gives each word of a range a value that follows from its place in the allocation. Returns the range's seed. */
  paint(range: Range): number {
    const seed = this.#seedAt(range.offset);
    paint(this.t, this.memory, seed, range);
    return seed;
  }

  /**
   * Runs a command that writes whole pages, and returns what each of `ranges` should then hold. Fails unless
   * they do, and their surroundings are unchanged.
   */
  expectWrites(ranges: readonly Range[], command: () => readonly Contents[]): void {
    const { memory, inspector } = this;
    const pages = surroundings(ranges, memory.size);
    for (const page of pages) this.paint(page);
    for (const [n, contents] of command().entries()) {
      if ("seed" in contents) inspector.verify("the written bytes", memory, contents, ranges[n]);
      else inspector.verifyFill("the filled bytes", memory, contents.fill, ranges[n]);
    }
    for (const page of pages) {
      if (ranges.some((range) => range.offset <= page.offset && page.offset < endOf(range))) {
        continue;
      }
      const before = { seed: this.#seedAt(page.offset) };
      inspector.verify("the bytes outside the command's range", memory, before, page);
    }
  }
}

/** A subcase on a large allocation. */
export interface Trial<M extends Buffer | SharedMemory = Buffer | SharedMemory> {
  key: string;
  /** The last range that it uses. */
  reach: Range;
  /** The bytes that it needs besides the allocation. */
  extra?: { device?: number; host?: number };
  run(allocation: Allocation<M>): void;
}

/** Subcases that share one allocation. The first that runs makes it, and it is released after the last. */
export function* onOneAllocation<K extends Kind>(
  owner: Fixture,
  kind: K,
  boundary: number,
  trials: Iterable<Trial<K extends "buffer" ? Buffer : Buffer | SharedMemory>>,
): Generator<Subcase> {
  using scope = owner.context.scope();
  let memory: Buffer | SharedMemory | undefined;
  for (const { key, reach, extra = {}, run } of trials as Iterable<Trial>) {
    yield {
      key,
      run(t): void {
        skipFor(t, kind === "svm" && needsSharedMemory(t.device));
        const largest = limit(t, "maxMemAllocSize");
        const size = Math.min(boundary + MARGIN, largest);
        skipFor(t, endOf(reach) > size && `the largest allocation is ${formatBytes(largest)}`);
        requireMemory(t, size + (extra.device ?? 0), extra.host);
        run(new Allocation(t, memory ??= allocate(scope, kind, size)));
      },
    };
  }
}

/** A host array that is freed at the subcase's end, since the garbage collector may let several pile up. */
export function hostArray(t: Fixture, size: number): Uint8Array {
  const memory = new ArrayBuffer(size);
  t.defer(() => memory.transfer(0));
  return new Uint8Array(memory);
}
