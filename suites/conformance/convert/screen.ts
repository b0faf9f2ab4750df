/** The screen of a conversion. It works in integers alone, so it uses none of what it checks. */
import type { Screen } from "../../kit/expression/mod.ts";
import { type Rounding, ROUNDINGS } from "../../kit/numbers/real.ts";
import type { Traits } from "../../kit/numbers/traits.ts";
import {
  type FloatType,
  type IntegerType,
  lowestExponent,
  type ScalarType,
  toBits,
} from "../../kit/numbers/types.ts";

const ROUNDING = `
  enum { ${ROUNDINGS.join(", ")} };
  #define MODE (form / 2)
  #define SATURATES (form % 2)
  #define IS_OUTWARD (MODE == (negative ? rtn : rtp))

  // A magnitude without its last this many bits.
  static ulong rounded(ulong magnitude, int dropped, bool negative, uint form) {
    if (dropped <= 0) return magnitude << -dropped;
    ulong whole = dropped < 64 ? magnitude >> dropped : 0;
    ulong rest = dropped <= 64 ? magnitude << (64 - dropped) : magnitude != 0;
    return whole + (MODE == rte ? (rest | whole & 1) > 1UL << 63 : IS_OUTWARD && rest != 0);
  }`;

/** Statements that take the input apart. It is `magnitude × 2^exponent`. */
function takenApart(from: ScalarType): string {
  if (from.kind === "integer") {
    return `bool negative = a < 0, is_nan = false, is_infinite = false;
    ulong magnitude = negative ? -(ulong)a : a;
    int exponent = 0;`;
  }
  const fractionBits = from.precision - 1;
  return `bool negative = a_bits >> ${from.bits - 1};
    ulong size = a_bits & ${(1n << BigInt(from.bits - 1)) - 1n}UL;
    bool is_nan = size > ${toBits(from, Infinity)}UL, is_infinite = size == ${
    toBits(from, Infinity)
  }UL;
    int steps = max((int)(size >> ${fractionBits}) - 1, 0), exponent = steps + ${
    lowestExponent(from)
  };
    ulong magnitude = size - ((ulong)steps << ${fractionBits});`;
}

function integerShare(to: IntegerType, from: ScalarType, { version }: Traits): string {
  const wraps = from.kind === "integer" && !to.signed;
  return `ulong limit = negative ? ${-to.min}UL : ${to.max}UL;
    ulong whole = rounded(magnitude, -exponent, negative, form);
    bool is_beyond = is_nan || is_infinite || top >= 64 || whole > limit;
    if (is_beyond && !SATURATES && !${Number(wraps)}) return 0;
    if (is_nan && ${Number(version < 3.1)}) return 0;
    if (is_beyond && SATURATES) whole = is_nan ? 0 : limit;
    bool is_wrong = r_bits != ((negative ? -whole : whole) & ${to.max - to.min}UL);`;
}

function floatShare(to: FloatType, flushes: boolean): string {
  const infinity = `${toBits(to, Infinity)}UL`;
  const sign = `${1n << BigInt(to.bits - 1)}UL`;
  return `if (is_nan) return (r_bits & ~${sign}) <= ${infinity};
    if (${
    Number(flushes)
  } && magnitude && top < ${to.minExponent} && !(r_bits & ~${sign})) return 0;
    int unit = max(top, ${to.minExponent}) - ${to.precision - 1};
    ulong bits = magnitude == 0 ? 0 : rounded(magnitude, unit - exponent, negative, form) +
                 ((ulong)(unit - ${lowestExponent(to)}) << ${to.precision - 1});
    if (is_infinite || bits >= ${infinity}) {
      bits = ${infinity} - !(is_infinite || MODE == rte || IS_OUTWARD);
    }
    bool is_wrong = r_bits != (negative ? bits | ${sign} : bits);`;
}

/** All the forms of one pair of types have the same source. */
export function conversionScreen(
  to: ScalarType,
  from: ScalarType,
  saturates: boolean,
  rounding: Rounding,
  traits: Traits,
): Screen {
  return {
    definitions: ROUNDING,
    form: 2 * ROUNDINGS.indexOf(rounding) + Number(saturates),
    locals: `${takenApart(from)}
    int top = 63 - (int)clz(magnitude) + exponent;
    ${to.kind === "integer" ? integerShare(to, from, traits) : floatShare(to, traits.flushes(to))}`,
    share: "is_wrong",
  };
}
