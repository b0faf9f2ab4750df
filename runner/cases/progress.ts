/**
 * The messages that a running case sends to the parent. After a crash, they are all that is known
 * of it.
 */
import type { CaseRecord, CSource, Verdict } from "../../base/verdicts.ts";

/** Work that a case does once, and avoids after it has crashed a worker. */
export interface RetriedStep {
  /** Unique within the case. */
  name: string;
  /** If nothing else in the case crashes, the step's crash is the case's. Otherwise a crash that recurs is a warning. */
  isOwn: boolean;
}

/** A worker's messages between a request and its answer. Each one resets the timeout. */
export type Progress =
  | { kind: "heartbeat" }
  | { kind: "step"; name: string }
  | { kind: "subcase"; key: string; advisory?: string; isInvalidCall?: boolean }
  /**
   * A shorter timeout than the run's, until the next verdict or the end of the case. If it `isFinal`, the worker
   * gets no second wait for the load of others.
   */
  | { kind: "timeout"; seconds: number; isFinal?: boolean }
  /** A multiple of the timeout, for as long. */
  | { kind: "longerTimeout"; factor: number }
  | { kind: "kernel"; text: string; program?: CSource }
  /** A value for the parent's end of the case's channel. */
  | { kind: "data"; value: unknown }
  | { kind: "retriedStep"; step: RetriedStep }
  /** The step's `result` is kept for any later worker of the case. */
  | { kind: "retriedStepEnd"; result?: unknown }
  | { kind: "interim"; id: string; record: CaseRecord }
  | { kind: "verdict"; verdict: Verdict };
