/** What Oclgrind has computed for a kernel in which it finds no fault. */
import type { Contents } from "../launch.ts";
import type { Leeway } from "../leeway.ts";
import type { Fault } from "./faults.ts";
import type { Variable } from "./garbage.ts";
import type { Simulation } from "./simulation.ts";

export interface Reference {
  simulation: Simulation;
  /** The groups that have run, and the seconds that they took. */
  groups: number[][];
  seconds: number;
  contents: Contents;
  leeway: Leeway;
  /** All that the kernel may leave unset. */
  variables: Variable[];
  /** Why that does not check the whole launch, if it does not. */
  gap?: string;
  /** Only some groups have run. */
  isSample: boolean;
  /** Whether races have been looked for at all. */
  hasRaceCheck: boolean;
  /** What has been harmless so far: races that write one value, and unspecified values. */
  suspicions: Fault[];
}
