/** The element types that NVIDIA's tensor cores multiply, and how small whole numbers are written in them. */

/** One type of operand. */
export interface ElementType {
  /** Its name in PTX. */
  ptx: string;
  /** The PTX type of the sums. */
  accumulator: "f32" | "s32";
  bytes: 1 | 2 | 4;
  /** The bits of a whole number that is not zero and at most `largest` in size. */
  encode(value: number): number;
  /** The size of the largest random operand. Larger ones would end a chain of exact sums too soon. */
  largest: number;
  /** Sums are exact while they stay below this size. */
  exactBelow: number;
  /** The first compute capability whose tensor cores `mma.sync` can use for it. */
  since: number;
}

/** Writes whole numbers as floats with fields of these widths, after the sign. */
const asFloat = (exponentBits: number, fractionBits: number): ElementType["encode"] => (value) => {
  const size = Math.abs(value);
  const exponent = 31 - Math.clz32(size);
  const fraction = (size - 2 ** exponent) * 2 ** (fractionBits - exponent);
  const biased = exponent + 2 ** (exponentBits - 1) - 1;
  return (Number(value < 0) << exponentBits | biased) << fractionBits | fraction;
};

const FLOAT_SUMS = { accumulator: "f32", largest: 127, exactBelow: 2 ** 23 } as const;

/** Each type, by the name of its case. */
export const ELEMENT_TYPES = {
  half: { ...FLOAT_SUMS, ptx: "f16", bytes: 2, encode: asFloat(5, 10), since: 7.5 },
  bfloat16: { ...FLOAT_SUMS, ptx: "bf16", bytes: 2, encode: asFloat(8, 7), since: 8 },
  tf32: { ...FLOAT_SUMS, ptx: "tf32", bytes: 4, encode: asFloat(8, 23), since: 8 },
  // Its sums are stored as floats, but the tensor cores keep only 14 of their bits.
  fp8: {
    ptx: "e4m3",
    accumulator: "f32",
    bytes: 1,
    encode: asFloat(4, 3),
    largest: 3,
    exactBelow: 2 ** 14,
    since: 8.9,
  },
  int8: {
    ptx: "s8",
    accumulator: "s32",
    bytes: 1,
    encode: (value) => value,
    largest: 127,
    exactBelow: 2 ** 31,
    since: 7.5,
  },
} as const satisfies Record<string, ElementType>;
