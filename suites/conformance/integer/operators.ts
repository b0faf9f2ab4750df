/** OpenCL C, "Operators", for integers. */
import {
  type BuiltInRow,
  truthRows,
  VECTOR_WIDTHS,
  withScalars,
} from "../../kit/expression/mod.ts";
import { randomValue, times } from "../../kit/numbers/inputs.ts";
import { INTEGERS, type IntegerType } from "../../kit/numbers/types.ts";
import { fitsScreen, type Formula, operation, unlessOverflowing } from "./operation.ts";

/** Compilers turn a division by a constant into shifts or a product. */
const DIVISORS = [7n, 16n, -5n];
/** Constant counts: one that every type has, and two that must be cut down. */
const SHIFT_COUNTS = [3n, 41n, 65n];

type Arithmetic = (a: bigint, b: bigint) => bigint;

function arithmetic(symbol: string, compute: Arithmetic): BuiltInRow[] {
  const main = operation(
    "T(T, T)",
    ({ a, b, type }) => unlessOverflowing(type, compute(a, b)),
    `UNLESS_OVERFLOWING(x ${symbol} y)`,
    { code: `a ${symbol} b` },
  );
  return withScalars(main, symbol === "-" ? "T(scalar T, T)" : "T(T, scalar T)");
}

function unary(code: string, compute: (a: bigint) => bigint, inC: string): BuiltInRow {
  const formula: Formula = ({ a, type }) => unlessOverflowing(type, compute(a));
  return operation("T(T)", formula, `UNLESS_OVERFLOWING(${inC})`, { code });
}

/** The operator's value and its operand afterwards, joined so that both count. */
function stepping(symbol: string, by: bigint): BuiltInRow[] {
  return [`${symbol}a`, `a${symbol}`].map((code, isAfter) => {
    const formula: Formula = ({ a, type }) => {
      const stepped = unlessOverflowing(type, a + by);
      return stepped === undefined ? undefined : (isAfter ? a : stepped) ^ type.wrap(stepped) >> 1n;
    };
    return operation("T(T)", formula, undefined, {
      label: isAfter ? "after" : "before",
      code: ({ type }) => `(r = ${code}, r ^ a >> (${type.name})1)`,
    });
  });
}

/** A divisor of zero, or a quotient that overflows, gives any value but must raise no exception. */
function division(symbol: string, compute: Arithmetic): BuiltInRow[] {
  const formula: Formula = ({ a, b, type }) =>
    b === 0n || (b === -1n && a === type.min) ? undefined : compute(a, b);
  const main = operation(
    "T(T, T)",
    formula,
    `y == 0 || (y == -1 && x == MIN) ? OPEN : x ${symbol} y`,
    {
      code: `a ${symbol} b`,
      // Random operands give a quotient of 0 or ±1, and never leave a remainder near the divisor.
      inputs: (type, random) =>
        times(256, () => {
          const a = randomValue(type, random) as bigint;
          const b = (randomValue(type, random) as bigint >> BigInt(type.bits / 2)) || 1n;
          return [a - a % b + BigInt(random.integer(-1, 1)), b];
        }),
    },
  );
  const byConstant = DIVISORS.map((divisor) =>
    operation("T(T)", ({ a, type }) => compute(a, type.wrap(divisor)), undefined, {
      label: `by=${divisor}`,
      code: ({ type }) => `a ${symbol} (${type.name})${divisor}`,
    })
  );
  return [...withScalars(main, "T(T, scalar T)", "T(scalar T, T)"), ...byConstant];
}

/** Only the count's low bits matter: as many as the type needs, after a scalar's promotion to `int`. */
function shift(symbol: string, compute: Arithmetic): BuiltInRow[] {
  const kinds = [
    { result: "U", widths: [1], leastBits: 32 },
    { result: "T", widths: VECTOR_WIDTHS, leastBits: 8 },
  ];
  return kinds.flatMap(({ result, widths, leastBits }) => {
    const shifted = (a: bigint, count: bigint, { bits }: IntegerType): bigint =>
      compute(a, count & BigInt(Math.max(bits, leastBits) - 1));
    const main = operation(
      `${result}(T, T)`,
      ({ a, b, type }) => shifted(a, b, type),
      `x ${symbol} (y & (max((int)BITS, ${leastBits}) - 1))`,
      { code: `a ${symbol} b`, widths },
    );
    const byConstant = SHIFT_COUNTS.map((count) =>
      operation(`${result}(T)`, ({ a, type }) => shifted(a, count, type), undefined, {
        label: `by=${count}`,
        code: ({ type }) => `a ${symbol} (${type.name})${count}`,
        widths,
      })
    );
    return [...widths.includes(1) ? [main] : withScalars(main, "T(T, scalar T)"), ...byConstant];
  });
}

function bitwise(symbol: string, compute: Arithmetic): BuiltInRow[] {
  const code = `a ${symbol} b`;
  const main = operation("T(T, T)", ({ a, b }) => compute(a, b), `x ${symbol} y`, { code });
  return withScalars(main, "T(T, scalar T)");
}

function comparison(symbol: string, holds: (a: bigint, b: bigint) => boolean): BuiltInRow[] {
  const [scalar, vector] = truthRows({
    operands: "T, T",
    types: INTEGERS,
    code: `a ${symbol} b`,
    holds,
    holdsInC: (type: IntegerType) => fitsScreen(type, 2) && `(long)a ${symbol} (long)b`,
  });
  return [scalar, ...withScalars(vector, "I(T, scalar T)")];
}

/** A vector's condition is the top bit of each lane. */
const conditional: BuiltInRow[] = [
  operation("T(T, T, I)", ({ a, b, c }) => c !== 0n ? a : b, undefined, {
    code: "c ? a : b",
    widths: [1],
  }),
  operation("T(T, T, I)", ({ a, b, c }) => c < 0n ? a : b, undefined, {
    code: "c ? a : b",
    widths: VECTOR_WIDTHS,
  }),
];

/** Each compound assignment in turn. */
const assign: BuiltInRow = operation(
  "T(T, T, T)",
  ({ a, b, c, type: { wrap } }) =>
    (wrap(wrap((a + b) * 5n ^ c) / 3n - b << 2n) >> 1n | b & c) & ~1n,
  undefined,
  {
    types: INTEGERS.filter(({ signed }) => !signed),
    code: ({ type: { name } }) =>
      `(a += b, a *= (${name})5, a ^= c, a /= (${name})3, a -= b, a <<= (${name})2, a >>= (${name})1, ` +
      `c &= b, a |= c, b = a, b %= (${name})2, a - b)`,
  },
);

export const OPERATORS: Readonly<Record<string, BuiltInRow | BuiltInRow[]>> = {
  add: arithmetic("+", (a, b) => a + b),
  subtract: arithmetic("-", (a, b) => a - b),
  multiply: arithmetic("*", (a, b) => a * b),
  divide: division("/", (a, b) => a / b),
  negate: unary("-a", (a) => -a, "-x"),
  increment: stepping("++", 1n),
  remainder: division("%", (a, b) => a % b),
  decrement: stepping("--", -1n),
  not: unary("~a", (a) => ~a, "~x"),
  shift_left: shift("<<", (a, count) => a << count),
  and: bitwise("&", (a, b) => a & b),
  or: bitwise("|", (a, b) => a | b),
  shift_right: shift(">>", (a, count) => a >> count),
  xor: bitwise("^", (a, b) => a ^ b),
  less: comparison("<", (a, b) => a < b),
  less_equal: comparison("<=", (a, b) => a <= b),
  greater: comparison(">", (a, b) => a > b),
  greater_equal: comparison(">=", (a, b) => a >= b),
  equal: comparison("==", (a, b) => a === b),
  not_equal: comparison("!=", (a, b) => a !== b),
  logical_and: comparison("&&", (a, b) => a !== 0n && b !== 0n),
  logical_or: comparison("||", (a, b) => a !== 0n || b !== 0n),
  logical_not: truthRows({ operands: "T", types: INTEGERS, code: "!a", holds: (a) => a === 0n }),
  conditional,
  assign,
};
