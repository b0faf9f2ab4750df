/** Known outcomes, in the baseline format of deqp-runner: `case,Status` lines and `#` comments. */
import { MiB } from "../../base/format.ts";
import { InputError, nearest } from "../../base/input.ts";
import { matches } from "../../base/patterns.ts";
import type { FailedSubcase, Outcome, Result } from "../../base/result.ts";
import { readText } from "../files.ts";
import { type Line, parseExpectations, type Status } from "./parse.ts";

/** What `--expect` was given. */
export interface Expectations {
  /** Known driver bugs are expected. */
  known: boolean;
  /** Every line, by what it names in lower case. */
  cases: Map<string, Line>;
  /** The lines that are not simply a case's id, the most specific first. */
  patterns: Line[];
}

/** The limit on an expectation file's size. */
export const LARGEST_FILE: number = 4 * MiB;
const MOST_WARNINGS = 20;
const DRIVER_PROBLEMS: readonly Outcome[] = ["fail", "crash", "timeout"];

const segmentsOf = (path: string): string[] => path.replace(/\/$/, "").split("/");
const literalLength = ({ id }: Line): number => id.replaceAll("*", "").length;

/** Gathers lines, given the ids of the cases there are. Throws if two lines contradict each other. */
export function expectationsOf(
  lines: readonly Line[],
  ids: Iterable<string>,
  known: boolean = false,
): Expectations {
  const cases: Expectations["cases"] = new Map();
  for (const line of lines) {
    const earlier = cases.get(line.id.toLowerCase());
    if (earlier && earlier.status !== line.status) {
      throw new InputError(`${line.where}: ${line.id} has another status at ${earlier.where}`);
    }
    cases.set(line.id.toLowerCase(), line);
  }
  const exact = new Set(Array.from(ids, (id) => id.toLowerCase()));
  const patterns = [...cases].filter(([id]) => !exact.has(id)).map(([, line]) => line)
    .sort((a, b) =>
      segmentsOf(b.id).length - segmentsOf(a.id).length || literalLength(b) - literalLength(a)
    );
  return { known, cases, patterns };
}

/** Reads what `--expect` names: files, and the word `known`. */
export async function loadExpectations(
  sources: readonly string[],
  ids: Iterable<string>,
): Promise<Expectations> {
  const files: Line[][] = [];
  for (const path of sources.filter((source) => source !== "known")) {
    files.push(parseExpectations(await readText(path, LARGEST_FILE), path).lines);
  }
  return expectationsOf(files.flat(), ids, sources.includes("known"));
}

/** Warnings about the lines that name none of `ids`, nor a subcase of one. */
export function strayExpectations({ patterns }: Expectations, ids: readonly string[]): string[] {
  const known = ids.map((id) => ({ id: id.toLowerCase(), depth: segmentsOf(id).length }));
  const warnings: string[] = [];
  for (const line of patterns) {
    const segments = segmentsOf(line.id.toLowerCase());
    if (known.some(({ id, depth }) => matches(segments.slice(0, depth).join("/"), id))) continue;
    if (warnings.length === MOST_WARNINGS) return [...warnings, "more expectations name no case"];
    warnings.push(
      `${line.where}: there is no case "${line.id}"; did you mean "${nearest(line.id, ids)}"?`,
    );
  }
  return warnings;
}

/** The most specific line for a case, or for one of its subcases. */
export function lineFor(
  { cases, patterns }: Expectations,
  id: string,
  key: string = "",
): Line | undefined {
  const path = (key ? `${id}/${key}` : id).toLowerCase();
  const pattern = patterns.find((line) => matches(line.id.toLowerCase(), path));
  const namesSubcase = pattern && segmentsOf(pattern.id).length > segmentsOf(id).length;
  return namesSubcase ? pattern : cases.get(id.toLowerCase()) ?? pattern;
}

function expectedOf(status: Status, outcome: Outcome): Result["expected"] {
  if (status !== "problem") return status;
  return DRIVER_PROBLEMS.includes(outcome) ? outcome : "fail";
}

type Mark = Pick<Result, "expected" | "expectedAt">;

function markOf(
  expectations: Expectations,
  id: string,
  part: Partial<FailedSubcase> & { outcome: Outcome },
): Mark | undefined {
  const line = lineFor(expectations, id, part.key);
  if (line) return { expected: expectedOf(line.status, part.outcome), expectedAt: line.where };
  return expectations.known && part.known
    ? { expected: part.outcome, expectedAt: undefined }
    : undefined;
}

/** Whether a failed subcase ended as was expected of it. */
export function isExpectedSubcase(
  expectations: Expectations,
  id: string,
  subcase: FailedSubcase,
): boolean {
  const { expected } = markOf(expectations, id, subcase) ?? {};
  return expected === subcase.outcome || (expected === "flake" && subcase.outcome !== "error");
}

/**
 * The result, marked with what was expected of it. Its outcome stays. A case with failed subcases is
 * expected only if each of them is, so that a new crash cannot hide behind an old failure.
 */
export function withExpectation(result: Result, expectations: Expectations): Result {
  const { id, outcome, subcases: { failed = [], omitted = 0 } = {} } = result;
  if (failed.length === 0) {
    const mark = markOf(expectations, id, result);
    // The subcases that were left out may be the ones that fail.
    return mark && !(omitted > 0 && outcome === "pass") ? { ...result, ...mark } : result;
  }
  const marks = failed.flatMap((subcase) => markOf(expectations, id, subcase) ?? []);
  if (marks.length === 0) return result;
  const { expectedAt } = marks.find((mark) => mark.expectedAt) ?? {};
  if (!failed.every((subcase) => isExpectedSubcase(expectations, id, subcase))) {
    return {
      ...result,
      expected: marks.find(({ expected }) => expected !== outcome && expected !== "flake")
        ?.expected,
      expectedAt,
    };
  }
  return {
    ...result,
    expected: marks.every(({ expected }) => expected === "flake") ? "flake" : outcome,
    expectedAt,
  };
}
