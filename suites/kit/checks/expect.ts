/** What directed checks are written with: tables of subcases, and comparisons that fail them. */
import { checkOptions } from "../../../base/options.ts";
import {
  type BuiltInSubcase,
  type Evidence,
  type Fixture,
  probeFor,
  type Subcase,
} from "../../../runner/mod.ts";
import { classifyWrongValue } from "./edge_cases.ts";
import { WrongValues } from "./wrong_values.ts";

/** A wrong value, as known bugs see it. */
export interface ValueEvidence extends Evidence {
  kind: "value";
  /** Its place among the values that were compared. */
  index: number;
  expected: unknown;
  actual: unknown;
  /** All the values that were compared. */
  all: { expected: ArrayLike<unknown>; actual: ArrayLike<unknown> };
}

function evidenceAt(
  index: number,
  expected: ArrayLike<unknown>,
  actual: ArrayLike<unknown>,
): ValueEvidence {
  const all = { expected, actual };
  return { kind: "value", index, expected: expected[index], actual: actual[index], all };
}

/** Subcases from a table of them by key. */
export function subcasesFrom(table: Readonly<Record<string, Subcase["run"]>>): Subcase[] {
  return Object.entries(table).map(([key, run]) => ({ key, run }));
}

/** Marks subcases that test only what the driver says about itself, which lowers their impact. */
export function asQueries(subcases: Iterable<Subcase>): BuiltInSubcase[] {
  return Array.from(subcases, (subcase) => ({ ...subcase, tests: "query" }));
}

/** Ends the subcase as a skip if there is a reason to. */
export function skipFor(t: Fixture, reason: string | false | undefined): void {
  if (reason) t.skip(reason);
}

/** A value as text. One with a line break is quoted. */
const asLine = (value: unknown): string =>
  String(value).includes("\n") ? JSON.stringify(String(value)) : String(value);

/** Fails for one wrong value. `message` has a default that is made from the rest. Unless `isExact`, `expected` only describes what is right. */
export function failValue(
  t: Fixture,
  what: string,
  expected: unknown,
  actual: unknown,
  message: string = `${what} is ${actual}, not ${expected}`,
  isExact: boolean = true,
): void {
  const wrong = new WrongValues(t);
  wrong.add({
    evidence: evidenceAt(0, [expected], [actual]),
    describe: () => ({
      what,
      expected: asLine(expected),
      actual: asLine(actual),
      probe: probeFor([actual], 0, isExact ? expected : undefined),
    }),
  });
  wrong.conclude(1, () => message);
}

/** Fails unless a value is the expected one. */
export function expectValue(t: Fixture, what: string, expected: unknown, actual: unknown): void {
  if (String(expected) !== String(actual)) failValue(t, what, expected, actual);
}

/** Fails unless a call or a callback gives the address that it should. `whose` names the right one. */
export function expectAddress(
  t: Fixture,
  what: string,
  whose: string,
  expected: bigint,
  actual: bigint,
): void {
  if (expected === actual) return;
  const [right, given] = [expected, actual].map((address) => `0x${address.toString(16)}`);
  // Addresses differ from run to run, so a reproducer cannot hold the driver to this one.
  failValue(t, what, right, given, `${what} is ${given}, not ${whose} ${right}`, false);
}

/** Fails unless an address that a call has returned is a multiple of `alignment`. */
export function expectAligned(t: Fixture, what: string, address: bigint, alignment: number): void {
  if (address % BigInt(alignment) === 0n) return;
  const [expected, actual] = [`a multiple of ${alignment}`, `0x${address.toString(16)}`];
  const wrong = new WrongValues(t);
  wrong.add({
    evidence: evidenceAt(0, [expected], [address]),
    describe: () => ({ what, expected, actual, probe: { values: [address], index: 0, alignment } }),
  });
  wrong.conclude(1, () => `${what} is ${actual}, not ${expected}`);
}

/** Fails unless `holds`. `wanted` says what the value should be, such as `at least 256`. */
export function expectThat(
  t: Fixture,
  what: string,
  actual: unknown,
  holds: boolean,
  wanted: string,
): void {
  if (!holds) failValue(t, what, wanted, actual, `${what} is ${actual}; expected ${wanted}`, false);
}

const byIndex = (index: number): string => `index ${index}`;

/** The values that are not the expected ones. Where one is `undefined`, any will do. */
export function findWrongValues<V>(
  t: Fixture,
  expected: ArrayLike<V | undefined>,
  actual: ArrayLike<V>,
  place: (index: number) => string = byIndex,
): WrongValues {
  const wrong = new WrongValues(t);
  for (let n = 0; n < expected.length; n++) {
    if (expected[n] === undefined || Object.is(expected[n], actual[n])) continue;
    wrong.add({
      evidence: evidenceAt(n, expected, actual),
      edgeCase: classifyWrongValue(expected[n], actual[n]),
      describe: () => ({
        what: place(n),
        expected: String(expected[n]),
        actual: String(actual[n]),
        probe: probeFor(actual, n, expected[n]),
      }),
    });
  }
  return wrong;
}

/**
 * Fails the case unless each value is the expected one, with the count of wrong values and the first few.
 *
 * @param t The case's fixture.
 * @param what What the values are, for the message.
 * @param expected The right values. Where one is `undefined`, any will do.
 * @param actual What the device gave.
 * @param place Names an index, for the message.
 */
export function expectValues<V>(
  t: Fixture,
  what: string,
  expected: ArrayLike<V | undefined>,
  actual: ArrayLike<V>,
  place: (index: number) => string = byIndex,
): void {
  findWrongValues(t, expected, actual, place).concludeAbout(what, expected.length);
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
 *
 * @param t The case's fixture.
 * @param what What the values are, for the message.
 * @param expected The right values.
 * @param actual What the device gave.
 * @param tolerance How far each may be off.
 * @throws {TypeError} If the lists are empty, or differ in length.
 */
export function expectClose(
  t: Fixture,
  what: string,
  expected: ArrayLike<number>,
  actual: ArrayLike<number>,
  tolerance: Tolerance,
): void {
  checkOptions(tolerance, { absolute: true, relative: true });
  const { absolute = 0, relative = 0 } = tolerance;
  if (!(absolute >= 0 && relative >= 0)) {
    throw new TypeError(`${what}: a tolerance must be a number from 0 up`);
  }
  if (expected.length !== actual.length || expected.length === 0) {
    throw new TypeError(`${what}: ${actual.length} values cannot be held to ${expected.length}`);
  }
  const wrong = new WrongValues(t);
  for (let n = 0; n < expected.length; n++) {
    const limit = Number.isFinite(expected[n]) ? absolute + relative * Math.abs(expected[n]) : 0;
    const error = Math.abs(actual[n] - expected[n]);
    if (Object.is(expected[n], actual[n]) || error <= limit) continue;
    wrong.add({
      evidence: evidenceAt(n, expected, actual),
      distance: { size: Number.isNaN(error) ? Infinity : error, unit: "absolute" },
      edgeCase: classifyWrongValue(expected[n], actual[n], error / limit),
      describe: () => ({
        what: `index ${n}`,
        expected: `${expected[n]} ± ${Number(limit.toPrecision(3))}`,
        actual: String(actual[n]),
        probe: {
          values: actual,
          index: n,
          right: limit > 0
            ? [[expected[n] - limit, expected[n] + limit]]
            : probeFor(actual, n, expected[n]).right,
        },
      }),
    });
  }
  wrong.concludeAbout(what, expected.length);
}
