import { formatValue } from "../base/format.ts";
import type { Metric } from "../base/result.ts";
import { median } from "../base/statistics.ts";
import { noiseOf } from "./noise.ts";
import {
  byDevice,
  hostOf,
  localId,
  mainFigures,
  merit,
  type Report,
  type ReportDevice,
} from "./report.ts";

/** With fewer, there is no telling which one is odd. */
const FEWEST_DEVICES = 3;
/** Healthy machines of one model differ by less. */
const LEAST_LOSS = 0.15;

interface Reading {
  device: ReportDevice;
  id: string;
  metric: Metric;
}

/** A line for each case in which a device is far behind others of its model, the worst first. */
export function outliers(report: Report): string[] {
  const readings = byDevice(report).flatMap(({ device, results }) =>
    results.flatMap((result) =>
      mainFigures(result).map((metric): Reading => ({ device, id: result.id, metric }))
    )
  );
  const peers = Map.groupBy(
    readings,
    ({ device, id, metric }) => [device.name, id, metric.name, metric.size].join("\0"),
  );
  const worst = new Map<string, { share: number; text: string }>();
  for (const group of peers.values()) {
    if (group.length < FEWEST_DEVICES) continue;
    const middle = median(group.map(({ metric }) => metric.value));
    for (const { device, id, metric } of group) {
      const share = merit(metric, middle);
      const key = `${device.id}\0${id}`;
      if (1 - share <= LEAST_LOSS || 1 - share <= noiseOf(device, [metric])) continue;
      if (share >= (worst.get(key)?.share ?? 1)) continue;
      const [own, usual] = [metric.value, middle].map((value) => formatValue(value, metric.unit));
      worst.set(key, {
        share,
        text: `${hostOf(report, device)?.name ?? device.id}: ${id} ${metric.name} at ` +
          `${Math.round(100 * share)}% of the median${metric.better === "lower" ? " speed" : ""} ` +
          `(${own} against ${usual}, device ${localId(device)})`,
      });
    }
  }
  return [...worst.values()].sort((a, b) => a.share - b.share).map(({ text }) => text);
}
