/** The result `app/process`: how the program ended, what it did wrong, and where its time went. */
import { spawnSync } from "node:child_process";
import { basename, normalize } from "node:path";
import { formatCount, formatNumber, formatSeconds } from "../../base/format.ts";
import type { Chart, Outcome, Result } from "../../base/result.ts";
import { type CaseRecord, isDriverFailure, recordOf, type Verdict } from "../../base/verdicts.ts";
import { statusName } from "../../ffi/mod.ts";
import { TIME_CHART } from "../../report/analysis/app.ts";
import { CALLS } from "./capture/library.ts";
import { textOf } from "./capture/log.ts";
import type { Ending } from "./capture/mod.ts";
import type { RecordedLaunch, Recording } from "./capture/recording.ts";

/** A recorded launch, with its result and its time on the device that the program used. */
export interface JudgedLaunch extends RecordedLaunch {
  result?: Result;
  milliseconds?: number;
}

/** All that is known of a program once its launches have been judged. */
export interface Evidence {
  ending: Ending;
  launches: readonly JudgedLaunch[];
  /** The result of the build in which it died or hung. */
  fatalBuild?: Result;
  recording: Recording;
}

/** This many references at a program's end are a pile. Most programs leave a few to the system. */
const PILE = 100;
const LONGEST_LOG = 4000;

/** The path from which a driver's library takes another, when nothing has loaded that before. */
function dependencyOf(driver: string, name: string): string | undefined {
  const { stdout } = spawnSync("ldd", [driver], {
    encoding: "utf8",
    env: { PATH: Deno.env.get("PATH") },
  });
  const line = stdout?.split("\n").find((each) => each.trim().startsWith(`${name} => /`));
  return line && normalize(line.match(/ => (.*) \(/)![1]);
}

/** Why the program may have found no platform where clbench does. */
function driverWarnings({ unloadable }: Recording): string[] {
  return Array.from(unloadable, ([library, error]) => {
    const [, loaded] = error.match(/([^/]+): version `.*' not found/) ?? [];
    const own = loaded && dependencyOf(library, loaded);
    const advice = loaded
      ? `. The program had already loaded an older ${loaded} than the driver needs. Preload the driver's own: LD_PRELOAD=${
        own ?? "PATH"
      } clbench app -- COMMAND…`
      : "";
    return `the driver ${basename(library)} does not load into this program${advice}\n${error}`;
  });
}

/** Why some of the program's processes were not captured, or not to their end. */
function childWarnings({ ending, recording: { state } }: Evidence): string[] {
  return [
    state.get("UNCAPTURED_CHILDREN") > 0 &&
    "a child process was not captured, since its LD_PRELOAD was replaced or its environment cleared. Set variables before clbench, as in LD_PRELOAD=PATH clbench app -- COMMAND…",
    ending.isOutlived &&
    "a child process outlived the program, and its later launches were not captured. Make the command wait for it",
  ].filter((each) => each !== false);
}

function warningsOf(evidence: Evidence): string[] {
  const { recording } = evidence;
  const { state, failures } = recording;
  const calls = failures.map(({ call, status, counter, log = "" }) => {
    const times = state.get(counter) > 1 ? `, ${formatCount(state.get(counter), "time")}` : "";
    return `${CALLS[call]} returned ${statusName(status)}${times}\n${
      textOf(log).slice(0, LONGEST_LOG)
    }`.trim();
  });
  const piles = state.references.filter(([, count]) => count >= PILE)
    .map(([noun, count]) => `${formatCount(count, noun)} were never released`);
  return [...driverWarnings(recording), ...childWarnings(evidence), ...piles, ...calls];
}

/** What the program may have launched without a trace. */
function findUnseenLaunches({ state }: Recording): string | undefined {
  if (state.get("LOST_LINES") > 0) return "a part of the capture could not be written";
  const unlisted = state.get("UNLISTED_LAUNCHES");
  if (unlisted > 0) {
    return `${
      formatNumber(unlisted)
    } launches were not captured, since there are too many distinct ones`;
  }
  return state.get("MAY_RECORD_LAUNCHES")
    ? "it may launch kernels through command buffers, which are not captured"
    : undefined;
}

/** The launches that were under way when the program ended or, failing those, the captured ones like its last. */
function suspectsOf({ launches, recording: { state } }: Evidence): JudgedLaunch[] {
  const running = launches.filter(({ wasRunning }) => wasRunning);
  const latest = state.get("LATEST_LAUNCH");
  return running.length > 0 ? running : launches.filter(({ counter }) => counter === latest);
}

/** How to capture the launch that may have ended the program, if it came after those that were captured. */
function adviceOnLaterLaunches(evidence: Evidence): string | undefined {
  const suspects = suspectsOf(evidence);
  if (suspects.length === 0 || suspects[0].wasRunning) return undefined;
  const count = evidence.recording.state.get(suspects[0].counter);
  return count > suspects.length
    ? `Only the first ${suspects.length} of ${formatNumber(count)} such launches of ${
      suspects[0].kernel
    } were captured; --launches ${count} captures the last too`
    : undefined;
}

/** What the results of the suspects, each tried alone, say about a death that is not a kernel's fault. */
function explainDeath(evidence: Evidence, results: readonly Result[]): string {
  const { ending, fatalBuild } = evidence;
  const suspect = ending.build ? "build" : "launch";
  if (results.some(isDriverFailure)) return `The driver gets that ${suspect} wrong alone too`;
  if (results.some(({ outcome }) => outcome !== "pass")) {
    return `That ${suspect} has no verdict, so the fault may be the driver's or the program's`;
  }
  const cause = "so the program's own calls may have caused it";
  if (ending.build) {
    return fatalBuild ? `That build succeeds alone, ${cause}` : "That build cannot be tried alone";
  }
  if (results.length === 0) return "No launch was captured, so there is none to try alone";
  return adviceOnLaterLaunches(evidence) ?? `No captured launch does that alone, ${cause}`;
}

/** A death or a hang inside a call. It is the kernel's fault or the driver's as the judge finds the build or the launch alone. */
function verdictOnDeath(evidence: Evidence): Omit<Verdict, "key"> {
  const { ending: { call, build, hungFor, signal, status }, fatalBuild } = evidence;
  const suspects = build ? [] : suspectsOf(evidence);
  const how = hungFor
    ? `hung for ${formatSeconds(hungFor)}`
    : `was killed by ${signal ?? `signal ${status - 128}`}`;
  const work = build
    ? `, while it built ${fatalBuild?.details?.kernels || "a program"}`
    : suspects.length > 0
    ? `, ${suspects[0].wasRunning ? "while it ran" : "after it had launched"} ${suspects[0].kernel}`
    : "";
  const message = `the program ${how}${call ? ` in ${call}` : ""}${work}`;
  const results = fatalBuild ? [fatalBuild] : suspects.flatMap(({ result }) => result ?? []);
  if (results.some(({ outcome }) => outcome === "error")) {
    return { outcome: "error", message: `${message}. That kernel is at fault` };
  }
  const outcome: Outcome = hungFor ? "timeout" : "crash";
  return {
    outcome,
    message: `${message}. ${explainDeath(evidence, results)}`,
    failure: { kind: outcome, signal: hungFor ? undefined : signal },
  };
}

/** Why a program that has ended well had no launch. */
function explainNoLaunch(evidence: Evidence): string {
  const isSeen = evidence.recording.state.get("THREADS_SEEN") > 0;
  return isSeen || childWarnings(evidence).length > 0
    ? "nothing was checked"
    : "nothing was checked. It made no OpenCL call, or it links the loader statically or is set-uid";
}

function verdictOn(evidence: Evidence): Omit<Verdict, "key"> {
  const { ending, launches, recording } = evidence;
  const { status, signal, call, hungFor, seconds, wasStopped } = ending;
  const isInDriver = status > 128 && !wasStopped &&
    (call || launches.some(({ wasRunning }) => wasRunning));
  if (hungFor || isInDriver) return verdictOnDeath(evidence);
  const how = wasStopped
    ? "was stopped"
    : signal
    ? `was killed by ${signal} outside any OpenCL call`
    : `exited with status ${status}`;
  const total = [...new Set(launches.map(({ counter }) => counter))].reduce(
    (sum, counter) => sum + recording.state.get(counter),
    0,
  );
  const message = `the program ${how} after ${formatSeconds(seconds)} and ${formatNumber(total)} ${
    total === 1 ? "launch" : "launches"
  }`;
  if (status !== 0 && !wasStopped) {
    // On a CPU, a kernel can kill the program between two calls.
    const advice = signal && adviceOnLaterLaunches(evidence);
    return { outcome: "error", message: advice ? `${message}. ${advice}` : message };
  }
  const unseen = findUnseenLaunches(recording) ?? (total === 0 && explainNoLaunch(evidence));
  return unseen
    ? { outcome: "notrun", message: `${message}; ${unseen}` }
    : { outcome: "pass", message };
}

/** Builds and transfers are the host's time in those calls. A kernel's is its count times the time of its launches alone. */
function timeChart(launches: readonly JudgedLaunch[], { state }: Recording): Chart {
  const kernels = Array.from(
    Map.groupBy(launches, ({ kernel }) => kernel),
    ([kernel, own]): [string, number] => {
      const families = Array.from(
        Map.groupBy(own, ({ counter }) => counter),
        ([counter, alike]) => {
          const times = alike.flatMap(({ milliseconds }) => milliseconds ?? []);
          return {
            count: state.get(counter),
            time: times.reduce((a, b) => a + b, 0) / times.length,
          };
        },
      );
      const count = families.reduce((sum, each) => sum + each.count, 0);
      const time = families.reduce((sum, each) => sum + each.count * (each.time || 0), 0);
      const remark = families.some((each) => Number.isNaN(each.time))
        ? `, ${time > 0 ? "not all" : "not"} timed`
        : "";
      return [`${kernel} × ${formatNumber(count)}${remark}`, time];
    },
  );
  const points: [string, number][] = [
    [`builds × ${formatNumber(state.get("BUILDS"))}`, state.get("BUILD_NANOSECONDS") / 1e6],
    [
      `transfers × ${formatNumber(state.get("TRANSFERS"))}`,
      state.get("TRANSFER_NANOSECONDS") / 1e6,
    ],
    ...kernels,
  ];
  return {
    kind: "bars",
    title: TIME_CHART,
    x: "",
    unit: "ms",
    series: [{ name: "time", points: points.sort(([, a], [, b]) => b - a) }],
  };
}

export function recordOfProcess(
  evidence: Evidence,
): CaseRecord {
  const { ending, launches, recording } = evidence;
  return recordOf(verdictOn(evidence), {
    warnings: warningsOf(evidence),
    charts: launches.length > 0 ? [timeChart(launches, recording)] : undefined,
    details: { status: ending.status },
  });
}
