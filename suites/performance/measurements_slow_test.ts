// Each family of measurements gives no figure when a kernel is dropped or a copy is short.
import assert from "node:assert/strict";
import { CL } from "../../ffi/mod.ts";
import {
  clbench,
  expectAll,
  expectCaught,
  resultsOf,
  userSuite,
} from "../../testing/helpers/cli.ts";
import { ALL_DRIVERS, claiming, DISCRETE, rewriting } from "../../testing/helpers/drivers.ts";

const WRONG = /wrong|where the chase ends|(launches|kernel's output) is \d+, not/;
const PLANTED = [
  ["transfer/write transfer/duplex transfer/sizes", {
    at: "write",
    do: "short",
    min: 4096,
    skip: 1,
  }],
  ["transfer/read transfer/duplex transfer/sizes", {
    at: "read",
    do: "short",
    min: 16384,
    skip: 1,
  }],
  ["transfer/write transfer/duplex", { at: "write", do: "drop", min: 4096, skip: 3, times: 1 }],
  ["transfer/read transfer/duplex", { at: "read", do: "hole", min: 16384, skip: 3, times: 1 }],
  ["transfer/read transfer/map", { at: "kernel", match: "paint", do: "drop", skip: 3 }],
  ["bandwidth/global bandwidth/image", {
    at: "kernel",
    match: "stream",
    do: "drop",
    skip: 2,
    times: 1,
  }],
  ["bandwidth/global bandwidth/image", {
    at: "kernel",
    match: "stream",
    do: "short",
    skip: 2,
    times: 1,
  }],
  ["bandwidth/global/read", rewriting("k < 4; k++) sum", "k < 3; k++) sum")],
  ["bandwidth/local", { at: "kernel", match: "read_local", do: "drop", skip: 4 }],
  ["bandwidth/local", rewriting("round < rounds", "round < rounds - 1")],
  ["compute/float compute/int", { at: "kernel", match: "multiply_add2", do: "drop", skip: 4 }],
  ["compute/double", { at: "kernel", match: "multiply_add16", do: "short" }],
  [
    "compute/float compute/long compute/short compute/char",
    rewriting("round < rounds", "round < rounds - 1"),
  ],
  ["compute/roofline", rewriting("step < steps", "step < steps - 1")],
  // The launches that size the work are not verified, and their number depends on the host's load.
  ["compute/roofline", { at: "kernel", match: "stream_compute", do: "drop", every: 23 }],
  ["bandwidth/global/triad", rewriting("factor * c[get_global_id(0)]", "factor * c[0]")],
  ["bandwidth/sizes", rewriting("*)data)[place]", "*)data)[place & 255]")],
  ["bandwidth/strided", { at: "kernel", match: "read_words", do: "short" }],
  ["bandwidth/atomics", rewriting("round < rounds", "round < rounds - 1")],
  ["latency/memory", { at: "kernel", match: "chase", do: "drop", skip: 130, times: 1 }],
  ["latency/launch", { at: "kernel", match: "count", do: "drop", skip: 100, times: 1 }],
  ["latency/transfer", { at: "write", do: "short", skip: 50 }],
  ["latency/transfer", { at: "read", do: "short", skip: 50 }],
  ["latency/build", { at: "kernel", match: "stamp", do: "drop", skip: 1 }],
];

for (const [cases, fault] of PLANTED) {
  Deno.test(`${cases}: no figure after ${fault.at} ${fault.do}`, async () => {
    // A fault counts its turns in one worker, so each case needs a run of its own.
    const ids = (await clbench(["list", ...cases.split(" ")])).stdout.trim().split("\n");
    for (const id of ids) await expectAll("fail", `${id} --memory 8MiB`, [fault], WRONG);
  });
}

Deno.test("a short read of a checker's counts is no pass either", () =>
  expectAll(
    "fail",
    "bandwidth/local compute/int",
    [{ at: "read", do: "hole", min: 8192 }],
    /checking kernel/,
  ));

Deno.test("an impossible count is corrupted data, which varies unless every read has it", async () => {
  // The high bit of the count of wrong values, its low bit, and a bit of an unused word.
  for (const [value, every] of [[63, 3], [32, 3], [200, 3], [63, 1]]) {
    const faults = [{ at: "read", do: "flip", min: 8192, value, every }];
    const [{ failure }] = await expectAll("fail", "compute/float", faults, /impossible counts/);
    const recurrence = every > 1 ? "varying" : "identical";
    assert.deepEqual([failure.corruption, failure.recurrence], [true, recurrence]);
  }
});

Deno.test("a read's fault and a write's do not cancel out in a transfer", async () => {
  const faults = ["write", "read"].map((at) => ({ at, do: "swap", min: 100000 }));
  await expectAll("fail", "transfer/duplex --memory 8MiB", faults, WRONG);
  // Large enough for the data to be made on the device, and read from there before it is written.
  await expectAll("fail", "transfer/write/memory=pinned --memory 256MiB", faults, /test data read/);
});

Deno.test("a clFinish that returns early gives no round-trip figure", () =>
  expectAll("fail", "latency/launch", [{ at: "finish", do: "early" }], /clFinish returned before/));

Deno.test("a blocking transfer that returns early gives no figure", async () => {
  for (const at of ["write", "read"]) {
    const faults = [{ at, do: "early", min: 2 ** 20 }, { at: "finish", do: "early" }];
    await expectAll("fail", `transfer/${at} --memory 128MiB`, faults, /wrong|returned before/);
  }
});

Deno.test("a map that moves nothing has no rate, and compute puts its best width first", async () => {
  const [map, float] = await expectAll("pass", "transfer/map compute/float", []);
  assert.deepEqual([map.metrics, map.details.zeroCopy], [[], true]);
  assert.equal(float.metrics.length, 5);
  assert.equal(float.metrics[0].value, Math.max(...float.metrics.map(({ value }) => value)));
});

Deno.test("packed dot products are measured, and give no figure if a byte's sign is lost", async () => {
  // PoCL 3.1 lacks the built-in, so it is written out.
  const having = (type) => [
    claiming(CL.DEVICE_EXTENSIONS, "cl_khr_integer_dot_product"),
    rewriting(
      "sum += dot_4x8packed_ss_int(a, b)",
      `int4 p = convert_int4(as_${type}4(a)) * convert_int4(as_char4(b)); sum += p.x + p.y + p.z + p.w`,
    ),
  ];
  await expectAll("pass", "compute/dot", having("char"));
  await expectAll("fail", "compute/dot", having("uchar"), WRONG);
});

Deno.test("transfers on two devices at once are all verified", async () => {
  const line = "transfer/together --device all --memory 16MiB";
  const env = { POCL_DEVICES: "pthread pthread" };
  const results = await resultsOf(line, { env });
  assert.deepEqual(
    results.map(({ metrics }) => metrics.map(({ name }) => name)),
    Array(4).fill(["with the others", "alone", "share of the rate alone"]),
  );
  // Only the other device's transfers run in the background.
  const faults = ["write", "read"].map((at) => ({ at, match: "background", do: "short" }));
  for (const { outcome, message } of await resultsOf(line, { env, faults })) {
    assert.equal(outcome, "fail");
    assert.match(message, WRONG);
  }
  await expectAll("skip", "transfer/together", [], /needs two selected devices/);
});

Deno.test("a block of pinned memory serves several cases, and its old data does not pass for new", async () => {
  const line =
    "transfer/read/memory=pinned transfer/duplex dma/sequence/queues=1/events=false --memory 16MiB";
  await expectAll("pass", line, DISCRETE);
  const faults = [...DISCRETE, { at: "read", match: "background", do: "drop", min: 16384 }];
  const outcomes = (await resultsOf(line, { faults })).map(({ id, outcome }) => [id, outcome]);
  assert.equal(Object.fromEntries(outcomes)["transfer/duplex"], "fail");
});

Deno.test("a workload with bytes and operations gets its time, and a place on the roofline", async () => {
  using mine = userSuite(
    `export default suite("mine", [measure("sleep", { setup: () => ({
      bytes: 1e6, operations: 3e6, run: () => new Promise((r) => setTimeout(r, 2)), verify() {},
    }) })]);`,
    "measure",
  );
  const page = mine.file("page.html");
  const results = await resultsOf(
    `mine compute/roofline --memory 8MiB --suite ${mine.module} --html ${page}`,
  );
  const [rate, time, bandwidth] = results.find(({ id }) => id === "mine/sleep").metrics;
  assert.deepEqual([rate.unit, time.unit, bandwidth.unit], ["Gop/s", "ms", "GB/s"]);
  assert.ok(
    Math.abs(rate.value * time.value - 3) < 1e-9 &&
      Math.abs(bandwidth.value * time.value - 1) < 1e-9,
  );
  assert.match(mine.read("page.html"), /Roofline[^]*>mine\/sleep: [\d.]+ ms</);
});

Deno.test(
  "compute/half gives no figure after a wrong product",
  { ignore: !ALL_DRIVERS },
  async () => {
    const faults = [rewriting("x0 * minus_one + first", "x0 * minus_one + second")];
    assert.deepEqual((await expectCaught("compute/half", { driver: "intel", faults })).metrics, []);
  },
);
