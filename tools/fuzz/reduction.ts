/** Making a failed kernel smaller, for as long as it fails in the same way. */
import { byImpact, rateFailure } from "../../base/impact.ts";
import type { Verdict } from "../../base/verdicts.ts";
import type { Capabilities } from "../../suites/generator/capabilities.ts";
import { type GeneratedKernel, reduceKernel } from "../../suites/generator/reduce.ts";
import { type Specimen, timeFactor } from "../../suites/generator/specimen.ts";
import { mayShareCause, symptomOf } from "./symptoms.ts";

/** A reduction ends after this many builds or seconds, with the smallest kernel so far. A large kernel gets more seconds. */
const LIMITS = { tries: 300, seconds: 180 };

/** A kernel that fails, and how. */
export interface Failing extends GeneratedKernel {
  problem: Verdict;
}

/** What a reduction works with. */
export interface Reducer {
  capabilities: Capabilities;
  signal: AbortSignal;
  /** Runs a kernel, and returns its failure if it has one. */
  run(specimen: Specimen, worker: "any" | "fresh"): Promise<Verdict | undefined>;
  /** Called for each try whose failure has a worse impact, such as a wrong value where the whole kernel crashes. */
  onWorse(failing: Failing): Promise<void>;
}

const isWorse = (a: Verdict, b: Verdict): boolean =>
  byImpact({ impact: rateFailure(a) }, { impact: rateFailure(b) }) < 0;

/** The smallest kernel that has the symptom of `whole` in a fresh worker. */
export async function reduceFailing(
  whole: Failing,
  { capabilities, signal, run, onWorse }: Reducer,
): Promise<Failing> {
  const failsAlike = (problem: Verdict | undefined): problem is Verdict =>
    problem !== undefined && mayShareCause(symptomOf(whole.problem), symptomOf(problem));
  const end = performance.now() + 1000 * LIMITS.seconds * timeFactor(whole.specimen.source);
  const smaller = await reduceKernel(whole, {
    capabilities,
    async fails(kernel): Promise<boolean> {
      const problem = await run(kernel.specimen, "any");
      if (problem && isWorse(problem, whole.problem)) await onWorse({ ...kernel, problem });
      return failsAlike(problem);
    },
    shouldStop: (tries) => tries >= LIMITS.tries || performance.now() > end || signal.aborted,
  });
  // A try may have failed only because an earlier one had damaged its worker.
  for (const each of smaller) {
    const problem = await run(each.specimen, "fresh");
    if (failsAlike(problem)) return { ...each, problem };
  }
  return whole;
}
