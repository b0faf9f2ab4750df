/** What people are shown of a report, in whichever format. */
import { formatBytes, formatCount, formatValue } from "../base/format.ts";
import { isProblem, type Result } from "../base/result.ts";
import { median } from "../base/statistics.ts";
import { attentionBlocks, outliersOf, toneFor } from "./attention.ts";
import { type Block, capped, type Cell, section, type TableBlock, type Tone } from "./document.ts";
import {
  deviceLabel,
  figureText,
  hasFailed,
  hostOf,
  isUnexpected,
  listedFigures,
  outcomeLabel,
  type Report,
  suiteOf,
  summaryLine,
} from "./report.ts";

/** Up to this many devices stand side by side; more are summarised. */
export const SIDE_BY_SIDE = 6;

/** The one-line verdict. */
export function verdict(report: Report): { kind: "title"; text: string; tone: Tone } {
  const { results, problems = [], misses = [] } = report;
  const failed = hasFailed(report);
  const own = problems.length > 1 ? [formatCount(problems.length, "other problem")] : problems;
  const [missed, odd] = [misses, outliersOf(report)].map((all) => {
    const hosts = [...new Set(all.map(({ host }) => host))];
    return hosts.length > 3 ? formatCount(hosts.length, "node") : hosts.join(", ");
  });
  const parts = [
    summaryLine(results),
    ...own,
    missed && `limits missed by ${missed}`,
    odd && `outliers on ${odd}`,
  ];
  const text = `${failed ? "Failed" : "OK"}: ${parts.filter(Boolean).join("; ")}`;
  return { kind: "title", text, tone: failed ? "bad" : odd ? "warn" : "good" };
}

/** Each device, and how the run was made. */
export function deviceBlocks(report: Report): Block[] {
  const [devices, rest] = capped(report.devices, 4 * SIDE_BY_SIDE);
  const items = devices.map((device) => {
    const { type, memory, platform, driver } = device;
    const { name, os } = hostOf(report, device) ?? {};
    const facts = [
      type,
      memory && formatBytes(memory),
      `${platform} ${driver}`,
      name && `on ${name}`,
      os,
    ];
    return `${deviceLabel(device)}: ${facts.filter(Boolean).join(", ")}`;
  });
  const { clbench, level, seed, date } = report;
  const text = [`clbench ${clbench}`, `level ${level}`, `seed ${seed}`, date].filter(Boolean).join(
    ", ",
  );
  return [{ kind: "list", items }, ...rest, { kind: "paragraph", text, tone: "quiet" }];
}

/** The warnings of the run and of its cases. */
export function warningBlocks(report: Report): Block[] {
  const own = report.results.flatMap(({ id, device, warnings = [] }) =>
    warnings.map((warning) => `${id} on ${device}: ${warning}`)
  );
  const [items, rest] = capped([...report.warnings ?? [], ...own], 100);
  return section("Warnings", [{ kind: "list", items }, ...rest]);
}

/** A result's listed figures, each with its name if there are several. */
export function figureLines(result: Result): string[] {
  const shown = listedFigures(result);
  return shown.map((metric) => figureText(metric) + (shown.length > 1 ? ` ${metric.name}` : ""));
}

/** Whether a result needs no line of its own: it is as expected, and has no figure and no warning. */
export function isQuiet(result: Result): boolean {
  const isBadNews = result.outcome === "pass" && result.warnings?.length;
  return !isUnexpected(result) && !isBadNews && result.metrics.length === 0;
}

/** Such as `12 pass, 3 skip (the device lacks cl_khr_fp16)`. */
export function quietSummary(results: readonly Result[]): string {
  const reasons = new Set(
    results.flatMap(({ outcome, message }) => outcome === "skip" ? message ?? [] : []),
  );
  const shown = [...reasons].slice(0, 2).concat(reasons.size > 2 ? ["…"] : []);
  return summaryLine(results) + (reasons.size > 0 ? ` (${shown.join("; ")})` : "");
}

function resultCell(results: readonly Result[]): Cell {
  const [result] = results;
  if (!result) return "";
  if (results.length > 1) return { text: quietSummary(results), tone: "good" };
  const figures = figureLines(result);
  const label = figures.length > 0 && !isUnexpected(result) ? [] : [outcomeLabel(result)];
  const remark = result.message && !isProblem(result.outcome) ? [result.message] : [];
  return { text: [...label, ...figures, ...remark].join("\n"), tone: toneFor(result) };
}

function fleetCells(results: Result[]): Cell[] {
  const verdicts: Cell = {
    text: summaryLine(results),
    tone: results.some(isUnexpected) ? "bad" : "good",
  };
  const headline = results.find(({ metrics }) => metrics.length > 0)?.metrics[0];
  if (!headline) return [verdicts, "", "", ""];
  const values = results.flatMap(({ metrics }) =>
    metrics.filter(({ name }) => name === headline.name)
  )
    .map(({ value }) => value).sort((a, b) => a - b);
  return [
    verdicts,
    ...[values[0], median(values), values.at(-1)!].map((v) => formatValue(v, headline.unit)),
  ];
}

/** Results by what names their row: the case or, where nothing needs a look, the whole suite. */
function rowsOf(results: readonly Result[], everyCase: boolean): [string, Result[]][] {
  const cases = [...Map.groupBy(results, ({ id }) => id)];
  const rows = Map.groupBy(
    cases,
    ([id, own]) => !everyCase && own.every(isQuiet) ? `${suiteOf(id)}/` : id,
  );
  return [...rows].map(([name, group]) =>
    group.length > 1 ? [name.slice(0, -1), group.flatMap(([, own]) => own)] : group[0]
  );
}

/** A column for each device, or the range over a fleet. */
export function resultTable({ devices, results }: Report, everyCase: boolean): TableBlock {
  const cases = rowsOf(results, everyCase);
  if (devices.length > SIDE_BY_SIDE) {
    const rows = cases.map(([id, own]) => [id, ...fleetCells(own)]);
    return { kind: "table", head: ["Case", "Outcomes", "Lowest", "Median", "Highest"], rows };
  }
  const rows = cases.map(([id, own]) => [
    id,
    ...devices.map((device) => resultCell(own.filter((result) => result.device === device.id))),
  ]);
  return { kind: "table", head: ["Case", ...devices.map(deviceLabel)], rows };
}

/** What comes before the results: the verdict, the devices, and what went wrong. */
export function leadBlocks(report: Report, everything: boolean = false): Block[] {
  return [
    verdict(report),
    ...deviceBlocks(report),
    ...attentionBlocks(report, everything),
    ...warningBlocks(report),
  ];
}

/** The results, under their heading. A suite's quiet cases share a row, unless `everyCase` is asked for. */
export function resultBlocks(report: Report, everyCase: boolean = false): Block[] {
  return section("Results", [resultTable(report, everyCase)]);
}
