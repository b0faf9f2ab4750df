/** Finding the same device in two reports. Its position and its driver may both have changed. */
import { localId } from "./merge.ts";
import { hostOf, type Report, type ReportDevice } from "./report.ts";

type Key = (device: ReportDevice, host: string | undefined) => unknown[];

/** From the surest sign to the weakest. A key with a missing part pairs nothing. */
const KEYS: Key[] = [
  // CPU drivers make a UUID from the model, so it is not always one device's alone.
  (device, host) => [host, device.uuid, device.platform],
  (device, host) => [host, device.pci, device.platform],
  (device) => [device.type === "gpu" ? device.uuid : undefined, device.platform],
  (device, host) => [host, device.name, device.platform, localId(device)],
  (device, host) => [host, device.name, device.platform],
  // PoCL renames its device from one version to the next.
  (device, host) => [host, device.platform, device.type],
  (device) => [device.name, device.platform],
  (device) => [device.platform, device.type],
];

/** The new report's device for each of the old one's that has one. Two lone devices always pair. */
export function pairDevices(older: Report, newer: Report): Map<ReportDevice, ReportDevice> {
  if (older.devices.length === 1 && newer.devices.length === 1) {
    return new Map([[older.devices[0], newer.devices[0]]]);
  }
  const pairs = new Map<ReportDevice, ReportDevice>();
  const free = new Set(newer.devices);
  for (const key of KEYS) {
    const keyOf = (report: Report, device: ReportDevice): string | undefined => {
      const parts = key(device, hostOf(report, device)?.name);
      return parts.includes(undefined) ? undefined : JSON.stringify(parts);
    };
    const candidates = Map.groupBy(free, (device) => keyOf(newer, device));
    candidates.delete(undefined);
    for (const device of older.devices.filter((each) => !pairs.has(each))) {
      const partner = candidates.get(keyOf(older, device))?.shift();
      if (!partner) continue;
      pairs.set(device, partner);
      free.delete(partner);
    }
  }
  return pairs;
}
