/** Finding the best of a grid of settings. */
import { formatCount } from "../../base/format.ts";
import { checkDeclaration, checkOptions } from "../../base/options.ts";
import type { Device } from "../../ffi/mod.ts";
import type { OpenFixture } from "../../runner/cases/open_fixture.ts";
import { hasCrashed, onlyOnce } from "../../runner/cases/retried_steps.ts";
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
} from "../../runner/cases/suite.ts";
import type { Fixture } from "../../runner/mod.ts";
import { parseDuration } from "../../runner/planning/duration.ts";
import { GIVE_UP } from "../../runner/workers/decision.ts";
import type { Tolerance } from "../../suites/kit/checks/expect.ts";
import { type Expected, runReference, type TunedWorkload, verified } from "./reference.ts";
import { Search } from "./search.ts";
import { Standings } from "./standings.ts";
import { scopeOfSetting, type SetUp, trySetting } from "./trial.ts";

export type { TunedWorkload };

/** What {@linkcode tune} is given. */
export interface Tuning<A extends Axes, S extends Axes> extends Declaration<A> {
  /** The values of each parameter. They may have up to a million combinations. */
  settings: S;
  /** Whether a setting is worth trying. One that is not costs no time, and is not listed. */
  constraint?(setting: Point<S>, device: Device, point: Point<A>): boolean;
  /**
   * The time for a seeded search, in seconds or as text such as `"5m"`. Without it, up to 1,000 settings
   * are all tried, and more are searched for two minutes.
   */
  duration?: number | string;
  /** A setting whose `output` is trusted, and how far that of any other may be from it. */
  reference?: Tolerance & { setting: Point<S> };
  /** Makes the workload of one setting. */
  setup(t: Fixture, setting: Point<S>, point: Point<A>): Awaitable<TunedWorkload>;
}

const MOST_SETTINGS = 1_000_000;
const WITHOUT_DURATION = { mostTriedWhole: 1000, seconds: 120 };
/** In a search, a setting below this share of the best speed so far is dropped after one sample. */
const CONTENDER = 0.7;

const CRASHED = "it crashed or hung its worker";
/** No further setting is tried after so many crashes, since one more would have the case given up. */
const MOST_CRASHES = GIVE_UP.lostWorkers - 1;

const nameOf = (setting: Point<Axes>): string => idSegments(setting).join(" ");

/** A setting's values as the coordinates of its figure. */
const coordinatesOf = (setting: Point<Axes>): Record<string, string | number> =>
  Object.fromEntries(
    Object.entries(setting).map((
      [axis, value],
    ) => [axis, typeof value === "boolean" ? String(value) : value]),
  );

/** Tries all settings in their order or, given some seconds, searches among them. */
async function trySettings(
  t: OpenFixture,
  axes: Axes,
  settings: readonly Point<Axes>[],
  setUpOf: (setting: Point<Axes>) => SetUp,
  seconds: number | undefined,
  standings: Standings,
): Promise<void> {
  // The time that earlier workers have spent counts too.
  let start = performance.now();
  async function speedOfSetting(setting: Point<Axes>, leastSpeed: number): Promise<number> {
    const name = nameOf(setting);
    const step = `try ${name}`;
    if (hasCrashed(t, step)) return standings.add(name, setting, { fault: { message: CRASHED } });
    if (t.crashedSteps.length >= MOST_CRASHES && !Object.hasOwn(t.stepResults, step)) return 0;
    const { trial, elapsed } = await onlyOnce(t, step, async () => {
      t.step(step);
      const labels = { name, at: coordinatesOf(setting) };
      const setUp: SetUp = async (scope) => ({ ...await setUpOf(setting)(scope), ...labels });
      const trial = await trySetting(t, setUp, 1 / settings.length, leastSpeed);
      return { trial, elapsed: performance.now() - start };
    });
    start = Math.min(start, performance.now() - elapsed);
    return standings.add(name, setting, trial);
  }
  if (seconds === undefined) {
    for (const setting of settings) await speedOfSetting(setting, 0);
    return;
  }
  const places = settings.map((setting) =>
    Object.entries(axes).map(([axis, values]) => values.indexOf(setting[axis]))
  );
  const search = new Search(places, t.random);
  let best = 0;
  for (let index = search.next(); index !== undefined; index = search.next()) {
    const speed = await speedOfSetting(settings[index], CONTENDER * best);
    search.report(index, speed);
    best = Math.max(best, speed);
    if (performance.now() - start >= 1000 * seconds) break;
  }
}

async function experimentOf<A extends Axes, S extends Axes>(
  t: OpenFixture,
  tuning: Tuning<A, S>,
  point: Point<A>,
  duration: number | undefined,
): Promise<Experiment> {
  const settings = axisCombinations(tuning.settings).filter((setting) => {
    const isWanted: unknown = tuning.constraint?.(setting, t.device, point) ?? true;
    if (isWanted instanceof Promise) throw new TypeError("a constraint cannot be async");
    return isWanted;
  });
  if (settings.length === 0) t.skip("no setting meets the constraint");
  const workloadOf = async (scope: Fixture, setting: Point<Axes>): Promise<TunedWorkload> =>
    await tuning.setup(scope, setting as Point<S>, point);

  let expected: Expected | undefined;
  if (tuning.reference) {
    const { setting, ...tolerance } = tuning.reference;
    t.step(`run the reference ${nameOf(setting)}`);
    expected = { values: await runReference(t, (scope) => workloadOf(scope, setting)), tolerance };
  }
  const setUpOf = (setting: Point<Axes>): SetUp => async (scope) =>
    verified(scope, await workloadOf(scope, setting), expected);
  const seconds = duration ??
    (settings.length > WITHOUT_DURATION.mostTriedWhole ? WITHOUT_DURATION.seconds : undefined);
  const standings = new Standings(settings.length);
  try {
    await trySettings(t, tuning.settings, settings, setUpOf, seconds, standings);
  } catch (error) {
    standings.recordWithoutPass(t);
    throw error;
  }
  const { best, metrics } = standings.conclude(t);

  // The best of many figures is biased by luck, so it is timed again.
  const scope = scopeOfSetting(t);
  t.defer(() => scope[Symbol.asyncDispose]());
  return {
    workloads: [{ ...await setUpOf(best)(scope), name: "best", at: undefined }],
    summarize: (retimed) => [...retimed, ...metrics],
  };
}

/**
 * Declares a measurement that tries combinations of `settings`, and names the best. One that does not
 * build, that the device refuses or that calls `t.skip` is left out. One that is wrong, crashes or hangs is
 * listed and cannot win, and the case fails once the others have been tried.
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
  declaration: Tuning<A, S>,
): Case[] {
  const own = { settings: true, constraint: true, duration: true, reference: true } as const;
  checkDeclaration(declaration, { ...DECLARATION, ...own, setup: true });
  const { settings, constraint, duration, reference, ...shared } = declaration;
  if (!settings || !Object.values(settings).every(Array.isArray)) {
    throw new TypeError(`"${name}" needs settings, with a list of values for each parameter`);
  }
  if (constraint !== undefined && typeof constraint !== "function") {
    throw new TypeError(`the constraint of "${name}" must be a function`);
  }
  const count = Object.values(settings).reduce((all, { length }) => all * length, 1);
  if (count < 1 || count > MOST_SETTINGS) {
    const most = formatCount(MOST_SETTINGS, "setting");
    throw new RangeError(
      `"${name}" has ${formatCount(count, "setting")}, where 1 to ${most} are possible`,
    );
  }
  checkOptions(reference, { setting: true, absolute: true, relative: true });
  const missing = Object.keys(settings).find((axis) => reference?.setting?.[axis] === undefined);
  if (reference && missing) {
    throw new TypeError(`the reference setting of "${name}" lacks ${missing}`);
  }
  const seconds = duration === undefined ? undefined : parseDuration(duration);
  return measure(name, {
    ...shared,
    setup: (t, point) => experimentOf(t as OpenFixture, declaration, point, seconds),
  });
}
