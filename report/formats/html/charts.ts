/** Drawing each kind of chart. */
import { formatBytes, formatCount, formatNumber, formatValue } from "../../../base/format.ts";
import type { Chart, Result, Span } from "../../../base/result.ts";
import { type Content, element, type Markup } from "../markup.ts";
import {
  AREA,
  box,
  figure,
  label,
  legend,
  logarithmicAxis,
  rule,
  scale,
  SERIES,
  tickLabel,
  ticks,
  upright,
  verticalAxis,
} from "./plot.ts";

const WIDTH = AREA.right - AREA.left;
const HEIGHT = AREA.bottom - AREA.top;
/** The labels that fit along the foot of a chart, and the bars that fit into one. */
const MOST_LABELS = 6;
const MOST_BARS = 12;

const largest = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), 0);
const distinct = (values: number[]): number[] => [...new Set(values)].sort((a, b) => a - b);
const isSize = ({ x }: Chart): boolean => /(?<!per )byte|size|chunk/i.test(x);

interface Point {
  /** The number of its series. */
  row: number;
  place: number | string;
  value: number;
  /** Its place and its value in words. */
  text: string;
}

function placeText(chart: Chart, place: number | string): string {
  if (typeof place === "string") return place;
  return isSize(chart) ? formatBytes(place) : formatNumber(place);
}

/** A report may come from anywhere, so what is no number is left out. */
function finitePoints(chart: Chart): Point[] {
  return chart.series.flatMap(({ points }, row) =>
    points.filter(([place, value]) =>
      value >= 0 && (chart.kind !== "lines" || Number.isFinite(place))
    )
      .map(([place, value]) => ({
        row,
        place,
        value: Number(value),
        text: `${placeText(chart, place)}: ${formatValue(Number(value), chart.unit)}`,
      }))
  );
}

function lines(chart: Chart, points: Point[], most: number): Content {
  const places = distinct(points.map(({ place }) => Number(place)));
  const isLogarithmic = places[0] > 0 &&
    (chart.logarithmic || isSize(chart) || places.every((place) => Math.log2(place) % 1 === 0));
  const along = isLogarithmic ? Math.log : Number;
  const position = scale(along(places[0]), along(places.at(-1)!), AREA.left + 12, AREA.right - 20);
  const x = (place: number | string): number => position(along(Number(place)));
  const least = Math.min(...points.map(({ value }) => value));
  const { y, marks } = chart.logarithmic && least > 0
    ? logarithmicAxis(least, most, chart.unit)
    : verticalAxis(most, chart.unit);
  const curves = Array.from(Map.groupBy(points, ({ row }) => row), ([row, own]) => {
    const size = own.length > 32 ? 2 : 6;
    return element(
      "g",
      { class: SERIES[row % SERIES.length] },
      element("polyline", {
        class: "curve",
        points: own.map((p) => `${x(p.place)},${y(p.value)}`).join(" "),
      }),
      own.map((p) =>
        box([x(p.place) - size / 2, y(p.value) - size / 2, size, size], { class: "solid" }, p.text)
      ),
    );
  });
  const inLegend = chart.series.filter(({ labelled }) => !labelled);
  const hasLabel = ({ row }: Point): boolean => chart.series[row].labelled ?? false;
  // A labelled point gets no tick, since it may lie too near another.
  const candidates = distinct(points.filter((p) => !hasLabel(p)).map(({ place }) => Number(place)));
  const ticked = candidates.filter((_, n) => n % Math.ceil(candidates.length / MOST_LABELS) === 0);
  const callouts = [
    ...(chart.marks ?? []).filter(([place]) => places.includes(place)),
    ...points.filter(hasLabel).map(({ row, place }) => [place, chart.series[row].name] as const),
  ];
  const pointedOut = callouts.map(([place, text], n) => [
    upright(x(place), "limit"),
    x(place) > AREA.left + WIDTH / 2
      ? label(x(place) - 4, AREA.top + 12 * (n + 1), String(text), "end", "value")
      : label(x(place) + 4, AREA.top + 12 * (n + 1), String(text), "start", "value"),
  ]);
  return [
    marks,
    pointedOut,
    curves,
    inLegend.length > 1 && legend(inLegend.map(({ name }) => name)),
    ticked.map((place) => tickLabel(x(place), placeText(chart, place))),
  ];
}

function bars(chart: Chart, all: Point[], most: number): Content {
  const points = all.slice(0, MOST_BARS);
  const length = scale(0, Math.max(most, chart.unit === "%" ? 100 : 0), 0, AREA.right - 8);
  const lane = Math.min(28, (AREA.bottom + 16) / points.length);
  return points.map(({ row, place, value, text }, n) => {
    const name = [
      ...chart.series.length > 1 ? [chart.series[row].name] : [],
      placeText(chart, place),
    ];
    const baseline = 4 + lane * (n + 0.5) + 4;
    return [
      box([4, 5 + lane * n, length(value), lane - 2], {
        class: `solid pale ${SERIES[row % SERIES.length]}`,
      }, text),
      label(8, baseline, name.join(", "), "start", "value"),
      label(AREA.right - 6, baseline, formatValue(value, chart.unit), "end", "value"),
    ];
  });
}

function grid(chart: Chart, points: Point[]): Content {
  const places = [...new Set(points.map(({ place }) => place))].sort((a, b) =>
    Number(a) - Number(b)
  );
  const width = WIDTH / places.length;
  const height = HEIGHT / chart.series.length;
  const values = distinct(points.map(({ value }) => value));
  const heat = scale(values[0], values.at(-1)!, 0.08, 0.62);
  const cells = points.map(({ row, place, value, text }) => {
    const x = AREA.left + width * places.indexOf(place);
    const y = AREA.top + height * row;
    return [
      box(
        [x + 1, y + 1, width - 2, height - 2],
        { class: "solid first", opacity: heat(value) },
        text,
      ),
      label(x + width / 2, y + height / 2 + 4, formatNumber(value), "middle", "value"),
    ];
  });
  return [
    cells,
    label(AREA.right, 16, chart.unit, "end"),
    chart.series.map(({ name }, row) =>
      label(AREA.left - 4, AREA.top + height * (row + 0.5) + 4, name, "end")
    ),
    places.map((place, n) => tickLabel(AREA.left + width * (n + 0.5), placeText(chart, place))),
  ];
}

/** The largest value of a chart. */
export const highestValue = (chart: Chart): number =>
  largest(finitePoints(chart).map(({ value }) => value));

/** A chart of the device that `subtitle` names, unless it is empty. Its scale goes up to `most`. */
export function draw(chart: Chart, subtitle: string, most: number): Markup | undefined {
  const points = finitePoints(chart);
  if (points.length === 0) return undefined;
  return figure(
    chart.title,
    subtitle,
    chart.x,
    { lines, bars, grid }[chart.kind](chart, points, most),
  );
}

const KINDS: Span["kind"][] = ["write", "kernel", "read"];

/** The commands of a result's profiled pass. */
export function drawTimeline({ id, timeline: spans = [] }: Result, device: string): Markup {
  const queues = distinct(spans.map(({ queue }) => queue));
  const end = largest(spans.map((span) => span.end));
  const x = scale(0, end, AREA.left, AREA.right);
  const lane = HEIGHT / queues.length;
  const height = Math.min(44, 0.7 * lane);
  const middle = (queue: number): number => AREA.top + lane * (queues.indexOf(queue) + 0.5);
  const commands = spans.map(({ queue, kind, start, end }) =>
    box(
      [x(start), middle(queue) - height / 2, Math.max(0.6, x(end) - x(start)), height],
      { class: `solid ${SERIES[KINDS.indexOf(kind)]}` },
      `${kind}: ${formatNumber(end - start)} ms`,
    )
  );
  const marks = ticks(end).filter((time) => time <= end)
    .map((time) => [upright(x(time), "grid"), tickLabel(x(time), formatNumber(time))]);
  return figure(
    `Timeline with ${formatCount(queues.length, "queue")}`,
    `${device}, ${id}`,
    "milliseconds",
    [marks, commands, legend(KINDS)],
    queues.map((queue) => label(AREA.left - 6, middle(queue) + 4, `queue ${queue + 1}`, "end")),
  );
}

/** One device's figure among those of a fleet. */
export interface Standing {
  host: string;
  value: number;
  isBad: boolean;
}

const MOST_NAMED = 4;

/** One figure on every device, from the lowest up, with the bad ones marked and named. */
export function drawSpread(
  title: string,
  subtitle: string,
  unit: string,
  all: Standing[],
  limit?: number,
): Markup {
  const sorted = all.toSorted((a, b) => a.value - b.value);
  const { y, marks } = verticalAxis(largest([sorted.at(-1)!.value, limit ?? 0]), unit);
  const x = scale(0, sorted.length - 1, AREA.left + 10, AREA.right - 10);
  const dots = sorted.map(({ host, value, isBad }, n) =>
    isBad &&
    box(
      [x(n) - 4, y(value) - 4, 8, 8],
      { class: "solid bad" },
      `${host}: ${formatValue(value, unit)}`,
    )
  );
  const bad = sorted.filter(({ isBad }) => isBad).map(({ host }) => host);
  const named = [...bad.slice(0, MOST_NAMED), ...bad.length > MOST_NAMED ? ["…"] : []].join(", ");
  return figure(
    title,
    subtitle,
    `${formatCount(sorted.length, "device")}, from the lowest up`,
    marks,
    element("polyline", {
      class: "curve first",
      points: sorted.map(({ value }, n) => `${x(n)},${y(value)}`).join(" "),
    }),
    limit !== undefined && [
      rule(y(limit), "limit"),
      label(AREA.right, y(limit) + 13, `limit: ${formatValue(limit, unit)}`, "end", "value"),
    ],
    dots,
    label(AREA.right, 12, named, "end", "bad"),
  );
}
