/** Judging one variant's results on the host, and saying what is wrong with them. */
import {
  type Accuracy,
  type EdgeCase,
  type Evidence,
  failuresOf,
  type Fixture,
  formatError,
  formatHexFloat,
  formatNumber,
  type Mismatch,
  type Probe,
  type ProbedMismatch,
  shareOfLimit,
} from "../../../runner/mod.ts";
import { classifyOperands, classifyWrongValue } from "../checks/edge_cases.ts";
import { type Distance, WrongValues } from "../checks/wrong_values.ts";
import {
  allowedRanges,
  allows,
  bestResult,
  describeExpectation,
  describeValue,
  errorLimit,
  errorUnit,
  type Expectation,
  mayBeSubnormal,
  measureError,
} from "../numbers/accuracy.ts";
import type { ScalarType, Value } from "../numbers/types.ts";
import type { Columns, Tuple } from "./columns.ts";
import { callWith, contrast } from "./example.ts";
import { byOperand, type Judge } from "./judge.ts";
import type { Variant } from "./variants.ts";

/** A wrong result of a built-in, as known bugs see it. `V` is `number` for floats, else `bigint`. */
export interface ResultEvidence<V extends Value = Value> extends Evidence {
  kind: "result";
  /** The row's type. */
  type: ScalarType;
  width: number;
  /** Its place in the vector, where lanes are independent. */
  lane: number;
  /** The operands of this lane. Whole vectors, as `normalize` takes, are written out. */
  inputs: readonly V[];
  /** The first operand in every lane of the same vector. */
  vector(): V[];
  /** Which result is wrong: a lane of a whole vector, or 1 for a second result. */
  output: number;
  /** The best result. */
  expected: V;
  actual: V;
  /** In ulps, unless the limit is absolute. Infinite for an integer or a NaN. */
  error: number;
}

/** Inputs that were launched together. */
export interface TupleList {
  at(index: number): Tuple | undefined;
}

/** The results of a launch as they were read. */
export interface ResultBuffer {
  bytes: Uint8Array;
  columns: Columns;
}

/** The first wrong result of a group. */
export interface Example {
  /** The tuples of its vector. */
  vector: Tuple[];
  /** Such as `cosh(1) is 1, not 1.543`. */
  sentence: string;
}

function describeLargest(largest: Distance | undefined): string {
  if (!largest || largest.size === Infinity) return "";
  if (largest.size === 0) return ", in the sign of zero only";
  return `, by up to ${formatError(largest.size, largest.unit, 3)}`;
}

/** What has been found of one variant's results. */
export class Assessment {
  readonly variant: Variant;
  /** The tuples that have a wrong result. */
  readonly wrong: WrongValues;
  /** The error that came nearest to its limit without passing it. */
  worst: Accuracy | undefined;
  readonly #t: Fixture;
  readonly #judge: Judge;
  readonly #examples = new WeakMap<Mismatch, Example>();

  constructor(t: Fixture, judge: Judge, variant: Variant) {
    this.#t = t;
    this.#judge = judge;
    this.variant = variant;
    this.wrong = new WrongValues(t);
  }

  /** The wrong result that the failure shows, if there is one. */
  get example(): Example | undefined {
    return this.#examples.get(this.wrong.shown.examples[0]);
  }

  /** Judges the results of tuple number `index`. If they are wrong, they count for `weight`. */
  add(
    tuples: TupleList,
    index: number,
    actual: Tuple,
    { expected, weight, results }: {
      expected?: readonly Expectation[];
      weight?: number;
      results?: ResultBuffer;
    } = {},
  ): void {
    const judge = this.#judge;
    const tuple = tuples.at(index)!;
    expected ??= judge.expected(tuple);
    if (judge.firstWrong(expected, actual) < 0) {
      return expected.forEach((each, n) => this.#noteRight(tuple, each, n, actual[n]));
    }
    const errorIn = (own: readonly Expectation[], output: number): number =>
      measureError(own[output], judge.outputs[output].type, actual[output]);
    // Where subnormals are flushed, several sets of results are right. Errors count from the nearest.
    const [nearest] = judge.alternatives(tuple)
      .map((own) => ({ expected: own, outputs: judge.allWrong(own, actual) }))
      .map((each) => ({
        ...each,
        error: Math.max(0, ...each.outputs.map((n) => errorIn(each.expected, n))),
      }))
      .sort((a, b) => a.outputs.length - b.outputs.length || a.error - b.error);
    if (nearest.outputs.length === 0) return;

    const { width, tuplesPerItem, overload: { type } } = this.variant;
    const lane = index % tuplesPerItem;
    const vector = (): Tuple[] =>
      Array.from({ length: tuplesPerItem }, (_, n) => tuples.at(index - lane + n) ?? tuple);
    const all = nearest.outputs.map((output): ResultEvidence => ({
      kind: "result",
      type,
      width,
      lane,
      inputs: tuple,
      vector: () => vector().map(([first]) => first),
      output,
      expected: bestResult(nearest.expected[output], judge.outputs[output].type),
      actual: actual[output],
      error: errorIn(nearest.expected, output),
    }));
    const evidence = all.find((each) => !failuresOf(this.#t).explains(each)) ?? all[0];
    const expectation = nearest.expected[evidence.output];
    const distance: Distance = { size: evidence.error, unit: errorUnit(expectation) };
    const describe = (): ProbedMismatch => {
      const probe = results && this.#probe(results, index, tuple, evidence.output);
      const mismatch = { ...this.#describe(tuple, evidence, expectation, distance), probe };
      this.#examples.set(mismatch, { vector: vector(), sentence: this.#sentence(tuple, evidence) });
      return mismatch;
    };
    const edgeCases = all.map((each) => this.#classify(each, nearest.expected));
    const edgeCase = edgeCases.every(Boolean) ? edgeCases[0] : undefined;
    this.wrong.add({ evidence, distance, edgeCase, describe }, weight);
  }

  #probe({ bytes, columns }: ResultBuffer, index: number, tuple: Tuple, output: number): Probe {
    const cell = columns.cells[output];
    return {
      values: bytes,
      type: cell.type.name,
      index: columns.offsetOf(index, cell) / cell.type.bytes,
      right: this.#judge.alternatives(tuple).flatMap((each) =>
        allowedRanges(each[output], cell.type)
      ),
    };
  }

  #classify(
    { inputs, output, expected, actual, error }: ResultEvidence,
    expectations: readonly Expectation[],
  ): EdgeCase | undefined {
    const judge = this.#judge;
    const operands = judge.inputs.map(({ type }, n) => ({ type, value: inputs[n] }));
    // An integer result at the end of its range is only saturated, which ordinary inputs bring about.
    const results = judge.outputs.flatMap(({ type }, n) =>
      type.kind === "float" && expectations[n].rule !== "anything"
        ? { type, value: bestResult(expectations[n], type) }
        : []
    );
    return judge.overload.row.edgeCase ??
      classifyWrongValue(expected, actual, error / errorLimit(expectations[output])) ??
      classifyOperands([...operands, ...results]);
  }

  #describe(
    tuple: Tuple,
    { output, actual }: ResultEvidence,
    expectation: Expectation,
    { size, unit }: Distance,
  ): Mismatch {
    const judge = this.#judge;
    const { type } = judge.outputs[output];
    const offBy = size > 0 && size < Infinity ? `, off by ${formatError(size, unit)}` : "";
    return {
      what: judge.describeInputs(tuple) + judge.describeOutput(output),
      expected: describeExpectation(expectation, type),
      actual: describeValue(type, actual) + offBy,
    };
  }

  #sentence(tuple: Tuple, { output, actual, expected }: ResultEvidence): string {
    const { code, overload: { inputs } } = this.variant;
    const call = callWith(code, inputs, byOperand(inputs, tuple));
    const which = this.#judge.describeOutput(output);
    return `${call}${which && `${which},`} is ${contrast(actual, expected)}`;
  }

  /** Warns if an allowed result is not the recommended one, and keeps the largest error. */
  #noteRight(tuple: Tuple, expectation: Expectation, output: number, actual: Value): void {
    const { type } = this.#judge.outputs[output];
    if (expectation.rule === "oneOf" && expectation.warning) {
      if (!allows(expectation.options[0], type, actual)) this.#t.warn(expectation.warning);
    }
    if (!("limit" in expectation) || !(expectation.limit > 0 && expectation.limit < Infinity)) {
      return;
    }
    // A result that was flushed to zero says nothing of the function's accuracy.
    if (actual === 0 && this.#judge.flushes(type) && mayBeSubnormal(expectation, type)) return;
    const error = measureError(expectation, type, actual);
    const { limit, rule: unit } = expectation;
    if (this.worst && error / limit <= shareOfLimit(this.worst)) return;
    const at = tuple.map((v) => typeof v === "number" ? formatHexFloat(v) : v).join(", ");
    this.worst = { error, limit, unit, at };
  }

  /** Fails the subcase if anything was wrong, and reports the largest error if not. */
  conclude(code: string, inputs: number, isEstimate: boolean = false): void {
    if (this.wrong.count === 0) return this.worst && this.#t.accuracy(this.worst);
    this.wrong.conclude(
      inputs,
      ({ count, largest, examples: [first] }) =>
        `${code} is wrong for ${isEstimate ? "about " : ""}${formatNumber(Math.round(count))} ` +
        `of ${formatNumber(inputs)} inputs${describeLargest(largest)}: ` +
        `${first.what} gives ${first.actual}`,
      this.example?.sentence,
    );
  }
}
