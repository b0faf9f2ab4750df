/** OpenCL C, "Common Functions". */
import type { Suite } from "../../runner/mod.ts";
import { builtInSuite } from "../kit/built_in.ts";
import {
  type BuiltInRow,
  builtInRow,
  expressionTable,
  inBatches,
  withScalars,
} from "../kit/expression/mod.ts";
import {
  absolute,
  anything,
  anyZero,
  exactly,
  type Expectation,
  ulps,
} from "../kit/numbers/accuracy.ts";
import { divide, multiply } from "../kit/numbers/arithmetic.ts";
import { PI } from "../kit/numbers/constants.ts";
import { floatScreen, realInC } from "../kit/numbers/float_screens.ts";
import { anyMagnitude, times, uniform } from "../kit/numbers/inputs.ts";
import type { Real } from "../kit/numbers/real.ts";
import type { Traits } from "../kit/numbers/traits.ts";
import { FLOATS, type FloatType, TYPES } from "../kit/numbers/types.ts";
import { openclC } from "../kit/specification.ts";

/** Zeros of either sign are 0 ulp apart, and no rule tells these functions which to choose. */
const chosen = (value: number): Expectation => value === 0 ? anyZero : exactly(value);

/** Like `Math.max` or `Math.min`, but passing over a NaN. */
const skippingNaN = (choose: typeof Math.max, a: number, b: number): number =>
  Number.isNaN(a) ? b : Number.isNaN(b) ? a : choose(a, b);

function extreme(choose: typeof Math.max): BuiltInRow[] {
  const main = builtInRow({
    signature: "T(T, T)",
    types: FLOATS,
    expected: (a, b) => Number.isFinite(a) && Number.isFinite(b) ? chosen(choose(a, b)) : anything,
  });
  return withScalars(main, "T(T, scalar T)");
}

function scaling(factor: Real): BuiltInRow {
  return builtInRow({
    signature: "T(T)",
    types: FLOATS,
    expected: (a) => Number.isFinite(a) ? ulps(multiply(a, factor), 2) : exactly(a),
    screen: (type, traits) =>
      floatScreen(type, traits.flushes(type), {
        share: `within(r, multiply(real_of(a), (real)${realInC(factor)}), 2)`,
        approximate: true,
      }),
  });
}

/** Only `float` in the full profile has a limit for `mix` and `smoothstep`. */
const hasLimit = (type: FloatType, { embedded }: Traits): boolean =>
  type === TYPES.float && !embedded;

/** For larger operands, the formula of `mix` cannot meet its own absolute limit. */
const LARGEST_MIXED = 1024;

const mix = builtInRow({
  signature: "T(T, T, T)",
  types: FLOATS,
  inputs: (type, random) =>
    times(
      1536,
      () => [...times(2, () => anyMagnitude(type, random, -4, 9)), uniform(type, random, 0, 1)],
    ),
  expected(x, y, share, type, traits): Expectation {
    const isJudged = share >= 0 && share <= 1 &&
      Math.max(Math.abs(x), Math.abs(y)) <= LARGEST_MIXED;
    return isJudged && hasLimit(type, traits) ? absolute(x + (y - x) * share, 1e-3) : anything;
  },
});

const smoothstep = builtInRow({
  signature: "T(T, T, T)",
  types: FLOATS,
  inputs: (type, random) =>
    times(1536, () => {
      const low = anyMagnitude(type, random, -8, 8);
      const span = Math.abs(anyMagnitude(type, random, -4, 8));
      return [low, low + span, low + span * uniform(type, random, -0.2, 1.2)];
    }),
  expected(low, high, x, type, traits): Expectation {
    // The formula's differences must neither overflow nor be flushed.
    const isJudged = Math.max(...[low, high, x].map(Math.abs)) < 2 ** 125 && high - low > 2 ** -100;
    const t = Math.min(Math.max((x - low) / (high - low), 0), 1);
    return isJudged && hasLimit(type, traits) ? absolute(t * t * (3 - 2 * t), 1e-5) : anything;
  },
});

const TABLE = expressionTable({
  clamp: withScalars(
    builtInRow({
      signature: "T(T, T, T)",
      types: FLOATS,
      expected: (x, low, high) =>
        low > high ? anything : chosen(skippingNaN(Math.min, skippingNaN(Math.max, x, low), high)),
    }),
    "T(T, scalar T, scalar T)",
  ),
  degrees: scaling(divide(180, PI)),
  radians: scaling(divide(PI, 180)),
  max: extreme(Math.max),
  min: extreme(Math.min),
  mix: withScalars(mix, "T(T, T, scalar T)"),
  sign: builtInRow({
    signature: "T(T)",
    types: FLOATS,
    expected: (a) => Number.isNaN(a) ? anyZero : exactly(Math.sign(a)),
    screen: (type, traits) =>
      floatScreen(type, traits.flushes(type), {
        share: "isnan(a) ? r != 0 : exact(r, a > 0 ? 1 : a < 0 ? -1 : a)",
      }),
  }),
  smoothstep: withScalars(smoothstep, "T(scalar T, scalar T, T)"),
  step: withScalars(
    builtInRow({
      signature: "T(T, T)",
      types: FLOATS,
      expected: (edge, x) => exactly(x < edge ? 0 : 1),
    }),
    "T(scalar T, T)",
  ),
});

export const common: Suite = builtInSuite("common", [inBatches(TABLE, 9, {
  describe: (name) => `The function ${name} is within its limit for each floating-point type.`,
  specification: openclC("common-functions"),
})]);
