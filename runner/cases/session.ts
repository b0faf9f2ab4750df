import { formatBytes } from "../../base/format.ts";
import {
  type Context,
  type Device,
  type MemoryGauge,
  memoryGauge,
  OpenCLError,
  openContext,
} from "../../ffi/mod.ts";
import { memoryBudget, type Supply } from "../memory/budget.ts";
import { hostHeadroom } from "../memory/host_memory.ts";
import type { DriverBug } from "./known_bugs.ts";
import { type CaseState, type OpenFixture, openFixture } from "./open_fixture.ts";
import { ProgramCache } from "./programs.ts";
import { createRandom } from "./random.ts";
import type { Settings } from "./settings.ts";

/** What differs from one attempt at a case to the next. */
export type AttemptOptions =
  & Pick<Supply, "ceiling" | "workers">
  & Partial<
    Pick<
      CaseState,
      | "amounts"
      | "memory"
      | "crashedSteps"
      | "stepResults"
      | "prefersSmall"
      | "input"
      | "onProgress"
    >
  >;

/**
 * One device, open in this process. Cases share the native context and compiled programs, since a
 * GPU takes longer to make those than to run most cases.
 */
export class Session implements Disposable {
  readonly #root: Context;
  readonly #programs: ProgramCache;
  readonly #gauge: MemoryGauge | undefined;
  readonly #knownBugs: readonly DriverBug[];
  #keepsBuffer = false;

  constructor(
    device?: string | readonly Device[],
    findBugs: (device: Device) => readonly DriverBug[] = () => [],
  ) {
    this.#root = openContext(device);
    this.#knownBugs = findBugs(this.#root.device);
    this.#programs = new ProgramCache(this.#root);
    this.#gauge = memoryGauge(this.#root.device);
  }

  /** A fresh fixture for the case `id`. */
  open(id: string, settings: Settings, options: AttemptOptions = {}): OpenFixture {
    const { ceiling, workers, amounts = [], crashedSteps = [], prefersSmall = false, onProgress } =
      options;
    const { device } = this.#root;
    this.#programs.trim();
    const memory = options.memory ?? memoryBudget(settings, {
      global: device.info("globalMemSize"),
      shared: !/^(gpu|accelerator)$/.test(device.type) || device.info("hostUnifiedMemory"),
      hostFree: hostHeadroom(),
      deviceFree: this.#gauge?.read(),
      ceiling,
      workers,
    });
    if ((workers ?? 1) > 1 && device.type === "gpu") this.#keepBuffer();
    const context = this.#root.scope();
    const t = openFixture(
      {
        id,
        knownBugs: this.#knownBugs,
        context,
        queue: context.createQueue(),
        level: settings.level,
        memory,
        programs: this.#programs,
        remarks: { step: "set-up", notes: [], warnings: [], details: {} },
        wide: settings.wide,
        seed: settings.seed,
        crashedSteps,
        stepResults: options.stepResults ?? {},
        prefersSmall,
        input: options.input,
        amounts,
        onProgress,
      },
      context,
      createRandom(settings.seed, id),
    );
    t.step("set-up");
    if (ceiling) {
      t.warn(`the device was short of memory, so the budget was cut to ${formatBytes(ceiling)}`);
    }
    return t;
  }

  /** Builds a program as a case would, and releases it. A driver that has a cache on disk keeps it there. */
  prebuild(source: string): void {
    this.#root.build(source).release();
  }

  /**
   * A GPU's driver suballocates small buffers from a block, and frees the block with the last of
   * them, under a lock that all workers share. Keeping one buffer alive saves each subcase from
   * waiting for that lock.
   */
  #keepBuffer(): void {
    if (this.#keepsBuffer) return;
    this.#keepsBuffer = true;
    try {
      using queue = this.#root.createQueue();
      queue.fill(this.#root.createBuffer(4096), Uint32Array.of(0));
    } catch (error) {
      // The cases that make these calls will report the fault.
      if (!(error instanceof OpenCLError)) throw error;
    }
  }

  [Symbol.dispose](): void {
    this.#root.release();
  }
}
