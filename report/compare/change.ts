/** One change between two runs, and the options that decide what counts as one. */

/** One difference between two reports. */
export interface Change {
  /** What happened. */
  kind:
    | "new failure"
    | "worse"
    | "missing"
    | "slower"
    | "faster"
    | "within noise"
    | "fixed"
    | "less accurate"
    | "changed"
    | "added"
    | "not compared";
  /** Whether it makes `clbench compare` exit 1. */
  regression: boolean;
  /** The device, in a few words. */
  device: string;
  /** The case. */
  id: string;
  /** The figure, if the change is in one. */
  metric?: string;
  /** The old outcome or figure. */
  before: string;
  /** The new outcome or figure. */
  after: string;
  /** The size of the change, or the reason for it. */
  remark: string;
}

/** A change, before it is known where it is and whether it is a regression. */
export type FoundChange = Omit<Change, "regression" | "device" | "id">;

/** The loss of speed that is no slowdown, unless the user says. */
export const DEFAULT_THRESHOLD = 0.05;

/** What counts as a slowdown. Both are fractions of the speed. */
export interface CompareOptions {
  /** A loss up to this is no regression. Default: 0.05. */
  threshold?: number;
  /** How far figures move between runs on your machines. Default: as on busy, shared ones. */
  drift?: number;
}
