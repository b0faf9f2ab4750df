/** The tiles of a report's page: the quoted figures, and the map of the suites. */
import { formatCount } from "../../../base/format.ts";
import type { Result } from "../../../base/result.ts";
import { type Headline, headlinesOf } from "../../analysis/headlines.ts";
import { formatQuoted, type KeyFigure, keyFigures } from "../../analysis/key_figures.ts";
import { type Report, suiteOf, summaryLine } from "../../stored/report.ts";
import type { Tone } from "../../views/document.ts";
import { missesIn } from "../../views/overview.ts";
import { countStandings, standingTone } from "../../views/standing.ts";
import { byModel } from "../../views/summary.ts";
import { type Content, element, type Markup } from "../markup.ts";
import { part } from "./blocks.ts";
import type { Failures } from "./failures.ts";

const TONE_MEANINGS: Readonly<Record<Tone, string>> = {
  bad: "new, or a missed limit",
  warn: "known or expected",
  good: "pass",
  quiet: "skip",
};
const TONES = Object.keys(TONE_MEANINGS) as Tone[];

const small = (text: string | false | undefined, tone?: Tone): Content =>
  text && element("small", { class: tone }, text);

/** `standings` are those of the tile's own devices. */
function figureTile(
  { name, id, text, share }: KeyFigure,
  { metric, limit }: Headline,
  standings: Headline["standings"],
): Markup {
  const values = standings.map(({ value }) => value);
  const worst = metric.better === "higher" ? Math.min(...values) : Math.max(...values);
  const misses = standings.filter(({ isMissed }) => isMissed).length;
  const missed = misses === 0
    ? ""
    : values.length > 1
    ? `, missed by ${misses} of ${values.length}`
    : ", missed";
  return element(
    "div",
    { class: "tile figure", title: id },
    element("span", {}, name),
    element("b", { class: misses > values.length / 2 ? "bad" : undefined }, text),
    small(share),
    small(values.length > 1 && `median; the worst is ${formatQuoted(worst, metric.unit)}`),
    small(
      limit && `limit: ${formatQuoted(Number(limit.value), metric.unit)}${missed}`,
      missed ? "bad" : undefined,
    ),
  );
}

/** The figures that people quote, for each model of device. */
export function figuresPart(report: Report): Content {
  const headlines = headlinesOf(report);
  const models = byModel(report);
  return part(
    "Speed",
    models.map((devices) => {
      const [{ device: { name, driver } }] = devices;
      const own = new Set(devices.map(({ device }) => device));
      const tiles = keyFigures(devices.flatMap(({ results }) => results)).flatMap((figure) => {
        const headline = headlines.find(({ id, model }) => id === figure.id && model === name);
        return headline
          ? figureTile(figure, headline, headline.standings.filter(({ device }) => own.has(device)))
          : [];
      });
      return tiles.length > 0 && [
        models.length > 1 && element("p", { class: "quiet" }, `${name}, ${driver}`),
        element("div", { class: "tiles" }, tiles),
      ];
    }),
  );
}

/**
 * A tile for each suite, with a bar of its outcomes. It leads to the suite's worst new failure, else to the
 * results that miss a limit, else to its worst known failure, and else to its results.
 */
export function suitesPart(report: Report, failures: Failures): Content {
  const missesOf = missesIn(report);
  const toneOf = (result: Result): Tone =>
    missesOf(result).length > 0 ? "bad" : standingTone(result);
  const suites = [...Map.groupBy(report.results, ({ id }) => suiteOf(id))];
  const items = suites.map(([suite, own], index) => {
    const byTone = Map.groupBy(own, toneOf);
    const anchor = failures.anchorOfResults(byTone.get("bad") ?? own) ?? `suite-${index}`;
    const standings = countStandings(own);
    const misses = own.flatMap(missesOf).length;
    const shares = TONES.map((tone) =>
      byTone.has(tone) && element("i", { class: tone, style: `flex: ${byTone.get(tone)!.length}` })
    );
    return element(
      "a",
      {
        class: `tile ${byTone.has("bad") ? "bad" : ""}`,
        href: `#${anchor}`,
        title: summaryLine(own),
      },
      suite,
      small(standings ? `${standings} of ${own.length}` : summaryLine(own)),
      small(misses > 0 && `${formatCount(misses, "limit")} missed`, "bad"),
      element("span", { class: "shares" }, shares),
    );
  });
  const key = element("p", {}, TONES.map((tone) => small(`■ ${TONE_MEANINGS[tone]} `, tone)));
  return items.length > 0 &&
    part("Suites", [element("div", { class: "tiles narrow" }, items), key]);
}
