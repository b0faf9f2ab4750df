/** The parts that charts are drawn from, in SVG. */
import { formatNumber } from "../../../base/format.ts";
import { type Content, element, type Markup } from "../markup.ts";

/** The drawing area inside a chart's box. The width suits a phone at full size. */
export const AREA = { left: 56, right: 352, top: 26, bottom: 196 };
const BOX = "0 0 360 232";

/** The classes that give series their colours. */
export const SERIES = ["first", "second", "third"];

const round = (value: number): number => Math.round(value * 100) / 100;

/** Maps `from`…`to` onto `start`…`end`. */
export function scale(from: number, to: number, start: number, end: number): (v: number) => number {
  return (value) => round(start + (end - start) * (value - from) / (to - from || 1));
}

/** Text at a point. */
export function label(
  x: number,
  y: number,
  text: string,
  anchor = "middle",
  kind?: string,
): Markup {
  return element("text", { x: round(x), y: round(y), "text-anchor": anchor, class: kind }, text);
}

/** A rectangle, with a tooltip. */
export function box(
  [x, y, width, height]: number[],
  attributes: Record<string, string | number>,
  tip?: string,
): Markup {
  const place = { x: round(x), y: round(y), width: round(width), height: round(height) };
  return element("rect", { ...place, ...attributes }, tip && element("title", {}, tip));
}

/** A line from the top of the area to its foot. */
export function upright(x: number, kind: string): Markup {
  return element("line", { x1: x, x2: x, y1: AREA.top, y2: AREA.bottom, class: kind });
}

/** A line across the area. */
export function rule(y: number, kind: string): Markup {
  return element("line", { x1: AREA.left, x2: AREA.right, y1: y, y2: y, class: kind });
}

/** Round values from zero to at least `most`. */
export function ticks(most: number): number[] {
  const magnitude = 10 ** Math.floor(Math.log10(most / 5));
  const step = magnitude * ([1, 2, 5].find((each) => most / (each * magnitude) <= 6) ?? 10);
  const count = Math.ceil(most / step);
  return Array.from({ length: Number.isFinite(count) ? count + 1 : 1 }, (_, n) => n * step || 0);
}

/** A vertical axis: where it puts a value, and its grid and labels. */
export interface Axis {
  y(value: number): number;
  marks: Content;
}

function axisThrough(values: readonly number[], y: Axis["y"], unit: string): Axis {
  const marks = values.map((value) => [
    rule(y(value), "grid"),
    label(AREA.left - 6, y(value) + 4, formatNumber(value), "end"),
  ]);
  return { y, marks: [marks, label(AREA.left - 6, 12, unit, "end")] };
}

/** A vertical axis from zero. */
export function verticalAxis(most: number, unit: string): Axis {
  const values = ticks(most);
  return axisThrough(values, scale(0, values.at(-1)!, AREA.bottom, AREA.top), unit);
}

/** A vertical axis of the powers of ten around two positive values. */
export function logarithmicAxis(least: number, most: number, unit: string): Axis {
  const low = Math.floor(Math.log10(least));
  const high = Math.ceil(Math.log10(most));
  const position = scale(low, high, AREA.bottom, AREA.top);
  const powers = Array.from({ length: high - low + 1 }, (_, n) => 10 ** (low + n));
  return axisThrough(powers, (value) => position(Math.log10(value)), unit);
}

/** The names of series, above the area. */
export function legend(names: readonly string[]): Content {
  return names.slice(0, SERIES.length).map((name, index) => {
    const x = AREA.left + 8 + index * (names.length > 2 ? 90 : 120);
    return [
      box([x, 3, 10, 10], { class: `solid ${SERIES[index]}` }),
      label(x + 14, 12, name, "start"),
    ];
  });
}

/** A label under the area, at `x`. */
export function tickLabel(x: number, text: string, anchor?: string): Markup {
  return label(x, AREA.bottom + 15, text, anchor);
}

/** A chart with its caption. */
export function figure(
  title: string,
  subtitle: string,
  axis: string,
  ...drawing: Content[]
): Markup {
  return element(
    "figure",
    {},
    element("figcaption", {}, title, element("small", {}, subtitle)),
    element(
      "svg",
      { viewBox: BOX, role: "img", "aria-label": `${title}: ${subtitle}` },
      drawing,
      label((AREA.left + AREA.right) / 2, AREA.bottom + 32, axis),
    ),
  );
}
