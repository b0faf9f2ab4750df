/** For each case on the host's API, a fault that it must notice. */
import assert from "node:assert/strict";
import { CL } from "../../mod.ts";
import { expectCaught, resultsOf, withFaults } from "../../testing/helpers/cli.ts";
import { ALL_DRIVERS, faultyWhen, misreading, rewriting } from "../../testing/helpers/drivers.ts";

const early = withFaults({ at: "callback", do: "early" });
const lostLaunch = (more) => withFaults({ at: "kernel", do: "drop", ...more });
const ignoringWaits = (call) => ({ env: misreading(call, "num_events_in_wait_list", "waits") });
const TWO_DEVICES = { POCL_DEVICES: "pthread pthread" };

/** A case or one of its subcases, the fault, and what the message says. */
const FAULTS = [
  [
    "callbacks/userEvent",
    { env: misreading("clSetEventCallback", "user_data", "zero") },
    /never called/,
  ],
  [
    "callbacks/failure/failedAlready",
    withFaults({ at: "callback", do: "twice" }),
    /more than once/,
  ],
  ["callbacks/context/withBuffer", {
    env: misreading("clSetContextDestructorCallback", "user_data", "zero"),
  }, /never called/],
  ["callbacks/builds/build", early, /status within the callback/],
  ["callbacks/sharedMemory", ignoringWaits("clEnqueueSVMFree"), /before the command's wait list/],
  ["callbacks/nativeKernel", ignoringWaits("clEnqueueNativeKernel"), /before its wait list/],
  [
    "threads/build/oneSource",
    withFaults(rewriting("*out = ", "*out = 1 ^ ")),
    /what the kernel stores/,
  ],
  [
    "threads/references",
    withFaults({ at: "release", do: "leak", times: 1 }),
    /count of references of the memobj/,
  ],
  [
    "threads/races/twoThreads/buffer",
    { env: faultyWhen("clCreateBuffer", "overlap", "less size") },
    /sum of the sizes of new buffers/,
  ],
  [
    "threads/races/twoThreads/transfer",
    { env: faultyWhen("clEnqueueWriteBuffer", "overlap", "drop") },
    /sum of the words/,
  ],
  [
    "multidevice/partitions/byCounts",
    withFaults({ at: "device", do: "add", match: CL.DEVICE_PARTITION_TYPE, value: 1 }),
    /PARTITION_TYPE/,
  ],
  ["commandbuffer/arguments", withFaults(rewriting("= value", "= -value")), /stored values/],
  [
    "commandbuffer/replays/awaited",
    withFaults(rewriting("+= 1", "+= 2"), { at: "wait", do: "delay", value: 200 }),
    /count of replays/,
  ],
  ["commandbuffer/launch", withFaults(rewriting("+= 1", "+= 2")), /count of launches/],
  [
    "api/creation/clonedKernel",
    withFaults(rewriting("+= term", "= term")),
    /the copy and of the original/,
  ],
  [
    "api/creation/nullBuffer",
    withFaults(rewriting("!second", "!!second")),
    /which pointers are null/,
  ],
  [
    "api/kernelQueries/requiredSize",
    withFaults(rewriting("get_local_size(1)", "get_local_size(0)")),
    /that the kernel sees/,
  ],
  ["compiler/programs/rebuild", withFaults(rewriting("= VALUE", "= 1")), /what the kernel stores/],
  [
    "images/storage/hostPointer",
    withFaults(rewriting("from, at", "from, at / 2")),
    /what a kernel reads/,
  ],
  ["images/formats/2D", withFaults({ at: "formats", do: "hide" }), /missing is .*RGBA\/FLOAT/],
  ["svm/buffer", lostLaunch(), /the words/],
  ["events/userEvent", withFaults({ at: "event", do: "add", value: 1 }), /COMMAND_TYPE/],
  ["svm/rebinding", lostLaunch(), /the buffer's value/],
];

for (const [line, setting, message] of FAULTS) {
  Deno.test(`${line} notices its fault`, async () => {
    assert.match((await expectCaught(line, setting)).message, message);
  });
}

for (
  const [line, fault] of [["svm/system", { at: "kernel", do: "drop" }], ["events/timers", {
    at: "profile",
    do: "scale",
    value: 50,
  }]]
) {
  Deno.test(`${line} notices its fault`, { ignore: !ALL_DRIVERS }, async () => {
    await expectCaught(line, { driver: "pocl7", faults: [fault] });
  });
}

Deno.test("sequences run across two selected devices, and notice a lost launch", async () => {
  const outcomes = async (faults) =>
    (await resultsOf("multidevice/devices --subcase alone/buffers/kernel --device all", {
      env: TWO_DEVICES,
      faults,
    })).map((
      { outcome },
    ) => outcome);
  assert.deepEqual(await outcomes(), ["pass", "pass"]);
  assert.deepEqual(await outcomes(lostLaunch().faults), ["fail", "fail"]);
});
