import assert from "node:assert/strict";
import { SubcaseFailures } from "../../../runner/cases/subcase_failures.ts";
import { fc } from "../../../testing/helpers/deps.ts";
import { EXPRESSIONS, overloadsIn } from "../../../testing/helpers/rows.ts";
import { TYPES } from "../numbers/types.ts";
import { Assessment } from "./assessment.ts";
import { callWith, contrast } from "./example.ts";

/** The failure of a built-in that gives `actual` for `inputs`. */
function failureOf(id, inputs, actual) {
  const expression = EXPRESSIONS.find(({ suite, name }) => `${suite}/${name}` === id);
  const [{ judge }] = overloadsIn(expression);
  const [variant] = judge.overload.variants;
  const assessment = new Assessment({ failures: new SubcaseFailures([], "") }, judge, variant);
  assessment.add([inputs], 0, actual);
  try {
    assessment.conclude(variant.code, 1);
  } catch (failure) {
    return failure;
  }
}

Deno.test("a wrong result is told as a call, its result and the right one", () => {
  const example = (...given) => failureOf(...given).data.example;
  assert.equal(example("math/cosh/float", [1], [1]), "cosh(1) is 1, not 1.543");
  assert.equal(
    example("integer/add_sat", [100n, 100n], [-56n]),
    "add_sat(100, 100) is -56, not 127",
  );
  assert.equal(
    example("math/frexp/float", [8], [0.5, 3n]),
    "frexp(8, s), second result, is 3, not 4",
  );
  assert.equal(example("math/fabs/float", [-0], [-0]), "fabs(-0) is -0, not 0");
  assert.equal(contrast(NaN, Number.MAX_VALUE), "NaN, not 1.798e+308");
});

Deno.test("an example's inputs are exact, and its two results never read alike", () => {
  const types = [[TYPES.float, fc.float(), Math.fround], [TYPES.double, fc.double(), Number]];
  for (const [type, values, round] of types) {
    fc.assert(fc.property(values, values, (a, b) => {
      assert.equal(round(Number(callWith("a", [{ type }], [a]))), a);
      const [actual, expected] = contrast(a, b).split(", not ");
      assert.equal(actual === expected, Object.is(a, b));
    }));
  }
  assert.equal(contrast(1 + 2 ** -52, 1), "1.0000000000000002, not 1");
});

Deno.test("an absolute error is not labelled as ulps, even where the result may be flushed", () => {
  for (const input of [0, 1]) {
    const { data, message, mismatches } = failureOf("math/sin/relaxed", [input], [0.25]);
    assert.equal(data.unit, "absolute");
    assert.match(message, /by up to \S+ absolute/);
    assert.doesNotMatch(message + mismatches[0].actual, /ulp/);
  }
});
