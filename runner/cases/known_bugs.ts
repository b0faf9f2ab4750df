/** How failures are tested against known driver bugs. The bugs themselves are in `suites/known/`. */
import type { BugNote, FailureData } from "../../base/result.ts";

/** One thing that went wrong, such as one wrong value. Each kind has further fields of its own. */
export interface Evidence {
  kind: string;
}

/** A call returned an error that it should not have, or success where an error was due. */
export interface StatusEvidence extends Evidence {
  kind: "status";
  call: string;
  status: string;
  /** The same call succeeded when it was made again a moment later. */
  isMomentary?: boolean;
}

/** A valid program did not build. */
export interface BuildEvidence extends Evidence {
  kind: "build";
  log: string;
}

/** A worker died, or fell silent. */
export interface DeathEvidence extends Evidence {
  kind: "crash" | "timeout";
  signal?: string;
  /** The end of what the driver printed. */
  output: string;
  /** The keys of the case's subcases that the worker had begun, the one that it died in included. */
  subcases: readonly string[];
}

/** A known bug of the driver under test, in any of its versions. */
export interface DriverBug {
  id: string;
  /** What a report says of it. */
  note: BugNote;
  /** Whether it has been seen on this version of the driver and this kind of device. */
  isSeenHere: boolean;
  /** Whether `--expect known` accepts it: it has been seen here, or on a neighbour of an untried version. */
  isExpected: boolean;
  /** Whether it can crash a worker, or make one hang. */
  isFatal: boolean;
  /** Whether it can make a worker hang. */
  hangs: boolean;
  /** Whether it is expected to hang a GPU, which may then need a reset. */
  hangsGpu: boolean;
  /** What sets it off in a generated kernel. */
  triggers: readonly string[];
  /** What sets it off in a sequence of commands: all the features of any one of these lists. */
  inSequence: readonly (readonly string[])[];
  /** Whether it can show in a subcase, given by its full id. */
  affects(subcaseId: string): boolean;
  /** Whether it shows in this subcase in every run, where it has been seen. */
  alwaysShowsIn(subcaseId: string): boolean;
  /** Whether this is what the bug does. */
  explains(evidence: Evidence): boolean;
}

/** Tests the failures of one subcase against the bugs that can show in it. */
export class BugMatcher {
  /** All the known bugs of the driver. */
  readonly known: readonly DriverBug[];
  /** The bugs that can show in the subcase. */
  readonly candidates: readonly DriverBug[];
  /** The candidates that are expected, and either always show in the subcase or can make it hang. */
  readonly avoidable: readonly DriverBug[];
  /** Whether a bug that can hang has shown in every run of the subcase on this very version of the driver. */
  readonly isSureToHang: boolean;
  readonly #matched = new Set<string>();

  constructor(bugs: readonly DriverBug[], subcaseId: string) {
    this.known = bugs;
    this.candidates = bugs.filter((bug) => bug.affects(subcaseId));
    this.isSureToHang = this.candidates.some((bug) =>
      bug.isSeenHere && bug.hangs && bug.alwaysShowsIn(subcaseId)
    );
    this.avoidable = this.candidates.filter((bug) =>
      bug.isExpected && (bug.hangs || bug.alwaysShowsIn(subcaseId))
    );
  }

  /** Whether a bug that is expected here may make the subcase hang. */
  get expectsHang(): boolean {
    return this.candidates.some(({ isExpected, hangs }) => isExpected && hangs);
  }

  /** Whether a known bug accounts for this evidence. Remembers which one did. */
  explains(evidence: Evidence | undefined): boolean {
    const bug = evidence && this.candidates.find((each) => each.explains(evidence));
    if (bug) this.#matched.add(bug.id);
    return bug !== undefined;
  }

  /** The failure with the ids of the bugs that have matched so far, if any have. */
  annotate(failure: FailureData, explained: boolean): FailureData {
    return this.#matched.size > 0 ? { ...failure, bugs: [...this.#matched], explained } : failure;
  }
}
