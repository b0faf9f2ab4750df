/** OpenCL C, "Geometric Functions", with the limits of "Relative Error as ULPs". */
import type { Device } from "../../ffi/mod.ts";
import type { Random, Suite } from "../../runner/mod.ts";
import { builtInSuite } from "../kit/built_in.ts";
import { builtInRow, expressionTable, inBatches } from "../kit/expression/mod.ts";
import {
  absolute,
  anything,
  anyZero,
  exactly,
  type Expectation,
  recommended,
  ulps,
} from "../kit/numbers/accuracy.ts";
import {
  add,
  divide,
  type Finite,
  multiply,
  squareRoot,
  subtract,
} from "../kit/numbers/arithmetic.ts";
import { anyMagnitude, pick, times } from "../kit/numbers/inputs.ts";
import { type Real, real } from "../kit/numbers/real.ts";
import type { Traits } from "../kit/numbers/traits.ts";
import { FLOATS, type FloatType, neighbour, TYPES } from "../kit/numbers/types.ts";
import { openclC } from "../kit/specification.ts";

/** In ulps, for vectors of `n` lanes, by the type's name. */
type Limits = Readonly<Record<string, (n: number) => number>>;

const LENGTH: Limits = {
  float: (n) => 2.75 + n / 2,
  double: (n) => 5.5 + n,
  half: (n) => 0.25 + n / 2,
};
const DISTANCE: Limits = {
  float: (n) => 2.5 + 2 * n,
  double: (n) => 5.5 + 2 * n,
  half: (n) => 2 * n,
};
const NORMALIZE: Limits = { float: (n) => 2 + n, double: (n) => 4.5 + n, half: (n) => 1 + n };

/** Pairs of vectors whose lanes are of one size, from the least to the largest, and often nearly equal. */
function alike(type: FloatType, random: Random, width: number): number[][] {
  const { minExponent, maxExponent, precision } = type;
  return times(768, () => {
    const size = pick(random, [
      random.integer(-6, 6),
      random.integer(minExponent - precision + 4, maxExponent),
      pick(random, [minExponent, minExponent >> 1, maxExponent >> 1, maxExponent]),
    ]);
    const lane = (): number => anyMagnitude(type, random, size - 3, size);
    const first = times(width, lane);
    const isNear = random.float() < 0.3;
    return [
      ...first,
      ...first.map((x) => isNear ? neighbour(type, x, random.integer(-9, 9)) : lane()),
    ];
  });
}

const COMMON = {
  types: FLOATS,
  widths: [1, 2, 3, 4],
  inputs: alike,
  requires: ({ embedded }: Device) => embedded && "the embedded profile sets no limit for it",
};
const FAST = { ...COMMON, types: [TYPES.float], flushes: true };

const sumOfProducts = (p: readonly Finite[], q: readonly Finite[]): Real =>
  p.reduce<Real>((sum, x, n) => add(sum, multiply(x, q[n])), real(0));
const lengthOf = (p: readonly Finite[]): Real => squareRoot(sumOfProducts(p, p));
const largestOf = (lanes: readonly number[]): number => Math.max(...lanes.map(Math.abs));
const differences = (p: number[], q: number[]): number[] => p.map((x, n) => x - q[n]);

/**
 * A sum of products, with a tolerance in roundings of the largest square. Its terms may underflow.
 */
function products(
  truth: () => Real,
  lanes: number[],
  roundings: number,
  type: FloatType,
  traits: Traits,
): Expectation {
  const square = largestOf(lanes) ** 2;
  if (!(square * roundings <= type.max)) return anything;
  // The table for double names FLT_EPSILON too.
  const epsilon = 2 ** (1 - Math.min(type.precision, TYPES.float.precision));
  const underflow = traits.flushes(type) ? type.minNormal : type.least;
  return absolute(truth(), roundings * Math.max(square * epsilon, underflow));
}

/** The length of a vector that has an infinity or a NaN. With both, C's `hypot` and the formula differ. */
function specialLength(p: number[]): Expectation {
  return p.some(Number.isNaN) && p.some((x) => Math.abs(x) === Infinity)
    ? anything
    : exactly(largestOf(p));
}

function distance(p: number[], q: number[], type: FloatType, limit: number): Expectation {
  const isFinite = [...p, ...q].every(Number.isFinite);
  if (!isFinite) return specialLength(differences(p, q).map(type.round));
  return ulps(lengthOf(p.map((x, n) => subtract(x, q[n]))), limit);
}

function normalized(p: number[], limit: number): Expectation[] {
  if (p.some(Number.isNaN)) return p.map(() => exactly(NaN));
  if (p.every((x) => x === 0)) return p.map(exactly);
  const finite = p.every(Number.isFinite)
    ? p
    : p.map((x) => Number.isFinite(x) ? 0 * x : Math.sign(x));
  const length = lengthOf(finite);
  return finite.map((x) => ulps(divide(x, length), limit));
}

/** The `fast_` functions sum plain squares, which must neither overflow nor be lost to underflow. */
function hasOrdinarySquares(p: number[]): boolean {
  const sum = p.reduce((total, x) => total + x * x, 0);
  return sum < TYPES.float.max / 2 && p.every((x) => x === 0 || x * x >= TYPES.float.minNormal);
}

const FAST_ZERO = "fast_normalize does not keep the sign of a zero, as its formula would";

const TABLE = expressionTable({
  dot: builtInRow({
    ...COMMON,
    signature: "T(T[], T[])",
    expected: (p, q, type, traits) =>
      products(() => sumOfProducts(p, q), [...p, ...q], 2 * p.length - 1, type, traits),
  }),
  cross: builtInRow({
    ...COMMON,
    signature: "T[](T[], T[])",
    widths: [3, 4],
    expected: (p, q, type, traits) =>
      p.map((_, lane) => {
        if (lane === 3) return anyZero;
        const next = (lane + 1) % 3;
        const last = (lane + 2) % 3;
        const truth = (): Real => sumOfProducts([p[next], -p[last]], [q[last], q[next]]);
        return products(truth, [...p.slice(0, 3), ...q.slice(0, 3)], 3, type, traits);
      }),
  }),
  length: builtInRow({
    ...COMMON,
    signature: "T(T[])",
    expected: (p, { name }) =>
      p.every(Number.isFinite) ? ulps(lengthOf(p), LENGTH[name](p.length)) : specialLength(p),
  }),
  distance: builtInRow({
    ...COMMON,
    signature: "T(T[], T[])",
    expected(p, q, type, traits): Expectation {
      const mayFlush = traits.flushes(type) &&
        differences(p, q).some((x) => x !== 0 && Math.abs(x) < type.minNormal);
      return mayFlush ? anything : distance(p, q, type, DISTANCE[type.name](p.length));
    },
  }),
  normalize: builtInRow({
    ...COMMON,
    signature: "T[](T[])",
    expected: (p, { name }) => normalized(p, NORMALIZE[name](p.length)),
  }),
  fast_length: builtInRow({
    ...FAST,
    signature: "T(T[])",
    expected: (p) => hasOrdinarySquares(p) ? ulps(lengthOf(p), 8191.5 + p.length) : anything,
  }),
  fast_distance: builtInRow({
    ...FAST,
    signature: "T(T[], T[])",
    expected: (p, q, type) =>
      hasOrdinarySquares(differences(p, q))
        ? distance(p, q, type, 8191.5 + 2 * p.length)
        : anything,
  }),
  fast_normalize: builtInRow({
    ...FAST,
    signature: "T[](T[])",
    expected(p): Expectation | Expectation[] {
      if (!hasOrdinarySquares(p)) return anything;
      // Its result need only be within some ulps of the formula's, and both zeros are.
      return normalized(p, 8192 + p.length).map((lane, n) =>
        p[n] === 0 ? recommended(lane, FAST_ZERO, anyZero) : lane
      );
    },
  }),
});

export const geometric: Suite = builtInSuite("geometric", [inBatches(TABLE, 4, {
  describe: (name) =>
    `The function ${name} is within its limit, also for zero, huge and infinite vectors.`,
  specification: openclC("geometric-functions"),
})]);
