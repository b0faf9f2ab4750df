/** How an operation on integers becomes a row. */
import type { BuiltInRowOptions } from "../../kit/expression/built_in_row.ts";
import type { BuiltInRow, Screen } from "../../kit/expression/mod.ts";
import { resultType } from "../../kit/expression/variants.ts";
import { anything, exactly } from "../../kit/numbers/accuracy.ts";
import { INTEGERS, type IntegerType } from "../../kit/numbers/types.ts";

/** The inputs, and their type. */
export interface Operands {
  a: bigint;
  b: bigint;
  c: bigint;
  type: IntegerType;
}

/** The true result, of which the result's type keeps the low bits. Nothing, where it is left open. */
export type Formula = (operands: Operands) => bigint | undefined;

/** C leaves open what a signed type does when it overflows. */
export function unlessOverflowing(
  { signed, min, max }: IntegerType,
  value: bigint,
): bigint | undefined {
  return signed && (value < min || value > max) ? undefined : value;
}

/** Whether a `long` holds every step of a formula, so that it can screen all the inputs. */
export function fitsScreen({ bits }: IntegerType, operands: number): boolean {
  return bits <= 16 || (bits === 32 && operands === 1);
}

function integerScreen(
  type: IntegerType,
  result: IntegerType,
  operands: number,
  inC: string,
): Screen {
  const inputs = ["x = a", "y = b", "z = c"].slice(0, operands);
  return {
    definitions: `enum { BITS = ${type.bits} };
  #define MIN (${type.min}L)
  #define MAX ${type.max}L
  #define OPEN LONG_MIN
  #define UNSIGNED(n) ((n) & (MAX - MIN))
  #define SATURATED(n) ((n) < MIN ? MIN : (n) > MAX ? MAX : (n))
  #define UNLESS_OVERFLOWING(n) (MIN < 0 && ((n) < MIN || (n) > MAX) ? OPEN : (n))

  static long ones(long n) {
    long count = 0;
    for (; n; n &= n - 1) count++;
    return count;
  }

  // Sets every bit below the highest one.
  static long smeared(long n) {
    for (int by = 1; by < BITS; by *= 2) n |= n >> by;
    return n;
  }`,
    locals: `long ${inputs.join(", ")}, truth = ${inC};`,
    share: `truth != OPEN && r_bits != (truth & ${result.max - result.min}L)`,
  };
}

/** `inC` is the formula in OpenCL C, of the `long` inputs `x`, `y` and `z`. It may give `OPEN`. */
export function operation(
  signature: string,
  formula: Formula,
  inC: string | undefined,
  options: Partial<BuiltInRowOptions<IntegerType>> = {},
): BuiltInRow {
  const operands = signature.split(",").length;
  const { types = INTEGERS } = options;
  const results = new Map(types.map((type) => [type, resultType(signature, type) as IntegerType]));
  return {
    ...options as Partial<BuiltInRow>,
    signature,
    types,
    expected(...args: unknown[]) {
      const [a, b, c] = args as bigint[];
      const type = args[operands] as IntegerType;
      const value = formula({ a, b, c, type });
      return value === undefined ? anything : exactly(results.get(type)!.wrap(value));
    },
    screen: (type: IntegerType) =>
      inC && fitsScreen(type, operands)
        ? integerScreen(type, results.get(type)!, operands, inC)
        : undefined,
  };
}
