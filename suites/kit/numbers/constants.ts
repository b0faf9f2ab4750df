/** Mathematical constants, worked out in integers. */
import { type Real, realOfInteger } from "./real.ts";

/** Bits after the point: enough to find the angle that the largest double stands for. */
export const FRACTION_BITS = 1344;

/** The inverse tangent (`sign` -1) or inverse hyperbolic tangent (+1) of `1 / n`, by its series. */
function inverseTangent(n: bigint, sign: bigint, bits: number): bigint {
  let sum = 0n;
  let power = (1n << BigInt(bits)) / n;
  for (let odd = 1n; power !== 0n; odd += 2n) {
    sum += power / odd;
    power = sign * power / (n * n);
  }
  return sum;
}

const PI_BITS = FRACTION_BITS + 32;
const pi = 16n * inverseTangent(5n, -1n, PI_BITS) - 4n * inverseTangent(239n, -1n, PI_BITS);
const ln2 = 2n * inverseTangent(3n, 1n, 128);

/** `2/π × 2^FRACTION_BITS`. */
export const TWO_OVER_PI: bigint = (2n << BigInt(FRACTION_BITS + PI_BITS)) / pi;
/** π. */
export const PI: Real = realOfInteger(pi, -PI_BITS);
/** The natural logarithm of 2. */
export const LN2: Real = realOfInteger(ln2, -128);
/** The natural logarithm of 10, which is 8 × 5/4. */
export const LN10: Real = realOfInteger(3n * ln2 + 2n * inverseTangent(9n, 1n, 128), -128);
