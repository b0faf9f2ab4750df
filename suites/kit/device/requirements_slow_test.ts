import assert from "node:assert/strict";
import { CL } from "../../../mod.ts";
import { resultsOf } from "../../../testing/helpers/cli.ts";
import { claiming } from "../../../testing/helpers/drivers.ts";

Deno.test("kernels that need more than an embedded device's 1 KiB of local memory are skipped", async () => {
  const faults = [
    claiming(CL.DEVICE_PROFILE, "EMBEDDED_PROFILE"),
    claiming(CL.DEVICE_LOCAL_MEM_SIZE, 1024),
  ];
  const cases = [
    "api/kernelQueries/localMemory",
    "language/functions",
    "litmus/coherence/readRead",
    "vectors/alignment",
    "workgroup/localMemory/variables",
  ];
  const results = await resultsOf(cases.join(" "), { faults });
  assert.equal(results.length, cases.length);
  for (const { id, outcome, message } of results) {
    assert.equal(outcome, "skip", id);
    assert.match(message, /it needs .* of local memory/, id);
  }
});
