/** Driver bugs that have been traced to their cause: a file for each driver, and an entry for each cause. */
import type { DeviceIdentity } from "../../ffi/mod.ts";
import type { BugNote, DriverBug } from "../../runner/mod.ts";
import type { Bug, Driver, Patterns } from "./bug.ts";
import { INTEL } from "./intel.ts";
import { NVIDIA } from "./nvidia.ts";
import { OCLGRIND } from "./oclgrind.ts";
import { POCL } from "./pocl.ts";
import { RUSTICL } from "./rusticl.ts";

/** Every driver that has known bugs. */
export const DRIVERS: readonly Driver[] = [POCL, RUSTICL, OCLGRIND, INTEL, NVIDIA];

/** A known bug as it stands to one device. */
export interface KnownBug extends DriverBug {
  /** What a report says of it. */
  note: BugNote;
}

type Identity = Pick<DeviceIdentity, "platform" | "driver" | "type">;

function compilePatterns(patterns: Patterns = []): (subcaseId: string) => boolean {
  const sources = [patterns].flat().map((pattern) =>
    pattern.replaceAll("*", "[^/]*").replaceAll("{", "(").replaceAll("}", ")").replaceAll(",", "|")
  );
  const expression = new RegExp(`^(${sources.join("|")})(/|$)`);
  return (subcaseId) => sources.length > 0 && expression.test(subcaseId);
}

function onDevice(bug: Bug, driver: Driver, device: Identity): KnownBug {
  const { id, cause, rule, link, workaround, explains, triggers = [], seenOn = driver.seenOn } =
    bug;
  const [version] = device.driver.match(/\d+(\.\d+)*/) ?? [];
  const isSameType = device.type === driver.deviceType;
  const isSeenHere = isSameType && seenOn.some((seen) => `${version}.`.startsWith(`${seen}.`));
  const where = `${driver.name} ${seenOn.join(", ")}${isSameType ? "" : ` (${driver.deviceType})`}`;
  const alwaysShowsIn = compilePatterns(bug.cases);
  const sometimesShowsIn = compilePatterns(bug.sometimes);
  return {
    id,
    isSeenHere,
    triggers,
    explains,
    alwaysShowsIn,
    affects: (subcaseId) => alwaysShowsIn(subcaseId) || sometimesShowsIn(subcaseId),
    note: { id, cause, rule, link, workaround, knownIn: isSeenHere ? undefined : where },
  };
}

const cache = new WeakMap<Identity, KnownBug[]>();

/** The known bugs of a device's driver. Those of this version come first, and then those of others. */
export function knownBugsOf(device: Identity): KnownBug[] {
  if (!cache.has(device)) {
    const bugs = DRIVERS.filter(({ platform }) => platform === device.platform)
      .flatMap((driver) => driver.bugs.map((bug) => onDevice(bug, driver, device)));
    cache.set(device, bugs.sort((a, b) => Number(b.isSeenHere) - Number(a.isSeenHere)));
  }
  return cache.get(device)!;
}
