import type { Metric } from "../../../runner/mod.ts";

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
