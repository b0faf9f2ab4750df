/** What people are shown of a report, in whichever format. */
import { formatBytes, formatCount, formatValue } from "../base/format.ts";
import { isProblem, type Result } from "../base/result.ts";
import { median } from "../base/statistics.ts";
import { type Block, capped, type Cell, section, type Table, type Tone } from "./document.ts";
import { outliers } from "./fleet.ts";
import {
  deviceLabel,
  figureText,
  hasFailed,
  hostOf,
  isUnexpected,
  listedFigures,
  needsAttention,
  outcomeLabel,
  type Report,
  suiteOf,
  summaryLine,
} from "./report.ts";

/** Up to so many devices stand side by side; more are summarised. */
export const SIDE_BY_SIDE = 6;

const MOST_MISMATCHES = 3;
const MOST_SUBCASES = 8;

/** The failed subcases, those that no known bug explains first. */
function subcaseLines({ subcases, known }: Result): string {
  const failed = (subcases?.failed ?? []).toSorted((a, b) => Number(!!a.known) - Number(!!b.known));
  const lines = failed.slice(0, MOST_SUBCASES).map((each) =>
    `${each.outcome} ${each.key || "outside the subcases"}${
      each.known && !known ? " (known bug)" : ""
    }` +
    (each.reproducer ? `\n  ${each.reproducer}` : "")
  );
  const more = failed.length - lines.length;
  return [...lines, ...more > 0 ? [`and ${more} more`] : []].join("\n");
}

/** Everything known about a problem, as lines of text: expected, actual, and how to repeat it. */
export function explanation(result: Result): string {
  const { message, mismatches = [], step, stack, output, repeat, outcome, expected } = result;
  const labelled = (label: string, text: string | undefined): string[] =>
    text ? [`${`${label}:`.padEnd(10)}${text.replaceAll("\n", `\n${" ".repeat(10)}`)}`] : [];
  const more = mismatches.length - MOST_MISMATCHES;
  return [
    outcome === "pass" ? `it passed, but "${expected}" was expected` : message ?? outcome,
    ...mismatches.slice(0, MOST_MISMATCHES).flatMap(({ what, expected, actual }) => [
      ...labelled("at", what),
      ...labelled("expected", expected),
      ...labelled("actual", actual),
    ]),
    ...more > 0 ? [`(${more} more in the JSON report)`] : [],
    ...labelled("subcases", subcaseLines(result)),
    ...labelled("step", step),
    ...labelled("stack", stack),
    ...labelled("output", outcome === "pass" ? undefined : output),
    ...labelled("repeat", repeat),
  ].join("\n");
}

/** How a result should look. */
export function toneFor(result: Result): Tone {
  if (isUnexpected(result)) return "bad";
  return isProblem(result.outcome) ? "warn" : result.outcome === "pass" ? "good" : "quiet";
}

/** The one-line verdict. */
export function verdict(report: Report): { kind: "title"; text: string; tone: Tone } {
  const { results, problems = [] } = report;
  const failed = hasFailed(report);
  const own = problems.length > 1 ? [formatCount(problems.length, "other problem")] : problems;
  const text = `${failed ? "Failed" : "OK"}: ${[summaryLine(results), ...own].join("; ")}`;
  return { kind: "title", text, tone: failed ? "bad" : "good" };
}

/** Each device, and how the run was made. */
function deviceBlocks(report: Report): Block[] {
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

/** Problems, the unexpected first, and then the slow machines of a fleet. */
export function attentionBlocks(report: Report): Block[] {
  const attention = report.results.filter(needsAttention);
  const problems = attention.filter(({ outcome }) => outcome !== "notrun")
    .sort((a, b) => Number(isUnexpected(b)) - Number(isUnexpected(a)));
  const unrun = Map.groupBy(
    attention.filter(({ outcome }) => outcome === "notrun"),
    (r) => r.message,
  );
  const on = ({ device }: Result): string => report.devices.length > 1 ? ` on ${device}` : "";
  const [shown, rest] = capped(problems, 100);
  const [slow, slower] = capped(outliers(report), 100);
  return [
    ...section("Failures", [
      { kind: "list", items: report.problems ?? [] },
      ...shown.flatMap((result): Block[] => [
        {
          kind: "subheading",
          text: `${result.id}${on(result)}: ${outcomeLabel(result)}`,
          tone: toneFor(result),
        },
        { kind: "code", text: explanation(result) },
      ]),
      ...rest,
      {
        kind: "list",
        items: [...unrun].map(([why, { length }]) =>
          `${formatCount(length, "case")} not run: ${why}`
        ),
      },
    ]),
    ...section("Outliers", [{ kind: "list", items: slow }, ...slower]),
  ];
}

/** The warnings of the run and of its cases. */
function warningBlocks(report: Report): Block[] {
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

/** Whether a result needs no line of its own: it has no problem, no figure and no warning. */
export function isQuiet(result: Result): boolean {
  return !needsAttention(result) && result.metrics.length === 0 && !result.warnings?.length;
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
function resultTable({ devices, results }: Report, everyCase: boolean): Table {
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
export function leadBlocks(report: Report): Block[] {
  return [
    verdict(report),
    ...deviceBlocks(report),
    ...attentionBlocks(report),
    ...warningBlocks(report),
  ];
}

/** The results, under their heading. A suite's quiet cases share a row, unless `everyCase` is asked for. */
export function resultBlocks(report: Report, everyCase: boolean = false): Block[] {
  return section("Results", [resultTable(report, everyCase)]);
}
