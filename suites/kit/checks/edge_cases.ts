/** Which wrong values are only edge cases, and so have a lower impact. */
import type { EdgeCase } from "../../../runner/mod.ts";
import type { ScalarType, Value } from "../numbers/types.ts";

/** A float is extreme in the outer quarter of its exponent range: a `float` from about 2^96 and below 2^-95. */
const ORDINARY_EXPONENTS = 3 / 4;

/** Whether a value is infinite, subnormal, or near an end of its type's range. Zero is ordinary. */
export function isExtreme(type: ScalarType, value: Value): boolean {
  if (type.kind === "integer") {
    return BigInt(value) >= type.max - 1n || (type.min < 0n && BigInt(value) <= type.min + 1n);
  }
  const size = Math.abs(Number(value));
  return size > type.max ** ORDINARY_EXPONENTS ||
    (size > 0 && size < type.minNormal ** ORDINARY_EXPONENTS);
}

/** The edge case that a wrong value is, going by the right value, and by its error's share of the limit. */
export function classifyWrongValue(
  expected: unknown,
  actual: unknown,
  shareOfLimit: number = Infinity,
): EdgeCase | undefined {
  if (expected === 0 && actual === 0) return "sign-of-zero";
  if (Number.isNaN(expected)) return "nan";
  if (expected === Infinity || expected === -Infinity) return "extreme-input";
  return shareOfLimit < 2 ? "small-error" : undefined;
}

/** The edge case that any of some operands or results makes of a wrong value. */
export function classifyOperands(
  operands: readonly { type: ScalarType; value: Value }[],
): EdgeCase | undefined {
  if (operands.some(({ value }) => Number.isNaN(value))) return "nan";
  return operands.some(({ type, value }) => isExtreme(type, value)) ? "extreme-input" : undefined;
}
