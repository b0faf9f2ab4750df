/** What a case leaves behind. Everything here is plain JSON. */

/** Any JSON value. */
export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/** `quick` is small and safe on a laptop; `full` is exhaustive. */
export type Level = "quick" | "full";

/** How a case ended. `fail` blames the driver; `error` blames clbench or a user's suite. */
export type Outcome = "pass" | "fail" | "skip" | "crash" | "timeout" | "error" | "notrun";

/** Every outcome, in the order that summaries list them. */
export const OUTCOMES: readonly Outcome[] = [
  "pass",
  "fail",
  "crash",
  "timeout",
  "error",
  "notrun",
  "skip",
];

/** A figure's speed over the baseline's, from samples that were taken in pairs. Below 1, it is slower. */
export interface SpeedRatio {
  /** The estimate. */
  value: number;
  /** The lower end of its 95% confidence interval. */
  low: number;
  /** The upper end. */
  high: number;
  /** The number of pairs of workers that have measured it. */
  rounds: number;
  /** Whether it has lost more than the threshold. `slower` fails the run. */
  verdict: "slower" | "not slower" | "unsettled";
}

/** One verified figure. */
export interface Metric {
  /** Unique within its result. */
  name: string;
  /** Such as `GB/s`, `Gop/s` or `µs`. */
  unit: string;
  /** Which way is good. */
  better: "higher" | "lower";
  /** The median of `samples`. */
  value: number;
  /** One value for each timed run. */
  samples: number[];
  /** A robust standard deviation of the samples, as a fraction of `value`. */
  spread?: number;
  /** False if time ran out before the median was as certain as the level asks. */
  settled?: boolean;
  /** How far it may move between two runs with nothing changed, as a fraction, where that is known. */
  drift?: number;
  /** The size of the work, where the figure depends on it. Only equal sizes are compared. */
  size?: string;
  /** Its coordinates, if it is one point of a curve or a grid. */
  at?: Record<string, number | string>;
  /** What one run did, if its workload gave both amounts. */
  work?: { bytes: number; operations: number };
  /** It is computed from other figures of the result rather than timed. */
  derived?: boolean;
  /** How it stands to the baseline of `--against`. */
  against?: SpeedRatio;
}

/** A wrong value. */
export interface Mismatch {
  /** Where it was found. */
  what: string;
  /** What should have been there. */
  expected: string;
  /** What was there. */
  actual: string;
}

/** The largest error of a check that passed. */
export interface Accuracy {
  /** Its size. */
  error: number;
  /** What the specification allows at that input. */
  limit: number;
  /** `ulp`, or `absolute` for a plain difference. */
  unit: string;
  /** The input. */
  at: string;
}

/** One command on a timeline. */
export interface Span {
  /** The number of its queue, from 0. */
  queue: number;
  /** What it did. */
  kind: "write" | "kernel" | "read";
  /** Milliseconds from the start of the first command. */
  start: number;
  /** Milliseconds from the start of the first command. */
  end: number;
}

/** One line, one colour of bars, or one row of a grid. */
export interface Series {
  /** Its name in the legend. */
  name: string;
  /** Its values, each after its place along the chart. Lines need numbers for both. */
  points: [x: number | string, y: number][];
  /** On a chart of lines, its name stands at its points instead of in the legend. */
  labelled?: boolean;
}

/** A chart for the page. */
export interface Chart {
  /** Lines through the points, a bar for each, or a shaded cell for each. */
  kind: "lines" | "bars" | "grid";
  /** Its caption. */
  title: string;
  /** What the places are. `bytes` are shown as sizes, on a logarithmic scale; a ratio `per byte` is not. */
  x: string;
  /** The unit of the values. */
  unit: string;
  /** Both axes of a chart of lines are logarithmic. */
  logarithmic?: boolean;
  /** What to draw. */
  series: Series[];
  /** Places along a chart of lines to point out, each with a few words. */
  marks?: [x: number, label: string][];
}

/** What a device's sensors and counters said at one moment. Each is there if the device has it. */
export interface Health {
  /** In °C. */
  temperature?: number;
  /** In W. */
  power?: number;
  /** The processors' clock in MHz. */
  clock?: number;
  /** The memory's clock in MHz. */
  memoryClock?: number;
  /** Why the clocks are held down. */
  throttles?: string[];
  /** Throttling cannot be read, so the absence of `throttles` means nothing. */
  throttlesUnknown?: boolean;
  /** Memory errors that ECC has mended since the driver was loaded. */
  correctedErrors?: number;
  /** Memory errors that ECC could not mend. */
  uncorrectedErrors?: number;
  /** Packets that the PCIe link had to send again. */
  replays?: number;
}

/** What a fuzzing campaign saves, besides its findings and its cursor. */
export interface CampaignState {
  /** The seconds that it was given. */
  duration: number;
  /** The features that no kernel is to have. */
  without: string[];
  /** How to generate each kernel again that has failed and is not yet reduced, by the key of its failure. */
  unreduced?: Record<string, KernelRecipe>;
}

/** With a campaign's seed and device, this decides one generated kernel. */
export interface KernelRecipe {
  /** The kernel's position in the campaign. */
  index: number;
  /** Lists of constructs. The kernel has none of them in full. */
  avoided: string[][];
}

/** The PCIe link under a transfer's load. */
export interface LinkUse {
  /** How it ran, such as `PCIe 4.0 x8`. */
  current: string;
  /** How it can run, if that is faster. */
  best?: string;
  /** The most that it carries in the transfer's directions, in GB/s. */
  limit: number;
  /** The transfer's rate, as a fraction of `limit`. */
  share: number;
}

/**
 * What running failed work again has shown:
 * - `identical`: it went wrong in exactly the same way each time, which points at the driver.
 * - `varying`: it was right, or wrong in different ways, which points at the hardware.
 * - `stuck`: a word of memory stayed wrong even when the host wrote it, which points at the hardware.
 */
export type Recurrence = "identical" | "varying" | "stuck";

/** What kind of thing went wrong. */
export type FailureKind =
  /** Values differ from the right ones. */
  | "wrong-value"
  /** A valid call returned an error. */
  | "refused"
  /** A valid program did not build. */
  | "build"
  /** An invalid call was accepted, or refused with the wrong error. */
  | "wrong-status"
  /** Repeated calls take ever more memory, threads or file descriptors. */
  | "leak"
  /** Under a burn, the device has stopped for seconds, or has become many times slower. */
  | "stall"
  | "crash"
  | "timeout"
  /** A check failed with only a message. */
  | "other";

/**
 * How much a failure matters, the worst first:
 * - `wrong-result`: a valid program gets a wrong value from ordinary inputs.
 * - `program-fails`: a valid program crashes, hangs, is refused or leaks.
 * - `edge-case`: only an {@linkcode EdgeCase} is wrong.
 * - `invalid-call`: only an invalid call is mishandled.
 */
export type Impact = "wrong-result" | "program-fails" | "edge-case" | "invalid-call";

/** Why a wrong value matters little. */
export type EdgeCase =
  | "sign-of-zero"
  /** An input or the right result is a NaN. */
  | "nan"
  /** An input or the right result is infinite, or near an end of its type's range. */
  | "extreme-input"
  /** The error is under twice its limit. */
  | "small-error"
  /** It is only what the device says about itself. */
  | "query";

/** A failure as data. Messages are written from this, and are never read back. */
export interface FailureData {
  /** What went wrong. */
  kind: FailureKind;
  /** One thing that is wrong, in a short sentence such as `cosh(1) is 1, not 1.543`. */
  example?: string;
  /** The directed or generated kernel that crashed, hung or was refused, and how it was run. */
  kernel?: string;
  /** The number of wrong values. */
  wrong?: number;
  /** The number of values that were compared. */
  total?: number;
  /** The largest error among the wrong values, if each has a finite one. */
  largestError?: number;
  /** The unit of `largestError`: `ulp` or `absolute`. */
  unit?: string;
  /** Present if every wrong value is an edge case: the kind of the first. */
  edgeCase?: EdgeCase;
  /** Data did not stay as it was written. */
  corruption?: boolean;
  /** How the failure recurred, if the work was run again. */
  recurrence?: Recurrence;
  /** The crash or the hang came in an invalid call. */
  inInvalidCall?: boolean;
  /** For a finding of `clbench fuzz`: its symptom, and the constructs of its reduced kernel. */
  signature?: string;
  /** The OpenCL function that returned `status`. */
  call?: string;
  /** Such as `CL_INVALID_VALUE`. */
  status?: string;
  /** The signal that killed the worker, such as `SIGSEGV`. On Windows, the one that its exception stands for. */
  signal?: string;
  /** The ids of the known bugs that account for some or all of it. */
  bugs?: string[];
  /** Whether those bugs account for all of it. */
  explained?: boolean;
}

/** A known driver bug, as a report describes it. */
export interface BugNote {
  /** Its stable id, such as `pocl-sin-small-lanes`. */
  id: string;
  /** What the driver does. */
  cause: string;
  /** What the specification requires instead. */
  rule: string;
  /** The address of that rule. */
  link: string;
  /** How an application can avoid it. */
  workaround?: string;
  /** Where it was seen, such as `PoCL 7.1`, if not on this version and kind of device. */
  knownIn?: string;
}

/** A subcase that neither passed nor skipped. */
export interface FailedSubcase {
  /** Its key within the case. It is empty for a problem outside any subcase. */
  key: string;
  /** How it ended. */
  outcome: Outcome;
  /** Why. */
  message: string;
  /** The failure as data. An `error` has none, and it is missing in the oldest reports. */
  failure?: FailureData;
  /** How much it matters. It is missing in the oldest reports. */
  impact?: Impact;
  /** What it was doing. */
  step?: string;
  /** Examples of wrong values. Of the subcases that fail alike, only the first has them. */
  mismatches?: Mismatch[];
  /** The command that repeats just this subcase, likewise. */
  repeat?: string;
  /** The end of what the driver printed before a crash. */
  output?: string;
  /** The cause, if known bugs of this version of the driver account for all of it. */
  known?: string;
  /** For a finding of `clbench fuzz`: how many kernels have shown it. */
  hits?: number;
  /** Where `--repro` has written its C file and whether that fails too, or why there is none. */
  reproducer?: string;
}

/** How the subcases of one case ended. */
export interface Subcases {
  /** How many passed. */
  passed: number;
  /** Their keys, grouped: the last segments, separated by spaces, by what comes before them. */
  passedKeys?: Record<string, string>;
  /** How many were skipped. */
  skipped: number;
  /** Their keys, grouped in the same way. */
  skippedKeys?: Record<string, string>;
  /** How many of those were skipped only because the seed did not draw them. `--wide` runs them. */
  undrawn?: number;
  /** How many `--subcase` left out, if any. */
  omitted?: number;
  /** The others, in the order in which they ran. A `notrun` without a key stands for all that did not. */
  failed: FailedSubcase[];
}

/** How one case ended on one device. */
export interface Result {
  /** The case. */
  id: string;
  /** The `id` of a device in the report. */
  device: string;
  /** Time taken, set-up and verification included. */
  seconds: number;
  /** The verdict. */
  outcome: Outcome;
  /** Why, on anything but a pass; on a pass, what is worth knowing. */
  message?: string;
  /** The headline figure first; empty unless the outcome is `pass`. */
  metrics: Metric[];
  /** Things that look wrong but are no failure. */
  warnings?: string[];
  /** The failure that `message` describes, as data. */
  failure?: FailureData;
  /** The worst impact among its failures. It is missing in the oldest reports. */
  impact?: Impact;
  /** Examples of wrong values. */
  mismatches?: Mismatch[];
  /** The error that came nearest to its limit. */
  accuracy?: Accuracy;
  /** Its subcases, if it has any. */
  subcases?: Subcases;
  /** A failure ended it before its first subcase, or before its time was up. `--fail-on` never tolerates that. */
  endedEarly?: boolean;
  /** With `--repeat`: how often it ran, and how often it had a problem. */
  repeats?: { runs: number; problems: number };
  /** For a stream of subcases, the position from which a resumed run goes on. */
  cursor?: number;
  /** For a fuzzing campaign, what else a resumed run needs. */
  campaign?: CampaignState;
  /** Sizes used, counts and the like. */
  details?: Record<string, Json>;
  /** The device's health around a measurement or a burn. A burn adds each sensor's highest reading. */
  health?: { before: Health; after: Health; highest?: Health };
  /** The link that a transfer used, where it can be read. */
  link?: LinkUse;
  /** How the page draws it. Without any, figures that have coordinates are drawn by those. */
  charts?: Chart[];
  /** Commands of an extra, profiled pass. */
  timeline?: Span[];
  /** What the case was doing when it went wrong. */
  step?: string;
  /** The end of what the driver printed. */
  output?: string;
  /** The stack of an `error`. */
  stack?: string;
  /** The command that repeats just this case. */
  repeat?: string;
  /** For a case without subcases, what {@linkcode FailedSubcase.reproducer} says. */
  reproducer?: string;
  /** The causes, if known bugs of this version of the driver account for all its problems. */
  known?: string;
  /** The known bugs that its failures name. */
  bugs?: BugNote[];
  /** The outcome that `--expect` named. With `flake`, any verdict will do. */
  expected?: Outcome | "flake";
  /** The subcases that passed although a line of `--expect` names them as failing. */
  unexpectedPasses?: string[];
  /** The file and line that expected it. Without one, it was expected as a known driver bug. */
  expectedAt?: string;
  /** Its unexpected failures all matter less than `--fail-on` asks, so it does not fail the run. */
  tolerated?: boolean;
  /** In a merged report, its level where that differs from the report's. */
  level?: Level;
  /** In a merged report, its seed where that differs from the report's. */
  seed?: number;
}

/** The most examples of wrong values that a result keeps. */
export const MOST_MISMATCHES = 64;

/** Whether an outcome is neither a pass nor a skip. */
export function isProblem(outcome: Outcome): boolean {
  return outcome !== "pass" && outcome !== "skip";
}

/** How much of its limit an error takes, from 0 to 1. */
export function shareOfLimit({ error, limit }: Accuracy): number {
  return error / limit;
}

/** A result's failed subcases. A problem of a case without subcases counts as one, with no key. */
export function problemsIn(result: Result): FailedSubcase[] {
  const { subcases, outcome, message = "", failure, impact, mismatches, step } = result;
  if (subcases) return subcases.failed;
  if (!isProblem(outcome)) return [];
  const { output, known, reproducer } = result;
  return [{
    key: "",
    outcome,
    message,
    failure,
    impact,
    mismatches,
    step,
    output,
    known,
    reproducer,
  }];
}

/** Whether some of a case was not run: it was interrupted or given up, or `--subcase` left some out. */
export function isIncomplete(result: Result): boolean {
  return (result.subcases?.omitted ?? 0) > 0 ||
    problemsIn(result).some(({ outcome }) => outcome === "notrun");
}

/** Whether `--subcase` left out all of a case. Its skip then says nothing about the device. */
export function isLeftOut({ outcome, subcases }: Result): boolean {
  return outcome === "skip" && (subcases?.omitted ?? 0) > 0;
}

/** What a known bug does, and the rule that this breaks. */
export const describeBugCause = ({ cause, rule }: BugNote): string => `${cause}, although ${rule}`;

/** Problems with the same symptom fail alike: in the same way, and by the same known bugs if by any. */
export function symptomKey(
  { outcome, failure }: Pick<FailedSubcase, "outcome" | "failure">,
): string {
  const { kind, edgeCase, inInvalidCall, call, status, signal, signature, bugs, explained } =
    failure ?? {};
  // Invalid calls are mishandled by the dozen, each with a status of its own.
  const refusal = kind === "wrong-status" ? [] : [call, status];
  const known = explained ? bugs : [];
  return [outcome, kind, edgeCase, inInvalidCall, ...refusal, signal, signature, known].join(" ");
}

/** The id of a subcase: its case's id and its key. */
export function subcaseId(id: string, key: string): string {
  return key ? `${id}/${key}` : id;
}
