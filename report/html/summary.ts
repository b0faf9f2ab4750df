/** The top of a report's page: the nodes, the problems, the headline figures and the map of the suites. */
import { formatCount, formatValue } from "../../base/format.ts";
import type { Result } from "../../base/result.ts";
import { median } from "../../base/statistics.ts";
import {
  explanation,
  failuresOf,
  headingOf,
  knownCauses,
  outliersOf,
  toneFor,
  unrunLines,
} from "../attention.ts";
import { capped, type Tone } from "../document.ts";
import { type Content, element, type Markup } from "../formats/markup.ts";
import { type Headline, headlinesOf } from "../headlines.ts";
import { limitText } from "../limits/check.ts";
import {
  byNode,
  isUnexpected,
  merit,
  type Report,
  runProblems,
  suiteOf,
  summaryLine,
} from "../report.ts";
import { firstFew, folded, part, render, tiles } from "./blocks.ts";

const TONES: readonly Tone[] = ["bad", "warn", "good", "quiet"];

/** A verdict for each node of a fleet, the bad ones first. */
export function nodesPart(report: Report): Content {
  const nodes = byNode(report);
  if (nodes.length < 2) return undefined;
  const [misses, outliers] = [report.misses ?? [], outliersOf(report)].map((all) =>
    Map.groupBy(all, ({ host }) => host)
  );
  const verdicts = nodes.map(({ host, devices }) => {
    const count = (noun: string, { length }: readonly unknown[] = []): string[] =>
      length > 0 ? [formatCount(length, noun)] : [];
    const reasons = [
      ...count("missed limit", misses.get(host)),
      ...count("failed case", devices.flatMap(({ results }) => results.filter(isUnexpected))),
    ];
    const odd = count("outlier", outliers.get(host));
    const tone: Tone = reasons.length > 0 ? "bad" : odd.length > 0 ? "warn" : "good";
    return { host, tone, text: [...reasons.length > 0 ? reasons : ["OK"], ...odd].join(", ") };
  }).sort((a, b) => TONES.indexOf(a.tone) - TONES.indexOf(b.tone));
  const items = verdicts.map(({ host, tone, text }) =>
    element("div", { class: `tile ${tone}` }, element("b", {}, host), element("small", {}, text))
  );
  return part("Nodes", firstFew(items, 24, tiles));
}

const line = (tone: Tone) => (text: string): Markup => element("p", { class: tone }, text);

/** What makes the report fail, and what stands out. Each case opens to its explanation. */
export function problemsPart(report: Report): Content {
  const explained = (results: Result[]): Content[] => {
    const [shown, rest] = capped(results, 300);
    const items = shown.map((result) =>
      folded(
        [
          `${headingOf(report, result)} `,
          element("span", { class: "quiet" }, result.message),
        ],
        toneFor(result),
        element("pre", {}, explanation(result)),
      )
    );
    return [...firstFew(items, 5), ...rest.map(render)];
  };
  const failures = failuresOf(report);
  const expected = failures.filter((result) => !isUnexpected(result));
  const causes = knownCauses(failures);
  return part("Problems", [
    ...firstFew([...runProblems(report), ...unrunLines(report)].map(line("bad")), 5),
    ...explained(failures.filter(isUnexpected)),
    ...firstFew(outliersOf(report).map(({ message }) => message).map(line("warn")), 3),
    expected.length > 0 &&
    folded(formatCount(expected.length, "expected failure"), "warn", explained(expected)),
    causes.length > 0 &&
    folded(
      formatCount(causes.length, "known driver bug"),
      "warn",
      render({ kind: "list", items: causes }),
    ),
  ]);
}

function figureTile(
  { id, model, metric, standings, limit }: Headline,
  namesModel: boolean,
): Markup {
  const values = standings.map(({ value }) => value).sort((a, b) => a - b);
  const text = (value: number): string => formatValue(value, metric.unit);
  const isMissed = standings.some(({ isMissed }) => isMissed);
  return element(
    "div",
    { class: `tile ${isMissed ? "bad" : limit ? "good" : ""}`, title: `${id} ${metric.name}` },
    element("small", {}, id.replace(/\/\w+=/g, " ")),
    element("b", {}, text(median(values))),
    namesModel && element("small", {}, model),
    values.length > 1 &&
      element(
        "small",
        {},
        `worst ${text(metric.better === "higher" ? values[0] : values.at(-1)!)}`,
      ),
    limit && element("small", {}, limitText(limit, metric.unit)),
    isMissed && element("small", { class: "bad" }, "missed"),
  );
}

/** Of cases that differ only in their axes, those that miss a limit, or else the best. */
export function figuresPart(report: Report): Content {
  const all = headlinesOf(report);
  const families = Map.groupBy(all, ({ id, model }) => `${model}\0${id.replace(/\/[^/]*=.*/, "")}`);
  const shown = [...families.values()].flatMap((family) => {
    const missed = family.filter(({ standings }) => standings.some(({ isMissed }) => isMissed));
    return missed.length > 0
      ? missed
      : family.reduce((a, b) => merit(b.metric, a.metric.value) > 1 ? b : a);
  });
  const namesModel = new Set(all.map(({ model }) => model)).size > 1;
  return shown.length > 0 &&
    part("Figures", [tiles(shown.map((each) => figureTile(each, namesModel)))]);
}

/** A tile for each suite, with a bar of its outcomes. It leads to the suite's results. */
export function suitesPart({ results }: Report): Content {
  const items = [...Map.groupBy(results, ({ id }) => suiteOf(id))].map(([suite, own], index) => {
    const byTone = Map.groupBy(own, toneFor);
    const shares = TONES.map((tone) =>
      byTone.has(tone) && element("i", { class: tone, style: `flex: ${byTone.get(tone)!.length}` })
    );
    return element(
      "a",
      {
        class: `tile ${byTone.has("bad") ? "bad" : ""}`,
        href: `#suite-${index}`,
        title: summaryLine(own),
      },
      `${suite} `,
      element("span", { class: "quiet" }, String(own.length)),
      element("span", { class: "shares" }, shares),
    );
  });
  const key = element(
    "p",
    {},
    TONES.map((tone, n) =>
      element(
        "small",
        { class: tone },
        `■ ${["unexpected", "expected failure", "pass", "skip"][n]} `,
      )
    ),
  );
  return items.length > 0 &&
    part("Suites", [element("div", { class: "tiles narrow" }, items), key]);
}
