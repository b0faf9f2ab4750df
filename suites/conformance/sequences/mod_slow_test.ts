/** Faults that take one call in one circumstance: each must be caught at the quick level, reduced, and written as C. */
import assert from "node:assert/strict";
import { CL } from "../../../mod.ts";
import { expectCaught, resultsOf, withFaults } from "../../../testing/helpers/cli.ts";
import { ALL_DRIVERS, faultyWhen, misreading } from "../../../testing/helpers/drivers.ts";
import { scratch } from "../../../testing/helpers/files.ts";
import { reproducerPath, runReproducer } from "../../../testing/helpers/reproducers.ts";

/** A mixed sequence that has a read of a buffer with an event. */
const CRASHING = 12;
const LAUNCH = "clEnqueueNDRangeKernel";
const WRITE = "clEnqueueWriteBuffer";
const RECORD = "clCommandNDRangeKernelKHR";
const OUT_OF_ORDER = `queue ${CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}`;

/** A subcase, the fault, and what the message says. With "in C", its reproducer is tried too. */
const FAULTS = [
  [
    "events/waitList/alone/buffers/copy",
    ["clEnqueueCopyBuffer", "noEvent", "waits"],
    /holds it back/,
    "in C",
  ],
  [
    "callbacks/events/alone/buffers/kernel",
    [LAUNCH, "always", "silent"],
    /calls .* is 0, not 1/,
    "in C",
  ],
  [
    "callbacks/events/again",
    ["clEnqueueReadImage", "always", "again"],
    /is 2, not 1, after 1 command/,
    "in C",
  ],
  [
    "callbacks/stages/alone/svm/fill",
    ["clEnqueueSVMMemFill", "always", "early"],
    /holds it back is 1, not 0/,
  ],
  [
    "callbacks/query/alone/buffers/read",
    ["clEnqueueReadBuffer", "always", "early"],
    /inside its callback/,
  ],
  ["callbacks/release/alone/buffers/fill", ["clEnqueueFillBuffer", "event", "drop"], /at its end/],
  [
    "callbacks/late/alone/buffers/unmap",
    ["clEnqueueUnmapMemObject", "always", "silent"],
    /is 0, not 1/,
  ],
  [
    "callbacks/inside/alone/buffers/write",
    [WRITE, "inCallback", "drop"],
    /inside a callback/,
    "in C",
  ],
  [
    "callbacks/memory/alone/*/*/use_host_ptr",
    ["clSetMemObjectDestructorCallback", `memory ${CL.MEM_USE_HOST_PTR}`, "drop"],
    /destructor of . is 0, not 1/,
    "in C",
  ],
  [
    "threads/ownQueues/alone/buffers/kernel*",
    ["clSetKernelArg", "overlap", "zero arg_index"],
    /two threads/,
  ],
  [
    "threads/ownQueues/alone/buffers/{create,write}",
    ["clCreateBuffer", "overlap", "one size"],
    /two threads/,
  ],
  [
    "threads/ownQueues/alone/buffers/kernel*",
    [LAUNCH, "otherThread", "drop"],
    /second thread/,
    "in C",
  ],
  ["threads/enqueue/alone/buffers/write*", [WRITE, "overlap", "drop"], /two threads/],
  [
    "threads/wait/alone/images/write",
    ["clEnqueueWriteImage", "event", "waits"],
    /holds it back|second thread/,
  ],
  [
    "commandbuffer/commands/waitList",
    ["clEnqueueCommandBufferKHR", "always", "waits"],
    /holds it back/,
    "in C",
  ],
  [
    "commandbuffer/commands/alone/buffers/kernel2D",
    [RECORD, "always", "zero local_work_size"],
    /at its end/,
  ],
  [
    "commandbuffer/commands/alone/buffers/kernel2D",
    [RECORD, "always", "one work_dim"],
    /at its end/,
    "in C",
  ],
  ["events/blocking/alone/buffers/readRect", [
    "clEnqueueReadBufferRect",
    "argument blocking_read",
    "drop",
  ], /blocking/],
  [
    "events/queries/alone/buffers/migrate",
    ["clEnqueueMigrateMemObjects", "event", "drop"],
    /COMMAND_TYPE/,
  ],
  ["events/polled/alone/buffers/write", [WRITE, "event", "drop"], /polled/],
  ["events/finished/alone/buffers/write", [WRITE, "event", "drop"], /clFinish/],
  [
    "events/profiling/alone/buffers/write",
    [WRITE, `queue ${CL.QUEUE_PROFILING_ENABLE}`, "drop"],
    /profiling/,
  ],
  [
    "events/order/alone/buffers/read",
    ["clEnqueueFillBuffer", "waitList", "drop"],
    /in-order queue/,
  ],
  ["events/queues/alone/svm/copy", ["clEnqueueSVMMemcpy", "always", "waits"], /another queue/],
  ["events/outOfOrder/alone/buffers/kernel", [LAUNCH, OUT_OF_ORDER, "waits"], /out-of-order/],
  [
    "events/barrier/alone/buffers/write",
    ["clEnqueueBarrierWithWaitList", "always", "drop"],
    /barrier/,
  ],
  // A sub-device may have one thread, which on a busy host can miss the pause of a single subcase.
  [
    "multidevice/subDevices/alone",
    [WRITE, "waitList", "waits"],
    /buffers\/write.*half of the device/,
  ],
];

for (const [id, fault, message, isInC] of FAULTS) {
  Deno.test(`${id} notices ${fault.join(", ")}`, async () => {
    using folder = scratch();
    const setting = { env: faultyWhen(...fault) };
    const line = `sequences/${id}${isInC ? ` --repro ${folder.path}` : ""}`;
    const { failure, subcases: { failed: [first] } } = await expectCaught(line, setting);
    assert.match(`${first.message} ${failure.kernel}`, message);
    if (!isInC) return;
    const { sound, faulty } = await runReproducer(reproducerPath(first.reproducer), setting);
    assert.deepEqual([sound.code, faulty.code], [0, 1], faulty.stdout);
  });
}

for (const driver of ALL_DRIVERS ? ["pocl", "intel"] : ["pocl"]) {
  Deno.test(`each case on ${driver} compares what it reads back`, async () => {
    const garbling = withFaults({ at: "read", do: "flip" }, { at: "readImage", do: "garble" });
    const buffers = await resultsOf(
      "sequences/{buffers,images,directed} sequences/events/released* sequences/multidevice/subDevices --subcase {plain,2D,late*} --subcase alone/buffers/fill",
      { driver, ...garbling },
    );
    const env = (call) => faultyWhen(call, "always", "one size");
    const pointers = [
      ...await resultsOf("sequences/svm --subcase fine", {
        driver,
        env: env("clEnqueueSVMMemcpy"),
      }),
      ...driver === "pocl" ? [] : await resultsOf("sequences/usm --subcase shared", {
        driver,
        env: env("clEnqueueMemcpyINTEL"),
      }),
    ];
    const spared = [...buffers, ...pointers].filter(({ outcome }) => outcome !== "fail");
    assert.deepEqual(spared.map(({ id }) => id), []);
  });
}

// On Intel's runtime, a known bug refuses the migration before anything is read back.
Deno.test("USM is compared after its migration", { ignore: !ALL_DRIVERS }, async () => {
  const env = faultyWhen("clEnqueueMemcpyINTEL", "always", "one size");
  const { failure } = await expectCaught("sequences/usm/migrate --subcase shared", {
    driver: "pocl7",
    env,
  });
  assert.equal(failure.kind, "wrong-value");
});

Deno.test("a copy that goes wrong only between two kinds of memory is caught", async () => {
  const env = faultyWhen("clEnqueueCopyBuffer", "twoKinds", "zero dst_offset");
  const { message } = await expectCaught("sequences/buffers/copy --subcase toOthers/plain", {
    env,
  });
  assert.match(message, /after 1 command\n.*\n.*\n +1\. buffers\/copy/);
});

Deno.test("a mixed sequence that gives a wrong byte is reduced to one plain command", async () => {
  const env = misreading("clEnqueueCopyBufferRect", "region", "region");
  const [{ subcases }] = await resultsOf("sequences/mixed --subcase sequence=1*", { env });
  assert.notEqual(subcases.failed.length, 0);
  assert.match(
    subcases.failed[0].message,
    /after 1 command\n( +. is a buffer\n)+ +1\. buffers\/(copyRect|interleaved) [^,]*(\(.*\))?[^,]*$/,
  );
});

Deno.test("a mixed sequence that crashes is reduced to the command and the circumstance, and written as C", async () => {
  using folder = scratch();
  const setting = { env: faultyWhen("clEnqueueReadBuffer", "event", "crash") };
  const [{ subcases }] = await resultsOf(
    `sequences/mixed --subcase sequence=${CRASHING} --repro ${folder.path}`,
    setting,
  );
  const [{ outcome, failure, reproducer }, ...others] = subcases.failed;
  assert.deepEqual([outcome, failure.signal, others], ["crash", "SIGABRT", []]);
  assert.match(
    failure.kernel,
    /^the commands\n +. is a buffer\n +1\. buffers\/read of [^,]*, [^,]*$/,
  );
  assert.match(reproducer, /which fails alone too/);
});
