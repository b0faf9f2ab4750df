import assert from "node:assert/strict";
import { BuildError } from "../../../ffi/mod.ts";
import { fc } from "../../../testing/helpers/deps.ts";
import { Batches } from "./batches.ts";

const ITEMS = [..."abcdefghijk"].map((id) => ({ id }));
const ids = fc.subarray(ITEMS.map(({ id }) => id), { minLength: 1, maxLength: 3 });

/** Compiles some of a case's four items where no program with all of `clashing` builds. Returns whether that is reported at the end. */
function isReported(clashing, wanted) {
  const own = ITEMS.slice(0, 4);
  const batches = new Batches({ crashedSteps: [], announce() {} }, {
    own,
    shared: ITEMS,
    compile(items) {
      if (!clashing.every((id) => items.some((each) => each.id === id))) return items;
      throw Object.create(BuildError.prototype);
    },
  });
  const fails = (work) => {
    try {
      work();
      return false;
    } catch (error) {
      assert.ok(error instanceof BuildError);
      return true;
    }
  };
  for (const item of own.slice(0, wanted)) {
    assert.equal(fails(() => batches.get(item)), clashing.join() === item.id);
  }
  return fails(() => batches.throwIfUnexplained());
}

Deno.test("a batch that does not build is reported, unless one item alone is the cause", () => {
  fc.assert(fc.property(ids, fc.integer({ min: 1, max: 4 }), (clashing, wanted) => {
    assert.equal(isReported(clashing, wanted), clashing.length > 1);
  }));
});
