/** Filling a device's memory with patterns, and reading them back. */
import { type Buffer, memoryGauge, OpenCLError } from "../../ffi/mod.ts";
import {
  classifyReruns,
  type Fixture,
  GiB,
  isOutOfMemory,
  KiB,
  MiB,
  type Recurrence,
} from "../../runner/mod.ts";
import { expectValue } from "../../suites/kit/checks/expect.ts";
import { groupSize, powerOfTwo } from "../../suites/kit/device/launch_sizes.ts";
import { limit } from "../../suites/kit/device/limits.ts";
import { inOneLaunch, slowDeviceByteLimit } from "../../suites/kit/device/sizing.ts";
import { millisecondsOf } from "../../suites/kit/device/slices.ts";
import { times } from "../../suites/kit/numbers/inputs.ts";
import { type Bounded, readCounts, unusedWords } from "../../suites/kit/patterns/counts.ts";
import { MIX, mix } from "../../suites/kit/patterns/pattern.ts";
import { type BlockErrors, MemoryErrors } from "./errors.ts";

/** The word at a place `i`, in OpenCL C and on the host. */
const PATTERNS = {
  address: { code: "(i)", word: (i: number) => i },
  walking: { code: "((uint4)1 << (i))", word: (i: number) => 1 << i },
  seeded: { code: "MIX(i)", word: mix },
};

/** Vectors of four words that a work-item writes, and that it reads. */
const WRITES = 4;
const READS = 16;
/** Every block is a multiple of this, which whole work-groups cover. */
const GRAIN = 64 * KiB;

/** The words of a block's log: the groups that have read it, the wrong words, and each bit's count. */
const LOG = { groups: 0, words: 1, notFirst: 2, last: 3, bits: 4, length: 64 };

/** A block's log, with its first and last wrong word as indices. */
function parseLog(
  logs: Uint32Array,
  block: number,
): BlockErrors & { groups: number; unused: Uint32Array } {
  const log = logs.subarray(block * LOG.length, (block + 1) * LOG.length);
  return {
    groups: log[LOG.groups],
    words: log[LOG.words],
    first: ~log[LOG.notFirst] >>> 0,
    last: log[LOG.last],
    bits: [...log.subarray(LOG.bits, LOG.bits + 32)],
    unused: log.subarray(log[LOG.words] > 0 ? LOG.bits + 32 : LOG.notFirst),
  };
}

/** What the log of a block of `size` bytes can hold after `launched` work-groups have read it. */
function boundsOfLog(log: ReturnType<typeof parseLog>, size: number, launched: number): Bounded[] {
  const { groups, words, first, last, bits, unused } = log;
  const counts = [
    { what: "the number of work-groups", value: groups, most: launched },
    { what: "the number of wrong words", value: words, most: size / 4 },
    unusedWords(unused.filter((word) => word !== 0).length),
  ];
  return words === 0 ? counts : [
    ...counts,
    { what: "the first wrong index", value: first, most: size / 4 - words },
    { what: "the last wrong index", value: last, least: first + words - 1, most: size / 4 - 1 },
    { what: "the highest count of a bit", value: Math.max(...bits), least: 1, most: words },
  ];
}

const printPatternKernels = (pattern: string): string =>
  `${MIX}
  #define PATTERN(i) ${pattern}
  #define WORDS(at) (PATTERN((uint4)(0, 1, 2, 3) + (start + 4 * (at))) ^ flip)
  #define OWN(count, k) (uint)((get_group_id(0) * (count) + (k)) * get_local_size(0) + get_local_id(0))

  kernel void write_words(global uint4 *data, uint start, uint flip) {
    for (uint k = 0; k < ${WRITES}; k++) {
      uint at = OWN(${WRITES}, k);
      data[at] = WORDS(at);
    }
  }

  void note(global uint *log, uint word, uint bits) {
    if (!bits) return;
    atomic_inc(log + ${LOG.words});
    atomic_max(log + ${LOG.notFirst}, ~word);
    atomic_max(log + ${LOG.last}, word);
    for (; bits; bits &= bits - 1) atomic_inc(log + ${LOG.bits} + 31 - clz(bits & -bits));
  }

  __attribute__((noinline)) void note_all(global uint *log, uint word, uint4 bits) {
    note(log, word, bits.x);
    note(log, word + 1, bits.y);
    note(log, word + 2, bits.z);
    note(log, word + 3, bits.w);
  }

  // All is loaded before any is judged, so that an error which comes only once is still noted.
  kernel void read_words(global const uint4 *data, uint start, uint flip, global uint *logs, uint block) {
    global uint *log = logs + block * ${LOG.length};
    uint4 wrong[${READS}], any_wrong = 0;
    #pragma unroll
    for (uint k = 0; k < ${READS}; k++) any_wrong |= wrong[k] = data[OWN(${READS}, k)] ^ WORDS(OWN(${READS}, k));
    if (get_local_id(0) == 0) atomic_inc(log + ${LOG.groups});
    if (!(any_wrong.x | any_wrong.y | any_wrong.z | any_wrong.w)) return;
    #pragma unroll
    for (uint k = 0; k < ${READS}; k++) note_all(log, 4 * OWN(${READS}, k), wrong[k]);}`;

/** What memory holds: a pattern that begins at `shift`, inverted or not. */
interface Contents {
  pattern: typeof PATTERNS[keyof typeof PATTERNS];
  shift: number;
  flip: number;
}

interface TestedBuffer {
  buffer: Buffer;
  /** The bytes of the blocks before it. */
  address: number;
}

/** What is left of a device's free memory, for the driver's own needs. */
const SPARE = { share: 0.02, least: 128 * MiB };
/**
 * Where nothing says what is free, blocks are made up to this share of all, which leaves room for a desktop, or
 * until one is refused or paged out. Each is then a small part of all, so that little is given up with it.
 */
const WITHOUT_GAUGE = { share: 0.8, blocks: 16 };
/** About the most that the other loads take of that share. */
const OTHER_LOADS = 1.5 * GiB;
/** A block is taken to be paged out to the host if it is this many times slower to write than the first one was. */
export const PAGED_SLOWDOWN = 3;

/** The bytes to aim for. Where they are the host's too, that keeps at least half of what it has free. */
function wantedBytes(t: Fixture): number {
  const { requested = Infinity, shared, host } = t.memory;
  const global = limit(t, "globalMemSize");
  const free = memoryGauge(t.device)?.read();
  const room = free === undefined
    ? WITHOUT_GAUGE.share * global - Math.min(global / 4, OTHER_LOADS)
    : free - Math.max(SPARE.least, SPARE.share * free);
  // The other turns' buffers are within the budget.
  const onHost = shared ? Math.max(host / 2, host - t.memory.budget) : Infinity;
  return Math.max(GRAIN, Math.min(requested, room, onHost, slowDeviceByteLimit(t)));
}

/** Nearly all of a device's memory. Between two calls it always holds a pattern. */
export class MemoryTest {
  readonly errors: MemoryErrors = new MemoryErrors();
  readonly #t: Fixture;
  readonly #blocks: TestedBuffer[] = [];
  readonly #logs: Buffer;
  /** Where memory may be paged out: the milliseconds that the first block took to write. */
  #firstMilliseconds: number | undefined;
  #turn = 0;
  #contents: Contents = { pattern: PATTERNS.address, shift: 0, flip: 0 };

  constructor(t: Fixture) {
    this.#t = t;
    const wanted = wantedBytes(t);
    const mayBePaged = !t.memory.shared && !memoryGauge(t.device);
    const most = Math.min(
      GiB,
      limit(t, "maxMemAllocSize"),
      mayBePaged ? limit(t, "globalMemSize") / WITHOUT_GAUGE.blocks : Infinity,
      wanted,
    );
    const largest = inOneLaunch(t, powerOfTwo(most));
    this.#logs = t.context.createBuffer(4 * LOG.length * Math.ceil(wanted / largest));
    // The first pattern comes last, and stays. This also keeps the builds out of the rates.
    for (const pattern of Object.values(PATTERNS).reverse()) {
      this.#contents = { pattern, shift: 0, flip: 0 };
      this.#proveReading();
    }
    for (let address = 0; wanted - address >= GRAIN;) {
      const size = Math.min(largest, GRAIN * Math.floor((wanted - address) / GRAIN));
      if (!this.#add(size, address)) break;
      address += size;
      if (mayBePaged) this.#firstMilliseconds ??= this.#slowestWrite();
    }
    this.releasePagedBlocks();
  }

  /** The size of the tested memory. */
  get bytes(): number {
    return this.#blocks.reduce((sum, { buffer }) => sum + buffer.size, 0);
  }

  /** The milliseconds that the slowest block takes to write. Of three passes the best counts, since noise only adds. */
  #slowestWrite(): number {
    const t = this.#t;
    const timeOf = (block: TestedBuffer): number => {
      t.step();
      return millisecondsOf(t, () => this.#launch("write_words", block));
    };
    const passes = times(3, () => this.#blocks.map(timeOf));
    return Math.max(...this.#blocks.map((_, n) => Math.min(...passes.map((pass) => pass[n]))));
  }

  /**
   * Windows refuses no allocation. It moves memory to the host instead, which would read as a stall. Returns
   * whether writes were slow, and releasing some blocks has cured that.
   */
  releasePagedBlocks(): boolean {
    const [blocks, first] = [this.#blocks, this.#firstMilliseconds];
    if (first === undefined || blocks.length === 1) return false;
    const isSlow = (): boolean => this.#slowestWrite() > PAGED_SLOWDOWN * first;
    if (!isSlow()) return false;
    do blocks.pop()!.buffer.release(); while (blocks.length > 1 && isSlow());
    // What only just fits would be paged out as soon as another program grows.
    if (blocks.length > 1) blocks.pop()!.buffer.release();
    return !isSlow();
  }

  /** Reads all memory, and then writes the next pattern. Each pattern is followed by its inverse. */
  advance(): void {
    this.read();
    const turn = ++this.#turn;
    const patterns = Object.values(PATTERNS);
    const pattern = patterns[(turn >> 1) % patterns.length];
    const shifts = [0, Math.floor(turn / 6), this.#t.random.uint32()];
    this.#contents = turn % 2
      ? { ...this.#contents, flip: 0xffffffff }
      : { pattern, shift: shifts[patterns.indexOf(pattern)], flip: 0 };
    for (const block of this.#blocks) this.#launch("write_words", block);
    this.#t.queue.drain();
  }

  /** Reads all memory, and notes what is wrong in `errors`. */
  read(): void {
    this.#errorsIn(this.#blocks).forEach((errors, index) => {
      if (!errors) return;
      const block = this.#blocks[index];
      const offset = errors.first - block.address;
      const { pattern, flip } = this.#contents;
      const expected = (pattern.word((this.#startOf(block) + offset / 4) >>> 0) ^ flip) >>> 0;
      const [actual] = this.#t.queue.read(block.buffer, new Uint32Array(1), { offset });
      this.errors.add(index, errors, expected, actual);
      this.errors.recurrence ??= this.#findRecurrence(block, offset, expected);
    });
  }

  /** Writes and reads a damaged block again. `expected` belongs in its first wrong word, at `offset`. */
  #findRecurrence(block: TestedBuffer, offset: number, expected: number): Recurrence {
    const { queue } = this.#t;
    const rerun = (): string => {
      this.#launch("write_words", block);
      const [errors] = this.#errorsIn([block]);
      return errors ? JSON.stringify(errors) : "";
    };
    if (classifyReruns([rerun(), rerun()]) === "varying") return "varying";
    // A stuck bit repeats as exactly as a miscompiled kernel, but it spoils the host's writes too.
    queue.write(block.buffer, Uint32Array.of(expected), { offset });
    // Reading all memory pushes the word out of the caches.
    this.#errorsIn(this.#blocks);
    const [actual] = queue.read(block.buffer, new Uint32Array(1), { offset });
    return actual === expected ? "identical" : "stuck";
  }

  /** Allocates and writes one more block, and returns whether there was room. A driver may allocate only at the first write. */
  #add(size: number, address: number): boolean {
    this.#t.step();
    try {
      const block = { buffer: this.#t.context.createBuffer(size), address };
      this.#launch("write_words", block);
      this.#t.queue.drain();
      this.#blocks.push(block);
      return true;
    } catch (error) {
      if (address > 0 && error instanceof OpenCLError && isOutOfMemory(error)) return false;
      throw error;
    }
  }

  /** Places that are 2^32 words apart get different words too. */
  #startOf({ address }: TestedBuffer): number {
    return (address / 4 + mix(Math.floor(address / 2 ** 34)) + this.#contents.shift) >>> 0;
  }

  /** Runs a kernel over a block, and returns the number of work-groups. */
  #launch(
    name: "write_words" | "read_words",
    block: TestedBuffer,
    ...more: (Buffer | number)[]
  ): number {
    const t = this.#t;
    const kernel = t.kernel(printPatternKernels(this.#contents.pattern.code), name);
    const local = groupSize(t, kernel);
    const global = block.buffer.size / 16 / (name === "write_words" ? WRITES : READS);
    t.queue.run(kernel, [block.buffer, this.#startOf(block), this.#contents.flip, ...more], {
      global,
      local,
    });
    return global / local;
  }

  #errorsIn(blocks: readonly TestedBuffer[]): (BlockErrors | undefined)[] {
    const t = this.#t;
    t.step();
    t.queue.fill(this.#logs, Uint32Array.of(0));
    const launched = blocks.map((block, index) =>
      this.#launch("read_words", block, this.#logs, index)
    );
    const logs = readCounts(
      t.queue,
      this.#logs,
      "read_words",
      (read) =>
        blocks.flatMap(({ buffer }, n) => boundsOfLog(parseLog(read, n), buffer.size, launched[n])),
    );
    return blocks.map(({ address }, index) => {
      const { groups, words, first, last, bits } = parseLog(logs, index);
      expectValue(t, "the number of work-groups that have read a block", launched[index], groups);
      if (words === 0) return undefined;
      return { first: address + 4 * first, last: address + 4 * last, words, bits };
    });
  }

  /** Fails unless a bit that the host has flipped is found, and nothing else is. */
  #proveReading(): void {
    const t = this.#t;
    const words = new Uint32Array(GRAIN / 4).map((_, i) => this.#contents.pattern.word(i));
    const word = t.random.integer(0, words.length - 1);
    const bit = t.random.integer(0, 31);
    words[word] ^= 1 << bit;
    using buffer = t.context.createBuffer(words);
    const [found] = this.#errorsIn([{ buffer, address: 0 }]);
    const seen = found && [found.words, found.first, found.bits.indexOf(1)];
    expectValue(t, "the count, address and bit of a planted error", [1, 4 * word, bit], seen);
    this.#launch("write_words", { buffer, address: 0 });
  }
}
