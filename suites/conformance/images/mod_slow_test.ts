import assert from "node:assert/strict";
import { CL } from "../../../mod.ts";
import { createRandom } from "../../../runner/cases/random.ts";
import { expectAll, expectCaught } from "../../../testing/helpers/cli.ts";
import { fc } from "../../../testing/helpers/deps.ts";
import { claiming, rewriting } from "../../../testing/helpers/drivers.ts";
import { pixelsIn } from "../../kit/device/images.ts";
import { listShapes } from "./sizes.ts";

Deno.test("each size query can fail, in every format", async () => {
  const calls = {
    "1D": "get_image_width(image)",
    "2D": "get_image_height(image)",
    "3D": "get_image_depth(image)",
    "1Darray": "get_image_array_size(image)",
    "2Darray": "get_image_dim(image).y",
  };
  for (const [type, call] of Object.entries(calls)) {
    const [{ subcases }] = await expectAll("fail", `images/${type}`, [
      rewriting(call, `${call} + 1`),
    ]);
    const messages = subcases.failed.map(({ message }) => message);
    assert.deepEqual(messages, Array(44).fill(`${call} is wrong`));
  }
});

Deno.test("channels are compared with the compiler's constants, not the host's", async () => {
  const moved = rewriting(
    "out[1] = get_image_channel_order(image);",
    "out[1] = 1 + get_image_channel_order(image);",
  );
  await expectAll("fail", "images/1D", [moved], /: get_image_channel_order\(image\) is wrong/);
  const constant = rewriting("= CLK_FLOAT;", "= CLK_FLOAT + 1;");
  const [{ subcases }] = await expectAll("fail", "images/1D", [constant], /channel_data_type/);
  assert.ok(subcases.failed.every(({ key }) => key.endsWith("/FLOAT")));
});

Deno.test("it goes on after a wrong format, and reports what the kernel and the host got wrong", async () => {
  const swapped = { at: "image", do: "reorder", match: CL.BGRA, value: CL.RGBA };
  const tall = { at: "image", do: "add", match: CL.IMAGE_HEIGHT, value: 1, skip: 300, times: 1 };
  const [{ details, mismatches }] = await expectAll("fail", "images/2D", [swapped, tall]);
  const questions = mismatches.map(({ what }) => what.match(/: (.*) on an image/)[1]);
  assert.deepEqual([...new Set(questions)].sort(), [
    "CL_IMAGE_FORMAT's order",
    "CL_IMAGE_HEIGHT",
    "get_image_channel_order(image)",
  ]);
  assert.equal(details.images, 660);
});

Deno.test("a dropped kernel fails, whatever its access", async () => {
  for (const match of ["read_only", "write_only", "read_write"]) {
    await expectAll(
      "fail",
      "images/2D",
      [{ at: "kernel", match, do: "drop", skip: 9, times: 1 }],
      new RegExp(`^${match}/.* is wrong$`),
    );
  }
});

Deno.test("a refusal fails unless it is for memory, and memory cannot excuse everything", async () => {
  const refusing = (value, min) => [{ at: "image", do: "error", value, min }];
  await expectAll("fail", "images/1D", refusing(CL.INVALID_IMAGE_SIZE, 100), /: clCreateImage/);
  await expectAll(
    "pass",
    "images/1D",
    refusing(CL.OUT_OF_RESOURCES, 100),
    /refused for lack of memory/,
  );
  await expectAll("fail", "images/1D", refusing(CL.OUT_OF_RESOURCES, 0), /every image/);
  await expectAll(
    "fail",
    "images/1D --level full",
    refusing(CL.INVALID_IMAGE_SIZE, 16384),
    /: clCreateImage/,
  );
});

Deno.test("what a device lacks is skipped, with the reason", async () => {
  await expectAll("skip", "images", [claiming(CL.DEVICE_IMAGE_SUPPORT, 0)], /no image support/);
  await expectAll("skip", "images/1D* images/2Darray", [
    claiming(CL.DEVICE_VERSION, "OpenCL 1.1 x"),
  ], /need OpenCL 1\.2/);
  const readOnly = [claiming(CL.DEVICE_EXTENSIONS, "cl_khr_fp64"), {
    at: "kernel",
    match: "write",
    do: "crash",
  }];
  await expectAll("pass", "images/3D", readOnly, /^220 images/);
});

Deno.test("sizes stay within a 32nd of the limits and the budget; full adds the small and the largest", () => {
  const limit = fc.integer({ min: 512, max: 65536 });
  fc.assert(
    fc.property(
      fc.tuple(limit, limit, limit),
      fc.integer({ min: 1000, max: 1e7 }),
      fc.nat(),
      (limits, pixels, seed) => {
        const shapes = listShapes("2Darray", limits, pixels, "quick", createRandom(seed, ""));
        assert.ok(shapes.some(({ padded }) => padded));
        for (const { extent } of shapes) {
          assert.ok(
            pixelsIn(extent) <= pixels &&
              extent.every((side, i) => side >= 1 && side <= limits[i] / 32),
          );
        }
      },
    ),
  );
  const full = listShapes("3D", [100, 200, 300], 1e9, "full", createRandom(1, "")).map((
    { extent },
  ) => extent.join());
  assert.equal(full.length, 5 + 12 * 8 * 7 + 6);
  for (const extent of ["12,8,8", "100,1,2", "1,199,2", "1,1,300"]) {
    assert.ok(full.includes(extent));
  }
});

Deno.test("a vendor's format is counted, and not judged", async () => {
  const YUYV_INTEL = 0x4076;
  const faults = [{ at: "formats", do: "add", value: YUYV_INTEL }];
  const [{ details }] = await expectAll(
    "pass",
    "images/2D",
    faults,
    /44 formats; 1 other format not/,
  );
  assert.deepEqual(details.unjudgedFormats, ["0x4076/UNORM_INT8"]);
});

Deno.test("writes to 3D images are enabled by their pragma", () => {
  const pragma = "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable";
  return expectAll("fail", "images/3D", [rewriting(pragma, "#error enabled")], /enabled/);
});

// PoCL 3.1 crashes on every query of such an image.
Deno.test("a wrong width of a 1D buffer image is caught", async () => {
  const faults = [rewriting("get_image_width(image)", "get_image_width(image) + 1")];
  const { message } = await expectCaught("images/1Dbuffer", { driver: "oclgrind", faults });
  assert.match(message, /get_image_width\(image\) is wrong/);
});
