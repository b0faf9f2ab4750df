/** Numbers from a text file, as programs and spreadsheets write them. */
import { InputError } from "../../../base/input.ts";
import { formatBytes, MiB } from "../../../runner/mod.ts";
import { TYPES } from "../../../suites/kit/numbers/types.ts";
import { leavesOf } from "../../judge/layout.ts";
import { checkedSize, type Elements, valuesPerElement } from "./elements.ts";
import { parseNumber, parseReal } from "./numbers.ts";
import type { OpenFile } from "./open_file.ts";

/** A string cannot be much longer. */
const LARGEST_TEXT = 256 * MiB;

/** What can stand between cells. The first that a line has is its separator, and otherwise spaces are. */
const SEPARATORS = [";", "\t", "|", ","];

/** A cell that is meant as a value: a mistyped number, or a mark for a missing one. */
const BAD_NUMBER = /^(\W*\d\S*|#?n\/?a|null|none|#\S+[!?])$/i;

interface Row {
  line: number;
  cells: string[];
}

const separatorOf = (line: string): string =>
  SEPARATORS.find((each) => line.trim().includes(each)) ?? " ";

/** The cells of a line without their quotes, and without the empty ones at its end. */
function cellsOf(line: string, separator: string): string[] {
  const cells = (separator === " " ? line.trim().split(/\s+/) : line.split(separator))
    .map((cell) => cell.trim().replace(/^"(.*)"$/, "$1").replace("\u2212", "-"));
  return cells.slice(0, cells.findLastIndex(Boolean) + 1);
}

/** Whether a line before the first numbers is a title or has the names of the columns. */
function isHeading(line: string): boolean {
  const separator = separatorOf(line);
  const cells = cellsOf(line, separator);
  return (separator === " " ? cells.slice(0, 1) : cells).every((cell) =>
    parseReal(cell) === undefined && !BAD_NUMBER.test(cell)
  );
}

/** A cell with a point for its decimal comma. */
function withDecimalPoint(cell: string, line: number): string {
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(cell)) {
    throw new InputError(
      `line ${line}: the comma in "${cell}" may mark decimals or thousands; use decimal points only`,
    );
  }
  return /^[-+]?\d+,\d+(e[-+]?\d+)?$/i.test(cell) ? cell.replace(",", ".") : cell;
}

/** The rows below the headings, without blank lines and `#` comments. */
function* rowsOf(text: string): Generator<Row> {
  let separator: string | undefined;
  let line = 0;
  for (const [, content] of text.matchAll(/(.*)(?:\r\n|[^]|$)/g)) {
    line++;
    if (/^\s*#(\s|$)/.test(content) || (!separator && isHeading(content))) continue;
    separator ??= separatorOf(content);
    const cells = cellsOf(content, separator);
    if (cells.length === 0) continue;
    const mayHaveCommas = separator !== " " && separator !== ",";
    yield {
      line,
      cells: mayHaveCommas ? cells.map((cell) => withDecimalPoint(cell, line)) : cells,
    };
  }
}

/** The rows and columns of a table, or only the count of values in a list whose last line is shorter. */
function shapeOf(text: string): number[] {
  let [rows, columns, count] = [0, 0, 0];
  let previous: Row | undefined;
  for (const row of rowsOf(text)) {
    columns ||= row.cells.length;
    const odd = count < rows * columns ? previous : row.cells.length > columns ? row : undefined;
    if (odd) {
      throw new InputError(
        `line ${odd.line} has ${odd.cells.length} values, but the first row has ${columns}`,
      );
    }
    [rows, count, previous] = [rows + 1, count + row.cells.length, row];
  }
  if (count === 0) throw new InputError("it has no numbers");
  return count === rows * columns ? [rows, columns] : [count];
}

/** The numbers of a text file as elements, scalar by scalar. */
export function readTextTable(file: OpenFile, elements: Elements): Uint8Array {
  const { layout } = elements;
  if (!layout) {
    throw new InputError('the type of its numbers is unknown; add a word such as "float"');
  }
  if (file.size > LARGEST_TEXT) {
    throw new InputError(`text is limited to ${formatBytes(LARGEST_TEXT)}; save it as .npy`);
  }
  const text = new TextDecoder().decode(file.read(0, file.size));
  if (text.includes("\0")) throw new InputError("it is not UTF-8 text; save it as UTF-8");
  const shape = shapeOf(text);
  const leaves = [...leavesOf(layout)];
  const isFloat = layout.kind === "scalar" && TYPES[layout.type].kind === "float";
  const pair = text.match(/^-?\d+,\d+$/m);
  if (isFloat && shape[0] > 1 && shape[1] === 2 && pair && !/\d\.\d/.test(text)) {
    throw new InputError(`"${pair[0]}" may be one number or two; use decimal points`);
  }
  const width = valuesPerElement(shape, leaves.length, { ...elements, layout });
  const count = shape[0] * (shape[1] ?? 1) / width;
  const view = new DataView(new ArrayBuffer(checkedSize(count * layout.size)));
  let index = 0;
  for (const { line, cells } of rowsOf(text)) {
    for (const cell of cells) {
      const start = Math.floor(index / width) * layout.size;
      const leaf = leaves[index++ % width];
      if (!leaf) continue; // The padding of a vector of three.
      const value = parseNumber(leaf.type, cell);
      if (value === undefined) {
        throw new InputError(
          `line ${line}: "${cell.slice(0, 40)}" is no number that ${leaf.type} can hold`,
        );
      }
      TYPES[leaf.type].write(view, start + leaf.offset, value);
    }
  }
  return new Uint8Array(view.buffer);
}
