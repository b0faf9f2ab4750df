/** The summary's answer to whether the hardware or the driver is at fault. */
import { formatCount, formatFew } from "../../base/format.ts";
import type { FailedSubcase } from "../../base/result.ts";
import { isDriverFailure } from "../../base/verdicts.ts";
import { outliersOf } from "../analysis/fleet.ts";
import { casesWith, hardwareSigns, unreadSigns } from "../analysis/hardware.ts";
import { missedFigures } from "../limits/check.ts";
import {
  byNode,
  hostOf,
  type Limit,
  type Node,
  type NodeFinding,
  type Report,
  suiteOf,
} from "../stored/report.ts";
import type { Cell } from "./document.ts";

const MOST_SIGNS = 6;

/** Whether a failure is a known bug, repeats exactly, or is in what the driver does without the device. */
function pointsAtDriver({ known, failure }: FailedSubcase): boolean {
  const { kind, explained, recurrence, edgeCase, inInvalidCall } = failure ?? {};
  return Boolean(known || explained || inInvalidCall) || recurrence === "identical" ||
    kind === "build" || kind === "wrong-status" || kind === "leak" || edgeCase === "query";
}

/** The findings that are about some devices, or about the whole of their nodes. */
export function findingsOn(
  report: Report,
  devices: Node["devices"],
  findings: readonly NodeFinding[],
): NodeFinding[] {
  const ids = new Set(devices.map(({ device }) => device.id));
  const hosts = new Set(devices.map(({ device }) => hostOf(report, device)?.name ?? "unknown"));
  return findings.filter(({ host, device }) => device ? ids.has(device) : hosts.has(host));
}

/** Such as `2 of 10 nodes`. The summary names no host. */
function describeNodes(report: Report, findings: readonly NodeFinding[]): string {
  const nodes = byNode(report).length;
  const hosts = new Set(findings.map(({ host }) => host));
  return nodes > 1 ? `${hosts.size} of ${nodes} nodes` : "this node";
}

/** Such as `missed limits of dma and transfer on 2 of 10 nodes`. */
function describeMisses(report: Report, misses: readonly NodeFinding[]): string[] {
  const subjects = new Set(
    misses.map(({ id, figure }) => id === "device" ? `device ${figure}` : suiteOf(id)),
  );
  if (subjects.size === 0) return [];
  return [`missed limits of ${formatFew([...subjects], 3)} on ${describeNodes(report, misses)}`];
}

/** Whether a limit was missed by a figure or by the devices, not by the driver's version or a lack of figures. */
function isHardwareMiss(
  { id, figure }: NodeFinding,
  on: Node["devices"][number] | undefined,
  limits: readonly Limit[],
): boolean {
  if (id === "device") return figure !== "driver";
  const result = on?.results.find((each) => each.id.toLowerCase() === id.toLowerCase());
  return !!on && !!result && missedFigures(result, on.device, limits).length > 0;
}

/** The signs of several devices on one line. Those that do not fit are counted. */
function describeSigns(signs: readonly string[]): string {
  const more = signs.length - MOST_SIGNS;
  return [...signs.slice(0, MOST_SIGNS), ...more > 0 ? [`and ${more} more`] : []].join("; ");
}

/** The summary's line on the hardware of some of a report's devices. It is green only on evidence. */
export function hardwareLine(report: Report, devices: Node["devices"]): Cell {
  const results = devices.flatMap(({ results }) => results);
  const byId = new Map(devices.map((each) => [each.device.id, each]));
  const { misses = [], limits = [] } = report;
  const { hardware: hardwareMisses = [], other: otherMisses = [] } = Object.groupBy(
    findingsOn(report, devices, misses),
    (miss) => isHardwareMiss(miss, byId.get(miss.device ?? ""), limits) ? "hardware" : "other",
  );
  const suspects = devices.map(({ results }) => hardwareSigns(results)).filter(({ length }) =>
    length > 0
  );
  if (suspects.length + hardwareMisses.length > 0) {
    const isOfSome = devices.length > 1 && hardwareMisses.length === 0;
    const which = isOfSome ? ` of ${formatCount(suspects.length, "device")}` : "";
    const signs = [...describeMisses(report, hardwareMisses), ...new Set(suspects.flat())];
    return {
      text: `Something points at the hardware${which}: ${describeSigns(signs)}`,
      tone: "bad",
    };
  }

  const unread = [...new Set(devices.flatMap(({ results }) => unreadSigns(results)))];
  const readings = unread.length > 0
    ? `This run has no reading of ${formatFew(unread, 3).replace(" and ", " or ")}.`
    : "No memory errors, throttling or slow link.";
  const undecided = casesWith(results, (each) => isDriverFailure(each) && !pointsAtDriver(each));
  const slow = findingsOn(report, devices, outliersOf(report)).filter(({ share }) =>
    share !== undefined
  );
  const doubts = [
    ...undecided.length > 0 ? [`the failures in ${formatFew(undecided, 2)}`] : [],
    ...describeMisses(report, otherMisses),
    ...slow.length > 0 ? [`the low figures of ${describeNodes(report, slow)}`] : [],
  ];
  if (doubts.length > 0) {
    return {
      text: `Not known whether the hardware causes ${doubts.join(", or ")}. ${readings}`,
      tone: "warn",
    };
  }
  const hasFailures = casesWith(results, isDriverFailure).length > 0;
  if (unread.length > 0) {
    const failures = hasFailures ? " The failures point at the driver." : "";
    return { text: `Not known. ${readings}${failures}`, tone: "quiet" };
  }
  const onlyDriver = hasFailures ? ", only at the driver" : "";
  return { text: `Nothing points at the hardware${onlyDriver}. ${readings}`, tone: "good" };
}
