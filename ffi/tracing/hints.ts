/** What a recording cannot tell from bytes alone. Noting it does nothing unless calls are being recorded. */
import type { ScalarName } from "../values/scalars.ts";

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

const ARRAY_TYPES: Readonly<Record<string, ScalarName>> = {
  Int8Array: "char",
  Uint8Array: "uchar",
  Int16Array: "short",
  Uint16Array: "ushort",
  Int32Array: "int",
  Uint32Array: "uint",
  BigInt64Array: "long",
  BigUint64Array: "ulong",
  Float16Array: "half",
  Float32Array: "float",
  Float64Array: "double",
};

let hints:
  | { types: WeakMap<ArrayBufferLike, ScalarName>; formulas: Formula[] }
  | undefined;

/** From now on, hints are kept. */
export function keepHints(): void {
  hints = { types: new WeakMap(), formulas: [] };
}

/** The type of a typed array's elements. */
export const elementTypeOf = (array: ArrayBufferView): ScalarName | undefined =>
  ARRAY_TYPES[array.constructor.name];

/** Notes the type of the values in an array's memory, by default the array's own. Bytes say nothing. */
export function noteElementType(array: ArrayBufferView, type?: string): void {
  if (!hints) return;
  const name = type as ScalarName ?? elementTypeOf(array);
  if (name && name !== "uchar") hints.types.set(array.buffer, name);
}

/** The type that was noted for some bytes. */
export const notedElementType = (bytes: Uint8Array): ScalarName | undefined =>
  hints?.types.get(bytes.buffer);

/** Notes that data has been made by a formula. It is then recognised wherever it has been copied to. */
export function noteFormula(formula: Formula): void {
  if (hints) hints.formulas = [formula, ...hints.formulas.slice(0, MOST_FORMULAS - 1)];
}

/** The latest formulas. */
export const notedFormulas = (): readonly Formula[] => hints?.formulas ?? [];
