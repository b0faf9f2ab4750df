/** Each device is judged by its own version's specification. What that only recommends is a warning. */
import assert from "node:assert/strict";
import { CL } from "../../mod.ts";
import { resultsOf } from "../../testing/helpers/cli.ts";
import { ALL_DRIVERS, claiming, refusing, rewriting } from "../../testing/helpers/drivers.ts";
import { scratch } from "../../testing/helpers/files.ts";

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

Deno.test("a linear filter may weigh its pixels as it likes, but must blend the right ones", async () => {
  const line = "pixels/sample/2D --subcase RGBA/*/linear/clamp_to_edge/unnormalized/host";
  const moved = (code) => ({ faults: [rewriting("sampler, points[id].xy", `sampler, ${code}`)] });
  await expectWarning(
    line,
    moved("floor(2 * points[id].xy) / 2"),
    /precision/,
  );
  await expectFailure(line, moved("floor(points[id].xy) + 0.5f"));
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

Deno.test("a device that only says that it is OpenCL 3.1 fails each requirement that it lacks", async () => {
  const faults = [claiming(CL.DEVICE_VERSION, "OpenCL 3.1 relabelled")];
  const [{ subcases }] = await resultsOf("api/version31", { faults });
  const failed = subcases.failed.map(({ key }) => key);
  for (const key of ["extensions", "subGroups", "spirv", "language", "queries"]) {
    assert.ok(failed.includes(key), key);
  }
});

// No driver here has the extension, so its two functions are written in terms of the core copy.
const boxCopies = (lineStep) => `
  #define PLANES(to, at, from, start, size, width, lines, planes, line, plane, to_line, to_plane) ({ \\
    event_t last = 0; \\
    for (int z = 0; z < planes; z++) for (int y = 0; y < lines; y++) \\
      last = async_work_group_copy(to + size * (at + y * to_line + z * to_plane), \\
                                   from + size * (start + y * ${lineStep} + z * plane), size * width, last); \\
    last; })
  #define async_work_group_copy_3D3D(a, b, c, d, e, f, g, h, i, j, k, l, event) PLANES(a, b, c, d, e, f, g, h, i, j, k, l)
  #define async_work_group_copy_2D2D(a, b, c, d, e, f, g, i, k, event) PLANES(a, b, c, d, e, f, g, 1, i, 0, k, 0)`;

Deno.test("copies of boxes pass where they are right, and fail where a pitch is disregarded", async () => {
  using folder = scratch();
  for (const [lineStep, outcome] of [["line", "pass"], ["width", "fail"]]) {
    const faults = [
      claiming(CL.DEVICE_EXTENSIONS, "cl_khr_extended_async_copies"),
    ];
    const header = folder.file(`${lineStep}.h`, boxCopies(lineStep));
    const env = { OCLGRIND_BUILD_OPTIONS: `-cl-opt-disable -include ${header}` };
    const [result] = await resultsOf("workgroup/boxCopies", { driver: "oclgrind", faults, env });
    assert.equal(result.outcome, outcome, result.message);
  }
});
