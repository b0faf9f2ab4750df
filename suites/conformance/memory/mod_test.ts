import assert from "node:assert/strict";
import { CL } from "../../../mod.ts";
import { MiB } from "../../../runner/mod.ts";
import { expectAll } from "../../../testing/cli.ts";
import { claiming } from "../../../testing/drivers.ts";

/** AMD's gauge, showing `percent` of what is allocated. */
const amd = (percent, ...more) => [
  claiming(CL.DEVICE_EXTENSIONS, "cl_amd_device_attribute_query"),
  { at: "gauge", do: "show", value: percent, text: `${1024 * MiB}` },
  ...more,
];
const DISCRETE = [
  claiming(CL.DEVICE_TYPE, CL.DEVICE_TYPE_GPU),
  claiming(CL.DEVICE_HOST_UNIFIED_MEMORY, 0),
];
const SMALL = "--memory 128MiB";

Deno.test("an honest AMD gauge passes, and is named", () =>
  expectAll("pass", `memory ${SMALL}`, amd(100), /CL_DEVICE_GLOBAL_FREE_MEMORY_AMD/));

Deno.test("delta allows half to one and a half; fill, a factor of two", async () => {
  for (const percent of [0, 40, 210]) {
    await expectAll("fail", `memory/delta memory/fill ${SMALL}`, amd(percent));
  }
  await expectAll("fail", `memory/delta ${SMALL}`, amd(160), /does not fall by the size/);
  await expectAll("pass", `memory/fill ${SMALL}`, amd(160));
});

Deno.test("a cached pool is outgrown by doubling, and fill may stay at zero for a while", async () => {
  const pool = { at: "gauge", do: "pool", value: 300 * MiB };
  const [delta] = await expectAll(
    "pass",
    "memory/delta memory/fill --memory 512MiB",
    amd(100, pool),
  );
  assert.deepEqual([delta.details.tries, delta.details.bufferBytes], [2, 512 * MiB]);
});

Deno.test("a leak is caught by AMD's gauge and by resident memory", async () => {
  const leak = { at: "release", do: "leak", min: 64 * MiB };
  for (const faults of [amd(25, leak), [leak]]) {
    await expectAll("fail", "memory/release", faults, /does not come back/);
  }
});

Deno.test("a full fill stops short of the reserve, and skips where memory is shared", async () => {
  const [{ details }] = await expectAll("pass", "memory/fill --level full", amd(100, ...DISCRETE));
  assert.deepEqual([details.filledBytes, details.rounds], [640 * MiB, 3]);
  await expectAll("skip", "memory/fill --level full", [], /no memory of its own/);
});

Deno.test("another program, or no gauge, is a skip and not the driver's fault", async () => {
  await expectAll("skip", "memory/delta", amd(100, { at: "gauge", do: "noisy" }), /not steady/);
  await expectAll("skip", "memory", DISCRETE, /no gauge/);
  await expectAll("skip", "memory/release", amd(0), /could not show a leak/);
});
