/**
 * Stores. One kernel makes the inputs, the kernel under test converts them, and a third only compares
 * integers with the host's table. The host confirms what it finds, and plants errors for it to find.
 */
import type { Buffer, Kernel } from "../../../ffi/mod.ts";
import { type Fixture, formatHex } from "../../../runner/mod.ts";
import {
  type Count,
  launchShape,
  powerOfTwo,
  requirePlantedErrors,
  TALLY,
  Tally,
} from "../../kit/tally.ts";
import { critical, exhaustive, roundUp, type SortedInputs, tabulate } from "./inputs.ts";
import { poisonFor, QUIET, storeSource } from "./kernels.ts";
import { accepts, isNaNHalf, type Rounding, type Rules, SIGN, toHalf } from "./reference.ts";
import { Rig } from "./rig.ts";
import {
  cellOf,
  formsOf,
  functionName,
  placeName,
  STORE_SPACES,
  traitsOf,
  type Variant,
  variantsOf,
} from "./variants.ts";
import { limit } from "../../kit/limits.ts";

const HELPERS = `${TALLY}
  kernel void generate(global uint *in, uint count, uint first, uint sign, uint doubles) {
    EACH(i, count) {
      uint index = (first + i) & 0x7fffffff, middle = index & 0x80 ? ~0u : 0;
      if (doubles) {
        uint low = (middle << 8) | (index & 0xff), high = (index & ~0xffu) | (middle & 0xff);
        ((global uint2 *)in)[i] = (uint2)(low, sign | high);
      } else {
        in[i] = sign | index;
      }
    }
  }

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

/** Inputs of one sign that are on the device together: `count` of the sorted inputs, from `first`. */
interface Block {
  inputs: SortedInputs;
  sign: number;
  first: number;
  count: number;
}

/** The stores of one function from one format. */
class StoreTest {
  readonly #t: Fixture;
  readonly #rig: Rig;
  readonly #kernel: Kernel;
  readonly #rules: Rules;
  readonly #suffix: Rounding | undefined;
  readonly #tally: Tally;
  readonly #ranges: Buffer;

  constructor(t: Fixture, rig: Rig, kernel: Kernel, rules: Rules, suffix?: Rounding) {
    this.#t = t;
    this.#rig = rig;
    this.#kernel = kernel;
    this.#rules = rules;
    this.#suffix = suffix;
    this.#tally = new Tally(t);
    this.#ranges = t.context.createBuffer(8 * 65536);
  }

  /** Runs each variant on both signs of all the inputs. Returns the inputs that each was judged on. */
  runInputs(
    inputs: SortedInputs,
    variants: Variant[],
    blockSize: number,
    onDevice: boolean,
  ): number {
    let covered = 0;
    for (const sign of [0, SIGN]) {
      this.#t.queue.write(this.#ranges, tabulate(this.#rules, inputs, sign));
      for (let first = 0; first < inputs.length; first += blockSize) {
        const block = { inputs, sign, first, count: Math.min(blockSize, inputs.length - first) };
        if (onDevice) this.#generate(block);
        else this.#t.queue.write(this.#rig.input, this.#words(block, 0, roundUp(block.count)));
        const decoy = variants[this.#t.random.integer(0, variants.length - 1)];
        for (const variant of variants) this.#run(block, variant, variant === decoy);
        covered += block.count;
      }
    }
    return covered;
  }

  #input({ inputs, sign, first }: Block, index: number): [high: number, low: number] {
    return [(inputs.high(first + index) | (sign << 16)) >>> 0, inputs.low(first + index)];
  }

  /** Some inputs of a block, as they lie in memory. */
  #words({ inputs, sign, first }: Block, from: number, count: number): Uint32Array {
    const size = this.#rules.format.bytes / 4;
    const words = new Uint32Array(count * size);
    for (let i = 0; i < count; i++) {
      words[i * size] = inputs.low(first + from + i);
      words[i * size + size - 1] = inputs.high(first + from + i) | (sign << 16);
    }
    return words;
  }

  #generate(block: Block): void {
    const t: Fixture = this.#t;
    const [kernel, { bytes }] = [t.kernel(HELPERS, "generate"), this.#rules.format];
    const count = roundUp(block.count);
    const args = [this.#rig.input, count, block.first, block.sign * 65536, Number(bytes === 8)];
    t.queue.run(kernel, args, launchShape(t, kernel, count));
    // Where all inputs overflow alike, the last block's would pass for this one's.
    for (const index of [0, t.random.integer(0, block.count - 1), block.count - 1]) {
      const offset = index * bytes;
      const made = t.queue.read(this.#rig.input, new Uint32Array(bytes / 4), { offset });
      if (made.join() === this.#words(block, index, 1).join()) continue;
      t.fail(`the kernel that makes the inputs did not make input ${block.first + index}`);
    }
  }

  #run(block: Block, variant: Variant, withDecoys: boolean): void {
    const t: Fixture = this.#t;
    const [rules, { output, score }] = [this.#rules, this.#rig];
    const name = functionName("vstore", variant, this.#suffix);
    const label = `${name} from ${rules.format.name}, ${placeName(variant)}`;
    if (block.first === 0) t.step(label);
    const items = roundUp(block.count) / variant.width;
    const start = this.#rig.run({
      label,
      kernel: this.#kernel,
      variant,
      sign: block.sign,
      items,
      skew: variant.space === "global" ? 2 * variant.shift : 0,
      bytes: 2 * items * variant.stride,
    });
    const cell = (index: number): { offset: number } => ({
      offset: start + 2 * cellOf(variant, index),
    });

    const { wrong, first } = this.#judge(block, variant, start);
    if (wrong > 0) {
      const index = Math.min(first, block.count - 1);
      const [high, low] = this.#input(block, index);
      const [actual] = t.queue.read(output, new Uint16Array(1), cell(index));
      const bits = formatHex(high) + (rules.format.bytes === 8 ? formatHex(low).slice(2) : "");
      if (accepts(rules, high, low, actual)) {
        t.fail(
          `${label}: the checking kernel rejects the result for ${bits}, but the host does not`,
        );
      }
      const expected = toHalf(rules.format, high, low, rules.rounding);
      score.add(label, wrong, {
        what: `input ${bits}`,
        expected: isNaNHalf(expected) ? "a NaN" : formatHex(expected, 4),
        actual: formatHex(actual, 4) + (actual === poisonFor(block.sign) ? " (never written)" : ""),
      });
    } else if (withDecoys) {
      const anywhere = (): number => t.random.integer(0, block.count - 1);
      const planted = [...new Set([anywhere(), anywhere(), block.count - 1])];
      for (const index of planted) {
        const [high, low] = this.#input(block, index);
        const nearMiss = toHalf(rules.format, high, low, rules.rounding) ^ 1;
        const decoy = accepts(rules, high, low, nearMiss) ? poisonFor(block.sign) : nearMiss;
        t.queue.write(output, Uint16Array.of(decoy), cell(index));
      }
      requirePlantedErrors(t, this.#judge(block, variant, start), planted);
    }
  }

  #judge({ first, count }: Block, { width, stride }: Variant, start: number): Count {
    const args = [this.#rig.output, start / 2, stride - width, count, first, this.#ranges];
    return this.#tally.count(this.#t.kernel(HELPERS, "judge"), args, Math.ceil(count / 8), count);
  }
}

/** Every form of `vstore_half` or `vstorea_half` with one rounding suffix, or none. */
export function checkStores(t: Fixture, aligned: boolean, suffix?: Rounding): void {
  const { formats, rounding, flushes, step } = traitsOf(t.device);
  const forms = formsOf(aligned, STORE_SPACES);
  const variants = variantsOf(forms);
  const source = storeSource(forms, formats, suffix);
  const everything = t.level === "full" && step === 1;

  // Three inputs take 24 bytes as doubles, and their halves 8 at a stride of 4.
  const wanted = everything ? t.device.type === "gpu" ? 2 ** 26 : 2 ** 21 : 2 ** 17;
  const room = Math.min(t.memory.budget / 32, limit(t, "maxMemAllocSize") / 24);
  const triples = powerOfTwo(Math.min(wanted, room));
  const rig = new Rig(t, 24 * triples, 8 * triples);

  for (const format of formats) {
    const kernel = t.kernel(source, `from_${format.name}`, QUIET);
    const rules = { format, rounding: suffix ?? rounding, flushes };
    const test = new StoreTest(t, rig, kernel, rules, suffix);
    let count = test.runInputs(critical(format, t.random, step), variants, 3 * triples, false);
    if (everything) {
      const unshifted = variants.filter(({ shift }) => shift === 0);
      count += test.runInputs(exhaustive(format), unshifted, 3 * triples, true);
    }
    t.record({ [`${format.name}Inputs`]: count });
  }
  t.record({ variants: formats.length * variants.length });
  if (step > 1) t.note("only a sample of the inputs, since this is a simulator");
  rig.score.settle(t);
}
