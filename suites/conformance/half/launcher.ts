/** Launching one variant into poisoned memory between guard cells. */
import type { Buffer } from "../../../ffi/mod.ts";
import {
  bytesOf,
  type Fixture,
  formatHex,
  type Reproducer,
  type ReproducerCheck,
} from "../../../runner/mod.ts";
import { stridingShape } from "../../kit/device/launch_sizes.ts";
import type { Conversion } from "./batches.ts";
import { GUARD, poisonFor, QUIET } from "./kernels.ts";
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

/** What one output should be. */
export type Expected = Pick<ReproducerCheck, "what" | "expected" | "allowed">;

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

/** The launch reduced to one vector, `inputs`. The output `at` bytes from the first is checked. */
export function makeReproducer(
  launch: HalfLaunch,
  inputs: ArrayBufferView,
  at: number,
  expected: Expected,
): Reproducer {
  const { conversion: { kernel, source, sourceAlone, outputBytes }, variant, sign } = launch;
  const single = { ...launch, items: 1, countFrom: undefined };
  const { start, end } = outputRange(single);
  const [shared, ...values] = kernelArguments(single, 1);
  const input = { buffer: bytesOf(inputs) };
  const output = { buffer: bytesOf(new Uint16Array(end / 2 + 16).fill(poisonFor(sign))) };
  const poison = formatHex(poisonFor(sign), 4);
  const guards = [0, start - 2, end].map((offset): ReproducerCheck => ({
    what: `the guard cell at byte ${offset}`,
    argument: 1,
    offset,
    size: 2,
    expected: poison,
    allowed: [[poison, poison]],
  }));
  return {
    source: sourceAlone(),
    kernel: kernel.name,
    flags: QUIET,
    args: [
      input,
      output,
      shared,
      ...values.map((value) => ({ value })),
      ...variant.space === "constant" ? [input] : [],
    ],
    items: 1,
    checks: [{ ...expected, argument: 1, offset: start + at, size: outputBytes }, ...guards],
    batch: source,
  };
}

/** Poisons the outputs, converts, and checks the guards. Returns the outputs' offset in bytes. */
export function runLaunch(
  t: Fixture,
  { input, output, constant }: Buffers,
  launch: HalfLaunch,
): number {
  const { kernel, local } = launch.conversion;
  const poison = poisonFor(launch.sign);
  const { start, end } = outputRange(launch);
  t.step();
  t.queue.fill(output, new Uint16Array(8).fill(poison), {
    size: Math.ceil((end + GUARD) / 16) * 16,
  });
  const args = [input, output, ...kernelArguments(launch, local), ...constant ? [constant] : []];
  t.queue.run(kernel, args, stridingShape(t, launch.items, local));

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

/** The bits of a half or a float that is exactly `bits`, or any NaN if that is one. */
export function expectedBits(what: string, bits: number, bytes: 2 | 4): Expected {
  const sign = 2 ** (8 * bytes - 1);
  const infinity = bytes === 2 ? 0x7c00 : 0x7f800000;
  const hex = (value: number): string => formatHex(value, 2 * bytes);
  if (bits % sign <= infinity) {
    return { what, expected: hex(bits), allowed: [[hex(bits), hex(bits)]] };
  }
  return {
    what,
    expected: "a NaN",
    allowed: [0, sign].map((base) => [hex(base + infinity + 1), hex(base + sign - 1)]),
  };
}
