import assert from "node:assert/strict";
import { fc } from "../../../testing/helpers/deps.ts";
import { shorterLists, shrink } from "./shrink.ts";

Deno.test("a list shrinks to just the items that make it fail, in their order", () => {
  fc.assert(fc.property(fc.array(fc.boolean(), { maxLength: 40 }), (needed) => {
    const list = needed.map((_, n) => n);
    const culprits = list.filter((n) => needed[n]);
    const fails = (some) => culprits.every((n) => some.includes(n));
    assert.deepEqual(shrink(list, shorterLists, fails), culprits);
  }));
});
