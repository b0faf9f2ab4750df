/** All the runs of one case on one device: repeated, confirmed, and retried alone. */
import {
  beforeRerun,
  type CaseRecord,
  isFailure,
  joinRecords,
  withWarnings,
} from "../../base/verdicts.ts";
import { withAdviceAsWarnings } from "../cases/advice.ts";
import { confirm } from "./confirmation.ts";
import type { RetryPolicy } from "./decision.ts";
import { supervise, type TakeTurn } from "./supervisor.ts";

/** Gathers what the runs of a case find. */
export class RepeatedRuns {
  readonly #repeat: number;
  #record: CaseRecord = { verdicts: [], remarks: {} };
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
  get record(): CaseRecord {
    if (this.#repeat === 1 || this.#runs === 0) return this.#record;
    const repeats = { runs: this.#runs, problems: this.#failedRuns.size };
    return { ...this.#record, remarks: { ...this.#record.remarks, repeats } };
  }

  /** Makes the last run due again, for the reason that `warning` gives. */
  redoLast(warning: string): void {
    this.#runs--;
    this.#record = withWarnings(this.#record, [warning]);
  }

  /** Makes the runs that are still due. Returns false if the rest must be made alone. */
  async run(takeTurn: TakeTurn, policy: RetryPolicy): Promise<boolean> {
    while (this.#runs < this.#repeat) {
      const { record, retryAlone } = await supervise(takeTurn, policy);
      const found = withAdviceAsWarnings(await confirm(record, takeTurn, policy));
      const { verdicts } = found;
      this.#record = joinRecords(beforeRerun(this.#record), found);
      if (verdicts.some(isFailure)) this.#failedRuns.add(this.#runs);
      if (retryAlone) return false;
      const isCutShort = verdicts.some(({ outcome }) => outcome === "notrun");
      if (isSkipped(found) || (isCutShort && !verdicts.some(isFailure))) break;
      this.#runs++;
      if (isCutShort) break;
    }
    return true;
  }
}

/** Whether a run has judged nothing: the case was skipped, or all of its subcases were. */
function isSkipped({ verdicts, omitted }: CaseRecord): boolean {
  const hasSubcases = !!omitted || verdicts.some(({ key }) => key !== "");
  return verdicts.every(({ key, outcome }) =>
    outcome === "skip" || (hasSubcases && key === "" && outcome === "pass")
  );
}
