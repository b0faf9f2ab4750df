import { BuildError, type Context, type Kernel, type Program } from "../../ffi/mod.ts";

/** Programs that outlive their case. A compiled program can hold many megabytes. */
const MOST_KEPT = 16;

/** Compiled programs, shared by the cases of one worker. */
export class ProgramCache {
  readonly #context: Context;
  /** The most recently used last. */
  readonly #programs = new Map<string, { program: Program; kernels: Map<string, Kernel> }>();
  /** The latest refusal. The subcases that share its source need not wait for it again. */
  #refused?: { key: string; error: BuildError };

  constructor(context: Context) {
    this.#context = context;
  }

  /** A kernel of `source`. `beforeBuild` is called if that has to be compiled first. */
  kernel(
    source: string | Uint32Array,
    name: string,
    flags: string,
    beforeBuild: () => void,
  ): Kernel {
    const key = `${flags}\0${source}`;
    let entry = this.#programs.get(key);
    if (!entry) {
      if (this.#refused?.key === key) throw this.#refused.error;
      beforeBuild();
      try {
        const program = typeof source === "string"
          ? this.#context.build(source, { flags })
          : this.#context.buildSpirv(source, { flags });
        entry = { program, kernels: new Map() };
      } catch (error) {
        if (error instanceof BuildError) this.#refused = { key, error };
        throw error;
      }
    }
    this.#programs.delete(key);
    this.#programs.set(key, entry);
    const { program, kernels } = entry;
    if (kernels.get(name)?.released !== false) kernels.set(name, program.kernel(name));
    return kernels.get(name)!;
  }

  /**
   * Releases every kernel, so that no case finds the arguments that another has set, and all programs but the
   * most recently used. Call it between cases, when none is in use.
   */
  trim(): void {
    this.#refused = undefined;
    for (const { kernels } of this.#programs.values()) {
      kernels.forEach((kernel) => kernel.release());
    }
    for (const [key, { program }] of [...this.#programs].slice(0, -MOST_KEPT)) {
      this.#programs.delete(key);
      program.release();
    }
  }
}
