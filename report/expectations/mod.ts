/** Known outcomes, in the baseline format of deqp-runner: `case,Status` lines and `#` comments. */
import { MiB } from "../../base/format.ts";
import { InputError, nearest } from "../../base/input.ts";
import type { Outcome, Result } from "../../base/result.ts";
import { readText } from "../files.ts";
import { type Line, parseExpectations, type Status } from "./parse.ts";

/** What `--expect` was given. */
export interface Expectations {
  /** Known driver bugs are expected. */
  known: boolean;
  /** By case id in lower case. */
  cases: Map<string, Line>;
}

/** The limit on an expectation file's size. */
export const LARGEST_FILE: number = 4 * MiB;
const MOST_WARNINGS = 20;
const DRIVER_PROBLEMS: readonly Outcome[] = ["fail", "crash", "timeout"];

/** Gathers lines. Throws if two give one case different statuses. */
export function expectationsOf(lines: readonly Line[], known: boolean = false): Expectations {
  const cases: Expectations["cases"] = new Map();
  for (const line of lines) {
    const earlier = cases.get(line.id.toLowerCase());
    if (earlier && earlier.status !== line.status) {
      throw new InputError(`${line.where}: ${line.id} has another status at ${earlier.where}`);
    }
    cases.set(line.id.toLowerCase(), line);
  }
  return { known, cases };
}

/** Reads what `--expect` names: files, and the word `known`. */
export async function loadExpectations(sources: readonly string[]): Promise<Expectations> {
  const files: Line[][] = [];
  for (const path of sources.filter((source) => source !== "known")) {
    files.push(parseExpectations(await readText(path, LARGEST_FILE), path).lines);
  }
  return expectationsOf(files.flat(), sources.includes("known"));
}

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

function expectedOf(status: Status, outcome: Outcome): Result["expected"] {
  if (status !== "problem") return status;
  return DRIVER_PROBLEMS.includes(outcome) ? outcome : "fail";
}

/** The result, marked with what was expected of it. Its outcome stays. */
export function withExpectation(result: Result, { known, cases }: Expectations): Result {
  const line = cases.get(result.id.toLowerCase());
  if (line) {
    return { ...result, expected: expectedOf(line.status, result.outcome), expectedAt: line.where };
  }
  if (!known || !result.known) return result;
  return { ...result, expected: result.outcome, expectedAt: undefined };
}
