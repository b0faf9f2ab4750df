/** How a report's figures stand against their baseline. */
import { formatCount, formatFew, formatPercent, formatValue } from "../../base/format.ts";
import type { SpeedRatio } from "../../base/result.ts";
import {
  deviceSuffix,
  mainFigures,
  type Node,
  type PairedFigure,
  pairedFigures,
  ratioText,
  type Report,
} from "../stored/report.ts";
import { type Block, capped, type Cell, section, type Tone } from "./document.ts";

const TONES: Readonly<Record<SpeedRatio["verdict"], Tone>> = {
  "slower": "bad",
  "unsettled": "warn",
  "not slower": "good",
};
const VERDICTS = Object.keys(TONES);

/** The slowdowns come first, then the unsettled figures, and within each the slowest. */
const worstFirst = (figures: readonly PairedFigure[]): PairedFigure[] =>
  figures.toSorted(({ ratio: a }, { ratio: b }) =>
    VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) || a.value - b.value
  );

/** The lines of the summary, for devices of one model. They name no variable's value, which may be a path. */
export function baselineLines(devices: Node["devices"]): Cell[] {
  const { baseline } = devices[0].device;
  if (!baseline) return [];
  const results = devices.flatMap(({ results }) => results);
  const figures = worstFirst(pairedFigures(results));
  const uncompared = results.filter((each) =>
    mainFigures(each).length > 0 && pairedFigures([each]).length === 0
  );
  const slowest = figures.slice(0, 1).filter(({ ratio }) => ratio.verdict === "slower");
  const counts = Array.from(
    Map.groupBy(figures, ({ ratio }) => ratio.verdict),
    ([verdict, { length }]) => `${length} ${verdict}`,
  );
  return [
    `${baseline.driver}, under ${Object.keys(baseline.env).join(" and ")}`,
    {
      text: `${formatCount(figures.length, "figure")} compared, with a threshold of ${
        formatPercent(baseline.threshold)
      }${counts.length > 0 ? `: ${counts.join(", ")}` : ""}`,
      tone: TONES[figures[0]?.ratio.verdict ?? "slower"],
    },
    ...slowest.map(({ result, metric, ratio }): Cell => ({
      text: `the slowest is ${result.id} ${metric.name}, at ${ratioText(ratio)}`,
      tone: "bad",
    })),
    ...uncompared.length > 0
      ? [
        {
          text: `not compared: ${formatFew(uncompared.map(({ id }) => id), 3)}`,
          tone: "warn",
        } as const,
      ]
      : [],
  ];
}

/** A table of the ratios, with at most `most` rows. */
export function baselineBlocks(report: Report, most: number = Infinity): Block[] {
  const [shown, rest] = capped(worstFirst(pairedFigures(report.results)), most);
  const rows = shown.map(({ result, metric, ratio }): Cell[] => [
    result.id + deviceSuffix(report, { id: result.device }),
    metric.name,
    formatValue(metric.value, metric.unit),
    ratioText(ratio),
    { text: ratio.verdict, tone: TONES[ratio.verdict] },
  ]);
  const head = ["Case", "Figure", "Value", "Speed (95% interval)", "Verdict"];
  return section("Against the baseline", [{ kind: "table", head, rows }, ...rest]);
}
