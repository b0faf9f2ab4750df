import { formatPercent, oneLine } from "../../base/format.ts";
import type { Metric } from "../../base/result.ts";
import { againstText, byDevice, deviceSuffix, mainFigures, type Report } from "../stored/report.ts";

/** The action takes one direction for a whole file, so a time becomes a rate. */
function biggerIsBetter({ better, unit, value }: Metric): { unit: string; value: number } {
  if (better === "higher") return { unit, value };
  return unit === "µs"
    ? { unit: "calls/s", value: 1e6 / value }
    : { unit: `1/${unit}`, value: 1 / value };
}

/** The action's page puts these strings into its charts, so no tag may be left in them. */
const inert = (text: string): string => oneLine(text).replaceAll("<", "‹").replaceAll(">", "›");

/** The input of github-action-benchmark's `customBiggerIsBetter` tool. */
export function toBenchmarkAction(report: Report): string {
  const entries = byDevice(report).flatMap(({ device, results }) =>
    results.flatMap((result) =>
      mainFigures(result).map((metric) => {
        const { unit, value } = biggerIsBetter(metric);
        const ratio = metric.against && againstText(metric.against);
        return {
          name: inert(`${result.id} ${metric.name}${deviceSuffix(report, device)}`),
          unit: inert(unit),
          value,
          range: `± ${formatPercent(metric.spread ?? 0)}`,
          extra: inert([device.name, device.driver, metric.size, ratio].filter(Boolean).join(", ")),
        };
      })
    )
  );
  return `${JSON.stringify(entries, null, 2)}\n`;
}
