import assert from "node:assert/strict";
import { CL } from "../../../mod.ts";
import { MiB } from "../../../runner/mod.ts";
import { expectAll, resultsOf } from "../../../testing/helpers/cli.ts";
import { amdGauge, claiming, DISCRETE, nvidia } from "../../../testing/helpers/drivers.ts";
import { scratch } from "../../../testing/helpers/files.ts";

/** AMD's gauge, showing `percent` of what is allocated. */
const amd = (percent, ...more) => [...amdGauge(1024 * MiB, percent), ...more];
const SMALL = "--memory 128MiB";

Deno.test("an honest AMD gauge passes, and is named", () =>
  expectAll("pass", `memory ${SMALL}`, amd(100), /CL_DEVICE_GLOBAL_FREE_MEMORY_AMD/));

Deno.test("delta allows half to one and a half; fill, a factor of two", async () => {
  for (const percent of [0, 40, 210]) {
    await expectAll("fail", `memory/delta memory/fill ${SMALL}`, amd(percent));
  }
  const [{ failure }] = await expectAll(
    "fail",
    `memory/delta ${SMALL}`,
    amd(160),
    /does not fall by the size/,
  );
  assert.equal(failure.recurrence, "identical");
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

Deno.test("an allocator may keep freed memory", async () => {
  const env = { MALLOC_MMAP_MAX_: "0", MALLOC_TRIM_THRESHOLD_: "-1" };
  const [delta, fill, release] = await resultsOf("memory", { env });
  assert.deepEqual([delta.outcome, fill.outcome], ["pass", "pass"]);
  assert.match(release.outcome, /pass|skip/);
});

Deno.test("a CPU that lists AMD's extension but does not answer is gauged like any other", () => {
  const listed = claiming(CL.DEVICE_EXTENSIONS, "cl_amd_device_attribute_query");
  return expectAll("pass", `memory ${SMALL}`, [listed], /resident memory/);
});

Deno.test("NVML is not believed where the system manages the GPU's memory", async () => {
  using folder = scratch();
  for (const [kind, outcome] of [["plain", "fail"], ["wddm", "skip"], ["numa", "skip"]]) {
    const [result] = await resultsOf(`memory/delta ${SMALL}`, nvidia(folder.path, kind));
    assert.equal(result.outcome, outcome, `${kind}: ${result.message}`);
  }
});
