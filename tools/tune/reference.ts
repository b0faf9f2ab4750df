/** Verifying every setting against the results of one that the user trusts. */
import type { OpenFixture } from "../../runner/cases/open_fixture.ts";
import { secondsOfRun } from "../../runner/measurements/workload.ts";
import type { Fixture, Workload } from "../../runner/mod.ts";
import { expectClose, type Tolerance } from "../../suites/kit/checks/expect.ts";
import { scopeOfSetting } from "./trial.ts";

/** The workload of one setting. Where the tuning has a `reference`, it has an `output` in place of `verify`. */
export type TunedWorkload =
  | Workload
  | Omit<Workload, "verify"> & {
    /** Reads the results of the last run. */
    output(): ArrayLike<number>;
  };

/** The trusted results, and how far another setting's may be from them. */
export interface Expected {
  values: Float64Array;
  tolerance: Tolerance;
}

/** Runs the trusted setting, and returns its results. They prove nothing unless the run has changed them. */
export async function runReference(
  t: OpenFixture,
  setUp: (scope: Fixture) => Promise<TunedWorkload>,
): Promise<Float64Array> {
  await using scope = scopeOfSetting(t);
  const workload = await setUp(scope);
  if (!("output" in workload)) throw new TypeError("with a reference, a workload needs output()");
  const read = (): Float64Array => Float64Array.from(workload.output());
  await workload.reset?.();
  t.context.drain();
  const before = read();
  await secondsOfRun(t, { ...workload, verify(): void {} });
  const values = read();
  if (values.every((value, n) => Object.is(value, before[n]))) {
    t.fail("the reference setting leaves its output as reset() has made it");
  }
  return values;
}

/** A workload that is verified: by its own code, by the reference's results, or by both. */
export function verified(t: Fixture, workload: TunedWorkload, expected?: Expected): Workload {
  if (!expected) return workload as Workload;
  if (!("output" in workload)) throw new TypeError("with a reference, a workload needs output()");
  const { values, tolerance } = expected;
  return {
    ...workload,
    verify(): unknown {
      expectClose(t, "the output", values, workload.output(), tolerance);
      return (workload as Partial<Workload>).verify?.();
    },
  };
}
