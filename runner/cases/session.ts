import {
  type Context,
  type Device,
  type Kernel,
  type MemoryGauge,
  memoryGauge,
  openContext,
  type Program,
} from "../../ffi/mod.ts";
import { memoryBudget } from "./budget.ts";
import { calibrate } from "./calibrate.ts";
import type { Fixture } from "./fixture.ts";
import { hostHeadroom } from "./host_memory.ts";
import { createRandom } from "./random.ts";
import type { Json, Span } from "../../base/result.ts";
import type { Settings } from "./settings.ts";
import { Failure, Skip } from "./verdict.ts";

/** What a case has said of itself through its fixture. */
export interface Remarks {
  step: string;
  notes: string[];
  warnings: string[];
  details: Record<string, Json>;
  timeline?: Span[];
}

/** A fixture as the runner holds it. Disposing of it releases what the case made. */
export interface OpenFixture extends Fixture, AsyncDisposable {
  readonly remarks: Remarks;
}

/** How a fixture reaches beyond its case. */
export interface FixtureHooks {
  /** Hears of each step; a step without a name is only a sign of life. */
  onStep?(name?: string): void;
  /** Answers for `calibrate`, in order. It is filled as the case runs, and replayed if given again. */
  amounts?: number[];
  /** A bound on the memory budget. */
  ceiling?: number;
}

/** The reason to skip a case that builds a kernel. Only the embedded profile may lack a compiler. */
export function needsCompiler(device: Device): string | false {
  return device.embedded && !device.info("compilerAvailable") && "the device has no compiler";
}

/** The error that a chain of failed clean-ups began with. The later ones only follow from it. */
function firstError(error: unknown): unknown {
  return error instanceof SuppressedError ? firstError(error.suppressed) : error;
}

/**
 * One device, open in this process. Cases share the native context and compiled programs, since a
 * GPU takes longer to make those than to run most cases.
 */
export class Session implements Disposable {
  readonly #root: Context;
  readonly #programs = new Map<string, { program: Program; kernels: Map<string, Kernel> }>();

  readonly #gauge: MemoryGauge | undefined;

  constructor(device?: string) {
    this.#root = openContext(device);
    this.#gauge = memoryGauge(this.#root.device);
  }

  /** A fresh fixture for the case `id`. */
  open(
    id: string,
    settings: Settings,
    { onStep, amounts = [], ceiling }: FixtureHooks = {},
  ): OpenFixture {
    const { device } = this.#root;
    const shared = device.type !== "gpu" && device.type !== "accelerator" ||
      device.info("hostUnifiedMemory");
    const memory = memoryBudget(settings, {
      global: device.info("globalMemSize"),
      shared,
      hostFree: hostHeadroom(),
      deviceFree: this.#gauge?.read(),
      ceiling,
    });
    const context = this.#root.scope();
    const remarks: Remarks = { step: "set-up", notes: [], warnings: [], details: {} };
    const cleanups = new AsyncDisposableStack();
    cleanups.use(context);
    let calibrations = 0;

    const step = (name?: string): void => {
      // A timer that outlives its case must not keep the next one from timing out.
      if (context.released) return;
      remarks.step = name ?? remarks.step;
      onStep?.(name);
    };
    const timed = (work: () => void): number => {
      step();
      const start = performance.now();
      work();
      context.drain();
      return (performance.now() - start) / 1000;
    };
    return {
      device,
      context,
      queue: context.createQueue(),
      level: settings.level,
      memory,
      random: createRandom(settings.seed, id),
      remarks,
      step,
      kernel: (source, name, flags = "") => {
        const current = remarks.step;
        const kernel = this.#kernel(source, name, flags, () => step(`build ${name}`));
        if (remarks.step !== current) step(current);
        return kernel;
      },
      calibrate: (range, work) =>
        amounts[calibrations++] ??= calibrate(range, (amount) => timed(() => work(amount))),
      note: (text) => void remarks.notes.push(String(text)),
      warn: (text) => void remarks.warnings.push(String(text)),
      record: (details) => void Object.assign(remarks.details, JSON.parse(JSON.stringify(details))),
      timeline: (spans) => void (remarks.timeline = spans),
      defer: (cleanup) => cleanups.defer(async () => void await cleanup()),
      skip(reason): never {
        throw new Skip(reason);
      },
      fail(message, mismatches): never {
        throw new Failure(message, mismatches);
      },
      async [Symbol.asyncDispose](): Promise<void> {
        if (!context.released) cleanups.defer(() => context.drain());
        try {
          await cleanups.disposeAsync();
        } catch (error) {
          throw firstError(error);
        }
      },
    };
  }

  #kernel(source: string, name: string, flags: string, beforeBuild: () => void): Kernel {
    const key = `${flags}\0${source}`;
    if (!this.#programs.has(key)) {
      const lacking = needsCompiler(this.#root.device);
      if (lacking) throw new Skip(lacking);
      beforeBuild();
      this.#programs.set(key, { program: this.#root.build(source, { flags }), kernels: new Map() });
    }
    const { program, kernels } = this.#programs.get(key)!;
    if (kernels.get(name)?.released !== false) kernels.set(name, program.kernel(name));
    return kernels.get(name)!;
  }

  [Symbol.dispose](): void {
    this.#root.release();
  }
}
