/** The page's list of causes, with an explanation of each failed case, and the anchors that lead there. */
import { formatCount } from "../../../base/format.ts";
import { type Result, symptomKey } from "../../../base/result.ts";
import { type Cause, causeLine, listCauses, newFirst } from "../../analysis/causes.ts";
import type { Report } from "../../stored/report.ts";
import { explainCase, otherProblems } from "../../views/attention.ts";
import { bugLines, examplesOf, ON_A_PAGE } from "../../views/explanation.ts";
import { SIDE_BY_SIDE } from "../../views/overview.ts";
import { causeTone } from "../../views/summary.ts";
import { type Content, element, type Markup } from "../markup.ts";
import { firstFew, folded, line, part } from "./blocks.ts";

/** This many new causes are open from the start, and so are printed. */
const OPEN_CAUSES = 3;

/** What a known bug's entry says, with its rule's address as a link. A report may come from anywhere. */
function bugBlock(cause: Cause): Content {
  if (!cause.bug) return false;
  const { link } = cause.bug;
  const text = bugLines(cause).join("\n");
  if (!/^https?:\/\/\S+$/.test(link)) return element("pre", {}, text);
  const start = text.indexOf(link);
  const address = element("a", { href: link, rel: "noreferrer" }, link);
  return element("pre", {}, text.slice(0, start), address, text.slice(start + link.length));
}

/** The failures of one report. */
export class Failures {
  readonly #report: Report;
  /** The new ones come first. Each has its failed cases, with their anchors. */
  readonly #causes: { cause: Cause; cases: { anchor: string; example: Result }[] }[];
  /** Each result's explanation under its first cause. */
  readonly #anchors = new Map<Result, string>();

  constructor(report: Report) {
    this.#report = report;
    // A fleet's tables have one cell for a case, whichever devices it has failed on.
    const isFleet = report.devices.length > SIDE_BY_SIDE;
    this.#causes = newFirst(listCauses(report)).map((cause, index) => ({
      cause,
      cases: examplesOf(cause, !isFleet).map(({ result, example }, n) => {
        const anchor = `cause-${index}-${n}`;
        if (!this.#anchors.has(result)) this.#anchors.set(result, anchor);
        return { anchor, example };
      }),
    }));
  }

  /** The anchor of the first of these results in the list, which is a new failure if any is. */
  anchorOfResults(results: readonly Result[]): string | undefined {
    const failed = new Set(results.filter((each) => this.#anchors.has(each)));
    if (failed.size === 0) return undefined;
    return this.#anchors.entries().find(([result]) => failed.has(result))![1];
  }

  /** The anchor of a cause, which may have been found among only some of the report's devices. */
  anchorOfCause({ bug, occurrences: [first] }: Cause): string | undefined {
    return this.#causes.find(({ cause }) =>
      cause.bug?.id === bug?.id &&
      cause.occurrences.some(({ result, problem }) =>
        result === first.result && symptomKey(problem) === symptomKey(first.problem)
      )
    )?.cases[0].anchor;
  }

  /** A line for each cause. It opens to the first case's explanation, and that to the others'. */
  part(): Content {
    const items = this.#causes.map(({ cause, cases }, index): Markup => {
      const [first, ...others] = cases.map(({ anchor, example }) =>
        element("pre", { id: anchor }, explainCase(this.#report, example, ON_A_PAGE))
      );
      const isOpen = index < OPEN_CAUSES && causeTone(cause) === "bad";
      return element(
        "details",
        { class: "cause", open: isOpen ? "" : undefined },
        element("summary", { class: causeTone(cause) }, causeLine(cause)),
        first,
        bugBlock(cause),
        others.length > 0 && folded(formatCount(others.length, "more case"), "quiet", others),
      );
    });
    const others = otherProblems(this.#report).map((text) => line("bad", text));
    return part("Failures", [...firstFew(others, 5), ...items]);
  }
}
