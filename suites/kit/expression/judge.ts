/** Judging an overload's results on the host, and saying what is wrong with them. */
import {
  type Accuracy,
  type Fixture,
  formatError,
  formatHexFloat,
  formatNumber,
  type Mismatch,
  shareOfLimit,
} from "../../../runner/mod.ts";
import {
  allows,
  anyZero,
  describeExpectation,
  describeValue,
  errorOf,
  type Expectation,
  mayBeSubnormal,
  oneOf,
} from "../accuracy.ts";
import { crossed } from "../inputs.ts";
import type { Traits } from "../traits.ts";
import { type FloatType, isSubnormal, type ScalarType, type Value } from "../types.ts";
import { type Cell, cellsOf, type Tuple } from "./columns.ts";
import { INPUT_NAMES, type Operand, type Overload } from "./variants.ts";

const MOST_EXAMPLES = 4;

/** A tuple's values, operand by operand. */
function byOperand(operands: readonly Operand[], tuple: Tuple): (Value | Value[])[] {
  let next = 0;
  return operands.map(({ lanes, shape }) =>
    shape === "array" ? tuple.slice(next, next += lanes) : tuple[next++]
  );
}

/** What an overload's results must be on one device. */
export class Judge {
  readonly overload: Overload;
  readonly inputs: readonly Cell[];
  readonly outputs: readonly Cell[];
  readonly traits: Traits;

  constructor(overload: Overload, traits: Traits) {
    this.overload = overload;
    this.inputs = cellsOf(overload.inputs);
    this.outputs = cellsOf(overload.outputs);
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
    if (!Array.isArray(answer)) return this.outputs.map(() => answer);
    if (answer.length === this.outputs.length) return answer;
    throw new TypeError(`expected() gave ${answer.length} results for ${this.outputs.length}`);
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

/** A wrong result. */
export interface Example {
  tuple: Tuple;
  /** The tuple's index among those that were launched together. */
  index: number;
  mismatch: Mismatch;
}

function describeLargest(ulps: number): string {
  if (ulps === 0) return ", in the sign of zero only";
  return Number.isFinite(ulps) ? `, by up to ${formatError(ulps, "ulp", 3)}` : "";
}

/** What has been found of one variant's results. */
export class Findings {
  /** The number of tuples with a wrong result. */
  wrong: number = 0;
  readonly examples: Example[] = [];
  /** The error that came nearest to its limit without passing it. */
  worst: Accuracy | undefined;
  /** The largest error in ulps among the wrong results. */
  #largest = 0;
  readonly #judge: Judge;

  constructor(judge: Judge) {
    this.#judge = judge;
  }

  /** Judges the results of one tuple. Returns whether they are right. */
  add(tuple: Tuple, actual: Tuple, index: number, known?: readonly Expectation[]): boolean {
    const judge = this.#judge;
    const expected = known ?? judge.expected(tuple);
    const place = judge.firstWrong(expected, actual);
    if (place < 0) expected.forEach((each, n) => this.#measure(tuple, each, n, actual[n]));
    if (place < 0 || judge.accepts(tuple, actual)) return true;

    const expectation = expected[place];
    const { type } = judge.outputs[place];
    const error = errorOf(expectation, type, actual[place]);
    const unit = expectation.rule === "absolute" ? "absolute" : "ulp";
    this.#largest = Math.max(this.#largest, unit === "ulp" ? error : Infinity);
    if (this.wrong++ >= MOST_EXAMPLES) return false;
    const distance = error > 0 && error < Infinity ? `, off by ${formatError(error, unit)}` : "";
    const mismatch = {
      what: judge.describeInputs(tuple) + judge.describeOutput(place),
      expected: describeExpectation(expectation, type),
      actual: describeValue(type, actual[place]) + distance,
    };
    this.examples.push({ tuple, index, mismatch });
    return false;
  }

  #measure(tuple: Tuple, expectation: Expectation, place: number, actual: Value): void {
    if (!("limit" in expectation) || !(expectation.limit > 0 && expectation.limit < Infinity)) {
      return;
    }
    const { type } = this.#judge.outputs[place];
    // A result that was flushed to zero says nothing of the function's accuracy.
    if (actual === 0 && this.#judge.flushes(type) && mayBeSubnormal(expectation, type)) return;
    const error = errorOf(expectation, type, actual);
    const { limit, rule: unit } = expectation;
    if (this.worst && error / limit <= shareOfLimit(this.worst)) return;
    const at = tuple.map((v) => typeof v === "number" ? formatHexFloat(v) : v).join(", ");
    this.worst = { error, limit, unit, at };
  }

  /** Ends the subcase with a failure if anything was wrong, and reports the largest error if not. */
  conclude(t: Fixture, code: string, inputs: number, estimate?: number): void {
    if (this.wrong === 0) return this.worst && t.accuracy(this.worst);
    const count = estimate ? `about ${formatNumber(estimate)}` : formatNumber(this.wrong);
    const largest = describeLargest(this.#largest);
    const [{ mismatch: first }] = this.examples;
    t.fail(
      `${code} is wrong for ${count} of ${formatNumber(inputs)} inputs${largest}: ` +
        `${first.what} gives ${first.actual}`,
      this.examples.map(({ mismatch }) => mismatch),
    );
  }
}
