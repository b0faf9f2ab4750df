import assert from "node:assert/strict";
import { GiB, MiB } from "../../base/format.ts";
import { CL } from "../../mod.ts";
import { expectAll } from "../../testing/helpers/cli.ts";
import { amdGauge, DISCRETE } from "../../testing/helpers/drivers.ts";

const CASES = "queue/events transfer/write/memory=pageable bandwidth/global/write";
const refusing = (min, value = CL.MEM_OBJECT_ALLOCATION_FAILURE) => ({
  at: "buffer",
  do: "error",
  value,
  min,
});

Deno.test("a busy GPU gets work that fits its free memory at the first try", async () => {
  const faults = [...DISCRETE, ...amdGauge(32 * MiB), { at: "buffer", do: "crash", min: 32 * MiB }];
  const results = await expectAll("pass", `${CASES} allocations/single/buffer`, faults);
  assert.match(
    results[1].warnings[0],
    /device's free memory cut the target from 256 MiB to 24 MiB/,
  );
});

Deno.test("without a gauge the work shrinks until it fits, and says so", async () => {
  for (
    const { warnings } of await expectAll("pass", `${CASES} --memory 64MiB`, [refusing(5 * MiB)])
  ) {
    assert.equal(warnings.filter((text) => /short of memory.* cut to 4 MiB/.test(text)).length, 1);
  }
});

Deno.test("a kernel that faults on a device with memory to spare is not tried with less", async () => {
  const fault = { at: "kernel", do: "error", value: CL.OUT_OF_RESOURCES };
  const faults = [...amdGauge(4 * GiB), fault];
  const [{ warnings }] = await expectAll("fail", "queue/events --memory 64MiB", faults);
  assert.equal(warnings, undefined);
});

Deno.test("if nothing fits it is a skip, unless memory cannot be the cause", async () => {
  const line = "queue/events --memory 4MiB";
  await expectAll("skip", line, [refusing(0)], /too little free memory.*ALLOCATION_FAILURE/);
  await expectAll("fail", line, [...amdGauge(4 * GiB), refusing(0)]);
  await expectAll("fail", line, [{ at: "kernel", do: "error", value: CL.OUT_OF_RESOURCES }]);
});
