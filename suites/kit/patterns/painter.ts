/** Writing and checking patterns in device memory. */
import {
  type Buffer,
  type BufferRange,
  type Kernel,
  type Queue,
  SharedMemory,
} from "../../../ffi/mod.ts";
import { type Fixture, MiB } from "../../../runner/mod.ts";
import { asWords, failOn, MIX, paintHost, type Pattern, wordAt } from "./pattern.ts";
import { type Count, requirePlantedErrors, runEach, TALLY, Tally } from "./tally.ts";

/** What a kernel needs to compare four words with a pattern and to `report`. */
export const COMPARE: string = `${MIX}${TALLY}
  #define COMPARE(actual, expected, i) { \\
    uint4 bad = (actual) ^ (expected); \\
    seen += 4; \\
    if (bad.x | bad.y | bad.z | bad.w) { \\
      wrong += !!bad.x + !!bad.y + !!bad.z + !!bad.w; \\
      first_wrong = min(first_wrong, 4 * (i) + (bad.x ? 0 : bad.y ? 1 : bad.z ? 2 : 3)); \\
    } \\
  }
`;

// An offset comes in two halves, since an embedded device need not have 64-bit integers.
const SOURCE = `${COMPARE}
  #define START (((size_t)start.x << 16) + start.y)

  kernel void paint(global uint4 *data, uint2 start, uint count, uint seed) {
    EACH(i, count) data[START + i] = QUAD(seed, i);
  }

  kernel void inspect(global const uint4 *data, uint2 start, uint count, uint seed,
                      global const uint *addends, uint shift, uint mask, uint weight,
                      global uint *tally) {
    uint seen = 0, wrong = 0, first_wrong = UINT_MAX;
    EACH(i, count) {
      uint4 at = ((uint4)(0, 1, 2, 3) + 4 * i) >> shift & mask;
      uint4 addend = (uint4)(addends[at.x], addends[at.y], addends[at.z], addends[at.w]);
      COMPARE(data[START + i], QUAD(seed, i) * weight + addend, i)
    }
    report(tally, seen, wrong, first_wrong);
  }
`;

/** The bytes that are checked before a wrong one is reported. It is a multiple of any addends' period. */
const PIECE = 256 * MiB;

type Linear = Buffer | SharedMemory;

/**
 * A kernel that is only ever given this kind of memory. NVIDIA's driver refuses one whose argument has changed
 * from shared memory to a buffer, which `svm/rebinding` checks.
 */
export const kernelFor = (t: Fixture, memory: Linear, source: string, name: string): Kernel =>
  t.kernel(source, name, memory instanceof SharedMemory ? "-DSHARED_MEMORY" : "");

/** A pattern, or with `isFill` its addends alone. */
type Expected = Pattern & { isFill?: boolean };

/** One piece of a range: its offset within the range, and its arguments. */
interface Piece {
  done: number;
  quads: number;
  args: [Linear, number[], number, number];
}

function* pieces(buffer: Linear, seed: number, range: BufferRange): Generator<Piece> {
  const { offset = 0, size = buffer.size - offset } = range;
  if (offset % 16 || size % 16 || offset + size > buffer.size) {
    throw new RangeError("a pattern covers whole 16-byte vectors inside its buffer");
  }
  for (let done = 0; done < size; done += PIECE) {
    const start = (offset + done) / 16;
    const quads = Math.min(PIECE, size - done) / 16;
    const halves = [Math.floor(start / 65536), start % 65536];
    yield { done, quads, args: [buffer, halves, quads, (seed + done / 4) >>> 0] };
  }
}

/** Enqueues the writing of the pattern of `seed` into a buffer. */
export function paint(t: Fixture, buffer: Linear, seed: number, range: BufferRange = {}): void {
  const kernel = kernelFor(t, buffer, SOURCE, "paint");
  for (const { quads, args } of pieces(buffer, seed, range)) {
    runEach(t, kernel, args, quads).release();
  }
}

/** A buffer of zeros. What a lost write leaves in it is then the same in every run. */
export function zeroedBuffer(t: Fixture, size: number): Buffer {
  const buffer = t.context.createBuffer(size);
  t.queue.fill(buffer, Uint32Array.of(0));
  t.queue.drain();
  return buffer;
}

/** Checks patterns on the device. Making one proves that the checker notices wrong words. */
export class Inspector {
  readonly #t: Fixture;
  readonly #queue: Queue;
  readonly #tally: Tally;
  readonly #noAddends: Buffer;

  constructor(t: Fixture, queue: Queue = t.queue) {
    this.#t = t;
    this.#queue = queue;
    this.#tally = new Tally(t, queue);
    this.#noAddends = queue.context.createBuffer(Uint32Array.of(0));

    const bytes = new Uint8Array(1024);
    const seed = t.random.uint32();
    paintHost(bytes, seed);
    const planted = [t.random.integer(0, 99), t.random.integer(100, 254), 255];
    for (const index of planted) asWords(bytes)[index] ^= 1 << t.random.integer(0, 31);
    using trial = queue.context.createBuffer(bytes);
    const [piece] = pieces(trial, seed, {});
    requirePlantedErrors(this.#count(piece, { seed }), planted);
  }

  /**
   * Fails the case unless a range of a buffer holds the pattern, counted from the range's start. If the
   * range is a copy, `origin` is its offset in the original, which the failure then names.
   */
  verify(
    what: string,
    buffer: Linear,
    pattern: Expected,
    range: BufferRange & { origin?: number } = {},
  ): void {
    const { offset = 0, origin = offset } = range;
    for (const piece of pieces(buffer, pattern.seed, range)) {
      this.#t.step();
      const { wrong, first } = this.#count(piece, pattern);
      if (wrong === 0) continue;
      const at = piece.done + 4 * first;
      const [actual] = this.#queue.read(buffer, new Uint32Array(1), { offset: offset + at });
      const { addends, isFill } = pattern;
      const expected = isFill ? addends![at / 4 % addends!.length] : wordAt(pattern, at / 4);
      const subject = actual === expected
        ? `${what}, as a kernel sees it (the host does not)`
        : what;
      failOn(subject, {
        offset: origin + at,
        expected,
        actual,
        wrong,
        seen: 4 * piece.quads,
      });
    }
  }

  /** Fails the case unless a range of a buffer holds repeats of `bytes`, whose length is a power of two. */
  verifyFill(what: string, buffer: Linear, bytes: Uint8Array, range: BufferRange): void {
    const length = Math.max(4, bytes.length);
    const { buffer: words } = Uint8Array.from({ length }, (_, n) => bytes[n % bytes.length]);
    this.verify(what, buffer, { seed: 0, addends: new Uint32Array(words), isFill: true }, range);
  }

  /** Whether a range of a buffer holds the pattern. */
  holds(buffer: Buffer, pattern: Pattern, range: BufferRange): boolean {
    return pieces(buffer, pattern.seed, range).every((piece) => !this.#count(piece, pattern).wrong);
  }

  #count({ quads, args }: Piece, { addends, shift = 0, isFill }: Expected): Count {
    using table = addends ? this.#queue.context.createBuffer(addends) : null;
    const rest = [table ?? this.#noAddends, shift, (addends?.length ?? 1) - 1, isFill ? 0 : 1];
    return this.#tally.count(
      kernelFor(this.#t, args[0], SOURCE, "inspect"),
      [...args, ...rest],
      quads,
      4 * quads,
    );
  }
}
