/** The devices and the results of a report, as blocks. */
import { formatBytes, formatCount, formatValue } from "../../base/format.ts";
import { isProblem, type Metric, type Result } from "../../base/result.ts";
import { median } from "../../base/statistics.ts";
import {
  deviceLabel,
  figureText,
  hostOf,
  isUnexpected,
  listedFigures,
  merit,
  type NodeFinding,
  outcomeLabel,
  type Report,
  suiteOf,
  summaryLine,
} from "../stored/report.ts";
import { type Block, capped, type Cell, section, type TableBlock, type Tone } from "./document.ts";
import { countStandings, standingOf, standingTone } from "./standing.ts";

/** Up to this many devices stand side by side; more are summarised. */
export const SIDE_BY_SIDE = 6;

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

/** Of a result with more figures than `most`, such as a tuning, only the `best` are listed after its headline. */
const LISTED = { most: 24, best: 10 };

/** A result's listed figures, each with its name if there are several. */
export function figureLines(result: Result): string[] {
  const all = listedFigures(result);
  const line = (metric: Metric): string =>
    figureText(metric) + (all.length > 1 ? ` ${metric.name}` : "");
  if (all.length <= LISTED.most) return all.map(line);
  const [headline, ...others] = all;
  others.sort((a, b) => merit(b, 1) - merit(a, 1));
  const rest = formatCount(others.length - LISTED.best, "more figure");
  return [
    ...[headline, ...others.slice(0, LISTED.best)].map(line),
    `${rest} in the JSON and the CSV`,
  ];
}

/** Whether a result needs no line of its own: it is as expected, and has no figure and no warning. */
export function isQuiet(result: Result): boolean {
  const isBadNews = result.outcome === "pass" && result.warnings?.length;
  return !isUnexpected(result) && !isBadNews && result.metrics.length === 0;
}

/** Such as `12 pass, 3 skip (the device lacks cl_khr_fp16)`. Beside failures, the reasons are labelled as the skips'. */
export function quietSummary(results: readonly Result[]): string {
  const reasons = new Set(
    results.flatMap(({ outcome, message }) => outcome === "skip" ? message ?? [] : []),
  );
  const shown = [...reasons].slice(0, 2).concat(reasons.size > 2 ? ["…"] : []);
  const label = results.some(({ outcome }) => isProblem(outcome)) ? "skipped since " : "";
  return summaryLine(results) + (reasons.size > 0 ? ` (${label}${shown.join("; ")})` : "");
}

/** A run of more cases than this gets a line for each suite and each headline figure, and no more. */
export const LONG_RUN = 60;

/** Of measurements that differ only in their axes, the one with the best headline figure. */
export function bestOfEachFamily(results: readonly Result[]): Result[] {
  const families = Map.groupBy(
    results.filter(({ metrics }) => metrics.length > 0),
    ({ id }) => id.replace(/\/[^/]*=.*/, ""),
  );
  return Array.from(
    families.values(),
    (family) => family.reduce((a, b) => merit(b.metrics[0], a.metrics[0].value) > 1 ? b : a),
  );
}

/** What the cells of a table are made with. */
interface CellContext {
  /** The limits that a result has missed. */
  missesOf(result: Result): NodeFinding[];
  /** Where a page explains the first new failure among some results, or else their first failure. */
  anchorOf?(results: readonly Result[]): string | undefined;
  isBrief: boolean;
}

/** The tone of some results together. */
export function worstTone(results: readonly Result[]): Tone {
  const tones = results.map(standingTone);
  return tones.includes("bad") ? "bad" : tones.includes("warn") ? "warn" : "good";
}

function standingsLine(results: readonly Result[]): string {
  const counts = countStandings(results);
  return counts && `\nfailures: ${counts}`;
}

function resultCell(
  results: readonly Result[],
  { missesOf, anchorOf, isBrief }: CellContext,
): Cell {
  const [result] = results;
  if (!result) return "";
  if (results.length > 1) {
    return { text: quietSummary(results) + standingsLine(results), tone: worstTone(results) };
  }
  const figures = figureLines(result).slice(0, isBrief ? 1 : undefined);
  const impact = result.impact ? `: ${result.impact}` : "";
  const standing = standingOf(result);
  const outcome = (standing === "new" || standing === "known" ? `${standing} ` : "") +
    outcomeLabel(result);
  const label = figures.length > 0 && !isUnexpected(result) ? [] : [outcome + impact];
  const missed = missesOf(result).length > 0 ? ["limit missed"] : [];
  const remark = result.message && !isProblem(result.outcome) && !isBrief ? [result.message] : [];
  return {
    text: [...missed, ...label, ...figures, ...remark].join("\n"),
    tone: missed.length > 0 ? "bad" : standingTone(result),
    anchor: anchorOf?.(results),
  };
}

function fleetCells(results: Result[], { missesOf, anchorOf }: CellContext): Cell[] {
  const missed = results.filter((result) => missesOf(result).length > 0).length;
  const verdicts: Cell = {
    text: (missed > 0 ? `limit missed on ${missed}; ` : "") + summaryLine(results) +
      standingsLine(results),
    tone: missed > 0 ? "bad" : worstTone(results),
    anchor: anchorOf?.(results),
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

/** Returns what finds the limits that a result has missed. */
export function missesIn({ misses = [] }: Report): (result: Result) => NodeFinding[] {
  const missed = Map.groupBy(misses, ({ device, id }) => `${device}\0${id.toLowerCase()}`);
  return ({ device, id }) => missed.get(`${device}\0${id.toLowerCase()}`) ?? [];
}

/** How a table of results is made. */
export interface TableOptions extends Pick<CellContext, "anchorOf"> {
  /** Each case has a row. Otherwise those of a suite that need no look share one. */
  everyCase?: boolean;
}

/** A column for each device, or the range over a fleet. */
export function resultTable(
  report: Report,
  { everyCase, anchorOf }: TableOptions,
): TableBlock {
  const { devices, results } = report;
  const cases = [...Map.groupBy(results, ({ id }) => id)];
  const isBrief = !everyCase && cases.length > LONG_RUN;
  const context = { missesOf: missesIn(report), anchorOf, isBrief };
  const hasOwnRow = (result: Result): boolean =>
    everyCase || (isBrief ? result.metrics.length > 0 : !isQuiet(result));
  const groups = Map.groupBy(cases, ([id, own]) => own.some(hasOwnRow) ? id : `${suiteOf(id)}/`);
  const named = [...groups].map(([name, group]): [string, Result[]] =>
    group.length > 1 ? [name.slice(0, -1), group.flatMap(([, own]) => own)] : group[0]
  );
  if (devices.length > SIDE_BY_SIDE) {
    const rows = named.map(([id, own]) => [id, ...fleetCells(own, context)]);
    return { kind: "table", head: ["Case", "Outcomes", "Lowest", "Median", "Highest"], rows };
  }
  const rows = named.map(([id, own]) => [
    id,
    ...devices.map((device) =>
      resultCell(own.filter((result) => result.device === device.id), context)
    ),
  ]);
  const areAlike = devices.length > 1 && devices.every(({ name }) => name === devices[0].name);
  const labels = devices.map((device) => areAlike ? device.id : deviceLabel(device));
  return { kind: "table", head: ["Case", ...labels], rows };
}

/** The results, under their heading. */
export function resultBlocks(report: Report, everyCase: boolean = false): Block[] {
  return section("Results", [resultTable(report, { everyCase })]);
}
