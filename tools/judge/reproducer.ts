/** A driver's symptom as a verdict, and as a C program. */
import { formatCount, formatNumber } from "../../base/format.ts";
import type { Verdict } from "../../base/verdicts.ts";
import type { Target } from "../../runner/drivers/discovery.ts";
import type { Subject } from "../../runner/planning/job.ts";
import { withReproducers } from "../../runner/reproducers/mod.ts";
import type { Task } from "../../runner/workers/turn.ts";
import type { Analysis } from "./analysis.ts";
import { BUILD, type BuildRequest, RUN, type RunRequest } from "./cases.ts";
import { formatScalar, offsetOf, placeOf } from "./comparison.ts";
import type { Symptom } from "./judgement.ts";
import type { Lab } from "./lab.ts";
import { digestOf } from "./launch.ts";
import { SHORT_TIMEOUT } from "./runs.ts";
import type { Trial } from "./trial.ts";
import { taskFor } from "./workers.ts";

/** A driver's symptom as a verdict. */
export function verdictOn(symptom: Symptom, { comparison }: Analysis): Verdict {
  if (symptom.kind === "problem") return symptom.problem;
  if (symptom.kind === "overrun") {
    const message = `cells beside ${comparison.nameOf(symptom.memory)} have been written`;
    return {
      key: "",
      outcome: "fail",
      message,
      failure: { kind: "wrong-value", example: message },
    };
  }
  const { wrong, wrongCount } = symptom.assessment;
  const mismatches = wrong.map((each) => ({
    what: placeOf(each),
    expected: formatScalar(each.expected, each.leaf.type),
    actual: formatScalar(each.actual, each.leaf.type),
  }));
  const [{ what, expected, actual }] = mismatches;
  const example = `${what} is ${actual}, not ${expected}`;
  return {
    key: "",
    outcome: "fail",
    message: `${formatNumber(wrongCount)} of ${
      formatCount(comparison.size, "value")
    } wrong; ${example}`,
    mismatches,
    failure: { kind: "wrong-value", example, wrong: wrongCount, total: comparison.size },
  };
}

/** What makes the case `judge/run` fail in the same way. */
function requestFor(symptom: Symptom, { launch }: Analysis): RunRequest {
  if (symptom.kind === "problem") {
    return { launch, timeout: symptom.problem.outcome === "timeout" ? SHORT_TIMEOUT : undefined };
  }
  if (symptom.kind === "overrun") return { launch, failure: "overrun" };
  const [first] = symptom.assessment.wrong;
  const { view: { memory }, leaf: { type }, expected, allowed } = first;
  const failure = {
    name: placeOf(first),
    memory,
    offset: offsetOf(first),
    type,
    expected: formatScalar(expected, type),
    allowed,
  };
  return { launch, failure };
}

/** Writes a reproducer into the lab's folder. Returns where it is, or why there is none; or `undefined` if the run is stopped. */
async function write(
  { run }: Lab,
  task: Task & { subject: Subject },
  verdict: Verdict,
): Promise<string | undefined> {
  const { options: { repro }, supervision, onWriteFailure } = run.context;
  const context = { task, workers: run.targets.length, supervision, onWriteFailure };
  const message = verdict.failure?.kind === "build" ? "it does not build" : verdict.message;
  const [{ reproducer }] = await withReproducers(repro!, [{ ...verdict, message }], context);
  return reproducer;
}

/** Writes the reproducer of a launch. */
export function writeReproducer(
  { lab, target, analysis }: Trial,
  symptom: Symptom,
  name: string,
): Promise<string | undefined> {
  const subject = { name, inputs: digestOf(analysis.launch) };
  const task = taskFor(target, RUN, requestFor(symptom, analysis));
  return write(lab, { ...task, subject }, verdictOn(symptom, analysis));
}

/** Writes the reproducer of a build. */
export function writeBuildReproducer(
  lab: Lab,
  target: Target,
  request: BuildRequest,
  problem: Verdict,
  name: string,
): Promise<string | undefined> {
  const subject = { name, inputs: digestOf(request.program) };
  return write(lab, { ...taskFor(target, BUILD, request), subject }, problem);
}
