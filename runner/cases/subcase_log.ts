/** Gathering the verdicts of a case's subcases, over however many workers they take. */
import { formatCount, formatNumber } from "../../base/format.ts";
import { type FailedSubcase, isProblem, type Outcome } from "../../base/result.ts";
import { groupKeys } from "../../base/subcase_keys.ts";
import type { Findings } from "./execute.ts";
import type { Batch, Progress, SubcaseVerdict } from "./progress.ts";
import type { Reproducer } from "./reproducer.ts";
import { MOST_MISMATCHES } from "./verdict.ts";

/** Problems, the most severe first. */
const SEVERITY: readonly Outcome[] = ["error", "fail", "crash", "timeout"];
/** Characters that are kept of a long message. A build's log may have its error at either end. */
const KEPT = { start: 400, end: 200 };

type Entry = SubcaseVerdict & Pick<Findings, "output">;

/** Puts first the problem that stands for the case: the most severe that no known bug explains. */
function byUrgency(a: Entry, b: Entry): number {
  const isExplained = ({ failure }: Entry): number => Number(failure?.explained ?? false);
  return isExplained(a) - isExplained(b) ||
    SEVERITY.indexOf(a.outcome) - SEVERITY.indexOf(b.outcome);
}

function failedSubcase({ key, outcome, message = "", failure, step }: Entry): FailedSubcase {
  const short = message.length > KEPT.start + KEPT.end
    ? `${message.slice(0, KEPT.start)}…${message.slice(-KEPT.end)}`
    : message;
  return { key, outcome, message: short, failure, step };
}

/** The record of one case's subcases. */
export class SubcaseLog {
  /** The last reproducer that each failed or running subcase has offered, by its key. */
  readonly reproducers: Map<string, Reproducer> = new Map();
  /** The subcase that has begun and has no verdict yet. */
  running: { key: string; advisory?: string; batch?: Batch } | undefined;
  /** The first crash that came when no subcase was running. It counts as the case's own. */
  crashBetween: Findings | undefined;
  readonly #entries: Entry[] = [];
  /** The problems of advisory subcases, by the reason why they are no failures. */
  readonly #advisories = new Map<string, Entry[]>();

  /** The keys of those that have a verdict. */
  get judged(): string[] {
    return this.#entries.map(({ key }) => key);
  }

  /** How many have ended in this way. */
  count(outcome: Outcome): number {
    return this.#entries.filter((entry) => entry.outcome === outcome).length;
  }

  /** How many have crashed since the last one that did not. */
  get crashesInARow(): number {
    const last = this.#entries.findLastIndex(({ outcome }) => outcome !== "crash");
    return this.#entries.length - 1 - last;
  }

  /** Takes note of what a case says. */
  hear(progress: Progress): void {
    if (progress.kind === "subcase") this.running = progress;
    if (progress.kind === "batch" && this.running) this.running.batch = progress.batch;
    if (progress.kind === "verdict") this.add(progress.verdict);
    if (progress.kind === "reproducer") {
      this.reproducers.set(this.running?.key ?? "", progress.reproducer);
    }
  }

  /** Ends the running subcase. */
  add(entry: Entry): void {
    const { key, outcome } = entry;
    const advisory = outcome !== "error" && isProblem(outcome) && this.running?.advisory;
    if (advisory) this.#advisories.set(advisory, [...this.#advisories.get(advisory) ?? [], entry]);
    this.#entries.push(advisory ? { key, outcome: "pass" } : entry);
    this.running = undefined;
    if (advisory || !isProblem(outcome)) this.reproducers.delete(key);
  }

  /** A warning for each reason why some subcases' problems are no failures. */
  #advisoryWarnings(): string[] {
    return Array.from(this.#advisories, ([reason, [{ key, message }, ...others]]) => {
      const more = others.length > 0 ? ` (and ${formatCount(others.length, "more subcase")})` : "";
      return `${key}: ${message}${more}; this is allowed, since ${reason}`;
    });
  }

  /** The case's findings, given those of its own code, which are all there is without subcases. */
  conclude(found: Findings, omitted: number = 0): Findings {
    if (this.#entries.length + omitted === 0) return found;
    const warnings = [...found.warnings ?? [], ...this.#advisoryWarnings()];
    const own = { ...found, warnings: warnings.length > 0 ? warnings : undefined };
    const ownProblem = isProblem(own.outcome) ? own : this.crashBetween;
    const entries = ownProblem ? [...this.#entries, { ...ownProblem, key: "" }] : this.#entries;
    const failed = entries.filter(({ outcome }) => isProblem(outcome));
    const subcases = {
      passed: this.count("pass"),
      passedKeys: groupKeys(
        entries.filter(({ outcome }) => outcome === "pass").map(({ key }) => key),
      ),
      skipped: this.count("skip"),
      omitted: omitted || undefined,
      failed: failed.map(failedSubcase),
    };
    if (failed.length === 0) {
      if (subcases.passed > 0) return { ...own, outcome: "pass", subcases };
      const message = entries[0]?.message ??
        `none of its ${formatCount(omitted, "subcase")} is selected`;
      return { ...own, outcome: "skip", message, subcases };
    }
    const ranked = failed.toSorted(byUrgency);
    const [{ key, outcome, message, failure, step, stack, output }] = ranked;
    const share = ` (${formatNumber(failed.length)} of ${formatCount(entries.length, "subcase")})`;
    const mismatches = ranked.flatMap(({ key, mismatches = [] }) =>
      mismatches.map((each) => ({ ...each, what: key ? `${key}: ${each.what}` : each.what }))
    ).slice(0, MOST_MISMATCHES);
    return {
      ...own,
      outcome,
      message: `${key && `${key}: `}${message}${failed.length > 1 ? share : ""}`,
      failure,
      accuracy: undefined,
      mismatches: mismatches.length > 0 ? mismatches : undefined,
      step,
      stack,
      output: output ?? own.output,
      subcases,
    };
  }
}
