import assert from "node:assert/strict";
import { fc } from "../../../testing/helpers/deps.ts";
import { whyImpossible } from "./history.ts";

const hasOrder = (value, changes, final) =>
  changes.length === 0
    ? value === final
    : changes.some(({ from, to }, n) =>
      from === value && hasOrder(to, changes.toSpliced(n, 1), final)
    );

Deno.test("a history is possible exactly if trying every order finds one", () => {
  const value = fc.bigInt(0n, 2n);
  const changes = fc.array(fc.record({ from: value, to: value }), { maxLength: 5 });
  fc.assert(
    fc.property(value, changes, value, (initial, changes, final) => {
      assert.equal(
        whyImpossible(initial, changes, final) === undefined,
        hasOrder(initial, changes, final),
      );
    }),
    { numRuns: 5000 },
  );
});
