import assert from "node:assert/strict";
import { resultsOf } from "../../testing/helpers/cli.ts";
import { rewriting } from "../../testing/helpers/drivers.ts";

async function failureOf(id, ...faults) {
  const [result] = await resultsOf(`${id} --memory 8MiB`, { faults });
  assert.notEqual(result.outcome, "pass");
  return result;
}

for (
  const [id, recurrence, fault] of [
    ["compute/float", "identical", rewriting("x0 * minus_one + first", "x0 * minus_one - first")],
    ["transfer/write/memory=pageable", "identical", { at: "write", do: "short", min: 4096 }],
    ["allocations/single/buffer", "identical", { at: "write", do: "hole", min: 4096 }],
    ["allocations/multiple/buffer", "identical", { at: "write", do: "drop", min: 4096 }],
    ["allocations/multiple/image2d_read", "identical", { at: "writeImage", do: "drop" }],
    ["compute/float", "varying", { at: "read", do: "flip", every: 11 }],
    ["bandwidth/global/read", "varying", { at: "kernel", match: "prepare", do: "drop", times: 1 }],
    ["allocations/single/buffer", "varying", { at: "write", do: "hole", min: 4096, times: 1 }],
  ]
) {
  Deno.test(`the damage of ${id} is ${recurrence} after ${fault.at} ${fault.do}`, async () => {
    assert.equal((await failureOf(id, fault)).failure.recurrence, recurrence);
  });
}

Deno.test("a rerun that is refused proves nothing, and one that crashes names the failure", async () => {
  const short = { at: "write", do: "short", min: 4096 };
  const rerunMeets = (more) =>
    failureOf("transfer/write/memory=pageable", short, { at: "write", skip: 1, ...more });
  const { failure } = await rerunMeets({ do: "error", value: -36 });
  assert.deepEqual([failure.kind, failure.recurrence], ["wrong-value", undefined]);
  const { subcases: { failed: [wrong, crash] } } = await rerunMeets({ do: "crash" });
  assert.deepEqual([wrong.impact, crash.outcome], ["wrong-result", "crash"]);
  assert.match(crash.step, /rerun after "the written data: 1 of/);
});
