import assert from "node:assert/strict";
import { fc } from "../../testing/helpers/deps.ts";
import { check, suite } from "../cases/suite.ts";
import { select } from "./selection.ts";

Deno.test("shards lose no case and double none", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 70 }),
      fc.integer({ min: 1, max: 80 }),
      (length, count) => {
        const cases = Array.from({ length }, (_, n) => ({ id: `s/${n}` }));
        const shards = Array.from(
          { length: count },
          (_, k) => select(cases, { shard: `${k + 1}/${count}` }),
        );
        assert.deepEqual(
          shards.flat().map(({ id }) => id).sort(),
          cases.map(({ id }) => id).sort(),
        );
        assert.ok(shards.every((shard) => shard.length <= Math.ceil(length / count)));
      },
    ),
  );
});

Deno.test("axes become segments, and ids that could not be selected are refused", () => {
  const run = () => {};
  const { cases } = suite("s", [check("c", { axes: { n: [1, 2], on: [true] }, run })]);
  assert.deepEqual(cases.map(({ id }) => id), ["s/c/n=1/on=true", "s/c/n=2/on=true"]);
  assert.deepEqual(select(cases, { patterns: ["s"], skip: ["*/*/n=1"] }), [cases[1]]);
  for (const name of ["a b", "a*", "a,b", "", "a\x1b"]) {
    assert.throws(() => suite("s", [check(name, { run })]), /not a case id/);
  }
  assert.throws(() => suite("s", [check("c", { run }), check("c", { run })]), /two cases/);
});

Deno.test("a misspelt alternative is refused, as a misspelt pattern is", () => {
  const cases = [{ id: "queue/events" }, { id: "queue/finish" }];
  assert.equal(select(cases, { patterns: ["queue/{events,finish}"] }).length, 2);
  for (const name of ["patterns", "skip"]) {
    const selection = { [name]: ["queue/{events,finsh}"] };
    assert.throws(() => select(cases, selection), /"queue\/finsh"; did you mean "queue\/finish"/);
  }
});
