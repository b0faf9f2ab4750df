import type { Chart, Experiment, Fixture, Metric, Workload } from "../../../runner/mod.ts";

/**
 * How far figures move between runs. Most depend on the host, which other machines may share; the
 * sustained matrix rate depends on when the clock drops. They were measured on a GPU server, and
 * `docs/ci.md` has the ranges.
 */
export const DRIFT = {
  pinned: 0.16,
  duplex: 0.3,
  pageable: 0.4,
  latency: 0.4,
  sustainedMatrix: 0.1,
} as const;

/** The highest of some rates. */
export function fastest(metrics: readonly Metric[]): Metric {
  return metrics.reduce((best, metric) => metric.value > best.value ? metric : best);
}

/** A point of a curve as a figure of its own. */
export const pointAs = (name: string, point: Metric): Metric => ({ ...point, name, at: undefined });

/** A figure that is computed from timed ones. */
export function derived(
  name: string,
  value: number,
  unit: string,
  better: Metric["better"],
): Metric {
  return { name, unit, better, value, samples: [value], derived: true };
}

/** A bar for each of some figures of one unit. */
export function barsOf(title: string, metrics: readonly Metric[]): Chart {
  const points = metrics.map(({ name, value }): [string, number] => [name, value]);
  return { kind: "bars", title, x: "", unit: metrics[0].unit, series: [{ name: title, points }] };
}

/** Workloads of one unit, whose figures get a bar each. */
export function chartedAsBars(t: Fixture, title: string, workloads: Workload[]): Experiment {
  return { workloads, summarize: (metrics) => (t.chart(barsOf(title, metrics)), metrics) };
}
