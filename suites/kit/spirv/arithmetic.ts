/** What OpenCL C writes as operators, as the instruction that the operands' type calls for. */
import { integerType, type ScalarType, TYPES, type Value as HostValue } from "../numbers/types.ts";
import { FunctionBuilder, type StandardInstruction } from "./function.ts";
import type { Opcode, Type, Value } from "./module.ts";

/** The instructions for signed integers, unsigned integers and floats. */
const BY_KIND = {
  "+": ["IAdd", "IAdd", "FAdd"],
  "-": ["ISub", "ISub", "FSub"],
  "*": ["IMul", "IMul", "FMul"],
  "/": ["SDiv", "UDiv", "FDiv"],
  "%": ["SRem", "UMod", "FRem"],
  "&": ["BitwiseAnd", "BitwiseAnd"],
  "|": ["BitwiseOr", "BitwiseOr"],
  "^": ["BitwiseXor", "BitwiseXor"],
} as const;

const COMPARISONS = {
  "==": ["IEqual", "IEqual", "FOrdEqual"],
  "!=": ["INotEqual", "INotEqual", "FUnordNotEqual"],
  "<": ["SLessThan", "ULessThan", "FOrdLessThan"],
  "<=": ["SLessThanEqual", "ULessThanEqual", "FOrdLessThanEqual"],
  ">": ["SGreaterThan", "UGreaterThan", "FOrdGreaterThan"],
  ">=": ["SGreaterThanEqual", "UGreaterThanEqual", "FOrdGreaterThanEqual"],
} as const;

export type Operator = keyof typeof BY_KIND;
export type Comparison = keyof typeof COMPARISONS;

const kindOf = (scalar: ScalarType): number => scalar.kind === "float" ? 2 : scalar.signed ? 0 : 1;

/** A function's body, with arithmetic on numbers and vectors of them. */
export class Arithmetic extends FunctionBuilder {
  /** A constant of another value's type. */
  like({ type }: Value, value: HostValue): Value {
    return this.module.constant(type, value);
  }

  apply(operator: Operator, a: Value, b: Value): Value {
    return this.op(BY_KIND[operator][kindOf(a.type.scalar!)]!, a.type, a, b);
  }

  negate(a: Value): Value {
    return this.op(a.type.scalar!.kind === "float" ? "FNegate" : "SNegate", a.type, a);
  }

  /** An instruction that gives a truth for each lane of its first operand. */
  test(opcode: Opcode, ...operands: Value[]): Value {
    return this.op(opcode, this.module.bool(operands[0].type.lanes), ...operands);
  }

  compare(comparison: Comparison, a: Value, b: Value): Value {
    return this.test(COMPARISONS[comparison][kindOf(a.type.scalar!)], a, b);
  }

  isNotZero(a: Value): Value {
    return this.compare("!=", a, this.like(a, 0));
  }

  select(condition: Value, whenTrue: Value, whenFalse: Value): Value {
    return this.op("Select", whenTrue.type, condition, whenTrue, whenFalse);
  }

  /** A truth as OpenCL C gives it: 1 for a scalar, and -1 for a vector's lane. */
  truth(condition: Value, type: Type): Value {
    return this.select(
      condition,
      this.module.constant(type, type.lanes > 1 ? -1 : 1),
      this.module.constant(type, 0),
    );
  }

  /** An instruction of OpenCL.std that has a signed and an unsigned form, such as `s_max`. */
  bySign(name: string, type: Type, ...operands: Value[]): Value {
    return this.standard(
      `${kindOf(operands[0].type.scalar!) === 0 ? "s" : "u"}_${name}` as StandardInstruction,
      type,
      ...operands,
    );
  }

  /** The same lanes as another type. Between integers of one size, that is no instruction. */
  convert(a: Value, to: ScalarType): Value {
    const from = a.type.scalar!;
    const type = this.module.numeric(to, a.type.lanes);
    if (type.id === a.type.id) return { ...a, type };
    const [source, target] = [from, to].map((each) => "SUF"[kindOf(each)]);
    return this.op(
      (from.kind === to.kind ? `${source}Convert` : `Convert${source}To${target}`) as Opcode,
      type,
      a,
    );
  }

  /** The same bits as another type. */
  reinterpret(a: Value, to: ScalarType): Value {
    const type = this.module.numeric(to, a.type.lanes);
    return type.id === a.type.id ? { ...a, type } : this.op("Bitcast", type, a);
  }

  /** A scalar in every lane. */
  splat(a: Value, lanes: number): Value {
    return lanes === 1 ? a : this.op(
      "CompositeConstruct",
      this.module.numeric(a.type.scalar!, lanes),
      ...Array(lanes).fill(a),
    );
  }

  /** A shift as in OpenCL C: only the count's low bits matter, and a narrow scalar is promoted first. */
  shift(direction: "<<" | ">>", a: Value, count: Value): Value {
    const scalar = a.type.scalar!;
    const isSigned = kindOf(scalar) === 0;
    const wide = a.type.lanes === 1 && scalar.bits < 32
      ? integerType(TYPES.int.bytes, isSigned)
      : scalar;
    const [value, by] = [a, count].map((each) => this.convert(each, wide));
    const opcode = direction === "<<"
      ? "ShiftLeftLogical"
      : isSigned
      ? "ShiftRightArithmetic"
      : "ShiftRightLogical";
    return this.convert(
      this.op(opcode, value.type, value, this.apply("&", by, this.like(by, wide.bits - 1))),
      scalar,
    );
  }
}
