/** What people are shown of a comparison, in whichever format. */
import { formatCount, formatPercent } from "../../base/format.ts";
import type { Comparison } from "../compare/compare.ts";
import type { Change } from "../compare/change.ts";
import { type Block, type Cell, section, type Tone } from "./document.ts";

function title({ regressed, changes }: Comparison): Block {
  const uncompared = changes.filter(({ kind }) => kind === "not compared").length;
  const regressions = changes.filter((each) => each.regression && each.kind !== "not compared");
  const but = uncompared > 0 ? `; ${formatCount(uncompared, "figure")} not compared` : "";
  if (!regressed) {
    return { kind: "title", text: `No regression${but}`, tone: but ? "warn" : "good" };
  }
  const text = regressions.length > 0
    ? formatCount(regressions.length, "regression")
    : "Not comparable";
  return { kind: "title", text: text + but, tone: "bad" };
}

/** A comparison, from its verdict down. */
export function comparisonBlocks(comparison: Comparison): Block[] {
  const { changes, setup, figures, threshold } = comparison;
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
  const head = ["Change", ...several ? ["Device"] : [], "Case", "Old", "New", "Remark"];
  return [
    title(comparison),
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
