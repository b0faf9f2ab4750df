/** Checks for what OpenCL C leaves undefined or unspecified, and Oclgrind does not report. */
import { vector } from "../../../suites/kit/device/opencl_c.ts";
import { type IntegerType, TYPES } from "../../../suites/kit/numbers/types.ts";
import { splitList } from "../ir.ts";
import { type Argument, type Helpers, isFloat, type Operand, parseOperand } from "./helpers.ts";
import {
  binaryOperands,
  hasSignedOperands,
  type Instruction,
  numericOperands,
  returnedValue,
  type Rule,
  withResultFiltered,
} from "./rule.ts";

/**
 * What the checks report. An unspecified operation only gives an arbitrary value, so it is harmless unless a
 * result depends on that.
 */
export const CHECKS = [
  { kind: "overflow", what: "Signed integer overflow", isUnspecified: false },
  { kind: "image", what: "Write outside an image", isUnspecified: false },
  { kind: "image", what: "Read outside an image without an addressing mode", isUnspecified: true },
  {
    kind: "operand",
    what: "Integer division by zero, or of the least value by -1",
    isUnspecified: true,
  },
  {
    kind: "conversion",
    what: "Conversion of a float that does not fit its integer",
    isUnspecified: true,
  },
  {
    kind: "operand",
    what: "Operand of mul24 or mad24 that has more than 24 bits, or a sum that overflows",
    isUnspecified: true,
  },
  { kind: "operand", what: "Lower bound of clamp above its upper bound", isUnspecified: true },
  {
    kind: "sampler",
    what: "Integer coordinates with a sampler that is normalized or linear",
    isUnspecified: true,
  },
  { kind: "access", what: "Index outside a vector", isUnspecified: false },
] as const;

const [OVERFLOW, IMAGE_WRITE, IMAGE_READ, DIVISION, CONVERSION, FACTOR, BOUNDS, SAMPLER, LANE] =
  CHECKS.keys();

/** For `a` and `b` of the type `int` or `long`, whose wrapped result is `r`. */
const OVERFLOWS: Readonly<Record<string, string>> = {
  add: "add_sat(a, b) != r",
  sub: "sub_sat(a, b) != r",
  mul: "mul_hi(a, b) != r >> (8 * sizeof(r) - 1)",
};

/** The size along each coordinate of an image, by the name of its type. */
const EXTENTS: Readonly<Record<string, readonly string[]>> = {
  image1d: ["width"],
  image1d_buffer: ["width"],
  image1d_array: ["width"],
  image2d: ["width", "height"],
  image2d_array: ["width", "height"],
  image3d: ["width", "height", "depth"],
};

const integerTypeOf = ({ scalar }: Operand): IntegerType => TYPES[scalar as "int"];

/** Reports where `condition` holds, and then spoils the result in those lanes if the settings ask for that. */
function checkUnspecified(
  instruction: Instruction,
  helpers: Helpers,
  check: number,
  value: Operand,
  operands: Readonly<Record<string, Argument>>,
  condition: string,
  isForAllLanes: boolean = value.lanes === 1,
): string[] {
  const other = isFloat(value) ? "r * 0.5f + 0.25f" : "~r";
  const mask = vector({ float: "int", double: "long" }[value.scalar] ?? value.scalar, value.lanes);
  const spoilt = isForAllLanes ? other : `select(r, ${other}, convert_${mask}(${condition}))`;
  return withResultFiltered(
    instruction,
    value,
    helpers,
    { ...operands, ...helpers.report(check, instruction.line) },
    `if (!${isForAllLanes ? "" : "any"}(${condition})) return r;
     REPORT();
     return SETTINGS.spoilsUnspecified ? ${spoilt} : r;`,
  );
}

const checkOverflow: Rule = (instruction, helpers) => {
  const { opcode, rest, line } = instruction;
  if (!Object.hasOwn(OVERFLOWS, opcode) || !/^nsw i(32|64) /.test(rest)) return undefined;
  const [a, b] = binaryOperands(rest.slice("nsw ".length)) as [Operand, Operand];
  const operands = { a, b, ...helpers.report(OVERFLOW, line) };
  const body = `if (${OVERFLOWS[opcode]}) { REPORT(); } return r;`;
  return withResultFiltered(instruction, a, helpers, operands, body);
};

const checkDivision: Rule = (instruction, helpers) => {
  const { opcode, rest } = instruction;
  const isSigned = opcode.startsWith("s");
  const [a, b] = /^[su](div|rem)$/.test(opcode) ? binaryOperands(rest, isSigned) : [];
  if (!a || !b || /^[1-9]/.test(b.value)) return undefined;
  const least = `(${a.scalar})(${integerTypeOf(a).min + 1n}l - 1)`;
  const overflows = isSigned ? ` | (a == ${least}) & (b == (${a.scalar})-1)` : "";
  const condition = `(b == (${a.scalar})0)${overflows}`;
  return checkUnspecified(instruction, helpers, DIVISION, a, { a, b }, condition);
};

/** The float and the integer of a conversion that does not saturate. */
function conversionIn({ opcode, rest, builtIn, result }: Instruction): (Operand | undefined)[] {
  if (/^fpto[su]i$/.test(opcode)) {
    const [from, to] = rest.split(" to ");
    return [parseOperand(from), parseOperand(`${to} ${result}`, opcode === "fptosi")];
  }
  if (!builtIn || !/^convert_u?(char|short|int|long)\d*(_rt.)?$/.test(builtIn.name)) return [];
  return [numericOperands(builtIn)?.[0], returnedValue(builtIn, !builtIn.name.includes("_u"))];
}

const checkConversion: Rule = (instruction, helpers) => {
  const [a, value] = conversionIn(instruction);
  if (!isFloat(a) || !value) return undefined;
  const { min, max } = integerTypeOf(value);
  const condition = `!((trunc(a) >= ${min}.0f) & (trunc(a) < ${max + 1n}.0f))`;
  return checkUnspecified(instruction, helpers, CONVERSION, value, { a }, condition);
};

const checkOperands: Rule = (instruction, helpers) => {
  const { builtIn } = instruction;
  const [a, b, c] = builtIn && numericOperands(builtIn) || [];
  if (!builtIn || !b) return undefined;
  const value = returnedValue(builtIn, hasSignedOperands(builtIn.signature))!;
  if (builtIn.name === "clamp") {
    const isForAllLanes = b.lanes === 1;
    return checkUnspecified(instruction, helpers, BOUNDS, value, { b, c }, "b > c", isForAllLanes);
  }
  if (!/^m(ul|ad)24$/.test(builtIn.name)) return undefined;
  const overflows = c && hasSignedOperands(builtIn.signature)
    ? " | (add_sat(mul24(a, b), c) != r)"
    : "";
  const condition = `(a << 8 >> 8 != a) | (b << 8 >> 8 != b)${overflows}`;
  return checkUnspecified(instruction, helpers, FACTOR, value, { a, b, ...c && { c } }, condition);
};

const checkImageAccess: Rule = (instruction, helpers, circumstances) => {
  const { builtIn, text, line } = instruction;
  const [, type, access] = builtIn?.signature.match(/^\d+ocl_(image\w+?)_(ro|wo|rw)/) ?? [];
  if (!builtIn || !EXTENTS[type] || !/^(read|write)_image/.test(builtIn.name)) return undefined;
  const hasSampler = builtIn.signature.includes("ocl_sampler");
  const { addressing, hasNormalisedSampler } = circumstances;
  if (hasSampler && (addressing !== "none" || hasNormalisedSampler)) return undefined;

  const [, imageType, imageValue] = builtIn.operands[0].match(/(.*?)(?: noundef)? (\S+)$/)!;
  const qualifier = { ro: "read_only", wo: "write_only", rw: "read_write" }[access];
  const image = { type: imageType, value: imageValue, inC: `${qualifier} ${type}_t` };
  const at = parseOperand(builtIn.operands[hasSampler ? 2 : 1])!;
  const condition = EXTENTS[type].map((size, axis) => {
    const coordinate = at.lanes > 1 ? `at.s${axis}` : "at";
    return `${coordinate} < 0 || ${coordinate} >= get_image_${size}(image)`;
  }).join(" || ");
  if (builtIn.name.startsWith("write")) {
    const operands = { image, at, ...helpers.report(IMAGE_WRITE, line) };
    return [helpers.call(undefined, operands, `if (${condition}) { REPORT(); }`), text];
  }
  const value = returnedValue(builtIn);
  return value &&
    checkUnspecified(instruction, helpers, IMAGE_READ, value, { image, at }, condition, true);
};

const checkSampler: Rule = (instruction, helpers, { samplersNeedFloats }) => {
  const { builtIn } = instruction;
  const hasIntegers = /ocl_sampler(Dv\d_)?i$/.test(builtIn?.signature ?? "");
  const value = samplersNeedFloats && hasIntegers && returnedValue(builtIn!);
  return value ? checkUnspecified(instruction, helpers, SAMPLER, value, {}, "1", true) : undefined;
};

const checkLane: Rule = ({ opcode, rest, text, line }, helpers) => {
  const operands = /^(extract|insert)element$/.test(opcode) ? splitList(rest) : [];
  const index = parseOperand(operands.at(-1) ?? "", false);
  if (!index?.value.startsWith("%")) return undefined;
  const body = `if (index >= ${parseInt(rest.slice(1))}) { REPORT(); }`;
  return [helpers.call(undefined, { index, ...helpers.report(LANE, line) }, body), text];
};

/** All the checks. */
export const UNDEFINED_BEHAVIOUR: readonly Rule[] = [
  checkOverflow,
  checkDivision,
  checkConversion,
  checkOperands,
  checkSampler,
  checkImageAccess,
  checkLane,
];
