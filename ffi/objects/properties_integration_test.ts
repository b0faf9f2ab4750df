import assert from "node:assert/strict";
import { CL, openContext } from "../../mod.ts";
import { script } from "../../testing/helpers/cli.ts";

Deno.test("objects that are made from property lists have their options too", () => {
  using context = openContext();
  const queue = context.createQueue({ profiling: true, properties: [] });
  assert.equal(queue.info("properties"), CL.QUEUE_PROFILING_ENABLE);
  const buffer = context.createBuffer(Int32Array.of(7), { properties: [] });
  assert.deepEqual(queue.read(buffer, new Int32Array(1)), Int32Array.of(7));
  const format = { order: CL.RGBA, dataType: CL.UNSIGNED_INT8 };
  assert.equal(
    context.createImage({ type: "1D", format, width: 3, properties: [] }).info("width"),
    3,
  );
  const sampler = context.createSampler({ filter: "linear", properties: [] });
  assert.equal(sampler.info("filterMode"), CL.FILTER_LINEAR);
  assert.throws(() => context.createBuffer(4, { properties: [[0x7777, 1]] }), {
    call: "clCreateBufferWithProperties",
  });
  assert.throws(() => context.createQueue({ properties: [[0, 1]] }), TypeError);
});

Deno.test("a driver that is too old for a property list is not called", async () => {
  const { stderr } = await script("openContext().createQueue({ properties: [] })", {
    driver: "oclgrind",
  });
  assert.match(stderr, /clCreateCommandQueueWithProperties.*needs OpenCL 2\.0/);
});
