/** What is wrong with a new failure, in words that are safe to paste in public. */
import type { EdgeCase, FailedSubcase } from "../../base/result.ts";

const LONGEST_EXAMPLE = 120;
/**
 * What may be a path, a file's or a host's dotted name, or an IP address. A slash between spaces is a
 * division, and a quoted line may end in `\n`.
 */
const MAY_BE_PRIVATE = /\S\/|\/\S|\\(?!n")|\w\.[a-z]{2}|\d+(\.\d+){3}/i;

const EDGE_CASES: Readonly<Record<EdgeCase, string>> = {
  "sign-of-zero": "wrong signs of zero",
  "nan": "wrong handling of NaN",
  "extreme-input": "wrong values for extreme inputs",
  "small-error": "errors of under twice the limit",
  "query": "wrong answers to queries",
};

/** The kind of a failure, such as `wrong values`. */
export function describeSymptom({ outcome, failure }: FailedSubcase): string {
  if (outcome === "error") return "an error that is not the driver's";
  if (outcome === "timeout") return "a hang";
  if (outcome === "crash") return `a crash${failure?.signal ? ` (${failure.signal})` : ""}`;
  if (failure?.kind === "refused") return `${failure.status} from a valid ${failure.call}`;
  if (failure?.kind === "build") return "valid kernels that do not build";
  if (failure?.kind === "leak") return "calls that leak";
  if (failure?.kind === "stall") return "a device that stalls";
  if (failure?.kind === "wrong-status") return "invalid calls that get the wrong status";
  if (failure?.kind !== "wrong-value") return "failed checks";
  return EDGE_CASES[failure.edgeCase!] ?? (failure.corruption ? "corrupted data" : "wrong values");
}

const wordsIn = (text: string): string[] => text.toLowerCase().split(/[^\w-]+/);

/** A failure's example, unless it may name a path or one of `hosts`. A user's suite can write anything. */
export function describeExample(
  problem: FailedSubcase,
  hosts: readonly string[],
): string | undefined {
  const { example, kind, corruption } = problem.failure ?? {};
  if (!example || MAY_BE_PRIVATE.test(example)) return undefined;
  const words = wordsIn(example);
  if (hosts.some((host) => words.includes(wordsIn(host)[0]))) return undefined;
  const short = example.length > LONGEST_EXAMPLE
    ? `${example.slice(0, LONGEST_EXAMPLE)}…`
    : example;
  return kind === "build" || corruption ? `${describeSymptom(problem)}: ${short}` : short;
}
