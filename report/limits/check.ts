/** Holding every node of a report to limits. */
import { formatValue, oneLine } from "../../base/format.ts";
import type { Metric, Result } from "../../base/result.ts";
import {
  byNode,
  countDevices,
  type Limit,
  localId,
  type Node,
  type NodeFinding,
  type Report,
  type ReportDevice,
} from "../stored/report.ts";

/** Names are the same in any letter case, and with `u` for `µ`. */
const spelling = (name: string): string => oneLine(name).trim().toLowerCase().replace(/[µμ]/g, "u");
const isSame = (a: string, b: string): boolean => a === b || spelling(a) === spelling(b);

/** Whether a limit is for a device. */
export const isFor = ({ model }: Limit, { name }: Pick<ReportDevice, "name">): boolean =>
  model === undefined || isSame(model, name);

/** Whether a limit is on a figure of a case. */
export const isOn = (limit: Limit, id: string, { name, unit }: Metric): boolean =>
  isSame(limit.id, id) && isSame(limit.figure, name) && isSame(limit.unit ?? unit, unit);

/** Whether a value is within a limit. Versions are compared number by number. */
export function meets({ bound, value }: Limit, actual: number | string): boolean {
  const order = typeof actual === "number"
    ? actual - Number(value)
    : spelling(actual).localeCompare(spelling(String(value)), "en", { numeric: true });
  return { min: order >= 0, max: order <= 0, is: order === 0 }[bound];
}

function show(value: number | string, unit?: string): string {
  return typeof value === "number" && unit ? formatValue(value, unit) : String(value);
}

/** Such as `at least 46.1 GB/s`. */
function limitText({ bound, value }: Limit, unit?: string): string {
  return { min: "at least ", max: "at most ", is: "" }[bound] + show(value, unit);
}

/** What is wrong with a value, if anything. */
function complaint(
  limit: Limit,
  actual: number | string | undefined,
  unit?: string,
): string | false {
  if (actual === undefined) return "is absent";
  return !meets(limit, actual) && `is ${show(actual, unit)}, but must be ${limitText(limit, unit)}`;
}

function figureComplaint(limit: Limit, result: Result | undefined): string | false {
  if (!result) return "is absent: the report has no such case";
  if (result.outcome !== "pass") return `is absent: the case's outcome is ${result.outcome}`;
  const metric = result.metrics.find((each) => isOn(limit, result.id, each));
  if (metric) return complaint(limit, metric.value, metric.unit);
  const namesake = result.metrics.find(({ name }) => isSame(name, limit.figure));
  return namesake
    ? `is measured in ${namesake.unit}, but its limit is in ${limit.unit}`
    : "is absent: the case has no such figure";
}

/** The figures of a result that are outside the limits for its device. */
export function missedFigures(
  { id, metrics }: Result,
  device: Pick<ReportDevice, "name">,
  limits: readonly Limit[],
): Metric[] {
  const own = limits.filter((limit) => isFor(limit, device));
  return metrics.filter((metric) =>
    own.some((limit) => isOn(limit, id, metric) && !meets(limit, metric.value))
  );
}

function* findMisses({ host, devices }: Node, limits: readonly Limit[]): Generator<NodeFinding> {
  const indexed = devices.map(({ device, results }) => ({
    device,
    results,
    byId: new Map(results.map((result) => [result.id.toLowerCase(), result])),
  }));
  for (const limit of limits) {
    const { id, figure } = limit;
    const own = indexed.filter(({ device }) => isFor(limit, device));
    const miss = (problem: string | false, device?: ReportDevice): NodeFinding[] => {
      const where = device && devices.length > 1 ? ` (device ${localId(device)})` : "";
      const message = `${host}: ${id} ${figure} ${problem}${where}`;
      return problem ? [{ host, device: device?.id, id, figure, message }] : [];
    };
    if (id !== "device") {
      for (const { device, byId } of own) {
        yield* miss(figureComplaint(limit, byId.get(id.toLowerCase())), device);
      }
    } else if (figure === "model") {
      const models = new Set(devices.map(({ device }) => device.name));
      yield* miss(own.length === 0 && complaint(limit, [...models].join(" and ")));
    } else if (figure === "count") {
      yield* miss(own.length > 0 && complaint(limit, countDevices(own)));
    } else {
      for (const { device } of own) {
        const actual = figure === "memory" ? device.memory : device.driver;
        yield* miss(complaint(limit, actual, limit.unit), device);
      }
    }
  }
}

/**
 * The report with these limits, and with what its nodes miss of them. A figure that is absent is a
 * miss, and any miss makes the report fail.
 */
export function withLimits(report: Report, limits: readonly Limit[]): Report {
  const misses = byNode(report).flatMap((node) => [...findMisses(node, limits)]);
  return { ...report, limits: [...limits], misses };
}
