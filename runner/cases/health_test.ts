import assert from "node:assert/strict";
import { sysfsHealth } from "../../ffi/health.ts";
import { resultsOf } from "../../testing/cli.ts";
import { nvidia } from "../../testing/drivers.ts";
import { scratch } from "../../testing/files.ts";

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

Deno.test("sysfs is read in its own units", () => {
  using folder = scratch();
  const files = {
    "hwmon/hwmon3/temp1_input": "61000\n",
    "hwmon/hwmon3/power1_input": "203000000\n",
    "hwmon/hwmon3/freq1_input": "1700000000\n",
    "ras/umc_err_count": "ue: 2\nce: 7\n",
    "pcie_replay_count": "0\n",
  };
  for (const [name, text] of Object.entries(files)) folder.file(name, text);
  assert.deepEqual(sysfsHealth(folder.path), {
    temperature: 61,
    power: 203,
    clock: 1700,
    memoryClock: undefined,
    correctedErrors: 7,
    uncorrectedErrors: 2,
    replays: 0,
  });
});
