import assert from "node:assert/strict";
import { fc } from "../testing/helpers/deps.ts";
import { matches } from "./patterns.ts";

Deno.test("a pattern matches as the regular expression that it stands for", () => {
  const path = (pieces) =>
    fc.array(fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 4 }), {
      minLength: 1,
      maxLength: 3,
    }).map((segments) => segments.join("/"));
  const patterns = path(["a", "b", "*", "*", "{a,bb}", "{,a}", "{b*,ab,a}"]);
  fc.assert(
    fc.property(patterns, path("ab"), (pattern, id) => {
      const source = pattern.replace(
        /[*{,}]/g,
        (mark) => ({ "*": "[^/]*", "{": "(", ",": "|", "}": ")" })[mark],
      );
      assert.equal(matches(pattern, id), new RegExp(`^${source}(/|$)`).test(id));
    }),
    { numRuns: 3000 },
  );
});

Deno.test("braces without a comma, and the marks of regular expressions, are text", () => {
  assert.ok(matches("mine/{a}/(b+)", "mine/{a}/(b+)/c"));
  assert.ok(!matches("mine/{a}", "mine/a"));
  assert.ok(!matches("mine/a.c", "mine/abc"));
});

Deno.test("a pattern with very many ways to match still gets its answer", () => {
  assert.ok(!matches(`${"*a{a,aa}".repeat(60)}b`, "a".repeat(300)));
});
