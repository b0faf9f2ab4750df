import assert from "node:assert/strict";
import { suites } from "../../mod.ts";

Deno.test("every case describes itself in one sentence, and every check links to its rule", () => {
  for (
    const { id, description, specification, setup } of Object.values(suites).flatMap(({ cases }) =>
      cases
    )
  ) {
    assert.match(description, /^(?!.*(\. |undefined)).{20,140}\.$/, id);
    if (!setup) assert.match(specification, /^https:(?!.*undefined)/, id);
  }
});

Deno.test("no case that runs alone stands among the parallel ones, where it would end all workers", () => {
  const cases = Object.values(suites).flatMap(({ cases }) => cases);
  const isParallel = ({ parallel }) => parallel;
  const among = cases.slice(cases.findIndex(isParallel), cases.findLastIndex(isParallel));
  assert.deepEqual(among.filter((each) => !isParallel(each)).map(({ id }) => id), []);
});
