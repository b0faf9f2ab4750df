/** A suite file: the rows of all the built-in suites, at one width, with sweeps that take no time. */
import { suite } from "../../mod.ts";
import { inBatches } from "../../suites/kit/expression/mod.ts";
import { EXPRESSIONS } from "./rows.ts";

const shortened = EXPRESSIONS.map(({ suite, name, rows }) => ({
  name,
  suite,
  rows: rows.filter(({ screen }) => screen)
    .map((row) => ({ ...row, widths: (row.widths ?? [1]).slice(0, 1), sweepLimit: 2 ** 17 })),
})).filter(({ rows }) => rows.length > 0);

const cases = shortened.flatMap((each) =>
  inBatches([each], 1, { describe: () => "", specification: "" }).map((one) => ({
    ...one,
    id: `${each.suite}/${one.id}`,
  }))
);

export default suite("short", cases, { blameDriver: true, parallel: true });
