/** The places where each kind of function is hard, and seeded inputs where it is not constant. */
import type { Random } from "../../../runner/mod.ts";
import { FRACTION_BITS, TWO_OVER_PI } from "../../kit/numbers/constants.ts";
import {
  anyMagnitude,
  around,
  bothSigns,
  pick,
  range,
  times,
  uniform,
} from "../../kit/numbers/inputs.ts";
import { floorLog2, scaled } from "../../kit/numbers/real.ts";
import { type FloatType, lowestExponent, neighbour } from "../../kit/numbers/types.ts";

/** Tuples of arguments. They are rounded to their types later. */
export type Inputs = (type: FloatType, random: Random) => number[][];

const SEEDED = 1024;

const unary = (values: (type: FloatType, random: Random) => number[]): Inputs => (type, random) =>
  values(type, random).map((value) => [value]);

/** Evenly spread between two numbers, and of every magnitude from 1 down to where `x² ` vanishes. */
function spread(type: FloatType, random: Random, low: number, high: number): number[] {
  return [
    ...times(SEEDED, () => uniform(type, random, low, high)),
    ...times(SEEDED / 4, () => anyMagnitude(type, random, -type.precision, 0)),
  ];
}

/** A point, and values that approach it from both sides at every power-of-two distance below 1. */
function closingIn(type: FloatType, random: Random, point: number): number[] {
  const offsets = range(1, type.precision).map((bit) => scaled(1 + random.float(), -bit));
  return [...around(type, point), ...bothSigns(offsets).map((offset) => point + offset)];
}

/** A number of few bits, so that its sums and products are often ties. */
function fewBits(random: Random, bits: number, exponent: number = 0): number {
  const integer = Math.floor(2 ** (bits - 1) * (1 + random.float())) | 1;
  return pick(random, [1, -1]) * scaled(integer, exponent - bits + 1);
}

/** A binary exponent at which results are ordinary, overflow or underflow. */
function resultExponent(type: FloatType, random: Random): number {
  return pick(random, [
    random.integer(type.minExponent, type.maxExponent),
    random.integer(-8, 8),
    random.integer(type.maxExponent - 1, type.maxExponent + 1),
    random.integer(lowestExponent(type) - 2, type.minExponent),
  ]);
}

export const nearOne: Inputs = unary((type, random) => [
  ...bothSigns([0.5, Math.SQRT1_2, 1].flatMap((point) => closingIn(type, random, point))),
  ...spread(type, random, -1, 1),
  ...spread(type, random, -4, 20),
]);

export const logarithmic: Inputs = unary((type, random) => [
  ...[-1, Math.SQRT1_2, 1, Math.SQRT2].flatMap((point) => closingIn(type, random, point)),
  ...range(-30, 30).flatMap((power) => around(type, 10 ** power, 1)),
  ...range(2, 40).flatMap((root) => [root ** 2, root ** 3]),
  ...spread(type, random, -1, 4),
]);

/** For a function that grows or falls like `base^x`. */
export const exponential = (base: number): Inputs =>
  unary((type, random) => {
    const { minExponent, maxExponent, precision } = type;
    const argument = (power: number): number => power / Math.log2(base);
    const lowest = lowestExponent(type);
    const edges = [maxExponent + 2, maxExponent + 1, minExponent, lowest, lowest - 1, precision];
    return [
      ...bothSigns(edges.flatMap((power) => around(type, argument(power), 4))),
      ...range(-40, 40).flatMap((half) => around(type, argument(half / 2), 1)),
      ...spread(type, random, argument(lowest - 2), argument(maxExponent + 3)),
      ...spread(type, random, -20, 20),
    ];
  });

/** The multiple of `2^exponent` in a type that is nearest to a multiple of π/2, by continued fraction. */
function nearestToRightAngles(type: FloatType, exponent: number): number {
  let divisor = 1n << 160n;
  let rest = BigInt.asUintN(160, TWO_OVER_PI >> BigInt(FRACTION_BITS - 160 - exponent));
  let previous = 0n;
  let denominator = 1n;
  while (true) {
    const next = divisor / rest * denominator + previous;
    if (next >> BigInt(type.precision)) return scaled(Number(denominator), exponent);
    previous = denominator;
    denominator = next;
    const remainder = divisor % rest;
    divisor = rest;
    rest = remainder;
  }
}

export const radians: Inputs = unary((type, random) => [
  ...range(2 - type.precision, type.maxExponent - type.precision + 1)
    .map((exponent) => pick(random, [1, -1]) * nearestToRightAngles(type, exponent)),
  ...range(-32, 32).flatMap((eighths) => around(type, eighths * Math.PI / 4, 1)),
  ...spread(type, random, -7, 7),
  ...times(SEEDED / 2, () => anyMagnitude(type, random, 2, 40)),
]);

/** Whole numbers, halves and quarters, up to where the type has no more of them. */
export const nearWholeNumbers: Inputs = unary((type, random) => [
  ...[...range(0, 4), ...range(3, type.precision + 1).flatMap((bit) => [2 ** bit, 2 ** bit - 1])]
    .flatMap((whole) => bothSigns([whole, whole + 0.25, whole + 0.5]))
    .flatMap((value) => around(type, value, 1)),
  ...spread(type, random, -4, 4),
  ...times(SEEDED / 4, () => anyMagnitude(type, random, 2, type.precision)),
]);

export const gaussian: Inputs = unary((type, random) => [
  ...spread(type, random, -6, 6),
  ...spread(type, random, 0, Math.sqrt(-Math.log(type.least)) + 1),
]);

export const gamma: Inputs = unary((type, random) => {
  // The function has overflowed or underflowed by then.
  const reach = { half: 16, float: 44 }[type.name] ?? 186;
  return [
    ...range(-reach, reach).flatMap((whole) => around(type, whole, 1)),
    ...[-2, -1, 1, 2].flatMap((point) => closingIn(type, random, point)),
    ...spread(type, random, -reach, reach),
    ...spread(type, random, -8, 8),
  ];
});

/** Of similar size, nearly equal, or with the second at half an ulp of the first. */
export const similarPairs: Inputs = (type, random) =>
  times(SEEDED / 2, () => {
    const exponent = Math.min(resultExponent(type, random), type.maxExponent);
    const x = anyMagnitude(type, random, exponent, exponent);
    return [
      [x, anyMagnitude(type, random, exponent - 2, exponent + 2)],
      [anyMagnitude(type, random, exponent - type.precision - 2, exponent), x],
      [x, pick(random, [1, -1]) * neighbour(type, x, random.integer(-2, 2))],
      [x, fewBits(random, 2, exponent - type.precision + random.integer(0, 1))],
    ];
  }).flat();

/**
 * Pairs whose products (`direction` 1) or quotients (-1) are ties, or at the edges of the range.
 */
export const factors = (direction: 1 | -1): Inputs => (type, random) =>
  times(SEEDED, () => {
    const result = resultExponent(type, random);
    const first = Math.round(result / 2) + random.integer(-4, 4);
    const second = direction * (result - first);
    const bits = Math.ceil(type.precision / 2);
    return [
      [anyMagnitude(type, random, first, first), anyMagnitude(type, random, second, second)],
      [fewBits(random, bits, first), fewBits(random, pick(random, [1, bits, bits + 1]), second)],
    ];
  }).flat();

/**
 * Triples for fma, in which the addend cancels the product, breaks its rounding tie, or has the
 * same size.
 */
export const productsAndTerms: Inputs = (type, random) =>
  factors(1)(type, random).map(([x, y]) => {
    const product = type.round(x * y);
    const size = floorLog2(product || type.least);
    return [
      x,
      y,
      pick(random, [
        -neighbour(type, product, random.integer(-1, 1)),
        anyMagnitude(type, random, size - 3 * type.precision, size - type.precision),
        anyMagnitude(type, random, size - 2, size + type.precision),
      ]),
    ];
  });

/** Pairs whose quotients are integers, half-integers, or neither. */
export const dividends: Inputs = (type, random) =>
  times(SEEDED / 2, () => {
    const exponent = resultExponent(type, random) - 2;
    const short = fewBits(random, 3, exponent);
    const long = anyMagnitude(type, random, exponent, exponent);
    return [
      [short * random.integer(-300, 300) / 2, short],
      [long * random.integer(-300, 300) / 2, long],
      [long * anyMagnitude(type, random, -2, 40), long],
    ];
  }).flat();

/** Bases, many of them near 1, with exponents that keep the power in range or just out of it. */
export const powers: Inputs = (type, random) =>
  times(SEEDED, () => {
    const base = Math.abs(pick(random, [
      anyMagnitude(type, random),
      anyMagnitude(type, random, -3, 3),
      type.round(1 + anyMagnitude(type, random, 2 - type.precision, -2)),
    ]));
    const power = (resultExponent(type, random) + random.float()) / (Math.log2(base) || 1);
    return [[base, power], [pick(random, [base, -base]), Math.round(power)]];
  }).flat();

export const wholePowers: Inputs = (type, random) =>
  powers(type, random).map(([base, power]) => [base, Math.round(power) | 0]);

export const roots: Inputs = (type, random) =>
  times(SEEDED, () => {
    const degree = random.integer(-12, 12);
    return [[anyMagnitude(type, random), degree], [random.integer(-9, 9) ** degree, degree]];
  }).flat();

export const scalings: Inputs = (type, random) =>
  times(2 * SEEDED, () => {
    const exponent = random.integer(lowestExponent(type), type.maxExponent);
    const x = pick(random, [
      anyMagnitude(type, random, exponent, exponent),
      fewBits(random, random.integer(1, 8), exponent),
    ]);
    return [x, resultExponent(type, random) - exponent];
  });
