/** The operations of generated kernels as SPIR-V. */
import type { Arithmetic, Comparison, Operator } from "../../kit/spirv/arithmetic.ts";
import type { Value } from "../../kit/spirv/module.ts";

type Form = (body: Arithmetic, a: Value, b: Value, c: Value) => Value;

const isFloat = ({ type }: Value): boolean => type.scalar!.kind === "float";
const operator = (symbol: Operator): Form => (body, a, b) => body.apply(symbol, a, b);
const comparison = (symbol: Comparison): Form => (body, a, b) =>
  body.truth(body.compare(symbol, a, b), a.type);
const bySign = (name: string): Form => (body, a, b) => body.bySign(name, a.type, a, b);
const extreme = (name: "min" | "max"): Form => (body, a, b) =>
  isFloat(a) ? body.standard(`f${name}_common`, a.type, a, b) : body.bySign(name, a.type, a, b);

export const SPIRV_OPERATIONS: Readonly<Record<string, Form>> = {
  add: operator("+"),
  subtract: operator("-"),
  multiply: operator("*"),
  negate: (body, a) => body.negate(a),
  min: extreme("min"),
  max: extreme("max"),
  clamp: (body, a, b, c) =>
    isFloat(a) ? body.standard("fclamp", a.type, a, b, c) : body.bySign("clamp", a.type, a, b, c),
  ifLess: (body, a, b, c) => body.select(body.compare("<", a, b), c, a),
  ifEqual: (body, a, b, c) => body.select(body.compare("==", a, b), a, c),
  less: comparison("<"),
  atLeast: comparison(">="),
  equal: comparison("=="),
  both: (body, a, b) =>
    body.truth(body.test("LogicalAnd", body.isNotZero(a), body.isNotZero(b)), a.type),
  lanesLess: comparison("<"),
  lanesDiffer: comparison("!="),
  fma: (body, a, b, c) => body.standard("fma", a.type, a, b, c),
  fabs: (body, a) => body.standard("fabs", a.type, a),
  divide: operator("/"),
  remainder: operator("%"),
  and: operator("&"),
  or: operator("|"),
  xor: operator("^"),
  not: (body, a) => body.op("Not", a.type, a),
  left: (body, a, b) => body.shift("<<", a, b),
  right: (body, a, b) => body.shift(">>", a, b),
  mulHi: bySign("mul_hi"),
  addSat: bySign("add_sat"),
  subSat: bySign("sub_sat"),
  rhadd: bySign("rhadd"),
  absDiff: bySign("abs_diff"),
  popcount: (body, a) => body.op("BitCount", a.type, a),
  clz: (body, a) => body.standard("clz", a.type, a),
  rotate: (body, a, b) =>
    body.apply("|", body.shift("<<", a, b), body.shift(">>", a, body.negate(b))),
  magnitude: (body, a) => body.select(body.compare("<", a, body.like(a, 0)), body.negate(a), a),
  sign: (body, a, b) =>
    body.apply("-", comparison(">")(body, a, b, b), comparison("<")(body, a, b, b)),
  average: (body, a, b) =>
    body.apply(
      "+",
      body.apply("&", a, b),
      body.shift(">>", body.apply("^", a, b), body.like(a, 1)),
    ),
  saturating(body, a, b) {
    const sum = body.apply("+", a, b);
    return body.select(body.compare("<", sum, a), body.like(a, -1), sum);
  },
  difference: (body, a, b) =>
    body.select(body.compare(">", a, b), body.apply("-", a, b), body.like(a, 0)),
  lowestBit: (body, a) => body.apply("&", a, body.apply("-", a, body.like(a, 1))),
  blend: (body, a, b, c) =>
    body.apply("|", body.apply("&", a, c), body.apply("&", b, body.op("Not", c.type, c))),
};
