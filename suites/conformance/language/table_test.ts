import assert from "node:assert/strict";
import { LENGTH } from "./kernel.ts";
import { CHAPTERS } from "./table/mod.ts";

Deno.test("each row has a key of its own that is a name in C, and values that fit its results", () => {
  const rows = CHAPTERS.flatMap(({ sections }) => sections).flatMap(({ rows }) => rows);
  assert.equal(new Set(rows.map(({ key }) => key)).size, rows.length);
  for (const { key, values } of rows) {
    const right = Object.values(values);
    assert.match(key, /^[a-z_]\w*$/i);
    assert.ok(right.length > 0 && right.length <= LENGTH, key);
    assert.ok(right.every((x) => Number.isInteger(x) && x >= -(2 ** 31) && x < 2 ** 32), key);
  }
});
