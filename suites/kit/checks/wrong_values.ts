/** Counting wrong values, each of which is first tested against the known bugs. */
import {
  type EdgeCase,
  type Evidence,
  Failure,
  type FailureData,
  failuresOf,
  type Fixture,
  formatCount,
  formatNumber,
  type ProbedMismatch,
  type SubcaseFailures,
} from "../../../runner/mod.ts";

const MOST_EXAMPLES = 4;

/** How far a value is from the right one. */
export interface Distance {
  /** Infinite where there is no distance, as between a NaN and a number. */
  size: number;
  unit: "ulp" | "absolute";
}

/** One wrong value. */
export interface WrongValue {
  evidence: Evidence;
  distance?: Distance;
  /** Why it matters little, if it does. */
  edgeCase?: EdgeCase;
  /** Called only for the few that are shown. */
  describe(): ProbedMismatch;
}

/** Some wrong values: their number, the first few, and the largest error. */
export interface WrongGroup {
  count: number;
  /** An ordinary value comes before edge cases, since it matters more. */
  examples: ProbedMismatch[];
  hasOrdinary?: boolean;
  largest: Distance | undefined;
}

const NO_DISTANCE: Distance = { size: Infinity, unit: "ulp" };

function larger(a: Distance | undefined, b: Distance | undefined): Distance | undefined {
  if (!a || !b) return a ?? b;
  if (a.unit !== b.unit) return NO_DISTANCE;
  return a.size >= b.size ? a : b;
}

/** The wrong values of one comparison. */
export class WrongValues {
  /** The values that a known bug explains. */
  readonly known: WrongGroup = { count: 0, examples: [], largest: undefined };
  /** The rest. */
  readonly unexplained: WrongGroup = { count: 0, examples: [], largest: undefined };
  readonly #failures: SubcaseFailures;
  /** The first value's kind of edge case, for as long as every value is one. */
  #edgeCase: EdgeCase | undefined;

  constructor(t: Fixture) {
    this.#failures = failuresOf(t);
  }

  /** How many there are. */
  get count(): number {
    return this.known.count + this.unexplained.count;
  }

  /**
   * The group that the failure reports: the unexplained values if there are any, else the known
   * ones.
   */
  get shown(): WrongGroup {
    return this.unexplained.count > 0 ? this.unexplained : this.known;
  }

  /** Adds a value, and returns its group. A `weight` above 1 lets it stand for others that were not seen. */
  add(
    { evidence, distance = NO_DISTANCE, edgeCase, describe }: WrongValue,
    weight: number = 1,
  ): WrongGroup {
    if (this.count === 0 || !edgeCase) this.#edgeCase = edgeCase;
    const group = this.#failures.explains(evidence) ? this.known : this.unexplained;
    group.count += weight;
    group.largest = larger(group.largest, distance);
    if (!edgeCase && !group.hasOrdinary) {
      group.hasOrdinary = true;
      group.examples = [describe(), ...group.examples].slice(0, MOST_EXAMPLES);
    } else if (group.examples.length < MOST_EXAMPLES) group.examples.push(describe());
    return group;
  }

  /** Fails the subcase if any of `total` values was wrong. `write` makes the message, whose first line is the default `example`. */
  conclude(total: number, write: (shown: WrongGroup) => string, example?: string): void {
    const { known, unexplained, shown } = this;
    if (this.count === 0) return;
    const largest = larger(known.largest, unexplained.largest)!;
    const data: FailureData = {
      kind: "wrong-value",
      example,
      wrong: Math.round(this.count),
      total,
      edgeCase: this.#edgeCase,
      ...largest.size < Infinity && { largestError: largest.size, unit: largest.unit },
    };
    const rest = shown !== known && known.count > 0
      ? `; known bugs account for ${formatNumber(Math.round(known.count))} more`
      : "";
    this.#failures.raise(new Failure(write(shown) + rest, shown.examples, data), shown === known);
  }

  /** Like `conclude`, with the usual message about the values that `what` names, and then `context`. */
  concludeAbout(what: string, total: number, context: string = ""): void {
    const [first] = this.shown.examples;
    if (!first) return;
    const wrong = `${first.what} is ${first.actual}, not ${first.expected}`;
    this.conclude(
      total,
      ({ count }) =>
        `${what}: ${formatNumber(count)} of ${
          formatCount(total, "value")
        } wrong; ${wrong}${context}`,
      `in ${what}, ${wrong}`,
    );
  }
}
