/**
 * The messages that a running case sends to the parent. After a crash, they are all that is known
 * of it.
 */
import type { Findings } from "../../base/result.ts";
import type { RetriedStep } from "./retried_steps.ts";
import type { Verdict } from "./verdict.ts";

/** How one subcase ended. */
export interface SubcaseVerdict extends Verdict {
  key: string;
  step?: string;
  /** The end of what the driver printed, if the worker died. */
  output?: string;
  /** Why the specification does not demand what it checks, if it does not. */
  advisory?: string;
  /** It was skipped only because the seed did not draw it. */
  isUndrawn?: boolean;
}

/** A worker's messages between a request and its answer. Each one resets the timeout. */
export type Progress =
  | { kind: "heartbeat" }
  | { kind: "step"; name: string }
  | { kind: "subcase"; key: string; advisory?: string; isInvalidCall?: boolean }
  /** A shorter timeout than the run's, until the next verdict or the end of the case. */
  | { kind: "timeout"; seconds: number }
  | { kind: "kernel"; text: string }
  /** A value for the parent's end of the case's channel. */
  | { kind: "data"; value: unknown }
  | { kind: "retriedStep"; step: RetriedStep }
  | { kind: "retriedStepEnd" }
  | { kind: "interim"; id: string; findings: Findings }
  | { kind: "verdict"; verdict: SubcaseVerdict };
