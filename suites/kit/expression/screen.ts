/**
 * The screen: a kernel that filters a sweep's results down to the suspects, which the host then
 * judges.
 */
import type { Buffer, Kernel } from "../../../ffi/mod.ts";
import { type Fixture, formatNumber } from "../../../runner/mod.ts";
import { LEAST_SLICE } from "../device/slices.ts";
import { bestResult, nearMiss } from "../numbers/accuracy.ts";
import { type FloatType, fromBits, integerType, isSubnormal, toBits } from "../numbers/types.ts";
import { type Count, TALLY, Tally } from "../patterns/tally.ts";
import type { Screen } from "./built_in_row.ts";
import { Columns, GUARD, paddedCount, type Tuple } from "./columns.ts";
import type { Judge } from "./judge.ts";
import { columnStart, pragmasFor } from "./kernel.ts";
import { INPUT_NAMES, type Operand, OUTPUT_NAMES } from "./variants.ts";

/** Suspects that one launch can hand to the host. */
export const MOST_SUSPECTS = 1024;
/** Size of the ring buffer of largest errors. */
const WORST_KEPT = 256;
/** 64-bit words for the number of one tuple, and its results. */
const RECORD_WORDS = 3;
/**
 * The screen's arithmetic is not exact, so an error above this fraction of the limit counts as a
 * suspect.
 */
const SUSPECT_SHARE = 0.9999;
const SAMPLE_SIZE = 768;

/** The results of one evaluation. */
export interface Evaluation {
  /** The number of its tuple in the sweep. */
  index: number;
  actual: Tuple;
}

/** The buffers of one launch. Results that are the same in `earlier` have been screened already. */
export interface SweepBlock {
  input: Buffer;
  output: Buffer;
  earlier?: Buffer;
  /** The number in the sweep of the first tuple in the buffers. */
  first: number;
  /** The tuples in the buffers. */
  count: number;
  /** The number of tuples to screen, after the first `skipped`. */
  valid: number;
  skipped?: number;
}

/** Why a screen cannot be relied on. */
export class UnprovedScreen extends Error {
  override readonly name = "UnprovedScreen";
}

const unsigned = (operands: readonly Operand[]): Operand[] =>
  operands.map((operand) => ({ ...operand, type: integerType(operand.type.bytes, false) }));

/** OpenCL C that tells, from its bits, whether an input is left to the host's listed tuples. */
function isSetAside(judge: Judge, type: FloatType, name: string): string[] {
  const magnitude = `(${name}_bits & ${(1n << BigInt(type.bits - 1)) - 1n}UL)`;
  const between = (low: bigint, high: bigint): string =>
    `${magnitude} > ${low}UL && ${magnitude} < ${high}UL`;
  const infinity = toBits(type, Infinity);
  const signalling = between(infinity, infinity | 1n << BigInt(type.precision - 2));
  return [
    ...judge.flushes(type) ? [between(0n, toBits(type, type.minNormal))] : [],
    // Signalling NaNs need not be supported. That matters for functions such as fmax, which can
    // ignore a NaN operand.
    ...judge.inputs.length > 1 ? [signalling] : [],
  ];
}

/**
 * Counts the ranges in which two variants' results differ. Usually none do, and comparing is far
 * quicker than screening.
 */
const COMPARE = `
  kernel void compare(global const uint4 *out, global const uint4 *earlier, uint count,
                      global uint *tally) {
    uint seen = 0, wrong = 0;
    EACH(i, count) {
      uint4 difference = out[i] ^ earlier[i];
      seen++;
      wrong += (difference.x | difference.y | difference.z | difference.w) != 0;
    }
    report(tally, seen, wrong, 0);
  }`;

function screenSource(judge: Judge, { share, locals = "", definitions = "" }: Screen): string {
  const { inputs, outputs } = judge.overload;
  const names = [...INPUT_NAMES.slice(0, inputs.length), ...OUTPUT_NAMES.slice(0, outputs.length)];
  const operands = [...inputs, ...outputs];
  const results = (buffer: string): string[] =>
    outputs.map((_, n) => `(${columnStart(buffer, unsigned(outputs), n, GUARD)})[i]`);
  const values = [
    ...inputs.map((_, n) => `(${columnStart("in", unsigned(inputs), n, 0)})[i]`),
    ...results("out"),
  ];
  const asBits = unsigned(operands).map(({ type }, n) => `${type.name} ${names[n]}_bits`);
  const asValues = operands.map(({ type: { name } }, n) =>
    `${name} ${names[n]} = as_${name}(${names[n]}_bits);`
  );
  const setAside = inputs.flatMap(({ type }, n) =>
    type.kind === "float" ? isSetAside(judge, type, names[n]) : []
  );
  const isKnown = results("out").map((value, n) => `${value} == ${results("earlier")[n]}`);
  return `${pragmasFor(operands).join("\n")}
  ${definitions}
  ${TALLY}
  float share_of(uint form, ${asBits.join(", ")}) {
    if (${setAside.join(" ||\n        ") || "false"}) return 0;
    ${asValues.join("\n    ")}
    ${locals}
    return ${share};
  }

  void keep(global ulong *record, global uchar *out, uint count, uint first, uint i) {
    record[0] = first + i;
    ${results("out").map((value, n) => `record[${n + 1}] = ${value};`).join("\n    ")}
  }

  kernel void screen(global uchar *in, global uchar *out, global uchar *earlier, uint compares,
                     uint form, uint first, uint count, uint skipped, uint valid,
                     global ulong *suspects, global ulong *worst,
                     volatile global uint *counters, global uint *tally) {
    uint seen = 0, wrong = 0, first_wrong = UINT_MAX, worst_at = 0;
    float largest = 0;
    EACH(n, valid) {
      uint i = skipped + n;
      seen++;
      if (compares && ${isKnown.join(" && ")}) continue;
      float share = share_of(form, ${values.join(",\n                             ")});
      if (share < ${SUSPECT_SHARE}f) {
        if (share > largest) largest = share, worst_at = i;
        continue;
      }
      wrong++;
      first_wrong = min(first_wrong, i);
      uint slot = counters[0] < ${MOST_SUSPECTS} ? atomic_inc(counters) : ${MOST_SUSPECTS};
      if (slot < ${MOST_SUSPECTS}) keep(suspects + slot * ${RECORD_WORDS}, out, count, first, i);
    }
    uint bits = as_uint(largest);
    if (bits && bits > counters[1] && bits > atomic_max(counters + 1, bits)) {
      uint slot = atomic_inc(counters + 2) % ${WORST_KEPT};
      keep(worst + slot * ${RECORD_WORDS}, out, count, first, worst_at);
    }
    report(tally, seen, wrong, first_wrong);
  }`;
}

/** One overload's screen on the device. */
export class DeviceScreen {
  /** The source, to which more kernels may be added. */
  readonly source: string;
  readonly #t: Fixture;
  readonly #judge: Judge;
  readonly #screen: Screen;
  readonly #kernel: Kernel;
  readonly #tally: Tally;
  readonly #suspects: Buffer;
  readonly #worst: Buffer;
  /** The number of suspects, the bits of the largest share, and the number of worst results. */
  readonly #counters: Buffer;

  /** `more` is further source for the same program. */
  constructor(t: Fixture, judge: Judge, screen: Screen, more: string) {
    this.#t = t;
    this.#judge = judge;
    this.#screen = screen;
    this.source = screenSource(judge, screen) + COMPARE + more;
    this.#kernel = t.kernel(this.source, "screen", "-w");
    this.#tally = new Tally(t, t.queue, LEAST_SLICE.screen);
    this.#suspects = t.context.createBuffer(8 * RECORD_WORDS * MOST_SUSPECTS);
    this.#worst = t.context.createBuffer(8 * RECORD_WORDS * WORST_KEPT);
    this.#counters = t.context.createBuffer(12);
  }

  /** Counts the suspects of a block. */
  count({ input, output, earlier, first, count, valid, skipped }: SweepBlock): Count {
    if (earlier && skipped === undefined) {
      const stretches = new Columns(this.#judge.overload.outputs, count, GUARD).bytes / 16;
      const compare = this.#t.kernel(this.source, "compare", "-w");
      const differing = this.#tally.count(
        compare,
        [output, earlier, stretches],
        stretches,
        stretches,
      );
      if (differing.wrong === 0) return differing;
    }
    const buffers = [input, output, earlier ?? output];
    const records = [this.#suspects, this.#worst, this.#counters];
    const range = [first, count, skipped ?? 0, valid];
    const args = [...buffers, Number(!!earlier), this.#screen.form ?? 0, ...range, ...records];
    this.#t.queue.fill(this.#counters, Uint32Array.of(0), { size: 4 });
    return this.#tally.count(this.#kernel, args, valid, valid, skipped);
  }

  /** The suspects that were recorded for the last block, of which there were `count` in all. */
  suspects(count: number): Evaluation[] {
    return count === 0 ? [] : this.#read(this.#suspects, Math.min(count, MOST_SUSPECTS));
  }

  /** Candidates for the largest error that is still within the limit. */
  worst(): Evaluation[] {
    const [, , count] = this.#t.queue.read(this.#counters, new Uint32Array(3));
    return count === 0 ? [] : this.#read(this.#worst, Math.min(count, WORST_KEPT));
  }

  #read(buffer: Buffer, count: number): Evaluation[] {
    const words = this.#t.queue.read(buffer, new BigUint64Array(count * RECORD_WORDS));
    return Array.from({ length: count }, (_, n) => {
      const [index, ...results] = words.subarray(n * RECORD_WORDS, (n + 1) * RECORD_WORDS);
      const actual = this.#judge.outputs.map(({ type }, output) => fromBits(type, results[output]));
      return { index: Number(index), actual };
    });
  }

  /** The best results for a tuple, and nearly right ones that the screen must notice, if there are any. */
  resultsFor(tuple: Tuple, variation: number): { best: Tuple; wrong: Tuple } | undefined {
    const judge = this.#judge;
    const isAside = judge.inputs.some(({ type }, n) =>
      Number.isNaN(tuple[n]) || (judge.flushes(type) && isSubnormal(type, Number(tuple[n])))
    );
    const expected = judge.expected(tuple);
    const place = (variation >> 1) % expected.length;
    const { rule } = expected[place];
    if (isAside || rule === "oneOf" || (this.#screen.approximate && rule === "exactly")) return;
    const best = expected.map((each, n) => bestResult(each, judge.outputs[n].type));
    const miss = nearMiss(expected[place], judge.outputs[place].type, variation & 1 ? 1 : -1);
    if (miss === undefined || judge.accepts(tuple, best.with(place, miss))) return;
    return { best, wrong: best.with(place, miss) };
  }

  /**
   * A self-test: the screen must pass correct results for a sample, and flag each of them once it
   * is made wrong.
   */
  prove(tuples: readonly Tuple[]): void {
    const t = this.#t;
    const step = Math.ceil(tuples.length / SAMPLE_SIZE);
    const sample = tuples.filter((_, n) => n % step === 0).flatMap((tuple, n) => {
      const results = this.resultsFor(tuple, n);
      return results ? [{ tuple, ...results }] : [];
    });
    if (sample.length === 0) throw new UnprovedScreen("there is no input to prove it on");
    const { inputs, outputs } = this.#judge.overload;
    const count = paddedCount(sample.length);
    using input = t.context.createBuffer(
      new Columns(inputs, count).encode(sample.map(({ tuple }) => tuple)),
    );
    const suspected = (results: Tuple[]): number => {
      using output = t.context.createBuffer(new Columns(outputs, count, GUARD).encode(results));
      return this.count({ input, output, first: 0, count, valid: sample.length }).wrong;
    };
    const missed = sample.length - suspected(sample.map(({ wrong }) => wrong));
    if (missed !== 0) throw new UnprovedScreen(`it missed ${formatNumber(missed)} planted errors`);
    // A few needless suspects only cost time.
    const doubted = suspected(sample.map(({ best }) => best));
    if (doubted > sample.length / 20) {
      throw new UnprovedScreen(`it doubted ${formatNumber(doubted)} right results`);
    }
    t.queue.fill(this.#counters, Uint32Array.of(0));
  }
}
