/** Each device is judged by its own version's specification. What that only recommends is a warning. */
import assert from "node:assert/strict";
import { CL } from "../../mod.ts";
import { resultsOf } from "../../testing/cli.ts";
import { ALL_DRIVERS, claiming, refusing, rewriting } from "../../testing/drivers.ts";

const OPENCL_3_1 = claiming(CL.DEVICE_VERSION, "OpenCL 3.1 x");

async function expectWarning(line, setting, warning) {
  const [{ outcome, message, warnings = [] }] = await resultsOf(line, setting);
  assert.equal(outcome, "pass", message);
  assert.match(warnings.join("\n"), warning);
}

async function expectFailure(line, setting) {
  const [{ outcome, known }] = await resultsOf(line, setting);
  assert.deepEqual([outcome, known], ["fail", undefined]);
}

/** What is only recommended before OpenCL 3.1, and is required from then on. */
const TIGHTENED = [
  ["convert/int/float --subcase sat/default", /conversion of a NaN/],
  ["pixels/write/2D --subcase RGBA/UNORM_INT8/f/write_only/nan", /NaN is not stored as 0/],
  ["api/errors/buffers --subcase clEnqueueReadBufferRect/uneven_host_slice", /before OpenCL 3.1/],
];

for (const [line, warning] of TIGHTENED) {
  Deno.test(`${line} warns before OpenCL 3.1, and fails from then on`, async () => {
    await expectWarning(line, { driver: "rusticl" }, warning);
    await expectFailure(line, { driver: "rusticl", faults: [OPENCL_3_1] });
  });
}

Deno.test("a fill may round and overflow as it likes, but must store its colour", async () => {
  const line = "pixels/fill/2D --subcase RGBA/UNORM_INT8";
  await expectWarning(line, {}, /does not round to nearest[^]*does not saturate/);
  await expectFailure(line, { faults: [{ at: "fillImage", do: "zero" }] });
});

Deno.test("a crash on a handle of the wrong kind is a warning", () =>
  expectWarning(
    "api/errors/imageTransfers --subcase clEnqueueReadImage/wrong_kind_of_image",
    { driver: "rusticl" },
    /killed by SIG.*only a null object/,
  ));

Deno.test("any error for an unknown build option is a warning", () =>
  expectWarning(
    "api/errors/programs --subcase clCompileProgram/unknown_option",
    { env: refusing("clCompileProgram") },
    /does not say which options are invalid/,
  ));

Deno.test("a linear filter may weigh its pixels as it likes, but must take the right ones", async () => {
  const line = "pixels/sample/2D --subcase RGBA/*/linear/clamp_to_edge/unnormalized/host";
  const moved = (code) => ({ faults: [rewriting("sampler, points[id].xy", `sampler, ${code}`)] });
  await expectWarning(
    line,
    moved("floor(points[id].xy) + 0.5f"),
    /precision/,
  );
  await expectFailure(line, moved("points[id].xy + 3"));
});

Deno.test("the driver's own work-group size and the zeros of fast_normalize are warnings", async () => {
  await expectWarning("workgroup/ids --subcase 2D/chosen", { driver: "rusticl" }, /larger than/);
  await expectWarning("geometric/fast_normalize", { driver: "rusticl" }, /sign of a zero/);
});

Deno.test(
  "an OpenCL 2.0 device has sub-groups by the extension",
  { ignore: !ALL_DRIVERS },
  async () => {
    const faults = [
      claiming(CL.DEVICE_VERSION, "OpenCL 2.0 x"),
      claiming(CL.DEVICE_OPENCL_C_VERSION, "OpenCL C 2.0 x"),
      claiming(CL.DEVICE_EXTENSIONS, "cl_khr_subgroups"),
    ];
    const results = await resultsOf("subgroup/ids subgroup/collectives", {
      driver: "intel",
      faults,
    });
    assert.deepEqual(results.map(({ outcome, message }) => message ?? outcome), ["pass", "pass"]);
  },
);
