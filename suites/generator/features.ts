/** What generated kernels can contain. Each kernel takes a seeded subset, since that finds more than taking all. */
import type { Device } from "../../ffi/mod.ts";
import type { Random } from "../../runner/mod.ts";
import { needsFeature, needsImages, needsSpirv, needsType } from "../kit/device/requirements.ts";

/** Each feature by its name, with the share of kernels that take it. */
const SHARES = {
  "barriers": 0.6,
  "conditional-barriers": 0.5,
  "barrier-helpers": 0.3,
  "local-memory": 0.7,
  /** Without it, local memory is volatile. */
  "plain-local-loads": 0.9,
  "return": 0.4,
  "break": 0.5,
  "continue": 0.4,
  "goto": 0.3,
  "untaken-exits": 0.6,
  "switch": 0.5,
  "loops": 0.85,
  "while": 0.4,
  "do": 0.4,
  "long-loops": 0.15,
  "groups": 0.5,
  "dimensions": 0.35,
  "large-groups": 0.06,
  /** Without it, no group has just one work-item. */
  "lone-items": 1,
  "inline-ids": 0.4,
  "global-stores": 0.5,
  "narrow-integers": 0.5,
  "long": 0.4,
  "float": 0.5,
  "double": 0.25,
  "float-negation": 0.9,
  "integer-negation": 0.9,
  "vectors": 0.5,
  "swizzles": 0.8,
  "arrays": 0.5,
  "computed-indices": 0.85,
  "structs": 0.35,
  "unions": 0.2,
  "pointers": 0.3,
  "aliasing": 0.4,
  "restrict": 0.4,
  "volatile": 0.2,
  "const": 0.3,
  "constant-memory": 0.25,
  "helpers": 0.4,
  "atomics": 0.25,
  "sub-groups": 0.25,
  "work-group-functions": 0.25,
  "build-options": 0.3,
  "argument-info": 0.5,
  /** Without it, kernels are built with `-cl-opt-disable`. */
  "optimisation": 0.93,
  "spirv": 0.3,
  /** Without it, a loop inside another statement has a fixed number of turns. */
  "computed-inner-loops": 1,
  "calls": 0.45,
  "by-value": 0.8,
  "initialisers": 0.6,
  "compound-literals": 0.25,
  "enums": 0.25,
  "endless-loops": 0.25,
  "half": 0.25,
  "images": 0.15,
  /** With this share, they take about a third of a campaign's time. */
  "large-kernels": 0.07,
} as const;

/** The name of something that a generated kernel may contain. */
export type Feature = keyof typeof SHARES;

/** Every feature. */
export const FEATURES = Object.keys(SHARES) as Feature[];

/** Whether a name is that of a feature. */
export const isFeature = (name: string): name is Feature => Object.hasOwn(SHARES, name);

/** The features that a device lacks, each with the reason. */
export function lackedFeatures(device: Device): Map<Feature, string> {
  const reasons: [Feature, string | false][] = [
    ["double", needsType(device, "double")],
    ["half", needsType(device, "half")],
    ["images", needsImages(device)],
    ["spirv", needsSpirv(device)],
    ["sub-groups", needsFeature(device, "subgroups")],
    ["work-group-functions", needsFeature(device, "work_group_collective_functions")],
  ];
  return new Map(reasons.filter((pair): pair is [Feature, string] => pair[1] !== false));
}

/** What a feature rules out: what only OpenCL C is written for, and what would make a large kernel slow to evaluate. */
const RULED_OUT: Readonly<Partial<Record<Feature, readonly Feature[]>>> = {
  "spirv": ["calls", "images"],
  "large-kernels": ["large-groups", "groups", "long-loops"],
};

/** The features of one kernel. It has all of `always`, and none of `without` besides. */
export function chooseFeatures(
  random: Random,
  without: readonly Feature[],
  always: readonly Feature[],
): Set<Feature> {
  const drawn = FEATURES.filter((name) => random.float() < SHARES[name] && !without.includes(name));
  const features = new Set([...drawn, ...always]);
  return features.difference(new Set([...features].flatMap((name) => RULED_OUT[name] ?? [])));
}
