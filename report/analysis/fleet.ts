/** Where the nodes of a fleet differ from their peers. */
import { formatBytes, formatValue } from "../../base/format.ts";
import type { Metric } from "../../base/result.ts";
import { median } from "../../base/statistics.ts";
import { noiseOf } from "../compare/noise.ts";
import {
  byDevice,
  byNode,
  countDevices,
  hostOf,
  localId,
  mainFigures,
  merit,
  type Node,
  type NodeFinding,
  type Report,
  type ReportDevice,
} from "../stored/report.ts";

/** With fewer, there is no telling which one is odd. */
const FEWEST_PEERS = 3;

/** One timed figure of one device. */
export interface Reading {
  device: ReportDevice;
  id: string;
  metric: Metric;
}

/** The figures of some devices that can be compared. */
export function comparableReadings(devices: Node["devices"]): Reading[] {
  return devices.flatMap(({ device, results }) =>
    results.flatMap((result) =>
      mainFigures(result).map((metric) => ({ device, id: result.id, metric }))
    )
  );
}

/** For each case in which a device is far behind others of its model, its worst figure. */
function slowDevices(report: Report, threshold: number): NodeFinding[] {
  const peers = Map.groupBy(
    comparableReadings(byDevice(report)),
    ({ device, id, metric }) => [device.name, id, metric.name, metric.size].join("\0"),
  );
  const worst = new Map<string, { share: number; finding: NodeFinding }>();
  for (const group of peers.values()) {
    if (group.length < FEWEST_PEERS) continue;
    const middle = median(group.map(({ metric }) => metric.value));
    for (const { device, id, metric } of group) {
      const share = merit(metric, middle);
      const key = `${device.id}\0${id}`;
      if (1 - share <= threshold || 1 - share <= noiseOf(device, [metric])) continue;
      if (share >= (worst.get(key)?.share ?? 1)) continue;
      const [own, usual] = [metric.value, middle].map((value) => formatValue(value, metric.unit));
      const host = hostOf(report, device)?.name ?? "unknown";
      const message = `${host}: ${id} ${metric.name} at ${Math.round(100 * share)}% of the median` +
        `${metric.better === "lower" ? " speed" : ""} (${own} against ${usual}, device ${
          localId(device)
        })`;
      worst.set(key, {
        share,
        finding: { host, device: device.id, id, figure: metric.name, share, message },
      });
    }
  }
  return [...worst.values()].sort((a, b) => a.share - b.share).map(({ finding }) => finding);
}

const distinct = (values: string[]): string => [...new Set(values)].sort().join(" and ");

/** What a node's devices of one model should have in common with those of other nodes. */
const FACTS: Readonly<Record<string, (devices: Node["devices"]) => string>> = {
  count: (devices) => String(countDevices(devices)),
  driver: (devices) => distinct(devices.map(({ device }) => device.driver)),
  memory: (devices) => distinct(devices.map(({ device }) => formatBytes(device.memory ?? 0))),
};

function oddNodes(report: Report): NodeFinding[] {
  const parts = byNode(report).flatMap(({ host, devices }) =>
    Array.from(
      Map.groupBy(devices, ({ device }) => device.name),
      ([model, own]) => ({ host, model, own }),
    )
  );
  const models = [...Map.groupBy(parts, ({ model }) => model).values()];
  return models.filter(({ length }) => length >= FEWEST_PEERS).flatMap((peers) =>
    Object.entries(FACTS).flatMap(([figure, factOf]) => {
      const [[usual, most], ...others] = [...Map.groupBy(peers, ({ own }) => factOf(own))]
        .sort(([, a], [, b]) => b.length - a.length);
      return others.flatMap(([fact, odd]) =>
        odd.map(({ host }) => ({
          host,
          id: "device",
          figure,
          message:
            `${host}: device ${figure} is ${fact}, but ${usual} on ${most.length} of ${peers.length} nodes`,
        }))
      );
    })
  );
}

/**
 * Among three or more of one model: the nodes that differ in driver, memory or number of devices, and
 * then the devices that lose more than `threshold`, and more than their noise, against the median.
 */
export function outliers(report: Report, threshold: number = 0.1): NodeFinding[] {
  return [...oddNodes(report), ...slowDevices(report, threshold)];
}

/** The outliers that a report holds, or else those at the default threshold. */
export const outliersOf = (report: Report): NodeFinding[] => report.outliers ?? outliers(report);
