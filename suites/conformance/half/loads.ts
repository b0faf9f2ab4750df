/** Loads and the round trip. There are only 65,536 inputs, so the host checks every output itself. */
import type { Kernel } from "../../../ffi/mod.ts";
import { type Fixture, formatHex } from "../../../runner/mod.ts";
import { powerOfTwo } from "../../kit/tally.ts";
import { roundUp } from "./inputs.ts";
import { loadSource, QUIET, roundTripSource } from "./kernels.ts";
import { isNaNHalf, isSubnormalHalf, SIGN, toFloat } from "./reference.ts";
import { Rig } from "./rig.ts";
import {
  cellOf,
  formsOf,
  functionName,
  LOAD_SPACES,
  placeName,
  type Traits,
  traitsOf,
  type Variant,
  variantsOf,
} from "./variants.ts";
import { limit } from "../../kit/limits.ts";

/** What a kernel makes of a half. */
interface Conversion {
  kernel: Kernel;
  label(variant: Variant): string;
  /** The type of its outputs. */
  Cells: Uint16ArrayConstructor | Uint32ArrayConstructor;
  /** Whether they begin a half later where the variant is shifted. */
  skewed(variant: Variant): boolean;
  expected(half: number): number;
  isNaN(bits: number): boolean;
}

function runAll(t: Fixture, traits: Traits, variants: Variant[], conversions: Conversion[]): void {
  const perSign = Math.ceil(SIGN / traits.step);
  // A block takes 8 bytes for three halves at a stride of 4, and must fit in constant memory.
  const fits = 3 * powerOfTwo((limit(t, "maxConstantBufferSize") - 2) / 8);
  const block = Math.min(fits, roundUp(perSign));
  const inputBytes = 2 * (block / 3 * 4 + 1);
  const rig = new Rig(t, inputBytes, 4 * block);
  const fixed = t.context.createBuffer(inputBytes, { access: "read_only" });

  function runBlock(conversion: Conversion, variant: Variant, sign: number, first: number): void {
    const { kernel, Cells, expected, isNaN } = conversion;
    const halfAt = (index: number): number => sign | ((first + index) % perSign) * traits.step;
    const halves = new Uint16Array(inputBytes / 2);
    for (let i = 0; i < block; i++) halves[variant.shift + cellOf(variant, i)] = halfAt(i);
    t.queue.write(variant.space === "constant" ? fixed : rig.input, halves);

    const [label, outputs] = [conversion.label(variant), new Cells(block)];
    const skew = conversion.skewed(variant) ? 2 * variant.shift : 0;
    const [items, bytes] = [block / variant.width, outputs.byteLength];
    const offset = rig.run({ label, kernel, variant, sign, items, skew, bytes, fixed });
    t.queue.read(rig.output, outputs, { offset });

    const digits = 2 * Cells.BYTES_PER_ELEMENT;
    const isZero = (bits: number): boolean => bits % 2 ** (4 * digits - 1) === 0;
    let [wrong, example] = [0, 0];
    for (let i = Math.min(block, perSign - first) - 1; i >= 0; i--) {
      const [half, actual] = [halfAt(i), outputs[i]];
      const allowed = isNaNHalf(half) ? isNaN(actual) : actual === expected(half) ||
        (traits.flushes && isSubnormalHalf(half) && isZero(actual));
      if (!allowed) [wrong, example] = [wrong + 1, i];
    }
    if (wrong === 0) return;
    const half = halfAt(example);
    rig.score.add(label, wrong, {
      what: `input ${formatHex(half, 4)}`,
      expected: isNaNHalf(half) ? "a NaN" : formatHex(expected(half), digits),
      actual: formatHex(outputs[example], digits),
    });
  }

  t.record({ variants: conversions.length * variants.length, inputsPerVariant: 2 * perSign });
  if (traits.step > 1) t.note("only a sample of the halves, since this is a simulator");
  // A driver that assumes alignment crashes on the shifted variants, so the others are judged first.
  for (const shift of [0, 1]) {
    for (const conversion of conversions) {
      for (const variant of variants.filter((each) => each.shift === shift)) {
        t.step(conversion.label(variant));
        for (const sign of [0, SIGN]) {
          for (let at = 0; at < perSign; at += block) runBlock(conversion, variant, sign, at);
        }
      }
    }
    rig.score.settle(t);
  }
}

/** Every form of `vload_half` or `vloada_half`, on every half. */
export function checkLoads(t: Fixture, aligned: boolean): void {
  const forms = formsOf(aligned, LOAD_SPACES);
  const floats = Uint32Array.from({ length: 65536 }, (_, half) => toFloat(half));
  runAll(t, traitsOf(t.device), variantsOf(forms), [{
    kernel: t.kernel(loadSource(forms), "to_float", QUIET),
    label: (variant) => `${functionName("vload", variant)}, ${placeName(variant)}`,
    Cells: Uint32Array,
    skewed: () => false,
    expected: (half) => floats[half],
    isNaN: (bits) => (bits & 0x7fffffff) > 0x7f800000,
  }]);
}

/** Every half, loaded and stored again in the same address space, is what it was. */
export function checkRoundTrip(t: Fixture): void {
  const [traits, forms] = [traitsOf(t.device), formsOf(false, LOAD_SPACES)];
  const source = roundTripSource(forms, traits.formats);
  const conversions = traits.formats.map(({ name }): Conversion => ({
    kernel: t.kernel(source, `from_${name}`, QUIET),
    label: (variant) =>
      `${functionName("vload", variant)} and ${functionName("vstore", variant)} ` +
      `through ${name}, ${placeName(variant)}`,
    Cells: Uint16Array,
    skewed: ({ space }) => space === "global" || space === "constant",
    expected: (half) => half,
    isNaN: isNaNHalf,
  }));
  runAll(t, traits, variantsOf(forms), conversions);
}
