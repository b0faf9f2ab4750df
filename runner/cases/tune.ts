/** Finding the best of a grid of settings. */
import { formatCount } from "../../base/format.ts";
import type { Metric } from "../../base/result.ts";
import { CL } from "../../ffi/mod.ts";
import type { Fixture } from "./fixture.ts";
import {
  type Awaitable,
  type Axes,
  type Case,
  type Declaration,
  type Experiment,
  measure,
  type Point,
  pointsOf,
  segmentsOf,
  type Workload,
} from "./suite.ts";
import { secondsOfRun } from "./workload.ts";

/** Each setting is built, and sampled at least six times. */
const MOST_SETTINGS = 1000;

/** What a driver says to a launch that asks for too much. */
const REFUSALS: unknown[] = [
  CL.INVALID_WORK_GROUP_SIZE,
  CL.INVALID_WORK_ITEM_SIZE,
  CL.OUT_OF_RESOURCES,
  CL.MEM_OBJECT_ALLOCATION_FAILURE,
];

/** Whether an error says only that a setting does not fit. The layer's own checks throw a `RangeError`. */
function isRefusal(error: unknown): error is Error {
  const { name = "", code } = (error ?? {}) as { name?: string; code?: number };
  return /^(Skip|BuildError|RangeError)$/.test(name) || REFUSALS.includes(code);
}

function bestOf(metrics: readonly Metric[]): number {
  const speeds = metrics.map(({ value, better }) => better === "higher" ? value : 1 / value);
  return speeds.indexOf(Math.max(...speeds));
}

async function experimentOver<S extends Axes>(
  t: Fixture,
  settings: Point<S>[],
  setup: (setting: Point<S>) => Awaitable<Workload>,
): Promise<Experiment> {
  const workloads: Workload[] = [];
  const taken: Point<S>[] = [];
  const refused: Record<string, string> = {};
  for (const setting of settings) {
    const name = segmentsOf(setting).join(" ");
    t.step(`try ${name}`);
    try {
      const workload = { ...await setup(setting), name, at: setting as Workload["at"] };
      await secondsOfRun(t, workload);
      workloads.push(workload);
      taken.push(setting);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      refused[name] = error.message.slice(0, 300);
    }
  }
  const reasons = Object.values(refused);
  t.record({ refused });
  if (workloads.length === 0) t.fail(`every setting was refused; the first: ${reasons[0]}`);
  return {
    workloads,
    retime: (metrics) => [{ ...workloads[bestOf(metrics)], name: "best", at: undefined }],
    summarize(metrics, retimed): Metric[] {
      const index = bestOf(metrics);
      t.record({ best: taken[index] });
      t.note(`best with ${metrics[index].name}, of ${formatCount(metrics.length, "setting")}`);
      if (reasons.length > 0) t.note(`${reasons.length} more refused`);
      return [...retimed, ...metrics];
    },
  };
}

/**
 * Declares a measurement that tries each combination of `settings`, and names the best. One that does
 * not build, that the device refuses or that calls `t.skip` is left out. A wrong result fails the case.
 *
 * ```ts
 * import { suite, tune } from "@acme/clbench";
 *
 * const SOURCE = "kernel void fill(global int *out) { out[get_global_id(0)] = 7; }";
 *
 * export default suite("mine", [
 *   tune("fill", {
 *     settings: { local: [16, 256, 65536] },
 *     setup(t, { local }) {
 *       const host = new Int32Array(65536);
 *       const out = t.context.createBuffer(host);
 *       return {
 *         bytes: host.byteLength,
 *         reset: () => t.queue.fill(out, Int32Array.of(0)),
 *         run: () => t.queue.run(t.kernel(SOURCE, "fill"), [out], { global: 65536, local }),
 *         verify: () => t.queue.read(out, host).every((value) => value === 7),
 *       };
 *     },
 *   }),
 * ]);
 * ```
 */
export function tune<const A extends Axes, const S extends Axes>(
  name: string,
  declaration: Declaration<A> & {
    settings: S;
    setup(t: Fixture, setting: Point<S>, point: Point<A>): Awaitable<Workload>;
  },
): Case[] {
  const count = Object.values(declaration.settings).reduce((all, { length }) => all * length, 1);
  if (count < 1 || count > MOST_SETTINGS) {
    throw new RangeError(
      `"${name}" has ${count} settings, where 1 to ${MOST_SETTINGS} are possible`,
    );
  }
  return measure(name, {
    ...declaration,
    setup: (t, point) =>
      experimentOver(
        t,
        pointsOf(declaration.settings),
        (setting) => declaration.setup(t, setting, point),
      ),
  });
}
