/** Getting a verdict on one case, whatever its driver does. */
import type { CaseRecord } from "../../base/verdicts.ts";
import {
  type CaseProgress,
  decide,
  NOT_BEGUN,
  type RetryPolicy,
  stepsToAvoid,
  type Turn,
} from "./decision.ts";
import type { RunRequest } from "./protocol.ts";

/** What one turn at a case is asked to do. */
export interface TurnRequest extends
  Pick<
    RunRequest,
    "judged" | "avoidedBugs" | "ceiling" | "crashedSteps" | "stepResults" | "recording"
  > {
  /** No earlier case may have run in the worker. */
  needsFreshWorker?: boolean;
}

/** Has some worker take a turn at the case. */
export type TakeTurn = (request: TurnRequest) => Promise<Turn>;

/** One run of a case. With `retryAlone`, other workers may have cut it short. */
export interface Supervised {
  record: CaseRecord;
  retryAlone: boolean;
}

/** Runs a case to its end, in a further worker after each one that is lost. */
export async function supervise(
  takeTurn: TakeTurn,
  policy: RetryPolicy,
  { judged = [], needsFreshWorker }: Pick<TurnRequest, "judged" | "needsFreshWorker"> = {},
): Promise<Supervised> {
  let progress: CaseProgress = NOT_BEGUN;
  const stepResults: Record<string, unknown> = {};
  for (;;) {
    const turn = await takeTurn({
      judged: [...judged, ...progress.verdicts.map(({ key }) => key)],
      avoidedBugs: progress.avoidedBugs,
      ceiling: progress.ceiling,
      crashedSteps: stepsToAvoid(progress),
      stepResults,
      needsFreshWorker,
    });
    Object.assign(stepResults, turn.stepResults);
    const decision = decide(progress, turn, policy);
    if (decision.action !== "resume") {
      return { record: decision.record, retryAlone: decision.action === "retryAlone" };
    }
    progress = decision.progress;
  }
}
