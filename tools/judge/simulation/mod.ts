/** Is a kernel sound on its data, and what must it compute? Oclgrind is the witness. */
import { formatNumber } from "../../../base/format.ts";
import { createRandom } from "../../../runner/mod.ts";
import { type Contents, discard, volumeOf } from "../launch.ts";
import { Leeway } from "../leeway.ts";
import { type Fault, isCertain } from "./faults.ts";
import { dependsOnUnspecified, findDependence, GARBAGE } from "./independence.ts";
import type { Simulated } from "./oclgrind.ts";
import { RaceDetector } from "./races.ts";
import type { Reference } from "./reference.ts";
import { cornerGroups, sampleGroups } from "./sample.ts";
import type { Simulation } from "./simulation.ts";

/** A kernel's faults, or its reference, or why there is neither. */
export type Soundness = { faults: Fault[] } | { reference: Reference } | { obstacle: string };

/** Each run has at most this many times the groups of the one before, since some groups cost far more than others. */
const GROWTH = 16;
/** The part of a simulation's time that a sample takes. */
const SHARE_OF_SAMPLE = 1 / 4;
/** In groups. Their list must fit into any device's constant memory; see `isolation.ts`. */
const LARGEST_SAMPLE = 8192;

/** Runs more and more groups, up to all of them or a sample. Stops at a fault. */
async function runMostGroups(
  { counts, seconds }: Simulation,
  seed: number,
  runOn: (groups: number[][]) => Promise<Simulated>,
): Promise<{ run: Simulated; groups: number[][] }> {
  const total = volumeOf(counts);
  let groups = cornerGroups(counts);
  let run = await runOn(groups);
  while (run.problem === undefined && !run.faults.some(isCertain) && groups.length < total) {
    const affordable = groups.length * seconds / run.seconds;
    const wanted = affordable >= total
      ? total
      : Math.min(LARGEST_SAMPLE, Math.floor(SHARE_OF_SAMPLE * affordable));
    const length = Math.min(wanted, GROWTH * groups.length);
    if (length < Math.min(total, 2 * groups.length)) break;
    const more = sampleGroups(counts, length, createRandom(seed, "groups"));
    const larger = await runOn(more);
    if (larger.problem !== undefined && !larger.faults.some(isCertain)) break;
    discard(run.contents);
    [run, groups] = [larger, more];
  }
  return { run, groups };
}

function describeGap(
  checked: number,
  total: number,
  races: "all" | "leading" | "none",
): string | undefined {
  if (checked < total) {
    return `Oclgrind has checked only ${formatNumber(checked)} of the ${
      formatNumber(total)
    } groups; --duration gives it more time`;
  }
  const where = { all: undefined, leading: "the first groups only", none: "no group" }[races];
  return where &&
    `Oclgrind has looked for races in ${where}, since that takes 48 times the memory of the buffers`;
}

/** Looks for faults, and computes the reference. */
export async function checkSoundness(simulation: Simulation, seed: number): Promise<Soundness> {
  const { counts, analysis: { comparison } } = simulation;
  if (!counts.every(Number.isInteger)) return { obstacle: "its groups differ in size" };
  const detector = new RaceDetector(simulation);
  const runner = detector.takesLaunch ? detector : simulation;
  const { run, groups } = await runMostGroups(simulation, seed, (each) => runner.run(each));
  // The unspecified values are listed too, since they may have led to the rest.
  if (run.faults.some(isCertain)) return { faults: run.faults };
  if (run.problem !== undefined) return { obstacle: run.problem };
  const races = detector.takesLaunch ? [] : await detector.findInLeadingGroups(groups.length);
  if (races?.length) return { faults: races };

  const { contents, variables, seconds, faults: unspecified } = run;
  const { sameValueRaces } = detector;
  const isSample = groups.length < volumeOf(counts);
  const reference = {
    ...{ simulation, groups, seconds, contents, variables, isSample },
    leeway: new Leeway(comparison, contents, { isSample }),
    gap: describeGap(
      groups.length,
      volumeOf(counts),
      detector.takesLaunch ? "all" : races ? "leading" : "none",
    ),
    hasRaceCheck: races !== undefined,
    suspicions: [...sameValueRaces, ...unspecified],
  };
  if (unspecified.length > 0 && await dependsOnUnspecified(reference)) {
    return { faults: unspecified };
  }
  const dependence = await findDependence(reference, GARBAGE.positive);
  if (!dependence) return { reference };
  if (dependence === "chance") return { obstacle: "its results there vary from run to run" };
  return {
    faults: dependence.kind === "race" && sameValueRaces.length > 0 ? sameValueRaces : [dependence],
  };
}

/** The reference with each inexact operation rounded in another legal way. Variants are counted from 1. */
export async function vary(
  { simulation, groups }: Reference,
  variant: number,
): Promise<Contents | undefined> {
  const garbage = variant % 2 ? GARBAGE.positive : GARBAGE.negative;
  const run = await simulation.run(groups, {
    purpose: "rounding",
    variation: { variant, garbage },
  });
  return run.problem === undefined ? run.contents : undefined;
}
