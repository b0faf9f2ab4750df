// No driver here has tensor cores. These tests have PoCL claim some, and compute each block in plain
// OpenCL C from the layout that PTX documents. The PTX itself is proved by every run on a GPU.
import assert from "node:assert/strict";
import { CL } from "../../../mod.ts";
import { createRandom } from "../../../runner/cases/random.ts";
import { emulatedTensorCores } from "../../../testing/faults/tensor_cores.ts";
import { expectAll } from "../../../testing/helpers/cli.ts";
import { fc } from "../../../testing/helpers/deps.ts";
import { claiming, claimingCapability } from "../../../testing/helpers/drivers.ts";
import { drawProduct, OPERANDS } from "./product.ts";
import { ELEMENT_TYPES } from "./types.ts";

for (const name of Object.keys(ELEMENT_TYPES)) {
  Deno.test(`matrix/${name} gives two figures, and none after one wrong product`, async () => {
    const line = `matrix/${name} --memory 1MiB`;
    const [{ metrics }] = await expectAll("pass", line, emulatedTensorCores(name));
    assert.deepEqual(metrics.map(({ name }) => name), ["peak", "random"]);
    const faults = emulatedTensorCores(name, "id == 77 && step == 2 && tile == 1 && block == 3");
    await expectAll("fail", line, faults, /the results of multiply/);
  });
}

Deno.test("a GPU without tensor cores for a type says what it lacks", async () => {
  await expectAll("skip", "matrix", [], /only on NVIDIA/);
  await expectAll("skip", "matrix", claimingCapability(7, 0), /needs compute capability/);
  await expectAll("skip", "matrix/fp8", claimingCapability(8, 6), /needs compute capability 8\.9/);
});

Deno.test("a GPU whose mma.sync would not measure tensor cores skips", async () => {
  const named = (name) => [...claimingCapability(7, 5), claiming(CL.DEVICE_NAME, name)];
  for (const name of ["NVIDIA GeForce GTX 1660 Ti", "NVIDIA GeForce MX450", "Quadro T1000"]) {
    await expectAll("skip", "matrix/{half,int8}", named(name), /has no tensor cores/);
  }
  const t4 = [...named("Tesla T4"), ...emulatedTensorCores("half")];
  await expectAll("pass", "matrix/half --memory 1MiB", t4);
  await expectAll("skip", "matrix/fp8", claimingCapability(10, 0), /converts fp8/);
  const older = [...claimingCapability(8, 9), claiming(CL.DRIVER_VERSION, "535.183.01")];
  await expectAll("skip", "matrix/fp8", older, /needs driver 550/);
});

Deno.test("whole numbers are written as each type writes them", () => {
  const floatBits = (value) => new Int32Array(Float32Array.of(value).buffer)[0];
  fc.assert(fc.property(fc.integer({ min: -127, max: 127 }).filter(Boolean), (value) => {
    assert.equal(
      ELEMENT_TYPES.half.encode(value),
      new Uint16Array(Float16Array.of(value).buffer)[0],
    );
    assert.equal(ELEMENT_TYPES.bfloat16.encode(value), floatBits(value) >>> 16);
    assert.equal(ELEMENT_TYPES.tf32.encode(value), floatBits(value));
  }));
  assert.deepEqual([1, 2, 3, -3].map(ELEMENT_TYPES.fp8.encode), [0x38, 0x40, 0x44, 0xc4]);
});

Deno.test("a chain of fp8 ends before its sums reach 16,384, and is long enough to time", () => {
  for (const draw of Object.values(OPERANDS)) {
    const { steps } = drawProduct(createRandom(1, "fp8"), ELEMENT_TYPES.fp8, draw, 256);
    assert.ok(steps >= 32 && steps < 16384 / 128, `${steps} steps`);
  }
});
