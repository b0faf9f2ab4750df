/** The result `app/process`: how the program ended, what it did wrong, and where its time went. */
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

/** This many references at a program's end are a pile. Most programs leave a few to the system. */
const PILE = 100;
const LONGEST_LOG = 4000;

/** Why the program may have found no platform where clbench does. */
function driverWarnings({ unloadable }: Recording): string[] {
  return Array.from(unloadable, ([library, error]) => {
    const [, loaded] = error.match(/([^/]+): version `.*' not found/) ?? [];
    const advice = loaded
      ? `. The program had already loaded an older ${loaded} than the driver needs; put the driver's own into LD_PRELOAD`
      : "";
    return `the driver ${
      library.replace(/.*\//, "")
    } does not load into this program${advice}\n${error}`;
  });
}

function warningsOf(recording: Recording): string[] {
  const { state, failures } = recording;
  const calls = failures.map(({ call, status, counter, log = "" }) => {
    const times = state.get(counter) > 1 ? `, ${formatCount(state.get(counter), "time")}` : "";
    return `${CALLS[call]} returned ${statusName(status)}${times}\n${
      textOf(log).slice(0, LONGEST_LOG)
    }`.trim();
  });
  const piles = state.references.filter(([, count]) => count >= PILE)
    .map(([noun, count]) => `${formatCount(count, noun)} were never released`);
  return [...driverWarnings(recording), ...piles, ...calls];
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

/** A death or a hang inside a call. It is the kernel's fault or the driver's as the judge finds the launch alone. */
function verdictOnDeath(
  ending: Ending,
  launches: readonly JudgedLaunch[],
  { state }: Recording,
): Omit<Verdict, "key"> {
  const { call, hungFor, signal, status } = ending;
  const latest = launches.filter(({ counter }) => counter === state.get("LATEST_LAUNCH"));
  const running = launches.filter(({ wasRunning }) => wasRunning);
  const suspects = running.length > 0 ? running : latest;
  const how = hungFor
    ? `hung for ${formatSeconds(hungFor)}`
    : `was killed by ${signal ?? `signal ${status - 128}`}`;
  const kernel = suspects[0] &&
    `, ${running.length > 0 ? "while it ran" : "after it had launched"} ${suspects[0].kernel}`;
  const message = `the program ${how}${call ? ` in ${call}` : ""}${kernel ?? ""}`;
  const results = suspects.flatMap(({ result }) => result ?? []);
  if (results.some(({ outcome }) => outcome === "error")) {
    return { outcome: "error", message: `${message}. That kernel is at fault` };
  }
  const outcome: Outcome = hungFor ? "timeout" : "crash";
  const proof = results.some(isDriverFailure)
    ? "The driver gets that launch wrong alone too"
    : "No captured launch does that alone, so the program's own calls may have caused it";
  return {
    outcome,
    message: `${message}. ${proof}`,
    failure: { kind: outcome, signal: hungFor ? undefined : signal },
  };
}

function verdictOn(
  ending: Ending,
  launches: readonly JudgedLaunch[],
  recording: Recording,
): Omit<Verdict, "key"> {
  const { status, signal, call, hungFor, seconds, wasStopped } = ending;
  const isInDriver = status > 128 && !wasStopped &&
    (call || launches.some(({ wasRunning }) => wasRunning));
  if (hungFor || isInDriver) return verdictOnDeath(ending, launches, recording);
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
  if (status !== 0 && !wasStopped) return { outcome: "error", message };
  const unseen = findUnseenLaunches(recording) ?? (total === 0 && "nothing was checked");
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
  ending: Ending,
  launches: readonly JudgedLaunch[],
  recording: Recording,
): CaseRecord {
  return recordOf(verdictOn(ending, launches, recording), {
    warnings: warningsOf(recording),
    charts: launches.length > 0 ? [timeChart(launches, recording)] : undefined,
    details: { status: ending.status },
  });
}
