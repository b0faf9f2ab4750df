/** The inputs at which a conversion is hard. */
import type { Random } from "../../../runner/mod.ts";
import {
  anyMagnitude,
  around,
  bothSigns,
  edgeValues,
  pick,
  randomBits,
  range,
  times,
} from "../../kit/numbers/inputs.ts";
import { real, ulpSize } from "../../kit/numbers/real.ts";
import {
  type FloatType,
  type IntegerType,
  lowestExponent,
  type ScalarType,
  type Value,
} from "../../kit/numbers/types.ts";

const beside = (value: bigint): bigint[] => [value - 1n, value, value + 1n];

function floatToInteger(to: IntegerType, from: FloatType, random: Random): number[] {
  const limits = [to.min, to.max].map(Number);
  const wholes = range(0, Math.min(to.bits, from.precision)).flatMap((
    bit,
  ) => [2 ** bit - 1, 2 ** bit]);
  return [
    ...limits.flatMap((limit) => [-1, -0.5, 0, 0.5, 1].flatMap((by) => around(from, limit + by))),
    ...bothSigns(wholes.flatMap((whole) => around(from, whole + 0.5, 1))),
    ...times(128, () => anyMagnitude(from, random, -2, to.bits)),
  ];
}

/** At each size, the ties after an even, an odd and the last value, and the integers beside them. */
function integerToFloat(to: FloatType, from: IntegerType, random: Random): bigint[] {
  const top = 1n << BigInt(to.precision - 1);
  return range(1, Math.max(1, from.bits - to.precision)).flatMap((dropped) => {
    const kept = top | randomBits(random) % top;
    return [kept & ~1n, kept | 1n, 2n * top - 1n]
      .flatMap((each) => beside((2n * each + 1n) << BigInt(dropped - 1)))
      .map((value) => from.signed ? pick(random, [value, -value]) : value);
  });
}

/** Values of the narrower type, the ties after them, and the neighbours of both. */
function floatToFloat(to: FloatType, from: FloatType, random: Random): number[] {
  const values = [
    ...(edgeValues(to) as number[]).filter(Number.isFinite),
    ...times(48, () => anyMagnitude(to, random)),
    ...times(16, () => anyMagnitude(to, random, lowestExponent(to), to.minExponent)),
  ];
  return values.flatMap((value) => {
    const half = ulpSize(to, real(value)) / 2;
    return [value - half, value, value + half, value + 2 * half].flatMap((each) =>
      around(from, each, 1)
    );
  });
}

/** The boundaries of the new type and every kind of tie, with neighbours, so that double rounding shows. */
export function boundariesAndTies(to: ScalarType, from: ScalarType, random: Random): Value[] {
  if (from.kind === "float") {
    return to.kind === "float" ? floatToFloat(to, from, random) : floatToInteger(to, from, random);
  }
  return to.kind === "float" ? integerToFloat(to, from, random) : [to.min, to.max].flatMap(beside);
}
