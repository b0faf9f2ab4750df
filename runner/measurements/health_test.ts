import assert from "node:assert/strict";
import { sysfsHealth } from "../../ffi/linux/health.ts";
import { scratch } from "../../testing/helpers/files.ts";

Deno.test("an MI300 has its temperature and its errors in other files", () => {
  using folder = scratch();
  folder.file("hwmon/hwmon0/temp2_input", "48000\n");
  folder.file("ras/aca_umc", "ue: 1\nce: 3\nde: 0\n");
  const { temperature, correctedErrors, uncorrectedErrors } = sysfsHealth(folder.path);
  assert.deepEqual([temperature, correctedErrors, uncorrectedErrors], [48, 3, 1]);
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
