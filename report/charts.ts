/** What there is to chart of one device's results. */
import { chartOfPoints } from "../base/chart.ts";
import { type Chart, type Result, shareOfLimit } from "../base/result.ts";
import { suiteOf } from "./report.ts";

const MOST_ERRORS = 10;

const withoutSuite = (id: string): string => id.slice(id.indexOf("/") + 1);

const bars = (title: string, unit: string, points: [string, number][]): Chart => ({
  kind: "bars",
  title,
  x: "",
  unit,
  series: [{ name: title, points }],
});

/** The headline figures of each suite side by side, where several have one unit. */
function suiteCharts(results: readonly Result[]): Chart[] {
  const measured = results.filter(({ metrics }) => metrics.length > 0);
  const groups = Map.groupBy(measured, ({ id, metrics }) => `${suiteOf(id)}\0${metrics[0].unit}`);
  return [...groups.values()].filter(({ length }) => length > 1).map((own) =>
    bars(
      suiteOf(own[0].id),
      own[0].metrics[0].unit,
      own.map(({ id, metrics }) => [withoutSuite(id), metrics[0].value]),
    )
  );
}

function accuracyCharts(results: readonly Result[]): Chart[] {
  const shares = results
    .flatMap(({ id, accuracy }): [string, number][] =>
      accuracy ? [[id, 100 * shareOfLimit(accuracy)]] : []
    )
    .sort(([, a], [, b]) => b - a);
  const title = `Largest of ${shares.length} errors, as a share of the limit`;
  return shares.length > 0 ? [bars(title, "%", shares.slice(0, MOST_ERRORS))] : [];
}

/** The charts of the suites, then those that each result declares or that its coordinates make. */
export function listCharts(results: readonly Result[]): Chart[] {
  const own = results.flatMap(({ id, charts, metrics }) =>
    charts ?? chartOfPoints(id, metrics) ?? []
  );
  return [...suiteCharts(results), ...own, ...accuracyCharts(results)];
}
