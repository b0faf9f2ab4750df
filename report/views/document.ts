/** A document without a format: the terminal, Markdown and HTML each lay the same blocks out. */

/** Whether something is good news. */
export type Tone = "good" | "bad" | "warn" | "quiet";

/** Text in a table. It may have several lines. On a page it can link to an `anchor` there. */
export type Cell = string | { text: string; tone?: Tone; anchor?: string };

/** A table. */
export interface TableBlock {
  kind: "table";
  head: string[];
  rows: Cell[][];
}

/** One part of a document. All of its strings are untrusted. */
export type Block =
  | { kind: "title" | "heading" | "subheading" | "paragraph" | "code"; text: string; tone?: Tone }
  | { kind: "list"; items: string[] }
  | TableBlock;

/** A cell's text. */
export function textOf(cell: Cell): string {
  return typeof cell === "string" ? cell : cell.text;
}

/** A cell's tone, if it has one. */
export function toneOf(cell: Cell): Tone | undefined {
  return typeof cell === "string" ? undefined : cell.tone;
}

/** The first `most` items, and a paragraph that says how many more there are, if any. */
export function capped<T>(items: readonly T[], most: number): [shown: T[], rest: Block[]] {
  const more = items.length - most;
  const text = `${more} more are left out here; --verbose and the JSON have them all.`;
  return [items.slice(0, most), more > 0 ? [{ kind: "paragraph", text, tone: "quiet" }] : []];
}

/** A heading and its blocks, or nothing if there are none. */
export function section(heading: string, blocks: Block[]): Block[] {
  const filled = blocks.filter((block) =>
    block.kind === "table" ? block.rows.length > 0 : block.kind !== "list" || block.items.length > 0
  );
  return filled.length > 0 ? [{ kind: "heading", text: heading }, ...filled] : [];
}
