/** What a recording cannot tell from bytes alone. Noting it does nothing unless calls are being recorded. */
import type { ScalarName } from "../values/scalars.ts";

/** Words that a short expression computes. */
export interface Formula {
  /** The C function that `expression` calls. */
  definition: string;
  /** Word `i`, in C. */
  expression: string;
  wordAt(index: number): number;
}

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
  | { types: WeakMap<ArrayBufferLike, ScalarName>; formulas: Map<number, Formula> }
  | undefined;

/** From now on, hints are kept. */
export function keepHints(): void {
  hints = { types: new WeakMap(), formulas: new Map() };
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
  hints?.formulas.set(formula.wordAt(0), formula);
}

/** The formula whose first word this is. */
export const formulaStartingWith = (word: number): Formula | undefined => hints?.formulas.get(word);
