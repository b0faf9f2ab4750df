/** Conditions on inputs that the entries of several drivers share. */
import type { ResultEvidence } from "../kit/expression/assessment.ts";
import type { IntegerType } from "../kit/numbers/types.ts";
import { integerResult, type Symptom } from "./symptoms.ts";

/** Whether a value is ±2^n, of which an approximation has the least to round. */
export const isPowerOfTwo = (x: number): boolean =>
  Math.abs(x) === 2 ** Math.round(Math.log2(Math.abs(x)));

/** Whether any operand is a NaN. */
export const hasNaN = ({ inputs }: { inputs: readonly number[] }): boolean =>
  inputs.some(Number.isNaN);

/** Whether a result is one of its operands. */
export const isAnOperand = ({ inputs, actual }: ResultEvidence<number>): boolean =>
  inputs.includes(actual);

/** One call of `mad_sat`, in exact arithmetic. */
export interface MultiplyAdd {
  type: IntegerType;
  width: number;
  factors: readonly bigint[];
  product: bigint;
  sum: bigint;
  /** Whether the sum is beyond the type, so that the result must saturate. */
  overflows: boolean;
}

function multiplyAdd(
  { type, width, inputs: [a, b, c] }: Pick<ResultEvidence<bigint>, "type" | "width" | "inputs">,
): MultiplyAdd {
  const integer = type as IntegerType;
  const sum = a * b + c;
  const overflows = integer.saturate(sum) !== sum;
  return { type: integer, width, factors: [a, b], product: a * b, sum, overflows };
}

/** `mad_sat` gives the value of `result` for the calls that meet `condition`. */
export const madSatGives = (
  result: (call: MultiplyAdd) => bigint,
  condition: (call: MultiplyAdd) => boolean,
): Symptom =>
  integerResult({
    when: (inputs) => condition(multiplyAdd(inputs)),
    gives: (found) => found.actual === result(multiplyAdd(found)),
  });

/** What `mad_sat` gives if it does not saturate. */
export const wrappedSum = ({ type, sum }: MultiplyAdd): bigint => type.wrap(sum);

/** The end of the type that lies on the side of the product. */
export const endOnSideOfProduct = ({ type, product }: MultiplyAdd): bigint =>
  product < 0n ? type.min : type.max;

/** `mad_sat` wraps around unless the product's high half alone shows that the sum overflows. */
export const WRAPS_NEAR_THE_ENDS: Symptom = madSatGives(
  wrappedSum,
  ({ type, product, overflows }) =>
    overflows && (product < 0n ? -product : product) < 2n << BigInt(type.bits),
);
