/** What generated kernels may contain on one device. Its known miscompilations are left out, so that they hide no new ones. */
import { failuresOf, type Fixture } from "../../runner/mod.ts";
import { enableSubGroups, languageFlag } from "../kit/device/opencl_c.ts";
import { needsDeviceAtomics } from "../kit/device/requirements.ts";
import { type Feature, isFeature, lackedFeatures } from "./features.ts";

/** What the generator must know of a device. It is plain data, so that a process without the driver can generate too. */
export interface Capabilities {
  /** Features that it lacks, or that set off one of its known bugs. */
  without: Feature[];
  /** Lists of constructs, of which no kernel may have one in full. */
  avoided: string[][];
  /** The most work-items of a group, and along each of its dimensions. */
  groupSize: number;
  groupSides: number[];
  addressBits: number;
  /** Whether its atomics may reach no further than a work-group. */
  lacksDeviceAtomics?: boolean;
  /** Features that every kernel has, and not only a seeded share. */
  always?: Feature[];
  /** The option and the pragma that the sub-group and work-group functions need. */
  languageFlag: string;
  subGroupPragma: string;
}

/** A kernel that any limit on the size of groups applies to. */
const SMALLEST_KERNEL = "kernel void smallest(global uint *out) { *out = 0; }";

/** What kernels for this device may contain. Notes what is left out because of its known bugs. */
export function readCapabilities(t: Fixture, without: readonly Feature[] = []): Capabilities {
  const { device } = t;
  const bugs = failuresOf(t).known.filter(({ isExpected, triggers }) =>
    isExpected && triggers.length > 0
  );
  for (const { id, triggers } of bugs) t.note(`without ${triggers.join(" or ")}, because of ${id}`);
  const triggers = bugs.flatMap(({ triggers }) => triggers);
  return {
    without: [...lackedFeatures(device).keys(), ...triggers.filter(isFeature), ...without],
    avoided: triggers.filter((each) => !isFeature(each)).map((each) => each.split("+")),
    groupSize: t.kernel(SMALLEST_KERNEL, "smallest").info("workGroupSize"),
    groupSides: device.info("maxWorkItemSizes"),
    addressBits: device.info("addressBits"),
    lacksDeviceAtomics: !!needsDeviceAtomics(device),
    languageFlag: languageFlag(device),
    subGroupPragma: enableSubGroups(device).trim(),
  };
}
