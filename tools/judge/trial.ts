/** What the rules of the judge work with, once a kernel has built on a device and Oclgrind has found no fault in it. */
import type { Target } from "../../runner/drivers/discovery.ts";
import type { Analysis } from "./analysis.ts";
import type { JudgeOptions } from "./examination.ts";
import type { Lab } from "./lab.ts";
import type { Runs } from "./runs.ts";
import type { Reference } from "./simulation/reference.ts";

/** One launch on one device. */
export interface Trial {
  lab: Lab;
  target: Target;
  analysis: Analysis;
  options: JudgeOptions;
  runs: Runs;
  /** Missing if Oclgrind has not run the kernel. */
  reference?: Reference;
  /** Why Oclgrind has not checked the whole launch, if it has not. */
  gap?: string;
}
