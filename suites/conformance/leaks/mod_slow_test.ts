import assert from "node:assert/strict";
import { GiB, KiB, MiB } from "../../../runner/mod.ts";
import { expectAll } from "../../../testing/helpers/cli.ts";
import { amdGauge } from "../../../testing/helpers/drivers.ts";

const keeping = (at, what, value = 0, more = {}) => ({ at, do: `keep${what}`, value, ...more });

const LEAKS = [
  [
    "launches/plain",
    [keeping("kernel", "Heap", KiB)],
    /leaks 1\.0\d KiB of heap.*clEnqueueNDRangeKernel/,
  ],
  [
    "launches/event",
    [keeping("clReleaseEvent", "Pages", 64 * KiB)],
    /leaks 6\d(\.\d)? KiB of mapped memory/,
  ],
  ["transfers/buffer", [keeping("write", "Descriptor")], /leaks 1 of the process's descriptors/],
  [
    "objects/queue",
    [keeping("clReleaseCommandQueue", "Thread")],
    /leaks 1 of the process's threads/,
  ],
  ["objects/buffer", [{ at: "release", do: "leak" }], /leaks 6\d(\.\d)? KiB of heap/],
  ["objects/kernel", [...amdGauge(64 * GiB), keeping("kernel", "Device", MiB)], /of device memory/],
  [
    "builds/source",
    [keeping("clReleaseProgram", "Heap", 32 * MiB)],
    /leaks 3\d(\.\d)? MiB of heap/,
  ],
];

for (const [id, faults, message] of LEAKS) {
  Deno.test(`leaks/${id} finds a planted leak, and its size`, async () => {
    const [{ impact }] = await expectAll("fail", `leaks/${id}`, faults, message);
    assert.equal(impact, "program-fails");
  });
}

Deno.test("a cache or a pool of threads that fills is no leak", () =>
  expectAll("pass", "leaks/launches/plain", [
    keeping("kernel", "Heap", KiB, { times: 20_000 }),
    keeping("kernel", "Thread", 0, { times: 100 }),
  ]));

Deno.test("what another program takes of the device's memory is no leak", async () => {
  const faults = [
    ...amdGauge(1024 * GiB),
    { at: "gauge", do: "rising", value: MiB },
  ];
  const [{ warnings }] = await expectAll("pass", "leaks/objects/kernel", faults);
  assert.match(warnings[0], /another program/);
});
