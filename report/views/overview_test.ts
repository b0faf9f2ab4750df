import assert from "node:assert/strict";
import { merge } from "../../mod.ts";
import { report, result } from "../../testing/helpers/reports.ts";
import { resultTable } from "./overview.ts";

function headsOf(...models) {
  const nodes = models.map((name, n) => report([result("a/b")], `node${n}`, { name }));
  return resultTable(merge(nodes), {}).head.slice(1);
}

Deno.test("the columns of one model's devices do not repeat its name", () => {
  assert.deepEqual(headsOf("A", "A"), ["node0/0:0", "node1/0:0"]);
  assert.deepEqual(headsOf("A", "B"), ["A (node0/0:0)", "B (node1/0:0)"]);
  assert.deepEqual(headsOf("A"), ["A (0:0)"]);
});
