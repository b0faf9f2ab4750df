/** The file of counters that a captured program's processes share with clbench. Each slot is a 64-bit integer. */
import { join } from "node:path";

/** The kinds of object whose references are counted, with the word for one of them. */
export const OBJECT_KINDS = {
  context: "context",
  queue: "queue",
  memory: "memory object",
  shared: "SVM allocation",
  sampler: "sampler",
  program: "program",
  kernel: "kernel",
  event: "event",
} as const;

/** The slots that hold one number. clbench writes the first three. */
const SINGLE = [
  "MOST_LAUNCHES",
  "MOST_BYTES",
  "BYTES_SAVED",
  "BYTES_TAKEN",
  "SERIAL",
  "LOST_LINES",
  "LATEST_LAUNCH",
  "UNLISTED_LAUNCHES",
  "MAY_RECORD_LAUNCHES",
  "BUILDS",
  "BUILD_NANOSECONDS",
  "TRANSFERS",
  "TRANSFER_NANOSECONDS",
  "THREADS_SEEN",
  "UNCAPTURED_CHILDREN",
] as const;

type Single = typeof SINGLE[number];

/**
 * A thread's slots fill a cache line: its process; the call that it is in, counted from 1; how many it has
 * made; and the counter of the build that this call works on.
 */
const THREAD = {
  THREAD_PROCESS: 0,
  THREAD_CALL: 1,
  THREAD_CALLS: 2,
  THREAD_BUILD: 3,
  THREAD_LENGTH: 8,
};
const REFERENCES = 16;
const THREADS = 32;
const MOST_THREADS = 256;
const COUNTERS = THREADS + MOST_THREADS * THREAD.THREAD_LENGTH;
/** Each takes two slots: a hash, and how often that has been seen. */
const MOST_COUNTERS = 2 ** 15;
const STATE_LENGTH = COUNTERS + 2 * MOST_COUNTERS;

/** The layout, as macros for `capture.c`. */
export const STATE_LAYOUT: Readonly<Record<string, number>> = {
  ...Object.fromEntries(SINGLE.map((name, slot) => [name, slot])),
  ...Object.fromEntries(Object.keys(OBJECT_KINDS).map((name, kind) => [`KIND_${name}`, kind])),
  ...THREAD,
  ...{ REFERENCES, THREADS, MOST_THREADS, COUNTERS, MOST_COUNTERS, STATE_LENGTH },
};

/** A thread that is inside an OpenCL call. */
export interface BusyThread {
  process: number;
  /** An index into the intercepted calls. */
  call: number;
  /** The counter of the build that the call works on, or 0. */
  build: number;
  /** It differs between any two calls, of any threads. */
  identity: string;
}

export class State implements Disposable {
  readonly #file: Deno.FsFile;

  /** Creates the file. */
  constructor(folder: string) {
    this.#file = Deno.openSync(join(folder, "state"), { read: true, write: true, createNew: true });
    this.#file.truncateSync(8 * STATE_LENGTH);
  }

  #read(first: number, length: number): number[] {
    const slots = new BigInt64Array(length);
    this.#file.seekSync(8 * first, Deno.SeekMode.Start);
    this.#file.readSync(new Uint8Array(slots.buffer));
    return Array.from(slots, Number);
  }

  /** A single number by its name, or a counter by the slot that the log gives. */
  get(slot: Single | number): number {
    return this.#read(typeof slot === "number" ? slot : STATE_LAYOUT[slot], 1)[0];
  }

  set(name: Single, value: number): void {
    this.#file.seekSync(8 * STATE_LAYOUT[name], Deno.SeekMode.Start);
    this.#file.writeSync(new Uint8Array(BigInt64Array.of(BigInt(value)).buffer));
  }

  /** How many references the program holds to objects of each kind, by the word for those. */
  get references(): [noun: string, count: number][] {
    const nouns = Object.values(OBJECT_KINDS);
    return this.#read(REFERENCES, nouns.length).map((count, kind) => [nouns[kind], count]);
  }

  get busyThreads(): BusyThread[] {
    const { THREAD_PROCESS, THREAD_CALL, THREAD_CALLS, THREAD_BUILD, THREAD_LENGTH } = THREAD;
    const slots = this.#read(THREADS, MOST_THREADS * THREAD_LENGTH);
    return Array.from({ length: MOST_THREADS }, (_, n) => n * THREAD_LENGTH)
      .filter((start) => slots[start + THREAD_CALL] > 0)
      .map((start) => ({
        process: slots[start + THREAD_PROCESS],
        call: slots[start + THREAD_CALL] - 1,
        build: slots[start + THREAD_BUILD],
        identity: `${start} ${slots[start + THREAD_CALLS]}`,
      }));
  }

  /** Whether a process still has the file mapped. Each holds a shared lock for that long. */
  get isInUse(): boolean {
    if (!this.#file.tryLockSync(true)) return true;
    this.#file.unlockSync();
    return false;
  }

  [Symbol.dispose](): void {
    this.#file.close();
  }
}
