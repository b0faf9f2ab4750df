/** Deriving a file of limits from a good report. */
import { GiB, oneLine } from "../../base/format.ts";
import { InputError } from "../../base/input.ts";
import { median } from "../../base/statistics.ts";
import { comparableReadings, type Reading } from "../analysis/fleet.ts";
import { noiseOf } from "../compare/noise.ts";
import { csvCell } from "../formats/csv.ts";
import { byNode, countDevices, type Node, type Report } from "../stored/report.ts";

/** A bound leaves at least this much room, as a share of the speed. */
const LEAST_MARGIN = 0.05;
/** Drivers keep different amounts of a device's memory for themselves. */
const MEMORY_MARGIN = 0.02;

type Cells = (string | number)[];

const rounded = (value: number): number => Number(value.toPrecision(4));

/** A bound around the median of one figure on several devices. */
function figureRow(readings: Reading[]): Cells {
  const [{ id, metric: { name, unit, better } }] = readings;
  const middle = median(readings.map(({ metric }) => metric.value));
  const noise = median(readings.map(({ device, metric }) => noiseOf(device, [metric])));
  const kept = 1 - Math.min(0.9, Math.max(LEAST_MARGIN, noise));
  return better === "higher"
    ? [id, name, "min", rounded(middle * kept), unit]
    : [id, name, "max", rounded(middle / kept), unit];
}

function modelRows(model: string, nodes: readonly Node[]): Cells[] {
  const own = nodes.map(({ devices }) => devices.filter(({ device }) => device.name === model));
  const devices = own.flat();
  const memory = median(devices.flatMap(({ device }) => device.memory ?? []));
  const cases = Map.groupBy(comparableReadings(devices), ({ id }) => id);
  return [
    ["device", "model", "is", model],
    ["device", "count", "is", Math.max(...own.map(countDevices))],
    ...memory
      ? [["device", "memory", "min", rounded(memory * (1 - MEMORY_MARGIN) / GiB), "GiB"]]
      : [],
    ["device", "driver", "is", devices[0].device.driver],
    ...Array.from(
      cases.values(),
      (all) => figureRow(all.filter(({ metric }) => metric.name === all[0].metric.name)),
    ),
  ];
}

/**
 * A file of limits that machines like those of a report will meet: their model, count, memory and
 * driver, and a bound for each case's headline figure, by how far that moves between runs.
 */
export function toLimits(report: Report): string {
  const nodes = byNode(report);
  if (comparableReadings(nodes.flatMap(({ devices }) => devices)).length === 0) {
    throw new InputError("the report has no figure to derive limits from");
  }
  const models = new Set(report.devices.map(({ name }) => name));
  const rows = [...models].flatMap((model) => modelRows(model, nodes));
  return [
    `# Limits for clbench --limits, from a run on ${
      oneLine(nodes[0].host)
    }. Edit or delete any line.`,
    "case,figure,bound,value,unit",
    ...rows.map((cells) => cells.map(csvCell).join()),
    "",
  ].join("\n");
}
