/** All that is learnt about a launch before it runs on a device: from clang, and from Oclgrind. */
import { type Analysis, chooseLocal } from "./analysis.ts";
import type { DeviceTraits } from "./cases.ts";
import { Comparison } from "./comparison.ts";
import { ParsedProgram } from "./front_end/mod.ts";
import type { Lab } from "./lab.ts";
import type { Contents, Launch } from "./launch.ts";
import type { Parameter } from "./parameter.ts";
import type { Fault } from "./simulation/faults.ts";
import { checkSoundness, type Soundness } from "./simulation/mod.ts";
import { Simulation } from "./simulation/simulation.ts";

/** The faults of another launch of the same kernel, or `undefined` if Oclgrind cannot run that. */
export type FaultsOf = (other: Launch) => Promise<readonly Fault[] | undefined>;

/** The faults that are the kernel's own or, if all come from clbench's guesses, what the user should give instead. */
export type Sifted = { faults: readonly Fault[] } | { advice: string };

/** What a launch left when a program ran it. */
export interface RecordedRun {
  platform: string;
  contents: Contents;
}

/** What the judge is told beside the launch. */
export interface JudgeOptions {
  /** What some memories must hold afterwards, by their indices. */
  expected?: ReadonlyMap<number, Uint8Array>;
  /** The kernel's parameters, for where clang cannot tell them. */
  parameters?: readonly Parameter[];
  /** It is a witness for the devices of other platforms. */
  recorded?: RecordedRun;
  /** Given if the launch is made up. */
  sift?(faults: readonly Fault[], analysis: Analysis, faultsOf: FaultsOf): Promise<Sifted>;
  /** The launch is known to be quick, so a hang needs no long wait. */
  isQuick?: boolean;
}

const NO_OCLGRIND = `Oclgrind ${
  Deno.build.os === "linux" ? "is not installed" : "is used only on Linux"
}. It would find races, bad accesses, unset values and undefined arithmetic in the kernel, and give a reference for its results`;

/** The seconds that Oclgrind gets for a launch that is known to be quick. */
const QUICK_SIMULATION = 2;

/** What clang says about a launch for a device with these traits. */
export async function analyse(
  lab: Lab,
  given: Launch,
  traits: DeviceTraits,
  { parameters }: JudgeOptions,
): Promise<Analysis> {
  const { program, kernel, global } = given;
  const output = program.kind === "source" && await lab.frontEndFor(traits)?.parse(program.units);
  const parsed = output instanceof ParsedProgram && output.kernelNames.includes(kernel)
    ? output
    : undefined;
  const facts = parsed?.factsOf(kernel);
  const described = await Promise.all(lab.devices.map((each) => lab.traitsOf(each)));
  const devices = [traits, ...described.flatMap((each) => each.problem ? [] : each.output)];
  const local = given.local ?? facts?.requiredLocal?.slice(0, global.length) ??
    (facts?.usesGroups === false ? undefined : chooseLocal(global, devices));
  const launch = { ...given, local };
  const comparison = new Comparison(launch, facts?.parameters ?? parameters, lab.tolerance);
  return { launch, traits, comparison, parsed, facts, code: facts ? parsed!.codeOf(facts) : "" };
}

/** What Oclgrind says about a launch. */
export async function simulate(
  lab: Lab,
  analysis: Analysis,
  { isQuick }: JudgeOptions,
): Promise<Soundness> {
  const { oclgrind, seed } = lab;
  if (!oclgrind) return { obstacle: NO_OCLGRIND };
  const seconds = isQuick ? QUICK_SIMULATION : lab.secondsToSimulate;
  const soundness = analysis.launch.program.kind === "spirv"
    ? { obstacle: "it takes no SPIR-V" }
    : analysis.facts?.usesSubGroups
    ? { obstacle: "it has no sub-groups" }
    : await checkSoundness(new Simulation(oclgrind, analysis, seconds), seed);
  return "obstacle" in soundness
    ? { obstacle: `Oclgrind cannot check the kernel: ${soundness.obstacle}` }
    : soundness;
}
