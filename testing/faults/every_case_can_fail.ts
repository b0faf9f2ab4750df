/** The last test that `scripts/test --faults` runs, since it needs what the slow tests have noted. */
import assert from "node:assert/strict";
import { platforms, suites } from "../../mod.ts";
import { ALL_DRIVERS } from "../helpers/drivers.ts";
import { CAUGHT_FILE, caughtLine } from "./caught.ts";

/**
 * The cases that check no values, with the kind of failure that proves each. Any other needs a wrong value:
 * a refused call, a broken build or a crash fails a case whatever it checks.
 */
const WITHOUT_VALUES = {
  "api/errors/buffers": "wrong-status",
  "api/errors/imageCopies": "wrong-status",
  "api/errors/images": "wrong-status",
  "api/errors/imageTransfers": "wrong-status",
  "api/errors/kernels": "wrong-status",
  "api/errors/platform": "wrong-status",
  "api/errors/programs": "wrong-status",
  "api/errors/resources": "wrong-status",
  "api/errors/svm": "wrong-status",
  "leaks/builds": "leak",
  "leaks/launches": "leak",
  "leaks/objects": "leak",
  "leaks/transfers": "leak",
  "usm/errors": "wrong-status",
  "usm/deviceAddress/errors": "wrong-status",
};

/** Cases that skip themselves on PoCL 3.1. The versions of OpenCL C share their code with those that it has. */
const SELF_SKIPPING = [
  "language/versions/version=2.0",
  "language/versions/version=3.1",
  ...ALL_DRIVERS ? [] : ["language/generic"],
];

Deno.test("every built-in case has caught a planted fault in what it checks", () => {
  const caught = new Set(Deno.readTextFileSync(CAUGHT_FILE!).split("\n"));
  const [pocl] = platforms()[0].devices();
  const unproved = Object.values(suites).flatMap(({ cases }) => cases)
    // All rows share one judge, which `suites/mutation_test.ts` tests on each of them.
    .filter((each) => !("expression" in each))
    // What PoCL 3.1 lacks has its faults planted on the drivers of `--all-drivers`.
    .filter(({ requires }) => ALL_DRIVERS || !requires?.(pocl))
    .map(({ id }) => id)
    .filter((id) => !SELF_SKIPPING.includes(id))
    .filter((id) => !caught.has(caughtLine(id, WITHOUT_VALUES[id] ?? "wrong-value")));
  assert.deepEqual(unproved, []);
});
