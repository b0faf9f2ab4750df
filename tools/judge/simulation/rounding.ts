/** Moving each inexact result as far as a correct driver may, to see which of a kernel's results then move. */
import { vector } from "../../../suites/kit/device/opencl_c.ts";
import { type Inexactness, inexactnessOf } from "../precision.ts";
import { type Helpers, integer, isFloat, type Operand, parseOperand } from "./helpers.ts";
import {
  binaryOperands,
  type Circumstances,
  type Instruction,
  numericOperands,
  returnedValue,
  type Rule,
  withResultFiltered,
} from "./rule.ts";

/** How far a value is moved: by `ulps` of its own size, and by `absolute` more. */
interface Movement {
  ulps: number;
  absolute?: number;
}

/** The specification allows 2.5 ulp. */
const DIVISION: Movement = { ulps: 3 };
/** The limits of relaxed math are absolute for the trigonometric functions and the logarithms. */
const LOW_PRECISION: Movement = { ulps: 8192, absolute: 2 ** -11 };
/** GPUs weigh the pixels with 8 bits. */
const LINEAR_FILTER: Movement = { ulps: 2 ** 15, absolute: 2 ** -8 };
const BUILT_INS: Readonly<Record<Inexactness, Movement>> = {
  ulps: { ulps: 16 },
  operands: { ulps: 4 },
  half: { ulps: 8192 },
  unbounded: LOW_PRECISION,
};

/**
 * Statements that move the variable `r`. Variant 1 moves all values up, variant 2 all down, and the others each by a
 * hash of its bits and its `site`. Every other variant flushes subnormal floats to zero.
 */
function moving(
  { scalar, lanes, inC }: Operand,
  { ulps, absolute = 0 }: Movement,
  { hasFloatConstants }: Circumstances,
): string {
  const words = vector("uint", lanes);
  const epsilon = scalar === "float" || hasFloatConstants ? "FLT_EPSILON" : "DBL_EPSILON";
  const isSubnormal = scalar === "float" ? "fabs(r) < FLT_MIN" : "r == 0";
  return `{
    uint variant = SETTINGS.variant;
    ${words} hash = (as_${words}(convert_${
    vector("float", lanes)
  }(r)) + site * 0x9e3779b9u) * 0x85ebca6bu;
    hash = (hash ^ hash >> 15 ^ variant * 0x27d4eb2fu) * 0xc2b2ae35u;
    hash = (hash ^ hash >> 13) * 0x85ebca6bu;
    ${inC} direction = variant < 3 ? (${inC})(3 - 2 * (int)variant) : convert_${inC}(hash >> 31) * 2 - 1;
    r = isfinite(r) ? r + direction * (fabs(r) * (${ulps} * ${epsilon}) + (${scalar})${absolute}) : r;
    if (variant & 1) r = ${isSubnormal} ? r * 0 : r;
  }`;
}

/** Each operation gets a direction of its own. */
const siteOf = (helpers: Helpers): Operand => integer(Number(helpers.register().match(/\d+/)));

function moveResult(
  instruction: Pick<Instruction, "text" | "result">,
  value: Operand,
  movement: Movement,
  helpers: Helpers,
  circumstances: Circumstances,
): string[] {
  const body = `${moving(value, movement, circumstances)} return r;`;
  return withResultFiltered(instruction, value, helpers, { site: siteOf(helpers) }, body);
}

/**
 * A compiler may fuse a product with a sum, so that it is not rounded. That changes nothing if the product is exact.
 * The first two variants fuse nothing, and the others move each inexact product.
 */
const moveProduct: Rule = ({ opcode, rest, builtIn, result }, helpers, circumstances) => {
  const isFused = builtIn && /^(llvm\.fmuladd\.|mad$)/.test(builtIn.name);
  const [a, b, c] = opcode === "fmul"
    ? binaryOperands(rest)
    : isFused && numericOperands(builtIn) || [];
  if (!isFloat(a) || !b) return undefined;
  const { isRelaxed, hasFloatConstants } = circumstances;
  const isAlwaysMoved = isRelaxed || (hasFloatConstants && a.scalar === "double");
  const body = `
    ${a.inC} rounded = a * b, r = rounded;
    ${moving(a, { ulps: 1 }, circumstances)}
    if (SETTINGS.variant < 3) r = rounded;
    ${isAlwaysMoved ? "" : "r = fma(a, b, -rounded) == 0 ? rounded : r;"}
    return r${c ? " + c" : ""};`;
  const operands = { a, b, ...c && { c }, site: siteOf(helpers) };
  return [`${result} = ${helpers.call(a, operands, body)}`];
};

/** How far the result of an instruction that is no call may move. */
function movementOf(
  { opcode, rest, result }: Instruction,
  { isRelaxed, hasFloatConstants }: Circumstances,
): [Operand | undefined, Movement] | [] {
  if (opcode === "fdiv") return [binaryOperands(rest)[0], DIVISION];
  if (opcode === "fadd" || opcode === "fsub") {
    const [a] = binaryOperands(rest);
    return isRelaxed || (hasFloatConstants && a?.scalar === "double") ? [a, { ulps: 1 }] : [];
  }
  // A subnormal input may count as zero.
  const [, loaded] = opcode === "load" && rest.match(/^([^,]+), [^,]*addrspace\([12]\)\*? %/) || [];
  return loaded ? [parseOperand(`${loaded} ${result}`), { ulps: 0 }] : [];
}

const moveArithmetic: Rule = (instruction, helpers, circumstances) => {
  const [value, movement] = movementOf(instruction, circumstances);
  return isFloat(value)
    ? moveResult(instruction, value, movement!, helpers, circumstances)
    : undefined;
};

const moveBuiltIn: Rule = ({ builtIn, result }, helpers, circumstances) => {
  if (!builtIn || !result) return undefined;
  const { hasLinearSampler, hasNormalisedSampler, isRelaxed } = circumstances;
  const isImageRead = builtIn.name.startsWith("read_image");
  const inexactness = inexactnessOf(builtIn.name);
  if (!isImageRead && !inexactness) return undefined;

  const before: string[] = [];
  const movesOperands = isImageRead ? hasNormalisedSampler : inexactness === "operands";
  const operands = builtIn.operands.map((text) => {
    const r = parseOperand(text);
    if (!movesOperands || !isFloat(r)) return text;
    const register = helpers.register();
    const body = `${moving(r, BUILT_INS.operands, circumstances)} return r;`;
    before.push(`${register} = ${helpers.call(r, { r, site: siteOf(helpers) }, body)}`);
    return `${r.type} ${register}`;
  });
  const text = `${result} = call spir_func ${builtIn.returns} @${builtIn.callee}(${operands})`;
  const value = returnedValue(builtIn);
  if (!isFloat(value)) return [...before, text];
  const ofImage = hasLinearSampler ? LINEAR_FILTER : { ulps: 2 };
  const movement = !inexactness ? ofImage : isRelaxed ? LOW_PRECISION : BUILT_INS[inexactness];
  return [...before, ...moveResult({ text, result }, value, movement, helpers, circumstances)];
};

/** All the rules that move results. */
export const ROUNDING: readonly Rule[] = [moveProduct, moveArithmetic, moveBuiltIn];
