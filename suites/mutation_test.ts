/**
 * Tests the judge on every row: a result is moved to the edge of what is right, and past it. Right and
 * wrong answers both come from the row's own formula, so a wrong formula passes here. What holds the
 * formulas is that independent drivers agree with them (`testing/tests/drivers_slow_test.ts`), and for `math` also
 * MPFR (`conformance/math/reference/reference_test.ts`).
 */
import assert from "node:assert/strict";
import { SubcaseFailures } from "../runner/cases/subcase_failures.ts";
import { EXPRESSIONS, overloadsIn } from "../testing/helpers/rows.ts";
import { Assessment } from "./kit/expression/assessment.ts";
import { Columns, GUARD } from "./kit/expression/columns.ts";
import { InputTable } from "./kit/expression/table.ts";
import { allows, bestResult, lastAllowed, measureError, nearMiss } from "./kit/numbers/accuracy.ts";

const SAMPLE = 48;

/** Rows of whose results the specification says nothing. */
const UNSPECIFIED = /^math\/(native_|mad\/(double|half))|^common\/(mix|smoothstep)\/(double|half)/;

/** The wrong values in a buffer of results, as it would come from a device. */
function wrongIn(judge, table, results) {
  const t = { failures: new SubcaseFailures([], ""), warn() {} };
  const assessment = new Assessment(t, judge, judge.overload.variants[0]);
  table.judge(new Columns(judge.overload.outputs, table.count, GUARD).encode(results), assessment);
  return assessment.wrong.unexplained;
}

/** Changes one result of each tuple, each in turn, and upwards and downwards in turn. */
function mutate(judge, tuples, change) {
  return tuples.map((tuple, n) => {
    const expected = judge.expected(tuple);
    const best = expected.map((each, place) => bestResult(each, judge.outputs[place].type));
    const place = (n >> 1) % expected.length;
    const changed = change(expected[place], judge.outputs[place].type, n & 1 ? 1 : -1);
    return { tuple, best, results: changed === undefined ? best : best.with(place, changed) };
  });
}

function justInside(expectation, type, direction) {
  if (!("limit" in expectation)) return undefined;
  const value = lastAllowed(expectation, type, direction);
  assert.ok(measureError(expectation, type, value) <= expectation.limit);
  return value;
}

function justPast(expectation, type, direction) {
  const value = nearMiss(expectation, type, direction);
  assert.ok(value === undefined || !allows(expectation, type, value));
  return value;
}

/** Flushing allows more results, which the tests of `expression` look into. */
const isFlushed = (judge, { tuple, best, results }) =>
  results !== best && judge.outputs.some(({ type }) => judge.flushes(type)) &&
  judge.accepts(tuple, results);

for (const [suite, expressions] of Map.groupBy(EXPRESSIONS, ({ suite }) => suite)) {
  Deno.test(`every row of ${suite} passes just inside its limit, and fails just past it`, () => {
    for (const { name, judge, tuples } of expressions.flatMap((each) => [...overloadsIn(each)])) {
      const step = Math.ceil(tuples.length / SAMPLE) | 1;
      const sample = tuples.filter((_, n) => n % step === 0);
      const inside = mutate(judge, sample, justInside).map(({ results }) => results);
      assert.deepEqual(wrongIn(judge, new InputTable(judge, sample), inside).examples, [], name);

      const past = mutate(judge, sample, justPast)
        .filter((each) => each.results !== each.best && !isFlushed(judge, each));
      assert.equal(past.length === 0, UNSPECIFIED.test(name), name);
      if (past.length === 0) continue;
      const table = new InputTable(judge, past.map(({ tuple }) => tuple));
      const { count } = wrongIn(judge, table, past.map(({ results }) => results));
      assert.equal(count, past.length, name);
    }
  });
}
