/**
 * The judge: whose fault is it if a launch goes wrong?
 *
 * launch → front end → is the kernel sound on this data? → runs on the device → is the difference legal? → judgement
 */
import type { Target } from "../../runner/drivers/discovery.ts";
import type { Analysis } from "./analysis.ts";
import { judgeByReference } from "./by_reference.ts";
import { judgeByWitnesses } from "./by_witnesses.ts";
import { BUILD } from "./cases.ts";
import { analyse, type JudgeOptions, simulate } from "./examination.ts";
import { listFaults } from "./fault_messages.ts";
import type { Judgement } from "./judgement.ts";
import type { Lab } from "./lab.ts";
import type { Launch } from "./launch.ts";
import { judgeOverrun, judgeProblem } from "./misbehaviour.ts";
import { judgeRefusedProgram } from "./refusals.ts";
import { Runs, SHORT_TIMEOUT } from "./runs.ts";
import type { Fault } from "./simulation/faults.ts";
import type { Reference } from "./simulation/reference.ts";
import type { Trial } from "./trial.ts";
import { ask } from "./workers.ts";

/** A judgement, and what it rests on. There is no trial if the device or the program could not be used at all. */
export interface Ruling {
  judgement: Judgement;
  trial?: Trial;
  /** The seconds that the program took to build, if it did. */
  buildSeconds?: number;
}

/** What follows from Oclgrind alone. It holds for every device that compiles the same code. */
interface Examination {
  analysis: Analysis;
  runs: Runs;
  /** Present if no device need run the kernel. */
  judgement?: Judgement;
  reference?: Reference;
  gap?: string;
}

async function judgeRuns(trial: Trial): Promise<Judgement> {
  const answer = await trial.runs.on(trial.target);
  if (answer.problem) return await judgeProblem(trial, answer.problem);
  const observation = answer.output;
  if (observation.overrun !== undefined) return await judgeOverrun(trial, observation.overrun);
  return await judgeByReference(trial, observation) ?? await judgeByWitnesses(trial, observation);
}

/** Judges one launch, on one device after another. */
export class Judge {
  readonly #lab: Lab;
  readonly #launch: Launch;
  readonly #options: JudgeOptions;
  readonly #examinations = new Map<string, Examination>();

  constructor(lab: Lab, launch: Launch, options: JudgeOptions = {}) {
    this.#lab = lab;
    this.#launch = launch;
    this.#options = options;
  }

  async #judgeFaults(analysis: Analysis, faults: readonly Fault[]): Promise<Judgement> {
    const sifted = await this.#options.sift?.(faults, analysis, async (launch) => {
      const other = await analyse(this.#lab, launch, analysis.traits, this.#options);
      const soundness = await simulate(this.#lab, other, this.#options);
      return "obstacle" in soundness ? undefined : "faults" in soundness ? soundness.faults : [];
    }) ?? { faults };
    return "advice" in sifted
      ? {
        blame: "undecided",
        message: `${sifted.advice}. With the guess, Oclgrind finds:\n${
          listFaults(faults, analysis)
        }`,
      }
      : {
        blame: "kernel",
        message: `the kernel is at fault. Oclgrind finds:\n${listFaults(sifted.faults, analysis)}`,
      };
  }

  async #examine(analysis: Analysis): Promise<Examination> {
    const { code, launch, traits: { dialect } } = analysis;
    const key = JSON.stringify([code, launch.local, dialect.capabilities.includes("cl_khr_fp64")]);
    const runs = new Runs(this.#lab, launch, this.#options);
    if (analysis.facts?.hasState) {
      const message =
        "it uses a global variable of its program, whose value is no part of a launch";
      return { analysis, runs, judgement: { blame: "undecided", message } };
    }
    if (!this.#examinations.has(key)) {
      const soundness = await simulate(this.#lab, analysis, this.#options);
      const found = "faults" in soundness
        ? { judgement: await this.#judgeFaults(analysis, soundness.faults) }
        : "reference" in soundness
        ? { ...soundness, gap: soundness.reference.gap }
        : { gap: soundness.obstacle };
      this.#examinations.set(key, {
        analysis,
        runs,
        ...found,
      });
    }
    return this.#examinations.get(key)!;
  }

  /** A kernel that has a fault is not run on the device, which it might hang. */
  async rule(target: Target): Promise<Ruling> {
    const [lab, options] = [this.#lab, this.#options];
    const described = await lab.traitsOf(target);
    if (described.problem) {
      return {
        judgement: {
          blame: "undecided",
          message: `the device cannot be used: ${described.problem.message}`,
        },
      };
    }
    const { program, kernel } = this.#launch;
    const timeout = options.isQuick ? SHORT_TIMEOUT : undefined;
    const [built, { judgement, ...examination }] = await Promise.all([
      ask(lab.run, target, BUILD, { program, kernel, timeout }),
      analyse(lab, this.#launch, described.output, options).then((analysis) =>
        this.#examine(analysis)
      ),
    ]);
    const trial = { lab, target, options, ...examination };
    // Without clang, Oclgrind has compiled the source with macros of its own.
    if (judgement && (trial.analysis.facts || !built.problem)) return { judgement, trial };
    if (built.problem) {
      const refused = { program, kernel, hasBuiltOnOclgrind: trial.reference !== undefined };
      return { judgement: await judgeRefusedProgram(lab, target, refused, built.problem), trial };
    }
    return { judgement: await judgeRuns(trial), trial, buildSeconds: built.output.seconds };
  }
}
