/** The rows of a small table, as editors and spreadsheets save it. */
import { InputError } from "../../base/input.ts";

/** A row that is not empty. */
export interface CsvRow {
  /** Its first line's number. */
  number: number;
  /** Its place in the text, its line ending included. */
  start: number;
  end: number;
  cells: string[];
}

/** A cell without the apostrophe that keeps a spreadsheet from computing it, or else without typed quotes. */
function unwrapped(cell: string): string {
  return /^'\s*[=+\-@#]/.test(cell) ? cell.slice(1) : cell.replace(/^['‘“](.*)['’”]$/, "$1");
}

/** Rows of cells without quotes or comments. Each of `separators` ends a cell. */
export function* parseRows(text: string, name: string, separators: string): Generator<CsvRow> {
  if (text.includes("\0")) throw new InputError(`${name}: it is not UTF-8 text; save it as UTF-8`);
  const space = String.raw`[^\S\t\r\n]*`;
  const token = RegExp(
    String
      .raw`${space}(?:#[^\r\n]*|"((?:[^"]|"")*)"${space}|([^${separators}\r\n]*))([${separators}]|\r\n?|\n|$)`,
    "gy",
  );
  let row: CsvRow = { number: 1, start: 0, end: 0, cells: [] };
  let nextNumber = 1;
  let commented = false;
  for (const [whole, quoted, bare = "", ending] of text.matchAll(token)) {
    const content = quoted?.replaceAll('""', '"') ?? bare;
    // In a value, which is the fourth cell, quotes keep a # as text. Before it they are a spreadsheet's.
    const isLiteral = quoted !== undefined && row.cells.length > 2;
    const [cell, comment] = content.split(isLiteral ? /^#/ : /(?:^|\s)#/);
    if (!commented) row.cells.push(unwrapped(cell.trim()));
    commented ||= comment !== undefined;
    nextNumber += whole.split(/\r\n?|\n/).length - 1;
    row.end += whole.length;
    if (ending && separators.includes(ending)) continue;
    if (row.cells.some(Boolean)) yield row;
    row = { number: nextNumber, start: row.end, end: row.end, cells: [] };
    commented = false;
  }
}
