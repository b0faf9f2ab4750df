/** Warnings about expectations that say nothing of a run, and about skips that they do not list. */
import { formatCount } from "../../base/format.ts";
import { misspelt } from "../../base/input.ts";
import { matches, withEachAlternative } from "../../base/patterns.ts";
import { isIncomplete, isLeftOut, type Result, subcaseId } from "../../base/result.ts";
import { passedKeys, skippedKeys } from "../../base/subcase_keys.ts";
import type { Report } from "../stored/report.ts";
import { type Expectations, lineFor, linesCovering, namesSubcase, pathSegments } from "./mod.ts";
import type { Line } from "./parse.ts";

const MOST_WARNINGS = 20;
const MOST_NAMED = 3;

function capped(lines: readonly Line[], write: (line: Line) => string, rest: string): string[] {
  return [
    ...lines.slice(0, MOST_WARNINGS).map(write),
    ...lines.length > MOST_WARNINGS ? [rest] : [],
  ];
}

/** Returns what finds the cases among `ids` that a line names, or names subcases of. */
function casesNamedBy(ids: readonly string[]): (line: Line) => string[] {
  const bySuite = Map.groupBy(ids, (id) => pathSegments(id)[0].toLowerCase());
  const exact = new Map(ids.map((id) => [id.toLowerCase(), id]));
  return (line) => {
    const segments = pathSegments(line.id.toLowerCase());
    const named = segments.flatMap((_, n) => exact.get(segments.slice(0, n + 1).join("/")) ?? []);
    if (named.length > 0) return named;
    return (bySuite.get(segments[0]) ?? ids).filter((id) =>
      matches(segments.slice(0, pathSegments(id).length).join("/"), id.toLowerCase())
    );
  };
}

/** Warnings about the lines that name none of `ids`, nor a subcase of one. */
export function strayExpectations({ cases }: Expectations, ids: readonly string[]): string[] {
  const casesOf = casesNamedBy(ids);
  return capped(
    [...cases.values()].flatMap((line) =>
      withEachAlternative(line.id).map((id) => ({ ...line, id }))
        .find((each) => casesOf(each).length === 0) ?? []
    ),
    ({ where, id }) =>
      misspelt(`${where}: there is no case "${id}"`, id, ids, "clbench list prints them all")
        .message,
    "more expectations name no case",
  );
}

/** Warnings about the lines for subcases that a case which ran to its end does not have. */
function straySubcases(results: readonly Result[], expectations: Expectations): string[] {
  const whole = results.filter((result) =>
    result.outcome !== "skip" && !isIncomplete(result) &&
    (!result.subcases || result.subcases.passedKeys)
  );
  const used = new Set(results.flatMap(({ id, subcases }) => {
    if (!subcases) return [];
    const keys = [
      ...passedKeys(subcases) ?? [],
      ...skippedKeys(subcases),
      ...subcases.failed.map(({ key }) => key),
    ];
    return keys.flatMap((key) => linesCovering(expectations, subcaseId(id, key)));
  }));
  const casesOf = casesNamedBy([...new Set(whole.map(({ id }) => id))]);
  return capped(
    [...expectations.cases.values()].filter((line) =>
      !used.has(line) && casesOf(line).some((id) => namesSubcase(line, id))
    ),
    ({ where, id }) => `${where}: this run has no subcase "${id}"`,
    "more expectations name no subcase",
  );
}

function skipWarnings(results: readonly Result[], expectations: Expectations): string[] {
  const skipped = results.filter((result) => result.outcome === "skip" && !isLeftOut(result));
  if (skipped.length > 0 && skipped.length === results.length) {
    return ["every case was skipped, so nothing has been checked"];
  }
  const unlisted = [...new Set(skipped.map(({ id }) => id))].filter((id) =>
    !/^(skip|flake)$/.test(lineFor(expectations, id)?.status ?? "")
  );
  if (!expectations.hasBaseline || unlisted.length === 0) return [];
  const names = unlisted.slice(0, MOST_NAMED).join(", ") +
    (unlisted.length > MOST_NAMED ? ", …" : "");
  return [
    `the expectations do not list the skip of ${formatCount(unlisted.length, "case")}: ${names}`,
  ];
}

/** What a finished run shows to be wrong with its expectations, or with how little it has checked. */
export function expectationWarnings({ results }: Report, expectations: Expectations): string[] {
  const stray = expectations.cases.size > 0 ? straySubcases(results, expectations) : [];
  return [...stray, ...skipWarnings(results, expectations)];
}
