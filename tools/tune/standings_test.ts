import assert from "node:assert/strict";
import { expectClose } from "../../mod.ts";
import { metric } from "../../testing/helpers/reports.ts";
import { SubcaseFailures } from "../../runner/cases/subcase_failures.ts";
import { isTied } from "./standings.ts";

Deno.test("settings are tied only within their noise", () => {
  const noisy = (value) =>
    metric(value, { samples: [0.9, 0.95, 1, 1.05, 1.1].map((x) => x * value) });
  assert.ok(isTied(noisy(100), noisy(98)));
  assert.ok(!isTied(noisy(100), noisy(70)));
  assert.ok(!isTied(metric(100), metric(98)));
});

Deno.test("expectClose takes NaNs and infinities only where they are expected", () => {
  const t = { failures: new SubcaseFailures([], "") };
  const close = (expected, actual) => expectClose(t, "x", expected, actual, { relative: 0.1 });
  close([NaN, Infinity, 10, 0], [NaN, Infinity, 10.9, -0]);
  for (const [expected, actual] of [[1, NaN], [NaN, 1], [Infinity, 1e300], [10, 11.1], [0, 1e-9]]) {
    assert.throws(() => close([expected], [actual]), /1 of 1 value wrong/);
  }
  assert.throws(() => close([1], []), TypeError);
});
