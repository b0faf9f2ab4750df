import {
  formatAccuracy,
  formatBytes,
  formatCount,
  formatError,
  formatPercent,
  formatValue,
} from "../base/format.ts";
import { warnOfUnknownOptions } from "../base/options.ts";
import { isProblem, type Metric, type Result, shareOfLimit } from "../base/result.ts";
import { noiseOf } from "./noise.ts";
import { pairDevices, spreadOver } from "./pairing.ts";
import {
  byDevice,
  deviceLabel,
  hostOf,
  mainFigures,
  merit,
  type Report,
  type ReportDevice,
} from "./report.ts";

/** One difference between two reports. */
export interface Change {
  /** What happened. */
  kind:
    | "new failure"
    | "missing"
    | "slower"
    | "faster"
    | "within noise"
    | "fixed"
    | "less accurate"
    | "changed"
    | "added"
    | "not compared";
  /** Whether it makes `clbench compare` exit 1. */
  regression: boolean;
  /** The device, in a few words. */
  device: string;
  /** The case. */
  id: string;
  /** The figure, if the change is in one. */
  metric?: string;
  /** The old outcome or figure. */
  before: string;
  /** The new outcome or figure. */
  after: string;
  /** The size of the change, or the reason for it. */
  remark: string;
}

/** Something that differs in how two runs were set up. */
export interface Difference {
  /** Such as `driver of 1:0`. */
  what: string;
  /** In the old run. */
  before: string;
  /** In the new run. */
  after: string;
}

/** What {@linkcode compare} found. */
export interface Comparison {
  /** Whether any change is a regression, or nothing could be compared. */
  regressed: boolean;
  /** Regressions first. */
  changes: Change[];
  /** What differs apart from the results. */
  setup: Difference[];
  /** Figures that were compared, changed or not. */
  figures: number;
  /** The threshold that was used. */
  threshold: number;
}

/** What counts as a slowdown. Both are fractions of the speed. */
export interface CompareOptions {
  /** A loss up to this is no regression. Default: 0.05. */
  threshold?: number;
  /** How far figures move between runs on your machines. Default: as on busy, shared ones. */
  drift?: number;
}

type Finding = Omit<Change, "regression" | "device" | "id">;

const REGRESSIONS: readonly Change["kind"][] = ["new failure", "missing", "slower"];

/** As a share of the limit. */
const LEAST_ACCURACY_CHANGE = 0.01;

function wasJudged(result: Result | undefined): boolean {
  return result !== undefined && result.outcome !== "skip" && result.outcome !== "notrun";
}

/** What is new in a case that had a problem in both runs: a failed subcase, or the step of a crash. */
function newProblem(older: Result, newer: Result): Finding | undefined {
  if (newer.expected === "flake" || !older.subcases !== !newer.subcases) return undefined;
  const problemsOf = (result: Result): Map<string, string> =>
    new Map((result.subcases?.failed ?? [{ ...result, key: "" }]).map(({ key, outcome, step }) => [
      key,
      outcome === "crash" && step ? `crash during "${step}"` : outcome,
    ]));
  const old = problemsOf(older);
  const added = [...problemsOf(newer)].filter(([key, problem]) => old.get(key) !== problem);
  if (added.length === 0) {
    const mended = old.size - problemsOf(newer).size;
    const remark = `${formatCount(mended, "subcase")} fewer`;
    return mended > 0
      ? { kind: "changed", before: older.outcome, after: newer.outcome, remark }
      : undefined;
  }
  // Without subcases, another outcome is only a change: which of the two is worse cannot be told.
  if (!newer.subcases && older.outcome !== newer.outcome) return undefined;
  const [[key, after]] = added;
  const more = added.length > 1 ? ` and ${added.length - 1} more` : "";
  const remark = key ? `in the subcase ${key}${more}` : newer.message ?? "";
  return { kind: "new failure", before: old.get(key) ?? "no such failure", after, remark };
}

function verdictChange(older: Result, newer: Result | undefined): Finding | undefined {
  const bothFailed = [older, newer].every((each) => wasJudged(each) && each!.outcome !== "pass");
  const problem = bothFailed ? newProblem(older, newer!) : undefined;
  if (problem) return problem;
  const before = older.outcome;
  const after = newer?.outcome ?? "absent" as const;
  if (before === after) return undefined;
  const finding = { before, after, remark: newer?.message ?? "" };
  if (after === "absent" || after === "notrun") return { ...finding, kind: "missing" };
  if (after === "skip") return { ...finding, kind: before === "pass" ? "missing" : "changed" };
  if (after === "pass") {
    return {
      ...finding,
      remark: "",
      kind: before === "skip" || before === "notrun" ? "added" : "fixed",
    };
  }
  const old = (isProblem(before) && before !== "notrun") || newer?.expected === "flake";
  return { ...finding, kind: old ? "changed" : "new failure" };
}

/** A larger error that is still within its limit is worth knowing, but is no regression. */
function accuracyChange(
  { accuracy: older }: Result,
  { accuracy: newer }: Result,
): Finding | undefined {
  if (!older || !newer) return undefined;
  if (shareOfLimit(newer) <= shareOfLimit(older) + LEAST_ACCURACY_CHANGE) return undefined;
  return {
    kind: "less accurate",
    before: formatError(older.error, older.unit),
    after: formatError(newer.error, newer.unit),
    remark: formatAccuracy(newer),
  };
}

function figureChange(
  device: ReportDevice,
  older: Metric,
  newer: Metric | undefined,
  { threshold, drift }: CompareOptions & { threshold: number },
): Finding | undefined {
  const show = (metric?: Metric): string =>
    metric ? formatValue(metric.value, metric.unit) : "absent";
  const finding = { metric: older.name, before: show(older), after: show(newer) };
  if (newer?.unit !== older.unit || newer.better !== older.better) {
    return { ...finding, kind: "not compared", remark: "the new run has no such figure" };
  }
  if (older.size !== newer.size) {
    const remark = `different sizes: ${older.size ?? "none"} and ${newer.size ?? "none"}`;
    return { ...finding, kind: "not compared", remark };
  }
  const speed = merit(newer, older.value);
  const noise = noiseOf(device, [older, newer], drift);
  // As a share of the better figure, so that swapping the reports swaps slower and faster.
  const distance = 1 - Math.min(speed, 1 / speed);
  if (Math.abs(speed - 1) <= threshold) return undefined;
  const remark = `speed ${speed > 1 ? "+" : ""}${formatPercent(speed - 1)}, noise ${
    formatPercent(noise)
  }`;
  const kind = distance <= noise ? "within noise" : speed < 1 ? "slower" : "faster";
  return { ...finding, kind, remark };
}

function setupDifferences(
  older: Report,
  newer: Report,
  pairs: Map<ReportDevice, ReportDevice>,
): Difference[] {
  const differences = (a: object, b: object, suffix: string): Difference[] =>
    Object.entries(a).map(([what, before]) => ({
      what: what + suffix,
      before: String(before ?? "unknown"),
      after: String(Reflect.get(b, what) ?? "unknown"),
    })).filter(({ before, after }) => before !== after);
  const ofRun = ({ clbench, level, seed, wide = false }: Report): object => ({
    clbench,
    level,
    seed,
    wide,
  });
  const ofDevice = (report: Report, device: ReportDevice): object => {
    const { name, platform, driver, version } = device;
    const memory = device.memory && formatBytes(device.memory);
    const { name: host, os, deno } = hostOf(report, device) ?? {};
    return { name, platform, driver, version, memory, host, os, deno };
  };
  return [
    ...differences(ofRun(older), ofRun(newer), ""),
    ...[...pairs].flatMap(([a, b]) =>
      differences(ofDevice(older, a), ofDevice(newer, b), ` of ${b.id}`)
    ),
  ];
}

/** Each old result with its new one, if any, and then the new results that are left. */
function pairResults(
  older: Report,
  newer: Report,
  pairs: Map<ReportDevice, ReportDevice>,
): { device: ReportDevice; before?: Result; after?: Result }[] {
  const unclaimed = new Map(
    byDevice(newer).map(({ device, results }) => [device, new Map(results.map((r) => [r.id, r]))]),
  );
  const claim = (device: ReportDevice | undefined, id: string): Result | undefined => {
    const result = device && unclaimed.get(device)!.get(id);
    if (result) unclaimed.get(device)!.delete(id);
    return result;
  };
  const rows = byDevice(older).flatMap(({ device, results }) =>
    results.map((before) => ({ device, before, after: claim(pairs.get(device), before.id) }))
  );
  const left = (): { device: ReportDevice; after: Result }[] =>
    [...unclaimed].flatMap(([device, results]) =>
      [...results.values()].map((after) => ({ device, after }))
    );
  // A shard may have gone to another machine of the same model this time.
  const moved = Map.groupBy(left(), ({ device, after }) => `${device.name}\0${after.id}`);
  for (const row of rows) {
    row.after ??= claim(
      moved.get(`${row.device.name}\0${row.before.id}`)?.pop()?.device,
      row.before.id,
    );
  }
  return [
    ...rows.map((row) => ({ ...row, device: pairs.get(row.device) ?? row.device })),
    ...left(),
  ];
}

/** The changes of the cases on one device, and how many figures and verdicts were compared. */
function compareDevice(
  device: ReportDevice,
  rows: readonly { before?: Result; after?: Result }[],
  options: CompareOptions & { threshold: number },
): { changes: Change[]; figures: number; verdicts: number } {
  const changes: Change[] = [];
  const add = (id: string, finding: Finding | undefined): void => {
    if (!finding) return;
    const regression = REGRESSIONS.includes(finding.kind);
    changes.push({ ...finding, regression, device: deviceLabel(device), id });
  };
  let figures = 0;
  for (const { before, after } of rows) {
    if (!before) {
      const { id, outcome, message: remark = "" } = after!;
      const kind = isProblem(outcome) ? "new failure" : "added";
      add(id, { kind, before: "absent", after: outcome, remark });
      continue;
    }
    add(before.id, verdictChange(before, after));
    if (after?.outcome !== "pass") continue;
    add(before.id, accuracyChange(before, after));
    for (const metric of mainFigures(before)) {
      const partner = after.metrics.find(({ name }) => name === metric.name);
      const finding = figureChange(device, metric, partner, options);
      if (finding?.kind !== "not compared") figures++;
      add(before.id, finding);
    }
  }
  // One figure may change its size by chance. If all have, nothing vouches for the device's speed.
  for (const change of changes) {
    change.regression ||= figures === 0 && change.kind === "not compared";
  }
  const verdicts = rows.filter(({ before, after }) => wasJudged(before) && wasJudged(after)).length;
  return { changes, figures, verdicts };
}

/** A run that fell back from a GPU to the CPU says nothing about the GPU. */
function replacedDevices(pairs: Map<ReportDevice, ReportDevice>): Change[] {
  return [...pairs].filter(([older, newer]) => older.type !== newer.type).map(([older, newer]) => ({
    kind: "missing",
    regression: true,
    device: deviceLabel(newer),
    id: "the device",
    before: older.type,
    after: newer.type,
    remark: `the new run was on ${newer.name}, not on ${older.name}`,
  }));
}

/**
 * Lists what changed from one report to another. A regression is a new failure, a case or a device
 * that went missing, or a slowdown beyond both the threshold and the noise. Comparing nothing, or
 * none of a device's figures, counts as one too. If the first has one device and the second is of a
 * fleet, every node is held against that device.
 *
 * ```ts
 * import { compare, run } from "@acme/clbench";
 * import assert from "node:assert/strict";
 *
 * const report = await run({ patterns: ["queue/profiling"] });
 * assert.equal(compare(report, report).regressed, false);
 * ```
 */
export function compare(
  baseline: Report,
  newer: Report,
  options: CompareOptions = {},
): Comparison {
  warnOfUnknownOptions("compare", options, ["threshold", "drift"]);
  const { threshold = 0.05, drift } = options;
  for (const fraction of [threshold, drift ?? 0]) {
    if (fraction >= 0 && fraction < 1) continue;
    throw new RangeError(`threshold and drift are fractions from 0 to below 1, not ${fraction}`);
  }
  const older = spreadOver(baseline, newer);
  const pairs = pairDevices(older, newer);
  const devices = Array.from(
    Map.groupBy(pairResults(older, newer, pairs), ({ device }) => device),
    ([device, rows]) => compareDevice(device, rows, { threshold, drift }),
  );
  const changes = [...replacedDevices(pairs), ...devices.flatMap(({ changes }) => changes)]
    .sort((a, b) => Number(b.regression) - Number(a.regression));
  const figures = devices.reduce((sum, { figures }) => sum + figures, 0);
  const setup = setupDifferences(older, newer, pairs);
  return {
    regressed: changes.some(({ regression }) => regression) ||
      devices.every(({ verdicts }) => verdicts === 0),
    changes,
    setup,
    figures,
    threshold,
  };
}
