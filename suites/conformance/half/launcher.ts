/** Launching one variant into poisoned memory between guard cells. */
import type { Buffer } from "../../../ffi/mod.ts";
import { Failure, type Fixture, formatHex, prefersSmall } from "../../../runner/mod.ts";
import { powerOfTwo } from "../../kit/device/launch_sizes.ts";
import { LEAST_SLICE, runStriding } from "../../kit/device/slices.ts";
import type { Conversion } from "./batches.ts";
import { GUARD, poisonFor } from "./kernels.ts";
import type { Variant } from "./variants.ts";

/** One launch. */
export interface HalfLaunch {
  conversion: Conversion;
  variant: Variant;
  /** The sign bit of all the inputs, as in a half. */
  sign: number;
  /** Vectors to convert. */
  items: number;
  /** The bits of the first input, if the kernel is to make the inputs itself. */
  countFrom?: number;
}

/** The buffers that a case's launches use. `constant` holds the inputs of that address space. */
export interface Buffers {
  input: Buffer;
  output: Buffer;
  constant?: Buffer;
}

/** The size of an output buffer, with its guards. */
export const withGuards = (bytes: number): number => bytes + 4 * GUARD;

/** Where the outputs begin and end, in bytes. Halves stored straight to global memory are shifted. */
function outputRange({ conversion, variant, items }: HalfLaunch): { start: number; end: number } {
  if (conversion.outputBytes === 4) return { start: GUARD, end: GUARD + 4 * items * variant.width };
  const isShifted = variant.space === "global" || variant.space === "constant";
  const start = GUARD + (isShifted ? 2 * variant.shift : 0);
  return { start, end: start + 2 * items * variant.stride };
}

/** The arguments that follow the input and the output, for groups of `local` work-items. */
function kernelArguments(
  { variant, sign, items, countFrom }: HalfLaunch,
  local: number,
): [{ local: number }, ...number[]] {
  // Unused local memory would only keep work-groups off a GPU.
  const shared = { local: variant.space === "local" ? local * 6 * variant.stride + 32 : 32 };
  const counting = Number(countFrom !== undefined);
  return [shared, items, variant.arm, variant.shift, 1, poisonFor(sign), counting, countFrom ?? 0];
}

/** Poisons the outputs, converts, and checks the guards. Returns the outputs' offset in bytes. */
export function runLaunch(
  t: Fixture,
  { input, output, constant }: Buffers,
  launch: HalfLaunch,
): number {
  const { local, takesConstant } = launch.conversion;
  const poison = poisonFor(launch.sign);
  const { start, end } = outputRange(launch);
  t.step();
  t.queue.fill(output, new Uint16Array(8).fill(poison), {
    size: Math.ceil((end + GUARD) / 16) * 16,
  });
  const least = powerOfTwo(LEAST_SLICE.memory / launch.variant.width);
  const work = { kind: launch.variant, total: launch.items, least };
  runStriding(
    t,
    launch.conversion,
    work,
    (
      items,
    ) => [
      input,
      output,
      ...kernelArguments({ ...launch, items }, local),
      ...takesConstant ? [constant!] : [],
    ],
  );

  for (const [side, offset, length] of [["before", 0, start], ["after", end, GUARD]] as const) {
    const cells = t.queue.read(output, new Uint16Array(length / 2), { offset });
    const touched = cells.find((cell) => cell !== poison);
    if (touched === undefined) continue;
    t.fail("the kernel writes outside its outputs", [{
      what: `a cell ${cells[0] === (~poison & 0xffff) ? "beside" : side} them`,
      expected: formatHex(poison, 4),
      actual: formatHex(touched, 4),
    }]);
  }
  return start;
}

/** The input whose output is wrong. */
export interface Suspect {
  /** One vector of inputs as they lie in memory, and its lane among them. */
  inputs: ArrayBufferView;
  lane: number;
  what: string;
  /** The bits of the best output. */
  expected: number;
  isRight(actual: number): boolean;
}

/** The bits of a half or a float in words, and as ranges of the right ones. For a NaN any will do. */
export function expectedBits(
  bits: number,
  bytes: 2 | 4,
): { text: string; right: [number, number][] } {
  const sign = 2 ** (8 * bytes - 1);
  const infinity = bytes === 2 ? 0x7c00 : 0x7f800000;
  if (bits % sign <= infinity) return { text: formatHex(bits, 2 * bytes), right: [[bits, bits]] };
  return { text: "a NaN", right: [0, sign].map((base) => [base + infinity + 1, base + sign - 1]) };
}

/** For a reproducer, converts one vector in buffers of its own, and fails if the suspect's output is wrong. */
export function checkOneVector(
  t: Fixture,
  launch: Omit<HalfLaunch, "items">,
  suspect: Suspect,
): void {
  if (!prefersSmall(t)) return;
  const { conversion: { outputBytes }, variant } = launch;
  const input = t.context.createBuffer(suspect.inputs);
  const output = t.context.createBuffer(withGuards(outputBytes * (variant.stride + 1)));
  const offset = runLaunch(t, { input, output, constant: input }, { ...launch, items: 1 });
  const values = t.queue.read(
    output,
    new (outputBytes === 4 ? Uint32Array : Uint16Array)(variant.width),
    { offset },
  );
  const { lane: index, what } = suspect;
  if (suspect.isRight(values[index])) return;
  const { text, right } = expectedBits(suspect.expected, outputBytes);
  throw new Failure(`the output for ${what} is wrong`, [
    {
      what,
      expected: text,
      actual: formatHex(values[index], 2 * outputBytes),
      probe: { values, index, right },
    },
  ]);
}
