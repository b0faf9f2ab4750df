/** Blocks as HTML. */
import { type Block, type Cell, textOf, type Tone, toneOf } from "../../views/document.ts";
import { type Content, element, type Markup } from "../markup.ts";

const TAGS = { title: "h1", heading: "h2", subheading: "h3", paragraph: "p", code: "pre" };

/** Text that leads to an anchor of the page, if there is one. */
export function linked(text: string, anchor: string | undefined): Content {
  return anchor ? element("a", { href: `#${anchor}` }, text) : text;
}

function cell(content: Cell): Markup {
  const [first, ...rest] = textOf(content).split("\n");
  const anchor = typeof content === "string" ? undefined : content.anchor;
  return element(
    "td",
    { class: toneOf(content) },
    linked(first, anchor),
    rest.map((line) => element("small", {}, line)),
  );
}

export function render(block: Block): Markup {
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

/** A paragraph of one line. */
export function line(tone: Tone | undefined, content: Content): Markup {
  return element("p", { class: tone }, content);
}

/** A heading and its content, or nothing if there is none. */
export function part(heading: string, content: Content[]): Content {
  return content.some(Boolean) && [element("h2", {}, heading), content];
}

/** A line that opens to show more. */
export function folded(summary: Content, tone: Tone | undefined, ...content: Content[]): Markup {
  return element("details", {}, element("summary", { class: tone }, summary), content);
}

/** The first few items, and the rest behind a line that counts them. */
export function firstFew(items: Markup[], few: number): Content[] {
  const rest = items.slice(few);
  if (items.length === 0) return [];
  return [
    items.slice(0, few),
    rest.length > 0 && folded(`${rest.length} more`, "quiet", rest),
  ];
}
