/** The inputs that the host lists for an overload. */
import type { Random } from "../../../runner/mod.ts";
import { crossed, edgeValues, everyExponent, pick, randomValue, times } from "../numbers/inputs.ts";
import { paddedCount, type Tuple, TUPLE_MULTIPLE, tupleCells } from "./columns.ts";
import type { Overload } from "./variants.ts";

const SEEDED = 768;
/** A simulator is a thousand times slower than a device. */
const MOST_ON_A_SIMULATOR = TUPLE_MULTIPLE;
/**
 * A scalar operand keeps its value for this many consecutive tuples, a multiple of every vector
 * width.
 */
const RUN = 48;
const RUNS = 48;

function edgeTuples({ inputs }: Overload, random: Random): Tuple[] {
  const cells = tupleCells(inputs);
  const edges = cells.map(({ type }) => edgeValues(type, cells.length > 2));
  if (cells.length <= 3) return crossed(edges);
  return [
    ...times(edges[0].length, (n) => edges.map((values) => values[n % values.length])),
    ...times(SEEDED / 2, () => edges.map((values) => pick(random, values))),
  ];
}

/**
 * Rearranges tuples into runs that share their scalar operands, as the lanes of one vector must.
 */
function inRuns({ inputs }: Overload, tuples: readonly Tuple[], random: Random): Tuple[] {
  const isScalar = inputs.map(({ shape }) => shape === "scalar");
  return times(RUNS, () => pick(random, tuples)).flatMap((first) => [
    first,
    ...times(RUN - 1, () => pick(random, tuples).map((v, n) => isScalar[n] ? first[n] : v)),
  ]);
}

/** Whether some operand is one value for a whole vector. */
export function hasScalarOperand({ inputs }: Overload): boolean {
  return inputs.some(({ shape }) => shape === "scalar");
}

/**
 * The inputs of the quick level: each combination of edge values, every exponent for a function of
 * one argument, the row's own inputs, and random ones.
 */
export function listTuples(overload: Overload, random: Random, simulator: boolean): Tuple[] {
  const { row, type, inputs, variants } = overload;
  const cells = tupleCells(inputs);
  const seeded = (): Tuple => cells.map((cell) => randomValue(cell.type, random));
  const edges = edgeTuples(overload, random);
  const own = (row.inputs?.(type, random, variants[0].width) ?? []).map((tuple) =>
    cells.map(({ type }, n) =>
      type.kind === "float" ? type.round(Number(tuple[n])) : type.wrap(BigInt(tuple[n]))
    )
  );
  const exponents = cells.length === 1 ? everyExponent(cells[0].type, random) : [];
  let tuples = [...edges, ...own, ...exponents.map((value) => [value]), ...times(SEEDED, seeded)];
  if (hasScalarOperand(overload)) {
    return inRuns(overload, tuples, random).slice(0, simulator ? MOST_ON_A_SIMULATOR : undefined);
  }
  if (simulator) {
    const half = MOST_ON_A_SIMULATOR / 2;
    const kept = edges.length > half ? times(half, () => pick(random, edges)) : edges;
    tuples = [...kept, ...times(MOST_ON_A_SIMULATOR - kept.length, () => pick(random, tuples))];
  }
  return [...tuples, ...times(paddedCount(tuples.length) - tuples.length, seeded)];
}
