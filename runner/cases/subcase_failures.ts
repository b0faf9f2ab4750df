/** The failures of one subcase. A known bug does not end it, so that it hides none of its later checks. */
import type { FailureData } from "../../base/result.ts";
import type { Verdict } from "../../base/verdicts.ts";
import { BugMatcher } from "./known_bugs.ts";
import { asFailure, type Failure, verdictForError } from "./verdict.ts";

/** An exception that was caught. Anything can be thrown, even `undefined`. */
export interface Thrown {
  error: unknown;
}

/** `shown`, with the counts and the largest error of all the failures that are comparable with it. */
function summed(shown: FailureData, all: readonly FailureData[]): FailureData {
  const counted = all.filter(({ wrong }) => wrong !== undefined);
  if (shown.wrong === undefined || counted.length < 2) return shown;
  const sum = (field: "wrong" | "total"): number =>
    counted.reduce((total, each) => total + (each[field] ?? 0), 0);
  const errors = counted.map(({ largestError = Infinity }) => largestError);
  const largest = counted.every(({ unit }) => unit === shown.unit) ? Math.max(...errors) : Infinity;
  return {
    kind: shown.kind,
    example: shown.example,
    wrong: sum("wrong"),
    total: sum("total"),
    edgeCase: counted.every(({ edgeCase }) => edgeCase) ? shown.edgeCase : undefined,
    corruption: shown.corruption,
    ...largest < Infinity && { largestError: largest, unit: shown.unit },
  };
}

/** Collects the failures of a subcase, or of a case that has none, and gives its verdict. */
export class SubcaseFailures extends BugMatcher {
  readonly #explained: Failure[] = [];

  /** Throws a failure. If known bugs account for all of it, keeps it and lets the subcase go on. */
  raise(failure: Failure, isExplained: boolean = this.explains(failure.evidence)): void {
    if (!isExplained) throw failure;
    this.#explained.push(failure);
  }

  /** The verdict, given what the subcase threw. It shows what no known bug explains, if there is any. */
  verdict(thrown: Thrown | undefined, blameDriver?: boolean): Omit<Verdict, "key"> {
    const ending = thrown
      ? verdictForError(thrown.error, blameDriver)
      : { outcome: "pass" as const };
    if (ending.outcome === "error") return ending;
    const last = asFailure(thrown?.error, blameDriver);
    const failures = [...this.#explained, ...last ? [last] : []];
    if (failures.length === 0) return ending;
    const leftOver = last && !this.explains(last.evidence) ? last : undefined;
    const shown = leftOver ?? failures[0];
    shown.record?.();
    const data = summed(shown.data, failures.map(({ data }) => data));
    return { ...verdictForError(shown), failure: this.annotate(data, !leftOver) };
  }
}
