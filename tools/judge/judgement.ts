/** What the judge concludes about one launch on one device. */
import type { Verdict } from "../../base/verdicts.ts";
import type { Observation } from "./cases.ts";
import type { Assessment } from "./leeway.ts";

/** How a driver has gone wrong. */
export type Symptom =
  | { kind: "values"; assessment: Assessment }
  /** It has written the guard cells beside a memory. */
  | { kind: "overrun"; memory: number }
  /** It has refused the program, crashed or hung. */
  | { kind: "problem"; problem: Verdict };

/** Who is at fault. `lacking` means that the device cannot run the launch, and need not. */
export type Judgement =
  | { blame: "nobody"; message: string; observation: Observation }
  | { blame: "kernel" | "lacking"; message: string }
  | { blame: "undecided"; message: string; observation?: Observation }
  /** `proof` says why the kernel is not at fault. */
  | { blame: "driver"; symptom: Symptom; proof: string };

/** Something looks wrong, and `reason` says why it proves nothing. */
export const undecided = (symptom: string, reason: string): Judgement => ({
  blame: "undecided",
  message: `the evidence does not decide whose fault it is: ${symptom}, but ${reason}`,
});
