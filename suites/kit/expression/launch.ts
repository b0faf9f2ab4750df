/** Running one variant into poisoned memory. */
import type { Buffer } from "../../../ffi/mod.ts";
import { type Evidence, Failure, failuresOf, type Fixture, probeFor } from "../../../runner/mod.ts";
import { POISON, roomFor } from "../checks/buffers.ts";
import { powerOfTwo } from "../device/launch_sizes.ts";
import { LEAST_SLICE, runStriding } from "../device/slices.ts";
import { paddedWidth, TYPES } from "../numbers/types.ts";
import { type Arm, asWords } from "./batches.ts";
import { Columns, GUARD } from "./columns.ts";
import { SLOT_BYTES } from "./kernel.ts";
import type { Variant } from "./variants.ts";

/** A kernel has changed guard bytes. */
export interface StrayWriteEvidence extends Evidence {
  kind: "stray-write";
  /**
   * Where in the second results' scratch memory the last changed byte is: in the region for those of
   * this size. It is infinite if a guard around the results was overwritten.
   */
  slotBytes: number;
}

/** Enqueues a variant on `count` tuples. It needs `globalSlots` if its second result goes there. */
export function launch(
  t: Fixture,
  variant: Variant,
  arm: Arm,
  input: Buffer,
  output: Buffer,
  count: number,
  globalSlots: Buffer = output,
): void {
  const { overload: { outputs }, space, tuplesPerItem } = variant;
  const { number, local } = arm;
  const total = count / tuplesPerItem;
  const localSlots = { local: SLOT_BYTES * (space === "local" ? local : 1) };
  const size = new Columns(outputs, count, GUARD).bytes;
  t.queue.fill(output, new Uint8Array(16).fill(POISON), { size });
  // The place of a second result in global memory depends on where the launch ends. No sweep has those.
  const least = space === "global" ? total : powerOfTwo(LEAST_SLICE.builtIn / tuplesPerItem);
  runStriding(
    t,
    arm,
    { kind: arm, total, least },
    (end) => [input, output, globalSlots, localSlots, ...asWords(count, end, number)],
  );
}

const isPoison = (bytes: Uint8Array): boolean => bytes.every((byte) => byte === POISON);

/** The global memory for second results, with the region of this variant's own poisoned again. */
function readOtherSlots(t: Fixture, variant: Variant, slots: Buffer, items: number): Uint8Array {
  const { overload: { outputs }, width } = variant;
  const start = items * outputs[1].type.bytes * paddedWidth(width);
  return t.queue.read(slots, new Uint8Array(slots.size)).fill(POISON, start, 2 * start);
}

/** Runs a variant on the encoded inputs of `count` tuples. Returns the results, with their guards. */
export function evaluate(
  t: Fixture,
  variant: Variant,
  arm: Arm,
  inputs: Uint8Array<ArrayBuffer>,
  count: number,
): Uint8Array<ArrayBuffer> {
  const { outputs } = variant.overload;
  const { bytes, starts } = new Columns(outputs, count, GUARD);
  using input = t.context.createBuffer(inputs);
  using output = t.context.createBuffer(bytes);
  // The buffer fits the second results of the widest variant, so that a miscompiled branch cannot
  // write past it into the heap.
  const items = count / variant.tuplesPerItem;
  using slots = variant.space === "global"
    ? roomFor(t, TYPES.uchar, 2 * items * SLOT_BYTES + GUARD)
    : undefined;
  launch(t, variant, arm, input, output, count, slots);
  const results = t.queue.read(output, new Uint8Array(bytes));

  const inResults = [...starts, bytes].map((end) => results.subarray(end - GUARD, end));
  const otherSlots = slots ? readOtherSlots(t, variant, slots, items) : new Uint8Array();
  const broken = [...inResults, otherSlots].find((guard) => !isPoison(guard));
  if (broken) {
    const evidence: StrayWriteEvidence = {
      kind: "stray-write",
      slotBytes: broken === otherSlots
        ? 2 ** Math.floor(Math.log2(broken.findLastIndex((byte) => byte !== POISON) / items))
        : Infinity,
    };
    const index = broken.findIndex((byte) => byte !== POISON);
    const mismatch = {
      what: "a guard byte",
      expected: String(POISON),
      actual: String(broken[index]),
      probe: probeFor(broken, index, POISON),
    };
    failuresOf(t).raise(
      new Failure("the kernel writes outside its results", [mismatch], { kind: "other" }, evidence),
    );
  }
  // This check also applies to functions whose result is unspecified.
  const words = new Uint32Array(results.buffer, GUARD, (bytes - 2 * GUARD) / 4);
  if (words.every((word) => word === POISON * 0x01010101)) t.fail("the kernel writes no result");
  return results;
}
