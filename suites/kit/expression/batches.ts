/** Which variants are compiled together, and how. */
import type { Kernel } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { Batches } from "../device/batches.ts";
import { groupSizeWithLocalMemory } from "../device/launch_sizes.ts";
import { tupleCells } from "./columns.ts";
import { KERNEL, printKernel, SLOT_BYTES } from "./kernel.ts";
import { buildModule } from "./spirv_kernel.ts";
import type { Variant } from "./variants.ts";

/** The largest batch. Compile time grows faster than the size of a kernel. */
const MOST_COMPILE_COST = 160;

/** A variant costs 1, or more if it has whole vectors whose lanes may all depend on each other. */
const compileCost = ({ overload }: Variant): number =>
  Math.ceil(tupleCells(overload.inputs).length / 4);

/** A variant's place in a compiled kernel. */
export interface Arm {
  kernel: Kernel;
  number: number;
  /** The size of the kernel's work-groups. */
  local: number;
}

/** The compiler's options. Wide vectors draw warnings on a CPU, which would bury a crash's output. */
const buildFlags = ({ overload }: Variant): string => `-w ${overload.flags}`.trim();

/**
 * Variants are batched only with those of the same key. Forms that differ only in their address
 * space repeat the same code, which takes rusticl minutes to compile.
 */
const batchKey = (variant: Variant): string =>
  `${buildFlags(variant)} ${variant.space ?? "private"}`;

/** The variants of `scope` that go into one kernel with `variant`. */
function batchContaining(variant: Variant, scope: readonly Variant[]): Variant[] {
  const alike = scope.filter((each) => batchKey(each) === batchKey(variant));
  const weight = alike.reduce((sum, each) => sum + compileCost(each), 0);
  const size = Math.ceil(alike.length / Math.ceil(weight / MOST_COMPILE_COST));
  const first = Math.floor(alike.findIndex(({ id }) => id === variant.id) / size) * size;
  return alike.slice(first, first + size);
}

/** `uint` arguments, as a kernel takes them even if its driver has not kept the parameters' types. */
export const asWords = (...values: number[]): Uint32Array[] =>
  values.map((value) => Uint32Array.of(value));

function compile(t: Fixture, variants: readonly Variant[]): Arm[] {
  const [{ overload: { row, flags } }] = variants;
  const kernel = row.spirv
    ? t.kernel(buildModule(variants, t.device.info("addressBits")), KERNEL, flags)
    : t.kernel(printKernel(variants), KERNEL, buildFlags(variants[0]));
  const local = groupSizeWithLocalMemory(t, kernel, SLOT_BYTES);
  // PoCL finishes compiling at the first launch, so one without any work belongs to the build.
  using unused = t.context.createBuffer(SLOT_BYTES);
  const args = [unused, unused, unused, { local: SLOT_BYTES }, ...asWords(0, 0, 0)];
  t.queue.run(kernel, args, { global: local, local });
  t.queue.drain();
  return variants.map((_, number) => ({ kernel, number, local }));
}

/** The kernels of one case's variants. */
export type VariantBatches = Batches<Variant, Arm>;

/** `shared` has the variants of all the cases that are compiled with this one, if there are any. */
export function batchVariants(
  t: Fixture,
  own: readonly Variant[],
  shared?: readonly Variant[],
): VariantBatches {
  return new Batches(t, {
    own,
    shared,
    batchFor: batchContaining,
    compile: (some) => compile(t, some),
  });
}
