/** Running the subcases of one case. */
import { checkPath, matches } from "../../base/patterns.ts";
import { isProblem } from "../../base/result.ts";
import { failIfFalse } from "../measurements/workload.ts";
import { detectShortage } from "../memory/shortage.ts";
import type { BuiltInCase, BuiltInSubcase } from "./built_in.ts";
import type { OpenFixture } from "./open_fixture.ts";
import type { Progress } from "./progress.ts";
import type { Thrown } from "./subcase_failures.ts";
import type { OpenSlice, Slice } from "./timed.ts";
import { needsRestartAfter, Skip } from "./verdict.ts";

/** Which subcases to run, and who hears of them. */
export interface SubcaseSelection {
  /** The patterns of `--subcase`. */
  only?: readonly string[];
  /** The keys of those that an earlier worker has judged. */
  judged?: readonly string[];
  /** The ids of known bugs. The subcases in which one of them always crashes, or can hang, are skipped. */
  avoidedBugs?: readonly string[];
  /** The part to run of a timed case. */
  slice?: Slice;
  onProgress?(progress: Progress): void;
}

/** What is known of a case's subcases besides their verdicts. */
export interface SubcaseRun {
  omitted: number;
  /** The device was lost or damaged, so the rest need a fresh worker. */
  unfinished: boolean;
  needsRestart: boolean;
  /** The driver is in a state that the specification leaves undefined, so nothing more may be asked of it. */
  isAbandoned?: boolean;
}

/** The slice for a timed case's body. */
export function openSlice({ slice, onProgress }: SubcaseSelection): OpenSlice | undefined {
  return slice && {
    ...slice,
    report: (id, record) => onProgress?.({ kind: "interim", id, record }),
  };
}

/** A known hang is waited for this long, or a multiple of what the slowest subcase before it took. */
const KNOWN_HANG = { leastSeconds: 5, leastSecondsIfSure: 2, multiple: 3 };

/** Has the parent give up early where a known bug is expected to hang, or after a subcase's own `timeout`. */
export function shortenTimeout(
  t: OpenFixture,
  longestSeconds: number = 0,
  timeout: number = Infinity,
): void {
  // Only an earlier subcase shows how fast this machine is under its present load.
  const isFinal = t.failures.isSureToHang && longestSeconds > 0 && !t.wide;
  const least = isFinal ? KNOWN_HANG.leastSecondsIfSure : KNOWN_HANG.leastSeconds;
  const forKnownHang = t.failures.expectsHang
    ? Math.max(least, Math.ceil(KNOWN_HANG.multiple * longestSeconds))
    : Infinity;
  const seconds = Math.min(timeout, forKnownHang);
  if (seconds < Infinity) t.announce({ kind: "timeout", seconds, isFinal });
}

function stillWorks(t: OpenFixture): boolean {
  try {
    t.queue.marker().wait();
    return true;
  } catch {
    return false;
  }
}

/** Why a known bug keeps a subcase from running, if one does. Only its whole key runs one that hangs a GPU. */
function reasonToAvoid(
  { failures }: OpenFixture,
  key: string,
  { only = [], avoidedBugs = [] }: SubcaseSelection,
): string | undefined {
  const hang = failures.candidates.find(({ hangsGpu }) => hangsGpu);
  if (hang && !only.includes(key)) {
    return `the known bug ${hang.id} hangs the GPU here; --subcase ${key} runs it`;
  }
  const avoided = failures.avoidable.find(({ id }) => avoidedBugs.includes(id));
  return avoided && `the known bug ${avoided.id} ${avoided.hangs ? "can hang" : "crashes"} here`;
}

/** Runs one subcase. Returns what it threw, if it did; its clean-up's error counts only without that. */
async function runSubcase(own: OpenFixture, subcase: BuiltInSubcase): Promise<Thrown | undefined> {
  let thrown: Thrown | undefined;
  const keepFirst = (error: unknown): void => void (thrown ??= { error });
  await (async () => await failIfFalse(own, "run()", subcase.run(own)))().catch(keepFirst);
  await own[Symbol.asyncDispose]().then(undefined, keepFirst);
  return thrown;
}

/** Runs the selected subcases, and announces the start and the verdict of each. */
export async function runSubcases(
  t: OpenFixture,
  subject: BuiltInCase,
  selection: SubcaseSelection,
): Promise<SubcaseRun> {
  const { only, judged, onProgress } = selection;
  const run: SubcaseRun = { omitted: 0, unfinished: false, needsRestart: false };
  const done = new Set(judged);
  const seen = new Set<string>();
  let longestSeconds = 0;
  for (const subcase of subject.subcases!(t, openSlice(selection))) {
    const { key, advisory, tests, damagesWorker, timeout } = subcase;
    checkPath("a subcase's key", key);
    if (seen.has(key)) throw new TypeError(`two subcases have the key "${key}"`);
    seen.add(key);
    const isOmitted = only !== undefined && !only.some((pattern) => matches(pattern, key));
    if (isOmitted) run.omitted++;
    if (isOmitted || done.has(key)) continue;

    if (subcase.isUndrawn && !t.wide && !only) {
      const message = "it runs with --wide";
      onProgress?.({
        kind: "verdict",
        verdict: { key, outcome: "skip", message, isUndrawn: true },
      });
      continue;
    }
    const own = t.subcase(key);
    const message = reasonToAvoid(own, key, selection);
    if (message) {
      await own[Symbol.asyncDispose]();
      onProgress?.({ kind: "verdict", verdict: { key, outcome: "skip", message } });
      continue;
    }
    onProgress?.({ kind: "subcase", key, advisory, isInvalidCall: tests === "invalid call" });
    shortenTimeout(own, longestSeconds, timeout);
    t.step(key);
    const start = performance.now();
    const thrown = await runSubcase(own, subcase);
    longestSeconds = Math.max(longestSeconds, (performance.now() - start) / 1000);
    const shortage = detectShortage(thrown?.error, subject.shrinks ? t.memory : undefined);
    // The whole case is resumed from here with less memory, or alone.
    if (shortage?.ceiling) throw thrown!.error;
    const ending = shortage?.excuse ? { error: new Skip(shortage.excuse) } : thrown;
    const verdict = own.failures.verdict(ending, subject.blameDriver);
    if (tests === "query" && verdict.failure?.kind === "wrong-value") {
      verdict.failure.edgeCase = "query";
    }
    const step = isProblem(verdict.outcome) ? t.remarks.step : undefined;
    onProgress?.({ kind: "verdict", verdict: { ...verdict, key, step, advisory } });
    t.remarks.step = "set-up";
    const isDamaging = (thrown && needsRestartAfter(thrown.error)) ||
      (damagesWorker && (damagesWorker !== "onFailure" || verdict.outcome === "fail"));
    if (!isDamaging) continue;
    run.needsRestart = true;
    // What the specification leaves undefined must not be held against the subcases after it.
    if ((advisory && damagesWorker) || damagesWorker === "beyondUse") {
      return { ...run, unfinished: true, isAbandoned: true };
    }
    if (!stillWorks(t)) return { ...run, unfinished: true };
  }
  if (seen.size === 0) t.skip("it has no subcase for this device");
  return run;
}
