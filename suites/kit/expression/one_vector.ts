/** One variant on one vector of inputs, which is all that a reproducer needs. */
import { type Fixture, prefersSmall } from "../../../runner/mod.ts";
import { paddedWidth } from "../numbers/types.ts";
import { Assessment } from "./assessment.ts";
import type { Arm } from "./batches.ts";
import type { Tuple } from "./columns.ts";
import type { Judge } from "./judge.ts";
import { evaluate } from "./launch.ts";
import { InputTable } from "./table.ts";
import type { Variant } from "./variants.ts";

/** The fewest tuples that keep every column aligned for a variant's vectors, and are whole vectors. */
function fewestTuples({ overload: { inputs, outputs }, tuplesPerItem }: Variant): number {
  const sizes = [...inputs, ...outputs].map(({ type, lanes }) => type.bytes * paddedWidth(lanes));
  const ratio = Math.max(...sizes) / Math.min(...sizes);
  // Results are filled in whole 16 bytes.
  const count = Math.max(ratio * paddedWidth(tuplesPerItem), 16);
  return tuplesPerItem === 3 ? 3 * count : count;
}

/** The assessment of a variant on just these tuples, which make one vector. */
export function assessOneVector(
  t: Fixture,
  judge: Judge,
  variant: Variant,
  arm: Arm,
  vector: readonly Tuple[],
): Assessment {
  const table = new InputTable(judge, vector, fewestTuples(variant));
  const assessment = new Assessment(t, judge, variant);
  table.judge(evaluate(t, variant, arm, table.inputs, table.count), assessment);
  return assessment;
}

/** For a reproducer, the assessment of the wrong result's own vector, if it is wrong there too. */
export function narrowed(t: Fixture, judge: Judge, arm: Arm, whole: Assessment): Assessment {
  const alone = prefersSmall(t) && whole.example &&
    assessOneVector(t, judge, whole.variant, arm, whole.example.vector);
  return alone && alone.wrong.count > 0 ? alone : whole;
}
