/** All that the judge can consult: clang, Oclgrind, and the workers of every device on the machine. */
import { InputError } from "../../base/input.ts";
import type { Report } from "../../report/stored/report.ts";
import type { Target } from "../../runner/drivers/discovery.ts";
import { findOclgrind, OCLGRIND } from "../../runner/drivers/oclgrind.ts";
import { parseDuration } from "../../runner/planning/duration.ts";
import { type Installation, requireWorkers } from "../../runner/installation.ts";
import type { JobOptions } from "../../runner/planning/job.ts";
import { type Observer, type OpenRun, openRun } from "../../runner/runs/run_cases.ts";
import { DESCRIBE, type DeviceTraits, judgeCases } from "./cases.ts";
import { findClang } from "./front_end/clang.ts";
import { FrontEnd } from "./front_end/mod.ts";
import { Oclgrind } from "./simulation/oclgrind.ts";
import { type Answer, ask } from "./workers.ts";

/** How a lab is set up. */
export interface LabOptions extends JobOptions {
  /** How far a float may be off, as a fraction. */
  tolerance?: number;
  /** The time for which Oclgrind may run one launch. */
  duration?: number | string;
  /** The time for reducing each launch on which a driver is at fault. */
  reduce?: number | string;
}

const DEFAULT_DURATION = 20;

/** The limits that options give. Throws an {@linkcode InputError} if one is wrong. */
export function checkLabOptions(
  { duration = DEFAULT_DURATION, reduce, tolerance }: LabOptions,
): Pick<Lab, "tolerance" | "secondsToSimulate" | "secondsToReduce"> {
  if (tolerance !== undefined && !(tolerance >= 0 && tolerance < 1)) {
    throw new InputError(`--tolerance is a fraction from 0 to below 1, not ${tolerance}`);
  }
  const secondsToReduce = reduce === undefined ? undefined : parseDuration(reduce);
  return { tolerance, secondsToSimulate: parseDuration(duration), secondsToReduce };
}

/** It lives for a whole command, so that workers and what they have built serve many launches. */
export class Lab implements AsyncDisposable {
  readonly run: OpenRun;
  readonly oclgrind: Oclgrind | undefined;
  readonly observer: Observer;
  readonly tolerance: number | undefined;
  readonly secondsToSimulate: number;
  readonly secondsToReduce: number | undefined;
  /** The devices that the user has selected. */
  readonly devices: readonly Target[];
  readonly #clang = findClang();
  readonly #traits = new Map<Target, Promise<Answer<DeviceTraits>>>();
  readonly #frontEnds = new Map<string, FrontEnd>();
  readonly #resources: AsyncDisposableStack;

  private constructor(
    parts: Pick<
      Lab,
      "run" | "oclgrind" | "observer" | "tolerance" | "secondsToSimulate" | "secondsToReduce"
    >,
    resources: AsyncDisposableStack,
  ) {
    this.run = parts.run;
    this.oclgrind = parts.oclgrind;
    this.observer = parts.observer;
    this.tolerance = parts.tolerance;
    this.secondsToSimulate = parts.secondsToSimulate;
    this.secondsToReduce = parts.secondsToReduce;
    this.devices = [...new Set(parts.run.tasks.map(({ target }) => target))];
    this.#resources = resources;
  }

  /** Without `repro`, reproducers go into a new temporary folder, which is removed if it stays empty. */
  static async open(
    installation: Installation,
    job: LabOptions,
    observer: Observer,
  ): Promise<Lab> {
    const limits = checkLabOptions(job);
    requireWorkers();
    await using resources = new AsyncDisposableStack();
    const repro = job.repro ?? resources.adopt(
      Deno.makeTempDirSync({ prefix: "clbench-reproducers-" }),
      (folder) => void (Deno.readDirSync(folder).next().done && Deno.removeSync(folder)),
    );
    const library = findOclgrind();
    const oclgrind = library
      ? resources.use(new Oclgrind(installation, library, job.signal))
      : undefined;
    const run = resources.use(
      await openRun(installation, { builtIn: [judgeCases], ...job, repro }, observer),
    );
    return new Lab(
      { run, oclgrind, observer, ...limits },
      resources.move(),
    );
  }

  get seed(): number {
    return this.run.context.supervision.settings.seed;
  }

  get signal(): AbortSignal {
    return this.run.context.supervision.signal;
  }

  /** One device of each other driver on the machine, whether it is selected or not. Oclgrind is a witness of its own. */
  witnessesFor({ identity }: Target): Target[] {
    const byPlatform = Map.groupBy(
      [...this.devices, ...this.run.targets],
      (each) => each.identity.platform,
    );
    return [...byPlatform].filter(([name]) => name !== identity.platform && name !== OCLGRIND)
      .map(([, [first]]) => first);
  }

  traitsOf(target: Target): Promise<Answer<DeviceTraits>> {
    if (!this.#traits.has(target)) {
      this.#traits.set(target, ask(this.run, target, DESCRIBE, undefined));
    }
    return this.#traits.get(target)!;
  }

  /** Clang for a device's dialect, if it is installed. Devices with the same dialect get the same object. */
  frontEndFor({ dialect }: DeviceTraits): FrontEnd | undefined {
    const key = JSON.stringify(dialect);
    if (this.#clang && !this.#frontEnds.has(key)) {
      this.#frontEnds.set(key, new FrontEnd(this.#clang, dialect));
    }
    return this.#frontEnds.get(key);
  }

  /** Ends the workers, and returns the report. */
  async finish(): Promise<Report> {
    await this.run.finish();
    return this.run.report;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#resources.disposeAsync();
  }
}
