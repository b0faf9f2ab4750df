/** Steps whose crash is no verdict yet, because the case has another way to do the same work. */
import type { Fixture } from "./fixture.ts";
import type { OpenFixture } from "./open_fixture.ts";
import type { RetriedStep } from "./progress.ts";

/** Whether a step of this name has crashed an earlier worker of the case. */
export function hasCrashed(t: Fixture, name: string): boolean {
  return (t as OpenFixture).crashedSteps.includes(name);
}

/** How many steps have crashed earlier workers of the case. */
export const crashedStepCount = (t: Fixture): number => (t as OpenFixture).crashedSteps.length;

/** Runs `work`. If that crashes the worker, the subcase is begun again, and {@linkcode hasCrashed} says so. */
export function retryingOnCrash<T>(t: Fixture, step: RetriedStep, work: () => T): T {
  const { announce } = t as OpenFixture;
  announce({ kind: "retriedStep", step });
  try {
    return work();
  } finally {
    announce({ kind: "retriedStepEnd" });
  }
}

/**
 * Like {@linkcode retryingOnCrash}, for work that is too slow to do twice: a later worker gets its result,
 * which must be plain data.
 */
export async function onlyOnce<T>(t: Fixture, name: string, work: () => Promise<T>): Promise<T> {
  const { announce, stepResults } = t as OpenFixture;
  if (Object.hasOwn(stepResults, name)) return stepResults[name] as T;
  announce({ kind: "retriedStep", step: { name, isOwn: true } });
  let result: T | undefined;
  try {
    return result = await work();
  } finally {
    announce({ kind: "retriedStepEnd", result });
  }
}
