// Each family of measurements gives no figure when a kernel is dropped or a copy is short.
import assert from "node:assert/strict";
import { clbench, expectAll } from "../../testing/cli.ts";
import { rewriting } from "../../testing/drivers.ts";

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
