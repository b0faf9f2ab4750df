/** What in a report needs a look, as blocks: its failures, its odd nodes and its warnings. */
import { dirname } from "node:path";
import { formatCount, formatFew } from "../../base/format.ts";
import { isProblem, problemsIn, type Result } from "../../base/result.ts";
import { type Cause, causeLine, listCauses, newFirst } from "../analysis/causes.ts";
import { outliersOf } from "../analysis/fleet.ts";
import { isUnexpected, outcomeLabel, type Report, runProblems } from "../stored/report.ts";
import { type Block, capped, section, type Tone } from "./document.ts";
import {
  bugLines,
  examplesOf,
  explanation,
  type Extent,
  IN_BRIEF,
  IN_FULL,
} from "./explanation.ts";
import { judgeNodes, nodeLine } from "./nodes.ts";
import { causeTone, MOST_CAUSES } from "./summary.ts";

/** How much is shown: what fits a screen or two, one example of every cause, or everything. */
export type Detail = "worst" | "every cause" | "everything";

/** With up to this many failed cases, everything is shown. */
const FEW_CASES = 5;
/** The worst causes are explained for as long as that takes no more lines than this. */
const DETAIL_LINES = 40;
const MOST_LISTED: Readonly<Record<Detail, number>> = {
  "worst": 6,
  "every cause": 100,
  "everything": Infinity,
};

/** A result's case and outcome. It names the device where the report has several. */
function headingOf(report: Report, result: Result): string {
  const on = report.devices.length > 1 ? ` on ${result.device}` : "";
  return `${result.id}${on}: ${outcomeLabel(result)}`;
}

/** How a result should look. */
export function toneFor(result: Result): Tone {
  if (isUnexpected(result)) return "bad";
  return isProblem(result.outcome) ? "warn" : result.outcome === "pass" ? "good" : "quiet";
}

/** What makes a report fail and is no failure of a case: its own problems, unexpected passes and skips, cases not run. */
export function otherProblems(report: Report): string[] {
  const { results } = report;
  const surprises = results.filter((each) =>
    each.unexpectedPasses || (!isProblem(each.outcome) && isUnexpected(each))
  );
  const unrun = results.flatMap((result) =>
    problemsIn(result).filter(({ outcome }) => outcome === "notrun")
  );
  return [
    // In a fleet, each node's line has its misses.
    ...runProblems(judgeNodes(report).length > 0 ? { ...report, misses: [] } : report),
    ...surprises.map((each) => `${headingOf(report, each)}: ${explanation(each).split("\n")[0]}`),
    ...Array.from(
      Map.groupBy(unrun, ({ message }) => message),
      ([why, { length }]) => `${formatCount(length, "case")} not run: ${why}`,
    ),
  ];
}

/** The explanation of a result, under its case and its outcome. */
export function explainCase(report: Report, result: Result, extent: Extent): string {
  return `${headingOf(report, result)}\n${explanation(result, extent)}`;
}

/** The explanation of a cause, with examples from up to `cases` of the cases that it shows in. */
function explainCause(
  report: Report,
  cause: Cause,
  cases: number,
  extent: Extent,
): string {
  const examples = examplesOf(cause).map(({ example }) => example);
  const others = examples.slice(cases).map(({ id }) => id);
  return [
    ...examples.slice(0, cases).map((each) => explainCase(report, each, extent)),
    ...bugLines(cause),
    ...others.length > 0 && extent === IN_FULL ? [`also in ${formatFew(others, 12)}`] : [],
  ].join("\n");
}

function cappedList(lines: readonly string[], detail: Detail): Block[] {
  const [items, rest] = capped(lines, MOST_LISTED[detail]);
  return [{ kind: "list", items }, ...rest];
}

/** Whether a cause is a known bug, or is in an expectation file, and does not fail the run. */
const isAccepted = ({ status, isUnexpected }: Cause): boolean => status !== "new" && !isUnexpected;

function causeBlocks(report: Report, detail: Detail): Block[] {
  const all = listCauses(report);
  // On a screen, the summary's line is enough for an accepted cause.
  const wanted = detail === "worst" ? all.filter((cause) => !isAccepted(cause)) : all;
  if (wanted.length === 0 && all.length <= MOST_CAUSES) return [];
  const isFew =
    new Set(wanted.flatMap(({ occurrences }) => occurrences.map(({ result }) => result))).size <=
      FEW_CASES;
  const isBrief = detail === "worst" && !(isFew && wanted.length <= FEW_CASES);
  const cases = !isBrief && (isFew || detail === "everything") ? Infinity : 1;
  const explained = new Map<Cause, string>();
  let lines = 0;
  for (const cause of newFirst(wanted).slice(0, MOST_LISTED[detail])) {
    const text = explainCause(report, cause, cases, isBrief ? IN_BRIEF : IN_FULL);
    lines += 1 + text.split("\n").length;
    if (isBrief && (!cause.isUnexpected || (lines > DETAIL_LINES && explained.size > 0))) break;
    explained.set(cause, text);
  }
  const more = all.length - explained.size;
  const text =
    `--verbose explains ${explained.size > 0 ? "the other" : "the"} ${formatCount(more, "cause")}` +
    (all.some(({ status, isUnexpected }) => status === "known" && isUnexpected)
      ? ", and --expect known accepts the known ones."
      : ".");
  return [
    ...all.filter((cause) => explained.has(cause)).flatMap((cause): Block[] => [
      { kind: "subheading", text: causeLine(cause), tone: causeTone(cause) },
      { kind: "code", text: explained.get(cause)! },
    ]),
    ...more > 0 ? [{ kind: "paragraph", text, tone: "quiet" } as const] : [],
  ];
}

/** How many reproducers `--repro` has written, and where. */
export function reproducerBlocks({ results }: Report): Block[] {
  const paths = results.flatMap(problemsIn).flatMap(({ reproducer }) =>
    reproducer?.match(/^.*\.c(?= \()/gm) ?? []
  );
  if (paths.length === 0) return [];
  return [{
    kind: "paragraph",
    text: `${formatCount(paths.length, "reproducer")} in C written to ${dirname(paths[0])}`,
  }];
}

/** The warnings of the run and of its cases. Cases that have the same one share a line. */
export function warningBlocks(
  { results, devices, warnings = [] }: Report,
  detail: Detail,
): Block[] {
  const byText = Map.groupBy(
    results.flatMap(({ id, device, warnings = [] }) =>
      warnings.map((text) => ({ text, place: devices.length > 1 ? `${id} on ${device}` : id }))
    ),
    ({ text }) => text,
  );
  const own = Array.from(
    byText,
    ([text, all]) => `${formatFew(all.map(({ place }) => place), 2)}: ${text}`,
  );
  return section("Warnings", cappedList([...warnings, ...own], detail));
}

/** The nodes of a fleet that stand out, and then the failures by their causes. */
export function attentionBlocks(report: Report, detail: Detail): Block[] {
  const nodes = judgeNodes(report);
  const findings = [...nodes.length > 0 ? report.misses ?? [] : [], ...outliersOf(report)];
  return [
    ...section(
      "Nodes",
      cappedList(nodes.filter(({ tone }) => tone !== "good").map(nodeLine), "every cause"),
    ),
    ...section(
      "Outliers and missed limits",
      detail === "worst" && nodes.length > 0
        ? []
        : cappedList(findings.map(({ message }) => message), detail),
    ),
    ...section("Failures", [
      ...cappedList(otherProblems(report), detail === "worst" ? "every cause" : detail),
      ...causeBlocks(report, detail),
      ...reproducerBlocks(report),
    ]),
  ];
}
