/** What in a report needs a look, and its explanation. */
import { formatCount } from "../base/format.ts";
import { type FailedSubcase, isProblem, type Result } from "../base/result.ts";
import { type Block, capped, section, type Tone } from "./document.ts";
import { outliers } from "./fleet.ts";
import {
  isUnexpected,
  needsAttention,
  type NodeFinding,
  outcomeLabel,
  type Report,
  runProblems,
} from "./report.ts";

const MOST_MISMATCHES = 3;
const MOST_SUBCASES = 8;

const unkeyed = ({ outcome, message }: FailedSubcase): string =>
  outcome === "notrun" ? `(${message})` : "outside the subcases";

/** The failed subcases, those that no known bug explains first. */
function subcaseLines({ subcases, known }: Result): string {
  const failed = (subcases?.failed ?? []).toSorted((a, b) => Number(!!a.known) - Number(!!b.known));
  const lines = failed.slice(0, MOST_SUBCASES).map((each) =>
    `${each.outcome} ${each.key || unkeyed(each)}${each.known && !known ? " (known bug)" : ""}` +
    (each.reproducer ? `\n  ${each.reproducer}` : "")
  );
  const more = failed.length - lines.length;
  return [...lines, ...more > 0 ? [`and ${more} more`] : []].join("\n");
}

/** Everything known about a problem, as lines of text: expected, actual, and how to repeat it. */
export function explanation(result: Result): string {
  const { message, mismatches = [], step, stack, output, repeat, outcome } = result;
  const { expected, unexpectedPasses } = result;
  const labelled = (label: string, text: string | undefined): string[] =>
    text ? [`${`${label}:`.padEnd(10)}${text.replaceAll("\n", `\n${" ".repeat(10)}`)}`] : [];
  const more = mismatches.length - MOST_MISMATCHES;
  return [
    ...unexpectedPasses ? [`expected to fail, but passed: ${unexpectedPasses.join(", ")}`] : [],
    ...outcome !== "pass" ? [message ?? outcome] : [],
    ...outcome === "pass" && !unexpectedPasses ? [`it passed, but "${expected}" was expected`] : [],
    ...mismatches.slice(0, MOST_MISMATCHES).flatMap(({ what, expected, actual }) => [
      ...labelled("at", what),
      ...labelled("expected", expected),
      ...labelled("actual", actual),
    ]),
    ...more > 0 ? [`(${more} more in the JSON report)`] : [],
    ...labelled("subcases", subcaseLines(result)),
    ...labelled("step", step),
    ...labelled("stack", stack),
    ...labelled("output", outcome === "pass" ? undefined : output),
    ...labelled("repeat", repeat),
  ].join("\n");
}

/** A result's case and outcome. It names the device where the report has several. */
export function headingOf(report: Report, result: Result): string {
  const on = report.devices.length > 1 ? ` on ${result.device}` : "";
  return `${result.id}${on}: ${outcomeLabel(result)}`;
}

/** How a result should look. */
export function toneFor(result: Result): Tone {
  if (isUnexpected(result)) return "bad";
  return isProblem(result.outcome) ? "warn" : result.outcome === "pass" ? "good" : "quiet";
}

/** The results that went wrong, or passed unexpectedly. What is unexpected and new comes first. */
export function failuresOf({ results }: Report): Result[] {
  const urgency = (result: Result): number =>
    2 * Number(isUnexpected(result)) + Number(!result.known);
  return results.filter((result) => needsAttention(result) && result.outcome !== "notrun")
    .sort((a, b) => urgency(b) - urgency(a));
}

/** A line for each reason why cases were not run. */
export function unrunLines({ results }: Report): string[] {
  const reasons = Map.groupBy(
    results.filter(({ outcome }) => outcome === "notrun"),
    (r) => r.message,
  );
  return Array.from(
    reasons,
    ([why, { length }]) => `${formatCount(length, "case")} not run: ${why}`,
  );
}

/** A line for each known bug that some results show. */
export function knownCauses(results: readonly Result[]): string[] {
  const shown = results.flatMap(({ id, known, subcases }) =>
    (subcases?.failed ?? [{ known }]).flatMap(({ known }) => known ? { id, known } : [])
  );
  return Array.from(Map.groupBy(shown, ({ known }) => known), ([cause, own]) => {
    const [first, ...others] = new Set(own.map(({ id }) => id));
    return `${first}${others.length > 0 ? ` and ${others.length} more` : ""}: ${cause}`;
  });
}

/** The outliers that a report holds, or else those at the default threshold. */
export const outliersOf = (report: Report): NodeFinding[] => report.outliers ?? outliers(report);

/** Up to this many failures are all explained, the known and the expected ones too. */
const FEW = 5;
const MOST_SHOWN = 100;

function cappedList(lines: readonly string[]): Block[] {
  const [items, rest] = capped(lines, MOST_SHOWN);
  return [{ kind: "list", items }, ...rest];
}

/** Problems, and then the odd machines of a fleet. Unless `everything` is asked for, known bugs get a line each. */
export function attentionBlocks(report: Report, everything: boolean = false): Block[] {
  const failures = failuresOf(report);
  const isExplained = (result: Result): boolean =>
    everything || failures.length <= FEW || (isUnexpected(result) && !result.known);
  const [shown, rest] = capped(failures.filter(isExplained), everything ? Infinity : MOST_SHOWN);
  const known = knownCauses(
    failures.filter((result) => !isExplained(result) && isUnexpected(result)),
  );
  const hint = "--verbose explains each case, and --expect known accepts them.";
  return [
    ...section("Failures", [
      ...cappedList(runProblems(report)),
      ...shown.flatMap((result): Block[] => [
        {
          kind: "subheading",
          text: headingOf(report, result),
          tone: toneFor(result),
        },
        { kind: "code", text: explanation(result) },
      ]),
      ...rest,
      { kind: "list", items: unrunLines(report) },
    ]),
    ...section(
      "Known driver bugs",
      known.length > 0
        ? [...cappedList(known), { kind: "paragraph", text: hint, tone: "quiet" }]
        : [],
    ),
    ...section("Outliers", cappedList(outliersOf(report).map(({ message }) => message))),
  ];
}
