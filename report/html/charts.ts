/** The charts of one device. Each is absent where its figures are. */
import {
  formatAccuracy,
  formatBytes,
  formatCount,
  formatNumber,
  formatValue,
} from "../../base/format.ts";
import { type Metric, type Result, shareOfLimit, type Span } from "../../base/result.ts";
import { element, type Markup } from "../markup.ts";
import { figureText } from "../report.ts";
import {
  AREA,
  box,
  chart,
  label,
  legend,
  rule,
  scale,
  SERIES,
  tickLabel,
  ticks,
  verticalAxis,
} from "./plot.ts";

/** Draws from a device's results; `device` is its name. */
export type Chart = (results: Result[], device: string) => Markup | undefined;

const WIDTH = AREA.right - AREA.left;
const HEIGHT = AREA.bottom - AREA.top;

const largest = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), 0);
const distinct = (values: number[]): number[] => [...new Set(values)].sort((a, b) => a - b);
const metricsOf = (results: Result[], id: string): Metric[] =>
  results.find((result) => result.id === id)?.metrics ?? [];
const coordinate = ({ at }: Metric, name: string): number => Number(at?.[name]);

/** The cases of `dma/sequence` that have a figure, with their axes. */
function sequences(results: Result[]): { queues: number; events: boolean; result: Result }[] {
  return results.flatMap((result) => {
    const [, queues, events] = result.id.match(/^dma\/sequence\/queues=(\d)\/events=(\w+)$/) ?? [];
    const fits = queues && result.metrics.length > 0;
    return fits ? [{ queues: Number(queues), events: events === "true", result }] : [];
  });
}

const byQueueCount: Chart = (results, device) => {
  const cases = sequences(results);
  if (cases.length === 0) return undefined;
  const limit = metricsOf(results, "dma/sweep").find(({ name }) => name === "duplex limit") ??
    metricsOf(results, "transfer/duplex")[0];
  const values = cases.map(({ result }) => result.metrics[0].value);
  const { y, marks } = verticalAxis(1.1 * largest([...values, limit?.value ?? 0]), "GB/s");
  const counts = distinct(cases.map(({ queues }) => queues));
  const slot = WIDTH / counts.length;
  const centre = (queues: number): number => AREA.left + slot * (counts.indexOf(queues) + 0.5);
  const bars = cases.map(({ queues, events, result }, index) => {
    const width = Math.min(40, 0.38 * slot);
    const top = y(values[index]);
    const x = centre(queues) + (events ? 1 : -1 - width);
    const style = { class: `solid ${SERIES[Number(events)]}` };
    const crowded = limit && top - y(limit.value) < 16 && top >= y(limit.value);
    return [
      box([x, top, width, AREA.bottom - top], style, figureText(result.metrics[0])),
      crowded
        ? label(x + width / 2, top + 13, formatNumber(values[index]), "middle", "inside")
        : label(x + width / 2, top - 4, formatNumber(values[index]), "middle", "value"),
    ];
  });
  const limitName = limit && `duplex limit, ${formatValue(limit.value, limit.unit)}`;
  return chart(
    "Throughput by queue count",
    device,
    "queues",
    [marks, bars, legend(["without events", "with events"])],
    counts.map((queues) => tickLabel(centre(queues), String(queues))),
    limit && rule(y(limit.value), "limit"),
    limit && label(AREA.left + 4, y(limit.value) - 4, limitName, "start", "value"),
  );
};

const sizeCurve: Chart = (results, device) => {
  const points = metricsOf(results, "transfer/sizes").filter((m) => coordinate(m, "bytes") > 0);
  if (points.length === 0) return undefined;
  const sizes = distinct(points.map((point) => coordinate(point, "bytes")));
  const position = scale(
    Math.log(sizes[0]),
    Math.log(sizes.at(-1)!),
    AREA.left + 12,
    AREA.right - 20,
  );
  const x = (point: Metric): number => position(Math.log(coordinate(point, "bytes")));
  const { y, marks } = verticalAxis(largest(points.map(({ value }) => value)), "GB/s");
  const series = [...Map.groupBy(points, ({ at }) => String(at?.direction))].slice(
    0,
    SERIES.length,
  );
  const curves = series.map(([, own], index) =>
    element(
      "g",
      { class: SERIES[index] },
      element("polyline", {
        class: "curve",
        points: own.map((p) => `${x(p)},${y(p.value)}`).join(" "),
      }),
      own.map((p) =>
        box([x(p) - 3, y(p.value) - 3, 6, 6], { class: "solid" }, `${p.name}: ${figureText(p)}`)
      ),
    )
  );
  return chart(
    "Transfer rate by size",
    device,
    "bytes in one transfer, from pinned memory",
    [marks, curves, legend(series.map(([name]) => name))],
    sizes.filter((_, n) => n % 2 === 0).map((size) =>
      tickLabel(position(Math.log(size)), formatBytes(size))
    ),
  );
};

const heatMap: Chart = (results, device) => {
  const points = metricsOf(results, "dma/sweep")
    .filter((m) => coordinate(m, "chunk") > 0 && coordinate(m, "queues") > 0);
  if (points.length === 0) return undefined;
  const [chunks, counts] = ["chunk", "queues"].map((name) =>
    distinct(points.map((p) => coordinate(p, name)))
  );
  const width = WIDTH / chunks.length;
  const height = HEIGHT / counts.length;
  const values = distinct(points.map(({ value }) => value));
  const heat = scale(values[0], values.at(-1)!, 0.08, 0.62);
  const cells = points.map((point) => {
    const x = AREA.left + width * chunks.indexOf(coordinate(point, "chunk"));
    const y = AREA.top + height * counts.indexOf(coordinate(point, "queues"));
    const place = [x + 1, y + 1, width - 2, height - 2];
    return [
      box(
        place,
        { class: "solid first", opacity: heat(point.value) },
        `${point.name}: ${figureText(point)}`,
      ),
      point.value === values.at(-1) && box(place, { class: "best" }),
      label(x + width / 2, y + height / 2 + 4, formatNumber(point.value), "middle", "value"),
    ];
  });
  return chart(
    "Sweep, in GB/s",
    device,
    "chunk size",
    [cells, label(AREA.left - 6, 16, "queues", "end")],
    counts.map((count, n) =>
      label(AREA.left - 6, AREA.top + height * (n + 0.5) + 4, `${count}`, "end")
    ),
    chunks.map((chunk, n) => tickLabel(AREA.left + width * (n + 0.5), formatBytes(chunk))),
  );
};

/** The bars that fit into one chart. */
const MOST_BARS = 12;

const accuracy: Chart = (results, device) => {
  const measured = results.flatMap(({ id, accuracy }) => accuracy ? [{ id, accuracy }] : [])
    .sort((a, b) => shareOfLimit(b.accuracy) - shareOfLimit(a.accuracy));
  if (measured.length === 0) return undefined;
  const x = scale(0, 1, AREA.left + 96, AREA.right - 12);
  const lane = HEIGHT / MOST_BARS;
  const bars = measured.slice(0, MOST_BARS).map(({ id, accuracy }, n) => {
    const y = AREA.top + lane * n;
    const place = [x(0), y + 2, x(shareOfLimit(accuracy)) - x(0), lane - 4];
    return [
      label(x(0) - 6, y + lane - 3, id.slice(id.indexOf("/") + 1), "end"),
      box(place, { class: "solid first" }, `${id}: ${formatAccuracy(accuracy)}`),
    ];
  });
  const marks = [0, 0.5, 1].map((share) => [
    element("line", {
      x1: x(share),
      x2: x(share),
      y1: AREA.top,
      y2: AREA.bottom,
      class: share === 1 ? "limit" : "grid",
    }),
    tickLabel(x(share), `${100 * share}%`),
  ]);
  const title = `Largest errors, ${bars.length} of ${measured.length}`;
  return chart(title, device, "share of the limit", marks, bars);
};

const KINDS: Span["kind"][] = ["write", "kernel", "read"];

function timeline({ id, timeline: spans = [] }: Result, device: string): Markup {
  const queues = distinct(spans.map(({ queue }) => queue));
  const end = largest(spans.map((span) => span.end));
  const x = scale(0, end, AREA.left, AREA.right);
  const lane = HEIGHT / queues.length;
  const height = Math.min(44, 0.7 * lane);
  const middle = (queue: number): number => AREA.top + lane * (queues.indexOf(queue) + 0.5);
  const bars = spans.map(({ queue, kind, start, end }) =>
    box(
      [x(start), middle(queue) - height / 2, Math.max(0.6, x(end) - x(start)), height],
      { class: `solid ${SERIES[KINDS.indexOf(kind)]}` },
      `${kind}: ${formatNumber(end - start)} ms`,
    )
  );
  const marks = ticks(end).filter((time) => time <= end).map((time) => [
    element("line", { x1: x(time), x2: x(time), y1: AREA.top, y2: AREA.bottom, class: "grid" }),
    tickLabel(x(time), formatNumber(time)),
  ]);
  return chart(
    `Timeline with ${formatCount(queues.length, "queue")}`,
    `${device}, ${id}`,
    "milliseconds",
    [marks, bars, legend(KINDS)],
    queues.map((queue) => label(AREA.left - 6, middle(queue) + 4, `queue ${queue + 1}`, "end")),
  );
}

/** The charts that every device may have. */
export const CHARTS: readonly Chart[] = [byQueueCount, heatMap, sizeCurve, accuracy];

/** A chart for each case that has a timeline on some device, in the order of the results. */
export function timelines(all: Result[]): Chart[] {
  const ids = new Set(all.filter((result) => result.timeline?.length).map(({ id }) => id));
  // The cases without events come first, so that one row shows what more queues do.
  const ordered = [...ids].sort((a, b) => Number(a.endsWith("true")) - Number(b.endsWith("true")));
  return ordered.map((id) => (results, device) => {
    const result = results.find((each) => each.id === id && each.timeline?.length);
    return result && timeline(result, device);
  });
}
