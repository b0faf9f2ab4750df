/** Charts of figures that have coordinates. */
import type { Chart, Metric } from "./result.ts";

/** The title of the chart on which workloads that give both bytes and operations are placed. */
export const ROOFLINE = "Roofline";

/**
 * The figures' last numeric coordinate goes along the chart, and the others tell its series apart.
 * Two numeric coordinates make a grid.
 */
export function chartOfPoints(title: string, metrics: readonly Metric[]): Chart | undefined {
  const [first] = metrics.filter(({ at }) => at);
  if (!first) return undefined;
  const { unit, at = {} } = first;
  const names = Object.keys(at);
  const numeric = names.filter((name) => typeof at[name] === "number");
  const x = numeric.at(-1) ?? names.at(-1) ?? "";
  const others = names.filter((name) => name !== x);
  const nameOf = ({ at }: Metric): string =>
    others.map((name) => numeric.includes(name) ? `${name} ${at![name]}` : at![name]).join(", ");
  const points = metrics.filter((each) => each.unit === unit && each.at?.[x] !== undefined);
  return {
    kind: (["bars", "lines"] as const)[numeric.length] ?? "grid",
    title,
    x,
    unit,
    series: Array.from(Map.groupBy(points, nameOf), ([name, own]) => ({
      name,
      points: own.map(({ at, value }) => [at![x], value]),
    })),
  };
}
