/** How a built-in is declared. */
import { checkOptions } from "../../../base/options.ts";
import type { Device } from "../../../ffi/mod.ts";
import type { Random } from "../../../runner/mod.ts";
import type { Expectation } from "../numbers/accuracy.ts";
import type { Traits } from "../numbers/traits.ts";
import type { ScalarType, Value } from "../numbers/types.ts";

/** The host's value for one operand of a signature. */
export type OperandValue<Operand extends string, T extends ScalarType> = Operand extends
  `scalar ${infer Name}` ? OperandValue<Name, T>
  : Operand extends `${infer Name}[${string}]` ? OperandValue<Name, T>[]
  : Operand extends "T" ? T["max"]
  : Operand extends "half" | "float" | "double" ? number
  : bigint;

/** The host's values for a signature's inputs, or for a part of its list of operands. */
export type InputValues<Signature extends string, T extends ScalarType> = Signature extends
  `${string}(${infer List})` ? InputValues<List, T>
  : Signature extends `${infer First}, ${infer Rest}`
    ? [OperandValue<First, T>, ...InputValues<Rest, T>]
  : Signature extends `*${string}` ? []
  : [OperandValue<Signature, T>];

/** What a row's code is written for. */
export interface CodeContext<T extends ScalarType> {
  /** The row's type. */
  type: T;
  /** The number of lanes. */
  width: number;
  /** A scalar type's name at this width, such as `int4` for `int`. */
  vector(name: string): string;
}

/** All of a row but its signature and its results. */
export interface RowOptions<T extends ScalarType> {
  /** What `T` stands for, in turn. A type that the device lacks is skipped. */
  types: readonly T[];
  /**
   * The expression in OpenCL C. Its inputs are `a`, `b` and `c`, and `s` points to a second result.
   * Default: a call of the function that the case is named after.
   */
  code?: string | ((context: CodeContext<T>) => string);
  /** Functions or macros that the code needs. */
  definitions?: string;
  /** Options for the compiler. */
  flags?: string | ((device: Device) => string);
  /** Default: 1, 2, 3, 4, 8 and 16. */
  widths?: readonly number[];
  /** Tells this row's subcases from those of the case's other rows. */
  label?: string;
  /** Returns the reason to skip the row, if there is one. */
  requires?(device: Device): string | false | undefined;
  /** Inputs besides the edges and the seeded ones. Each lists all the lanes of all the operands. */
  inputs?(type: T, random: Random, width: number): Value[][];
  /** Subnormal values may be flushed to zero on any device. */
  flushes?: boolean;
}

/** One form of a built-in, for each of some types. */
export interface Row<Signature extends string, T extends ScalarType> extends RowOptions<T> {
  /**
   * The result and the operands, such as `T(T, int)`. `T` is the row's type, `U` and `I` are the
   * unsigned and signed integers of its size, and `W` is the integer twice as wide. Each is a vector
   * of the width under test, and lanes are independent. `scalar T` is one value for all lanes, and a
   * last operand such as `*int` points to a second result.
   *
   * Where lanes depend on each other, write vectors as `T[]`, or as `T[4]` for a fixed width. The
   * host then gets arrays, and every other operand is a scalar.
   */
  signature: Signature;
  /** The right result; or a list, for each lane of an array and for a second result. */
  expected(
    ...args: [...InputValues<Signature, T>, type: T, traits: Traits]
  ): Expectation | Expectation[];
}

/** A row of any signature. */
export interface AnyRow extends RowOptions<ScalarType> {
  /** See {@linkcode Row.signature}. */
  signature: string;
  /** See {@linkcode Row.expected}. */
  expected(...args: never[]): Expectation | Expectation[];
}

/** Checks a row's types against its signature, where it is not the first argument of `expression`. */
export function row<Signature extends string, T extends ScalarType>(
  declaration: Row<Signature, T>,
): AnyRow {
  checkOptions(declaration, {
    signature: true,
    expected: true,
    types: true,
    code: true,
    definitions: true,
    flags: true,
    widths: true,
    label: true,
    requires: true,
    inputs: true,
    flushes: true,
  });
  const { signature, types, widths } = declaration;
  const empty = (types.length === 0 && "types") || (widths?.length === 0 && "widths");
  if (empty) {
    throw new TypeError(`the row ${signature} has no ${empty}, and so would check nothing`);
  }
  return declaration as unknown as AnyRow;
}
