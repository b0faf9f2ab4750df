/** One variant alone, on one vector of inputs. */
import { bytesOf, type Reproducer, type ReproducerCheck } from "../../../runner/mod.ts";
import { POISON } from "../checks/buffers.ts";
import { allowedBits, describeExpectation } from "../numbers/accuracy.ts";
import { paddedWidth } from "../numbers/types.ts";
import { buildFlags } from "./batches.ts";
import { Columns, GUARD, type Tuple } from "./columns.ts";
import type { Judge } from "./judge.ts";
import { KERNEL, printKernel, SLOT_BYTES } from "./kernel.ts";
import type { Variant } from "./variants.ts";

/** The fewest tuples that keep every column aligned for a variant's vectors. */
function countFor({ overload: { inputs, outputs }, tuplesPerItem }: Variant): number {
  const sizes = [...inputs, ...outputs].map(({ type, lanes }) => type.bytes * lanes);
  const ratio = Math.max(...sizes) / Math.min(...sizes);
  return paddedWidth(tuplesPerItem) * 2 ** Math.ceil(Math.log2(ratio));
}

/** A reproducer that checks tuple number `index`, in the vector that it failed in. */
export function makeReproducer(
  judge: Judge,
  variant: Variant,
  tuples: readonly Tuple[],
  index: number,
  batch: string = printKernel([variant]),
): Reproducer {
  const { inputs, outputs } = variant.overload;
  const lane = index % variant.tuplesPerItem;
  const vector = tuples.slice(index - lane, index - lane + variant.tuplesPerItem);
  const count = countFor(variant);
  const results = new Columns(outputs, count, GUARD);
  const alternatives = judge.alternatives(tuples[index]);
  const checks = results.cells.map((cell, n): ReproducerCheck => ({
    what: judge.describeInputs(tuples[index]) + judge.describeOutput(n),
    argument: 1,
    offset: results.offsetOf(lane, cell),
    size: cell.type.bytes,
    expected: describeExpectation(alternatives[0][n], cell.type),
    allowed: alternatives.flatMap((expected) => allowedBits(expected[n], cell.type))
      .map(([low, high]) => [`0x${low.toString(16)}`, `0x${high.toString(16)}`]),
  }));
  return {
    source: printKernel([variant]),
    kernel: KERNEL,
    flags: buildFlags(variant),
    args: [
      { buffer: bytesOf(new Columns(inputs, count).encode(vector)) },
      { buffer: Array(results.bytes).fill(POISON) },
      { buffer: Array(SLOT_BYTES).fill(POISON) },
      { local: SLOT_BYTES },
      ...[count, 1, 0].map((value) => ({ value })),
    ],
    items: 1,
    checks,
    batch,
  };
}
