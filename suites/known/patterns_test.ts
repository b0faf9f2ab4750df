import assert from "node:assert/strict";
import { DRIVERS } from "./mod.ts";

Deno.test("every brace in a known bug's patterns belongs to a list of alternatives", () => {
  const patterns = DRIVERS.flatMap(({ bugs }) => bugs)
    .flatMap(({ cases = [], sometimes = [], control = [] }) => [cases, sometimes, control].flat());
  assert.ok(patterns.length > 100);
  // Braces without a comma, or with a slash, are literal text, which no id has.
  for (const pattern of patterns) {
    assert.doesNotMatch(pattern.replace(/\{[^{}/]*,[^{}/]*\}/g, ""), /[{},]/, pattern);
  }
});
