import { formatCount } from "../../../base/format.ts";
import type { Result } from "../../../base/result.ts";
import { listCharts } from "../../analysis/charts.ts";
import { outliersOf } from "../../analysis/fleet.ts";
import { headlinesOf } from "../../analysis/headlines.ts";
import type { Comparison } from "../../compare/compare.ts";
import {
  byDevice,
  deviceLabel,
  isUnexpected,
  type Report,
  suiteOf,
  summaryLine,
} from "../../stored/report.ts";
import { warningBlocks } from "../../views/attention.ts";
import { baselineBlocks } from "../../views/baseline.ts";
import { comparisonBlocks } from "../../views/comparison.ts";
import { deviceBlocks, resultTable, SIDE_BY_SIDE, worstTone } from "../../views/overview.ts";
import { countStandings } from "../../views/standing.ts";
import { verdict } from "../../views/summary.ts";
import { type Content, element, type Markup, trusted } from "../markup.ts";
import { folded, part, render } from "./blocks.ts";
import { draw, drawSpread, drawTimeline, highestValue } from "./charts.ts";
import { Failures } from "./failures.ts";
import { STYLE } from "./style.ts";
import { nodesPart, summaryPart } from "./summary.ts";
import { figuresPart, suitesPart } from "./tiles.ts";

/** Whatever a report holds, the page runs no script and loads nothing. */
const HEAD = trusted(`<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>${STYLE}</style>`);

const MOST_SPREADS = 6;

const row = (figures: Content[]): Content =>
  figures.length > 0 && element("div", { class: "charts" }, figures);

/** The first item of each list, then the second of each, and so on, with none twice. */
function inTurn<T>(lists: Iterable<T[]>): T[] {
  const ranked = [...lists].flatMap((list) => list.map((item, rank) => ({ item, rank })));
  return [...new Set(ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item))];
}

/** In a fleet, each headline figure over all devices. The bad nodes take turns to put one first, from each of their suites. */
function spreadPart(report: Report): Content {
  const slow = new Set(outliersOf(report).map(({ device, id }) => `${device}\0${id}`));
  const spreads = headlinesOf(report).filter(({ standings }) => standings.length > 2).map((
    headline,
  ) => ({
    ...headline,
    standings: headline.standings.map((each) => ({
      ...each,
      isBad: each.isMissed || slow.has(`${each.device.id}\0${headline.id}`),
    })),
  }));
  const bad = spreads.flatMap((spread) =>
    spread.standings.filter(({ isBad }) => isBad).map(({ host }) => ({ host, spread }))
  );
  const open = inTurn(
    Map.groupBy(bad, ({ host }) => host).values().map((own) =>
      inTurn(Map.groupBy(own.map(({ spread }) => spread), ({ id }) => suiteOf(id)).values())
    ),
  );
  const figures = [...new Set([...open, ...spreads])].map((
    { id, model, metric, standings, limit },
  ) =>
    drawSpread(id, `${metric.name}, ${model}`, metric.unit, standings, limit && Number(limit.value))
  );
  const shown = figures.slice(0, Math.min(open.length, MOST_SPREADS));
  const rest = figures.slice(shown.length);
  return part("Spread", [
    row(shown),
    rest.length > 0 && folded(formatCount(rest.length, "more figure"), "quiet", row(rest)),
  ]);
}

/** The devices to chart: all of a few or, of many, the bad ones and one that is not. */
function chartedDevices(report: Report): ReturnType<typeof byDevice> {
  const all = byDevice(report);
  if (all.length <= SIDE_BY_SIDE) return all;
  const named = new Set(
    [...report.misses ?? [], ...outliersOf(report)].map(({ device }) => device),
  );
  const bad = all.filter(({ device, results }) =>
    named.has(device.id) || results.some((result) => isUnexpected(result) && !result.known)
  );
  return [
    ...bad.slice(0, SIDE_BY_SIDE - 1),
    ...all.filter((each) => !bad.includes(each)).slice(0, 1),
  ];
}

/** With several devices, each chart has a row of its own, in which they stand side by side. */
function chartsPart(report: Report): Content {
  const devices = chartedDevices(report);
  const rows = (drawn: [key: string, figure: Markup | undefined][]): Content[] => {
    const groups = Map.groupBy(
      drawn.filter(([, figure]) => figure),
      ([key]) => devices.length > 1 ? key : "",
    );
    return Array.from(groups.values(), (group) => row(group.map(([, figure]) => figure)));
  };
  const all = devices.flatMap(({ device, results }) =>
    listCharts(results).map((chart) => ({ device, chart, key: chart.title + chart.unit }))
  );
  const alike = Map.groupBy(all, ({ key }) => key);
  // Charts that stand side by side share their scale, so that half the speed looks like half.
  const charts = rows(all.map(({ device, chart, key }) => [
    key,
    draw(
      chart,
      deviceLabel(device),
      Math.max(...alike.get(key)!.map(({ chart }) => highestValue(chart))),
    ),
  ]));
  const timelines = rows(
    devices.flatMap(({ device, results }) =>
      results.filter(({ timeline }) => timeline?.length)
        .map((result): [string, Markup] => [result.id, drawTimeline(result, deviceLabel(device))])
    ),
  );
  const isSome = devices.length < report.devices.length;
  return part("Charts", [
    ...isSome && charts.length > 0
      ? [folded(`Of ${devices.length} devices, the bad ones first`, undefined, charts)]
      : charts,
    timelines.length > 0 && folded("Timelines", undefined, timelines),
  ]);
}

function resultsPart(report: Report, failures: Failures): Content {
  const suites = [...Map.groupBy(report.results, ({ id }) => suiteOf(id))];
  const missed = new Set(report.misses?.map(({ id }) => suiteOf(id)));
  const anchorOf = (results: readonly Result[]): string | undefined =>
    failures.anchorOfResults(results);
  return part(
    "Results",
    suites.map(([suite, results], index) => {
      const standings = countStandings(results);
      const tone = missed.has(suite) ? "bad" : worstTone(results);
      const counts = [
        summaryLine(results),
        standings && `failures: ${standings}`,
        missed.has(suite) && "limits missed",
      ];
      return folded(
        `${suite}: ${counts.filter(Boolean).join("; ")}`,
        tone === "good" ? undefined : tone,
        element(
          "div",
          { id: `suite-${index}` },
          render(resultTable({ ...report, results }, { everyCase: true, anchorOf })),
        ),
      );
    }),
  );
}

function reportBody(given: Report): Content {
  // Several parts ask for them, and a fleet's take a while to find.
  const report = { ...given, outliers: outliersOf(given) };
  const failures = new Failures(report);
  return [
    render(verdict(report)),
    nodesPart(report),
    summaryPart(report, failures),
    figuresPart(report),
    suitesPart(report, failures),
    failures.part(),
    baselineBlocks(report).map(render),
    spreadPart(report),
    chartsPart(report),
    warningBlocks(report, "every cause").map(render),
    resultsPart(report, failures),
    part("Devices", deviceBlocks(report).map(render)),
  ];
}

/** A report or a comparison as one page that needs no other file. */
export function toHtml(subject: Report | Comparison): string {
  const blocks = "changes" in subject ? comparisonBlocks(subject) : [verdict(subject)];
  const title = element("title", {}, `clbench: ${"text" in blocks[0] ? blocks[0].text : ""}`);
  const body = "changes" in subject ? blocks.map(render) : reportBody(subject);
  const page = element(
    "html",
    { lang: "en" },
    element("head", {}, HEAD, title),
    element("body", {}, body),
  );
  return `<!doctype html>\n${page.source}\n`;
}
