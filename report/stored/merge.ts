import { isProblem, type Result } from "../../base/result.ts";
import { joinRecords } from "../../base/verdicts.ts";
import { withLimits } from "../limits/check.ts";
import { fromResult, toResult } from "./conversion.ts";
import {
  byDevice,
  hostOf,
  isStream,
  isUnexpected,
  localId,
  type Report,
  type ReportDevice,
} from "./report.ts";
import { lastingProblems } from "./shards.ts";

/** One device of the merged report. */
interface Slot {
  device: ReportDevice;
  results: Map<string, Result>;
}

const ran = (result: Result | undefined): boolean => !!result && result.outcome !== "notrun";

/** Two shards of a stream as one result. Findings with one signature become one, with the hits of both. */
function joinStreams(a: Result, b: Result): Result {
  const [first, second] = [a, b].map(fromResult);
  const record = joinRecords(first, second);
  const remarks = {
    ...first.remarks,
    warnings: record.remarks.warnings,
    cursor: a.cursor ?? b.cursor,
  };
  const joined = toResult(a, { ...record, remarks }, () => a.repeat ?? b.repeat);
  // The whole is expected, or tolerated, only if each part is.
  const parts = [a, b].filter(({ outcome }) => isProblem(outcome));
  if (parts.length === 0 || [a, b].some(isUnexpected)) return joined;
  const [{ expected, expectedAt }] = parts;
  return parts.some(({ tolerated }) => tolerated)
    ? { ...joined, tolerated: true }
    : { ...joined, expected: expected === "flake" ? expected : joined.outcome, expectedAt };
}

/**
 * Joins shards and machines into one report. Shards of one device on one host become one device, and
 * a result replaces a `notrun`. Nothing else is dropped: a case that ran twice makes a second device.
 * With several hosts, device ids become `host/platform:device`. Limits that a part was held to hold for
 * the whole.
 *
 * @param reports Shards of one run, or the runs of several machines.
 *
 * @example
 * ```ts
 * import { merge, run } from "@acme/clbench";
 * import assert from "node:assert/strict";
 *
 * const shard = (shard: string) => run({ patterns: ["queue"], shard, memory: "1MiB" });
 * assert.equal(merge([await shard("1/2"), await shard("2/2")]).results.length, 3);
 * ```
 */
export function merge(reports: readonly Report[]): Report {
  const [first] = reports;
  if (!first) throw new TypeError("there is no report to merge");
  if (reports.length === 1) return first;
  const slots: Slot[] = [];
  const latest = new Map<string, Slot>();
  for (const report of reports) {
    for (const { device, results } of byDevice(report)) {
      const host = hostOf(report, device);
      const key = JSON.stringify([
        host?.name,
        localId(device),
        device.name,
        device.driver,
        device.uuid,
      ]);
      let slot = latest.get(key);
      const isRepeated = (result: Result): boolean =>
        ran(result) && ran(slot!.results.get(result.id)) && !(isStream(result) && report.shards);
      if (!slot || results.some(isRepeated)) {
        slot = { device: { ...device, host }, results: new Map() };
        slots.push(slot);
        latest.set(key, slot);
      }
      for (const { level = report.level, seed = report.seed, ...result } of results) {
        const earlier = slot.results.get(result.id);
        // A shard that was killed before it began has no cursor, and must not vanish.
        if (earlier && [earlier, result].some(isStream) && report.shards) {
          slot.results.set(result.id, joinStreams(earlier, result));
          continue;
        }
        if (ran(earlier)) continue;
        const own = { ...level !== first.level && { level }, ...seed !== first.seed && { seed } };
        slot.results.set(result.id, { ...result, ...own });
      }
    }
  }

  const oneName = new Set(slots.map(({ device }) => device.host?.name)).size <= 1;
  const oneHost = new Set(slots.map(({ device }) => JSON.stringify(device.host))).size <= 1;
  const uses = new Map<string, number>();
  const devices = slots.map(({ device: { host, ...device } }): ReportDevice => {
    const id = oneName ? localId(device) : `${host?.name ?? "unknown"}/${localId(device)}`;
    const use = (uses.get(id) ?? 0) + 1;
    uses.set(id, use);
    return { ...device, id: use > 1 ? `${id}#${use}` : id, ...!oneHost && { host } };
  });
  const warnings = [...new Set(reports.flatMap((report) => report.warnings ?? []))];
  const problems = [...new Set(reports.flatMap(lastingProblems))];
  const shards = new Map(
    reports.flatMap(({ shards = [] }) => shards).map((shard) => [JSON.stringify(shard), shard]),
  );
  const limits = new Set(reports.flatMap(({ limits }) => limits ? JSON.stringify(limits) : []));
  const merged = {
    ...first,
    shards: shards.size > 0 ? [...shards.values()] : undefined,
    problems: problems.length > 0 ? problems : undefined,
    // They were found in one part, and may not hold for the whole.
    outliers: undefined,
    host: oneHost ? slots[0]?.device.host ?? first.host : undefined,
    warnings: warnings.length > 0 ? warnings : undefined,
    devices,
    results: slots.flatMap(({ results }, index) =>
      Array.from(results.values(), (result) => ({ ...result, device: devices[index].id }))
    ),
  };
  return limits.size > 0
    ? withLimits(merged, [...limits].flatMap((each) => JSON.parse(each)))
    : merged;
}
