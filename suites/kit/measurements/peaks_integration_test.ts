/** PoCL answers as GPUs do whose peaks their makers have published. */
import assert from "node:assert/strict";
import { CL } from "../../../mod.ts";
import { resultsOf, script } from "../../../testing/helpers/cli.ts";
import {
  claiming,
  claimingCapability,
  DISCRETE,
  nvidia,
} from "../../../testing/helpers/drivers.ts";
import { ROOT, scratch } from "../../../testing/helpers/files.ts";

const inventing = (match, value) => ({ at: "device", do: "invent", match, value });
const gpu = (units, clock, ...more) => [
  ...DISCRETE,
  claiming(CL.DEVICE_MAX_COMPUTE_UNITS, units),
  claiming(CL.DEVICE_MAX_CLOCK_FREQUENCY, clock),
  ...more,
];
const amd = (name, units, clock, bits) =>
  gpu(
    units,
    clock,
    claiming(CL.DEVICE_NAME, name),
    claiming(CL.DEVICE_EXTENSIONS, "cl_amd_device_attribute_query"),
    inventing(CL.DEVICE_GLOBAL_MEM_CHANNELS_AMD, bits / 32),
  );

/** The device, the clocks under load, and its FP32 peak in Top/s and its memory's in GB/s. */
const GPUS = {
  "Radeon RX 7900 XTX": [
    amd("gfx1100", 48, 2371, 384),
    { clock: 2500, memoryClock: 1250 },
    61.4,
    960,
  ],
  "Radeon RX 6900 XT without sysfs": [amd("gfx1030", 40, 2250, 256), {}, 23, null],
  "Instinct MI300X": [
    amd("gfx942:sramecc+:xnack-", 304, 2100, 8192),
    { memoryClock: 1300 },
    163.4,
    5325,
  ],
  "RTX 4090 without NVML": [gpu(128, 2520, ...claimingCapability(8, 9)), {}, null, null],
  "RTX 4090": [gpu(128, 2520, ...claimingCapability(8, 9)), { clock: 2650 }, 86.8, null],
  "Arc A770": [
    gpu(
      512,
      2400,
      claiming(CL.DEVICE_EXTENSIONS, "cl_intel_required_subgroup_size"),
      { ...inventing(CL.DEVICE_SUB_GROUP_SIZES_INTEL, 8), text: "size_t" },
    ),
    {},
    19.7,
    null,
  ],
};

for (const [name, [faults, clocks, ...peaks]] of Object.entries(GPUS)) {
  Deno.test(`the peaks of ${name}`, async () => {
    const { stdout, stderr } = await script(
      `import { arithmeticPeak, bandwidthPeak } from "${ROOT}/suites/kit/measurements/peaks.ts";
      const [device, clocks] = [platforms()[0].devices()[0], ${JSON.stringify(clocks)}];
      const [float, memory] = [arithmeticPeak(device, "float"), bandwidthPeak(device)].map((peak) => peak?.(clocks));
      console.log(JSON.stringify([Math.round(float / 100) / 10, Math.round(memory)]));`,
      { faults },
    );
    assert.deepEqual(JSON.parse(stdout || "null"), peaks, stderr);
  });
}

Deno.test("a measurement's peak is at the clock that NVML reads", async () => {
  using folder = scratch();
  const [{ details }] = await resultsOf(
    "bandwidth/global/read --memory 4MiB",
    nvidia(folder.path, "sound"),
  );
  assert.equal(details.peak, 2 * 2000 * 384 / 8 / 1e3);
});
