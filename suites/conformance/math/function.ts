/** What the tables of math functions have in common, and how an entry becomes a case. */
import type { BuiltInRowOptions } from "../../kit/expression/built_in_row.ts";
import { builtInRow, defaultCall, type Expression, withScalars } from "../../kit/expression/mod.ts";
import type { Expectation } from "../../kit/numbers/accuracy.ts";
import type { Traits } from "../../kit/numbers/traits.ts";
import type { FloatType, Value } from "../../kit/numbers/types.ts";

/** A row that has yet to get its type. The host sees every argument as a number, an `int` too. */
export interface MathFunction extends Omit<BuiltInRowOptions<FloatType>, "types"> {
  signature: string;
  expected(values: Arguments, type: FloatType, traits: Traits): Expectation | Expectation[];
  /** The signature of a form that takes one scalar for a whole vector. */
  scalarForm?: string;
}

/** One to three arguments. */
export type Arguments = [x: number, y: number, z: number];

/** Math functions by name. */
export type MathTable = Readonly<Record<string, MathFunction>>;

/** The case `name/label`. */
export function mathCase(
  name: string,
  label: string,
  type: FloatType,
  { scalarForm, expected, ...options }: MathFunction,
): Expression {
  const main = builtInRow({
    code: defaultCall(name, options.signature),
    ...options,
    types: [type],
    expected(...args: unknown[]): Expectation | Expectation[] {
      const values = (args.slice(0, -2) as Value[]).map(Number) as Arguments;
      return expected(values, type, args.at(-1) as Traits);
    },
  });
  return { name: `${name}/${label}`, rows: scalarForm ? withScalars(main, scalarForm) : [main] };
}
