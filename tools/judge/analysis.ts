/** A launch, with all that is known of it before it runs on a device. */
import type { DeviceTraits } from "./cases.ts";
import type { Comparison } from "./comparison.ts";
import type { KernelFacts } from "./front_end/kernel_facts.ts";
import type { ParsedProgram } from "./front_end/mod.ts";
import type { Launch } from "./launch.ts";
import { findRelaxingFlag, inexactnessOf } from "./precision.ts";
import type { Circumstances } from "./simulation/rule.ts";

/** Devices with the same dialect share one. */
export interface Analysis {
  /** It has a size of group if its results may depend on that. */
  launch: Launch;
  traits: DeviceTraits;
  comparison: Comparison;
  /** Present if clang has compiled the program. */
  parsed?: ParsedProgram;
  facts?: KernelFacts;
  /** The code that the kernel reaches, for the known bugs. Without clang it is empty. */
  code: string;
}

/** For one, two and three dimensions, the largest side of a group that clbench chooses. */
const GROUP_SIDES = [64, 8, 4];

/** The bits of a sampler in OpenCL C. */
const SAMPLER = { normalised: 1, addressing: 0xe, linear: 0x20 };

/** A size of group that divides a launch, and that all the devices can run. */
export function chooseLocal(global: readonly number[], devices: readonly DeviceTraits[]): number[] {
  let room = Math.min(...devices.map(({ largestGroup }) => largestGroup));
  return global.map((size, axis) => {
    const limits = devices.map(({ largestSides }) => largestSides[axis]);
    let side = Math.min(GROUP_SIDES[global.length - 1], room, ...limits);
    while (size % side) side--;
    room = Math.floor(room / side);
    return side;
  });
}

/** All of a program's options. */
function flagsOf({ program }: Launch): string {
  return program.kind === "spirv"
    ? program.flags
    : [...program.units.map(({ flags }) => flags), program.linkFlags].join(" ");
}

/** What a simulation must know beyond the code. */
export function circumstancesOf({ launch, facts, traits }: Analysis): Circumstances {
  const samplers = [
    ...(facts?.samplers ?? []).map((bits) => ({
      normalized: (bits & SAMPLER.normalised) !== 0,
      addressing: bits & SAMPLER.addressing ? "some" : "none",
      filter: bits & SAMPLER.linear ? "linear" : "nearest",
    })),
    ...launch.args.flatMap((each) => each.kind === "sampler" ? each.options : []),
  ];
  const flags = flagsOf(launch);
  const lacking = samplers.filter(({ addressing }) => addressing === "none").length;
  return {
    addressing: !facts || lacking === 0 ? "all" : lacking === samplers.length ? "none" : "some",
    samplersNeedFloats: !!facts && samplers.length > 0 &&
      samplers.every(({ normalized, filter }) => normalized || filter === "linear"),
    hasLinearSampler: samplers.some(({ filter }) => filter === "linear"),
    hasNormalisedSampler: samplers.some(({ normalized }) => normalized),
    isRelaxed: findRelaxingFlag(flags) !== undefined,
    hasFloatConstants: flags.includes("-cl-single-precision-constant") ||
      !traits.dialect.capabilities.includes("cl_khr_fp64"),
  };
}

/** What in a kernel has no limit on its error, if anything. */
export function findUnboundedError(analysis: Analysis): string | undefined {
  const builtIn = analysis.facts?.builtIns.find((name) => inexactnessOf(name) === "unbounded");
  const flag = analysis.facts?.usesFloats ? findRelaxingFlag(flagsOf(analysis.launch)) : undefined;
  const cause = builtIn ?? flag ??
    (circumstancesOf(analysis).hasLinearSampler && "a linear filter");
  return cause ? `the specification sets no limit on the error of ${cause}` : undefined;
}
