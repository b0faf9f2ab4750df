/** What a report says about known driver bugs. */
import { type BugNote, type FailureData, problemsIn, type Result } from "../../base/result.ts";
import { passedIds } from "../../base/subcase_keys.ts";
import { byDevice, deviceSuffix, type Report } from "../../report/stored/report.ts";
import type { DriverBug } from "../cases/known_bugs.ts";
import type { Installation } from "../installation.ts";

const describeCause = ({ cause, rule }: BugNote): string => `${cause}, although ${rule}`;

function describeBug(bug: BugNote): string {
  const label = bug.knownIn ? `known in ${bug.knownIn}` : "known bug";
  return `${label}: ${describeCause(bug)}${
    bug.workaround ? `. Workaround: ${bug.workaround}` : ""
  }`;
}

/**
 * The result with a note on each bug that its failures name. A failure is `known`, and so expected by
 * `--expect known`, only if bugs that are expected on this version of the driver account for all of it.
 */
export function withKnownBugs(result: Result, catalogue: readonly DriverBug[]): Result {
  const bugsIn = (failures: (FailureData | undefined)[]): DriverBug[] =>
    catalogue.filter(({ id }) => failures.some((each) => each?.bugs?.includes(id)));
  const causesOf = (failures: (FailureData | undefined)[]): string | undefined => {
    const named = bugsIn(failures);
    const isKnown = failures.every((each) => each?.explained) &&
      named.every(({ isExpected }) => isExpected);
    return isKnown ? named.map(({ note }) => describeCause(note)).join("; ") : undefined;
  };

  const failures = problemsIn(result).map(({ failure }) => failure);
  const bugs = bugsIn(failures).map(({ note }) => note);
  if (bugs.length === 0) return result;
  const subcases = result.subcases && {
    ...result.subcases,
    failed: result.subcases.failed.map((each) => ({ ...each, known: causesOf([each.failure]) })),
  };
  const isExplained = failures.every((each) => each?.explained);
  const message = isExplained
    ? `${result.message} (${bugs.map(describeBug).join("; ")})`
    : result.message;
  return { ...result, message, subcases, bugs, known: causesOf(failures) };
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
