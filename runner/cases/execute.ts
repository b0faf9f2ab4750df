/** Running one case in this process. */
import type { Fixture } from "./fixture.ts";
import { isProblem, type Metric, type Result } from "../../base/result.ts";
import { sampleExperiment } from "./sampling.ts";
import type { OpenFixture } from "./open_fixture.ts";
import { type Shortage, shortageOf } from "./shortage.ts";
import type { Case } from "./suite.ts";
import { spoils, type Verdict, verdictOf } from "./verdict.ts";
import { experimentOf, failIfFalse } from "./workload.ts";

/** A result without what only the supervisor knows. */
export type Findings = Omit<Result, "id" | "device" | "seconds">;

/** One try at a case. */
export interface Attempt {
  findings: Findings;
  /** It ran out of memory. */
  shortage?: Shortage;
  /** The device may be lost, or the process spoilt. A wrong value alone spoils nothing. */
  spoilt: boolean;
}

/** The step in which a case's resources go back to the driver. */
const RELEASE = "release";

/** Ends the case as a skip if the device lacks what it requires. */
export function skipIfLacking(t: Fixture, { requires }: Case): void {
  const lacking = requires?.(t.device);
  if (lacking) t.skip(String(lacking));
}

async function perform(t: Fixture, subject: Case): Promise<Metric[]> {
  skipIfLacking(t, subject);
  if (subject.setup) return await sampleExperiment(t, experimentOf(await subject.setup(t)));
  await failIfFalse(t, "run()", subject.run!(t));
  t.context.drain();
  return [];
}

/** Runs a case and releases its fixture, then whatever else is given. Never throws. */
export async function execute(
  subject: Case,
  open: () => OpenFixture,
  alsoRelease?: () => void,
): Promise<Attempt> {
  let t: OpenFixture | undefined;
  let verdict: Verdict = { outcome: "pass" };
  let metrics: Metric[] = [];
  let shortage: Shortage | undefined;
  let spoilt = false;
  try {
    t = open();
    metrics = await perform(t, subject);
  } catch (error) {
    verdict = verdictOf(error, subject.blameDriver || !t);
    spoilt = spoils(error);
    shortage = shortageOf(error, subject.shrinks ? t?.memory : undefined);
    if (shortage?.excuse) verdict = { outcome: "skip", message: shortage.excuse };
  }
  if (!t) return { findings: { ...verdict, metrics: [] }, shortage, spoilt };

  const { notes, warnings, details, timeline } = t.remarks;
  let { step } = t.remarks;
  t.step(RELEASE);
  try {
    await t[Symbol.asyncDispose]();
    alsoRelease?.();
  } catch (error) {
    spoilt = true;
    if (!isProblem(verdict.outcome)) {
      verdict = verdictOf(error, subject.blameDriver);
      step = RELEASE;
    }
  }
  const passed = verdict.outcome === "pass";
  const findings = {
    message: notes.join("; ") || undefined,
    ...verdict,
    metrics: passed ? metrics : [],
    warnings: warnings.length > 0 ? warnings : undefined,
    details: Object.keys(details).length > 0 ? details : undefined,
    timeline: passed ? timeline : undefined,
    step: isProblem(verdict.outcome) ? step : undefined,
  };
  return { findings, shortage, spoilt };
}
