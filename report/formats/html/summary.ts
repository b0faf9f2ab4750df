/** The top of a report's page: the nodes that stand out, and the summary. */
import { formatCount } from "../../../base/format.ts";
import { outliersOf } from "../../analysis/fleet.ts";
import { byNode, type Report } from "../../stored/report.ts";
import { capped, textOf, toneOf } from "../../views/document.ts";
import { judgeNodes, nodeLine } from "../../views/nodes.ts";
import { summarize, type SummaryLine, type SummaryRow } from "../../views/summary.ts";
import { type Content, element, type Markup } from "../markup.ts";
import { firstFew, folded, line, linked, part, render } from "./blocks.ts";
import type { Failures } from "./failures.ts";

const MOST_FINDINGS = 300;

function summaryList(rows: SummaryRow[], failures: Failures): Markup {
  const anchorOf = (each: SummaryLine): string | undefined =>
    typeof each === "string" ? undefined : each.cause && failures.anchorOfCause(each.cause);
  // The figures have tiles of their own.
  const items = rows.filter(({ label }) => label !== "Speed").map(({ label, lines }) => [
    element("dt", {}, label),
    element(
      "dd",
      {},
      lines.map((each) => line(toneOf(each), linked(textOf(each), anchorOf(each)))),
    ),
  ]);
  return element("dl", {}, items);
}

/** The summary of each model of device. In a fleet it follows the nodes, and so needs a heading. */
export function summaryPart(report: Report, failures: Failures): Content {
  const lists = summarize(report).map((rows) => summaryList(rows, failures));
  return byNode(report).length > 1 ? part("Summary", lists) : lists;
}

/** A line for each node of a fleet that stands out, and the findings behind those lines. */
export function nodesPart(report: Report): Content {
  const nodes = judgeNodes(report);
  const sound = nodes.filter(({ tone }) => tone === "good").map(({ host }) => host);
  const odd = nodes.filter(({ tone }) => tone !== "good");
  const findings = [...nodes.length > 0 ? report.misses ?? [] : [], ...outliersOf(report)];
  const [items, rest] = capped(findings.map(({ message }) => message), MOST_FINDINGS);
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
