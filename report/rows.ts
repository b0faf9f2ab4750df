/** The rows of a small table, as editors and spreadsheets save it. */
import { InputError } from "../base/input.ts";

/** A row that is not empty. */
export interface Row {
  /** Its first line's number. */
  number: number;
  /** Its place in the text, its line ending included. */
  start: number;
  end: number;
  cells: string[];
}

/** Rows of cells without quotes or comments. Each of `separators` ends a cell. */
export function* rowsOf(text: string, name: string, separators: string): Generator<Row> {
  if (text.includes("\0")) throw new InputError(`${name}: it is not UTF-8 text; save it as UTF-8`);
  const space = String.raw`[^\S\t\r\n]*`;
  const token = RegExp(
    String
      .raw`${space}(?:#[^\r\n]*|"((?:[^"]|"")*)"${space}|([^${separators}\r\n]*))([${separators}]|\r\n?|\n|$)`,
    "gy",
  );
  let row: Row = { number: 1, start: 0, end: 0, cells: [] };
  let nextNumber = 1;
  let commented = false;
  for (const [whole, quoted, bare = "", ending] of text.matchAll(token)) {
    const [cell, comment] = (quoted?.replaceAll('""', '"') ?? bare).split(/(?:^|\s)#/);
    if (!commented) row.cells.push(cell.trim().replace(/^['‘“](.*)['’”]$/, "$1"));
    commented ||= comment !== undefined;
    nextNumber += whole.split(/\r\n?|\n/).length - 1;
    row.end += whole.length;
    if (ending && separators.includes(ending)) continue;
    if (row.cells.some(Boolean)) yield row;
    row = { number: nextNumber, start: row.end, end: row.end, cells: [] };
    commented = false;
  }
}
