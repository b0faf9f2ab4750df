/** Chunks of pinned memory passing through queues: a write, a kernel and a read for each. */
import type { Buffer, Event, Kernel, Queue } from "../../../ffi/mod.ts";
import { type Fixture, formatBytes, type Span, type Workload } from "../../../runner/mod.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { DRIFT } from "../../kit/measurements/figures.ts";
import { pinned } from "../../kit/measurements/pinned.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { Inspector, zeroedBuffer } from "../../kit/patterns/painter.ts";
import { asWords, type Pattern, wordAt } from "../../kit/patterns/pattern.ts";
import { paintBlock, verifyBlock } from "../../kit/patterns/relay.ts";

// The factors are odd: a plain factorial is zero modulo 2^32 after 34 steps, and would prove nothing.
// The load comes before the loop, which hides its latency.
const SOURCE = `
  kernel void advance(global uint4 *data, uint heavy) {
    uint id = get_global_id(0), product = 1, end = heavy * 2 * (id / 1024);
    uint4 words = data[id];
    for (uint factor = 3; factor < end; factor += 2) product *= factor;
    data[id] = words + product;
  }
`;

/** Each product serves 1024 work-items of four words. */
const PRODUCT_SHIFT = 12;

/** What the heavy kernel adds to each stretch of a chunk. */
function products(chunk: number): Uint32Array {
  const table = new Uint32Array(Math.ceil(chunk / 4 / 2 ** PRODUCT_SHIFT)).fill(1);
  for (let n = 2; n < table.length; n++) table[n] = Math.imul(table[n - 1], 2 * n - 1);
  return table;
}

/** A queue with its device buffer. */
export interface Lane {
  queue: Queue;
  buffer: Buffer;
}

/** `count` lanes for chunks of up to `chunk` bytes. */
export function makeLanes(t: Fixture, count: number, chunk: number, profiling = false): Lane[] {
  return Array.from({ length: count }, () => ({
    queue: t.context.createQueue({ profiling }),
    buffer: zeroedBuffer(t, chunk),
  }));
}

/** The kernel, and its launch over one chunk. */
export function chunkKernel(
  t: Fixture,
  chunk: number,
): { kernel: Kernel; global: number; local: number } {
  const kernel = t.kernel(SOURCE, "advance");
  const local = groupSize(t, kernel, Math.min(256, chunk / 16));
  return { kernel, global: chunk / 16, local };
}

/**
 * The queues and the chunk size of one pass. Each lane needs two chunks, or a dropped write would
 * go unnoticed.
 */
export interface Route {
  lanes: readonly Lane[];
  chunk: number;
  /** Each kernel also waits for the one before it. */
  chained?: boolean;
}

/** The lane that the n-th chunk of a pass takes. */
const laneOf = (lanes: readonly Lane[], n: number): number => (n + lanes.length - 1) % lanes.length;

/** A command of a pass, with its event. */
export type Traced = Pick<Span, "queue" | "kind"> & { event: Event };

/**
 * The host memory of a pipeline. Every pass adds to every word in place, so one command dropped from any
 * pass leaves its mark on the words after the last. A fault that repeats can undo itself, as two swaps
 * do, so each pass has a check of its own too.
 */
export class Pipeline {
  readonly #t: Fixture;
  readonly #host: Uint8Array;
  readonly #seed: number;
  readonly #inspector: Inspector;
  /** What a pass adds; one entry if the kernel is light. */
  readonly #gain: Uint32Array;
  readonly #heavy: boolean;
  readonly #launches = new Map<number, ReturnType<typeof chunkKernel>>();
  #passes = 0;

  /** With `heavyChunk`, the kernel runs its multiply loop and every pass must use that chunk size. */
  constructor(t: Fixture, bytes: number, heavyChunk?: number) {
    this.#t = t;
    this.#host = pinned(t, bytes);
    this.#seed = t.random.uint32();
    this.#inspector = new Inspector(t);
    this.#heavy = heavyChunk !== undefined;
    this.#gain = heavyChunk ? products(heavyChunk) : Uint32Array.of(1);
    paintBlock(t, this.#host, this.#seed);
  }

  /** Enqueues one pass. With `trace`, every command's event is kept there. */
  pass({ lanes, chunk, chained }: Route, trace?: Traced[]): void {
    // Looking the kernel up takes long enough to show in a pass.
    if (!this.#launches.has(chunk)) this.#launches.set(chunk, chunkKernel(this.#t, chunk));
    const { kernel, global, local } = this.#launches.get(chunk)!;
    const event = trace !== undefined;
    let previous: Event | undefined;
    for (let at = 0; at < this.#host.length; at += chunk) {
      const lane = laneOf(lanes, at / chunk);
      const { queue, buffer } = lanes[lane];
      const piece = this.#host.subarray(at, at + chunk);
      const write = queue.startWrite(buffer, piece, { event });
      const after = previous && lanes.length > 1 ? [previous] : undefined;
      const launch = { global, local, after, event: event || chained === true };
      const run = queue.run(kernel, [buffer, Number(this.#heavy)], launch);
      if (chained) {
        if (!trace) previous?.release();
        previous = run;
        // Another queue may wait for an event only once its command has been flushed.
        queue.flush();
      }
      const read = queue.startRead(buffer, piece, { event });
      queue.flush();
      if (!trace) continue;
      for (const [kind, made] of [["write", write], ["kernel", run], ["read", read]] as const) {
        trace.push({ queue: lane, kind, event: made! });
      }
    }
    if (!trace) previous?.release();
    this.#passes++;
  }

  /** Checks every word. */
  readonly audit = (): void =>
    verifyBlock(this.#t, "the pipeline's output", this.#host, this.#after(this.#passes));

  /**
   * Checks a pass that has just ended: the chunk that each lane still holds on the device, and every
   * word if it was the first pass.
   */
  verifyPass({ lanes, chunk }: Route): void {
    if (this.#passes === 1) this.audit();
    const chunks = this.#host.length / chunk;
    const whole = this.#after(this.#passes);
    for (let n = chunks - lanes.length; n < chunks; n++) {
      const { buffer } = lanes[laneOf(lanes, n)];
      const pattern = { ...whole, seed: whole.seed + n * chunk / 4 };
      const range = { size: chunk, origin: n * chunk };
      this.#inspector.verify("the pipeline's data on the device", buffer, pattern, range);
    }
  }

  /**
   * One pass as a workload. Its clock stops once each lane's final word holds its expected value.
   */
  workload(route: Route): Workload {
    const words = asWords(this.#host);
    const chunkEnds = times(
      this.#host.length / route.chunk,
      (n) => (n + 1) * route.chunk / 4 - 1,
    );
    /** Each chunk's last word after the next pass. Working these out on the clock would show. */
    let due: number[];
    function haveArrived(lastChunks: number): boolean {
      for (let n = chunkEnds.length - lastChunks; n < chunkEnds.length; n++) {
        if (words[chunkEnds[n]] >>> 0 !== due[n]) return false;
      }
      return true;
    }
    return {
      bytes: 2 * this.#host.length,
      size: `${this.#host.length / route.chunk} × ${formatBytes(route.chunk)}`,
      // With several queues, data goes both ways at once.
      drift: route.lanes.length > 1 ? DRIFT.duplex : DRIFT.pinned,
      reset: (): void => {
        const pattern = this.#after(this.#passes + 1);
        due = chunkEnds.map((end) => wordAt(pattern, end));
      },
      run: (): void => {
        this.pass(route);
        for (const { queue } of route.lanes) queue.finish({ confirm: false });
      },
      hasArrived: () => haveArrived(route.lanes.length),
      verify: (): void => {
        if (haveArrived(chunkEnds.length)) return this.verifyPass(route);
        this.audit();
        this.#t.fail("data was still arriving after the driver had reported the pass complete");
      },
      audit: this.audit,
    };
  }

  /** What the words must be after a given number of passes. */
  #after(passes: number): Pattern {
    const addends = this.#gain.map((gain) => Math.imul(gain, passes));
    return { seed: this.#seed, addends, shift: PRODUCT_SHIFT };
  }
}
