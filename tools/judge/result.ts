/** From a ruling to a result: its message, its time, and for a driver's fault the cure and the reproducer. */
import { formatValue } from "../../base/format.ts";
import type { Metric, Result } from "../../base/result.ts";
import { median, spread } from "../../base/statistics.ts";
import { type CaseRecord, recordOf, type Verdict } from "../../base/verdicts.ts";
import { toResult } from "../../report/stored/conversion.ts";
import type { Target } from "../../runner/drivers/discovery.ts";
import { repeatCommand } from "../../runner/runs/repeat_command.ts";
import { derived } from "../../suites/kit/measurements/figures.ts";
import { bugsTouching } from "../../suites/known/mod.ts";
import type { Analysis } from "./analysis.ts";
import { assess, isClean } from "./by_reference.ts";
import type { Observation } from "./cases.ts";
import type { Symptom } from "./judgement.ts";
import type { Lab } from "./lab.ts";
import type { Ruling } from "./mod.ts";
import { writeReduced } from "./reduce.ts";
import { verdictOn, writeReproducer } from "./reproducer.ts";
import type { Trial } from "./trial.ts";

/** The time of a launch, and the throughput that follows from it. */
function timeMetrics({ launch: { memories } }: Analysis, { seconds }: Observation): Metric[] {
  const samples = seconds.map((each) => 1000 * each);
  const value = median(samples);
  const bytes = memories.reduce((sum, memory) => sum + memory.bytes.length, 0);
  const throughput = derived(
    "throughput, with each buffer counted once",
    bytes / value / 1e6,
    "GB/s",
    "higher",
  );
  return [
    { name: "time", unit: "ms", better: "lower", value, samples, spread: spread(samples) },
    ...bytes > 0 ? [throughput] : [],
  ];
}

/** Whether the symptom goes away with `-cl-opt-disable`. */
async function isCuredUnoptimised(trial: Trial, symptom: Symptom): Promise<boolean> {
  const { runs, target, reference, analysis: { comparison } } = trial;
  const [contents] = (await runs.observationOn(target, "unoptimised"))?.results ?? [];
  if (!contents || (reference && !isClean(await assess(trial, reference, contents)))) return false;
  return symptom.kind !== "values" ||
    symptom.assessment.wrong.every((each) => comparison.isRightIn(contents, each));
}

/** What a result says of a driver's fault. A build's log comes last. */
export function blameMessage(
  proof: string,
  { message = "", failure }: Verdict,
  isCuredUnoptimised: boolean,
): string {
  const [first, ...log] = failure?.kind === "build"
    ? ["it does not build", message]
    : message.split("\n");
  const cure = isCuredUnoptimised ? "cures it" : "does not cure it";
  return [`the driver is at fault, since ${proof}: ${first}; -cl-opt-disable ${cure}`, ...log]
    .join("\n");
}

async function recordOfBlame(
  trial: Trial,
  symptom: Symptom,
  proof: string,
  id: string,
): Promise<CaseRecord> {
  const verdict = verdictOn(symptom, trial.analysis);
  const message = blameMessage(proof, verdict, await isCuredUnoptimised(trial, symptom));
  const { secondsToReduce, signal } = trial.lab;
  const notes = [await writeReproducer(trial, symptom, id)];
  if (secondsToReduce && !signal.aborted) {
    notes.push(await writeReduced({ trial, symptom }, id, secondsToReduce));
  }
  const reproducer = notes.filter(Boolean).join("\n") || undefined;
  return recordOf({ ...verdict, message, reproducer });
}

/** A ruling as a record. For a driver's fault, this writes the reproducer and the reduced kernel. */
async function recordOfRuling(
  { judgement, trial }: Ruling,
  id: string,
): Promise<CaseRecord> {
  if (judgement.blame === "driver") {
    return await recordOfBlame(trial!, judgement.symptom, judgement.proof, id);
  }
  const { blame, message } = judgement;
  const metrics = "observation" in judgement && judgement.observation
    ? timeMetrics(trial!.analysis, judgement.observation)
    : [];
  if (blame === "nobody") return recordOf({ outcome: "pass", message }, { metrics });
  const time = metrics[0] ? `. Unverified, it takes ${formatValue(metrics[0].value, "ms")}` : "";
  return recordOf({ outcome: blame === "kernel" ? "error" : "notrun", message: message + time });
}

/** The result of a ruling on a device. `start` is when the work on it began, by `performance.now`. */
export async function resultOf(
  lab: Lab,
  target: Target,
  id: string,
  start: number,
  ruling: Ruling,
): Promise<Result> {
  const { run: { context: { installation, options }, tasks }, signal } = lab;
  // Runs that were cut short prove nothing.
  const record = signal.aborted
    ? recordOf({ outcome: "notrun", message: "interrupted" })
    : await recordOfRuling(ruling, id);
  const seconds = Math.round(performance.now() - start) / 1000;
  const bugs = bugsTouching(target.identity, ruling.trial?.analysis.code ?? "");
  return {
    ...toResult({ id, device: target.identity.id, seconds }, record),
    repeat: repeatCommand(installation, options, tasks.find((task) => task.target === target)!),
    bugs: bugs.length > 0 ? bugs : undefined,
  };
}
