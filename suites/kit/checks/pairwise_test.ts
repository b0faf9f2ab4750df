import assert from "node:assert/strict";
import { createRandom } from "../../../runner/mod.ts";
import { crossed, times } from "../numbers/inputs.ts";
import { pairwise } from "./pairwise.ts";

Deno.test("every two options meet in a few whole combinations, and the first options come first", () => {
  const random = createRandom(1, "pairwise");
  for (let trial = 0; trial < 50; trial++) {
    const choices = Object.fromEntries(
      times(random.integer(2, 7), (n) => [`c${n}`, times(random.integer(1, 5), String)]),
    );
    const names = Object.keys(choices);
    const combinations = pairwise(choices);
    assert.deepEqual(Object.values(combinations[0]), names.map(() => "0"));
    assert.ok(combinations.length <= 50);
    for (const each of combinations) assert.deepEqual(Object.keys(each), names);
    for (const [a, b] of crossed([names, names]).filter(([a, b]) => a < b)) {
      const met = new Set(combinations.map((each) => `${each[a]} ${each[b]}`));
      assert.equal(met.size, choices[a].length * choices[b].length);
    }
  }
});
