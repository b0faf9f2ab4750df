/** Running one case in this process. */
import { formatAccuracy } from "../../base/format.ts";
import { type Findings, isProblem, type Metric } from "../../base/result.ts";
import { readHealth } from "../../ffi/mod.ts";
import { judgeHealth } from "../measurements/health.ts";
import { findRecurrence } from "../measurements/recurrence.ts";
import { rerunExperiment, sampleExperiment, type Stages } from "../measurements/sampling.ts";
import { asExperiment, failIfFalse } from "../measurements/workload.ts";
import { detectShortage, type Shortage } from "../memory/shortage.ts";
import type { Fixture } from "./fixture.ts";
import type { OpenFixture } from "./open_fixture.ts";
import type { Thrown } from "./subcase_failures.ts";
import {
  openSlice,
  runSubcases,
  shortenTimeout,
  type SubcaseRun,
  type SubcaseSelection,
} from "./subcases.ts";
import type { Case, Experiment } from "./suite.ts";
import { asFailure, needsRestartAfter, Skip, type Verdict, verdictForError } from "./verdict.ts";

/** One try at a case. */
export interface Attempt extends Partial<SubcaseRun> {
  /** What came of the case's own code. The verdicts of its subcases are announced as they come. */
  findings: Findings;
  /** It ran out of memory. */
  shortage?: Shortage;
  /** The device may be lost, or the process damaged. A wrong value alone is no reason for that. */
  needsRestart: boolean;
}

/** The step in which a case's resources go back to the driver. */
const RELEASE = "release";

/** Ends the case as a skip if the device lacks what it requires. */
export function skipIfLacking(t: Fixture, { requires }: Case): void {
  const lacking = requires?.(t.device);
  if (lacking) t.skip(String(lacking));
}

/** Takes a measurement's samples. The device's health is read before and after, never meanwhile. */
async function measureWithHealth(
  t: OpenFixture,
  experiment: Experiment,
  reached: Stages,
): Promise<Metric[]> {
  const before = readHealth(t.device);
  let failure: string | undefined;
  function onSampled(): void {
    const after = readHealth(t.device);
    if (!before || !after) return;
    t.remarks.health = { before, after };
    const judged = judgeHealth(before, after);
    judged.warnings.forEach(t.warn);
    failure = judged.failure;
  }
  const metrics = await sampleExperiment(t, experiment, { onSampled, reached });
  return failure ? t.fail(failure) : metrics;
}

async function perform(
  t: OpenFixture,
  subject: Case,
  selection: SubcaseSelection,
  reached: Stages,
): Promise<{ metrics?: Metric[]; subcases?: SubcaseRun }> {
  skipIfLacking(t, subject);
  if (subject.subcases) return { subcases: await runSubcases(t, subject, selection) };
  if (selection.only) return { subcases: { omitted: 1, unfinished: false, needsRestart: false } };
  if (subject.setup) {
    return { metrics: await measureWithHealth(t, asExperiment(await subject.setup(t)), reached) };
  }
  shortenTimeout(t);
  t.step("run");
  await failIfFalse(t, "run()", subject.run!(t, openSlice(selection)));
  t.context.drain();
  return {};
}

/** The verdict with how its wrong values recur, if it has any and the case can be run again to find out. */
async function withRecurrence(
  t: Fixture,
  subject: Case,
  verdict: Verdict,
  reached: Stages,
): Promise<Verdict> {
  const { failure, message = "" } = verdict;
  const isNewWrongValue = failure?.kind === "wrong-value" && !failure.explained;
  const canRerun = subject.rerun || subject.group === "performance";
  if (!isNewWrongValue || !canRerun) return verdict;
  const recurrence = await findRecurrence(t, message, async (again, tryCheck) => {
    if (!subject.setup) return await subject.rerun!(again);
    await rerunExperiment(again, asExperiment(await subject.setup(again)), reached, tryCheck);
  });
  return { ...verdict, failure: { ...failure, recurrence } };
}

/** Runs a case and releases its fixture, then whatever else is given. Never throws. */
export async function execute(
  subject: Case,
  open: () => OpenFixture,
  selection: SubcaseSelection,
  alsoRelease?: () => void,
): Promise<Attempt> {
  let t: OpenFixture | undefined;
  let thrown: Thrown | undefined;
  let metrics: Metric[] = [];
  let subcases: SubcaseRun | undefined;
  let shortage: Shortage | undefined;
  let needsRestart = false;
  const reached: Stages = {};
  try {
    t = open();
    ({ metrics = [], subcases } = await perform(t, subject, selection, reached));
    needsRestart = subcases?.needsRestart ?? false;
  } catch (error) {
    needsRestart = needsRestartAfter(error);
    shortage = detectShortage(error, subject.shrinks ? t?.memory : undefined);
    thrown = { error: shortage?.excuse ? new Skip(shortage.excuse) : error };
  }
  if (!t) {
    return {
      findings: { ...verdictForError(thrown!.error, true), metrics: [] },
      shortage,
      needsRestart,
    };
  }
  let verdict: Verdict = t.failures.verdict(thrown, subject.blameDriver);

  const { warnings, details, accuracy, timeline, health, link, charts } = t.remarks;
  const notes = [...accuracy ? [formatAccuracy(accuracy)] : [], ...t.remarks.notes];
  let { step } = t.remarks;
  t.step(RELEASE);
  try {
    await t[Symbol.asyncDispose]();
    // A reproducer is to hold the calls of one run only.
    const isRecorded = asFailure(thrown?.error)?.record !== undefined;
    if (!isRecorded) verdict = await withRecurrence(t, subject, verdict, reached);
    alsoRelease?.();
  } catch (error) {
    needsRestart = true;
    if (!isProblem(verdict.outcome) || verdict.failure?.explained) {
      verdict = verdictForError(error, subject.blameDriver);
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
    accuracy: passed ? accuracy : undefined,
    health,
    link,
    charts: passed ? charts : undefined,
    timeline: passed ? timeline : undefined,
    step: isProblem(verdict.outcome) ? step : undefined,
  };
  return { ...subcases, findings, shortage, needsRestart };
}
