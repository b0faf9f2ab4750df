/** The summary of `clbench app` for one model of device. */
import { formatFew, formatNumber, formatPercent, formatValue } from "../../base/format.ts";
import type { Result } from "../../base/result.ts";
import { isDriverFailure, isFailure } from "../../base/verdicts.ts";
import { APP_PROCESS, isOfBuild, isOfLaunch, TIME_CHART } from "../analysis/app.ts";
import type { Cell } from "./document.ts";

/** The most lines of each part. With the device and the verdict, they make at most 25. */
const ROOM = { message: 3, bugs: 2, warnings: 4, time: 5 };

/** A launch's kernel, or the kernels of a build. */
function kernelOf(result: Result): string {
  if (!isOfBuild(result)) return result.id.split("/")[2];
  return `the build of ${result.details?.kernels || "a program"}`;
}

const kernelsOf = (results: readonly Result[]): string =>
  formatFew([...new Set(results.map(kernelOf))], 3);

function countLaunches(launches: readonly Result[]): string {
  const counts = Object.entries({
    "right": launches.filter(({ outcome }) => outcome === "pass"),
    "wrong by the driver's fault": launches.filter(isDriverFailure),
    "wrong by the kernel's fault": launches.filter(({ outcome }) => outcome === "error"),
    "undecided": launches.filter(({ outcome }) => outcome === "notrun"),
    "beyond this device": launches.filter(({ outcome }) => outcome === "skip"),
  }).filter(([, { length }]) => length > 0).map(([text, { length }]) =>
    `${formatNumber(length)} ${text}`
  );
  return `${formatNumber(launches.length)} captured: ${counts.join(", ")}`;
}

/** The first build or launch that goes wrong. A reproducer is named without its folder, since a summary names no path. */
function firstLines(first: Result | undefined): Cell[] {
  if (!first) return [];
  const { id, message = "", bugs = [], reproducer } = first;
  return [
    { text: `${kernelOf(first)} (${id})`, tone: "bad" },
    ...message.split("\n").slice(0, ROOM.message),
    ...(isDriverFailure(first) ? bugs : []).slice(0, ROOM.bugs).map(({ id, cause, workaround }) =>
      `perhaps ${id}: ${cause}${workaround ? `; workaround: ${workaround}` : ""}`
    ),
    ...reproducer?.split("\n").slice(0, 2).map((line, n) =>
      `${n ? "" : "reproducer: "}${line.replace(/(?<=^|: ).*[\\/](?=\S+\.cl? \()/, "")}`
    ) ?? [],
  ];
}

/** A message's first line. If that introduces a log or a list, the first error or item follows. */
function headline(message: string = ""): string {
  const [first, ...rest] = message.split("\n");
  if (!first.endsWith(":")) return first;
  const next = rest.find((line) => /\berror:/.test(line)) ?? rest.find((line) => line.trim()) ?? "";
  return next ? `${first} ${next.replace(/\S*[\\/]/g, "").trim()}` : first.slice(0, -1);
}

/** The kernels of some results, with the message of the first. */
const withReason = (results: readonly Result[]): Cell[] =>
  results.length > 0
    ? [{ text: `${kernelsOf(results)}: ${headline(results[0].message)}`, tone: "warn" }]
    : [];

/** Each warning on one line: with the first error of its build log, if it has one. */
function warningLines(warnings: readonly string[] = []): string[] {
  const lines = warnings.map((text) => {
    const [first, ...rest] = text.split("\n");
    const error = rest.find((line) => /\berror:/.test(line))?.replace(/\S*[\\/]/g, "");
    return error ? `${first}: ${error}` : first;
  });
  return lines.length > ROOM.warnings
    ? [...lines.slice(0, ROOM.warnings - 1), `and ${lines.length - ROOM.warnings + 1} more`]
    : lines;
}

function timeLines(process: Result | undefined): string[] {
  const points = process?.charts?.find(({ title }) => title === TIME_CHART)?.series[0]?.points ??
    [];
  const total = points.reduce((sum, [, time]) => sum + time, 0) || 1;
  return points.slice(0, ROOM.time).map(([name, time]) =>
    `${formatPercent(time / total).padStart(4)}  ${formatValue(time, "ms").padStart(10)}  ${name}`
  );
}

/** The rows that follow the device's. */
export function appRows(results: readonly Result[]): { label: string; lines: Cell[] }[] {
  const process = results.find(({ id }) => id === APP_PROCESS);
  const launches = results.filter(isOfLaunch);
  const judged = [...results.filter(isOfBuild), ...launches];
  const [first, ...later] = judged.filter(isFailure);
  const others = later.filter((each) => kernelOf(each) !== kernelOf(first));
  const undecided = judged.filter(({ outcome }) => outcome === "notrun");
  const tone = process?.outcome === "pass" ? undefined : "bad";
  return [
    {
      label: "Program",
      lines: process ? [{ text: process.message ?? process.outcome, tone }] : [],
    },
    { label: "Launches", lines: launches.length > 0 ? [countLaunches(launches)] : [] },
    { label: "First", lines: firstLines(first) },
    { label: "Also", lines: others.length > 0 ? [kernelsOf(others)] : [] },
    {
      label: "Differs",
      lines: withReason(undecided.filter(({ details }) => details?.differsInProgram)),
    },
    {
      label: "Undecided",
      lines: withReason(undecided.filter(({ details }) => !details?.differsInProgram)),
    },
    { label: "Calls", lines: warningLines(process?.warnings) },
    { label: "Time", lines: timeLines(process) },
  ];
}
