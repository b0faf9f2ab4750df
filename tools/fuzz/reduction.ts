/** Making a failed kernel smaller, for as long as it fails in the same way. */
import { byImpact, rateFailure } from "../../base/impact.ts";
import type { Verdict } from "../../base/verdicts.ts";
import type { Capabilities } from "../../suites/generator/capabilities.ts";
import { type GeneratedKernel, reduceKernel } from "../../suites/generator/reduce.ts";
import { type Specimen, timeFactor } from "../../suites/generator/specimen.ts";
import { mayShareCause, symptomOf } from "./symptoms.ts";

/** A reduction ends after this many builds or seconds, with the smallest kernel so far. A large kernel gets more of both. */
const LIMITS = { tries: 300, seconds: 180 };
/** The seconds after which a try counts as a hang. With the run's own timeout, there would be time for only a few. */
const HANG_TIMEOUT = 5;

/** A kernel that fails, and how. */
export interface Failing extends GeneratedKernel {
  problem: Verdict;
}

/** What a reduction works with. */
export interface Reducer {
  capabilities: Capabilities;
  signal: AbortSignal;
  /** Runs a kernel, and returns its failure if it has one. */
  run(specimen: Specimen, worker: "any" | "fresh", timeout?: number): Promise<Verdict | undefined>;
  /** Called for each try whose failure has a worse impact, such as a wrong value where the whole kernel crashes. */
  onWorse(failing: Failing): Promise<void>;
}

const isWorse = (a: Verdict, b: Verdict): boolean =>
  byImpact({ impact: rateFailure(a) }, { impact: rateFailure(b) }) < 0;

/** The smallest kernel that fails in a fresh worker as `whole` does there. */
export async function reduceFailing(
  whole: Failing,
  { capabilities, signal, run, onWorse }: Reducer,
): Promise<Failing> {
  const isHang = whole.problem.outcome === "timeout";
  // How a kernel fails can depend on what its worker has run before, and a finding must replay alone.
  const alone = !isHang && await run(whole.specimen, "fresh");
  const original = alone ? { ...whole, problem: alone } : whole;
  const failsAlike = (problem: Verdict | undefined): boolean =>
    problem !== undefined && mayShareCause(symptomOf(original.problem), symptomOf(problem));
  const factor = timeFactor(whole.specimen.source);
  const end = performance.now() + 1000 * LIMITS.seconds * factor;
  const smaller = await reduceKernel(whole, {
    capabilities,
    async fails(kernel): Promise<boolean> {
      const problem = await run(kernel.specimen, "any", isHang ? HANG_TIMEOUT : undefined);
      if (!problem) return false;
      if (failsAlike(problem)) return true;
      if (problem.outcome !== "timeout" && failsAlike(await run(kernel.specimen, "fresh"))) {
        return true;
      }
      if (isWorse(problem, original.problem)) await onWorse({ ...kernel, problem });
      return false;
    },
    shouldStop: (tries) =>
      tries >= LIMITS.tries * factor || performance.now() > end || signal.aborted,
  });
  // A try may have failed only because an earlier one had damaged its worker, or because its timeout was short.
  for (const each of smaller) {
    const problem = await run(each.specimen, "fresh");
    if (problem && failsAlike(problem)) return { ...each, problem };
  }
  return original;
}
