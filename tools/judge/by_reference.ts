/** Judging a device's values against those that Oclgrind has computed for a sound kernel. */
import { formatFew } from "../../base/format.ts";
import { bugsTouching } from "../../suites/known/mod.ts";
import { circumstancesOf, findUnboundedError } from "./analysis.ts";
import type { Observation } from "./cases.ts";
import { describeDifference, type Difference } from "./comparison.ts";
import { describeFault, listFaults } from "./fault_messages.ts";
import { type Judgement, undecided } from "./judgement.ts";
import { withSampledGroupsOnly } from "./isolation.ts";
import { type Contents, discard } from "./launch.ts";
import type { Assessment } from "./leeway.ts";
import { Runs } from "./runs.ts";
import { findDependence, GARBAGE } from "./simulation/independence.ts";
import { MENDED_BUGS } from "./simulation/mending.ts";
import { vary } from "./simulation/mod.ts";
import type { Reference } from "./simulation/reference.ts";
import type { Trial } from "./trial.ts";

/** The variations that blame needs, and the most that are made to excuse a difference. */
const VARIATIONS = { least: 6, most: 24 };

export const NO_CLANG =
  "clang has not compiled the kernel. It would tell the layout of its types, and what code it reaches";

/** Why a fault is the driver's. */
export const SOUND = "Oclgrind finds no fault in the kernel";

export const isClean = ({ wrongCount, doubtful }: Assessment): boolean =>
  wrongCount === 0 && !doubtful;

/** What is left of a run's differences from the reference. Variations are made for as long as they may change that. */
export async function assess(
  { analysis }: Trial,
  reference: Reference,
  contents: Contents,
): Promise<Assessment> {
  const { simulation, leeway, contents: expected, isSample, seconds } = reference;
  const { facts, comparison } = analysis;
  const nothing = { wrong: [], wrongCount: 0 };
  // A part of an atomic sum says nothing about the whole.
  if (isSample && facts?.usesAtomics !== false) return nothing;
  // Oclgrind does not store the last lane of a vector of three, and a device may.
  for (const difference of facts?.widensVectors ? comparison.differences(expected, contents) : []) {
    const mayBeLastLane = difference.view.leaves.length === 1 ||
      difference.leaf.path.endsWith(".w");
    if (mayBeLastLane && comparison.wasLeftAlone(difference)) leeway.release(difference);
  }
  const isUnbounded = findUnboundedError(analysis) !== undefined;
  const most = Math.min(
    VARIATIONS.most,
    Math.max(VARIATIONS.least, simulation.seconds / seconds),
  );
  for (;;) {
    const assessment = leeway.assess(contents, { isUnbounded });
    if (isClean(assessment)) return assessment;
    if (facts?.usesOrderOfAtomics && comparison.isPermutation(expected, contents)) return nothing;
    const isSettled = leeway.variations >= (assessment.wrongCount > 0 ? VARIATIONS.least : most);
    if (isSettled || facts?.usesFloats === false) return assessment;
    const variation = await vary(reference, leeway.variations + 1);
    if (!variation) return { ...nothing, doubtful: assessment.doubtful ?? assessment.wrong[0] };
    leeway.add(variation);
    discard(variation);
  }
}

/** Why wrong values need not be the driver's fault, going by the kernel alone. */
export async function findDoubtInKernel(
  { analysis }: Trial,
  reference: Reference,
): Promise<string | undefined> {
  const { facts } = analysis;
  if (!facts) return NO_CLANG;
  if (!reference.hasRaceCheck) return reference.gap;
  if (facts.usesAddresses) return "it depends on addresses, which differ between devices";
  if (circumstancesOf(analysis).addressing === "some") {
    return "it has a sampler without an addressing mode, and may read outside an image with that";
  }
  const suspicion = reference.suspicions.find(({ bytes }) => !bytes) ??
    await findDependence(reference, GARBAGE.negative);
  if (suspicion === "chance") return "its results on Oclgrind vary from run to run";
  return suspicion && `Oclgrind finds this in the kernel: ${describeFault(suspicion, analysis)}`;
}

/** Oclgrind sees no aliasing that is forbidden, and no variable that has ended. An optimiser shows them. */
async function findDoubtByOptimising(
  { analysis }: Trial,
  { simulation, groups }: Reference,
  wrong: Difference,
): Promise<string | undefined> {
  const run = await simulation.run(groups, { purpose: "optimisation" });
  return run.problem === undefined && !analysis.comparison.isRightIn(run.contents, wrong)
    ? "Oclgrind's own optimiser changes that value too. Pointers of different types, or restrict ones, may alias, or one may outlive its variable"
    : undefined;
}

/** Groups outside a sample may race with it, so the device must go wrong without them too. */
async function findDoubtInSample(trial: Trial, reference: Reference): Promise<string | undefined> {
  if (!reference.isSample) return undefined;
  const launch = await withSampledGroupsOnly(trial, reference);
  const alone = launch &&
    await new Runs(trial.lab, launch, trial.options).observationOn(trial.target);
  return alone && (await assess(trial, reference, alone.results[0])).wrongCount > 0
    ? undefined
    : `that needs groups which Oclgrind has not run, and which may race with these. ${reference.gap}`;
}

/** Why Oclgrind may be the one that is wrong. */
async function findDoubtInOclgrind(
  trial: Trial,
  reference: Reference,
  contents: Contents,
): Promise<string | undefined> {
  const { lab, target, runs, analysis: { comparison, code } } = trial;
  const confirms = async (other: Observation | undefined): Promise<boolean> =>
    !!other && isClean(await assess(trial, reference, other.results[0]));
  let isConfirmed = false;
  for (const witness of lab.witnessesFor(target)) {
    const other = await runs.observationOn(witness);
    if (await confirms(other)) isConfirmed = true;
    else if (other && !comparison.firstDifference(other.results[0], contents)) {
      return `${witness.identity.platform} agrees with this device, so Oclgrind may be wrong or have missed undefined behaviour`;
    }
  }
  const bugs = bugsTouching(lab.oclgrind!.identity!, code).map(({ id }) => id).filter((id) =>
    !MENDED_BUGS.includes(id)
  );
  if (
    isConfirmed || bugs.length === 0 ||
    await confirms(await runs.observationOn(target, "unoptimised"))
  ) return undefined;
  return `Oclgrind has known bugs in what the kernel uses: ${formatFew(bugs, 3)}`;
}

/** `undefined` if there is no reference, or all the device's results agree with it. */
export async function judgeByReference(
  trial: Trial,
  { results }: Observation,
): Promise<Judgement | undefined> {
  const { analysis, reference } = trial;
  if (!reference) return undefined;
  for (const contents of results) {
    const assessment = await assess(trial, reference, contents);
    if (isClean(assessment)) continue;
    const first = assessment.wrong[0] ?? assessment.doubtful;
    const symptom = describeDifference(first, "on Oclgrind");
    if (analysis.facts?.usesOrderOfAtomics) {
      return undecided(symptom, "it depends on the order of atomic operations");
    }
    if (assessment.wrongCount === 0) {
      const reason = !analysis.facts
        ? NO_CLANG
        : first.view.isOpaque
        ? `the type of ${first.view.name} is not known`
        : findUnboundedError(analysis) ??
          "rounding that the specification allows moves such values too";
      return undecided(symptom, reason);
    }
    const races = reference.suspicions.filter(({ bytes }) => bytes?.memory === first.view.memory);
    if (races.length > 0) {
      const message = `the kernel is at fault: ${symptom}, and several work-items write there:`;
      return { blame: "kernel", message: `${message}\n${listFaults(races, analysis)}` };
    }
    if (reference.gap && results.length > 1) {
      return undecided("its runs differ, as they do with a race", reference.gap);
    }
    const doubt = await findDoubtInKernel(trial, reference) ??
      await findDoubtInSample(trial, reference) ??
      await findDoubtByOptimising(trial, reference, first) ??
      await findDoubtInOclgrind(trial, reference, contents);
    if (doubt) return undecided(symptom, doubt);
    const proof = reference.isSample
      ? `${SOUND} in a sample of its groups, which go wrong alone too`
      : SOUND;
    return { blame: "driver", symptom: { kind: "values", assessment }, proof };
  }
}
