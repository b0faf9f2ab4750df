/**
 * The opposite of finding a known bug: a driver that has an entry's symptom everywhere must be red. This
 * needs no driver. `testing/faults/exact_entries.ts` checks on real ones that each control runs and passes.
 */
import assert from "node:assert/strict";
import { compilePatterns } from "../../base/patterns.ts";
import { SubcaseFailures } from "../../runner/cases/subcase_failures.ts";
import { createRandom } from "../../runner/mod.ts";
import { couldBeExcused } from "../../testing/faults/exact_entries.ts";
import { EVERYTHING, EXPRESSIONS } from "../../testing/helpers/rows.ts";
import { Assessment } from "../kit/expression/assessment.ts";
import { Judge } from "../kit/expression/judge.ts";
import { listTuples } from "../kit/expression/tuples.ts";
import { listOverloads } from "../kit/expression/variants.ts";
import { bestResult, nearMiss } from "../kit/numbers/accuracy.ts";
import { readTraits } from "../kit/numbers/traits.ts";
import { neighbour, TYPES } from "../kit/numbers/types.ts";
import { DRIVERS, knownBugsOf } from "./mod.ts";
import { looksLike } from "./symptoms.ts";

/** Whole vectors are taken from the inputs, since a condition may look at the other lanes. */
const SAMPLE = { vectors: 6, lanes: 48 };

const asType = (type, value) =>
  type.kind === "float"
    ? type.round(Number(value))
    : type.wrap(Number.isFinite(Number(value)) ? BigInt(Math.trunc(Number(value))) : 0n);

/** Drivers that are grossly wrong, as what each gives in place of one result. */
const CONSTANT = {
  zero: ({ type }) => asType(type, 0),
  largest: ({ type }) => type.kind === "float" ? Infinity : type.max,
  least: ({ type }) => type.kind === "float" ? -Infinity : type.min,
  nan: ({ type }) => asType(type, NaN),
};
/** Together with those, enough wrong values for each symptom to be among them. */
const WRONG_VALUES = {
  ...CONSTANT,
  ...Object.fromEntries(
    [1, -1, 255, -1074, 2 ** 31].map((value) => [value, ({ type }) => asType(type, value)]),
  ),
  belowOne: ({ type, best }) => type.kind === "float" ? neighbour(type, 1, -1) : best,
  negated: ({ type, best }) => type.kind === "float" ? -best : type.wrap(-best),
  above: ({ type, best, expectation }) => nearMiss(expectation, type, 1) ?? best,
  below: ({ type, best, expectation }) => nearMiss(expectation, type, -1) ?? best,
  eightLess: ({ type, best }) => asType(type, Number(best) - 8),
  operand: ({ type, tuple, output }) => asType(type, tuple[output] ?? tuple[0]),
  wrappedSum: ({ type, best, tuple: [a, b, c] }) =>
    typeof c === "bigint" ? type.wrap(a * b + c) : best,
};

/** The subcases of built-ins in which a bug can show, each with a sample of its inputs. */
function* affectedVariants(bug) {
  const affects = compilePatterns([bug.cases ?? [], bug.sometimes ?? []].flat());
  const suites = [bug.cases ?? [], bug.sometimes ?? []].flat().map((each) => each.split("/")[0]);
  for (const expression of EXPRESSIONS.filter(({ suite }) => suites.includes(suite))) {
    for (const overload of listOverloads(expression, { device: EVERYTHING, wide: true, seed: 1 })) {
      const subcases = [
        ...overload.variants.filter(({ space = "private" }) => space === "private")
          .filter(({ width }, _, all) => all.length === 1 || [1, 8].includes(width)),
        { ...overload.variants[0], key: overload.sweepKey },
      ].map((variant) => ({ variant, id: `${expression.suite}/${expression.name}/${variant.key}` }))
        .filter(({ id }) => affects(id));
      if (subcases.length === 0) continue;
      const judge = new Judge(overload, readTraits(EVERYTHING));
      const tuples = listTuples(overload, createRandom(1, expression.name), false);
      for (const each of subcases) yield { ...each, judge, tuples };
    }
  }
}

/** The indices of the edge values that come first, of every zero result, and of some further vectors. */
function sampleOf({ judge, tuples }) {
  const stride = Math.floor(tuples.length / SAMPLE.vectors);
  return [...tuples.keys()].filter((n) =>
    n % stride < SAMPLE.lanes || (n < 1500 && tuples[n].some((x) => Number(x) === 0)) ||
    (judge.inputs.length === 1 && Number(tuples[n][0]) % 0.5 === 0 && n % 8 === 0)
  );
}

/** Whether a driver that gives `change` for one result is red, for a wrong value that passes `counts`. */
function isRed(subcase, bugs, change, counts) {
  const { id, variant, judge, tuples } = subcase;
  const failures = new SubcaseFailures(bugs, id);
  let [hasCounted, isCaught] = [false, false];
  const explains = (evidence) => {
    const isExcused = failures.explains(evidence);
    if (counts(evidence)) [hasCounted, isCaught] = [true, isCaught || !isExcused];
    return isExcused;
  };
  const assessment = new Assessment({ failures: { explains }, warn() {} }, judge, variant);
  for (const index of subcase.sample ??= sampleOf(subcase)) {
    const tuple = tuples[index];
    const expected = judge.expected(tuple);
    const best = expected.map((each, n) => bestResult(each, judge.outputs[n].type));
    for (const [output, { type }] of judge.outputs.entries()) {
      const wrong = change({
        type,
        tuple,
        output,
        best: best[output],
        expectation: expected[output],
      });
      assessment.add(tuples, index, best.with(output, wrong), { expected });
      if (isCaught) return true;
    }
  }
  return hasCounted ? false : undefined;
}

for (const driver of DRIVERS) {
  // An untried version may have the bugs of any two that were tried, so all are taken together.
  const bugs = knownBugsOf({ platform: driver.platform, type: driver.deviceType, driver: "0" });

  Deno.test(`${driver.name}: no entry excuses its own symptom in its control`, () => {
    for (const bug of driver.bugs) {
      const symptoms = [bug.symptom].flat();
      if (symptoms.every(({ kind, when }) => kind === "result" && when) && !bug.control) continue;
      assert.ok(bug.control, `${bug.id} has no control`);
      for (const control of [bug.control].flat()) {
        assert.ok(!couldBeExcused(driver, bug, control), `${bug.id} in ${control}`);
      }
    }
  });

  Deno.test(`${driver.name}: a built-in with an entry's symptom for every input is red`, () => {
    const green = [];
    for (const bug of driver.bugs) {
      const symptoms = [bug.symptom].flat().filter(({ kind }) => kind === "result");
      if (symptoms.length === 0) continue;
      const subcases = [...affectedVariants(bug)];
      assert.notEqual(subcases.length, 0, bug.id);
      for (const subcase of subcases) {
        for (const [name, change] of Object.entries(CONSTANT)) {
          if (isRed(subcase, bugs, change, () => true) !== false) continue;
          green.push(`${bug.id}: ${subcase.id} is always ${name}`);
        }
      }
      if (bug.control) continue;
      for (const [name, own] of Map.groupBy(subcases, ({ variant }) => variant.id.split("/")[0])) {
        const fits = (evidence) => symptoms.some((symptom) => looksLike(symptom, evidence));
        const isCaught = own.some((subcase) =>
          Object.values(WRONG_VALUES).some((change) => isRed(subcase, bugs, change, fits))
        );
        if (!isCaught) green.push(`${bug.id}: no input of ${name} is a control`);
      }
    }
    assert.deepEqual(green, []);
  });
}

Deno.test("mad_sat that never saturates, or always does, is red for each type on every driver", () => {
  const subcases = [...affectedVariants({ cases: "integer/mad_sat/{int,uint,long}" })];
  assert.ok(subcases.some(({ variant }) => variant.overload.type === TYPES.int));
  for (const { platform, deviceType: type } of DRIVERS) {
    const bugs = knownBugsOf({ platform, type, driver: "0" });
    for (const subcase of subcases) {
      for (const change of [WRONG_VALUES.wrappedSum, CONSTANT.largest]) {
        assert.ok(isRed(subcase, bugs, change, () => true), `${platform}: ${subcase.id}`);
      }
    }
  }
});
