/** Listed inputs, with the right results worked out once for all the variants. */
import { Buffer } from "node:buffer";
import type { Expectation } from "../numbers/accuracy.ts";
import type { Assessment } from "./assessment.ts";
import { Columns, GUARD, paddedCount, type Tuple } from "./columns.ts";
import type { Judge } from "./judge.ts";

/** Inputs that are launched together. */
export class InputTable {
  readonly tuples: readonly Tuple[];
  /** The number of tuples in the buffers, padding included. */
  readonly count: number;
  /** The input buffer's contents. */
  readonly inputs: Uint8Array<ArrayBuffer>;
  readonly #expected: readonly Expectation[][];
  readonly #outputs: Columns;
  /** The results of an earlier variant that had all of them right. */
  #accepted: Uint8Array | undefined;

  constructor(judge: Judge, tuples: readonly Tuple[], count: number = paddedCount(tuples.length)) {
    this.tuples = tuples;
    this.count = count;
    this.inputs = new Columns(judge.overload.inputs, this.count).encode(tuples);
    this.#outputs = new Columns(judge.overload.outputs, this.count, GUARD);
    this.#expected = tuples.map((tuple) => judge.expected(tuple));
  }

  /** Whether the specification says anything of these results. */
  get isSpecified(): boolean {
    return this.#expected.some((results) => results.some(({ rule }) => rule !== "anything"));
  }

  /** Adds one variant's results to its assessment. */
  judge(results: Uint8Array<ArrayBuffer>, assessment: Assessment): void {
    // Most variants agree to the bit, and comparing bytes costs far less than judging.
    if (this.#accepted && Buffer.compare(results, this.#accepted) === 0) return;
    const view = new DataView(results.buffer);
    const wrongBefore = assessment.wrong.count;
    this.#expected.forEach((expected, index) =>
      assessment.add(this.tuples, index, this.#outputs.read(view, index), {
        expected,
        results: { bytes: results, columns: this.#outputs },
      })
    );
    if (assessment.wrong.count === wrongBefore) this.#accepted = results;
  }
}
