import { outliersOf } from "../attention.ts";
import { listCharts } from "../charts.ts";
import { comparisonBlocks } from "../compare/changes.ts";
import type { Comparison } from "../compare/compare.ts";
import { type Content, element, type Markup, trusted } from "../formats/markup.ts";
import { headlinesOf } from "../headlines.ts";
import { deviceBlocks, resultTable, SIDE_BY_SIDE, verdict, warningBlocks } from "../overview.ts";
import {
  byDevice,
  deviceLabel,
  isUnexpected,
  type Report,
  suiteOf,
  summaryLine,
} from "../report.ts";
import { folded, part, render } from "./blocks.ts";
import { draw, drawSpread, drawTimeline } from "./charts.ts";
import { STYLE } from "./style.ts";
import { figuresPart, nodesPart, problemsPart, suitesPart } from "./summary.ts";

/** Whatever a report holds, the page runs no script and loads nothing. */
const HEAD = trusted(`<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>${STYLE}</style>`);

const row = (figures: Content[]): Content =>
  figures.length > 0 && element("div", { class: "charts" }, figures);

/** In a fleet, each headline figure over all devices. Those with a bad device come first. */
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
  const badness = ({ standings }: typeof spreads[number]): number =>
    Number(standings.some(({ isBad }) => isBad));
  const figures = spreads.sort((a, b) => badness(b) - badness(a)).map((
    { id, model, metric, standings, limit },
  ) =>
    drawSpread(id, `${metric.name}, ${model}`, metric.unit, standings, limit && Number(limit.value))
  );
  return part("Spread", [row(figures)]);
}

/** The devices to chart: all of a few or, of many, the bad ones and one that is not. */
function chartedDevices(report: Report): ReturnType<typeof byDevice> {
  const all = byDevice(report);
  if (all.length <= SIDE_BY_SIDE) return all;
  const named = new Set(
    [...report.misses ?? [], ...outliersOf(report)].map(({ device }) => device),
  );
  const bad = all.filter(({ device, results }) =>
    named.has(device.id) || results.some(isUnexpected)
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
  const charts = rows(
    devices.flatMap(({ device, results }) =>
      listCharts(results).map((
        chart,
      ): [string, Markup | undefined] => [
        chart.title + chart.unit,
        draw(chart, deviceLabel(device)),
      ])
    ),
  );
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

function resultsPart(report: Report): Content {
  const suites = [...Map.groupBy(report.results, ({ id }) => suiteOf(id))];
  return part(
    "Results",
    suites.map(([suite, results], index) =>
      folded(
        `${suite}: ${summaryLine(results)}`,
        results.some(isUnexpected) ? "bad" : undefined,
        element("div", { id: `suite-${index}` }, render(resultTable({ ...report, results }, true))),
      )
    ),
  );
}

function reportBody(given: Report): Content {
  // Several parts ask for them, and a fleet's take a while to find.
  const report = { ...given, outliers: outliersOf(given) };
  const devices = deviceBlocks(report).map(render);
  return [
    render(verdict(report)),
    report.devices.length > 2
      ? folded(`${report.devices.length} devices`, "quiet", devices)
      : devices,
    [nodesPart, problemsPart, figuresPart, suitesPart, spreadPart, chartsPart].map((make) =>
      make(report)
    ),
    warningBlocks(report).map(render),
    resultsPart(report),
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
