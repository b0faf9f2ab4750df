/** The functions that take a number apart, round it to a whole one, or choose between two. */
import type { Screen } from "../../kit/expression/mod.ts";
import {
  anything,
  anyZero,
  bestResult,
  exactly,
  type Expectation,
  oneOf,
  rounded,
} from "../../kit/numbers/accuracy.ts";
import { floatScreen } from "../../kit/numbers/float_screens.ts";
import { type FloatType, integerType, neighbour, toBits, TYPES } from "../../kit/numbers/types.ts";
import type { MathFunction, MathTable } from "./function.ts";
import * as inputs from "./inputs.ts";
import { correctlyRounded, roundedOn, roundedScreen } from "./operators.ts";
import * as reference from "./reference/exact.ts";
import { EXACT_IN_C } from "./reference/on_device.ts";
import { prescribedLgamma, signOfGamma } from "./reference/special.ts";

function screen(share: string | ((type: FloatType) => string)): MathFunction["screen"] {
  return (type, traits): Screen =>
    floatScreen(type, traits.flushes(type), {
      share: typeof share === "string" ? share : share(type),
      definitions: EXACT_IN_C,
    });
}

const whole = (value: number): Expectation => exactly(BigInt(value));

function unary(compute: (x: number) => number, truth: string): MathFunction {
  return {
    signature: "T(T)",
    inputs: inputs.nearWholeNumbers,
    expected: ([x]) => exactly(compute(x)),
    screen: screen(`exact(r, ${truth})`),
  };
}

/**
 * `fmax` (`direction` 1) or `fmin` (-1), after `size` has failed to decide. C leaves open which of two
 * zeros is the larger.
 */
function extreme(direction: 1 | -1, size: "" | "magnitude"): MathFunction {
  const isBeyond = (x: number, y: number): boolean => direction * x > direction * y;
  const beyond = direction > 0 ? ">" : "<";
  const isFirst = `${size}(a) ${beyond} ${size}(b) || (${size}(a) == ${size}(b) && a ${beyond} b)`;
  return {
    signature: "T(T, T)",
    scalarForm: size ? undefined : "T(T, scalar T)",
    inputs: inputs.similarPairs,
    expected([x, y]): Expectation {
      if (x === 0 && y === 0 && !Object.is(x, y)) return anyZero;
      const bySize = size && Math.abs(x) !== Math.abs(y);
      const isFirst = bySize ? isBeyond(Math.abs(x), Math.abs(y)) : isBeyond(x, y);
      return exactly(isFirst || Number.isNaN(y) ? x : y);
    },
    screen: screen(`exact(r, ${isFirst} || isnan(b) ? a : b)`),
  };
}

const belowOne = (type: FloatType): number => neighbour(type, 1, -1);

/** The exponent's bits and the first of the fraction, which together make a quiet NaN. */
const quietBits = (type: FloatType): bigint =>
  toBits(type, Infinity) | 1n << BigInt(type.precision - 2);

function lgamma(x: number): Expectation {
  const prescribed = prescribedLgamma(x);
  return prescribed === undefined ? anything : exactly(prescribed);
}

const IS_POLE = "a <= 0 && fraction(a) == 0";
const LGAMMA_SHARE = `(!isfinite(a) ? exact(r, magnitude(a)) : ${IS_POLE} ? exact(r, INFINITY) :
      a == 1 || a == 2 ? exact(r, 0) : 0)`;

const { int } = TYPES;

export const EXACT: MathTable = {
  ceil: unary(Math.ceil, "true_ceil(a)"),
  floor: unary(Math.floor, "true_floor(a)"),
  rint: unary(reference.rint, "true_rint(a)"),
  round: unary(reference.round, "true_round(a)"),
  trunc: unary(Math.trunc, "true_trunc(a)"),
  fabs: unary(Math.abs, "magnitude(a)"),
  logb: unary(reference.logb, "true_logb(a)"),
  copysign: {
    signature: "T(T, T)",
    // The sign of a NaN is lost on its way to the device.
    expected: ([x, y]) =>
      Number.isNaN(y) ? oneOf(exactly(x), exactly(-x)) : exactly(reference.copysign(x, y)),
    screen: screen("exact(r, with_sign(a, b))"),
  },
  fmax: extreme(1, ""),
  fmin: extreme(-1, ""),
  maxmag: extreme(1, "magnitude"),
  minmag: extreme(-1, "magnitude"),
  fdim: correctlyRounded(
    { signature: "T(T, T)", reference: reference.fdim, inputs: inputs.similarPairs },
    "a <= b ? real_of(0) : subtract(real_of(a), real_of(b))",
  ),
  fmod: {
    signature: "T(T, T)",
    inputs: inputs.dividends,
    expected: ([x, y]) => exactly(x % y),
    screen: screen("remainder_share(r, a, b, false, INT_MIN)"),
  },
  remainder: {
    signature: "T(T, T)",
    inputs: inputs.dividends,
    expected: ([x, y]) => exactly(reference.remquo(x, y).remainder),
    screen: screen("remainder_share(r, a, b, true, INT_MIN)"),
  },
  remquo: {
    signature: "T(T, T, *int)",
    // Only the last seven bits of the quotient are specified.
    code: "(r = remquo(a, b, s), *s %= 128, r)",
    inputs: inputs.dividends,
    expected([x, y]): Expectation[] {
      const { remainder, quotient } = reference.remquo(x, y);
      return [exactly(remainder), whole(quotient)];
    },
    screen: screen("remainder_share(r, a, b, true, s)"),
  },
  fract: {
    signature: "T(T, *T)",
    inputs: inputs.nearWholeNumbers,
    expected([x], type, traits): Expectation[] {
      const fraction = roundedOn(reference.fract(x), type, traits);
      const isOne = bestResult(fraction, type) === 1;
      return [isOne ? exactly(belowOne(type)) : fraction, exactly(Math.floor(x))];
    },
    screen: (type, traits) =>
      roundedScreen(
        `exact(s, true_floor(a)) + (a == 0 || !isfinite(a) ? exact(r, fraction(a)) :
      a < 0 && a >= ${belowOne(type) - 1} ? exact(r, ${belowOne(type)}) :
      nearest(r, plus(real_of(a), -true_floor(a))))`,
        EXACT_IN_C,
      )!(type, traits),
  },
  modf: {
    signature: "T(T, *T)",
    inputs: inputs.nearWholeNumbers,
    expected: ([x]) => [exactly(reference.fraction(x)), exactly(Math.trunc(x))],
    screen: screen("exact(r, fraction(a)) + exact(s, true_trunc(a))"),
  },
  frexp: {
    signature: "T(T, *int)",
    expected([x]): Expectation[] {
      const { mantissa, exponent } = reference.frexp(x);
      return [exactly(mantissa), whole(exponent)];
    },
    screen: screen(
      "is_ordinary(a) ? exact(r, real_of(a).high / 2) + (s != true_logb(a) + 1) : exact(r, a) + (s != 0)",
    ),
  },
  ilogb: {
    signature: "int(T)",
    expected([x]): Expectation {
      if (x === 0) return oneOf(exactly(int.min), exactly(-int.max));
      if (Number.isNaN(x)) return oneOf(exactly(int.max), exactly(int.min));
      return Number.isFinite(x) ? whole(reference.logb(x)) : exactly(int.max);
    },
    screen: screen(
      "r != (a == 0 ? FP_ILOGB0 : isnan(a) ? FP_ILOGBNAN : isinf(a) ? INT_MAX : true_logb(a))",
    ),
  },
  ldexp: {
    signature: "T(T, int)",
    scalarForm: "T(T, scalar int)",
    inputs: inputs.scalings,
    expected: ([x, power]) => rounded(reference.ldexp(x, power)),
    screen: roundedScreen("nearest(r, shift(real_of(a), clamp(b, -3000, 3000)))"),
  },
  nan: {
    signature: "U(U)",
    edgeCase: "nan",
    code: ({ type, vector }) => {
      const { name } = integerType(type.bytes, false);
      return `as_${vector(name)}(nan(a)) & (${name})0x${quietBits(type).toString(16)}`;
    },
    expected: (_, type) => exactly(quietBits(type)),
    screen: (type) => ({ share: `r != ${quietBits(type)}UL` }),
  },
  nextafter: {
    signature: "T(T, T)",
    inputs: inputs.similarPairs,
    expected([x, y], type, traits): Expectation {
      const next = reference.nextafter(type, x, y);
      const maySkip = traits.flushes(type) && x === 0 && Math.abs(next) === type.least;
      return maySkip ? oneOf(exactly(next), exactly(Math.sign(y) * type.minNormal)) : exactly(next);
    },
    screen: screen(({ name, bytes }) =>
      `exact(r, a == b || isnan(b) ? b : isnan(a) ? a : a == 0 ? with_sign(as_${name}((${
        integerType(bytes, false).name
      })1), b) :
      as_${name}((${integerType(bytes, false).name})(a_bits + (a < b == a > 0 ? 1 : -1))))`
    ),
  },
  lgamma: {
    signature: "T(T)",
    inputs: inputs.gamma,
    expected: ([x]) => lgamma(x),
    screen: screen(LGAMMA_SHARE),
  },
  lgamma_r: {
    signature: "T(T, *int)",
    inputs: inputs.gamma,
    expected: ([x]) => [lgamma(x), Number.isFinite(x) ? whole(signOfGamma(x)) : anything],
    screen: screen(
      `${LGAMMA_SHARE} +
      (isfinite(a) && s != (${IS_POLE} ? 0 : a > 0 || fraction(true_floor(a) / 2) == 0 ? 1 : -1))`,
    ),
  },
};
