/** What people are shown of a comparison, in whichever format. */
import { formatCount, formatPercent } from "../base/format.ts";
import type { Change, Comparison } from "./compare.ts";
import { type Block, type Cell, section, type Tone } from "./document.ts";

/** A comparison, from its verdict down. */
export function comparisonBlocks(
  { regressed, changes, setup, figures, threshold }: Comparison,
): Block[] {
  const several = new Set(changes.map(({ device }) => device)).size > 1;
  const toneOf = ({ regression, kind }: Change): Tone =>
    regression ? "bad" : kind === "fixed" || kind === "faster" ? "good" : "quiet";
  const rows = changes.map((change): Cell[] => [
    { text: change.kind, tone: toneOf(change) },
    ...several ? [change.device] : [],
    [change.id, change.metric].filter(Boolean).join(" "),
    change.before,
    change.after,
    change.remark.split("\n")[0],
  ]);
  const regressions = changes.filter(({ regression }) => regression).length;
  const head = ["Change", ...several ? ["Device"] : [], "Case", "Old", "New", "Remark"];
  return [
    regressed
      ? { kind: "title", text: formatCount(regressions, "regression"), tone: "bad" }
      : { kind: "title", text: "No regression", tone: "good" },
    {
      kind: "paragraph",
      text: `${formatCount(figures, "figure")} compared, with a threshold of ${
        formatPercent(threshold)
      }.`,
    },
    ...section("Changes", [{ kind: "table", head, rows }]),
    ...section("Set-up", [{
      kind: "table",
      head: ["What", "Old", "New"],
      rows: setup.map(({ what, before, after }) => [what, before, after]),
    }]),
  ];
}
