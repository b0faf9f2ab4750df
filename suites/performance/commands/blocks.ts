/** Fills and copies within the device. A run writes each byte once, so the contents prove every command. */
import type { Buffer, SharedMemory } from "../../../ffi/mod.ts";
import { type Fixture, formatBytes, MiB, type Workload } from "../../../runner/mod.ts";
import { expectValues } from "../../kit/checks/expect.ts";
import { inOneLaunch, workingSet } from "../../kit/device/sizing.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { Inspector, paint } from "../../kit/patterns/painter.ts";

export type Block = Buffer | SharedMemory;

/** The size of each of a case's `count` blocks: beyond the caches, and quick to check. */
export function blockSize(t: Fixture, count: number): number {
  const wanted = t.memory.shared ? 32 * MiB : 512 * MiB;
  return inOneLaunch(t, workingSet(t, wanted, { device: count }), count);
}

/** A run has at most this many commands. */
const MOST_COMMANDS = 64;
/** The device checks whole vectors of 16 bytes, and the host the bytes before the first that starts a pattern. */
const LONGEST_PATTERN = 128;

/** Makes workloads that write one block. */
export class BlockWriter {
  readonly #t: Fixture;
  readonly #target: Block;
  readonly #inspector: Inspector;

  constructor(t: Fixture, target: Block) {
    this.#t = t;
    this.#target = target;
    this.#inspector = new Inspector(t);
  }

  randomBytes(length: number): Uint8Array {
    return Uint8Array.from(times(length, this.#t.random.uint32));
  }

  /** The offsets of the commands of a run, side by side. */
  #offsets(size: number): number[] {
    const length = Math.min(MOST_COMMANDS, this.#target.size / size);
    return Array.from({ length }, (_, n) => n * size);
  }

  /** A workload that writes the first `bytes`, which hold other data before each run. */
  #workload(bytes: number, size: number, run: () => void, verify: () => void): Workload {
    const reset = (): void =>
      paint(this.#t, this.#target, this.#t.random.uint32(), { size: bytes });
    return { bytes, size: formatBytes(size), reset, run, verify };
  }

  /** Fails the case unless the block, from `start` to `end`, holds `pattern` as if that began at offset 0. */
  #verifyRepeats(what: string, pattern: Uint8Array, start: number, end: number): void {
    const [t, target] = [this.#t, this.#target];
    const aligned = start && LONGEST_PATTERN;
    this.#inspector.verifyFill(what, target, pattern, { offset: aligned, size: end - aligned });
    if (start === 0) return;
    const head = t.queue.read(target, new Uint8Array(aligned - start), { offset: start });
    expectValues(t, what, head.map((_, n) => pattern[(start + n) % pattern.length]), head);
  }

  /** Fills of `size` bytes. The first begins `skew` bytes late. */
  fills(size: number, patternBytes: number, skew: number = 0): Workload {
    const offsets = this.#offsets(size);
    const bytes = offsets.length * size;
    const pattern = this.randomBytes(patternBytes);
    const run = (): void =>
      offsets.forEach((at) =>
        this.#t.queue.fill(this.#target, pattern, { offset: at + skew, size: size - skew })
      );
    const verify = (): void => this.#verifyRepeats("the filled data", pattern, skew, bytes);
    return this.#workload(bytes, size, run, verify);
  }

  /** A workload in which `run` brings the first `bytes` of the pattern of `seed`. As in `bandwidth`, reading counts too. */
  copying(bytes: number, size: number, seed: number, run: () => void): Workload {
    const verify = (): void =>
      this.#inspector.verify("the copied data", this.#target, { seed }, { size: bytes });
    return { ...this.#workload(bytes, size, run, verify), bytes: 2 * bytes };
  }

  /** Copies of `size` bytes from a block with the pattern of `seed`. */
  copies(source: Block, seed: number, size: number): Workload {
    const offsets = this.#offsets(size);
    const run = (): void =>
      offsets.forEach((offset) =>
        this.#t.queue.copy(source, this.#target, { offset, size, targetOffset: offset })
      );
    return this.copying(offsets.length * size, size, seed, run);
  }

  /** One copy from an offset in a block that is filled with `pattern`, to an offset in this one. */
  skewedCopy(source: Block, pattern: Uint8Array, offset: number, targetOffset: number): Workload {
    const { size: whole } = this.#target;
    const size = whole - LONGEST_PATTERN - targetOffset;
    const moved = pattern.map((_, n) => pattern.at((n + offset - targetOffset) % pattern.length)!);
    const work = this.#workload(
      whole,
      whole,
      () => this.#t.queue.copy(source, this.#target, { offset, size, targetOffset }),
      () => this.#verifyRepeats("the copied data", moved, targetOffset, targetOffset + size),
    );
    return { ...work, bytes: 2 * size };
  }
}
