/** All the runs of one case on one device: repeated, confirmed, and retried alone. */
import { combine } from "../../base/combine.ts";
import { formatCount } from "../../base/format.ts";
import { type Findings, problemsIn } from "../../base/result.ts";
import { conclude } from "../cases/case_record.ts";
import { type Blame, confirm } from "./confirmation.ts";
import type { RetryPolicy } from "./decision.ts";
import { supervise, type TakeTurn } from "./supervisor.ts";

const hasFailure = (findings: Findings): boolean =>
  problemsIn(findings).some(({ outcome }) => outcome !== "notrun");

/** Gathers what the runs of a case find. */
export class RepeatedRuns {
  /** Earlier cases that have been found to make this one fail. */
  readonly blames: Blame[] = [];
  readonly #repeat: number;
  #findings: Findings | undefined;
  #runs = 0;
  /** The numbers of the runs that had a failure. */
  readonly #failedRuns = new Set<number>();

  /** `repeat` is the number of runs that are wanted. */
  constructor(repeat: number) {
    this.#repeat = repeat;
  }

  /** Whether the run that is due is the last. */
  get isLastRun(): boolean {
    return this.#runs === this.#repeat - 1;
  }

  /** What has been found so far, with the rate of failure if the case is repeated. */
  get findings(): Findings {
    const findings = this.#findings!;
    if (this.#repeat === 1 || this.#runs === 0) return findings;
    const repeats = { runs: this.#runs, problems: this.#failedRuns.size };
    const rate = `${repeats.problems} of ${formatCount(repeats.runs, "run")} failed`;
    return { ...findings, message: [findings.message, rate].filter(Boolean).join("; "), repeats };
  }

  /** Makes the runs that are still due. Returns false if the rest must be made alone. */
  async run(takeTurn: TakeTurn, policy: RetryPolicy): Promise<boolean> {
    while (this.#runs < this.#repeat) {
      const supervised = await supervise(takeTurn, policy);
      const { record, blame } = await confirm(supervised.record, takeTurn, policy);
      const found = conclude(record);
      this.#findings = combine(this.#findings, found);
      if (blame) this.blames.push(blame);
      if (hasFailure(found)) this.#failedRuns.add(this.#runs);
      if (supervised.retryAlone) return false;
      if (found.outcome === "skip" || found.outcome === "notrun") break;
      this.#runs++;
      if (record.own.outcome === "notrun") break;
    }
    return true;
  }
}
