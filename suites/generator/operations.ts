/** The operations of generated kernels: how each is written, and its exact result. */
import type { IntegerType } from "../kit/numbers/types.ts";
import { isFloating, isUnsigned, type Type } from "./tree.ts";

/** An operation whose operands and result all have one type. */
export interface Operation {
  /** OpenCL C, in which `$0`, `$1` and `$2` are the operands and `$T` is the type. */
  code: string;
  /** The mathematical result of one lane. Nothing, where there is none. */
  apply(args: bigint[], scalar: IntegerType, type: Type): bigint | undefined;
  takes(type: Type): boolean;
  /** How a further operand is best chosen. */
  second?: "divisor" | "count";
  /** In C its result is an `int`, whatever its operands are. */
  isInt?: boolean;
  /** It negates its operand, or compilers rewrite it so. */
  negates?: boolean;
}

const any = (): boolean => true;
const integers = (type: Type): boolean => !isFloating(type);
const scalars = ({ lanes }: Type): boolean => lanes === 1;

/** The bits of a shift's count that are used. A narrow scalar is promoted to `int` before it is shifted. */
const shiftCount = (by: bigint, { scalar, lanes }: Type): bigint =>
  by & BigInt(Math.max(scalar.bits, lanes > 1 ? 0 : 32) - 1);

/** Whether a floating type holds a whole number exactly, and so do its neighbours. A double counts as a float. */
export function isExactFloat(value: bigint, { scalar }: Type): boolean {
  const range = scalar.bits === 16 ? 0x800n : 0x1000000n;
  return value >= -range && value <= range;
}

/** A vector's `?:` computes both branches, so a signed one must not overflow even where it is not chosen. */
const isComputable = (value: bigint, type: Type): boolean =>
  !integers(type) || isUnsigned(type) || (type.scalar as IntegerType).wrap(value) === value;

const bitsOf = (value: bigint, { bits }: IntegerType): string =>
  BigInt.asUintN(bits, value).toString(2);
const least = (a: bigint, b: bigint): bigint => a < b ? a : b;
const most = (a: bigint, b: bigint): bigint => a > b ? a : b;

export const OPERATIONS: Readonly<Record<string, Operation>> = {
  add: { code: "$0 + $1", apply: ([a, b]) => a + b, takes: any },
  subtract: { code: "$0 - $1", apply: ([a, b]) => a - b, takes: any },
  multiply: { code: "$0 * $1", apply: ([a, b]) => a * b, takes: any },
  negate: { code: "-$0", apply: ([a]) => -a, takes: any, negates: true },
  min: { code: "min($0, $1)", apply: ([a, b]) => least(a, b), takes: any },
  max: { code: "max($0, $1)", apply: ([a, b]) => most(a, b), takes: any },
  clamp: {
    code: "clamp($0, $1, $2)",
    apply: ([a, b, c]) => b <= c ? least(most(a, b), c) : undefined,
    takes: any,
  },
  ifLess: { code: "$0 < $1 ? $2 : $0", apply: ([a, b, c]) => a < b ? c : a, takes: any },
  ifEqual: { code: "$0 == $1 ? $0 : $2", apply: ([a, b, c]) => a === b ? a : c, takes: any },
  less: { code: "$0 < $1", apply: ([a, b]) => BigInt(a < b), takes: scalars, isInt: true },
  atLeast: { code: "$0 >= $1", apply: ([a, b]) => BigInt(a >= b), takes: scalars, isInt: true },
  equal: { code: "$0 == $1", apply: ([a, b]) => BigInt(a === b), takes: scalars, isInt: true },
  both: {
    code: "$0 && $1",
    apply: ([a, b]) => BigInt(a !== 0n && b !== 0n),
    takes: scalars,
    isInt: true,
  },
  lanesLess: {
    code: "as_$T($0 < $1)",
    apply: ([a, b]) => -BigInt(a < b),
    takes: (type) => integers(type) && !scalars(type),
  },
  lanesDiffer: {
    code: "as_$T($0 != $1)",
    apply: ([a, b]) => -BigInt(a !== b),
    takes: (type) => integers(type) && !scalars(type),
  },
  // The product must be exact too, so that it makes no difference whether it is fused.
  fma: {
    code: "fma($0, $1, $2)",
    apply: ([a, b, c], _, type) => isExactFloat(a * b, type) ? a * b + c : undefined,
    takes: isFloating,
  },
  fabs: { code: "fabs($0)", apply: ([a]) => most(a, -a), takes: isFloating },
  divide: {
    code: "$0 / $1",
    apply: ([a, b]) => b > 0n ? a / b : undefined,
    takes: integers,
    second: "divisor",
  },
  remainder: {
    code: "$0 % $1",
    apply: ([a, b]) => b > 0n ? a % b : undefined,
    takes: integers,
    second: "divisor",
  },
  and: { code: "$0 & $1", apply: ([a, b]) => a & b, takes: integers },
  or: { code: "$0 | $1", apply: ([a, b]) => a | b, takes: integers },
  xor: { code: "$0 ^ $1", apply: ([a, b]) => a ^ b, takes: integers },
  not: { code: "~$0", apply: ([a]) => ~a, takes: integers },
  left: {
    code: "$0 << $1",
    apply: ([a, b], _, type) => a << shiftCount(b, type),
    takes: isUnsigned,
    second: "count",
  },
  right: {
    code: "$0 >> $1",
    apply: ([a, b], _, type) => a >> shiftCount(b, type),
    takes: integers,
    second: "count",
  },
  mulHi: {
    code: "mul_hi($0, $1)",
    apply: ([a, b], { bits }) => a * b >> BigInt(bits),
    takes: integers,
  },
  addSat: {
    code: "add_sat($0, $1)",
    apply: ([a, b], scalar) => scalar.saturate(a + b),
    takes: integers,
  },
  subSat: {
    code: "sub_sat($0, $1)",
    apply: ([a, b], scalar) => scalar.saturate(a - b),
    takes: integers,
  },
  rhadd: { code: "rhadd($0, $1)", apply: ([a, b]) => a + b + 1n >> 1n, takes: integers },
  absDiff: { code: "abs_diff($0, $1)", apply: ([a, b]) => most(a - b, b - a), takes: isUnsigned },
  popcount: {
    code: "popcount($0)",
    apply: ([a], scalar) => BigInt(bitsOf(a, scalar).replaceAll("0", "").length),
    takes: integers,
  },
  clz: {
    code: "clz($0)",
    apply: ([a], scalar) => BigInt(scalar.bits - (a === 0n ? 0 : bitsOf(a, scalar).length)),
    takes: integers,
  },
  // What optimisers look for, and replace with one instruction.
  rotate: {
    code: "$0 << $1 | $0 >> -$1",
    apply: ([a, b], _, type) => a << shiftCount(b, type) | a >> shiftCount(-b, type),
    takes: isUnsigned,
    second: "count",
  },
  magnitude: {
    code: "$0 < ($T)0 ? -$0 : $0",
    apply: ([a]) => most(a, -a),
    takes: (type) => !isUnsigned(type),
    negates: true,
  },
  sign: {
    code: "($0 > $1) - ($0 < $1)",
    apply: ([a, b]) => BigInt(a > b) - BigInt(a < b),
    takes: scalars,
    isInt: true,
  },
  average: {
    code: "($0 & $1) + (($0 ^ $1) >> 1)",
    apply: ([a, b]) => a + b >> 1n,
    takes: integers,
  },
  saturating: {
    code: "($T)($0 + $1) < $0 ? ~($T)0 : $0 + $1",
    apply: ([a, b], scalar) => scalar.saturate(a + b),
    takes: isUnsigned,
  },
  difference: {
    code: "$0 > $1 ? $0 - $1 : ($T)0",
    apply: ([a, b], _, type) => isComputable(a - b, type) ? most(a - b, 0n) : undefined,
    takes: any,
  },
  lowestBit: { code: "$0 & ($0 - ($T)1)", apply: ([a]) => a & a - 1n, takes: isUnsigned },
  blend: { code: "($0 & $2) | ($1 & ~$2)", apply: ([a, b, c]) => a & c | b & ~c, takes: integers },
};

/** How many operands an operation takes. */
export const arityOf = ({ code }: Operation): number =>
  code.includes("$2") ? 3 : code.includes("$1") ? 2 : 1;
