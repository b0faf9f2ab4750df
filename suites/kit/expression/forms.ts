/** Further rows that follow from one. */
import { exactly } from "../numbers/accuracy.ts";
import type { ScalarType } from "../numbers/types.ts";
import type { BuiltInRow, BuiltInRowOptions } from "./built_in_row.ts";
import type { InputValues } from "./row.ts";
import { VECTOR_WIDTHS } from "./variants.ts";

/** A row, and its forms in which some operands are one scalar for a whole vector. */
export function withScalars(main: BuiltInRow, ...signatures: string[]): BuiltInRow[] {
  const forms = signatures.map((signature) => {
    const isFirst = signature.includes("(scalar");
    const label = [main.label, isFirst ? "scalar_first" : "scalar"].filter(Boolean).join("/");
    return { ...main, signature, label, widths: VECTOR_WIDTHS };
  });
  return [main, ...forms];
}

/** A built-in or an operator that is true or false. */
export interface Test<Operands extends string, T extends ScalarType>
  extends Omit<BuiltInRowOptions<T>, "screen"> {
  /** Such as `T, T`. */
  operands: Operands;
  holds(...args: [...InputValues<Operands, T>, type: T]): boolean;
  /** The same in OpenCL C, for the types that have a screen. */
  holdsInC?(type: T): string | false;
}

/** A test's two rows: a scalar's truth is the `int` 1, and that of a vector's lane is -1. */
export function truthRows<Operands extends string, T extends ScalarType>(
  { operands, holds, holdsInC, ...options }: Test<Operands, T>,
): [scalar: BuiltInRow, vector: BuiltInRow] {
  const rowOf = (result: string, truth: bigint, widths: readonly number[]): BuiltInRow => ({
    ...options as BuiltInRowOptions<ScalarType>,
    signature: `${result}(${operands})`,
    widths,
    expected: (...args) =>
      exactly((holds as (...args: unknown[]) => boolean)(...args) ? truth : 0n),
    screen(type) {
      const condition = holdsInC?.(type as T);
      return condition ? { share: `r != (${condition} ? ${truth} : 0)` } : undefined;
    },
  });
  return [rowOf("int", 1n, [1]), rowOf("I", -1n, VECTOR_WIDTHS)];
}
