/** How a built-in is declared. */
import type { Device } from "../../../ffi/mod.ts";
import type { EdgeCase, Random } from "../../../runner/mod.ts";
import type { Expectation } from "../numbers/accuracy.ts";
import type { Traits } from "../numbers/traits.ts";
import type { ScalarType, Value } from "../numbers/types.ts";
import type { Arithmetic } from "../spirv/arithmetic.ts";
import type { Type as SpirvType, Value as SpirvValue } from "../spirv/module.ts";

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
  /**
   * What every wrong result is, where the row as a whole tests an edge case.
   * @ignore
   */
  edgeCase?: EdgeCase;
  /**
   * The same as SPIR-V, which then runs in place of the code.
   * @ignore
   */
  spirv?: SpirvForm;
  /**
   * The check on the device for the full level's sweep, if the type has one.
   * @ignore
   */
  screen?(type: T, traits: Traits): Screen | undefined;
  /**
   * The most inputs of that sweep. Default: all of up to 32 bits, else 2^30, or 2^28 with 64-bit ones.
   * @ignore
   */
  sweepLimit?: number;
}

/**
 * Adds a row's instructions to a function, and returns the result. `operands` ends with the pointer to a second result.
 * @internal
 */
export type SpirvForm = (
  body: Arithmetic,
  result: SpirvType,
  ...operands: SpirvValue[]
) => SpirvValue;

/**
 * OpenCL C that picks out the results for the host to judge.
 * @internal
 */
export interface Screen {
  /**
   * The share of its limit that the error takes, or any number above 1 for a wrong result. It reads
   * the scalar inputs `a`, `b` and `c`, and the results `r` and `s`.
   */
  share: string;
  /** Statements that come before it. */
  locals?: string;
  /** Functions that it calls. */
  definitions?: string;
  /** A number that it reads as `form`, so that similar rows can share one program. */
  form?: number;
  /** A type that it works in, and that a device may lack. */
  needs?: string;
  /** It holds every result to a tolerance, even those that the host expects exactly. */
  approximate?: boolean;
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
  const { signature, types, widths } = declaration;
  const empty = (types.length === 0 && "types") || (widths?.length === 0 && "widths");
  if (empty) {
    throw new TypeError(`the row ${signature} has no ${empty}, and so would check nothing`);
  }
  return declaration as unknown as AnyRow;
}
