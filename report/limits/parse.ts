/** Reading a file of limits, however it was typed or saved. */
import { GiB, MiB } from "../../base/format.ts";
import { InputError, misspelt } from "../../base/input.ts";
import { readText } from "../stored/files.ts";
import type { Limit } from "../stored/report.ts";
import { parseRows } from "../stored/rows.ts";

const BOUNDS = new Map<string, Limit["bound"]>([
  ["min", "min"],
  [">=", "min"],
  ["max", "max"],
  ["<=", "max"],
  ["is", "is"],
  ["=", "is"],
]);
const BOUND = [...BOUNDS.keys()].join("|");

const HEADINGS = ["case", "figure", "bound", "value", "unit"];
const DEVICE_FACTS = ["model", "count", "memory", "driver"];
const MEMORY_UNITS = new Map([["gib", GiB], ["mib", MiB], ["gb", 1e9], ["mb", 1e6]]);
const EXAMPLE = '"compute/float,float,min,50000,Gop/s"';

/** A spreadsheet that separates with semicolons or tabs does not quote a comma. */
function detectSeparator(text: string): string {
  const boundCell = RegExp(`^[^#\\n]*?[,;\\t] *"?(?:${BOUND})"? *([,;\\t])`, "im");
  return text.match(boundCell)?.[1] ?? ",";
}

/** A row's cells in the order of {@linkcode HEADINGS}. A line that was typed with only spaces is split. */
function orderedCells(cells: string[], columns: number[] | undefined): string[] {
  const filled = cells.filter(Boolean);

  const spaced = RegExp(`^(\\S+)\\s+(.+?)\\s+(${BOUND})\\s+(.+)$`, "i");
  if (filled.length === 1) return filled[0].match(spaced)?.slice(1) ?? filled;
  return columns ? columns.map((column) => cells[column]).filter(Boolean) : filled;
}

/**
 * A number and its unit. A comma before three digits could group them or be a decimal one, and so could
 * a point, in a file that has decimal commas.
 */
function parseAmount(text: string, hasDecimalCommas: boolean): { value: number; unit?: string } {
  const [, digits, unit] = text.match(/^(\d*[.,]?\d+(?:e[+-]?\d+)?)\s*([^\d\s.,'’].*)?$/i) ?? [];
  if (digits === undefined || /^[1-9]\d{0,2},\d{3}$/.test(digits)) {
    throw new InputError(`"${text}" is no plain number; write it like 1234.5`);
  }
  if (hasDecimalCommas && /^[1-9]\d{0,2}\.\d{3}$/.test(digits)) {
    throw new InputError(
      `"${digits}" is ambiguous in a file with decimal commas; write ${
        digits.replace(".", "")
      } or ${digits.replace(".", ",")}0`,
    );
  }
  return { value: Number(digits.replace(",", ".")), unit };
}

function deviceLimit(
  figure: string,
  bound: Limit["bound"],
  text: string,
  hasDecimalCommas: boolean,
): Limit {
  const limit = { id: "device", figure, bound };
  if (!DEVICE_FACTS.includes(figure)) {
    throw misspelt(`a device has no "${figure}"`, figure, DEVICE_FACTS);
  }
  if (figure === "model" && bound !== "is") throw new InputError('a model takes only "is"');
  if (figure === "model" || figure === "driver") return { ...limit, value: text };
  const { value, unit = "" } = parseAmount(text, hasDecimalCommas);
  if (figure === "count") return { ...limit, value };
  const bytes = MEMORY_UNITS.get(unit.toLowerCase());
  if (!bytes) throw new InputError("memory needs a unit: GiB, MiB, GB or MB");
  return { ...limit, value: value * bytes, unit: "B" };
}

const beginsLimit = (cell: string): boolean => /^(device$|[a-z][^\s/]*\/\S+)/i.test(cell);

function parseLimit([id = "", figure, word, ...rest]: string[], hasDecimalCommas: boolean): Limit {
  // Some drivers give no version.
  const mayBeEmpty = word !== undefined && /^driver$/i.test(figure);
  if (!beginsLimit(id) || (rest.length === 0 && !mayBeEmpty)) {
    throw new InputError(`expected a line like ${EXAMPLE}`);
  }
  const bound = BOUNDS.get(word.toLowerCase());
  if (!bound) throw misspelt(`"${word}" is not a bound`, word, ["min", "max", "is"]);
  const text = rest.join(" ");
  if (id.toLowerCase() === "device") {
    return deviceLimit(figure.toLowerCase(), bound, text, hasDecimalCommas);
  }
  if (bound === "is") throw new InputError('a figure takes "min" or "max"');
  return { id, figure, bound, ...parseAmount(text, hasDecimalCommas) };
}

/**
 * Reads the text of a file of limits. Throws an {@linkcode InputError} that names the line, after
 * `name`.
 */
export function parseLimits(text: string, name: string = "the limits"): Limit[] {
  const limits: Limit[] = [];
  let model: string | undefined;
  let columns: number[] | undefined;
  const rows = [...parseRows(text.replaceAll("\u00a0", " "), name, detectSeparator(text))];
  const hasDecimalCommas = rows.some(({ cells }) =>
    cells.some((cell) => /^\d*,\d+(\s|$)/.test(cell))
  );
  for (const row of rows) {
    const found = HEADINGS.map((heading) =>
      row.cells.findIndex((cell) => cell.toLowerCase() === heading)
    );
    if (found[0] >= 0) {
      columns = found;
      continue;
    }
    const cells = orderedCells(row.cells, columns);
    const isTitle = limits.length === 0 &&
      !cells.some((cell) => beginsLimit(cell) || BOUNDS.has(cell.toLowerCase()));
    if (isTitle) continue;
    try {
      const limit = parseLimit(cells, hasDecimalCommas);
      if (limit.id === "device" && limit.figure === "model") model = String(limit.value);
      limits.push({ ...limit, model });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${name}:${row.number}: ${error.message}`);
    }
  }
  if (limits.length === 0) throw new InputError(`${name}: no line is like ${EXAMPLE}`);
  return limits;
}

/** Reads a file of limits, of up to 1 MiB. */
export async function readLimits(path: string): Promise<Limit[]> {
  return parseLimits(await readText(path, MiB), path);
}
