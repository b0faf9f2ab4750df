/** What a result may be. The rules for NaN, signed zero, ulps and flushing to zero are all here. */
import { formatHexFloat } from "../../../runner/mod.ts";
import {
  absoluteError,
  approximate,
  asReal,
  errorInUlps,
  type Real,
  realFloorLog2,
  type Rounding,
  roundTo,
} from "./real.ts";
import {
  type FloatType,
  fromBits,
  isSubnormal,
  neighbour,
  ordinalInType,
  type ScalarType,
  toBits,
  type Value,
  valueAt,
} from "./types.ts";

/** The results that are right for one input. Make one with {@linkcode exactly} and its like. */
export type Expectation =
  | { readonly rule: "exactly"; readonly value: Value }
  | { readonly rule: "rounded"; readonly value: Real; readonly rounding: Rounding }
  | { readonly rule: "ulp" | "absolute"; readonly value: Real; readonly limit: number }
  | {
    readonly rule: "oneOf";
    readonly options: readonly Expectation[];
    /** The specification recommends the first option. Any other result draws this warning. */
    readonly warning?: string;
  }
  | { readonly rule: "anything" };

/** This value and no other. The sign of a zero counts, and any NaN will do for a NaN. */
export function exactly(value: Value): Expectation {
  return { rule: "exactly", value };
}

const isSpecial = (value: number | Real): boolean =>
  typeof value === "number" && (value === 0 || !Number.isFinite(value));

/** The correctly rounded result. */
export function rounded(value: number | Real, rounding: Rounding = "rte"): Expectation {
  if (isSpecial(value)) return exactly(value as number);
  return { rule: "rounded", value: asReal(value), rounding };
}

/** Within a given number of ulps of the unrounded result. A zero, an infinity or a NaN is expected exactly. */
export function ulps(value: number | Real, limit: number): Expectation {
  return isSpecial(value) ? exactly(value as number) : { rule: "ulp", value: asReal(value), limit };
}

/** Within a distance of the unrounded result. An infinity or a NaN is expected exactly. */
export function absolute(value: number | Real, limit: number): Expectation {
  if (value !== 0 && isSpecial(value)) return exactly(value as number);
  return { rule: "absolute", value: asReal(value), limit };
}

/** Whatever one of the options allows. */
export function oneOf(...options: Expectation[]): Expectation {
  return { rule: "oneOf", options };
}

/** For a result that the specification leaves open. */
export const anything: Expectation = { rule: "anything" };

/** For a result that a device "should" give. Whatever else is `allowed` draws the warning. */
export function recommended(
  result: Expectation,
  warning: string,
  allowed: Expectation = anything,
): Expectation {
  return { rule: "oneOf", options: [result, allowed], warning };
}

/** A zero of either sign. */
export const anyZero: Expectation = oneOf(exactly(0), exactly(-0));

/**
 * How far a result is from the unrounded one: in ulps, unless the rule is `absolute`. It is infinite
 * where there is no such distance, as for an integer or a NaN.
 */
export function measureError(expectation: Expectation, type: ScalarType, actual: Value): number {
  if (type.kind === "integer" || expectation.rule === "anything") return Infinity;
  if (expectation.rule === "oneOf") return measureError(expectation.options[0], type, actual);
  if (expectation.rule === "absolute") return absoluteError(Number(actual), expectation.value);
  const value = expectation.value as number | Real;
  if (typeof value === "number" && !Number.isFinite(value)) return Infinity;
  return errorInUlps(type, Number(actual), asReal(value));
}

/** The unit of {@linkcode measureError}. */
export function errorUnit(expectation: Expectation): "ulp" | "absolute" {
  if (expectation.rule === "oneOf") return errorUnit(expectation.options[0]);
  return expectation.rule === "absolute" ? "absolute" : "ulp";
}

/** The largest error that is allowed, in the unit of {@linkcode measureError}. */
export function errorLimit(expectation: Expectation): number {
  if (expectation.rule === "oneOf") return errorLimit(expectation.options[0]);
  if (expectation.rule === "rounded") return expectation.rounding === "rte" ? 0.5 : 1;
  return "limit" in expectation ? expectation.limit : 0;
}

/** Whether a result is right. */
export function allows(expectation: Expectation, type: ScalarType, actual: Value): boolean {
  switch (expectation.rule) {
    case "exactly":
      return Object.is(actual, expectation.value);
    case "rounded":
      return Object.is(actual, roundTo(type as FloatType, expectation.value, expectation.rounding));
    case "oneOf":
      return expectation.options.some((option) => allows(option, type, actual));
    case "anything":
      return true;
    default:
      return measureError(expectation, type, actual) <= expectation.limit;
  }
}

/** Whether a conforming result may be subnormal before it is rounded, and so be flushed to zero. */
export function mayBeSubnormal(expectation: Expectation, type: FloatType): boolean {
  if (expectation.rule === "anything") return false;
  if (expectation.rule === "exactly") return isSubnormal(type, Number(expectation.value));
  if (expectation.rule === "oneOf") {
    return expectation.options.some((option) => mayBeSubnormal(option, type));
  }
  if (realFloorLog2(expectation.value) < type.minExponent) return true;
  const largest = Math.sign(expectation.value.high) * neighbour(type, type.minNormal, -1);
  return expectation.rule !== "rounded" && allows(expectation, type, largest);
}

/** The best result, which need not be the only one. */
export function bestResult(expectation: Expectation, type: ScalarType): Value {
  if (expectation.rule === "exactly") return expectation.value;
  if (expectation.rule === "oneOf") return bestResult(expectation.options[0], type);
  if (expectation.rule === "anything") return type.max;
  const rounding = expectation.rule === "rounded" ? expectation.rounding : "rte";
  return roundTo(type as FloatType, expectation.value, rounding);
}

/** The last value that a tolerance allows, going up (1) or down (-1) from the best result. */
export function lastAllowed(expectation: Expectation, type: FloatType, direction: 1 | -1): number {
  let inside = ordinalInType(type, bestResult(expectation, type) as number);
  let outside = ordinalInType(type, direction * Infinity) + BigInt(direction);
  while ((outside - inside) * BigInt(direction) > 1n) {
    const middle = (inside + outside) / 2n;
    if (allows(expectation, type, valueAt(type, middle))) inside = middle;
    else outside = middle;
  }
  return valueAt(type, inside);
}

/** A wrong result that is next to the right ones, above (1) or below (-1) them, if there is one. */
export function nearMiss(
  expectation: Expectation,
  type: ScalarType,
  direction: 1 | -1,
): Value | undefined {
  const best = bestResult(expectation, type);
  let miss: Value;
  if (type.kind === "integer") miss = type.wrap(BigInt(best) + BigInt(direction));
  else if (Number.isNaN(best)) miss = 1;
  else {
    const last = "limit" in expectation ? lastAllowed(expectation, type, direction) : Number(best);
    miss = neighbour(type, last, direction);
  }
  return allows(expectation, type, miss) ? undefined : miss;
}

/** The bit patterns of the right results, as inclusive ranges. */
export function allowedBits(expectation: Expectation, type: ScalarType): [bigint, bigint][] {
  const sign = 1n << BigInt(type.bits - 1);
  if (expectation.rule === "anything") return [[0n, 2n * sign - 1n]];
  if (expectation.rule === "oneOf") {
    return expectation.options.flatMap((option) => allowedBits(option, type));
  }
  const best = bestResult(expectation, type);
  if (Number.isNaN(best)) {
    return [0n, sign].map((base) => [base + toBits(type, Infinity) + 1n, base + sign - 1n]);
  }
  if (!("limit" in expectation)) return [[toBits(type, best), toBits(type, best)]];
  const low = toBits(type, lastAllowed(expectation, type as FloatType, -1));
  const high = toBits(type, lastAllowed(expectation, type as FloatType, 1));
  if (low < sign) return [[low, high]];
  return high >= sign ? [[high, low]] : [[0n, high], [sign, low]];
}

/** The right results as inclusive ranges of values. A NaN stands for any, and a half is given by its bits. */
export function allowedRanges(expectation: Expectation, type: ScalarType): [Value, Value][] {
  return allowedBits(expectation, type).map((bits) => {
    if (type.name === "half") return bits;
    const [from, to] = bits.map((each) => fromBits(type, each));
    return from > to ? [to, from] : [from, to];
  });
}

/** A value in hexadecimal and in decimal. */
export function describeValue(type: ScalarType, value: Value): string {
  if (type.kind === "integer") {
    return `0x${toBits(type, value).toString(16).padStart(2 * type.bytes, "0")} (${value})`;
  }
  const number = Number(value);
  if (!Number.isFinite(number)) return String(number);
  const decimal = type.bytes === 8 ? number : Number(number.toPrecision(9));
  return `${formatHexFloat(number)} (${Object.is(number, -0) ? "-0" : decimal})`;
}

/** The right results, and the rule that makes them so. */
export function describeExpectation(expectation: Expectation, type: ScalarType): string {
  if (expectation.rule === "anything") return "anything";
  if (expectation.rule === "oneOf") {
    return expectation.options.map((option) => describeExpectation(option, type)).join(" or ");
  }
  const best = describeValue(type, bestResult(expectation, type));
  if (expectation.rule === "exactly") return best;
  if (expectation.rule === "rounded") return `${best}, correctly rounded (${expectation.rounding})`;
  const limit = Number(expectation.limit.toPrecision(5));
  const unit = expectation.rule === "ulp" ? " ulp" : "";
  const truth = approximate(expectation.value);
  const centre = Number.isFinite(truth) ? truth : "the true result";
  return `${best}, or within ${limit}${unit} of ${centre}`;
}
