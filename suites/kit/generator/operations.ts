/** The operations of generated kernels: how each is written, and its exact result. */
import type { IntegerType } from "../numbers/types.ts";
import type { Type } from "./tree.ts";

/** An operation whose operands and result all have one type. */
export interface Operation {
  /** OpenCL C, in which `$0`, `$1` and `$2` are the operands and `$T` is the type. */
  code: string;
  /** The mathematical result. Nothing, where there is none. */
  apply(args: bigint[], type: IntegerType): bigint | undefined;
  takes(type: Type): boolean;
  /** How a further operand is best chosen. */
  second?: "divisor" | "count";
}

const any = (): boolean => true;
const floats = ({ scalar }: Type): boolean => scalar.kind === "float";
const integers = (type: Type): boolean => !floats(type);
const scalars = ({ lanes }: Type): boolean => lanes === 1;
const unsigned = ({ scalar }: Type): boolean => scalar.kind === "integer" && !scalar.signed;

/** A narrow scalar is promoted to `int` before it is shifted. */
const count = (by: bigint, { bits }: IntegerType): bigint => by & BigInt(Math.max(bits, 32) - 1);
const FLOAT_RANGE = 2n ** 24n;

/** Whether a float holds a whole number exactly, and so do its neighbours. */
export const isExactFloat = (value: bigint): boolean =>
  value >= -FLOAT_RANGE && value <= FLOAT_RANGE;

/** The product must be exact too, so that it makes no difference whether it is fused. */
const multiplyAdd = ([a, b, c]: bigint[]): bigint | undefined =>
  isExactFloat(a * b) ? a * b + c : undefined;

export const OPERATIONS: Readonly<Record<string, Operation>> = {
  add: { code: "$0 + $1", apply: ([a, b]) => a + b, takes: any },
  subtract: { code: "$0 - $1", apply: ([a, b]) => a - b, takes: any },
  multiply: { code: "$0 * $1", apply: ([a, b]) => a * b, takes: any },
  negate: { code: "-$0", apply: ([a]) => -a, takes: any },
  min: { code: "min($0, $1)", apply: ([a, b]) => a < b ? a : b, takes: any },
  max: { code: "max($0, $1)", apply: ([a, b]) => a > b ? a : b, takes: any },
  ifLess: { code: "$0 < $1 ? $2 : $0", apply: ([a, b, c]) => a < b ? c : a, takes: any },
  ifEqual: { code: "$0 == $1 ? $0 : $2", apply: ([a, b, c]) => a === b ? a : c, takes: any },
  less: { code: "$0 < $1", apply: ([a, b]) => BigInt(a < b), takes: scalars },
  both: { code: "$0 && $1", apply: ([a, b]) => BigInt(a !== 0n && b !== 0n), takes: scalars },
  fma: { code: "fma($0, $1, $2)", apply: multiplyAdd, takes: floats },
  fabs: { code: "fabs($0)", apply: ([a]) => a < 0n ? -a : a, takes: floats },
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
    apply: ([a, b], type) => a << count(b, type),
    takes: unsigned,
    second: "count",
  },
  right: {
    code: "$0 >> $1",
    apply: ([a, b], type) => a >> count(b, type),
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
    apply: ([a, b], type) => type.saturate(a + b),
    takes: integers,
  },
  // What optimisers look for, and replace with one instruction.
  rotate: {
    code: "$0 << $1 | $0 >> -$1",
    apply: ([a, b], type) => a << count(b, type) | a >> count(-b, type),
    takes: unsigned,
    second: "count",
  },
  magnitude: {
    code: "$0 < ($T)0 ? -$0 : $0",
    apply: ([a]) => a < 0n ? -a : a,
    takes: (type) => !unsigned(type),
  },
  sign: {
    code: "($0 > $1) - ($0 < $1)",
    apply: ([a, b]) => BigInt(a > b) - BigInt(a < b),
    takes: scalars,
  },
  average: {
    code: "($0 & $1) + (($0 ^ $1) >> 1)",
    apply: ([a, b]) => a + b >> 1n,
    takes: integers,
  },
  saturating: {
    code: "($T)($0 + $1) < $0 ? ~($T)0 : $0 + $1",
    apply: ([a, b], type) => type.saturate(a + b),
    takes: unsigned,
  },
  difference: {
    code: "$0 > $1 ? $0 - $1 : ($T)0",
    apply: ([a, b]) => a > b ? a - b : 0n,
    takes: any,
  },
  lowestBit: { code: "$0 & ($0 - 1)", apply: ([a]) => a & a - 1n, takes: unsigned },
  blend: { code: "$0 & $2 | $1 & ~$2", apply: ([a, b, c]) => a & c | b & ~c, takes: integers },
};

/** How many operands an operation takes. */
export const arityOf = ({ code }: Operation): number =>
  code.includes("$2") ? 3 : code.includes("$1") ? 2 : 1;
