/** What a report says about known driver bugs. */
import { describeBugCause } from "../../base/result.ts";
import { passedIds } from "../../base/subcase_keys.ts";
import { type CaseRecord, mapProblems } from "../../base/verdicts.ts";
import { byDevice, deviceSuffix, type Report } from "../../report/stored/report.ts";
import type { DriverBug } from "../cases/known_bugs.ts";
import type { Installation } from "../installation.ts";

/**
 * The record with a note on each bug that a failure names. A failure is `known`, and so expected by
 * `--expect known`, only if bugs that are expected on this version of the driver account for all of it.
 */
export function withKnownBugs(record: CaseRecord, catalogue: readonly DriverBug[]): CaseRecord {
  return mapProblems(record, (problem) => {
    const { bugs: ids, explained } = problem.failure ?? {};
    if (!ids) return problem;
    const named = catalogue.filter(({ id }) => ids.includes(id));
    const bugs = named.map(({ note }) => note);
    const isKnown = explained && named.every(({ isExpected }) => isExpected);
    return { ...problem, bugs, known: isKnown ? bugs.map(describeBugCause).join("; ") : undefined };
  });
}

/** A warning for each known bug that shows nowhere, although a subcase in which it always did has run. */
export function vanishedBugWarnings(report: Report, { knownBugsOf }: Installation): string[] {
  return byDevice(report).flatMap(({ device, results }) => {
    const shown = new Set(results.flatMap(({ bugs = [] }) => bugs.map(({ id }) => id)));
    const passed = results.flatMap(passedIds);
    return knownBugsOf(device).flatMap(({ id, isSeenHere, alwaysShowsIn }) => {
      const where = isSeenHere && !shown.has(id) && passed.find(alwaysShowsIn);
      if (!where) return [];
      return `the known bug ${id} no longer shows${deviceSuffix(report, device)}: ${where} passes`;
    });
  });
}
