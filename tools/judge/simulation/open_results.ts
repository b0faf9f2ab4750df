/** Varying the results that the specification leaves open, apart from rounding: NaNs, and the choice between equal values. */
import { vector } from "../../../suites/kit/device/opencl_c.ts";
import { splitList } from "../ir.ts";
import { isFloat, type Operand, parseOperand } from "./helpers.ts";
import {
  type Instruction,
  numericOperands,
  returnedValue,
  type Rule,
  withResultFiltered,
} from "./rule.ts";

/** A float that leaves an instruction as bits, or as its sign. */
function inspectedOperand({ opcode, rest, builtIn }: Instruction): string | undefined {
  if (builtIn?.name === "copysign") return builtIn.operands[1];
  if (builtIn && /^(vstore|signbit$)/.test(builtIn.name)) return builtIn.operands[0];
  if (builtIn?.name === "write_imagef") return builtIn.operands.at(-1);
  if (opcode === "bitcast") return rest.split(" to ")[0];
  const [value, pointer] = opcode === "store" ? splitList(rest.replace(/^volatile /, "")) : [];
  return pointer?.includes("addrspace(1)") ? value : undefined;
}

/** NaNs with all bits set, and with as few as can be. */
function otherNan({ scalar, lanes, inC }: Operand): string {
  const bits = vector(scalar === "float" ? "uint" : "ulong", lanes);
  return `as_${inC}(SETTINGS.variant & 1 ? ~(${bits})0 : as_${bits}((${inC})INFINITY) | 1)`;
}

/** A NaN may have any sign and payload, and an image may store it as any value. */
const varyNan: Rule = (instruction, helpers) => {
  const text = inspectedOperand(instruction);
  const r = text === undefined ? undefined : parseOperand(text);
  if (!isFloat(r)) return undefined;
  const register = helpers.register();
  const other = instruction.builtIn?.name === "write_imagef"
    ? `(${r.inC})(SETTINGS.variant & 1)`
    : otherNan(r);
  const start = instruction.text.lastIndexOf(text!);
  return [
    `${register} = ${helpers.call(r, { r }, `return isnan(r) ? ${other} : r;`)}`,
    `${instruction.text.slice(0, start)}${r.type} ${register}${
      instruction.text.slice(start + text!.length)
    }`,
  ];
};

/** Of +0 and -0 either may be the lesser, and `min` and `max` are undefined for a NaN. */
const varyChoice: Rule = (instruction, helpers) => {
  const { builtIn } = instruction;
  const [a, b] = builtIn && /^f?(min|max)$/.test(builtIn.name) && numericOperands(builtIn) || [];
  if (!isFloat(a)) return undefined;
  const isOpen = `a == other${builtIn!.name.startsWith("f") ? "" : " | isunordered(a, other)"}`;
  const body = `${a.inC} other = b; return (${isOpen}) ? (SETTINGS.variant & 1 ? a : other) : r;`;
  return withResultFiltered(instruction, returnedValue(builtIn!)!, helpers, { a, b }, body);
};

/** `fast_length` and `fast_distance` may square their operands without scaling them. */
const overflowSquares: Rule = (instruction, helpers) => {
  const { builtIn } = instruction;
  if (!builtIn || !/^fast_(length|distance)$/.test(builtIn.name)) return undefined;
  return withResultFiltered(
    instruction,
    returnedValue(builtIn)!,
    helpers,
    {},
    "return isinf(r * r) ? INFINITY : r;",
  );
};

export const OPEN_RESULTS: readonly Rule[] = [varyNan, varyChoice, overflowSquares];
