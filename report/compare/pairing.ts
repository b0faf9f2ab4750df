/** Finding the same device in two reports. Its position and its driver may both have changed. */
import { byNode, hostOf, localId, type Report, type ReportDevice } from "../stored/report.ts";

type Key = (device: ReportDevice, host: string | undefined) => unknown[];

/** What identifies a device, the surest first. Each counts only where no other device shares it. */
const IDENTITIES: Key[] = [
  (device, host) => [host, device.platform, device.uuid, device.pci, device.name, device.memory],
  (device, host) => [host, device.platform, device.uuid],
  (device, host) => [host, device.platform, device.pci],
  // CPU drivers make a UUID from the model, so across hosts only a GPU's means anything.
  (device) => [device.type === "gpu" ? device.uuid : undefined, device.platform],
  (device, host) => [host, device.platform, device.name, device.memory],
  (device, host) => [host, device.platform, device.name],
];

/** What is left to go by. Devices that share one of these are paired in their order. */
const LIKENESSES: Key[] = [
  (device, host) => [host, device.platform, device.name, localId(device)],
  (device, host) => [host, device.platform, device.name],
  // PoCL renames its device from one version to the next.
  (device, host) => [host, device.platform, device.type, localId(device)],
  (device, host) => [host, device.platform, device.type],
  (device) => [device.platform, device.name],
  (device) => [device.platform, device.type],
];

/** A report's devices by a key. A key with a missing part finds nothing. */
function byKey(report: Report, key: Key): Map<string | undefined, ReportDevice[]> {
  const groups = Map.groupBy(report.devices, (device) => {
    const parts = key(device, hostOf(report, device)?.name);
    return parts.includes(undefined) ? undefined : JSON.stringify(parts);
  });
  groups.delete(undefined);
  return groups;
}

/** The new report's device for each of the old one's that has one. Two lone devices always pair. */
export function pairDevices(older: Report, newer: Report): Map<ReportDevice, ReportDevice> {
  if (older.devices.length === 1 && newer.devices.length === 1) {
    return new Map([[older.devices[0], newer.devices[0]]]);
  }
  const pairs = new Map<ReportDevice, ReportDevice>();
  const taken = new Set<ReportDevice>();
  for (const key of [...IDENTITIES, ...LIKENESSES]) {
    const candidates = byKey(newer, key);
    for (const [value, olds] of byKey(older, key)) {
      const news = candidates.get(value) ?? [];
      if (IDENTITIES.includes(key) && (olds.length > 1 || news.length > 1)) continue;
      const free = news.filter((device) => !taken.has(device));
      for (const [index, device] of olds.filter((each) => !pairs.has(each)).entries()) {
        if (index >= free.length) break;
        pairs.set(device, free[index]);
        taken.add(free[index]);
      }
    }
  }
  return pairs;
}

/**
 * Where a report of one device meets one of a fleet, it is the standard for all: this gives it once for
 * each device of its model there, and for each node that has none.
 */
export function spreadOver(golden: Report, fleet: Report): Report {
  const cases = new Set(fleet.results.map(({ id }) => id));
  // The shards of one run may have gone to several machines, but then no case is there twice.
  if (golden.devices.length !== 1 || cases.size === fleet.results.length) return golden;
  const [standard] = golden.devices;
  const nodes = byNode(fleet);
  const devices = nodes.flatMap(({ devices }) => {
    const all = devices.map(({ device }) => device);
    const alike = all.filter(({ name }) => name === standard.name);
    return alike.length > 0 || nodes.length === 1 ? alike : all.slice(0, 1);
  });
  if (devices.length < 2) return golden;
  return {
    ...golden,
    devices: devices.map((device) => {
      const { id, uuid, pci } = device;
      return { ...standard, id, uuid, pci, host: hostOf(fleet, device) };
    }),
    results: devices.flatMap(({ id }) =>
      golden.results.map((result) => ({ ...result, device: id }))
    ),
  };
}
