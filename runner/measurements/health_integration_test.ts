import assert from "node:assert/strict";
import { resultsOf } from "../../testing/helpers/cli.ts";
import { nvidia } from "../../testing/helpers/drivers.ts";
import { scratch } from "../../testing/helpers/files.ts";

async function measured(kind) {
  using folder = scratch();
  return (await resultsOf("latency/launch", nvidia(folder.path, kind)))[0];
}

Deno.test("a measurement records health, and old errors and idleness are no news", async () => {
  const { outcome, warnings, health } = await measured("");
  assert.deepEqual([outcome, warnings], ["pass", undefined]);
  assert.deepEqual(health.after, {
    temperature: 40,
    power: 250,
    clock: 1000,
    memoryClock: 2000,
    correctedErrors: 5,
    uncorrectedErrors: 5,
  });
});

Deno.test("a throttled figure says why, and a new uncorrected error leaves none", async () => {
  const hot = await measured("hot");
  assert.deepEqual([hot.outcome, hot.warnings], ["pass", [
    "the device was throttled by the temperature",
  ]]);
  const { outcome, message, metrics } = await measured("failing");
  assert.deepEqual([outcome, message, metrics], [
    "fail",
    "the device counted 1 new uncorrected ECC error",
    [],
  ]);
});

Deno.test("NVML 13's calls are used, and a call that is missing leaves its answer unknown", async () => {
  const { health: { after: modern } } = await measured("new");
  assert.deepEqual([modern.temperature, modern.throttles], [92, ["the temperature"]]);
  const { health: { after: mute } } = await measured("mute");
  assert.deepEqual([mute.throttlesUnknown, mute.uncorrectedErrors], [true, undefined]);
});
