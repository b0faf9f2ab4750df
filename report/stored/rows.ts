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

/** One cell as it stands in the text. */
interface Token {
  /** Its text, without its quotes. */
  content: string;
  isQuoted: boolean;
  /** The position of the separator or the line break that follows it, or the end of the text. */
  end: number;
}

const LINE_BREAK = /\r\n?|\n/;

/** The position of the first of `characters` at or after `from`, or the end of the text. */
function findAny(text: string, characters: string, from: number): number {
  let at = from;
  while (at < text.length && !characters.includes(text[at])) at++;
  return at;
}

/** The position after any white space but tabs and line breaks, which can end a cell. */
function skipSpaces(text: string, from: number): number {
  let at = from;
  while (at < text.length && /[^\S\t\r\n]/.test(text[at])) at++;
  return at;
}

/** The position of the quote that closes the one at `opening`, or -1. A doubled quote is text. */
function findClosingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at;
}

/** Reads the cell at `from`. Quotes count only if they enclose the whole cell. */
function readToken(text: string, from: number, separators: string): Token {
  const start = skipSpaces(text, from);
  if (text[start] === "#") {
    return { content: "", isQuoted: false, end: findAny(text, "\r\n", start) };
  }
  const endings = `${separators}\r\n`;
  const closing = text[start] === '"' ? findClosingQuote(text, start) : -1;
  if (closing >= 0) {
    const end = skipSpaces(text, closing + 1);
    if (end === text.length || endings.includes(text[end])) {
      return { content: text.slice(start + 1, closing).replaceAll('""', '"'), isQuoted: true, end };
    }
  }
  const end = findAny(text, endings, start);
  return { content: text.slice(start, end), isQuoted: false, end };
}

/** Reads the row at `start`, and returns its cells up to any comment, and the position after it. */
function readRow(text: string, start: number, separators: string): Pick<CsvRow, "cells" | "end"> {
  const cells: string[] = [];
  let isInComment = false;
  for (let at = start;;) {
    const { content, isQuoted, end } = readToken(text, at, separators);
    // In a value, which is the fourth cell, quotes keep a # as text. Earlier quotes are a spreadsheet's.
    const commentMark = isQuoted && cells.length > 2 ? /^#/ : /(?:^|\s)#/;
    const [cell, comment] = content.split(commentMark);
    if (!isInComment) cells.push(unwrapped(cell.trim()));
    isInComment ||= comment !== undefined;
    if (end === text.length) return { cells, end };
    at = end + (text.startsWith("\r\n", end) ? 2 : 1);
    if (!separators.includes(text[end])) return { cells, end: at };
  }
}

/** Rows of cells without quotes or comments. Each of `separators` ends a cell. */
export function* parseRows(text: string, name: string, separators: string): Generator<CsvRow> {
  if (text.includes("\0")) throw new InputError(`${name}: it is not UTF-8 text; save it as UTF-8`);
  let number = 1;
  for (let start = 0; start < text.length;) {
    const { cells, end } = readRow(text, start, separators);
    if (cells.some(Boolean)) yield { number, start, end, cells };
    number += text.slice(start, end).split(LINE_BREAK).length - 1;
    start = end;
  }
}
