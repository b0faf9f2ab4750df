/** How much a failure matters. It follows from the failure itself, so it needs no knowledge of the driver. */
import type { FailedSubcase, Impact } from "./result.ts";

/** Every impact, the worst first. */
export const IMPACTS: readonly Impact[] = [
  "wrong-result",
  "program-fails",
  "edge-case",
  "invalid-call",
];

/** Sorts the worst first. What has no impact comes last. */
export function byImpact(a: { impact?: Impact }, b: { impact?: Impact }): number {
  const rank = (impact?: Impact): number => impact ? IMPACTS.indexOf(impact) : IMPACTS.length;
  return rank(a.impact) - rank(b.impact);
}

/** The worst impact that any of these has. */
export function worstImpact(failures: readonly { impact?: Impact }[]): Impact | undefined {
  return IMPACTS.find((impact) => failures.some((each) => each.impact === impact));
}

/** The impact of a driver's failure. An `error` or a `notrun` says nothing about the driver, and has none. */
export function rateFailure(
  { outcome, failure }: Pick<FailedSubcase, "outcome" | "failure">,
): Impact | undefined {
  if (outcome === "crash" || outcome === "timeout") {
    return failure?.inInvalidCall ? "invalid-call" : "program-fails";
  }
  if (outcome !== "fail") return undefined;
  if (failure?.kind === "wrong-status") return "invalid-call";
  if (/^(refused|build|leak|stall)$/.test(failure?.kind ?? "")) return "program-fails";
  return failure?.edgeCase ? "edge-case" : "wrong-result";
}
