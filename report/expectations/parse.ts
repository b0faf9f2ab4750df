/** Reading an expectation file, however it was typed or saved. */
import { editDistance, InputError, misspelt } from "../../base/input.ts";
import { type CsvRow, parseRows } from "../stored/rows.ts";

/** What a line expects. `problem` stands for any of `fail`, `crash` and `timeout`. */
export type Status = "pass" | "fail" | "crash" | "timeout" | "skip" | "flake" | "problem";

/** One line of a file. */
export interface Line {
  /** The case, as it was typed. */
  id: string;
  status: Status;
  /** The status, as it was typed. */
  word: string;
  /** The file and the line's number. */
  where: string;
  /** The line's place in the text, its line ending included. */
  start: number;
  end: number;
}

/** What a file holds. */
export interface ExpectationFile {
  lines: Line[];
  /** The column that a header row gives to the status, or -1. */
  statusColumn: number;
}

/** deqp-runner's words. Its `Missing` is a test that ended without a result, which is a crash here. */
const STATUSES: Record<string, Status> = {
  Fail: "fail",
  Crash: "crash",
  Timeout: "timeout",
  Skip: "skip",
  Flake: "flake",
  Pass: "pass",
  ExpectedFail: "problem",
  KnownFlake: "flake",
  Warn: "pass",
  Missing: "crash",
  UnexpectedImprovement: "pass",
  UnexpectedPass: "pass",
};
const WORDS = Object.keys(STATUSES);
const BY_LOWER_CASE = new Map(WORDS.map((word) => [word.toLowerCase(), STATUSES[word]]));

/** `UnexpectedImprovement(Fail)` means that the case now fails, where it used to crash. */
function parseStatus(cell: string): Status | undefined {
  return BY_LOWER_CASE.get(cell.toLowerCase().replace(/^unexpectedimprovement\((.*)\)$/, "$1"));
}

/** Whether a cell is a status, or could be a slip for one, such as `Fial` or `Failed`. */
function resemblesStatus(cell: string): boolean {
  const typed = cell.toLowerCase();
  if (parseStatus(typed)) return true;
  return /^[a-z]{3,24}$/.test(typed) &&
    [...BY_LOWER_CASE.keys()].some((word) =>
      typed.startsWith(word) || editDistance(typed, word) <= 1
    );
}

const looksLikeId = (cell: string): boolean => /^[a-z*][^\s/]*\/\S+$/i.test(cell);

/** The status column, if this is a header row. Beside an id, only a plain heading counts as one. */
function headingColumn(cells: string[], begun: boolean): number {
  const hasId = cells.some(looksLikeId);
  if (cells.some(parseStatus) || (hasId && begun)) return -1;
  const heading = hasId
    ? /^(status|outcome|result|expected|expectation)$/i
    : /^(status|outcome|result|expect)\w*$/i;
  return cells.findIndex((cell) => heading.test(cell));
}

/** Splits a line that was typed with only spaces in it, or quoted whole by a spreadsheet. */
function splitCells({ cells }: CsvRow): string[] {
  const filled = cells.filter(Boolean);
  const words = filled.length === 1 ? filled[0].split(/[\s,;]+/) : [];
  return words.length > 1 && looksLikeId(words[0]) ? words : cells;
}

/** Reads the text of the file `name`, or throws an {@linkcode InputError} that names the line. */
export function parseExpectations(text: string, name: string): ExpectationFile {
  const file: ExpectationFile = { lines: [], statusColumn: -1 };
  const begun = (): boolean => file.lines.length > 0 || file.statusColumn >= 0;
  let title: string | undefined;
  // No id holds a comma, a semicolon or a tab, so all of them separate.
  for (const row of parseRows(text, name, ",;\t")) {
    const where = `${name}:${row.number}`;
    const cells = splitCells(row);
    const column = headingColumn(cells, begun());
    if (column >= 0) {
      file.statusColumn = column;
      continue;
    }
    const id = cells.find(looksLikeId) ??
      (cells.some(parseStatus) ? cells.find((cell) => cell && !parseStatus(cell)) : undefined);
    if (id === undefined) {
      if (begun()) throw new InputError(`${where}: expected a line like "half/vload_half,Fail"`);
      title ??= where;
      continue;
    }
    const others = [...cells.slice(cells.indexOf(id) + 1), ...cells.slice(0, cells.indexOf(id))];
    const word = cells[file.statusColumn] || (others.find(resemblesStatus) ?? others.find(Boolean));
    if (!word) throw new InputError(`${where}: ${id} has no status; add one, such as ",Fail"`);
    const status = parseStatus(word);
    if (!status) throw misspelt(`${where}: "${word}" is not a status`, word, WORDS);
    file.lines.push({ id, status, word, where, start: row.start, end: row.end });
  }
  if (title && !begun()) throw new InputError(`${title}: no line is like "half/vload_half,Fail"`);
  return file;
}
