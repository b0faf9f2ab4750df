import assert from "node:assert/strict";
import { suites } from "../../../mod.ts";
import { expectCaught, resultsOf } from "../../../testing/helpers/cli.ts";
import { misreading, rewriting } from "../../../testing/helpers/drivers.ts";

const changed = (from, to) => ({ faults: [rewriting(from, to)] });
const misread = (...how) => ({ env: misreading(...how) });

/** For each group, a subcase that is sound on some driver, and a fault that it must notice. */
const FAULTS = {
  read: ["RGBA/UNORM_INT16/f", changed("read_imagef(", "0x1p-23f + read_imagef(")],
  write: [
    "RGBA/SIGNED_INT8/i/write_only/extreme",
    changed(
      "write_imagei(",
      "((global int4 *)in)[id] &= 255; write_imagei(",
    ),
  ],
  sample: [
    "RGBA/SNORM_INT8/nearest/repeat/*/host",
    changed("out[id] = whole", "out[id] = 0.04f; out[id] += whole"),
  ],
  transfer: ["RGBA/FLOAT/write", misread("clEnqueueWriteImage", "region", "region")],
  copy: [
    "RGBA/FLOAT/from_buffer --wide",
    misread("clEnqueueCopyBufferToImage", "src_offset", "zero"),
  ],
  fill: ["RGBA/FLOAT/ordinary", misread("clEnqueueFillImage", "origin", "origin")],
};

// Oclgrind builds quickest, and has none of its own bugs in these subcases.
for (const { id } of suites.pixels.cases) {
  const [key, fault] = FAULTS[id.split("/")[1]];
  Deno.test(`${id} notices a planted fault`, async () => {
    await expectCaught(`${id} --subcase ${key}`, { driver: "oclgrind", ...fault });
  });
}

Deno.test("a kernel that does not build fails no other kernel of its program", async () => {
  const [{ subcases }] = await resultsOf(
    "pixels/read/2D --subcase RGBA/*_INT32/*/plain",
    changed("kernel void pixels_ui(", "kernel void pixels_ui(broken "),
  );
  assert.deepEqual(subcases.failed.map(({ key }) => key), ["RGBA/UNSIGNED_INT32/ui/plain"]);
  assert.equal(subcases.passed, 1);
});

Deno.test("a program that does not build fails, although each of its kernels does", async () => {
  // A kernel of this name clashes only in a program that has both.
  const clash = changed("kernel void pixels_f(", "void pixels_i(void) {} kernel void pixels_f(");
  const lines = [
    "read/2D --subcase RGBA/FLOAT/f/plain",
    "write/2D --subcase RGBA/FLOAT/f/write_only/ordinary",
    "sample/2D --subcase RGBA/*/nearest/clamp/unnormalized/host/int",
  ];
  for (const line of lines) {
    const [{ failure, subcases }] = await resultsOf(`pixels/${line}`, {
      driver: "oclgrind",
      ...clash,
    });
    assert.deepEqual([failure?.kind, subcases.failed.map(({ key }) => key)], ["build", [""]]);
    assert.ok(subcases.passed > 0);
  }
});

for (
  const [type, axis] of [["1D", "x"], ["1Darray", "x"], ["2D", "y"], ["2Darray", "x"], ["3D", "z"]]
) {
  Deno.test(`a linear filter that takes the nearest pixel along ${axis} fails pixels/sample/${type}`, async () => {
    const own = `((global float4 *)points)[id].${axis}`;
    const { message } = await expectCaught(
      `pixels/sample/${type} --subcase RGBA/*/linear/clamp_to_edge/unnormalized/host`,
      {
        driver: "oclgrind",
        ...changed("out[id] = whole", `${own} = floor(${own}) + 0.5f; out[id] = whole`),
      },
    );
    assert.match(message, new RegExp(`the linear filter does not blend along ${axis}\\b(?! and)`));
  });
}

Deno.test("a pixel outside the region must not change", async () => {
  const setting = changed("place = origin +", "place = origin - (int4)(1, 0, 0, 0) +");
  const { message } = await expectCaught(
    "pixels/write/2D --subcase RGBA/FLOAT/f/write_only/ordinary",
    setting,
  );
  assert.match(message, /channel 0 at \(0, 1\) is/);
});

Deno.test("PoCL's fill does not round to nearest, which is only a warning", async () => {
  const [{ outcome, warnings }] = await resultsOf(
    "pixels/fill/1D --subcase RGBA/UNORM_INT8/ordinary",
  );
  assert.equal(outcome, "pass");
  assert.match(warnings[0], /does not round to nearest/);
});
