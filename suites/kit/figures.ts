import type { Metric } from "../../runner/mod.ts";

/** The highest of some rates. */
export function fastest(metrics: readonly Metric[]): Metric {
  return metrics.reduce((best, metric) => metric.value > best.value ? metric : best);
}

/** A figure that is computed from timed ones. */
export function derived(
  name: string,
  value: number,
  unit: string,
  better: Metric["better"],
): Metric {
  return { name, unit, better, value, samples: [value], derived: true };
}
