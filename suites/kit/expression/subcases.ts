/** The subcases of an expression: one for each variant and, at the full level, a sweep for each overload. */
import {
  type Fixture,
  formatCount,
  formatNumber,
  prefersSmall,
  type Subcase,
} from "../../../runner/mod.ts";
import { readTraits } from "../numbers/traits.ts";
import { Assessment } from "./assessment.ts";
import { batchVariants, type VariantBatches } from "./batches.ts";
import { Judge } from "./judge.ts";
import { evaluate } from "./launch.ts";
import { assessOneVector, narrowed } from "./one_vector.ts";
import { type Coverage, sweep } from "./sweep.ts";
import { InputTable } from "./table.ts";
import { hasScalarOperand, listTuples } from "./tuples.ts";
import { type Expression, listOverloads, type Overload, type Variant } from "./variants.ts";

function checkVariant(
  t: Fixture,
  variant: Variant,
  judge: Judge,
  table: InputTable,
  batches: VariantBatches,
): void {
  const arm = batches.get(variant);
  // If it crashes, it may well do so on any input.
  if (prefersSmall(t)) {
    assessOneVector(t, judge, variant, arm, table.tuples.slice(0, variant.tuplesPerItem));
  }
  const assessment = new Assessment(t, judge, variant);
  table.judge(evaluate(t, variant, arm, table.inputs, table.count), assessment);
  narrowed(t, judge, arm, assessment).conclude(variant.code, table.tuples.length);
}

const runnable = (overloads: Overload[]): Variant[] =>
  overloads.flatMap(({ lacking, variants }) => lacking ? [] : variants);

/** Says what a case has covered. */
function describeCoverage(
  t: Fixture,
  tables: InputTable[],
  sweeps: Coverage[],
  own: Variant[],
): void {
  const widths = [...new Set(own.map(({ width }) => width))].sort((a, b) => a - b);
  const listed = tables.reduce((sum, { tuples }) => sum + tuples.length, 0);
  const swept = sweeps.reduce((sum, { inputs }) => sum + inputs, 0);
  const exhaustive = sweeps.length > 0 && sweeps.every((each) => each.exhaustive);
  t.record({ widths, inputs: listed + swept, exhaustive });
  if (!tables.some(({ isSpecified }) => isSpecified)) t.note("no result is specified");
  const inputs = exhaustive
    ? `all ${formatNumber(swept)} inputs`
    : formatCount(listed + swept, "input");
  t.note(`${inputs} at ${widths.length > 1 ? "widths" : "width"} ${widths.join(", ")}`);
  if (t.device.type === "simulator") t.note("only a sample, since this is a simulator");
  const reason = sweeps.find(({ unscreened }) => unscreened)?.unscreened;
  if (reason) t.note(`the host judged fewer inputs in place of the screen, since ${reason}`);
}

/** `batch` has the expressions that are compiled with this one, itself included. */
export function* expressionSubcases(
  t: Fixture,
  expression: Expression,
  batch?: readonly Expression[],
): Generator<Subcase> {
  const overloads = listOverloads(expression, t);
  const own = runnable(overloads);
  if (own.length === 0) t.skip(overloads[0].lacking!);
  // A wide run has enough code in each case to outweigh the cost of a program.
  const shared = t.wide ? undefined : batch?.flatMap((each) => runnable(listOverloads(each, t)));
  const batches = batchVariants(t, own, shared);
  const traits = readTraits(t.device);
  const simulator = t.device.type === "simulator";
  const tables: InputTable[] = [];
  const sweeps: Coverage[] = [];

  for (const overload of overloads) {
    const { lacking, variants, sweepKey } = overload;
    const judge = new Judge(overload, traits);
    let table: InputTable | undefined;
    const inputTable = (): InputTable => {
      if (table) return table;
      table = new InputTable(judge, listTuples(overload, t.random.fork(sweepKey), simulator));
      tables.push(table);
      return table;
    };
    for (const variant of variants) {
      yield {
        key: variant.key,
        run: (t) =>
          lacking ? t.skip(lacking) : checkVariant(t, variant, judge, inputTable(), batches),
      };
    }
    if (t.level !== "full" || lacking || simulator || hasScalarOperand(overload)) continue;
    yield {
      key: sweepKey,
      run(t): void {
        if (!inputTable().isSpecified) t.skip("no result is specified");
        sweeps.push(sweep(t, { judge, batches, listed: inputTable().tuples }));
      },
    };
  }
  batches.throwIfUnexplained();
  describeCoverage(t, tables, sweeps, own);
}
