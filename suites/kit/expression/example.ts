/** A wrong result in one short sentence, such as `cosh(1) is 1, not 1.543`. */
import { asReal, roundTo } from "../numbers/real.ts";
import type { ScalarType, Value } from "../numbers/types.ts";
import { INPUT_NAMES, type Operand } from "./variants.ts";

/** The numbers of significant digits to try. The last tells any two doubles apart. */
const DIGITS = Array.from({ length: 14 }, (_, n) => n + 4);
/** Inputs that make the code longer than this are left as names. */
const LONGEST_CALL = 72;

function decimal(value: Value, digits: number): string {
  if (typeof value === "bigint") return String(value);
  if (Object.is(value, -0)) return "-0";
  return value.toPrecision(digits).replace(/(\.\d*[1-9])0+(?=e|$)|\.0+(?=e|$)/, "$1");
}

/** A value with enough digits to be read back as itself. */
function literal(type: ScalarType, value: Value): string {
  if (type.kind === "integer" || value === 0 || !Number.isFinite(value)) return decimal(value, 4);
  return DIGITS.map((digits) => decimal(value, digits)).find((text) =>
    Number.isFinite(Number(text)) && roundTo(type, asReal(Number(text)), "rte") === value
  )!;
}

/** The code with each operand's value in place of its name. */
export function callWith(
  code: string,
  operands: readonly Pick<Operand, "type">[],
  values: readonly (Value | Value[])[],
): string {
  const call = code.replace(/(?<![\w.])\w+/g, (word) => {
    const n = INPUT_NAMES.indexOf(word);
    if (!operands[n]) return word;
    const lanes = [values[n]].flat().map((lane) => literal(operands[n].type, lane)).join(", ");
    return Array.isArray(values[n]) ? `(${lanes})` : lanes;
  });
  return call.length > LONGEST_CALL ? code : call;
}

/** Such as `1, not 1.543`, with as many digits as it takes to tell the two apart. */
export function contrast(actual: Value, expected: Value): string {
  const digits = DIGITS.find((n) => decimal(actual, n) !== decimal(expected, n)) ?? DIGITS[0];
  return `${decimal(actual, digits)}, not ${decimal(expected, digits)}`;
}
