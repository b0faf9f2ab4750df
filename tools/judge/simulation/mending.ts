/** Replacing built-ins: those that Oclgrind gets wrong, and those that must see the whole launch while a sample of it runs. */
import { vector } from "../../../suites/kit/device/opencl_c.ts";
import { isFloat, type Operand } from "./helpers.ts";
import { hasSignedOperands, numericOperands, returnedValue, type Rule } from "./rule.ts";

/** The ids of Oclgrind's known bugs that cannot affect a simulation, or stay within its variations. */
export const MENDED_BUGS: readonly string[] = [
  "oclgrind-bitselect",
  "oclgrind-cbrt",
  "oclgrind-clamp-nan",
  "oclgrind-directed-rounding",
  "oclgrind-huge-angles",
  "oclgrind-isnormal",
  "oclgrind-printf-length",
  "oclgrind-scalar-operands",
  "oclgrind-sign-of-zero",
  "oclgrind-size-of-missing-dimension",
  "oclgrind-zero-of-fract",
];

/** The groups that run stand in a row along the first dimension. These give each its place in the whole launch. */
const WORK_ITEM_FUNCTIONS: Readonly<Record<string, string>> = {
  get_group_id: "GROUP_ID(a)",
  get_num_groups: "SETTINGS.groups[min(a, 3u)]",
  get_local_id: "LOCAL_ID(a)",
  get_local_size: "LOCAL_SIZE(a)",
  get_enqueued_local_size: "LOCAL_SIZE(a)",
  get_global_id: "POSITION(a) + SETTINGS.offset[min(a, 3u)]",
  get_global_size: "GLOBAL_SIZE(a)",
  get_global_offset: "SETTINGS.offset[min(a, 3u)]",
  get_local_linear_id:
    "(LOCAL_ID(2u) * LOCAL_SIZE(1u) + LOCAL_ID(1u)) * LOCAL_SIZE(0u) + LOCAL_ID(0u)",
  get_global_linear_id:
    "(POSITION(2u) * GLOBAL_SIZE(1u) + POSITION(1u)) * GLOBAL_SIZE(0u) + POSITION(0u)",
};

/** An expression in the operands `a`, `b` and `c` that Oclgrind gets right, if it gets the call wrong. */
function replacement(name: string, operands: Operand[]): string | undefined {
  if (Object.hasOwn(WORK_ITEM_FUNCTIONS, name)) return WORK_ITEM_FUNCTIONS[name];
  const [a, b] = operands;
  if (!a) return undefined;
  if (isFloat(a) && name === "clamp") return "fmin(fmax(a, b), c)";
  if (/^(ldexp|max|min|clamp)$/.test(name) && b.lanes < a.lanes) {
    const widened = operands.map(({ scalar }, n) => `(${vector(scalar, a.lanes)})${"abc"[n]}`);
    return `${name}(${widened})`;
  }
  if (!isFloat(a)) return undefined;
  const bits = `as_${vector(a.scalar === "float" ? "uint" : "ulong", a.lanes)}`;
  if (name === "bitselect") return `as_${a.inC}(bitselect(${bits}(a), ${bits}(b), ${bits}(c)))`;
  if (name === "sign") return "a == 0 ? a : sign(a)";
  if (name === "isnormal" && a.scalar === "float") return "isfinite(a) & (fabs(a) >= FLT_MIN)";
  const [, conversion, direction] = name.match(/^(convert_(?!float|double)\w+)_rt([pn])$/) ?? [];
  return conversion && `${conversion}(${direction === "p" ? "ceil" : "floor"}(a))`;
}

/** Drops the optimiser's notes to itself, which Oclgrind does not know. */
export const dropHint: Rule = ({ builtIn }) =>
  /^llvm\.(assume|experimental\.noalias)/.test(builtIn?.name ?? "") ? [] : undefined;

/** Calls a helper in place of such a built-in. */
export const mendBuiltIn: Rule = ({ builtIn, result }, helpers) => {
  const operands = builtIn && result && numericOperands(builtIn);
  const expression = operands && replacement(builtIn.name, operands);
  if (!expression) return undefined;
  const { name, signature } = builtIn;
  const isSigned = !name.startsWith("convert_u") && hasSignedOperands(signature);
  const named = Object.fromEntries(operands.map((operand, n) => ["abc"[n], operand]));
  const call = helpers.call(returnedValue(builtIn, isSigned), named, `return ${expression};`);
  return [`${result} = ${call}`];
};
