/** Operations that rearrange lanes: shuffles, swizzles, literals and reinterpretation. */
import { type BuiltInRow, builtInRow, VECTOR_WIDTHS } from "../../kit/expression/mod.ts";
import { exactly, type Expectation } from "../../kit/numbers/accuracy.ts";
import { range, times } from "../../kit/numbers/inputs.ts";
import { BIT_PATTERNS, FLOATS, fromBits, INTEGERS, integerType } from "../../kit/numbers/types.ts";

/** A vector of three can be neither shuffled nor halved. */
const EVEN_WIDTHS = [2, 4, 8, 16];

/** The lanes are few and their values do not matter, so a long sweep would add nothing. */
const MOVING = { types: BIT_PATTERNS, sweepLimit: 2 ** 10 };

function shuffles(name: "shuffle" | "shuffle2"): BuiltInRow[] {
  return EVEN_WIDTHS.map((lanes) => ({
    ...MOVING,
    signature: `T[${lanes}](T[], ${name === "shuffle2" ? "T[], " : ""}U[${lanes}])`,
    widths: EVEN_WIDTHS,
    label: `mask=${lanes}`,
    expected(...args: unknown[]): Expectation[] {
      const source = args.slice(0, -3).flat() as bigint[];
      const mask = args.at(-3) as bigint[];
      return mask.map((index) => exactly(source[Number(index % BigInt(source.length))]));
    },
  }));
}

/** Such as `s30a`. */
const numbered = (lanes: readonly number[]): string =>
  `s${lanes.map((n) => n.toString(16)).join("")}`;
const lettered = (lanes: readonly number[]): string => lanes.map((n) => "xyzw"[n]).join("");

/** Each lane once, out of order. */
const permuted = (width: number): number[] => times(width, (n) => (5 * n + 1) % width);
/** Some lanes twice. */
const repeated = (width: number): number[] => times(width, (n) => (width - 1 - (n >> 1)) % width);

/** A row whose `code` gives the lanes of `a` and `b` that `picked` lists; those of `b` are counted on. */
function picking(
  label: string,
  widths: readonly number[],
  code: (width: number, type: string) => string,
  picked: (width: number) => number[],
): BuiltInRow {
  return builtInRow({
    ...MOVING,
    signature: "T[](T[], T[])",
    label,
    widths,
    code: ({ type, width, vector }) => code(width, vector(type.name)),
    expected: (a, b) => picked(a.length).map((lane) => exactly(a[lane] ?? b[lane - a.length])),
  });
}

const swizzle: BuiltInRow[] = [
  picking("numbers", VECTOR_WIDTHS, (width) => `a.${numbered(permuted(width))}`, permuted),
  picking("letters", [2, 3, 4], (width) => `a.${lettered(repeated(width))}`, repeated),
  picking(
    "halves",
    EVEN_WIDTHS,
    (_, type) => `(${type})(a.hi, b.lo)`,
    (width) => range(width / 2, 3 * width / 2 - 1),
  ),
  picking(
    "parities",
    EVEN_WIDTHS,
    (_, type) => `(${type})(a.odd, b.even)`,
    (width) => times(width, (n) => 2 * n + Number(n < width / 2)),
  ),
  picking(
    "assigned",
    VECTOR_WIDTHS,
    (width) => `(a.${numbered(permuted(width))} = b, a)`,
    (width) => times(width, (n) => width + permuted(width).indexOf(n)),
  ),
  picking(
    "partly_assigned",
    EVEN_WIDTHS,
    () => "(a.even = b.hi, a)",
    (width) => times(width, (n) => n % 2 ? n : (3 * width + n) / 2),
  ),
];

/** The sizes of the parts that a literal is put together from. */
const PARTS: Readonly<Record<number, number[]>> = {
  2: [1, 1],
  3: [1, 2],
  4: [1, 2, 1],
  8: [3, 1, 4],
  16: [2, 8, 1, 3, 2],
};

function literalOfParts(width: number, type: string): string {
  const lanes = permuted(width);
  return `(${type})(${
    PARTS[width].map((size) => `a.${numbered(lanes.splice(0, size))}`).join(", ")
  })`;
}

const literal: BuiltInRow[] = [
  picking("parts", VECTOR_WIDTHS, literalOfParts, permuted),
  picking(
    "scalar",
    VECTOR_WIDTHS,
    (_, type) => `(${type})(b.s1)`,
    (width) => times(width, () => width + 1),
  ),
];

/** Only the same number of lanes, or three from four, gives a result that is specified. */
const asType: BuiltInRow[] = [
  ...[true, false].map((signed) =>
    builtInRow({
      ...MOVING,
      signature: signed ? "I(T)" : "U(T)" as "I(T)",
      label: signed ? "signed" : "unsigned",
      code: ({ type, vector }) => `as_${vector(integerType(type.bytes, signed).name)}(a)`,
      expected: (a, { bytes }) => exactly(integerType(bytes, signed).wrap(a)),
    })
  ),
  ...FLOATS.map((to) =>
    builtInRow({
      ...MOVING,
      signature: `${to.name}(T)` as "float(T)",
      types: INTEGERS.filter(({ bytes }) => bytes === to.bytes),
      label: to.name,
      code: ({ vector }) => `as_${vector(to.name)}(a)`,
      expected: (a) => exactly(fromBits(to, a)),
    })
  ),
  builtInRow({
    ...MOVING,
    signature: "T[3](T[])",
    widths: [4],
    label: "three",
    code: ({ type }) => `as_${type.name}3(a)`,
    expected: (a) => a.slice(0, 3).map(exactly),
  }),
];

export const LANES: Readonly<Record<string, BuiltInRow[]>> = {
  shuffle: shuffles("shuffle"),
  shuffle2: shuffles("shuffle2"),
  swizzle,
  literal,
  as_type: asType,
};
