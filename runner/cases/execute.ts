/** Running one case in this process. */
import { formatAccuracy } from "../../base/format.ts";
import { isProblem, type Metric } from "../../base/result.ts";
import { type CaseRecord, recordOf, type Verdict } from "../../base/verdicts.ts";
import { readHealth } from "../../ffi/mod.ts";
import { judgeHealth } from "../measurements/health.ts";
import { findRecurrence } from "../measurements/recurrence.ts";
import { rerunExperiment, sampleExperiment, type Stages } from "../measurements/sampling.ts";
import { asExperiment, failIfFalse } from "../measurements/workload.ts";
import { detectShortage, type Shortage } from "../memory/shortage.ts";
import type { BuiltInCase } from "./built_in.ts";
import type { Fixture } from "./fixture.ts";
import type { FixtureRemarks, OpenFixture } from "./open_fixture.ts";
import type { Thrown } from "./subcase_failures.ts";
import {
  openSlice,
  runSubcases,
  shortenTimeout,
  type SubcaseRun,
  type SubcaseSelection,
} from "./subcases.ts";
import type { Experiment } from "./suite.ts";
import { asFailure, needsRestartAfter, Skip, verdictForError } from "./verdict.ts";

/** One try at a case. */
export interface Attempt extends Partial<Pick<SubcaseRun, "unfinished">> {
  /** The verdict on the case's own code, and its remarks. Those of its subcases are announced as they come. */
  record: CaseRecord;
  /** It ran out of memory. */
  shortage?: Shortage;
  /** The device may be lost, or the process damaged. A wrong value alone is no reason for that. */
  needsRestart: boolean;
}

/** The step in which a case's resources go back to the driver. */
const RELEASE = "release";

/** Ends the case as a skip if the device lacks what it requires. */
export function skipIfLacking(t: Fixture, { requires }: BuiltInCase): void {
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
  subject: BuiltInCase,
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
  t: OpenFixture,
  subject: BuiltInCase,
  verdict: Verdict,
  reached: Stages,
): Promise<Verdict> {
  const { failure, message = "" } = verdict;
  const isNewWrongValue = failure?.kind === "wrong-value" && !failure.explained;
  const canRerun = subject.rerun || subject.group === "performance";
  if (!isNewWrongValue || failure.recurrence || !canRerun) return verdict;
  // The failure stands even if the worker dies in the runs that follow.
  t.announce({ kind: "verdict", verdict });
  const recurrence = await findRecurrence(t, message, async (again, tryCheck) => {
    if (!subject.setup) return await subject.rerun!(again);
    await rerunExperiment(again, asExperiment(await subject.setup(again)), reached, tryCheck);
  });
  return { ...verdict, failure: { ...failure, recurrence } };
}

/** The record of a case's own code. Only a pass keeps its figures. */
function ownRecord(verdict: Verdict, remarks: FixtureRemarks, metrics: Metric[]): CaseRecord {
  const { notes, warnings, details, health, link, accuracy, charts, timeline } = remarks;
  const message = [...accuracy ? [formatAccuracy(accuracy)] : [], ...notes].join("; ") || undefined;
  return recordOf({ message, ...verdict }, {
    warnings,
    details: Object.keys(details).length > 0 ? details : undefined,
    health,
    link,
    ...verdict.outcome === "pass" && { metrics, accuracy, charts, timeline },
  });
}

/** Runs a case and releases its fixture, then whatever else is given. Never throws. */
export async function execute(
  subject: BuiltInCase,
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
  if (!t) return { record: recordOf(verdictForError(thrown!.error, true)), shortage, needsRestart };
  let verdict: Verdict = { key: "", ...t.failures.verdict(thrown, subject.blameDriver) };
  if (isProblem(verdict.outcome)) verdict.step = t.remarks.step;
  // Releasing could crash, and that would be held against the case.
  if (subcases?.isAbandoned) return { record: recordOf(verdict), unfinished: true, needsRestart };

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
      verdict = { key: "", ...verdictForError(error, subject.blameDriver), step: RELEASE };
    }
  }
  const record = { ...ownRecord(verdict, t.remarks, metrics), omitted: subcases?.omitted };
  return { record, unfinished: subcases?.unfinished, shortage, needsRestart };
}
