import assert from "node:assert/strict";
import { passedKeys, skippedKeys } from "../../../base/subcase_keys.ts";
import { CL } from "../../../mod.ts";
import { clbench, expectAll, resultsOf } from "../../../testing/helpers/cli.ts";
import { claiming, misreading, refusing, rewriting } from "../../../testing/helpers/drivers.ts";
import { scratch } from "../../../testing/helpers/files.ts";

const FAULTS = [
  ["api/minimums", claiming(CL.DEVICE_MAX_CONSTANT_ARGS, 7), /MAX_CONSTANT_ARGS is below/],
  [
    "api/usable --subcase localMemory",
    rewriting("room[count - 1 - n]", "room[(count - 1 - n) % 4096]"),
    /local memory/,
  ],
  [
    "api/consistency --subcase features/pipes",
    claiming(CL.DEVICE_PIPE_SUPPORT, 1),
    /FEATURES lacks __opencl_c_pipes/,
  ],
  ["api/answers --subcase maxSamplers", claiming(CL.DEVICE_MAX_SAMPLERS, "a"), /size is 2, not 4/],
  [
    "api/queries --subcase subBuffer",
    { at: "memory", do: "add", match: CL.MEM_OFFSET, value: 1 },
    /offset/,
  ],
  ["sequences/events/queries/alone/queue/marker", {
    at: "event",
    do: "set",
    match: CL.COMMAND_MARKER,
    value: 0,
  }, /COMMAND_TYPE/],
  ["events/failure --subcase user_event", { at: "wait", do: "early" }, /clWaitForEvents/],
  ["events/releasedProgram", { at: "kernel", do: "drop" }, /result/],
  ["events/graphs", { at: "kernel", do: "drop", skip: 5, times: 1 }, /that of node/],
  ["svm/pointers", rewriting("at->next = previous", ""), /nodes' words/],
];

for (const [line, fault, message] of FAULTS) {
  Deno.test(`${line} fails on a planted fault`, () => expectAll("fail", line, [fault], message));
}

Deno.test("an invalid call that is accepted fails its own subcase alone", async () => {
  const env = misreading("clEnqueueFillBuffer", "offset", "zero");
  const [{ subcases }] = await resultsOf("api/errors/buffers --subcase clEnqueueFillBuffer", {
    env,
  });
  assert.deepEqual(subcases.failed.map(({ key }) => key.split("/")[1]), [
    "beyond",
    "uneven_offset",
  ]);
  assert.match(subcases.failed[0].message, /returned CL_SUCCESS \(0\), not CL_INVALID_VALUE/);
});

Deno.test("an invalid call that is answered as if memory were short is not tried with less", async () => {
  const faults = [{ at: "buffer", do: "error", value: CL.OUT_OF_RESOURCES }];
  const line = "api/errors/buffers --subcase clCreateBuffer/empty";
  const [{ warnings }] = await expectAll("fail", line, faults, /not CL_INVALID_BUFFER_SIZE/);
  assert.equal(warnings, undefined);
});

Deno.test("a barrier that ignores its list is caught", async () => {
  const env = misreading("clEnqueueBarrierWithWaitList", "num_events_in_wait_list", "waits");
  const [{ message }] = await resultsOf("sequences/events/waitList/alone/queue/barrier", { env });
  assert.match(message, /holds it back/);
});

Deno.test("a few null pointers are drawn by default, and what names the others still holds", async () => {
  using folder = scratch();
  const id = "api/errors/imageCopies";
  const [wide] = await resultsOf(`${id} --wide`);
  const keys = passedKeys(wide.subcases).filter((key) => key.includes("/null_"));
  const [{ subcases }] = await resultsOf(id);
  const undrawn = keys.filter((key) => skippedKeys(subcases).includes(key));
  assert.ok(undrawn.length > 10 && undrawn.length < keys.length);
  assert.equal(wide.subcases.undrawn, undefined);
  // A baseline of a driver that crashes on each of them, as version 0.2 wrote it.
  const lines = [
    `${id},Crash\n`,
    ...undrawn.map((key) => `${id}/${key},Crash\n`),
    ...subcases.failed.map(({ key }) => `${id}/${key},Fail\n`),
  ];
  const { code, stdout } = await clbench([
    id,
    "--expect",
    folder.file("old.csv", lines.join("")),
  ]);
  assert.equal(code, 0, stdout);
  assert.doesNotMatch(stdout, /no subcase/);
  const [alone] = await resultsOf(`${id}/${undrawn[0]}`);
  assert.deepEqual(passedKeys(alone.subcases), [undrawn[0]]);
});

Deno.test("a limit that is stated one too low is found where one step beyond it is accepted", async () => {
  const limits = {
    "images/clCreateImage/too_deep_3D": CL.DEVICE_IMAGE3D_MAX_DEPTH,
    "platform/clCreateSubDevices/too_many_units": CL.DEVICE_MAX_COMPUTE_UNITS,
    "buffers/clCreateBuffer/too_large": CL.DEVICE_MAX_MEM_ALLOC_SIZE,
  };
  const faults = Object.values(limits).map((match) => ({
    at: "device",
    do: "add",
    match,
    value: -1,
  }));
  const line = Object.keys(limits).map((id) => `api/errors/${id}`).join(" ");
  await expectAll("fail", line, faults, /returned CL_SUCCESS/);
});

Deno.test("a launch with too much local memory must be refused rightly, or else work", async () => {
  const id = "api/errors/resources/clEnqueueNDRangeKernel/local_argument";
  const refusal = (value) => [{ at: "kernel", do: "error", value }];
  await expectAll("pass", id, refusal(CL.OUT_OF_RESOURCES));
  await expectAll("fail", id, refusal(CL.INVALID_VALUE), /not CL_OUT_OF_RESOURCES/);
  await expectAll("fail", id, [{ at: "kernel", do: "drop" }], /its kernel gave 0, not 7/);
});

Deno.test("a null object in a list must be refused, and one of another type only draws a warning", async () => {
  const line = "api/errors/buffers --subcase clEnqueueMigrateMemObjects/*_object";
  const env = refusing("clEnqueueMigrateMemObjects", CL.SUCCESS);
  const [{ subcases }] = await resultsOf(line, { env });
  assert.deepEqual(subcases.failed.map(({ key }) => key.split("/")[1]).sort(), [
    "foreign_object",
    "null_object",
  ]);
  assert.ok(passedKeys(subcases).includes("clEnqueueMigrateMemObjects/other_type_of_object"));
});
