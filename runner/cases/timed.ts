/** Cases that run for a given time, such as a burn, rather than through a fixed list of subcases. */
import type { CaseRecord } from "../../base/verdicts.ts";

/** How a timed case is run. */
export interface Timed {
  /**
   * Makes the case an endless stream of subcases, which workers take in slices of this length. A saved
   * run resumes from its cursor. Without it, one worker runs the case for the whole time.
   */
  sliceLength?: number;
  /** The ids of further results that the case reports as it goes. */
  companions?: readonly string[];
}

/** The part of a timed case that one worker runs. */
export interface Slice {
  /** The position in the stream of the slice's first subcase. */
  start: number;
  /** The time that is left of the case's budget. */
  seconds: number;
}

/** A slice as the case's code gets it. */
export interface OpenSlice extends Slice {
  /** Sets what has been found so far for the case, or for one of its companions. */
  report(id: string, record: CaseRecord): void;
}
