/**
 * Stores. The kernel under test converts, and a second one only compares integers with the host's
 * table. The host confirms what that finds, and plants errors for it to find.
 */
import type { Buffer } from "../../../ffi/mod.ts";
import { type Fixture, formatCount, formatHex, type Subcase } from "../../../runner/mod.ts";
import { powerOfTwo } from "../../kit/device/launch_sizes.ts";
import { limit } from "../../kit/device/limits.ts";
import { type Count, requirePlantedErrors, TALLY, Tally } from "../../kit/patterns/tally.ts";
import { armFor, batchForms, type Conversion } from "./batches.ts";
import { critical, exhaustive, roundUp, type SortedInputs, tabulate } from "./inputs.ts";
import { poisonFor, storeSource } from "./kernels.ts";
import {
  type Buffers,
  checkOneVector,
  expectedBits,
  runLaunch,
  type Suspect,
  withGuards,
} from "./launcher.ts";
import { accepts, type Rounding, type Rules, SIGN, toHalf } from "./reference.ts";
import {
  cellIndex,
  functionName,
  listForms,
  listVariants,
  readHalfTraits,
  STORE_SPACES,
  type Variant,
  variantKey,
} from "./variants.ts";

const JUDGE = `${TALLY}
  kernel void judge(global const ushort *out, uint start, uint padded, uint count, uint first,
                    global const uint2 *ranges, global uint *tally) {
    uint seen = 0, wrong = 0, first_wrong = UINT_MAX;
    EACH(eighth, (count + 7) / 8) {
      uint i = 8 * eighth, end = min(i + 8, count);
      // Nearly always, eight neighbours have one result, and a single look at the table will do.
      if (!padded && start % 8 == 0 && end == i + 8) {
        uint4 pairs = ((global const uint4 *)(out + start))[eighth];
        uint result = pairs.x & 0xffff;
        uint2 range = ranges[result];
        if (all(pairs == result * 0x10001) && first + i >= range.x && first + end <= range.y) {
          seen += 8;
          continue;
        }
      }
      for (; i < end; i++, seen++) {
        uint2 range = ranges[out[start + (padded ? i + i / 3 : i)]];
        if (first + i >= range.x && first + i < range.y) continue;
        wrong++;
        first_wrong = min(first_wrong, i);
      }
    }
    report(tally, seen, wrong, first_wrong);
  }
`;

/** Sorted inputs with one sign. */
interface SignedInputs {
  inputs: SortedInputs;
  sign: number;
  /** The table of `tabulate`. */
  ranges: Uint32Array<ArrayBuffer>;
  /** The inputs as they lie in memory. Without them, the kernel makes its own. */
  words?: Uint32Array<ArrayBuffer>;
  /** How many of them one launch takes. */
  blockSize: number;
}

/** The inputs of one launch: `count` of a series, from `first`. */
type InputSlice = SignedInputs & { first: number; count: number };

/** What the subcases of one function and format share. */
interface StoreTest {
  conversion: Conversion;
  rules: Rules;
  suffix: Rounding | undefined;
  buffers: Buffers & { ranges: Buffer };
  tally: Tally;
}

function inputAt({ inputs, sign }: SignedInputs, index: number): [high: number, low: number] {
  return [(inputs.high(index) | (sign << 16)) >>> 0, inputs.low(index)];
}

function encodeInputs(
  { format }: Rules,
  series: SignedInputs,
  first: number,
  count: number,
): Uint32Array<ArrayBuffer> {
  const size = format.bytes / 4;
  const words = new Uint32Array(count * size);
  for (let i = 0; i < count; i++) {
    words[i * size] = series.inputs.low(first + i);
    words[i * size + size - 1] = series.inputs.high(first + i) | (series.sign << 16);
  }
  return words;
}

/** Input number `index`, in its vector. */
function suspectAt(
  { rules }: StoreTest,
  { width }: Variant,
  series: SignedInputs,
  index: number,
): Suspect {
  const [high, low] = inputAt(series, index);
  const lane = index % width;
  return {
    inputs: encodeInputs(rules, series, index - lane, width),
    lane,
    what: `input ${formatHex(high)}${rules.format.bytes === 8 ? formatHex(low).slice(2) : ""}`,
    expected: toHalf(rules.format, high, low, rules.rounding),
    isRight: (actual) => accepts(rules, high, low, actual),
  };
}

/** Converts one block, and counts its wrong results. With `prove`, the counting is put to the test. */
function runBlock(
  t: Fixture,
  { conversion, rules, buffers, tally }: StoreTest,
  variant: Variant,
  block: InputSlice,
  prove: boolean,
): Count & { actual?: number } {
  const { sign, words, first, count } = block;
  const size = rules.format.bytes / 4;
  if (words) t.queue.write(buffers.input, words.subarray(first * size, (first + count) * size));
  const items = roundUp(count) / variant.width;
  const countFrom = words ? undefined : sign * 65536 + first;
  const start = runLaunch(t, buffers, { conversion, variant, sign, items, countFrom });
  const cell = (index: number): { offset: number } => ({
    offset: start + 2 * cellIndex(variant, index),
  });
  const padded = variant.stride - variant.width;
  const args = [buffers.output, start / 2, padded, count, first, buffers.ranges];
  const judge = (): Count =>
    tally.count(t.kernel(JUDGE, "judge"), args, Math.ceil(count / 8), count);

  const found = judge();
  if (found.wrong > 0) {
    const index = Math.min(found.first, count - 1);
    const [actual] = t.queue.read(buffers.output, new Uint16Array(1), cell(index));
    return { wrong: found.wrong, first: first + index, actual };
  }
  if (!prove) return found;
  const anywhere = (): number => t.random.integer(0, count - 1);
  const planted = [...new Set([anywhere(), anywhere(), count - 1])];
  for (const index of planted) {
    const [high, low] = inputAt(block, first + index);
    const nearMiss = toHalf(rules.format, high, low, rules.rounding) ^ 1;
    const error = accepts(rules, high, low, nearMiss) ? poisonFor(sign) : nearMiss;
    t.queue.write(buffers.output, Uint16Array.of(error), cell(index));
  }
  requirePlantedErrors(judge(), planted);
  return found;
}

function checkVariant(t: Fixture, test: StoreTest, variant: Variant, all: SignedInputs[]): void {
  const { conversion } = test;
  checkOneVector(
    t,
    { conversion, variant, sign: 0 },
    suspectAt(test, variant, all[0], all[0].inputs.length >> 1),
  );
  let wrong = 0;
  let example: { series: SignedInputs; index: number; actual: number } | undefined;
  for (const series of all) {
    const { inputs, ranges, blockSize } = series;
    t.queue.write(test.buffers.ranges, ranges);
    const proved = blockSize * t.random.integer(0, Math.ceil(inputs.length / blockSize) - 1);
    for (let first = 0; first < inputs.length; first += blockSize) {
      const block = { ...series, first, count: Math.min(blockSize, inputs.length - first) };
      const found = runBlock(t, test, variant, block, first === proved);
      wrong += found.wrong;
      if (found.wrong > 0) example ??= { series, index: found.first, actual: found.actual! };
    }
  }
  if (!example) return;
  const { series, index, actual } = example;
  const suspect = suspectAt(test, variant, series, index);
  checkOneVector(t, { conversion, variant, sign: series.sign }, suspect);
  const { what } = suspect;
  if (suspect.isRight(actual)) {
    t.fail(`the checking kernel rejects the result for ${what}, but the host does not`);
  }
  const name = functionName("vstore", variant, test.suffix);
  const remark = actual === poisonFor(series.sign) ? " (never written)" : "";
  t.fail(`${name} is wrong for ${formatCount(wrong, "input")}`, [
    {
      what,
      expected: expectedBits(suspect.expected, 2).text,
      actual: formatHex(actual, 4) + remark,
    },
  ]);
}

/** Every form of `vstore_half` or `vstorea_half` with one rounding suffix, or none. */
export function* storeSubcases(
  t: Fixture,
  aligned: boolean,
  suffix?: Rounding,
): Generator<Subcase> {
  const { formats, rounding, flushes, step } = readHalfTraits(t.device);
  const forms = listForms(aligned, STORE_SPACES);
  const sweeps = t.level === "full" && step === 1;

  // Three inputs take 24 bytes as doubles, and their halves 8 at a stride of 4.
  const room = Math.min(t.memory.budget / 40, limit(t, "maxMemAllocSize") / 24);
  const listedTriples = powerOfTwo(Math.min(2 ** 17, room));
  // A sweep makes its own inputs, so it needs room for the halves only.
  const wanted = t.device.type === "gpu" ? 2 ** 29 : 2 ** 21;
  const sweptTriples = sweeps ? powerOfTwo(Math.min(wanted, 2 * room)) : listedTriples;
  const buffers = {
    input: t.context.createBuffer(24 * listedTriples),
    output: t.context.createBuffer(withGuards(8 * sweptTriples)),
    ranges: t.context.createBuffer(8 * 65536),
  };
  const tally = new Tally(t);
  const batches = batchForms(t, {
    forms,
    formats,
    outputBytes: 2,
    print: (forms, formats) => storeSource(forms, formats, suffix, sweeps),
  });
  if (step > 1) t.note("only a sample of the inputs, since this is a simulator");

  for (const format of formats) {
    const rules = { format, rounding: suffix ?? rounding, flushes };
    const bothSigns = (inputs: SortedInputs, triples: number): SignedInputs[] =>
      [0, SIGN].map((sign) => ({
        inputs,
        sign,
        ranges: tabulate(rules, inputs, sign),
        blockSize: 3 * triples,
      }));
    const listed = bothSigns(critical(format, t.random, step), listedTriples);
    for (const series of listed) {
      series.words = encodeInputs(rules, series, 0, series.inputs.length);
    }
    const all = sweeps ? [...listed, ...bothSigns(exhaustive(format), sweptTriples)] : listed;
    t.record({ [`${format.name}Inputs`]: all.reduce((sum, { inputs }) => sum + inputs.length, 0) });

    for (const variant of listVariants(forms)) {
      yield {
        key: `${format.name}/${variantKey(variant)}`,
        run: (t) => {
          const conversion = batches.get(armFor(format, variant));
          const test = { conversion, rules, suffix, buffers, tally };
          checkVariant(t, test, variant, variant.shift ? listed : all);
        },
      };
    }
  }
  batches.throwIfUnexplained();
}
