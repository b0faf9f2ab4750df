/** Driver bugs that have been traced to their cause: a file for each driver, and an entry for each cause. */
import { compilePatterns } from "../../base/patterns.ts";
import type { DeviceIdentity } from "../../ffi/mod.ts";
import type { BugNote, DriverBug } from "../../runner/mod.ts";
import type { Bug, Driver } from "./bug.ts";
import { INTEL } from "./intel.ts";
import { NVIDIA } from "./nvidia.ts";
import { OCLGRIND } from "./oclgrind.ts";
import { POCL } from "./pocl/mod.ts";
import { RUSTICL } from "./rusticl.ts";
import { explains } from "./symptoms.ts";
import { isBuildOf, nearestTried } from "./versions.ts";

/** Every driver that has known bugs. */
export const DRIVERS: readonly Driver[] = [POCL, RUSTICL, OCLGRIND, INTEL, NVIDIA];

/** A known bug as it stands to one device. */
export interface KnownBug extends DriverBug {
  /** Whether a kernel with this source, without its comments, may meet it. */
  touches(source: string): boolean;
}

type Identity = Pick<DeviceIdentity, "platform" | "driver" | "type">;

/** The suites whose cases are named after built-ins. */
const OF_BUILT_INS = /^(math|integer|common|geometric|relational|vectors)\//;

/** Whether a source calls a built-in that a bug's patterns name, and has the type that they are about. */
function callsNamedBy({ cases = [], sometimes = [] }: Bug, source: string): boolean {
  const called = Array.from(source.matchAll(/\b(\w+)\s*\(/g), ([, name]) => name);
  return [cases, sometimes].flat().some((pattern) => {
    const [suite, names, type] = pattern.split("/");
    if (suite === "printf") return called.includes("printf");
    if (
      !OF_BUILT_INS.test(pattern) || (/^(double|half|long)$/.test(type) && !source.includes(type))
    ) return false;
    return called.some(compilePatterns(names));
  });
}

function onDevice(bug: Bug, driver: Driver, device: Identity): KnownBug {
  const { id, cause, rule, link, workaround, triggers = [], seenOn = driver.tried } = bug;
  const symptoms = [bug.symptom].flat();
  const [version = ""] = device.driver.match(/\d+(\.\d+)*/) ?? [];
  const isSameType = device.type === driver.deviceType;
  const isSeenHere = isSameType && seenOn.some((release) => isBuildOf(version, release));
  const isExpected = isSeenHere || isSameType && version !== "" &&
      nearestTried(version, driver.tried).some((release) => seenOn.includes(release));
  const where = `${driver.name} ${seenOn.join(", ")}${isSameType ? "" : ` (${driver.deviceType})`}`;
  const alwaysShowsIn = compilePatterns(bug.cases);
  const sometimesShowsIn = compilePatterns(bug.sometimes);
  const hangs = symptoms.some(({ kind }) => kind === "timeout");
  return {
    id,
    isSeenHere,
    isExpected,
    hangs,
    hangsGpu: hangs && isExpected && device.type === "gpu",
    isFatal: symptoms.some(({ kind }) => kind === "crash" || kind === "timeout"),
    triggers,
    inSequence: bug.inSequence?.map((features) => features.split(" ")) ?? [],
    explains: (evidence) => symptoms.some((symptom) => explains(symptom, evidence)),
    alwaysShowsIn,
    // A built-in has the same bugs through SPIR-V, where its subcases have the same ids after `spirv/`.
    affects: (subcaseId) =>
      [subcaseId, subcaseId.replace(/^spirv\//, "")].some((id) =>
        alwaysShowsIn(id) || sometimesShowsIn(id)
      ),
    touches: (source) => bug.inSource?.test(source) ?? callsNamedBy(bug, source),
    note: { id, cause, rule, link, workaround, knownIn: isSeenHere ? undefined : where },
  };
}

const cache = new WeakMap<Identity, KnownBug[]>();

/** The known bugs of a device's driver. Those that are expected on it come first. */
export function knownBugsOf(device: Identity): KnownBug[] {
  if (!cache.has(device)) {
    const bugs = DRIVERS.filter(({ platform }) => platform === device.platform)
      .flatMap((driver) => driver.bugs.map((bug) => onDevice(bug, driver, device)));
    cache.set(device, bugs.sort((a, b) => Number(b.isExpected) - Number(a.isExpected)));
  }
  return cache.get(device)!;
}

/** The bugs that are expected on a device and that a kernel may meet, going by its source without comments. */
export function bugsTouching(device: Identity, code: string): BugNote[] {
  return knownBugsOf(device).filter((bug) => bug.isExpected && bug.touches(code)).map(({ note }) =>
    note
  );
}
