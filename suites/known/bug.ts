/** How a known bug is declared. */
import type { DeviceType } from "../../ffi/mod.ts";
import type { BugNote } from "../../runner/mod.ts";
import type { Trigger } from "../generator/triggers.ts";
import type { Symptom } from "./symptoms.ts";

/** One or more patterns over the ids of subcases, as `base/patterns.ts` matches them. */
export type Patterns = string | readonly string[];

/** One cause of failures. Its `rule` names its own subject, so that it reads well both alone and after "although". */
export interface Bug extends Omit<BugNote, "knownIn"> {
  /** Where it shows in every run. A run in which it shows nowhere although one of these passed says so. */
  cases?: Patterns;
  /** Where it shows only for some seeds, processors or states of the heap. */
  sometimes?: Patterns;
  /** What it gives there, and for which inputs. Anything else stays a failure. */
  symptom: Symptom | readonly Symptom[];
  /**
   * Subcases that do the same work without what sets the bug off, and so must pass: a driver that has the
   * symptom everywhere fails them. A built-in needs none if the inputs outside its condition serve for that.
   */
  control?: Patterns;
  /** What sets it off in a generated kernel. The generator leaves that out where the bug is expected. */
  triggers?: readonly Trigger[];
  /**
   * For a bug that takes several commands or circumstances: each string has patterns for the features of a sequence that sets it off,
   * as in a finding's signature. No mixed sequence has all of them where the bug is expected.
   */
  inSequence?: readonly string[];
  /** What a user's kernel must contain to meet it. Default: a call of a built-in that its patterns name. */
  inSource?: RegExp;
  /** The versions that it was seen on, where that is not all that were tried. */
  seenOn?: readonly string[];
}

/** A driver, and its known bugs. */
export interface Driver {
  /** As people call it. */
  name: string;
  /** Its `CL_PLATFORM_NAME`. */
  platform: string;
  /** The versions that clbench has been run on. `580` stands for `580.178.04` too. */
  tried: readonly string[];
  /** The kind of device that its bugs were seen on. */
  deviceType: DeviceType;
  bugs: readonly Bug[];
}
