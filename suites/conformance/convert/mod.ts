/** Conversions between every pair of scalar types: OpenCL C, "Explicit Casts" and "Explicit Conversions". */
import type { Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { type BuiltInRow, builtInRow, inBatches, withScalars } from "../../kit/expression/mod.ts";
import {
  anything,
  exactly,
  type Expectation,
  recommended,
  rounded,
} from "../../kit/numbers/accuracy.ts";
import { realOfInteger, type Rounding, ROUNDINGS, roundToWhole } from "../../kit/numbers/real.ts";
import type { Traits } from "../../kit/numbers/traits.ts";
import { type IntegerType, type ScalarType, TYPES, type Value } from "../../kit/numbers/types.ts";
import { openclC } from "../../kit/specification.ts";
import { boundariesAndTies } from "./inputs.ts";
import { conversionScreen } from "./screen.ts";

/** One of the functions for a pair of types. Without `rounding`, it has no such suffix. */
interface Form {
  saturates: boolean;
  rounding?: Rounding;
}

const SATURATED_NAN =
  "a saturated conversion of a NaN does not give 0; it should, and from OpenCL 3.1 on it must";

function toInteger(to: IntegerType, value: Value, saturates: boolean, mode: Rounding): Expectation {
  const isInRange = value >= to.min && value <= to.max;
  if (typeof value === "bigint") {
    if (saturates) return exactly(to.saturate(value));
    // C defines the wrapping of unsigned types only.
    return isInRange || !to.signed ? exactly(to.wrap(value)) : anything;
  }
  if (isInRange) return exactly(to.saturate(BigInt(roundToWhole(value, mode))));
  if (!saturates) return anything;
  return exactly(Number.isNaN(value) ? 0n : value < 0 ? to.min : to.max);
}

function converted(to: ScalarType, value: Value, saturates: boolean, mode: Rounding): Expectation {
  if (to.kind === "integer") return toInteger(to, value, saturates, mode);
  if (typeof value === "number") return rounded(value, mode);
  return rounded(value === 0n ? 0 : realOfInteger(value), mode);
}

function conversionRow(
  to: ScalarType,
  from: ScalarType,
  { saturates, rounding }: Form,
): BuiltInRow {
  const suffix = (saturates ? "_sat" : "") + (rounding ? `_${rounding}` : "");
  const modeOn = (traits: Traits): Rounding =>
    rounding ?? (to.kind === "integer" ? "rtz" : traits.rounding(to));
  return builtInRow({
    signature: `${to.name}(T)` as "T(T)",
    types: [from],
    label: `${saturates ? "sat" : "plain"}/${rounding ?? "default"}`,
    code: ({ vector }) => `convert_${vector(to.name)}${suffix}(a)`,
    inputs: (_, random) => boundariesAndTies(to, from, random).map((value) => [value]),
    expected(a, _, traits): Expectation {
      const result = converted(to, a, saturates, modeOn(traits));
      const isAdvice = saturates && Number.isNaN(a) && traits.version < 3.1;
      return isAdvice ? recommended(result, SATURATED_NAN) : result;
    },
    screen: (_, traits) => conversionScreen(to, from, saturates, modeOn(traits), traits),
  });
}

function conversionRows(to: ScalarType, from: ScalarType): BuiltInRow[] {
  const functions = (to.kind === "integer" ? [false, true] : [false]).flatMap((saturates) =>
    [undefined, ...ROUNDINGS].map((rounding) => conversionRow(to, from, { saturates, rounding }))
  );
  const cast: BuiltInRow = {
    ...functions[0],
    label: "cast",
    widths: [1],
    code: ({ vector }) => `(${vector(to.name)})a`,
  };
  return [...functions, ...withScalars(cast, `${to.name}(scalar T)`)];
}

const ALL: readonly ScalarType[] = Object.values(TYPES);

export const convert: Suite = builtInSuite("convert", [
  inBatches(
    ALL.flatMap((to) =>
      ALL.map((from) => ({ name: `${to.name}/${from.name}`, rows: conversionRows(to, from) }))
    ),
    6,
    {
      describe: (to, from) =>
        `Conversions from ${from} to ${to} are right, with each rounding and saturation.`,
      specification: openclC("explicit-conversions"),
    },
  ),
]);
