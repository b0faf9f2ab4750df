import { comparisonBlocks } from "../changes.ts";
import type { Comparison } from "../compare.ts";
import { type Block, type Cell, textOf, toneOf } from "../document.ts";
import { type Content, element, type Markup, trusted } from "../markup.ts";
import { leadBlocks, resultBlocks, SIDE_BY_SIDE } from "../overview.ts";
import { byDevice, deviceLabel, type Report } from "../report.ts";
import { type Chart, CHARTS, timelines } from "./charts.ts";
import { STYLE } from "./style.ts";

const TAGS = { title: "h1", heading: "h2", subheading: "h3", paragraph: "p", code: "pre" };

/** Whatever a report holds, the page runs no script and loads nothing. */
const HEAD = trusted(`<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>${STYLE}</style>`);

function cell(content: Cell): Markup {
  const [first, ...rest] = textOf(content).split("\n");
  return element(
    "td",
    { class: toneOf(content) },
    first,
    rest.map((line) => element("small", {}, line)),
  );
}

function render(block: Block): Markup {
  if (block.kind === "list") {
    return element(
      "ul",
      {},
      block.items.map((item) => element("li", {}, item)),
    );
  }
  if (block.kind !== "table") return element(TAGS[block.kind], { class: block.tone }, block.text);
  const head = element(
    "thead",
    {},
    element("tr", {}, block.head.map((text) => element("th", {}, text))),
  );
  const body = element("tbody", {}, block.rows.map((row) => element("tr", {}, row.map(cell))));
  return element("div", { class: "scroll" }, element("table", {}, head, body));
}

/** With several devices, each kind of chart has a row of its own, in which they stand side by side. */
function charts(report: Report): Content {
  const devices = byDevice(report).slice(0, SIDE_BY_SIDE);
  const draw = (chart: Chart): Markup[] =>
    devices.flatMap(({ device, results }) => chart(results, deviceLabel(device)) ?? []);
  const kinds = [...CHARTS, ...timelines(devices.flatMap(({ results }) => results))].map(draw);
  const rows = (devices.length > 1 ? kinds : [kinds.flat()]).filter((row) => row.length > 0);
  const limited = report.devices.length > devices.length;
  return rows.length > 0 && [
    element("h2", {}, limited ? `Charts of the first ${devices.length} devices` : "Charts"),
    rows.map((row) => element("div", { class: "charts" }, row)),
  ];
}

/** A report or a comparison as one page that needs no other file. */
export function toHtml(subject: Report | Comparison): string {
  const isReport = !("changes" in subject);
  const lead = isReport ? leadBlocks(subject) : comparisonBlocks(subject);
  const body = [
    lead.map(render),
    isReport && [charts(subject), resultBlocks(subject, true).map(render)],
  ];
  const title = element("title", {}, `clbench: ${"text" in lead[0] ? lead[0].text : ""}`);
  const page = element(
    "html",
    { lang: "en" },
    element("head", {}, HEAD, title),
    element("body", {}, body),
  );
  return `<!doctype html>\n${page.source}\n`;
}
