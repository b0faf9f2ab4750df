import { formatBytes } from "../../base/format.ts";
import { checkOptions } from "../../base/options.ts";
import { isProblem, type Result } from "../../base/result.ts";
import {
  byDevice,
  deviceLabel,
  hostOf,
  mainFigures,
  type Report,
  type ReportDevice,
} from "../stored/report.ts";
import { type Change, type CompareOptions, DEFAULT_THRESHOLD, type FoundChange } from "./change.ts";
import { pairDevices, spreadOver } from "./pairing.ts";
import { accuracyChange, figureChange } from "./result_changes.ts";
import { verdictChanges, wasJudged } from "./verdict_changes.ts";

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

const REGRESSIONS: readonly Change["kind"][] = ["new failure", "worse", "missing", "slower"];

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
  haveSameInputs: (before: Result, after: Result) => boolean,
): { changes: Change[]; figures: number; verdicts: number } {
  const changes: Change[] = [];
  const add = (id: string, change: FoundChange | undefined): void => {
    if (!change) return;
    const regression = REGRESSIONS.includes(change.kind);
    changes.push({ ...change, regression, device: deviceLabel(device), id });
  };
  let figures = 0;
  for (const { before, after } of rows) {
    if (!before) {
      const { id, outcome, message: remark = "" } = after!;
      const kind = isProblem(outcome) ? "new failure" : "added";
      add(id, { kind, before: "absent", after: outcome, remark });
      continue;
    }
    const sameInputs = after !== undefined && haveSameInputs(before, after);
    for (const change of verdictChanges(before, after, sameInputs)) add(before.id, change);
    if (after?.outcome !== "pass") continue;
    add(before.id, accuracyChange(before, after));
    for (const metric of mainFigures(before)) {
      const partner = after.metrics.find(({ name }) => name === metric.name);
      const change = figureChange(device, metric, partner, options);
      if (change?.kind !== "not compared") figures++;
      add(before.id, change);
    }
  }
  // One figure may change its size by chance. If all have, nothing vouches for the device's speed.
  for (const change of changes) {
    change.regression ||= figures === 0 && change.kind === "not compared";
  }
  const verdicts = rows.filter(({ before, after }) => wasJudged(before) && wasJudged(after)).length;
  return { changes, figures, verdicts };
}

/** What decides a result's inputs and subcases. */
function inputsOf(report: Report, { level = report.level, seed = report.seed }: Result): string {
  return `${level} ${seed} ${report.wide ?? level === "full"}`;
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
 * Lists what changed from one report to another. A regression is a new failure, one that got worse,
 * a subcase, case or device that went missing, or a slowdown beyond both the threshold and the noise. Comparing nothing, or
 * none of a device's figures, counts as one too. If the first has one device and the second is of a
 * fleet, every node is held against that device.
 *
 * @param baseline The earlier run.
 * @param newer The new run.
 * @param options The slowdown that is no regression, and the noise.
 *
 * @example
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
  checkOptions(options, { threshold: true, drift: true });
  const { threshold = DEFAULT_THRESHOLD, drift } = options;
  for (const fraction of [threshold, drift ?? 0]) {
    if (fraction >= 0 && fraction < 1) continue;
    throw new RangeError(`threshold and drift are fractions from 0 to below 1, not ${fraction}`);
  }
  const older = spreadOver(baseline, newer);
  const pairs = pairDevices(older, newer);
  const haveSameInputs = (before: Result, after: Result): boolean =>
    inputsOf(older, before) === inputsOf(newer, after);
  const devices = Array.from(
    Map.groupBy(pairResults(older, newer, pairs), ({ device }) => device),
    ([device, rows]) => compareDevice(device, rows, { threshold, drift }, haveSameInputs),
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
