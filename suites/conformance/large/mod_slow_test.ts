import assert from "node:assert/strict";
import { CL } from "../../../mod.ts";
import { expectAll, expectCaught, resultsOf, withFaults } from "../../../testing/helpers/cli.ts";
import { faultyWhen, misreading, rewriting } from "../../../testing/helpers/drivers.ts";

const MEMORY = "--memory 2100MiB";

const narrowing = (call, parameter) => ({ env: misreading(call, parameter, "narrow") });

const FAULTS = {
  "ids/4Gi/dimension=1/across": withFaults(
    rewriting("= get_global_id(1);", "= (uint)get_global_id(1);"),
  ),
  "launches/2Gi/longer": withFaults(
    rewriting("+ get_global_id(0);", "+ get_global_id(0) % 0x80000000;"),
  ),
  "indices/2Gi/ulongIndex/across": withFaults(
    rewriting("data[first + n] = value", "data[(first + n) & 0x7fffffff] = value"),
  ),
  "offsets/2Gi/buffer/fill/pattern=2/beyond": narrowing("clEnqueueFillBuffer", "offset"),
  "offsets/2Gi/buffer/read/beyond": narrowing("clEnqueueReadBuffer", "offset"),
  "offsets/2Gi/buffer/copyFromImage/beyond": narrowing("clEnqueueCopyImageToBuffer", "dst_offset"),
  "rectangles/2Gi/buffer/copyTo/slicePitch": narrowing(
    "clEnqueueCopyBufferRect",
    "dst_slice_pitch",
  ),
  "rectangles/2Gi/host/read/slicePitch": narrowing("clEnqueueReadBufferRect", "host_slice_pitch"),
  "sizes/2Gi/svm/fill/pattern=128/longer": narrowing("clEnqueueSVMMemFill", "size"),
};

for (const [id, setting] of Object.entries(FAULTS)) {
  Deno.test(`large/${id} notices a number that is cut short`, async () => {
    const { failure } = await expectCaught(`large/${id} ${MEMORY}`, setting);
    assert.equal(failure.kind, "wrong-value");
  });
}

Deno.test("a store that also lands where its index wraps around is noticed", async () => {
  const twice = "data[first + n] = value; data[(first + n) & 0x7fffffff] = value";
  const faults = [rewriting("data[first + n] = value", twice)];
  await expectAll("fail", `large/indices/2Gi/ulongIndex ${MEMORY}`, faults, /outside the command/);
});

Deno.test("only the ids run by default, and a subcase only if the budget has room for it", async () => {
  const ran = (await resultsOf("large")).filter(({ outcome }) => outcome !== "skip");
  assert.deepEqual(ran.map(({ id, outcome }) => [id, outcome]), [["large/ids", "pass"]]);
  await expectAll("pass", `large/offsets/2Gi/{buffer,svm} ${MEMORY}`, []);
  await expectAll(
    "skip",
    `large/offsets/4Gi large/sizes/2Gi/buffer/read ${MEMORY}`,
    [],
    /budget of 4/,
  );
});

Deno.test("a driver that refuses a buffer in place of SVM fails only the check of that", async () => {
  const env = faultyWhen("clEnqueueNDRangeKernel", "rebound", `status ${CL.INVALID_KERNEL_ARGS}`);
  const results = await resultsOf(`large/offsets/2Gi/{buffer,svm} ${MEMORY}`, { env });
  assert.deepEqual(results.map(({ outcome }) => outcome), ["pass"]);
  await expectCaught("svm/rebinding", { env });
});
