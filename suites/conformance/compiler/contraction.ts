/** Under `FP_CONTRACT OFF`, a product is rounded before it is added. */
import { type BuiltInRow, builtInRow } from "../../kit/expression/mod.ts";
import { anything, exactly } from "../../kit/numbers/accuracy.ts";
import { anyMagnitude, times } from "../../kit/numbers/inputs.ts";
import { FLOATS } from "../../kit/numbers/types.ts";

/** Each expression, with the signs that it gives the product and the term. */
const FORMS: Readonly<Record<string, [code: string, product: number, term: number]>> = {
  add: ["a * b + c", 1, 1],
  subtract: ["a * b - c", 1, -1],
  subtract_from: ["c - a * b", -1, 1],
  negated: ["-(a * b) - c", -1, -1],
};

export const CONTRACTIONS: readonly BuiltInRow[] = Object.entries(FORMS).map((
  [label, [code, productSign, termSign]],
) =>
  builtInRow({
    signature: "T(T, T, T)",
    types: FLOATS,
    label,
    code,
    definitions: "#pragma OPENCL FP_CONTRACT OFF",
    // The term cancels the rounded product, so that only a fused operation leaves anything.
    inputs: (type, random) =>
      times(256, () => {
        const [a, b] = times(2, () => anyMagnitude(type, random, -2, 5));
        return [a, b, -productSign * termSign * type.round(a * b)];
      }),
    expected(a, b, c, type, traits) {
      const product = type.round(a * b);
      const mayBeFlushed = traits.flushes(type) && Math.abs(product) <= type.minNormal;
      if (mayBeFlushed || traits.rounding(type) !== "rte") return anything;
      return exactly(type.round(productSign * product + termSign * c));
    },
  })
);
