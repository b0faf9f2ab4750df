import type { Accuracy, Chart, Json, Level, Mismatch, Span } from "../../base/result.ts";
import type { Context, Device, Kernel, Queue } from "../../ffi/mod.ts";
import type { MemoryBudget } from "../memory/budget.ts";
import type { Random } from "./random.ts";

/** The range and the aim of {@linkcode Fixture.calibrate}. */
export interface Calibration {
  /** The first amount to try, and the answer on a device that is too slow for it. */
  least: number;
  /** The largest amount. */
  most: number;
  /** How long the work may take. */
  seconds: number;
}

/** What a case works with. Each case gets a fresh one, and all that it makes is released after it. */
export interface Fixture {
  /** The device under test. */
  readonly device: Device;
  /** The case's own scope of a context. */
  readonly context: Context;
  /** An in-order queue. */
  readonly queue: Queue;
  /** How thorough to be. */
  readonly level: Level;
  /** Whether to take every variant, rather than a few that the seed decides. */
  readonly wide: boolean;
  /** The run's seed. */
  readonly seed: number;
  /** How much memory to use. */
  readonly memory: MemoryBudget;
  /** The case's random stream. */
  readonly random: Random;
  /** A kernel of OpenCL C or of a SPIR-V module, which is built once for all cases. Do not release it. */
  kernel(source: string | Uint32Array, name: string, flags?: string): Kernel;
  /** Doubles an amount of work for as long as `work` stays within the time, and returns the amount. */
  calibrate(range: Calibration, work: (amount: number) => void): number;
  /**
   * Names the next step, which a crash then reports. Without a name it is a heartbeat. Either
   * resets the timeout.
   */
  step(name?: string): void;
  /** Adds a remark to a passing result. */
  note(text: string): void;
  /** Adds a warning to the result. */
  warn(text: string): void;
  /** Adds to the result's `details`. */
  record(details: Record<string, Json>): void;
  /**
   * Reports an error that is within its limit. The result keeps the error that comes closest to its
   * limit.
   */
  accuracy(error: Accuracy): void;
  /** Adds a chart to the result, for the page. */
  chart(chart: Chart): void;
  /** Gives the result a timeline. */
  timeline(spans: Span[]): void;
  /** Runs `cleanup` after the case, when its queues are idle. A promise that it returns is awaited. */
  defer(cleanup: () => unknown): void;
  /** Ends the case as a skip. Name what the device lacks. */
  skip(reason: string): never;
  /** Ends the case as a failure, with examples of wrong values. */
  fail(message: string, mismatches?: Mismatch[]): never;
}
