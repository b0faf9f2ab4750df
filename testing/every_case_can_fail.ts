/** The last test that `scripts/test` runs, since it needs what all the others have noted. */
import assert from "node:assert/strict";
import { platforms, suites } from "../mod.ts";
import { CAUGHT_FILE } from "./caught.ts";
import { ALL_DRIVERS } from "./drivers.ts";

Deno.test("every built-in case has caught a planted fault in some test", () => {
  const caught = new Set(Deno.readTextFileSync(CAUGHT_FILE!).split("\n"));
  const [pocl] = platforms()[0].devices();
  const unproved = Object.values(suites).flatMap(({ cases }) => cases)
    // All rows share one judge, which `suites/mutation_test.ts` tests on each of them.
    .filter((each) => !("expression" in each))
    // What PoCL 3.1 lacks has its faults planted on the drivers of `--all-drivers`.
    .filter(({ requires }) => ALL_DRIVERS || !requires?.(pocl))
    .map(({ id }) => id)
    .filter((id) => !caught.has(id));
  assert.deepEqual(unproved, []);
});
