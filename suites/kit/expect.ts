/** What directed checks are written with: tables of subcases, and comparisons that fail them. */
import { warnOfUnknownOptions } from "../../base/options.ts";
import {
  type Fixture,
  formatCount,
  formatNumber,
  type Mismatch,
  type Subcase,
} from "../../runner/mod.ts";

const MOST_EXAMPLES = 4;

/** Subcases from a table of them by key. */
export function subcasesFrom(table: Readonly<Record<string, Subcase["run"]>>): Subcase[] {
  return Object.entries(table).map(([key, run]) => ({ key, run }));
}

/** Ends the subcase as a skip if there is a reason to. */
export function skipFor(t: Fixture, reason: string | false | undefined): void {
  if (reason) t.skip(reason);
}

/** Fails unless a value is the expected one. */
export function expectValue(t: Fixture, what: string, expected: unknown, actual: unknown): void {
  if (String(expected) === String(actual)) return;
  t.fail(`${what} is ${actual}, not ${expected}`, [
    { what, expected: String(expected), actual: String(actual) },
  ]);
}

/** Fails if any of so many values is wrong. Only the first few that are get described. */
export function expectNone(
  t: Fixture,
  what: string,
  count: number,
  isWrong: (index: number) => boolean,
  describe: (index: number) => Mismatch,
): void {
  const examples: Mismatch[] = [];
  let wrong = 0;
  for (let n = 0; n < count; n++) {
    if (isWrong(n) && wrong++ < MOST_EXAMPLES) examples.push(describe(n));
  }
  if (wrong === 0) return;
  const [first] = examples;
  t.fail(
    `${what}: ${formatNumber(wrong)} of ${formatCount(count, "value")} wrong; ` +
      `${first.what} is ${first.actual}, not ${first.expected}`,
    examples,
  );
}

/** Fails unless each value is the expected one, where one is expected. `place` names an index. */
export function expectValues<V>(
  t: Fixture,
  what: string,
  expected: ArrayLike<V | undefined>,
  actual: ArrayLike<V>,
  place: (index: number) => string = (index) => `index ${index}`,
): void {
  expectNone(
    t,
    what,
    expected.length,
    (n) => expected[n] !== undefined && !Object.is(expected[n], actual[n]),
    (n) => ({ what: place(n), expected: String(expected[n]), actual: String(actual[n]) }),
  );
}

/** How far a value may be from the expected one: `absolute`, plus `relative` times its magnitude. */
export interface Tolerance {
  /** Default: 0. */
  absolute?: number;
  /** Default: 0. */
  relative?: number;
}

/**
 * Fails the case unless each value is within a tolerance of the expected one, with their count and the
 * first few. A NaN or an infinity must be expected as such.
 */
export function expectClose(
  t: Fixture,
  what: string,
  expected: ArrayLike<number>,
  actual: ArrayLike<number>,
  tolerance: Tolerance,
): void {
  warnOfUnknownOptions("expectClose", tolerance, ["absolute", "relative"]);
  const { absolute = 0, relative = 0 } = tolerance;
  if (expected.length !== actual.length || expected.length === 0) {
    throw new TypeError(`${what}: ${actual.length} values cannot be held to ${expected.length}`);
  }
  const room = (n: number): number =>
    Number.isFinite(expected[n]) ? absolute + relative * Math.abs(expected[n]) : 0;
  expectNone(
    t,
    what,
    expected.length,
    (n) => !(Object.is(expected[n], actual[n]) || Math.abs(actual[n] - expected[n]) <= room(n)),
    (n) => ({
      what: `index ${n}`,
      expected: `${expected[n]} ± ${Number(room(n).toPrecision(3))}`,
      actual: String(actual[n]),
    }),
  );
}

/** Fails, saying what should be so, unless it is. */
export function expectThat(t: Fixture, holds: unknown, rule: string): void {
  if (!holds) t.fail(`it is not so that ${rule}`);
}
