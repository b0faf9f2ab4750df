/** Loads and the round trip. There are only 65,536 inputs, so the host checks every output itself. */
import { type Fixture, formatCount, formatHex, type Subcase } from "../../../runner/mod.ts";
import { powerOfTwo } from "../../kit/device/launch_sizes.ts";
import { limit } from "../../kit/device/limits.ts";
import { armFor, batchForms, type Conversion } from "./batches.ts";
import { roundUp } from "./inputs.ts";
import { loadSource, roundTripSource } from "./kernels.ts";
import { type Buffers, checkOneVector, expectedBits, runLaunch, withGuards } from "./launcher.ts";
import { FLOAT, isNaNHalf, isSubnormalHalf, SIGN, toFloat } from "./reference.ts";
import {
  cellIndex,
  functionName,
  type HalfTraits,
  listForms,
  listVariants,
  LOAD_SPACES,
  readHalfTraits,
  type Variant,
  variantKey,
} from "./variants.ts";

const MINUS_ONE = 0xbc00;

/** What the subcases of one case share. */
interface LoadTest extends HalfTraits {
  buffers: Required<Buffers>;
  /** The halves that are tried for each sign, and how many of them one launch takes. */
  perSign: number;
  blockSize: number;
}

function prepare(t: Fixture): LoadTest {
  const traits = readHalfTraits(t.device);
  const perSign = Math.ceil(SIGN / traits.step);
  // A block takes 8 bytes for three halves at a stride of 4, and must fit in constant memory.
  const fits = 3 * powerOfTwo((limit(t, "maxConstantBufferSize") - 2) / 8);
  const blockSize = Math.min(fits, roundUp(perSign));
  const inputBytes = 2 * (blockSize / 3 * 4 + 1);
  const buffers = {
    input: t.context.createBuffer(inputBytes),
    output: t.context.createBuffer(withGuards(4 * blockSize)),
    constant: t.context.createBuffer(inputBytes, { access: "read_only" }),
  };
  t.record({ inputsPerVariant: 2 * perSign });
  if (traits.step > 1) t.note("only a sample of the halves, since this is a simulator");
  return { ...traits, buffers, perSign, blockSize };
}

function checkVariant(t: Fixture, test: LoadTest, conversion: Conversion, variant: Variant): void {
  const { buffers, perSign, blockSize, step, flushes } = test;
  const { outputBytes } = conversion;
  const signBit = 2 ** (8 * outputBytes - 1);
  const resultOf = (half: number): number => outputBytes === 4 ? toFloat(half) : half;
  const infinity = resultOf(0x7c00);
  const isAllowed = (half: number, actual: number): boolean =>
    isNaNHalf(half)
      ? actual % signBit > infinity
      : actual === resultOf(half) || (flushes && isSubnormalHalf(half) && actual % signBit === 0);

  /** For a reproducer, checks a vector with `half` in every lane. */
  function checkAlone(half: number, lane: number): void {
    checkOneVector(t, { conversion, variant, sign: half & SIGN }, {
      inputs: new Uint16Array(1 + variant.stride).fill(half, variant.shift),
      lane,
      what: `input ${formatHex(half, 4)}`,
      expected: resultOf(half),
      isRight: (actual) => isAllowed(half, actual),
    });
  }

  checkAlone(MINUS_ONE, 0);
  const halves = new Uint16Array(buffers.input.size / 2);
  const outputs = outputBytes === 4 ? new Uint32Array(blockSize) : new Uint16Array(blockSize);
  let wrong = 0;
  let example: { half: number; lane: number; actual: number } | undefined;
  for (const sign of [0, SIGN]) {
    for (let first = 0; first < perSign; first += blockSize) {
      const halfAt = (index: number): number => sign | ((first + index) % perSign) * step;
      for (let i = 0; i < blockSize; i++) halves[variant.shift + cellIndex(variant, i)] = halfAt(i);
      t.queue.write(variant.space === "constant" ? buffers.constant : buffers.input, halves);
      const launch = { conversion, variant, sign, items: blockSize / variant.width };
      t.queue.read(buffers.output, outputs, { offset: runLaunch(t, buffers, launch) });
      for (let i = 0; i < Math.min(blockSize, perSign - first); i++) {
        if (isAllowed(halfAt(i), outputs[i])) continue;
        wrong++;
        example ??= { half: halfAt(i), lane: i % variant.width, actual: outputs[i] };
      }
    }
  }
  if (!example) return;
  checkAlone(example.half, example.lane);
  const what = `input ${formatHex(example.half, 4)}`;
  const expected = expectedBits(resultOf(example.half), outputBytes).text;
  const name = outputBytes === 4 ? functionName("vload", variant) : "the round trip";
  t.fail(`${name} is wrong for ${formatCount(wrong, "input")}`, [
    { what, expected, actual: formatHex(example.actual, 2 * outputBytes) },
  ]);
}

/** Every form of `vload_half` or `vloada_half`, on every half. */
export function* loadSubcases(t: Fixture, aligned: boolean): Generator<Subcase> {
  const test = prepare(t);
  const forms = listForms(aligned, LOAD_SPACES);
  const batches = batchForms(t, { forms, formats: [FLOAT], outputBytes: 4, print: loadSource });
  for (const variant of listVariants(forms)) {
    yield {
      key: variantKey(variant),
      run: (t) => checkVariant(t, test, batches.get(armFor(FLOAT, variant)), variant),
    };
  }
  batches.throwIfUnexplained();
}

/** Every half, loaded and stored again in the same address space, is what it was. */
export function* roundTripSubcases(t: Fixture): Generator<Subcase> {
  const test = prepare(t);
  const { formats } = test;
  const forms = listForms(false, LOAD_SPACES);
  const batches = batchForms(t, { forms, formats, outputBytes: 2, print: roundTripSource });
  for (const format of formats) {
    for (const variant of listVariants(forms)) {
      yield {
        key: `${format.name}/${variantKey(variant)}`,
        run: (t) => checkVariant(t, test, batches.get(armFor(format, variant)), variant),
      };
    }
  }
  batches.throwIfUnexplained();
}
