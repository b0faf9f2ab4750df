/** `scripts/test --arm`. */
import assert from "node:assert/strict";
import { assertPrints, isSetUp, openSystem, testCommands } from "./sample.ts";

const ignore = !isSetUp("arm");

Deno.test("on Arm, each command works", { ignore }, async (t) => {
  using arm = await openSystem("arm");
  assertPrints(await arm.run(["deno", "eval", "console.log(Deno.build.arch)"]), /aarch64/);
  await testCommands(t, arm);
});

Deno.test("on Arm, a driver's known crash is recognised", { ignore }, async () => {
  using arm = await openSystem("arm");
  const [result] = await arm.resultsOf(
    "api/errors/buffers/clEnqueueCopyBufferRect/null_dst_buffer --expect known",
  );
  assert.deepEqual([result.outcome, result.failure.signal], ["crash", "SIGSEGV"]);
});
