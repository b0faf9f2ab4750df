/** The answer in plain words: what is wrong, how much it matters, and how fast the device is. */
import { formatBytes, formatCount, formatFew, oneLine } from "../../base/format.ts";
import { IMPACTS } from "../../base/impact.ts";
import type { Impact, Result } from "../../base/result.ts";
import { areOfApp } from "../analysis/app.ts";
import { type Cause, causeLine, listCauses, newFirst } from "../analysis/causes.ts";
import { outliersOf } from "../analysis/fleet.ts";
import { peakReadings } from "../analysis/hardware.ts";
import { describeBurn, describeFuzzing, keyFigures } from "../analysis/key_figures.ts";
import {
  baselineProblems,
  byDevice,
  byNode,
  hasFailed,
  type Node,
  type NodeFinding,
  pairedFigures,
  type Report,
  summaryLine,
} from "../stored/report.ts";
import { appRows } from "./app_summary.ts";
import { baselineLines } from "./baseline.ts";
import { type Cell, textOf, type Tone, toneOf } from "./document.ts";
import { findingsOn, hardwareLine } from "./hardware_line.ts";

/** A line of the summary. On a page, one that is about a cause leads to it. */
export type SummaryLine = string | { text: string; tone?: Tone; cause?: Cause };

/** A label, and the lines beside it. */
export interface SummaryRow {
  label: string;
  lines: SummaryLine[];
}

/** With the verdict, one device's summary has at most this many lines. */
const MOST_LINES = 25;
/** The most causes that a summary names. */
export const MOST_CAUSES = 5;
const LABEL_WIDTH = 10;

const IMPACT_MEANINGS: Readonly<Record<Impact, string>> = {
  "wrong-result": "Wrong results from ordinary inputs",
  "program-fails": "Valid programs that crash, hang or are refused",
  "edge-case": "Edge cases, such as NaN and the sign of zero",
  "invalid-call": "Invalid calls that are mishandled",
};

/** Such as `1 new cause and 6 known causes`. */
function countByStatus(causes: readonly Cause[]): string {
  const nouns = { new: "new cause", known: "known cause", listed: "expected cause" };
  const counts = Object.entries(nouns).flatMap(([status, noun]) => {
    const { length } = causes.filter((each) => each.status === status);
    return length > 0 ? formatCount(length, noun) : [];
  });
  return formatFew(counts, counts.length);
}

/** How a cause should look. */
export const causeTone = ({ status, isUnexpected }: Cause): Tone =>
  status === "new" && isUnexpected ? "bad" : "warn";

function deviceLine(devices: Node["devices"]): string {
  const [{ device: { name, type, memory, platform, driver, version } }] = devices;
  const facts = [type, memory && formatBytes(memory), version?.match(/^OpenCL [\d.]+/)?.[0]];
  const count = devices.length > 1 ? `${devices.length} × ` : "";
  return `${count}${name} (${facts.filter(Boolean).join(", ")}), driver ${platform} ${driver}`;
}

function missLines(misses: readonly NodeFinding[]): SummaryLine[] {
  const figures = [...new Set(misses.map(({ id, figure }) => `${id} ${figure}`))];
  return figures.length > 0
    ? [{ text: `Missed limits: ${formatFew(figures, 2)}`, tone: "bad" }]
    : [];
}

function failureLines(
  causes: readonly Cause[],
  results: readonly Result[],
  misses: readonly NodeFinding[],
): SummaryLine[] {
  if (causes.length + misses.length === 0) {
    const hasRun = results.some(({ outcome }) => outcome === "pass");
    return [hasRun ? { text: "None", tone: "good" } : "None, but no case has passed either"];
  }
  const byImpact = [...IMPACTS, undefined].flatMap((impact) => {
    const own = causes.filter((each) => each.impact === impact);
    if (own.length === 0) return [];
    const meaning = impact ? IMPACT_MEANINGS[impact] : "Failures whose impact is not known";
    const [cause] = newFirst(own);
    return { text: `${meaning}: ${countByStatus(own)}`, tone: causeTone(cause), cause };
  });
  return [...byImpact, ...missLines(misses)];
}

/** As many of the worst causes as fit into `room` lines, with their workarounds. No known one crowds out a new one. */
function worstLines(causes: readonly Cause[], room: number): SummaryLine[] {
  const linesFor = (cause: Cause): SummaryLine[] => [
    { text: causeLine(cause), tone: causeTone(cause), cause },
    ...cause.bug?.workaround ? [`  workaround: ${cause.bug.workaround}`] : [],
  ];
  const chosen = newFirst(causes).slice(0, MOST_CAUSES);
  while (chosen.flatMap(linesFor).length > room) chosen.pop();
  return causes.filter((each) => chosen.includes(each)).flatMap(linesFor);
}

function speedLines(results: readonly Result[]): string[] {
  const figures = keyFigures(results);
  const width = (field: "name" | "text"): number =>
    Math.max(...figures.map((each) => each[field].length));
  return figures.map(({ name, text, share = "" }) =>
    `${name.padEnd(width("name"))}  ${text.padEnd(width("text"))}  ${share}`.trimEnd()
  );
}

function modelRows(report: Report, devices: Node["devices"]): SummaryRow[] {
  const { clbench, level, seed } = report;
  const results = devices.flatMap(({ results }) => results);
  const device = { label: "Device", lines: [deviceLine(devices)] };
  const baseline = { label: "Baseline", lines: baselineLines(devices) };
  if (areOfApp(results)) {
    return [device, ...appRows(results), baseline].filter(({ lines }) => lines.length > 0);
  }
  const causes = listCauses({ ...report, results });
  const misses = findingsOn(report, devices, report.misses ?? []);
  const readings = peakReadings(results);
  const burn = describeBurn(results);
  const above = [
    device,
    {
      label: "Run",
      lines: [
        `clbench ${clbench}, ${
          burn
            ? `a burn of ${burn}`
            : `${describeFuzzing(results) ?? `${level} level`}, seed ${seed}`
        }`,
      ],
    },
    { label: "Hardware", lines: [hardwareLine(report, devices)] },
    { label: "Sensors", lines: readings.length > 0 ? [`up to ${readings.join(", ")}`] : [] },
    { label: "Failures", lines: failureLines(causes, results, misses) },
    baseline,
  ];
  const speed = { label: "Speed", lines: speedLines(results) };
  const room = MOST_LINES - 1 - [...above, speed].flatMap(({ lines }) => lines).length;
  return [...above, { label: "Worst", lines: worstLines(causes, room) }, speed]
    .filter(({ lines }) => lines.length > 0);
}

/** A report's devices, by their model and driver. The commonest come first. */
export function byModel(report: Report): Node["devices"][] {
  const groups = Map.groupBy(
    byDevice(report),
    ({ device: { name, platform, driver } }) => [name, platform, driver].join("\0"),
  );
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

/** The summary of each model of device. */
export function summarize(report: Report): SummaryRow[][] {
  return byModel(report).map((devices) => modelRows(report, devices));
}

/** The one-line verdict. It names no host. */
export function verdict(report: Report): { kind: "title"; text: string; tone: Tone } {
  const { results, problems = [], misses = [] } = report;
  const failed = hasFailed(report);
  const nodes = byNode(report).length;
  const onNodes = (findings: readonly NodeFinding[], noun: string): string | false =>
    findings.length > 0 && formatCount(findings.length, noun) +
      (nodes > 1 ? ` on ${new Set(findings.map(({ host }) => host)).size} of ${nodes} nodes` : "");
  const unexpected = listCauses(report).filter(({ isUnexpected }) => isUnexpected);
  const isAllKnown = unexpected.length > 0 &&
    unexpected.every(({ status }) => status === "known");
  const odd = onNodes(outliersOf(report), "outlier");
  const verdicts = pairedFigures(results).map(({ ratio }) => ratio.verdict);
  const [slower, unsettled] = ["slower", "unsettled"].map((wanted) =>
    verdicts.filter((each) => each === wanted).length
  );
  const others = problems.length + baselineProblems(report).length - slower;
  const parts = [
    summaryLine(results),
    isAllKnown && "all failures are known driver bugs",
    slower > 0 && formatCount(slower, "slowdown"),
    unsettled > 0 && formatCount(unsettled, "unsettled ratio"),
    others > 0 && formatCount(others, "other problem"),
    onNodes(misses, "missed limit"),
    odd,
  ];
  const text = `${failed ? "Failed" : "OK"}: ${parts.filter(Boolean).join("; ")}`;
  return { kind: "title", text, tone: failed ? "bad" : odd || unsettled ? "warn" : "good" };
}

/** The summaries as lines of text with their tones, and a blank line between two models. */
export function summaryLines(report: Report): Cell[] {
  return summarize(report).flatMap((rows, index) => [
    ...index > 0 ? [""] : [],
    ...rows.flatMap(({ label, lines }) =>
      lines.map((line, n) => ({
        tone: toneOf(line),
        text: (n === 0 ? label : "").padEnd(LABEL_WIDTH) + oneLine(textOf(line)),
      }))
    ),
  ]);
}

/**
 * A report's summary as plain text, to paste into a forum. For one device it has at most 25 lines, and it
 * names no host and no path.
 */
export function toSummary(report: Report): string {
  return `${[...summaryLines(report), verdict(report)].map(textOf).join("\n")}\n`;
}
