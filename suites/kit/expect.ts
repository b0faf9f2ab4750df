/** What directed checks are written with: tables of subcases, and comparisons that fail them. */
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

/** Fails, saying what should be so, unless it is. */
export function expectThat(t: Fixture, holds: unknown, rule: string): void {
  if (!holds) t.fail(`it is not so that ${rule}`);
}
