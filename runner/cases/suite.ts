/** Declaring cases. A declaration is plain data and functions; nothing here touches a driver. */
import { checkDeclaration, checkOptions } from "../../base/options.ts";
import { checkPath } from "../../base/patterns.ts";
import type { Metric } from "../../base/result.ts";
import type { Device } from "../../ffi/mod.ts";
import type { Fixture } from "./fixture.ts";

/** A value, or a promise of it. */
export type Awaitable<T> = T | Promise<T>;

/**
 * One operation to time. Give `bytes`, `operations` or `calls`. With both `bytes` and `operations`, it
 * also gets its time in milliseconds, and a place on the chart of `compute/roofline`.
 */
export interface Workload {
  /** The figure's name. Default: `throughput` or `latency`. */
  name?: string;
  /** Bytes that one `run` moves. The figure is in GB/s. */
  bytes?: number;
  /** Arithmetic operations in one `run`. The figure is in Gop/s. */
  operations?: number;
  /** Calls in one `run`. The figure is the µs that each takes. */
  calls?: number;
  /** The size that the figure depends on, in words. Default: `bytes`, if given. */
  size?: string;
  /** How far the figure may move between runs, as a fraction, for `compare` to take as noise. */
  drift?: number;
  /** Its coordinates, if it is one point of a curve or a grid. */
  at?: Record<string, number | string>;
  /**
   * With `"device"`, `run` returns the events of its commands, from a profiling queue, and the time is
   * from the first one's start to the last one's end. The host's clock stands in if the driver's is wrong.
   */
  clock?: "host" | "device";
  /** Before each run, untimed: remove what the last run left, so that it cannot pass for new. */
  reset?(): unknown;
  /** Enqueues the work. The clock stops when every queue of the case is confirmed idle. */
  run(): unknown;
  /**
   * For a `run` that blocks: whether the final word of the data now holds its expected value. If
   * so, the clock stops at once, which saves the 0.1 ms that confirming the end with an event can
   * cost.
   */
  hasArrived?(): boolean;
  /** After each run, untimed: throw, or return false, unless the work was complete and correct. */
  verify(): unknown;
  /**
   * Like `verify`, but once after all timing, for work in which each run builds on the one before, so
   * that the end state proves them all. Workloads that share this function are audited once.
   */
  audit?(): unknown;
}

/** Several workloads that make one result. */
export interface Experiment {
  /** Timed in turn, one run of each at a time. */
  workloads: readonly Workload[];
  /**
   * Chooses workloads to time again. The best of many figures is biased by luck, and a fresh timing
   * is not.
   */
  retime?(metrics: Metric[]): readonly Workload[];
  /** Turns their figures, and those of `retime`, into the result's, the headline first. Default: as they are. */
  summarize?(metrics: Metric[], retimed: Metric[]): Metric[];
}

/** Lists of values by name. A declaration makes one case for each combination. */
export type Axes = Readonly<Record<string, readonly (string | number | boolean)[]>>;

/** One value from each axis. */
export type Point<A extends Axes> = { readonly [Name in keyof A]: A[Name][number] };

/** What a case says about itself. */
export interface About {
  /** One sentence: what holds if a check passes, or what a measurement measures. */
  readonly description?: string;
  /** The URL of the section of the specification that a check is written from. */
  readonly specification?: string;
}

/** What checks and measurements both declare. */
export interface Declaration<A extends Axes> extends About {
  /** Each adds a segment `name=value` to the id. */
  axes?: A;
  /** Returns the reason to skip, naming what the device lacks, if there is one. */
  requires?(device: Device, point: Point<A>): string | false | undefined;
}

/** The options of a {@linkcode Declaration}, as `checkOptions` takes them. */
export const DECLARATION: Record<keyof Declaration<Axes>, true> = {
  description: true,
  specification: true,
  axes: true,
  requires: true,
};

/** One variant of a check. Its failure or crash does not keep the others from being judged. */
export interface Subcase {
  /** A path that is unique within the case, such as `float/width=4`. */
  key: string;
  /** It passes unless this throws or returns false. The fixture has a scope and a random stream of its own. */
  run(t: Fixture): unknown;
}

/** What a check does: one thing, or several subcases. */
export type CheckBody<A extends Axes> =
  | { run(t: Fixture, point: Point<A>): unknown }
  | {
    /** Lists them, usually as a generator. After a crash it is called again, and must list the same. */
    subcases(t: Fixture, point: Point<A>): Iterable<Subcase>;
  };

/** A check or a measurement, for one combination of its axes. */
export interface Case extends About {
  /** A path, such as `dma/sequence/queues=2/events=false`. */
  readonly id: string;
  /** The reason to skip, if there is one. */
  requires?(device: Device): string | false | undefined;
  /** A check's body. */
  run?(t: Fixture): unknown;
  /** A check's subcases, in place of `run`. */
  subcases?(t: Fixture): Iterable<Subcase>;
  /** A measurement's set-up. */
  setup?(t: Fixture): Awaitable<Workload | Experiment>;
  /** See {@linkcode SuiteOptions.blameDriver}. */
  readonly blameDriver?: boolean;
  /** See {@linkcode SuiteOptions.shrinks}. */
  readonly shrinks?: boolean;
  /** See {@linkcode SuiteOptions.parallel}. */
  readonly parallel?: boolean;
}

/** Cases under one name. */
export interface Suite {
  /** The first segment of every id. */
  readonly name: string;
  /** In the order in which they run. */
  readonly cases: readonly Case[];
}

/** How a suite's cases are run and judged. */
export interface SuiteOptions {
  /** The suite's calls are known to be legal, so an `OpenCLError` is a `fail`, not an `error`. */
  blameDriver?: boolean;
  /** Its work follows `t.memory.budget`, so a case that runs out of memory is run again with less. */
  shrinks?: boolean;
  /** Its checks may run beside others, in several workers. Measurements never do. */
  parallel?: boolean;
}

/** Each combination of one value from every axis. */
export function axisCombinations<A extends Axes>(axes: A | undefined): Point<A>[] {
  return Object.entries(axes ?? {}).reduce(
    (points, [axis, values]) =>
      points.flatMap((point) => values.map((value) => ({ ...point, [axis]: value }))),
    [{} as Point<A>],
  );
}

/** A point's values, each as `name=value`. */
export const idSegments = (point: Point<Axes>): string[] =>
  Object.entries(point).map(([axis, value]) => `${axis}=${value}`);

function expand<A extends Axes>(
  name: string,
  { axes, requires, description, specification }: Declaration<A>,
  body: (point: Point<A>) => Pick<Case, "run" | "subcases" | "setup">,
): Case[] {
  return axisCombinations(axes).map((point) => ({
    id: [name, ...idSegments(point)].join("/"),
    description,
    specification,
    requires: (device) => requires?.(device, point),
    ...body(point),
  }));
}

/**
 * Declares a check. It passes unless `run`, or one of its `subcases`, throws or returns false.
 *
 * @param name The case's id within its suite.
 * @param declaration Its description, axes, requirements and body.
 * @returns One case for each combination of its axes.
 *
 * @example
 * ```ts
 * import { check, suite } from "@acme/clbench";
 * import assert from "node:assert/strict";
 *
 * export default suite("mine", [
 *   check("memory", { run: (t) => assert.ok(t.device.info("globalMemSize") > 0) }),
 * ]);
 * ```
 */
export function check<const A extends Axes>(
  name: string,
  declaration: Declaration<A> & CheckBody<A>,
): Case[] {
  checkDeclaration<Declaration<A> & Partial<Record<"run" | "subcases", unknown>>>(declaration, {
    ...DECLARATION,
    run: true,
    subcases: true,
  });
  return expand(
    name,
    declaration,
    (point) =>
      "run" in declaration
        ? { run: (t) => declaration.run(t, point) }
        : { subcases: (t) => declaration.subcases(t, point) },
  );
}

/**
 * Declares a measurement. `setup` returns the work; the runner repeats, times and verifies it.
 *
 * @param name The case's id within its suite.
 * @param declaration Its description, axes, requirements and set-up.
 * @returns One case for each combination of its axes.
 *
 * @example
 * ```ts
 * import { measure, suite } from "@acme/clbench";
 *
 * export default suite("mine", [
 *   measure("download", {
 *     axes: { size: [4096, 65536] },
 *     setup(t, { size }) {
 *       const host = new Uint8Array(size).fill(7);
 *       const buffer = t.context.createBuffer(host);
 *       return {
 *         bytes: size,
 *         reset: () => host.fill(0),
 *         run: () => t.queue.read(buffer, host),
 *         verify: () => host.every((byte) => byte === 7),
 *       };
 *     },
 *   }),
 * ]);
 * ```
 */
export function measure<const A extends Axes>(
  name: string,
  declaration: Declaration<A> & {
    setup(t: Fixture, point: Point<A>): Awaitable<Workload | Experiment>;
  },
): Case[] {
  checkDeclaration(declaration, { ...DECLARATION, setup: true });
  return expand(name, declaration, (point) => ({ setup: (t) => declaration.setup(t, point) }));
}

/**
 * Gathers declarations under a name.
 *
 * @param name The first segment of every id.
 * @param declarations What `check`, `measure`, `tune` and `expression` return.
 * @param options How its cases are run and judged.
 * @throws {TypeError} If an id is malformed or taken twice.
 */
export function suite(
  name: string,
  declarations: readonly (Case | readonly Case[])[],
  options: SuiteOptions = {},
): Suite {
  checkOptions(options, { blameDriver: true, shrinks: true, parallel: true });
  const { blameDriver, shrinks, parallel } = options;
  const cases = declarations.flat().map((each) => ({
    ...each,
    id: `${name}/${each.id}`,
    blameDriver,
    shrinks,
    parallel: parallel && !each.setup,
  }));
  const seen = new Set<string>();
  for (const { id } of cases) {
    checkPath("a case id", id);
    if (seen.has(id)) throw new TypeError(`two cases are named "${id}"`);
    seen.add(id);
  }
  return { name, cases };
}
