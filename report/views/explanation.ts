/** All that is known about a failure, as lines of text: expected, actual, and how to repeat it. */
import { formatCount } from "../../base/format.ts";
import { type FailedSubcase, problemsIn, type Result } from "../../base/result.ts";
import type { Cause } from "../analysis/causes.ts";
import type { Occurrence } from "../analysis/grouping.ts";

/** How much of each part of an explanation is shown. */
export interface Extent {
  mismatches: number;
  subcases: number;
  /** The kernels that crashed, hung or were refused. */
  kernels: number;
  /** The last lines of the driver's output. */
  outputLines: number;
}

/** For a file, or a run with few failures. */
export const IN_FULL: Extent = { mismatches: 3, subcases: 8, kernels: 1, outputLines: Infinity };
/** For a page, where what is not wanted stays folded. */
export const ON_A_PAGE: Extent = { ...IN_FULL, kernels: Infinity };
/** For a terminal that has many failures to show. */
export const IN_BRIEF: Extent = { mismatches: 1, subcases: 0, kernels: 0, outputLines: 3 };

const LABEL_WIDTH = 10;

function labelled(label: string, text: string | undefined): string[] {
  if (!text) return [];
  return [`${label}: `.padEnd(LABEL_WIDTH) + text.replaceAll("\n", `\n${" ".repeat(LABEL_WIDTH)}`)];
}

const unkeyed = ({ outcome, message }: FailedSubcase): string =>
  outcome === "notrun" ? `(${message})` : "outside the subcases";

/** The failed subcases, those that no known bug explains first. */
function subcaseLines({ subcases, known }: Result, most: number): string {
  if (most === 0) return "";
  const failed = (subcases?.failed ?? []).toSorted((a, b) => Number(!!a.known) - Number(!!b.known));
  const lines = failed.slice(0, most).map((each) =>
    `${each.outcome} ${each.key || unkeyed(each)}${each.known && !known ? " (known bug)" : ""}`
  );
  const more = failed.length - lines.length;
  return [...lines, ...more > 0 ? [`and ${more} more`] : []].join("\n");
}

function kernelLines(result: Result): string[] {
  return problemsIn(result).flatMap(({ key, failure }) =>
    labelled("input", failure?.kernel && `${key && `${key}, `}${failure.kernel.trimEnd()}`)
  );
}

/** The explanation of one result. */
export function explanation(result: Result, extent: Extent = IN_FULL): string {
  const { message, mismatches = [], step, stack, output, repeat, outcome } = result;
  const { expected, unexpectedPasses } = result;
  const more = mismatches.length - extent.mismatches;
  const [reproducer] = problemsIn(result).flatMap((each) => each.reproducer ?? []);
  const printed = output?.trimEnd().split("\n").slice(-extent.outputLines).join("\n");
  return [
    ...unexpectedPasses ? [`expected to fail, but passed: ${unexpectedPasses.join(", ")}`] : [],
    ...outcome !== "pass" ? [message ?? outcome] : [],
    ...outcome === "pass" && !unexpectedPasses ? [`it passed, but "${expected}" was expected`] : [],
    ...mismatches.slice(0, extent.mismatches).flatMap(({ what, expected, actual }) => [
      ...labelled("at", what),
      ...labelled("expected", expected),
      ...labelled("actual", actual),
    ]),
    ...more > 0 && extent !== IN_BRIEF ? [`(${more} more in the JSON report)`] : [],
    ...labelled("subcases", subcaseLines(result, extent.subcases)),
    ...labelled("step", extent !== IN_BRIEF ? step : undefined),
    ...labelled("stack", stack),
    ...labelled("output", outcome === "pass" ? undefined : printed),
    ...labelled("repeat", repeat),
    ...labelled("reproducer", reproducer),
    ...kernelLines(result).slice(0, extent.kernels),
  ].join("\n");
}

/** A result as it would be if it had only these of its problems. */
function narrowed(occurrences: readonly Occurrence[]): Result {
  const [{ result, problem }] = occurrences;
  const { subcases, repeats } = result;
  const failed = occurrences.map(({ problem }) => problem);
  if (!subcases || subcases.failed.length === failed.length && !problem.repeat) return result;
  const rate = repeats ? `; ${repeats.problems} of ${formatCount(repeats.runs, "run")} failed` : "";
  // A subcase that has killed its worker has its own output, or none.
  const sharesOutput = problem.outcome === result.outcome &&
    !(problem.key && problem.failure?.signal);
  return {
    ...result,
    outcome: problem.outcome,
    message: `${problem.key && `${problem.key}: `}${problem.message}${rate}`,
    mismatches: problem.mismatches,
    step: problem.step,
    stack: problem.outcome === "error" ? result.stack : undefined,
    output: problem.output ?? (sharesOutput ? result.output : undefined),
    repeat: problem.repeat ?? result.repeat,
    known: problem.known,
    subcases: { ...subcases, failed },
  };
}

/** A result, and the same reduced to the problems that one cause has in it. */
export interface Example {
  result: Result;
  example: Result;
}

/** An example for each case that a cause shows in: on each device, or only on the first. */
export function examplesOf({ occurrences }: Cause, onEachDevice: boolean = false): Example[] {
  const groups = Map.groupBy(occurrences, ({ result }) => onEachDevice ? result : result.id);
  return Array.from(groups.values(), (own) => {
    const [{ result }] = own;
    return { result, example: narrowed(own.filter((each) => each.result === result)) };
  });
}

/** What the entry of a known bug says besides its cause. */
export function bugLines({ bug }: Cause): string[] {
  if (!bug) return [];
  return [
    ...labelled("known bug", bug.id),
    ...labelled("rule", `${bug.rule}: ${bug.link}`),
    ...labelled("workaround", bug.workaround),
  ];
}
