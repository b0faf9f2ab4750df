/** Judging a launch that is refused, crashes, hangs or writes outside its buffers. */
import type { Verdict } from "../../base/verdicts.ts";
import { findDoubtInKernel, SOUND } from "./by_reference.ts";
import { platformsOf, testimonies } from "./by_witnesses.ts";
import { type Judgement, type Symptom, undecided } from "./judgement.ts";
import { isShortage } from "./resources.ts";
import type { Trial } from "./trial.ts";

/** It is the driver's fault if Oclgrind has run the whole launch, or else if two other drivers run it alike. */
async function judgeSymptom(trial: Trial, symptom: Symptom, text: string): Promise<Judgement> {
  const { lab, reference, gap, analysis: { comparison, facts } } = trial;
  const doubt = reference && await findDoubtInKernel(trial, reference);
  if (doubt) return undecided(text, doubt);
  if (reference && !reference.isSample) return { blame: "driver", symptom, proof: SOUND };
  // A launch that is too long for Oclgrind may be too long for the timeout.
  const isSlow = symptom.kind === "problem" && symptom.problem.outcome === "timeout" && reference;
  const heard = lab.oclgrind && facts && !isSlow ? await Array.fromAsync(testimonies(trial)) : [];
  const agreeing = heard.filter(({ contents }) =>
    !comparison.firstDifference(heard[0].contents, contents)
  );
  return agreeing.length > 1 && !facts!.usesSubGroups
    ? { blame: "driver", symptom, proof: `${platformsOf(agreeing)} run it alike` }
    : undecided(text, gap!);
}

/** A run that did not end well. The worker reports a shortage as such only for a launch that needs little. */
export async function judgeProblem(trial: Trial, problem: Verdict): Promise<Judgement> {
  const { outcome, message = "", failure } = problem;
  if (outcome === "notrun") return { blame: "undecided", message };
  if (outcome !== "crash" && outcome !== "timeout" && !isShortage(failure?.call, failure?.status)) {
    return { blame: "lacking", message: `this device does not take the launch: ${message}` };
  }
  if (failure?.signal === "SIGKILL") {
    return undecided(message, "the system may have run out of memory");
  }
  return await judgeSymptom(trial, { kind: "problem", problem }, message);
}

/** A run that has changed the guard cells beside a memory. */
export async function judgeOverrun(trial: Trial, memory: number): Promise<Judgement> {
  const { target, runs, reference, analysis, options } = trial;
  const what = `it writes outside ${analysis.comparison.nameOf(memory)}`;
  if (reference && !reference.isSample) {
    return await judgeSymptom(trial, { kind: "overrun", memory }, what);
  }

  const { length } = analysis.launch.memories[memory].bytes;
  const fault = {
    kind: "access" as const,
    what,
    lines: [],
    bytes: { memory, start: length, end: 2 * length },
  };
  const sifted = await options.sift?.([fault], analysis, () => Promise.resolve(undefined));
  if (sifted && "advice" in sifted) return undecided(what, sifted.advice);
  const unoptimised = await runs.on(target, "unoptimised");
  const isEverywhere = !unoptimised.problem && unoptimised.output.overrun === memory &&
    (await testimonies(trial).next()).done;
  return isEverywhere
    ? { blame: "kernel", message: `the kernel is at fault: ${what}, with optimisation and without` }
    : await judgeSymptom(trial, { kind: "overrun", memory }, what);
}
