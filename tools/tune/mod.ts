/** Finding the best of a grid of settings. */
import { formatCount } from "../../base/format.ts";
import { checkDeclaration } from "../../base/options.ts";
import type { Metric } from "../../base/result.ts";
import { uncertainty } from "../../base/statistics.ts";
import { CL } from "../../ffi/mod.ts";
import type { Fixture } from "../../runner/cases/fixture.ts";
import type { OpenFixture } from "../../runner/cases/open_fixture.ts";
import {
  type Awaitable,
  type Axes,
  axisCombinations,
  type Case,
  DECLARATION,
  type Declaration,
  type Experiment,
  idSegments,
  measure,
  type Point,
  type Workload,
} from "../../runner/cases/suite.ts";
import { sampleExperiment } from "../../runner/measurements/sampling.ts";
import { secondsOfRun } from "../../runner/measurements/workload.ts";

/** Each setting is built, and sampled at least six times. */
const MOST_SETTINGS = 1000;
/** Tied settings that the result's message names. */
const MOST_NAMED = 4;
/** Every setting gets the random stream of this name, and so the same data. */
const SCOPE = "setting";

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

/** Settings are tied if they differ by less than this many standard errors. */
const STANDARD_ERRORS = 2;

/** One setting's figure. */
interface Trial<S extends Axes> {
  setting: Point<S>;
  metric: Metric;
}

const speedOf = ({ value, better }: Metric): number => better === "higher" ? value : 1 / value;

/** Whether a figure cannot be told from the best one. */
export function isTied(best: Metric, other: Metric): boolean {
  const noise = STANDARD_ERRORS * Math.hypot(uncertainty(best.samples), uncertainty(other.samples));
  return 1 - speedOf(other) / speedOf(best) <= noise;
}

/**
 * Times one setting in a scope of its own, so that its memory is released before the next one's is made.
 * Returns the error that refused it, if one did.
 */
async function timeSetting(
  t: OpenFixture,
  labels: Pick<Workload, "name" | "at">,
  setup: (t: Fixture) => Awaitable<Workload>,
  share: number,
): Promise<Metric | Error> {
  await using scope = t.subcase(SCOPE);
  let isVerifying = false;
  let workload: Workload;
  try {
    workload = { ...await setup(scope), ...labels };
    const verify = (): unknown => (isVerifying = true, workload.verify());
    await secondsOfRun(t, { ...workload, verify });
  } catch (error) {
    if (isVerifying || !isRefusal(error)) throw error;
    return error;
  }
  const [metric] = await sampleExperiment(t, { workloads: [workload] }, { share });
  return metric;
}

async function experimentOver<S extends Axes>(
  t: OpenFixture,
  settings: Point<S>[],
  setup: (t: Fixture, setting: Point<S>) => Awaitable<Workload>,
): Promise<Experiment> {
  const trials: Trial<S>[] = [];
  const refusals = new Map<string, Error>();
  for (const setting of settings) {
    const name = idSegments(setting).join(" ");
    t.step(`try ${name}`);
    const coordinates = Object.entries(setting as Point<Axes>)
      .map(([axis, value]) => [axis, typeof value === "boolean" ? String(value) : value]);
    const labels = { name, at: Object.fromEntries(coordinates) };
    const found = await timeSetting(
      t,
      labels,
      (scope) => setup(scope, setting),
      1 / settings.length,
    );
    if (found instanceof Error) refusals.set(name, found);
    else trials.push({ setting, metric: found });
  }
  const reasons = Array.from(refusals, ([name, { message }]) => [name, message.slice(0, 300)]);
  t.record({ refused: Object.fromEntries(reasons) });
  if (trials.length === 0) {
    const errors = [...refusals.values()];
    if (errors.every(({ name }) => name === "Skip")) t.skip(errors[0].message);
    t.fail(`every setting was refused; the first: ${reasons[0][1]}`);
  }

  const [best, ...others] = trials.toSorted((a, b) => speedOf(b.metric) - speedOf(a.metric));
  const tied = others.filter(({ metric }) => isTied(best.metric, metric));
  const among = `of ${formatCount(trials.length, "setting")}`;
  const names = [best, ...tied].map(({ metric }) => metric.name);
  t.record({
    best: best.setting,
    ...tied.length > 0 && { tied: tied.map(({ setting }) => setting) },
  });
  t.note(
    tied.length === 0
      ? `best with ${names[0]}, ${among}`
      : `no clear best: ${names.length} ${among} are tied within their noise (${
        names.slice(0, MOST_NAMED).join("; ")
      }${names.length > MOST_NAMED ? "; …" : ""})`,
  );
  if (reasons.length > 0) t.note(`${reasons.length} more refused`);
  // The best of many figures is biased by luck, so it is timed again.
  return {
    workloads: [{ ...await setup(t, best.setting), name: "best", at: undefined }],
    summarize: (retimed) => [...retimed, ...trials.map(({ metric }) => metric)],
  };
}

/**
 * Declares a measurement that tries each combination of `settings`, and names the best. One that does
 * not build, that the device refuses or that calls `t.skip` is left out. A wrong result fails the case.
 * What `setup` makes is released before the next setting is tried.
 *
 * @param name The case's id within its suite.
 * @param declaration The settings to try, and the set-up for one of them.
 *
 * @example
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
  checkDeclaration(declaration, { ...DECLARATION, settings: true, setup: true });
  const { settings, ...shared } = declaration;
  const count = Object.values(settings).reduce((all, { length }) => all * length, 1);
  if (count < 1 || count > MOST_SETTINGS) {
    throw new RangeError(
      `"${name}" has ${count} settings, where 1 to ${MOST_SETTINGS} are possible`,
    );
  }
  return measure(name, {
    ...shared,
    setup: (t, point) =>
      experimentOver(
        t as OpenFixture,
        axisCombinations(settings),
        (scope, setting) => declaration.setup(scope, setting, point),
      ),
  });
}
