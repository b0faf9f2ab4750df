/** The stored format, and the questions that every other format asks of it. */
import { formatNumber, formatPercent, formatValue } from "../../base/format.ts";
import {
  isProblem,
  type Level,
  type Metric,
  OUTCOMES,
  type Result,
  type SpeedRatio,
} from "../../base/result.ts";
import type { DeviceIdentity } from "../../ffi/mod.ts";

/** The version of the format that this release writes. It reads every earlier one. */
export const FORMAT = 1;

/** The machine that a run was made on. */
export interface Host {
  /** Its host name. */
  name: string;
  /** The operating system and its release. */
  os?: string;
  /** The processor architecture. */
  arch?: string;
  /** The version of Deno. */
  deno?: string;
}

/** What a device's figures were measured against. */
export interface Baseline {
  /** The variables of `--against`. */
  env: Record<string, string>;
  /** The platform and the driver's version that were found under them. */
  driver: string;
  /** The measurements in pairs have not ended. */
  unfinished?: boolean;
  /** The loss of speed, as a fraction, that is no slowdown. */
  threshold: number;
}

/** A device in a report. */
export interface ReportDevice extends DeviceIdentity {
  /** In a report merged from several machines, its own. */
  host?: Host;
  /** The baseline of `--against`. */
  baseline?: Baseline;
}

/** One part of a run that was split with `--shard`. */
export interface Shard {
  /** Its number, from 1. */
  part: number;
  /** The number of parts. */
  of: number;
  /** A digest of the cases that were split, which the parts of one run share. */
  cases: string;
}

/** What a node is held to: one line of a file of limits. */
export interface Limit {
  /** The model of device that it is for. Without one, it is for every device. */
  model?: string;
  /** A case, or `device` for the `model`, `count`, `memory` and `driver`. */
  id: string;
  /** The figure's name. */
  figure: string;
  /** Whether the value is the least, the most, or the only right one. */
  bound: "min" | "max" | "is";
  /** Memory is in bytes. A model and a driver are text. */
  value: number | string;
  /** The figure's unit, if the line gives it. */
  unit?: string;
}

/** Something about one node: a limit that it misses, or how it differs from its peers. */
export interface NodeFinding {
  /** The node's name. */
  host: string;
  /** The `id` of the device, unless it is about the whole node. */
  device?: string;
  /** A case, or `device`. */
  id: string;
  /** The figure's name. */
  figure: string;
  /** For an outlier's figure, its speed as a fraction of the median. */
  share?: number;
  /** All of it in words. */
  message: string;
}

/** Everything that a run found. It is plain JSON, described by `report.schema.json`. */
export interface Report {
  /** The version of this format. */
  format: number;
  /** The version of clbench that wrote it. */
  clbench: string;
  /** The level that the cases ran at. */
  level: Level;
  /** The seed of their random streams. */
  seed: number;
  /** It took every variant of each case. */
  wide?: boolean;
  /** When the run began, in ISO 8601. */
  date?: string;
  /** The machine, unless the report is merged from several. */
  host?: Host;
  /** The shards that it holds, if the run was split. */
  shards?: Shard[];
  /** What makes it fail apart from its results, such as a missing shard. */
  problems?: string[];
  /** What its nodes were held to. */
  limits?: Limit[];
  /** The limits that were missed. Each makes it fail. */
  misses?: NodeFinding[];
  /** Where nodes differ from their peers, which does not make it fail. */
  outliers?: NodeFinding[];
  /** What went wrong outside any case, without making it fail. */
  warnings?: string[];
  /** The devices that results refer to. */
  devices: ReportDevice[];
  /** One for each case on each device. */
  results: Result[];
}

/** Whether a result makes a run fail: a problem that was not expected, a pass where one was, or a skip in place of an expected pass. */
export function isUnexpected({ outcome, expected, unexpectedPasses, tolerated }: Result): boolean {
  if (unexpectedPasses?.length) return true;
  if (tolerated) return false;
  if (expected === "flake") return outcome === "error" || outcome === "notrun";
  return outcome === "skip" ? expected === "pass" : outcome !== (expected ?? "pass");
}

/** Whether a result is of an endless stream of subcases, such as a fuzzing campaign. */
export function isStream({ cursor }: Result): boolean {
  return cursor !== undefined;
}

/** A figure that has a ratio to its baseline. */
export interface PairedFigure {
  result: Result;
  metric: Metric;
  ratio: SpeedRatio;
}

/** The figures of some results that were measured against a baseline. */
export function pairedFigures(results: readonly Result[]): PairedFigure[] {
  return results.flatMap((result) =>
    result.metrics.flatMap((metric) =>
      metric.against ? { result, metric, ratio: metric.against } : []
    )
  );
}

/** Such as `0.905× (0.881 to 0.930)`. */
export function ratioText({ value, low, high }: SpeedRatio): string {
  return `${value.toFixed(3)}× (${low.toFixed(3)} to ${high.toFixed(3)})`;
}

/** A ratio with its verdict, where nothing else says what it is. */
export function againstText(ratio: SpeedRatio): string {
  return `${ratioText(ratio)} the baseline's speed, ${ratio.verdict}`;
}

/** Each slowdown against a baseline. Having no ratio at all, or not having finished, is a problem too. */
export function baselineProblems(report: Report): string[] {
  return byDevice(report).flatMap(({ device, results }) => {
    const figures = pairedFigures(results);
    const suffix = deviceSuffix(report, device);
    const slowdowns = figures.filter(({ ratio }) => ratio.verdict === "slower").map((each) =>
      `${each.result.id} ${each.metric.name}${suffix} is slower than the baseline`
    );
    if (device.baseline?.unfinished) {
      return [...slowdowns, `the comparison with the baseline${suffix} was cut short`];
    }
    const isEmpty = device.baseline && figures.length === 0;
    return isEmpty ? `no figure was compared with the baseline${suffix}` : slowdowns;
  });
}

/** What makes a report fail apart from its results' outcomes. */
export function runProblems(report: Report): string[] {
  const { problems = [], misses = [] } = report;
  return [...problems, ...baselineProblems(report), ...misses.map(({ message }) => message)];
}

/** Whether a report fails: by an unexpected result, a slowdown, a missed limit, or one of its own `problems`. */
export function hasFailed(report: Report): boolean {
  return runProblems(report).length > 0 || report.results.some(isUnexpected);
}

/** An outcome, with how it stands to the expectation. */
export function outcomeLabel(result: Result): string {
  const { outcome, expected } = result;
  if (!isProblem(outcome)) return isUnexpected(result) ? `unexpected ${outcome}` : outcome;
  if (result.unexpectedPasses) return `${outcome}, with an unexpected pass`;
  if (result.tolerated) return `${outcome} (below --fail-on)`;
  if (expected === undefined) return outcome;
  return isUnexpected(result) ? `${outcome} (expected ${expected})` : `${outcome} (expected)`;
}

/** Such as `51 pass, 2 crash, 1 skip; 2 expected as known driver bugs`. */
export function summaryLine(results: readonly Result[]): string {
  const count = (what: string, test: (result: Result) => unknown): string[] => {
    const found = results.filter(test).length;
    return found > 0 ? [`${formatNumber(found)} ${what}`] : [];
  };
  const excused = (result: Result): boolean =>
    isProblem(result.outcome) && !isUnexpected(result) && !result.tolerated;
  const asKnownBug = ({ known, expectedAt }: Result): boolean => !!known && !expectedAt;
  return [
    OUTCOMES.flatMap((outcome) => count(outcome, (r) => r.outcome === outcome)).join(", ") ||
    "no results",
    ...count("expected, from the known driver bugs", (r) => excused(r) && asKnownBug(r)),
    ...count("expected", (r) => excused(r) && !asKnownBug(r)),
    ...count("below --fail-on", (r) => r.tolerated),
    ...count("passed unexpectedly", (r) => r.outcome === "pass" && isUnexpected(r)),
  ].join("; ");
}

/** Each device with its results. */
export function byDevice(report: Report): { device: ReportDevice; results: Result[] }[] {
  const groups = Map.groupBy(report.results, ({ device }) => device);
  return report.devices.map((device) => ({ device, results: groups.get(device.id) ?? [] }));
}

/** The host of one of a report's devices. */
export function hostOf(report: Report, device: ReportDevice): Host | undefined {
  return device.host ?? report.host;
}

/** A machine's devices, each with its results. */
export interface Node {
  host: string;
  devices: ReturnType<typeof byDevice>;
}

/** Each machine of a report. */
export function byNode(report: Report): Node[] {
  const nodes = Map.groupBy(
    byDevice(report),
    ({ device }) => hostOf(report, device)?.name ?? "unknown",
  );
  return Array.from(nodes, ([host, devices]) => ({ host, devices }));
}

/** How many devices these are. One that was run twice is listed twice, and counts once. */
export function countDevices(devices: Node["devices"]): number {
  return new Set(devices.map(({ device }) => localId(device))).size;
}

/** The id that a device had in its own run. */
export function localId({ id }: ReportDevice): string {
  return id.slice(id.lastIndexOf("/") + 1).replace(/#\d+$/, "");
}

/** A device in a few words. */
export function deviceLabel({ id, name }: ReportDevice): string {
  return `${name} (${id})`;
}

/** What keeps a name unique in a report of several devices. */
export function deviceSuffix({ devices }: Report, { id }: Pick<ReportDevice, "id">): string {
  return devices.length > 1 ? ` [${id}]` : "";
}

/** A result's figures, without the points of a curve that derived figures sum up. */
export function listedFigures({ metrics }: Result): Metric[] {
  return metrics.some(({ derived }) => derived) ? metrics.filter(({ at }) => !at) : metrics;
}

/** The listed figures that were timed. They are the ones to compare. */
export function mainFigures(result: Result): Metric[] {
  return listedFigures(result).filter(({ derived }) => !derived);
}

/** A figure with its spread, marked if it never settled, and with its ratio to the baseline. */
export function figureText({ value, unit, spread, settled, against }: Metric): string {
  return formatValue(value, unit) + (spread === undefined ? "" : ` ±${formatPercent(spread)}`) +
    (settled === false ? " (unsettled)" : "") +
    (against ? ` [${againstText(against)}]` : "");
}

/** How good `value` is beside `reference`: above 1 is better, whichever way the figure points. */
export function merit({ better, value }: Metric, reference: number): number {
  return better === "higher" ? value / reference : reference / value;
}

/** The suite of a case. */
export function suiteOf(id: string): string {
  return id.split("/")[0];
}
