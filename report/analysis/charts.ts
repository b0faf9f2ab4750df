/** What there is to chart of one device's results. */
import { chartOfPoints, ROOFLINE } from "../../base/chart.ts";
import { formatCount, formatNumber, formatValue } from "../../base/format.ts";
import {
  type Chart,
  isProblem,
  type Result,
  type Series,
  shareOfLimit,
} from "../../base/result.ts";
import { suiteOf } from "../stored/report.ts";

const MOST_ERRORS = 10;

const withoutSuite = (id: string): string => id.slice(id.indexOf("/") + 1);

const bars = (title: string, unit: string, points: [string, number][]): Chart => ({
  kind: "bars",
  title,
  x: "",
  unit,
  series: [{ name: title, points }],
});

/** Figures share a chart only if the largest is at most this many times the smallest. */
const WIDEST_RATIO = 20;

const headline = ({ metrics }: Result): number => metrics[0].value;

/** Results in groups whose headline figures are of a similar size, from the largest down. */
function bySize(results: readonly Result[]): Result[][] {
  if (results.length === 0) return [];
  const floor = Math.max(...results.map(headline)) / WIDEST_RATIO;
  return [
    results.filter((each) => headline(each) >= floor),
    ...bySize(results.filter((each) => headline(each) < floor)),
  ];
}

/** The headline figures of each suite side by side, where several have one unit and a similar size. */
function suiteCharts(results: readonly Result[]): Chart[] {
  const measured = results.filter(({ metrics }) => metrics.length > 0);
  const groups = Map.groupBy(measured, ({ id, metrics }) => `${suiteOf(id)}\0${metrics[0].unit}`);
  return [...groups.values()].flatMap((all) =>
    bySize(all).filter(({ length }) => length > 1).map((own, index) =>
      bars(
        suiteOf(own[0].id) + (index > 0 ? `, smaller figures (${index})` : ""),
        own[0].metrics[0].unit,
        own.map((each) => [withoutSuite(each.id), headline(each)]),
      )
    )
  );
}

function accuracyCharts(results: readonly Result[]): Chart[] {
  const shares = results
    .flatMap(({ id, accuracy }): [string, number][] =>
      accuracy ? [[id, 100 * shareOfLimit(accuracy)]] : []
    )
    .sort(([, a], [, b]) => b - a);
  if (shares.length === 0) return [];
  const suites = new Set(results.filter(({ accuracy }) => accuracy).map(({ id }) => suiteOf(id)));
  const failed = results.filter(({ id, outcome }) => isProblem(outcome) && suites.has(suiteOf(id)));
  const shown = shares.slice(0, MOST_ERRORS);
  const leftOut = failed.length > 0
    ? `; ${formatCount(failed.length, "failed case")} left out`
    : "";
  return [{
    ...bars("Largest errors of passing cases, as a share of the limit", "%", shown),
    x: `${shown.length} of ${formatNumber(shares.length)} passing cases${leftOut}`,
  }];
}

/** More labels would cover each other. */
const MOST_ON_ROOFLINE = 8;

/** The roofline, with a labelled point for each workload that has given both its bytes and its operations. */
function withWorkloads(roofline: Chart, results: readonly Result[]): Chart {
  const workloads = results.flatMap(({ id, metrics }) =>
    metrics.flatMap(({ name, work, at, value }): Series[] => {
      if (!work || at) return [];
      const time = formatValue(work.operations / value / 1e6, "ms");
      return [{
        name: `${name === "throughput" ? id : `${id}, ${name}`}: ${time}`,
        points: [[work.operations / work.bytes, value]],
        labelled: true,
      }];
    })
  );
  return { ...roofline, series: [...roofline.series, ...workloads.slice(0, MOST_ON_ROOFLINE)] };
}

/** The charts of the suites, then those that each result declares or that its coordinates make. */
export function listCharts(results: readonly Result[]): Chart[] {
  const own = results.flatMap(({ id, charts, metrics }) =>
    charts ?? chartOfPoints(id, metrics) ?? []
  ).map((chart) => chart.title === ROOFLINE ? withWorkloads(chart, results) : chart);
  return [...suiteCharts(results), ...own, ...accuracyCharts(results)];
}
