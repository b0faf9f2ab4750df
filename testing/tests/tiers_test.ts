import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { testFiles, TIERS } from "../../scripts/list_tests.ts";
import { ROOT } from "../helpers/files.ts";

const read = (path) => Deno.readTextFileSync(`${ROOT}/${path}`);

/** `scripts/test` names the first itself, and the second registers users' tests. */
const NOT_IN_A_TIER = ["testing/faults/every_case_can_fail.ts", "runner/adapters/tests.ts"];

Deno.test("every file that declares a test is in exactly one tier", () => {
  const declaring = globSync("**/*.ts", { cwd: ROOT })
    .filter((path) => /\bDeno\.test\(/.test(read(path)) && !NOT_IN_A_TIER.includes(path));
  assert.deepEqual(TIERS.flatMap(testFiles).sort(), declaring.sort());
});

Deno.test("the scripts run every tier, and CI runs both of the scripts' halves", () => {
  const commands = read("scripts/test") + JSON.parse(read("deno.json")).tasks.test;
  for (const tier of TIERS) assert.match(commands, new RegExp(`list_tests(\\.ts)? ${tier}\\b`));
  assert.match(read(".ci/run"), /^scripts\/test\nscripts\/test --faults$/m);
  assert.match(read(".github/workflows/ci.yml"), /options: \["", --faults, tools\]/);
});
