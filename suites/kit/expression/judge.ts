/** What an overload's results must be. */
import {
  allows,
  anyZero,
  describeValue,
  type Expectation,
  mayBeSubnormal,
  oneOf,
} from "../numbers/accuracy.ts";
import { crossed } from "../numbers/inputs.ts";
import type { Traits } from "../numbers/traits.ts";
import { type FloatType, isSubnormal, type ScalarType, type Value } from "../numbers/types.ts";
import { type Tuple, type TupleCell, tupleCells } from "./columns.ts";
import { INPUT_NAMES, type Operand, type Overload } from "./variants.ts";

/** A tuple's values, operand by operand. */
export function byOperand(operands: readonly Operand[], tuple: Tuple): (Value | Value[])[] {
  let next = 0;
  return operands.map(({ lanes, shape }) =>
    shape === "array" ? tuple.slice(next, next += lanes) : tuple[next++]
  );
}

/** Throws unless an expectation is of the kind that a result's type has: a bigint for an integer. */
function requireFitting(expectation: Expectation, type: ScalarType): void {
  if (expectation.rule === "anything") return;
  if (expectation.rule === "oneOf") {
    return expectation.options.forEach((option) => requireFitting(option, type));
  }
  const isBigint = typeof expectation.value === "bigint";
  if (isBigint === (type.kind === "integer")) return;
  throw new TypeError(
    isBigint
      ? `expected() gave a bigint for a result of type ${type.name}; give a number`
      : `expected() gave a number for a result of type ${type.name}; give a bigint, as in exactly(0n)`,
  );
}

/** What an overload's results must be on one device. */
export class Judge {
  readonly overload: Overload;
  readonly inputs: readonly TupleCell[];
  readonly outputs: readonly TupleCell[];
  readonly traits: Traits;

  constructor(overload: Overload, traits: Traits) {
    this.overload = overload;
    this.inputs = tupleCells(overload.inputs);
    this.outputs = tupleCells(overload.outputs);
    this.traits = traits;
  }

  /** Whether subnormal values of a type may become zero. */
  flushes(type: ScalarType): type is FloatType {
    return type.kind === "float" && (this.overload.row.flushes || this.traits.flushes(type));
  }

  /** What the row expects of each result. */
  expected(tuple: Tuple): Expectation[] {
    const { row, type, inputs } = this.overload;
    const answer = row.expected(...[...byOperand(inputs, tuple), type, this.traits] as never[]);
    const all = Array.isArray(answer) ? answer : this.outputs.map(() => answer);
    if (all.length !== this.outputs.length) {
      throw new TypeError(`expected() gave ${all.length} results for ${this.outputs.length}`);
    }
    all.forEach((each, n) => requireFitting(each, this.outputs[n].type));
    return all;
  }

  /**
   * Every set of results that is right where subnormals are flushed: any of the inputs and any of the
   * results may become a zero of either sign.
   */
  alternatives(tuple: Tuple): Expectation[][] {
    const choices = this.inputs.map(({ type }, n) =>
      this.flushes(type) && isSubnormal(type, Number(tuple[n])) ? [tuple[n], 0, -0] : [tuple[n]]
    );
    // With many subnormal lanes, it is enough to flush them all alike.
    const tuples = choices.filter(({ length }) => length > 1).length <= 4
      ? crossed(choices)
      : [0, 1, 2].map((choice) => choices.map((values) => values[choice] ?? values[0]));
    return tuples.map((each) =>
      this.expected(each).map((expectation, n) => {
        const { type } = this.outputs[n];
        const mayFlush = this.flushes(type) && mayBeSubnormal(expectation, type);
        return mayFlush ? oneOf(expectation, anyZero) : expectation;
      })
    );
  }

  /** The index of the first result that is not as expected, or -1. */
  firstWrong(expected: readonly Expectation[], actual: Tuple): number {
    return expected.findIndex((each, n) => !allows(each, this.outputs[n].type, actual[n]));
  }

  /** The indices of the results that are not as expected. */
  allWrong(expected: readonly Expectation[], actual: Tuple): number[] {
    return expected.flatMap((each, n) => allows(each, this.outputs[n].type, actual[n]) ? [] : n);
  }

  /** Whether results are right, flushing included. */
  accepts(tuple: Tuple, actual: Tuple): boolean {
    return this.alternatives(tuple).some((expected) => this.firstWrong(expected, actual) < 0);
  }

  /** Such as `a = 0x1p+0 (1), b = 0x00000002 (2)`. */
  describeInputs(tuple: Tuple): string {
    const { inputs } = this.overload;
    return byOperand(inputs, tuple).map((value, n) => {
      const lanes = [value].flat().map((lane) => describeValue(inputs[n].type, lane)).join(", ");
      return `${INPUT_NAMES[n]} = ${Array.isArray(value) ? `(${lanes})` : lanes}`;
    }).join(", ");
  }

  /** The name of one result among several, after a comma. */
  describeOutput(index: number): string {
    const { operand, lane } = this.outputs[index];
    if (operand > 0) return ", second result";
    return this.outputs.length > 1 && this.overload.outputs[0].lanes > 1 ? `, lane ${lane}` : "";
  }
}
