/** Known outcomes, in the baseline format of deqp-runner: `case,Status` lines and `#` comments. */
import { existsSync } from "node:fs";
import { MiB } from "../../base/format.ts";
import { byImpact, IMPACTS } from "../../base/impact.ts";
import { InputError, misspelt, nearest } from "../../base/input.ts";
import { hasWildcard, matches } from "../../base/patterns.ts";
import {
  type FailedSubcase,
  type Impact,
  isLeftOut,
  type Outcome,
  problemsIn,
  type Result,
  subcaseId,
  type Subcases,
} from "../../base/result.ts";
import { passedKeys } from "../../base/subcase_keys.ts";
import { isDriverFailure } from "../../base/verdicts.ts";
import { readText } from "../stored/files.ts";
import { isUnexpected } from "../stored/report.ts";
import { type Line, parseExpectations, type Status } from "./parse.ts";

/** What `--expect` and `--fail-on` were given. */
export interface Expectations {
  /** Known driver bugs are expected. */
  known: boolean;
  /** Some file was given, even if it has no lines. */
  hasBaseline: boolean;
  /** Every line, by what it names in lower case. */
  cases: Map<string, Line>;
  /** The lines that have a `*` or alternatives, the most specific first. */
  wildcards: Line[];
  /** Failures of a lesser impact do not fail the run. */
  failOn?: Impact;
}

/** The limit on an expectation file's size. */
export const LARGEST_FILE: number = 4 * MiB;

/** The segments of a path, or of a line's pattern. */
export const pathSegments = (path: string): string[] => path.replace(/\/$/, "").split("/");
const literalLength = ({ id }: Line): number => id.replaceAll("*", "").length;

const bySpecificity = (a: Line, b: Line): number =>
  pathSegments(b.id).length - pathSegments(a.id).length || literalLength(b) - literalLength(a);

/** Gathers lines. Throws if two contradict each other. */
export function indexExpectations(lines: readonly Line[], known: boolean = false): Expectations {
  const cases: Expectations["cases"] = new Map();
  for (const line of lines) {
    const path = pathSegments(line.id.toLowerCase()).join("/");
    const earlier = cases.get(path);
    if (earlier && earlier.status !== line.status) {
      throw new InputError(`${line.where}: ${line.id} has another status at ${earlier.where}`);
    }
    cases.set(path, line);
  }
  const wildcards = [...cases.values()].filter(({ id }) => hasWildcard(id)).sort(bySpecificity);
  return { known, hasBaseline: lines.length > 0, cases, wildcards };
}

function parseImpact(word: string): Impact {
  const impact = IMPACTS.find((each) => each === word.trim().toLowerCase());
  if (!impact) throw misspelt(`there is no impact "${word}"`, word, IMPACTS);
  return impact;
}

/** Reads what `--expect` names, which is files and the word `known`, and the value of `--fail-on`. */
export async function loadExpectations(
  sources: readonly string[],
  failOn?: string,
): Promise<Expectations> {
  const files: Line[][] = [];
  for (const path of sources.filter((source) => source !== "known")) {
    if (nearest(path, ["known"]) && !existsSync(path)) {
      throw misspelt(`there is no file "${path}"`, path, ["known"]);
    }
    files.push(parseExpectations(await readText(path, LARGEST_FILE), path).lines);
  }
  return {
    ...indexExpectations(files.flat(), sources.includes("known")),
    hasBaseline: files.length > 0,
    failOn: failOn === undefined ? undefined : parseImpact(failOn),
  };
}

/** The lines that cover a case or a subcase, the most specific first. */
export function linesCovering({ cases, wildcards }: Expectations, id: string): Line[] {
  if (cases.size === 0) return [];
  const path = id.toLowerCase();
  const literal = pathSegments(path).flatMap((_, n, all) =>
    cases.get(all.slice(0, n + 1).join("/")) ?? []
  );
  return [...literal, ...wildcards.filter((line) => matches(line.id.toLowerCase(), path))].sort(
    bySpecificity,
  );
}

/** The most specific line for a case, or for one of its subcases. */
export function lineFor(
  expectations: Expectations,
  id: string,
  key: string = "",
): Line | undefined {
  return linesCovering(expectations, subcaseId(id, key))[0];
}

/** Whether a line names subcases of the case `id`, rather than all of it. */
export const namesSubcase = (line: Line, id: string): boolean =>
  pathSegments(line.id).length > pathSegments(id).length;

function expectedOutcome(status: Status, outcome: Outcome): Result["expected"] {
  if (status !== "problem") return status;
  return isDriverFailure({ outcome }) ? outcome : "fail";
}

type Mark = Pick<Result, "expected" | "expectedAt">;
type Part = Partial<FailedSubcase> & { outcome: Outcome };

function expectationFor(expectations: Expectations, id: string, part: Part): Mark | undefined {
  const line = lineFor(expectations, id, part.key);
  if (line) return { expected: expectedOutcome(line.status, part.outcome), expectedAt: line.where };
  return expectations.known && part.known
    ? { expected: part.outcome, expectedAt: undefined }
    : undefined;
}

/** Whether a failed subcase ended as was expected of it. Nothing can expect that it was not run. */
export function isExpectedSubcase(expectations: Expectations, id: string, subcase: Part): boolean {
  const { expected } = expectationFor(expectations, id, subcase) ?? {};
  return expected === subcase.outcome ||
    (expected === "flake" && isDriverFailure(subcase));
}

/** Whether some subcases that the device could have run were left out. */
const isPartial = ({ omitted, undrawn }: Partial<Subcases> = {}): boolean => !!(omitted || undrawn);

/** The lines that expect a problem of some of a result's subcases, all of which passed, with their keys. */
export function staleLines(
  expectations: Expectations,
  { id, subcases }: Result,
): Map<Line, string[]> {
  if (!subcases || expectations.cases.size === 0) return new Map();
  const failing = new Set(subcases.failed.map(({ key }) => lineFor(expectations, id, key)));
  const passing = Map.groupBy(passedKeys(subcases) ?? [], (key) => lineFor(expectations, id, key));
  const stale = new Map<Line, string[]>();
  for (const [line, keys] of passing) {
    if (!line || failing.has(line) || !namesSubcase(line, id)) continue;
    // Of the subcases that a pattern covers, those that were left out may be the ones that fail.
    const isWhole = !isPartial(subcases) ||
      line.id.toLowerCase() === subcaseId(id, keys[0]).toLowerCase();
    if (isWhole && /^(fail|crash|timeout|problem)$/.test(line.status)) stale.set(line, keys);
  }
  return stale;
}

/** A case with failed subcases is expected only if each is, so that a new crash cannot hide behind an old failure. */
function expectationForFailures(
  expectations: Expectations,
  { id, outcome }: Result,
  failed: FailedSubcase[],
): Mark | undefined {
  const marks = failed.flatMap((subcase) => expectationFor(expectations, id, subcase) ?? []);
  if (marks.length === 0) return undefined;
  const { expectedAt } = marks.find((mark) => mark.expectedAt) ?? {};
  if (failed.every((subcase) => isExpectedSubcase(expectations, id, subcase))) {
    return {
      expected: marks.every(({ expected }) => expected === "flake") ? "flake" : outcome,
      expectedAt,
    };
  }
  // What was expected of the other subcases says nothing about those that surprise.
  const surprises = failed.filter((subcase) => !isExpectedSubcase(expectations, id, subcase));
  const other = surprises.map((subcase) => expectationFor(expectations, id, subcase)?.expected)
    .find((expected) => expected && expected !== outcome && expected !== "flake");
  return { expected: other, expectedAt };
}

/**
 * Whether each failure was either expected or matters less than `--fail-on` asks. One without an impact
 * never does, and nor does one that ended the case early, since the rest might have had worse failures.
 */
function isTolerated(result: Result, expectations: Expectations): boolean {
  const problems = problemsIn(result);
  return problems.length > 0 && !result.unexpectedPasses && !result.endedEarly &&
    problems.every((each) =>
      (each.impact && byImpact(each, { impact: expectations.failOn }) > 0) ||
      isExpectedSubcase(expectations, result.id, each)
    );
}

/** The result, marked with what was expected of it, and with whether it is tolerated. Its outcome stays. */
export function withExpectation(result: Result, expectations: Expectations): Result {
  const marked = markExpected(result, expectations);
  if (!expectations.failOn) return marked;
  const strict = { ...marked, tolerated: undefined };
  return isUnexpected(strict) && isTolerated(strict, expectations)
    ? { ...strict, tolerated: true }
    : strict;
}

function markExpected(result: Result, expectations: Expectations): Result {
  const { id, outcome, subcases } = result;
  const failed = subcases?.failed ?? [];
  const stale = [...staleLines(expectations, result).values()].flat();
  const marked = stale.length > 0 ? { ...result, unexpectedPasses: stale } : result;
  if (failed.length > 0) {
    return { ...marked, ...expectationForFailures(expectations, result, failed) };
  }
  // The subcases that were left out may be the ones that fail.
  if (isLeftOut(result) || (isPartial(subcases) && outcome === "pass")) return marked;
  return { ...marked, ...expectationFor(expectations, id, result) };
}
