/** What the reference functions share. */
import { divide, negate } from "../../../kit/numbers/arithmetic.ts";
import { type Real, real } from "../../../kit/numbers/real.ts";
import { isNegative } from "../../../kit/numbers/types.ts";

/**
 * A function's true result, to at least 80 bits. A plain number is a result that the specification
 * prescribes, such as `cos(0)`, and that must therefore be exact.
 */
export type Truth = number | Real;

/** A function of one to three arguments. */
export type Reference = (x: number, ...others: number[]) => Truth;

/** `1 / n!`, from n = 0. */
export const INVERSE_FACTORIALS: Real[] = [real(1)];
for (let n = 1; n < 26; n++) INVERSE_FACTORIALS.push(divide(INVERSE_FACTORIALS[n - 1], n));

/** A result, or its negative. */
export function withSign(negative: boolean, truth: Truth): Truth {
  if (!negative) return truth;
  return typeof truth === "number" ? -truth : negate(truth);
}

/** An odd function, from its limit at infinity and its values for positive arguments. */
export function odd(atInfinity: Truth, positive: (x: number) => Truth): Reference {
  return (x) => {
    if (x === 0 || Number.isNaN(x)) return x;
    return withSign(isNegative(x), Number.isFinite(x) ? positive(Math.abs(x)) : atInfinity);
  };
}
