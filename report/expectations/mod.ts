/** Known outcomes, in the baseline format of deqp-runner: `case,Status` lines and `#` comments. */
import { MiB, oneLine } from "../../base/format.ts";
import { InputError, misspelt, nearest } from "../../base/input.ts";
import type { Result } from "../../base/result.ts";
import { csvCell } from "../csv.ts";
import { readText } from "../files.ts";
import { deviceLabel, type Report } from "../report.ts";

type Expected = NonNullable<Result["expected"]>;

/** What `--expect` was given. */
export interface Expectations {
  /** Known driver bugs are expected. */
  known: boolean;
  /** By case id in lower case. `where` is the file and line. */
  cases: Map<string, { id: string; expected: Expected; where: string }>;
}

const STATUSES = ["Fail", "Crash", "Timeout", "Skip", "Flake", "Pass"];
const LARGEST_FILE = 4 * MiB;

const statusOf = (word: string): string | undefined =>
  STATUSES.find((status) => status.toLowerCase() === word.toLowerCase());
const looksLikeId = (cell: string): boolean => /^[a-z][^\s/]*\/\S+$/i.test(cell);
const isStatusHeading = (cell: string): boolean =>
  /^(status|outcome|result|expect)\w*$/i.test(cell);

/** Rows of cells without quotes or comments. No id holds a comma, semicolon or tab, so all separate. */
function* rowsOf(text: string): Generator<{ line: number; cells: string[] }> {
  const token = /[^\S\t\n]*(?:#[^\n]*|"((?:[^"]|"")*)"[^\S\t\n]*|([^,;\t\n]*))([,;\t]|\n|$)/gy;
  let [line, next] = [1, 1];
  let cells: string[] = [];
  let commented = false;
  for (const [whole, quoted, bare = "", end] of text.replace(/\r\n?/g, "\n").matchAll(token)) {
    const [cell, comment] = (quoted ?? bare).split(/(?:^|\s)#/);
    if (!commented) cells.push(cell.trim().replace(/^['‘“](.*)['’”]$/, "$1"));
    commented ||= comment !== undefined;
    next += whole.split("\n").length - 1;
    if (end !== "\n" && end !== "") continue;
    if (cells.some(Boolean)) yield { line, cells };
    [line, cells, commented] = [next, [], false];
  }
}

/** Adds the lines of one file to `cases`. */
export function parseExpectations(text: string, name: string, cases: Expectations["cases"]): void {
  if (text.includes("\0")) throw new InputError(`${name}: it is not UTF-8 text; save it as UTF-8`);
  let statusColumn = -1;
  let begun = false;
  let title: string | undefined;
  for (const row of rowsOf(text)) {
    const where = `${name}:${row.line}`;
    const filled = row.cells.filter(Boolean);
    // A line typed with only spaces in it, or quoted whole by a spreadsheet.
    const words = filled.length === 1 ? filled[0].split(/[\s,;]+/) : [];
    const cells = looksLikeId(words[0] ?? "") && words.length > 1 ? words : row.cells;
    if (!cells.some(statusOf) && cells.some(isStatusHeading)) {
      [statusColumn, begun] = [cells.findIndex(isStatusHeading), true];
      continue;
    }
    const id = cells.find(looksLikeId) ??
      (cells.some(statusOf) ? cells.find((cell) => cell && !statusOf(cell)) : undefined);
    if (id === undefined) {
      if (begun) throw new InputError(`${where}: expected a line like "half/vload_half,Fail"`);
      title ??= where;
      continue;
    }
    const others = [...cells.slice(cells.indexOf(id) + 1), ...cells.slice(0, cells.indexOf(id))];
    const word = cells[statusColumn] || (others.find(statusOf) ?? others.find(Boolean));
    if (!word) throw new InputError(`${where}: ${id} has no status; add one, such as ",Fail"`);
    const expected = statusOf(word)?.toLowerCase() as Expected | undefined;
    if (!expected) throw misspelt(`${where}: "${word}" is not a status`, word, STATUSES);
    const earlier = cases.get(id.toLowerCase());
    if (earlier && earlier.expected !== expected) {
      throw new InputError(`${where}: ${id} has another status at ${earlier.where}`);
    }
    cases.set(id.toLowerCase(), { id, expected, where });
    begun = true;
  }
  if (title && !begun) throw new InputError(`${title}: no line is like "half/vload_half,Fail"`);
}

/** Reads what `--expect` names: files, and the word `known`. */
export async function loadExpectations(sources: readonly string[]): Promise<Expectations> {
  const cases: Expectations["cases"] = new Map();
  for (const path of sources.filter((source) => source !== "known")) {
    parseExpectations(await readText(path, LARGEST_FILE), path, cases);
  }
  return { known: sources.includes("known"), cases };
}

const MOST_WARNINGS = 20;

/** Warnings about the lines that name none of `ids`. */
export function strayExpectations({ cases }: Expectations, ids: readonly string[]): string[] {
  const known = new Set(ids.map((id) => id.toLowerCase()));
  const strays = [...cases].filter(([key]) => !known.has(key));
  const warnings = strays.slice(0, MOST_WARNINGS).map(([, { id, where }]) =>
    `${where}: there is no case "${id}"; did you mean "${nearest(id, ids)}"?`
  );
  const more = strays.length - warnings.length;
  return more > 0 ? [...warnings, `${more} more expectations name no case`] : warnings;
}

/** The result, marked with what was expected of it. Its outcome stays. */
export function withExpectation(result: Result, { known, cases }: Expectations): Result {
  const expected = cases.get(result.id.toLowerCase())?.expected ??
    (known && result.known ? result.outcome : undefined);
  return expected ? { ...result, expected } : result;
}

/** An expectation file under which the report has nothing unexpected, errors and unrun cases apart. */
export function toExpectations(report: Report): string {
  const lines = report.devices.slice(0, 8).map((device) =>
    `# ${oneLine(`${deviceLabel(device)}, ${device.platform} ${device.driver}`)}`
  );
  for (const [id, results] of Map.groupBy(report.results, (result) => result.id)) {
    const verdicts = new Set(results.map(({ outcome }) => statusOf(outcome)).filter(Boolean));
    // A skip is never unexpected, so it does not conflict with what another device does.
    if (verdicts.size > 1) verdicts.delete("Skip");
    const flaky = verdicts.size > 1 || results.some(({ expected }) => expected === "flake");
    const [status] = flaky ? ["Flake"] : verdicts;
    if (status && status !== "Pass") lines.push(`${csvCell(id)},${status}`);
  }
  return lines.map((line) => `${line}\n`).join("");
}
