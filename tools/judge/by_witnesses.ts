/** Judging a device's values where Oclgrind has not computed them all: against the user's files, or other drivers. */
import { TYPES } from "../../suites/kit/numbers/types.ts";
import type { Target } from "../../runner/drivers/discovery.ts";
import { type Analysis, findUnboundedError } from "./analysis.ts";
import { NO_CLANG } from "./by_reference.ts";
import type { Observation } from "./cases.ts";
import { describeDifference, type Difference } from "./comparison.ts";
import { type Judgement, undecided } from "./judgement.ts";
import type { Contents } from "./launch.ts";
import { Leeway } from "./leeway.ts";
import type { Trial } from "./trial.ts";

/** Another driver, and what it has computed in each of its runs. */
interface Testimony {
  platform: string;
  /** Missing if the run was recorded earlier. */
  witness?: Target;
  contents: Contents;
  subGroupSize?: number;
}

const IN_FILE = "in the reference file";
const LENIENTLY = { allowsCancellation: true };

/** The first value that differs by more than rounding, or the order of atomic operations, commonly explains. */
export function firstDifference(
  { comparison, facts }: Analysis,
  expected: Contents,
  actual: Contents,
): Difference | undefined {
  const first = comparison.firstDifference(expected, actual, LENIENTLY);
  return first && facts?.usesOrderOfAtomics && comparison.isPermutation(expected, actual)
    ? undefined
    : first;
}

/** Such as `rusticl and NVIDIA CUDA`. */
export const platformsOf = (testimonies: readonly Testimony[]): string =>
  testimonies.map(({ platform }) => platform).join(" and ");

/** The other drivers on which the launch runs, with the same result each time. */
export async function* testimonies(
  { lab, target, runs, analysis, options: { recorded } }: Trial,
): AsyncGenerator<Testimony> {
  const witnesses = lab.witnessesFor(target);
  const isAbsent = (platform: string): boolean =>
    [target, ...witnesses].every(({ identity }) => identity.platform !== platform);
  if (recorded && isAbsent(recorded.platform)) yield recorded;
  for (const witness of witnesses) {
    const { results: [contents, ...others] = [], subGroupSize } =
      await runs.observationOn(witness) ?? {};
    if (contents && !others.some((each) => firstDifference(analysis, contents, each))) {
      yield { platform: witness.identity.platform, witness, contents, subGroupSize };
    }
  }
}

/** Why a difference from other drivers or from a file proves nothing, whatever its values are. */
function findDoubt(
  { lab, analysis, gap }: Trial,
  { subGroupSize }: Observation,
  agreeing: Testimony[],
): string | undefined {
  const { facts } = analysis;
  if (!lab.oclgrind) return gap;
  if (!facts) return NO_CLANG;
  if (facts.usesOrderOfAtomics) return "it depends on the order of atomic operations";
  const haveOtherSubGroups = agreeing.length > 0 &&
    agreeing.every((each) => each.subGroupSize !== subGroupSize);
  return facts.usesSubGroups && haveOtherSubGroups
    ? "the size of a sub-group differs too"
    : findUnboundedError(analysis);
}

/** Blames the driver for differing from `right`, unless a legal cause may explain that. `agreeing` have computed it too. */
async function blameUnlessLegal(
  trial: Trial,
  observation: Observation,
  { right, where, agreeing }: { right: Contents; where: string; agreeing: Testimony[] },
): Promise<Judgement> {
  const { runs, analysis, gap } = trial;
  const [contents] = observation.results;
  const symptom = describeDifference(firstDifference(analysis, right, contents)!, where);
  const doubt = findDoubt(trial, observation, agreeing);
  if (doubt) return undecided(symptom, doubt);

  // What another build changes on a sound driver comes from rounding, or from undefined behaviour.
  const leeway = new Leeway(analysis.comparison, right, LENIENTLY);
  for (const { witness } of agreeing) {
    for (const build of ["unoptimised", "unfused"] as const) {
      const other = witness && await runs.observationOn(witness, build);
      if (other) leeway.add(other.results[0]);
    }
  }
  const assessment = leeway.assess(contents, { isUnbounded: true });
  const [first] = assessment.wrong;
  if (!first || (analysis.facts!.usesFloats && TYPES[first.leaf.type].kind === "integer")) {
    return undecided(symptom, `that may come from rounding or from undefined behaviour. ${gap}`);
  }
  return {
    blame: "driver",
    symptom: { kind: "values", assessment },
    proof: `the right values are ${where}`,
  };
}

/** The device has agreed with all that Oclgrind has computed. What that leaves open, files or other drivers must confirm. */
export async function judgeByWitnesses(trial: Trial, observation: Observation): Promise<Judgement> {
  const { target, runs, analysis, gap, options: { expected = new Map() } } = trial;
  const { results: [contents, ...others] } = observation;
  const passes = (message: string): Judgement => ({ blame: "nobody", message, observation });
  const withExpected = (run: Contents): Contents =>
    run.map((bytes, memory) => expected.get(memory) ?? bytes);
  const fromFile = firstDifference(analysis, withExpected(contents), contents);
  const notAsInFile = fromFile && describeDifference(fromFile, IN_FILE);
  if (!gap) {
    return notAsInFile
      ? {
        blame: "kernel",
        message:
          `the kernel or the file is at fault: ${notAsInFile}. Oclgrind agrees with this device`,
      }
      : passes(
        `Oclgrind finds no fault in it, and computes the same${
          analysis.facts ? "" : `, but ${NO_CLANG}`
        }`,
      );
  }
  if (others.some((each) => firstDifference(analysis, contents, each))) {
    return undecided("its runs differ, as they do with a race", gap);
  }
  if (
    expected.size > 0 && !fromFile &&
    contents.every((bytes, memory) => !bytes || expected.has(memory))
  ) {
    return passes(`It computes what is ${IN_FILE}. ${gap}`);
  }

  const differing: Testimony[] = [];
  for await (const testimony of testimonies(trial)) {
    const platform = platformsOf([testimony]);
    if (firstDifference(analysis, testimony.contents, contents)) differing.push(testimony);
    else if (notAsInFile) return undecided(notAsInFile, `${platform} agrees with this device`);
    else return passes(`It computes the same on ${platform}. ${gap}`);
  }
  if (fromFile) {
    const agreeing = differing.filter((each) =>
      !firstDifference(analysis, withExpected(each.contents), each.contents)
    );
    return await blameUnlessLegal(trial, observation, {
      right: withExpected(contents),
      where: IN_FILE,
      agreeing,
    });
  }
  for (const { contents: right } of differing) {
    const agreeing = differing.filter((each) => !firstDifference(analysis, right, each.contents));
    if (agreeing.length > 1) {
      return await blameUnlessLegal(trial, observation, {
        right,
        where: `on ${platformsOf(agreeing)}`,
        agreeing,
      });
    }
  }

  const [other, where] = differing.length > 0
    ? [differing[0].contents, `on ${platformsOf(differing.slice(0, 1))}`]
    : [(await runs.observationOn(target, "unoptimised"))?.results[0], "with -cl-opt-disable"];
  const difference = other && firstDifference(analysis, other, contents);
  if (difference) return undecided(describeDifference(difference, where), gap);
  const message =
    `nothing looks wrong, but neither a second driver nor --reference confirms its results. ${gap}`;
  return { blame: "undecided", message, observation };
}
