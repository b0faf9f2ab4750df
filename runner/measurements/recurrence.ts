/** Running failed work again, to tell a fault of the hardware from one of the driver. */
import type { Recurrence } from "../../base/result.ts";
import type { Fixture } from "../cases/fixture.ts";
import type { OpenFixture } from "../cases/open_fixture.ts";
import type { Workload } from "../cases/suite.ts";
import { Failure } from "../cases/verdict.ts";
import { secondsOfRun } from "./workload.ts";

/** The reruns are compared with each other: the failed run had a longer history than they have. */
const RERUNS = 2;
/** Runs of each workload in a rerun. Stale data can show only after the first. */
const ROUNDS = 3;

/** Notes a failed check and goes on. Any other exception is thrown on. */
export type TryCheck = (check: () => unknown) => Promise<void>;

/** Work that takes the same data, and makes the same calls, each time that it is given a fresh fixture. */
export type Rerun = (t: Fixture, tryCheck: TryCheck) => unknown;

/** Judges the reruns of failed work by a description of what went wrong in each, empty if nothing did. */
export function classifyReruns(damage: readonly string[]): Recurrence {
  return damage.every((each) => each !== "" && each === damage[0]) ? "identical" : "varying";
}

async function describeDamage(t: Fixture, rerun: Rerun): Promise<string> {
  const found: string[] = [];
  let checks = 0;
  const tryCheck: TryCheck = async (check) => {
    const number = checks++;
    try {
      await check();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      found.push(`${number}: ${error.message}`, ...error.mismatches.map(({ actual }) => actual));
    }
  };
  await tryCheck(() => rerun(t, tryCheck));
  return found.join("\n");
}

/**
 * Does the failed work of a fixture again, from its set-up on, since its inputs may be what was damaged.
 * Dispose of the fixture first, to free its memory. Returns `undefined` if a rerun ends in an error.
 */
export async function findRecurrence(
  failed: Fixture,
  message: string,
  rerun: Rerun,
): Promise<Recurrence | undefined> {
  const { announce, reopen } = failed as OpenFixture;
  announce({ kind: "step", name: `rerun after "${message.split("\n")[0]}"` });
  const damage: string[] = [];
  try {
    while (damage.length < RERUNS) {
      await using t = reopen({ onProgress: () => announce({ kind: "heartbeat" }) });
      damage.push(await describeDamage(t, rerun));
    }
  } catch {
    return undefined;
  }
  return classifyReruns(damage);
}

/** Runs workloads in turn a few times, and audits them. A failure does not end that. */
export async function rerunWorkloads(
  t: Fixture,
  workloads: readonly Workload[],
  tryCheck: TryCheck,
): Promise<void> {
  for (let round = 0; round < ROUNDS; round++) {
    for (const workload of workloads) await tryCheck(() => secondsOfRun(t, workload));
  }
  for (const audit of new Set(workloads.map(({ audit }) => audit))) await tryCheck(() => audit?.());
}

/** A fixture for one part of a case, with its own queue and calibrations, so that it can be rerun alone. */
export function openPart(t: Fixture, id: string): Fixture & AsyncDisposable {
  const part = (t as OpenFixture).reopen({ id, amounts: [] });
  t.defer(() => part[Symbol.asyncDispose]());
  return part;
}
