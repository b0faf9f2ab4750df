/** Running one variant into poisoned memory. */
import type { Buffer } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { POISON } from "../buffers.ts";
import { stridingShape } from "../tally.ts";
import type { Arm } from "./batches.ts";
import { Columns, GUARD } from "./columns.ts";
import { SLOT_BYTES } from "./kernel.ts";
import type { Variant } from "./variants.ts";

/** Enqueues a variant on `count` tuples. */
export function launch(
  t: Fixture,
  variant: Variant,
  { kernel, number, local }: Arm,
  input: Buffer,
  output: Buffer,
  count: number,
): void {
  const { overload: { outputs }, space, tuplesPerItem, width } = variant;
  const items = count / tuplesPerItem;
  // A vector of three takes the room of four.
  const slotBytes = space && outputs[1].type.bytes * (width === 3 ? 4 : width);
  using globalSlots = space === "global" ? t.context.createBuffer(items * slotBytes!) : undefined;
  const localSlots = { local: SLOT_BYTES * (space === "local" ? local : 1) };
  const size = new Columns(outputs, count, GUARD).bytes;
  t.queue.fill(output, new Uint8Array(16).fill(POISON), { size });
  const args = [input, output, globalSlots ?? output, localSlots, count, items, number];
  t.queue.run(kernel, args, stridingShape(t, items, local));
  if (globalSlots) t.queue.drain();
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
  launch(t, variant, arm, input, output, count);
  const results = t.queue.read(output, new Uint8Array(bytes));

  for (const end of [...starts, bytes]) {
    if (results.subarray(end - GUARD, end).every((byte) => byte === POISON)) continue;
    t.fail("it writes outside its results");
  }
  // This also covers a function that may return anything.
  const words = new Uint32Array(results.buffer, GUARD, (bytes - 2 * GUARD) / 4);
  if (words.every((word) => word === POISON * 0x01010101)) t.fail("it writes no result");
  return results;
}
