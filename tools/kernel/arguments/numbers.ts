/** Numbers as users write them. */
import type { ScalarName } from "../../../ffi/mod.ts";
import { TYPES, type Value } from "../../../suites/kit/numbers/types.ts";

const INTEGER = /^([-+]?)(\d+|0x[\da-f]+)[ul]*$/i;
const REAL = /^([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)[fh]?$/i;

/** The nearest double to a number in C's syntax, or `undefined` if the text is no number. */
export function parseReal(text: string): number | undefined {
  const decimal = text.match(REAL)?.[1];
  if (decimal) return Number(decimal);
  const [, sign, digits] = text.match(INTEGER) ?? text.match(/^([-+]?)(inf|infinity|nan)$/i) ?? [];
  if (!digits) return undefined;
  return Number(digits.replace(/^inf.*/i, "Infinity")) * (sign === "-" ? -1 : 1);
}

/** The number in a text, or `undefined` if there is none that the type can hold. */
export function parseNumber(name: ScalarName, text: string): Value | undefined {
  const type = TYPES[name];
  const real = parseReal(text);
  if (real === undefined) return undefined;
  if (type.kind === "float") {
    return Number.isFinite(real) === Number.isFinite(type.round(real)) ? real : undefined;
  }
  if (Number.isSafeInteger(real)) return real >= type.min && real <= type.max ? real : undefined;
  const [, sign, digits] = text.match(INTEGER) ?? [];
  if (!digits) return undefined;
  const value = BigInt(digits) * (sign === "-" ? -1n : 1n);
  return type.wrap(value) === value ? value : undefined;
}
