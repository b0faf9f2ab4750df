/** The parent's handle on Oclgrind: a worker of its own, and the log that it writes. */
import { type DeviceIdentity, NoDeviceError } from "../../../ffi/mod.ts";
import { isolate } from "../../../runner/drivers/icd.ts";
import type { Installation } from "../../../runner/installation.ts";
import { type OpenRun, openRun } from "../../../runner/runs/run_cases.ts";
import { BUILD, type BuildRequest, judgeCases } from "../cases.ts";
import { ask } from "../workers.ts";
import { LONGEST_BUILD, SIMULATE, type SimulationOutput, type SimulationRequest } from "./case.ts";
import { type Fault, faultsIn } from "./faults.ts";

/** What Oclgrind looks for in a run, beside invalid accesses and divergent barriers. */
export type Detector = "races" | "sameValueRaces";

/** One run, as the judge asks for it. */
export interface SimulationOrder extends Omit<SimulationRequest, "environment" | "library"> {
  detectors: readonly Detector[];
  /** The groups run one after another. */
  isSerial: boolean;
}

/** How a run has ended. Faults that came before a problem are kept. */
export type Simulated =
  & { faults: Fault[] }
  & ({ problem: string } | { problem?: undefined } & SimulationOutput);

/** Oclgrind logs this many errors in the life of a process. It goes on formatting the others, which is slow. */
const MOST_ERRORS = 1000;
const POLL_MILLISECONDS = 200;

const countErrors = (log: string): number => log.match(/^\tKernel:/gm)?.length ?? 0;

/** Runs one simulation at a time. */
export class Oclgrind implements AsyncDisposable {
  /** Set once it has loaded. */
  identity: DeviceIdentity | undefined;
  readonly #open: (signal: AbortSignal) => Promise<OpenRun>;
  readonly #library: string;
  readonly #log: string;
  readonly #cleanup = new AsyncDisposableStack();
  #worker: { run: Promise<OpenRun | undefined>; stop: AbortController; errors: number };

  /** Starts its worker. */
  constructor(
    installation: Installation,
    library: string,
    signal?: AbortSignal,
  ) {
    this.#library = library;
    using files = new DisposableStack();
    this.#log = files.adopt(Deno.makeTempFileSync({ prefix: "clbench-" }), Deno.removeSync);
    const env = {
      ...files.use(isolate({ source: "oclgrind", library })).env,
      CLBENCH_LIBRARY: undefined,
      OCLGRIND_LOG: this.#log,
      OCLGRIND_MAX_ERRORS: String(MOST_ERRORS),
      OCLGRIND_GLOBAL_MEM_SIZE: String(2 ** 32 - 1),
      OCLGRIND_CONSTANT_MEM_SIZE: String(2 ** 30),
      OCLGRIND_LOCAL_MEM_SIZE: String(2 ** 22),
      OCLGRIND_MAX_WGSIZE: String(2 ** 13),
    };
    this.#open = (stop) =>
      openRun(installation, {
        ...{ builtIn: [judgeCases], patterns: [SIMULATE.caseId], device: "all", env, timeout: 0 },
        signal: AbortSignal.any([stop, ...signal ? [signal] : []]),
      }, {});
    this.#cleanup.use(files.move());
    this.#worker = this.#start();
    this.#cleanup.defer(() => this.#stop());
  }

  #start(): { run: Promise<OpenRun | undefined>; stop: AbortController; errors: number } {
    const stop = new AbortController();
    const run = this.#open(stop.signal).catch((error) => {
      if (!(error instanceof NoDeviceError)) throw error;
      return undefined;
    });
    return { run, stop, errors: 0 };
  }

  async #stop(): Promise<void> {
    await (await this.#worker.run)?.[Symbol.asyncDispose]();
  }

  /** Throws if the disk is full, since Oclgrind then drops its reports silently. */
  #readLog(): string {
    Deno.writeTextFileSync(this.#log, "\n", { append: true });
    return Deno.readTextFileSync(this.#log);
  }

  /** Whether it builds a program as it is given. */
  async builds(request: BuildRequest): Promise<boolean> {
    const run = await this.#worker.run;
    const [target] = run?.targets ?? [];
    return !!run && !!target &&
      !(await ask(run, target, BUILD, { ...request, timeout: LONGEST_BUILD })).problem;
  }

  async simulate({ detectors, isSerial, ...order }: SimulationOrder): Promise<Simulated> {
    const worker = this.#worker;
    const run = await worker.run;
    const [target] = run?.targets ?? [];
    if (!run || !target) return { faults: [], problem: "it does not load" };
    this.identity = target.identity;

    const flag = (isSet: boolean): string => isSet ? "1" : "";
    const environment = {
      OCLGRIND_DATA_RACES: flag(detectors.includes("races")),
      OCLGRIND_UNIFORM_WRITES: flag(detectors.includes("sameValueRaces")),
      OCLGRIND_UNINITIALIZED: "",
      OCLGRIND_NUM_THREADS: flag(isSerial),
      OCLGRIND_QUICK: "",
      OCLGRIND_BUILD_OPTIONS: "",
    };
    Deno.truncateSync(this.#log);
    const watch = setInterval(() => {
      const errors = countErrors(Deno.readTextFileSync(this.#log));
      if (worker.errors + errors >= MOST_ERRORS) worker.stop.abort();
    }, POLL_MILLISECONDS);
    const request = { ...order, environment, library: this.#library };
    const answer = await ask(run, target, SIMULATE, request).finally(() => clearInterval(watch));

    const log = this.#readLog();
    worker.errors += countErrors(log);
    if (worker.errors > MOST_ERRORS / 2) {
      await this.#stop();
      this.#worker = this.#start();
    }
    const faults = faultsIn(log, order.launch);
    const fatal = `${log}${answer.problem?.output ?? ""}`.match(/FATAL ERROR.*\n\s*(.*)/)?.[1];
    if (fatal) return { faults, problem: fatal };
    if (!answer.problem) return { faults, ...answer.output };
    const { outcome, message = "", failure } = answer.problem;
    const problem = outcome === "timeout"
      ? "it takes too long; --duration gives it more time"
      : failure?.example ?? message.split("\n")[0];
    return { faults, problem };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#cleanup.disposeAsync();
  }
}
