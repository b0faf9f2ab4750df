import { oneLine, plain } from "../../base/format.ts";
import type { Comparison } from "../compare/compare.ts";
import type { Report } from "../stored/report.ts";
import { attentionBlocks, warningBlocks } from "../views/attention.ts";
import { baselineBlocks } from "../views/baseline.ts";
import { comparisonBlocks } from "../views/comparison.ts";
import { type Block, type Cell, section, textOf, toneOf } from "../views/document.ts";
import { deviceBlocks, resultBlocks } from "../views/overview.ts";
import { summaryLines, verdict } from "../views/summary.ts";

/** Disarms tags, emphasis, links, tables and maths. An underscore inside a word does nothing. */
export function inline(text: string): string {
  return oneLine(text).replace(/[&<>@]/g, (found) => `&#${found.charCodeAt(0)};`)
    .replace(
      /[\\`*[\]|~$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\.|^[#+=-]|(?<=^\d+)[.)](?= )/gi,
      "\\$&",
    );
}

function cell(content: Cell): string {
  const text = textOf(content).split("\n").map(inline).join("<br>");
  return toneOf(content) === "bad" ? `**${text}**` : text;
}

function render(block: Block): string {
  switch (block.kind) {
    case "title":
      return `# clbench: ${inline(block.text)}`;
    case "heading":
      return `## ${inline(block.text)}`;
    case "subheading":
      return `### ${inline(block.text)}`;
    case "paragraph":
      return inline(block.text);
    case "list":
      return block.items.map((item) => `- ${inline(item.trim())}`).join("\n");
    case "code": {
      const longest = (block.text.match(/`+/g) ?? []).reduce(
        (n, run) => Math.max(n, run.length),
        2,
      );
      const fence = "`".repeat(longest + 1);
      return `${fence}text\n${plain(block.text)}\n${fence}`;
    }
    case "table":
      return [
        block.head.map(cell),
        block.head.map(() => "---"),
        ...block.rows.map((r) => r.map(cell)),
      ]
        .map((cells) => `| ${cells.join(" | ")} |`).join("\n");
  }
}

function reportBlocks(report: Report): Block[] {
  return [
    verdict(report),
    { kind: "code", text: summaryLines(report).map(textOf).join("\n") },
    ...attentionBlocks(report, "every cause"),
    ...baselineBlocks(report),
    ...warningBlocks(report, "every cause"),
    ...section("Devices", deviceBlocks(report)),
    ...resultBlocks(report),
  ];
}

/** A report or a comparison as GitHub's Markdown, for a job summary or a bug report. */
export function toMarkdown(subject: Report | Comparison): string {
  const blocks = "changes" in subject ? comparisonBlocks(subject) : reportBlocks(subject);
  return `${blocks.map(render).join("\n\n")}\n`;
}
