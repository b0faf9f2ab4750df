/** Compiling variants together, and apart where a batch cannot be built. */
import { BuildError, type Kernel } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { groupSize, powerOfTwo } from "../device/launch_sizes.ts";
import { limit } from "../device/limits.ts";
import { cellsOf } from "./columns.ts";
import { KERNEL, SLOT_BYTES, sourceOf } from "./kernel.ts";
import type { Variant } from "./variants.ts";

/** A compiler's time grows faster than the size of a kernel. */
const MOST_WEIGHT = 160;

/** A variant counts for 1, unless it has whole vectors whose lanes may all depend on each other. */
const weightOf = ({ overload }: Variant): number => Math.ceil(cellsOf(overload.inputs).length / 4);

/** A variant's place in a compiled kernel. */
export interface Arm {
  kernel: Kernel;
  number: number;
  /** The size of the kernel's work-groups. */
  local: number;
  source: string;
}

/** The compiler's options. Wide vectors draw warnings on a CPU, which would bury a crash's output. */
export const flagsOf = ({ overload }: Variant): string => `-w ${overload.flags}`.trim();

/** Forms that differ only in an address space repeat the same code, which takes rusticl minutes. */
const kindOf = (variant: Variant): string => `${flagsOf(variant)} ${variant.space ?? "private"}`;

/** The variants of `scope` that go into one kernel with `variant`. */
function batchOf(variant: Variant, scope: readonly Variant[]): Variant[] {
  const alike = scope.filter((each) => kindOf(each) === kindOf(variant));
  const weight = alike.reduce((sum, each) => sum + weightOf(each), 0);
  const size = Math.ceil(alike.length / Math.ceil(weight / MOST_WEIGHT));
  const first = Math.floor(alike.findIndex(({ id }) => id === variant.id) / size) * size;
  return alike.slice(first, first + size);
}

/** The kernels of one case. */
export class Batches {
  /** A batch of the case's own that did not build. */
  #failed: { variants: readonly Variant[]; error: BuildError } | undefined;
  readonly #t: Fixture;
  /** What may be compiled together, the largest first. */
  readonly #scopes: { shared: boolean; variants: readonly Variant[] }[];
  readonly #arms = new Map<string, Arm>();

  /** `shared` has the variants of all the cases that are compiled with this one, if there are any. */
  constructor(t: Fixture, own: readonly Variant[], shared?: readonly Variant[]) {
    this.#t = t;
    this.#scopes = [
      ...shared ? [{ shared: true, variants: shared }] : [],
      { shared: false, variants: own },
    ].slice(t.batchCrashes);
  }

  /** The error of a batch whose variants have all been built alone, so that none of them is its cause. */
  get unexplained(): BuildError | undefined {
    const { variants = [], error } = this.#failed ?? {};
    return variants.every(({ id }) => this.#arms.has(id)) ? error : undefined;
  }

  /** Compiles a variant, with as many others as can be. Throws if it does not build alone. */
  armOf(variant: Variant): Arm {
    while (!this.#arms.has(variant.id)) {
      const [scope] = this.#scopes;
      if (scope) this.#buildBatch(batchOf(variant, scope.variants), scope.shared);
      else this.#build([variant]);
    }
    return this.#arms.get(variant.id)!;
  }

  /** Builds variants together. If that fails, later ones are built in a smaller scope. */
  #buildBatch(variants: readonly Variant[], shared: boolean): void {
    try {
      this.#t.buildBatch(shared, () => this.#build(variants));
    } catch (error) {
      if (!(error instanceof BuildError)) throw error;
      if (!shared) this.#failed = { variants, error };
      this.#scopes.shift();
    }
  }

  #build(variants: readonly Variant[]): void {
    const t = this.#t;
    const source = sourceOf(variants);
    const kernel = t.kernel(source, KERNEL, flagsOf(variants[0]));
    const room = powerOfTwo(Math.max(1, limit(t, "localMemSize") / SLOT_BYTES - 1));
    const local = Math.min(groupSize(t, kernel), room);
    // PoCL finishes compiling at the first launch, so one without any work belongs to the build.
    using unused = t.context.createBuffer(SLOT_BYTES);
    const args = [unused, unused, unused, { local: SLOT_BYTES }, 0, 0, 0];
    t.queue.run(kernel, args, { global: local, local });
    t.queue.drain();
    variants.forEach(({ id }, number) => this.#arms.set(id, { kernel, number, local, source }));
  }
}
