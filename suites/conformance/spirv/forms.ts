/** The built-ins and operators of OpenCL C as SPIR-V instructions. A row that has none here is left out. */
import type { BuiltInRow, SpirvForm } from "../../kit/expression/built_in_row.ts";
import { type IntegerType, integerType, type ScalarType, TYPES } from "../../kit/numbers/types.ts";
import type { Comparison, Operator } from "../../kit/spirv/arithmetic.ts";
import type { StandardInstruction } from "../../kit/spirv/function.ts";
import type { Opcode } from "../../kit/spirv/module.ts";
import { ROUNDING_MODES, STANDARD_INSTRUCTIONS } from "../../kit/spirv/numbers.ts";

/** The form of one row of a built-in, if it has one. */
export type Forms = (name: string, row: BuiltInRow) => SpirvForm | undefined;

const standard = (name: StandardInstruction): SpirvForm => (body, result, ...operands) =>
  body.standard(name, result, ...operands);
const ifStandard = (name: string): SpirvForm | undefined =>
  name in STANDARD_INSTRUCTIONS ? standard(name as StandardInstruction) : undefined;
const operator = (symbol: Operator): SpirvForm => (body, _, a, b) => body.apply(symbol, a, b);
const comparison = (symbol: Comparison): SpirvForm => (body, result, a, b) =>
  body.truth(body.compare(symbol, a, b), result);
const test = (opcode: Opcode): SpirvForm => (body, result, ...operands) =>
  body.truth(body.test(opcode, ...operands), result);

const OPERATORS = { add: operator("+"), subtract: operator("-"), multiply: operator("*") };

const MATH: Readonly<Record<string, SpirvForm | undefined>> = {
  ...OPERATORS,
  divide: operator("/"),
  reciprocal: (body, _, a) => body.apply("/", body.like(a, 1), a),
  // As in its row, only seven bits of the quotient count.
  remquo(body, result, a, b, quotient) {
    const remainder = body.standard("remquo", result, a, b, quotient);
    const stored = body.load(quotient);
    body.store(quotient, body.apply("%", stored, body.like(stored, 128)));
    return remainder;
  },
  nan: undefined,
};

export const mathForms: Forms = (name) => name in MATH ? MATH[name] : ifStandard(name);

export const commonForms: Forms = (name) =>
  ifStandard({ clamp: "fclamp", max: "fmax_common", min: "fmin_common" }[name] ?? name);

/** In SPIR-V, a division by zero or one that overflows has undefined behaviour, so those divide by 1. */
const division = (symbol: "/" | "%"): SpirvForm => (body, _, a, b) => {
  const { min } = a.type.scalar as IntegerType;
  const overflows = body.test(
    "LogicalAnd",
    body.compare("==", a, body.like(a, min)),
    body.compare("==", b, body.like(b, min < 0n ? -1 : 0)),
  );
  const isOpen = body.test("LogicalOr", body.test("LogicalNot", body.isNotZero(b)), overflows);
  return body.apply(symbol, a, body.select(isOpen, body.like(b, 1), b));
};

const logical = (opcode: Opcode): SpirvForm => (body, result, ...operands) =>
  body.truth(body.test(opcode, ...operands.map((each) => body.isNotZero(each))), result);

const INTEGER: Readonly<Record<string, SpirvForm | undefined>> = {
  ...OPERATORS,
  divide: division("/"),
  remainder: division("%"),
  negate: (body, _, a) => body.negate(a),
  not: (body, result, a) => body.op("Not", result, a),
  and: operator("&"),
  or: operator("|"),
  xor: operator("^"),
  shift_left: (body, _, a, b) => body.shift("<<", a, b),
  shift_right: (body, _, a, b) => body.shift(">>", a, b),
  less: comparison("<"),
  less_equal: comparison("<="),
  greater: comparison(">"),
  greater_equal: comparison(">="),
  equal: comparison("=="),
  not_equal: comparison("!="),
  logical_and: logical("LogicalAnd"),
  logical_or: logical("LogicalOr"),
  logical_not: logical("LogicalNot"),
  conditional: (body, _, a, b, c) =>
    body.select(a.type.lanes > 1 ? body.compare("<", c, body.like(c, 0)) : body.isNotZero(c), a, b),
  // Scalars take the core instruction, and vectors that of OpenCL.std.
  popcount: (body, result, a) =>
    result.lanes > 1 ? body.standard("popcount", result, a) : body.op("BitCount", result, a),
  clz: standard("clz"),
  ctz: standard("ctz"),
  rotate: standard("rotate"),
};

export const integerForms: Forms = (name, { label }) => {
  if (label?.startsWith("by=")) return undefined;
  return `s_${name}` in STANDARD_INSTRUCTIONS
    ? (body, result, ...operands) => body.bySign(name, result, ...operands)
    : INTEGER[name];
};

/** A comparison, and its opposite that holds for a NaN too. An operator's row takes the negation of that. */
const FLOAT_COMPARISONS: Readonly<Record<string, [Opcode, Opcode]>> = {
  isequal: ["FOrdEqual", "FUnordNotEqual"],
  isnotequal: ["FUnordNotEqual", "FOrdEqual"],
  isgreater: ["FOrdGreaterThan", "FUnordLessThanEqual"],
  isgreaterequal: ["FOrdGreaterThanEqual", "FUnordLessThan"],
  isless: ["FOrdLessThan", "FUnordGreaterThanEqual"],
  islessequal: ["FOrdLessThanEqual", "FUnordGreaterThan"],
  islessgreater: ["FOrdNotEqual", "FUnordEqual"],
};

/** The float type that a row takes as bits, if it is one. */
const asFloat = ({ name }: ScalarType): ScalarType => TYPES[name as keyof typeof TYPES];

const ofLanes = (opcode: "Any" | "All"): SpirvForm => (body, result, a) => {
  const signs = body.compare("<", a, body.like(a, 0));
  return body.truth(a.type.lanes > 1 ? body.op(opcode, body.module.bool(), signs) : signs, result);
};

/** An instruction on floats, for rows that take those as bits. */
const onBits =
  (name: StandardInstruction, floats: number): SpirvForm => (body, result, ...operands) => {
    const own = operands.map((each, n) =>
      n < floats ? body.reinterpret(each, asFloat(each.type.scalar!)) : each
    );
    return body.reinterpret(
      body.standard(name, own[0].type, ...own),
      integerType(result.scalar!.bytes, false),
    );
  };

const RELATIONAL: Readonly<Record<string, SpirvForm>> = {
  isordered: test("Ordered"),
  isunordered: test("Unordered"),
  isfinite: test("IsFinite"),
  isinf: test("IsInf"),
  isnan: test("IsNan"),
  isnormal: test("IsNormal"),
  signbit: (body, result, a) =>
    test("SignBitSet")(body, result, body.reinterpret(a, asFloat(a.type.scalar!))),
  any: ofLanes("Any"),
  all: ofLanes("All"),
  bitselect: onBits("bitselect", 3),
  select: onBits("select", 2),
};

export const relationalForms: Forms = (name, { label }) => {
  const [direct, opposite] = FLOAT_COMPARISONS[name] ?? [];
  if (!direct) return RELATIONAL[name];
  if (label !== "operator") return test(direct);
  return (body, result, a, b) =>
    body.truth(body.test("LogicalNot", body.test(opposite, a, b)), result);
};

/** A row's label is such as `sat/rte`. The decorations that say so are allowed only where they can matter. */
export const conversionForms: Forms = (_, { label }) => {
  const [kind, rounding] = label!.split("/");
  if (kind === "cast") return undefined;
  return (body, result, a) => {
    const from = a.type.scalar!;
    const to = result.scalar!;
    const saturates = kind === "sat";
    if (
      saturates && from.kind === "integer" && to.kind === "integer" && from.signed !== to.signed
    ) {
      return body.op(from.signed ? "SatConvertSToU" : "SatConvertUToS", result, a);
    }
    const converted = body.convert(a, to);
    if (converted.id === a.id) return converted;
    if (saturates) body.module.decorate(converted, "SaturatedConversion");
    if (rounding !== "default" && [from.kind, to.kind].includes("float")) {
      body.module.decorate(
        converted,
        "FPRoundingMode",
        ROUNDING_MODES[rounding as keyof typeof ROUNDING_MODES],
      );
    }
    return converted;
  };
};
