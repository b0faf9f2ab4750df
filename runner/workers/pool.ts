/** The live workers of a run. Starting one takes up to a second, so each is used for as long as it can be. */
import type { Target } from "../drivers/discovery.ts";
import { Crowd } from "./crowd.ts";
import type { SuiteModule } from "./modules.ts";
import { type WorkerOptions, WorkerProcess } from "./process.ts";

/** A worker, and what it has been started for. */
export interface Worker {
  process: WorkerProcess;
  target: Target;
  module?: SuiteModule;
  /** The ids of the last few cases that it has run, the oldest first. */
  history: readonly string[];
}

/** The length of a worker's history, which the message of an intermittent failure names. */
const HISTORY = 3;

/** Hands out workers, and keeps those that are given back. */
export class WorkerPool implements AsyncDisposable {
  /** How the command of `--wrap` has failed, for workers that ended in good order. */
  readonly wrapperFailures: Set<string> = new Set();
  /** The busy workers. Idle ones end when one of these is overdue, since it may wait for what they hold. */
  readonly crowd: Crowd = new Crowd(() => void this.keepOnly());
  readonly #launch: WorkerOptions;
  readonly #live = new Set<Worker>();
  readonly #idle = new Set<Worker>();
  readonly #stuck = new Set<Target>();
  #spare: WorkerProcess | undefined;

  /** `spare` has all drivers loaded and no device open. */
  constructor(launch: WorkerOptions, spare?: WorkerProcess) {
    this.#launch = launch;
    this.#spare = spare;
  }

  /** Whether a worker on this device could not be killed, so that no other should open it. */
  isStuck(target: Target): boolean {
    return this.#stuck.has(target);
  }

  /** A worker for the caller alone. Idle ones make way, so that at most `most` are alive. */
  async take(
    target: Target,
    module: SuiteModule | undefined,
    most: number,
    mustBeFresh: boolean = false,
  ): Promise<Worker> {
    const idle = [...this.#idle];
    const fitting = idle.find((each) => each.target === target && each.module === module);
    if (fitting && !mustBeFresh && this.#idle.delete(fitting)) return fitting;
    const other = idle.find((each) => each.target === target) ??
      (this.#live.size >= most && idle[0]);
    if (other) await this.retire(other);

    const worker = {
      process: this.#processFor(target, module, mustBeFresh),
      target,
      module,
      history: [],
    };
    this.#live.add(worker);
    return worker;
  }

  #processFor(
    target: Target,
    module: SuiteModule | undefined,
    mustBeFresh: boolean,
  ): WorkerProcess {
    const spare = this.#spare;
    if (spare && !mustBeFresh && !module && !target.env) {
      this.#spare = undefined;
      return spare;
    }
    const options = this.optionsFor(target);
    // Oclgrind looks for races only on request, and a user's kernels are where they are to be found.
    const env = module
      ? { OCLGRIND_DATA_RACES: Deno.env.get("OCLGRIND_DATA_RACES") ?? "1", ...options.env }
      : options.env;
    return new WorkerProcess({ ...options, env, flags: module?.flags });
  }

  /** How a process is started so that it finds a device. */
  optionsFor(target: Target): WorkerOptions {
    return { ...this.#launch, env: { ...this.#launch.env, ...target.env } };
  }

  /** Keeps a worker for another case, after it has run the case `id`. */
  giveBack(worker: Worker, id: string): void {
    worker.history = [...worker.history, id].slice(-HISTORY);
    this.#idle.add(worker);
  }

  /** Ends a worker. */
  async retire(worker: Worker): Promise<void> {
    this.#idle.delete(worker);
    this.#live.delete(worker);
    if (!await worker.process.stop()) this.#stuck.add(worker.target);
    const { wrapperFailure } = worker.process;
    if (wrapperFailure) this.wrapperFailures.add(wrapperFailure);
  }

  /**
   * Ends every idle worker but one on `target`, since even an idle one holds memory. If several on `target`
   * end, each first builds one of `sources`. The case that needs it will report any failure of that.
   */
  async keepOnly(target?: Target, sources: readonly string[] = []): Promise<void> {
    const [kept, ...surplus] = [...this.#idle].filter((each) => each.target === target);
    const ending = [...this.#idle].filter((each) => each !== kept);
    await Promise.all(ending.map(async (worker) => {
      const source = surplus.length > 1 && sources[surplus.indexOf(worker)];
      if (source) await worker.process.ask("prebuild", { source });
      await this.retire(worker);
    }));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.#live].map((worker) => this.retire(worker)));
  }
}
