/** What a case says while it runs. It is all that is left of it after a crash. */
import type { Findings } from "../../base/result.ts";
import type { Reproducer } from "../reproducers/reproducer.ts";
import type { Verdict } from "./verdict.ts";

/** How one subcase ended. */
export interface SubcaseVerdict extends Verdict {
  key: string;
  step?: string;
  /** The end of what the driver printed, if the worker died. */
  output?: string;
  /** Why the specification does not demand what it checks, if it does not. */
  advisory?: string;
}

/** Whose code is being compiled together: several cases', or only that of this case's subcases. */
export type Batch = "shared" | "own";

/** A step without a name is only a sign of life, and a batch without one has been built. */
export type Progress =
  | { kind: "step"; name?: string }
  | { kind: "subcase"; key: string; advisory?: string }
  | { kind: "batch"; batch?: Batch }
  | { kind: "reproducer"; reproducer: Reproducer }
  | { kind: "interim"; findings: Findings[] }
  | { kind: "verdict"; verdict: SubcaseVerdict };
