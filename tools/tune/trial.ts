/** Trying one setting: it is refused, it is wrong, or it gets a figure. */
import type { Metric, Mismatch } from "../../base/result.ts";
import { CL } from "../../ffi/mod.ts";
import type { OpenFixture } from "../../runner/cases/open_fixture.ts";
import { sampleExperiment } from "../../runner/measurements/sampling.ts";
import { describeFigure, secondsOfRun } from "../../runner/measurements/workload.ts";
import { asFailure, type Fixture, type Workload } from "../../runner/mod.ts";

/** Makes one setting's workload on a fixture of its own. */
export type SetUp = (scope: Fixture) => Promise<Workload>;

/** Why a setting is wrong. */
export interface Fault {
  message: string;
  mismatches?: Mismatch[];
}

/** Why a setting does not fit. */
export interface Refusal {
  message: string;
  isSkip: boolean;
}

/** How a setting has fared. It is plain data, so that it outlives the crash of a later setting. */
export type Trial = { metric: Metric } | { refusal: Refusal } | { fault: Fault };

/** A fixture for one setting. All get the same random stream, and so the same data. */
export const scopeOfSetting = (t: OpenFixture): OpenFixture => t.subcase("setting");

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

/** A figure as a number for which more is better. */
export const speedOf = ({ value, better }: Pick<Metric, "value" | "better">): number =>
  better === "higher" ? value : 1 / value;

/** The figure of one further run, if that is below a speed. The first run may have compiled the kernel. */
async function figureIfSlow(
  t: Fixture,
  workload: Workload,
  least: number,
): Promise<Metric | false> {
  const { of, ...figure } = describeFigure(workload);
  const value = Number(of(await secondsOfRun(t, workload, true)).toPrecision(6));
  return speedOf({ ...figure, value }) < least &&
    { ...figure, value, settled: false, samples: [value] };
}

/**
 * Times a setting in a `share` of the case's time cap, and releases its memory. One that is slower than
 * `leastSpeed` gets a single sample.
 */
export async function trySetting(
  t: OpenFixture,
  setUp: SetUp,
  share: number,
  leastSpeed: number,
): Promise<Trial> {
  await using scope = scopeOfSetting(t);
  let hasRun = false as boolean;
  try {
    const workload = await setUp(scope);
    // This refuses a workload without `verify`, which the wrapper below would hide.
    describeFigure(workload);
    await secondsOfRun(t, { ...workload, verify: () => (hasRun = true, workload.verify()) });
    const metric = leastSpeed > 0 && await figureIfSlow(t, workload, leastSpeed) ||
      (await sampleExperiment(t, { workloads: [workload] }, { share }))[0];
    return { metric };
  } catch (error) {
    if (!hasRun && isRefusal(error)) {
      return { refusal: { message: error.message, isSkip: error.name === "Skip" } };
    }
    const failure = hasRun && asFailure(error);
    if (failure) return { fault: { message: failure.message, mismatches: failure.mismatches } };
    throw error;
  }
}
