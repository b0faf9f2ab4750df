/** Whether a failed case is news. */
import { formatNumber } from "../../base/format.ts";
import { isProblem, type Result } from "../../base/result.ts";
import { isUnexpected } from "../stored/report.ts";
import type { Tone } from "./document.ts";

/** `known` failures are all known bugs of this driver. `expected` ones are named by an expectation file. */
export type Standing = "new" | "known" | "expected";

const STANDINGS: readonly Standing[] = ["new", "known", "expected"];

/** How a result's failures stand, if it has any. */
export function standingOf(result: Result): Standing | undefined {
  if (!isProblem(result.outcome) || result.outcome === "notrun") return undefined;
  if (result.known) return "known";
  return isUnexpected(result) || result.tolerated ? "new" : "expected";
}

/** Such as `1 new, 17 known`. It is empty if none has failed. */
export function countStandings(results: readonly Result[]): string {
  const groups = Map.groupBy(results, standingOf);
  return STANDINGS.filter((each) => groups.has(each))
    .map((each) => `${formatNumber(groups.get(each)!.length)} ${each}`).join(", ");
}

/** How a result looks in a table or a tile. A known bug is not red even if it fails the run, so that the rest stands out. */
export function standingTone(result: Result): Tone {
  if (isUnexpected(result) && (!result.known || result.unexpectedPasses?.length)) return "bad";
  return isProblem(result.outcome) ? "warn" : result.outcome === "pass" ? "good" : "quiet";
}
