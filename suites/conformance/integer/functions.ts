/** OpenCL C, "Integer Functions". */
import type { Device } from "../../../ffi/mod.ts";
import type { Random } from "../../../runner/mod.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";
import { needsPromoted } from "../../kit/device/requirements.ts";
import { type BuiltInRow, withScalars } from "../../kit/expression/mod.ts";
import { crossed, randomBits, randomValue, times } from "../../kit/numbers/inputs.ts";
import { INTEGERS, type IntegerType, toBits, TYPES, type Value } from "../../kit/numbers/types.ts";
import { type Formula, type Operands, operation, unlessOverflowing } from "./operation.ts";

const binary = (formula: Formula, inC: string): BuiltInRow => operation("T(T, T)", formula, inC);

const magnitude = (value: bigint): bigint => value < 0n ? -value : value;
const digits = ({ a, type }: Operands): string =>
  toBits(type, a).toString(2).padStart(type.bits, "0");
const high = ({ a, b, type }: Operands): bigint => a * b >> BigInt(type.bits);

function rotated({ a, b, type }: Operands): bigint {
  const bits = BigInt(type.bits);
  const shifted = toBits(type, a) << (b & bits - 1n);
  return shifted | shifted >> bits;
}

/** Factors whose product is near the ends of the type, and a term that may bring it back. */
function nearSaturation(type: IntegerType, random: Random): Value[][] {
  return times(256, () => {
    const a = randomValue(type, random) as bigint || 1n;
    const c = randomValue(type, random) as bigint;
    const end = random.float() < 0.5 ? type.min : type.max;
    return [a, (end - c) / a + BigInt(random.integer(-1, 1)), c];
  });
}

/** `mul24`, or `mad24`. Factors of more than 24 bits give what the implementation likes. */
function of24Bits(signature: string, term: (c: bigint) => bigint): BuiltInRow {
  const cut = ({ signed }: IntegerType, value: bigint): bigint =>
    signed ? BigInt.asIntN(24, value) : BigInt.asUintN(24, value);
  const formula: Formula = ({ a, b, c, type }) =>
    cut(type, a) === a && cut(type, b) === b && unlessOverflowing(type, a * b) !== undefined
      ? unlessOverflowing(type, a * b + term(c))
      : undefined;
  return operation(signature, formula, undefined, {
    types: [TYPES.int, TYPES.uint],
    inputs(type, random): Value[][] {
      const factor = (): bigint => cut(type, randomBits(random)) >> BigInt(random.integer(0, 23));
      const edges = [1n, 127n, -1n, 1n << 23n, (1n << 23n) - 1n].map((each) => cut(type, each));
      return [...crossed([edges, edges]), ...times(1024, () => [factor(), factor()])]
        .map((factors) => [...factors, randomValue(type, random)]);
    },
  });
}

/** The four forms of a packed dot product, by the signedness of each operand's bytes. */
function packedDot(name: string, accumulates: boolean): BuiltInRow[] {
  return ["uu", "ss", "us", "su"].map((signs) => {
    const result = signs === "uu" ? TYPES.uint : TYPES.int;
    const byte = (word: bigint, n: number, sign: string): bigint =>
      (sign === "s" ? TYPES.char : TYPES.uchar).wrap(word >> BigInt(8 * n));
    const formula: Formula = ({ a, b, c }) =>
      result.saturate(
        times(4, (n) => byte(a, n, signs[0]) * byte(b, n, signs[1]))
          .reduce((sum, product) => sum + product, accumulates ? c : 0n),
      );
    return operation(
      `${result.name}(T, T${accumulates ? `, ${result.name}` : ""})`,
      formula,
      undefined,
      {
        types: [TYPES.uint],
        widths: [1],
        label: signs,
        code: `${name}_${signs}_${result.name}(a, b${accumulates ? ", c" : ""})`,
        flags: languageFlag,
        requires: (device: Device) => needsPromoted(device, "cl_khr_integer_dot_product"),
      },
    );
  });
}

export const FUNCTIONS: Readonly<Record<string, BuiltInRow | BuiltInRow[]>> = {
  abs: operation("U(T)", ({ a }) => magnitude(a), "x < 0 ? -x : x"),
  abs_diff: operation("U(T, T)", ({ a, b }) => magnitude(a - b), "x < y ? y - x : x - y"),
  add_sat: binary(({ a, b, type }) => type.saturate(a + b), "SATURATED(x + y)"),
  sub_sat: binary(({ a, b, type }) => type.saturate(a - b), "SATURATED(x - y)"),
  hadd: binary(({ a, b }) => a + b >> 1n, "(x + y) >> 1"),
  rhadd: binary(({ a, b }) => a + b + 1n >> 1n, "(x + y + 1) >> 1"),
  max: withScalars(binary(({ a, b }) => a < b ? b : a, "x < y ? y : x"), "T(T, scalar T)"),
  min: withScalars(binary(({ a, b }) => b < a ? b : a, "y < x ? y : x"), "T(T, scalar T)"),
  clamp: withScalars(
    operation(
      "T(T, T, T)",
      ({ a, b, c }) => b > c ? undefined : a < b ? b : a > c ? c : a,
      "y > z ? OPEN : x < y ? y : x > z ? z : x",
    ),
    "T(T, scalar T, scalar T)",
  ),
  clz: operation(
    "T(T)",
    (operands) => BigInt(`${digits(operands)}1`.indexOf("1")),
    "BITS - ones(smeared(UNSIGNED(x)))",
  ),
  ctz: operation(
    "T(T)",
    (operands) => BigInt(operands.type.bits - 1 - digits(operands).lastIndexOf("1")),
    "ones(UNSIGNED(~x & (x - 1)))",
    {
      flags: languageFlag,
      requires: (device) => !languageFlag(device) && "it needs OpenCL C 2.0",
    },
  ),
  popcount: operation(
    "T(T)",
    (operands) => BigInt(digits(operands).replaceAll("0", "").length),
    "ones(UNSIGNED(x))",
    { requires: ({ version }) => version < 1.2 && "it needs OpenCL C 1.2" },
  ),
  mul_hi: binary(high, "x * y >> BITS"),
  mad_hi: operation(
    "T(T, T, T)",
    (operands) => unlessOverflowing(operands.type, high(operands) + operands.c),
    "UNLESS_OVERFLOWING((x * y >> BITS) + z)",
  ),
  mad_sat: operation(
    "T(T, T, T)",
    ({ a, b, c, type }) => type.saturate(a * b + c),
    "SATURATED(x * y + z)",
    { inputs: nearSaturation },
  ),
  rotate: binary(rotated, "(UNSIGNED(x) << BITS | UNSIGNED(x)) >> (BITS - (y & (BITS - 1)))"),
  upsample: operation(
    "W(T, U)",
    ({ a, b, type }) => a << BigInt(type.bits) | b,
    "x * (1L << BITS) + y",
    {
      types: INTEGERS.filter(({ bytes }) => bytes < 8),
    },
  ),
  mul24: of24Bits("T(T, T)", () => 0n),
  mad24: of24Bits("T(T, T, T)", (c) => c),
  dot_4x8packed: packedDot("dot_4x8packed", false),
  dot_acc_sat_4x8packed: packedDot("dot_acc_sat_4x8packed", true),
};
