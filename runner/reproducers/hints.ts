/** What a recording cannot tell from bytes alone. Noting a hint does nothing unless calls are being recorded. */
import { elementTypeOf, type ScalarName } from "../../ffi/mod.ts";

/** Values that a short expression computes. */
export interface Formula {
  type: ScalarName;
  /** The C macro that `expression` uses. */
  definition: string;
  /** Value `i`, in C. */
  expression: string;
  valueAt(index: number): number | bigint;
}

/** The number of formulas that are remembered. */
const MOST_FORMULAS = 256;

let hints:
  | { types: WeakMap<ArrayBufferLike, ScalarName>; formulas: Formula[] }
  | undefined;

/** From now on, hints are kept. */
export function keepHints(): void {
  hints = { types: new WeakMap(), formulas: [] };
}

/** Notes the type of the values in an array's memory, by default the array's own. `uchar` is ignored, since it is also the type of raw bytes. */
export function noteElementType(array: ArrayBufferView, type?: string): void {
  if (!hints) return;
  const name = type as ScalarName ?? elementTypeOf(array);
  if (name && name !== "uchar") hints.types.set(array.buffer, name);
}

/** The type that was noted for some bytes. */
export const notedElementType = (bytes: Uint8Array): ScalarName | undefined =>
  hints?.types.get(bytes.buffer);

/** Notes that data has been made by a formula. The data is then recognised by its values, wherever it has been copied to. */
export function noteFormula(formula: Formula): void {
  if (hints) hints.formulas = [formula, ...hints.formulas.slice(0, MOST_FORMULAS - 1)];
}

/** The latest formulas. */
export const notedFormulas = (): readonly Formula[] => hints?.formulas ?? [];
