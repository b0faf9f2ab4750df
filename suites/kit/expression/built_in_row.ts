/** What the rows of clbench's own suites can declare, beyond what users' rows can. */
import type { EdgeCase } from "../../../runner/mod.ts";
import type { Traits } from "../numbers/traits.ts";
import type { ScalarType } from "../numbers/types.ts";
import type { Arithmetic } from "../spirv/arithmetic.ts";
import type { Type as SpirvType, Value as SpirvValue } from "../spirv/module.ts";
import { type AnyRow, type Row, row, type RowOptions } from "./row.ts";

/** All of a built-in row but its signature and its results. */
export interface BuiltInRowOptions<T extends ScalarType> extends RowOptions<T> {
  /** What every wrong result is, where the row as a whole tests an edge case. */
  edgeCase?: EdgeCase;
  /** The same as SPIR-V, which then runs in place of the code. */
  spirv?: SpirvForm;
  /** The check on the device for the full level's sweep, if the type has one. */
  screen?(type: T, traits: Traits): Screen | undefined;
  /** The most inputs of that sweep. Default: all of up to 32 bits, else 2^30, or 2^28 with 64-bit ones. */
  sweepLimit?: number;
}

/** Adds a row's instructions to a function, and returns the result. `operands` ends with the pointer to a second result. */
export type SpirvForm = (
  body: Arithmetic,
  result: SpirvType,
  ...operands: SpirvValue[]
) => SpirvValue;

/** OpenCL C that picks out the results for the host to judge. */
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

/** A row of any signature, as the checker reads it. */
export interface BuiltInRow extends AnyRow, BuiltInRowOptions<ScalarType> {}

/** Like {@linkcode row}, for a row of clbench's own. */
export function builtInRow<Signature extends string, T extends ScalarType>(
  { edgeCase, spirv, screen, sweepLimit, ...shared }: Row<Signature, T> & BuiltInRowOptions<T>,
): BuiltInRow {
  return { ...row<Signature, T>(shared), edgeCase, spirv, screen, sweepLimit };
}
