/** OpenCL C, "Relational Functions", and the relational operators for floating-point types. */
import type { Random, Suite } from "../../runner/mod.ts";
import { builtInSuite } from "../kit/built_in.ts";
import {
  type BuiltInRow,
  builtInRow,
  expressionTable,
  inBatches,
  truthRows,
  VECTOR_WIDTHS,
} from "../kit/expression/mod.ts";
import { exactly } from "../kit/numbers/accuracy.ts";
import { anyMagnitude, times } from "../kit/numbers/inputs.ts";
import {
  BIT_PATTERNS,
  FLOATS,
  type FloatType,
  INTEGERS,
  type IntegerType,
  neighbour,
  toBits,
} from "../kit/numbers/types.ts";
import { openclC } from "../kit/specification.ts";

function nearlyEqual(type: FloatType, random: Random): number[][] {
  return times(192, (n) => {
    const value = anyMagnitude(type, random);
    return [value, neighbour(type, value, n % 3 - 1)];
  });
}

/** A function of two numbers, and the operator that means the same, if there is one. */
function comparison(holds: (a: number, b: number) => boolean, symbol?: string): BuiltInRow[] {
  const test = { operands: "T, T", types: FLOATS, inputs: nearlyEqual, holds } as const;
  const asOperator = symbol ? truthRows({ ...test, code: `a ${symbol} b`, label: "operator" }) : [];
  return [...truthRows(test), ...asOperator];
}

/** A test of one number. `inC` tests its `size`, which is its bits without the sign. */
function kindOfNumber(holds: (a: number, type: FloatType) => boolean, inC: string): BuiltInRow[] {
  return truthRows({
    operands: "T",
    types: FLOATS,
    holds,
    holdsInC: (type) =>
      inC.replaceAll("size", `(a_bits & ${(1n << BigInt(type.bits - 1)) - 1n}UL)`)
        .replace("infinity", `${toBits(type, Infinity)}UL`)
        .replace("normal", `${toBits(type, type.minNormal)}UL`),
  });
}

const hasTopBit = (value: bigint, { bits }: IntegerType): boolean =>
  (value >> BigInt(bits - 1) & 1n) === 1n;

/** `any` or `all`. Random lanes would never agree, so its inputs have one lane that differs, or none. */
function ofLanes(method: "some" | "every"): BuiltInRow {
  return builtInRow({
    signature: "int(T[])",
    types: INTEGERS.filter(({ signed }) => signed),
    inputs: ({ min, max }, _, width) =>
      times(
        width + 1,
        (odd) =>
          [[min, max], [max, min]].map(([one, rest]) =>
            times(width, (lane) => lane === odd ? one : rest)
          ),
      ).flat(),
    expected: (lanes) => exactly(BigInt(lanes[method]((lane) => lane < 0n))),
  });
}

/** A scalar's condition is that it is not 0, and a lane's is its top bit. */
function select(condition: "I" | "U"): BuiltInRow[] {
  const form = {
    signature: `T(T, T, ${condition})` as "T(T, T, I)",
    types: BIT_PATTERNS,
    label: condition === "I" ? "signed" : "unsigned",
  };
  return [
    builtInRow({ ...form, widths: [1], expected: (a, b, c) => exactly(c !== 0n ? b : a) }),
    builtInRow({
      ...form,
      widths: VECTOR_WIDTHS,
      expected: (a, b, c, type) => exactly(hasTopBit(c, type) ? b : a),
    }),
  ];
}

const TABLE = expressionTable({
  isequal: comparison((a, b) => a === b, "=="),
  isnotequal: comparison((a, b) => a !== b, "!="),
  isgreater: comparison((a, b) => a > b, ">"),
  isgreaterequal: comparison((a, b) => a >= b, ">="),
  isless: comparison((a, b) => a < b, "<"),
  islessequal: comparison((a, b) => a <= b, "<="),
  islessgreater: comparison((a, b) => a < b || a > b),
  isordered: comparison((a, b) => !Number.isNaN(a) && !Number.isNaN(b)),
  isunordered: comparison((a, b) => Number.isNaN(a) || Number.isNaN(b)),
  isfinite: kindOfNumber((a) => Number.isFinite(a), "size < infinity"),
  isinf: kindOfNumber((a) => Math.abs(a) === Infinity, "size == infinity"),
  isnan: kindOfNumber((a) => Number.isNaN(a), "size > infinity"),
  isnormal: kindOfNumber(
    (a, { minNormal }) => Number.isFinite(a) && Math.abs(a) >= minNormal,
    "size >= normal && size < infinity",
  ),
  signbit: truthRows({
    operands: "T",
    types: BIT_PATTERNS.slice(INTEGERS.length),
    holds: hasTopBit,
    holdsInC: ({ bits }) => `a_bits >> ${bits - 1}`,
  }),
  any: ofLanes("some"),
  all: ofLanes("every"),
  bitselect: builtInRow({
    signature: "T(T, T, T)",
    types: BIT_PATTERNS,
    expected: (a, b, c) => exactly(a & ~c | b & c),
  }),
  select: [...select("I"), ...select("U")],
});

export const relational: Suite = builtInSuite("relational", [inBatches(TABLE, 8, {
  describe: (name) => `The function ${name} gives the right answer for scalars and for vectors.`,
  specification: openclC("relational-functions"),
})]);
