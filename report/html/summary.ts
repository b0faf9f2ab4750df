/** The top of a report's page: the summary, the nodes that stand out, and the causes of its failures. */
import { formatCount } from "../../base/format.ts";
import type { Result } from "../../base/result.ts";
import { explainCause, otherProblems } from "../attention.ts";
import { type Cause, causeLine } from "../causes.ts";
import { capped, textOf, type Tone, toneOf } from "../document.ts";
import { outliersOf } from "../fleet.ts";
import { type Content, element, type Markup } from "../formats/markup.ts";
import { judgeNodes, nodeLine } from "../nodes.ts";
import type { Report } from "../report.ts";
import { causeTone, summarize, type SummaryRow } from "../summary.ts";
import { firstFew, folded, part, render } from "./blocks.ts";

const MOST_CAUSES = 300;
const MOST_EXAMPLES = 3;
/** This many new causes are open from the start, and so are printed. */
const OPEN_CAUSES = 3;

const line = (tone: Tone | undefined, text: string): Markup => element("p", { class: tone }, text);

function summaryList(rows: SummaryRow[]): Markup {
  // The figures have tiles of their own.
  const items = rows.filter(({ label }) => label !== "Speed").map(({ label, lines }) => [
    element("dt", {}, label),
    element("dd", {}, lines.map((each) => line(toneOf(each), textOf(each)))),
  ]);
  return element("dl", {}, items);
}

/** The summary of each model of device. */
export function summaryPart(report: Report): Content {
  return summarize(report).map(summaryList);
}

/** A line for each node of a fleet that stands out, and the findings behind those lines. */
export function nodesPart(report: Report): Content {
  const nodes = judgeNodes(report);
  const sound = nodes.filter(({ tone }) => tone === "good").map(({ host }) => host);
  const odd = nodes.filter(({ tone }) => tone !== "good");
  const findings = [...nodes.length > 0 ? report.misses ?? [] : [], ...outliersOf(report)];
  const [items, rest] = capped(findings.map(({ message }) => message), MOST_CAUSES);
  return part("Nodes", [
    ...firstFew(odd.map((node) => line(node.tone, nodeLine(node))), 24),
    sound.length > 0 &&
    folded(`Nothing stands out on ${formatCount(sound.length, "node")}`, "good", sound.join(", ")),
    items.length > 0 &&
    folded(
      "Each outlier and missed limit",
      "quiet",
      render({ kind: "list", items }),
      rest.map(render),
    ),
  ]);
}

/** Returns the anchor of a result's worst cause, within {@linkcode causesPart}. */
export function anchorsFor(causes: readonly Cause[]): (result: Result) => string | undefined {
  const anchors = new Map(
    causes.slice(0, MOST_CAUSES).flatMap(({ occurrences }, index) =>
      occurrences.map(({ result }) => [result, `cause-${index}`] as const)
    ).toReversed(),
  );
  return (result) => anchors.get(result);
}

/** A line for each cause, the worst impact first. It opens to its explanation. */
export function causesPart(report: Report, causes: readonly Cause[]): Content {
  const [shown, rest] = capped(causes, MOST_CAUSES);
  const open = shown.filter((cause) => causeTone(cause) === "bad").slice(0, OPEN_CAUSES);
  const items = shown.map((cause, index) =>
    element(
      "details",
      { class: "cause", open: open.includes(cause) ? "" : undefined },
      element("summary", { class: causeTone(cause) }, causeLine(cause)),
      element("pre", { id: `cause-${index}` }, explainCause(report, cause, MOST_EXAMPLES)),
    )
  );
  const others = firstFew(otherProblems(report).map((text) => line("bad", text)), 5);
  return part("Failures", [...others, ...items, ...rest.map(render)]);
}
