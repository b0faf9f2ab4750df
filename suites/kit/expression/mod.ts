/** Built-ins as rows. */
import type { About, BuiltInCase, Case } from "../../../runner/mod.ts";
import type { ScalarType } from "../numbers/types.ts";
import type { BuiltInRow } from "./built_in_row.ts";
import { type AnyRow, type Row, row } from "./row.ts";
import { expressionSubcases } from "./subcases.ts";
import type { Expression } from "./variants.ts";

export { truthRows, withScalars } from "./forms.ts";
export { type BuiltInRow, builtInRow, type Screen } from "./built_in_row.ts";
export { defaultCall, type Expression, VECTOR_WIDTHS, WIDTHS, widthsTaken } from "./variants.ts";

/** A case that keeps its rows, so that tests can go through all the rows of all the suites. */
export type ExpressionCase = BuiltInCase & { expression: Expression };

function declareCase(expression: Expression, batch?: readonly Expression[]): ExpressionCase {
  return {
    id: expression.name,
    expression,
    subcases: (t) => expressionSubcases(t, expression, batch),
  };
}

/**
 * Declares a check of an OpenCL C expression, for each of some types and vector widths. The kernel,
 * the inputs, the comparison and the text of a failure all follow from the row. Further rows, made
 * with {@linkcode row}, are further forms of the same built-in.
 *
 * @param name The case's id within its suite, and by default the function that is called.
 * @param row The signature, the types and the right result.
 * @param others Further forms of the same function.
 * @throws {TypeError} If a row has no types or no widths.
 *
 * @example
 * ```ts
 * import { exactly, expression, INTEGERS, suite } from "@acme/clbench";
 *
 * export default suite("mine", [
 *   expression("mad_sat", {
 *     signature: "T(T, T, T)",
 *     types: INTEGERS,
 *     expected: (a, b, c, type) => exactly(type.saturate(a * b + c)),
 *   }),
 * ]);
 * ```
 */
export function expression<Signature extends string, T extends ScalarType>(
  name: string,
  { description, specification, ...first }: Row<Signature, T> & About,
  ...others: AnyRow[]
): Case[] {
  return [{ ...declareCase({ name, rows: [row(first), ...others] }), description, specification }];
}

/** A table of built-ins by name, each with its rows. */
export function expressionTable(
  rows: Readonly<Record<string, BuiltInRow | BuiltInRow[]>>,
): Expression[] {
  return Object.entries(rows).map(([name, own]) => ({ name, rows: [own].flat() }));
}

/** What the cases of a table say about themselves. `describe` gets the segments of a case's name. */
export interface TableAbout {
  specification: string | ((name: string) => string);
  describe(...name: string[]): string;
}

/** The cases of a table, of which every `size` are compiled together. A program costs PoCL 0.5 s. */
export function inBatches(
  table: readonly Expression[],
  size: number,
  { describe, specification }: TableAbout,
): BuiltInCase[] {
  return table.map((each, index) => {
    const first = index - index % size;
    const batch = table.slice(first, first + size);
    const description = describe(...each.name.split("/"));
    const link = typeof specification === "string" ? specification : specification(each.name);
    return {
      ...declareCase(each, batch),
      description,
      specification: link,
      affinity: batch[0].name,
    };
  });
}
