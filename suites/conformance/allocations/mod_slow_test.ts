import assert from "node:assert/strict";
import { CL } from "../../../mod.ts";
import { MiB } from "../../../runner/mod.ts";
import { expectAll } from "../../../testing/helpers/cli.ts";
import { claiming, rewriting } from "../../../testing/helpers/drivers.ts";

const run = (cases, size = "16MiB") => `allocations/${cases} --memory ${size}`;
const refusing = (at, value, min) => ({ at, do: "error", value, min });

Deno.test("too big, said at any call, is retried a sixteenth smaller", async () => {
  const bytes = 14.5 * MiB;
  const pixels = 14.5 * MiB / 16;
  const cases = [
    ["single/buffer", refusing("buffer", CL.MEM_OBJECT_ALLOCATION_FAILURE, bytes)],
    ["single/buffer_non_blocking", refusing("write", CL.OUT_OF_HOST_MEMORY, bytes)],
    ["single/image2d_read", refusing("image", CL.INVALID_IMAGE_SIZE, pixels)],
    ["single/image2d_write", {
      ...refusing("kernel", CL.OUT_OF_RESOURCES, pixels / 32),
      match: "paint_rows",
    }],
  ];
  for (const [name, fault] of cases) {
    const [{ details }] = await expectAll(
      "pass",
      run(name),
      [fault],
      /reduced from 16 MiB, because/,
    );
    assert.equal(Math.round(details.verifiedBytes / MiB), 14, name);
    assert.ok(details.advertisedBytes > details.verifiedBytes);
  }
});

Deno.test("too big, said in an event's status, is retried on a new queue", async () => {
  const status = { at: "event", do: "set", value: CL.OUT_OF_RESOURCES, skip: 18, times: 2 };
  await expectAll("pass", run("multiple/buffer_non_blocking", "1MiB"), [status], /reduced from/);
});

Deno.test("an eighth fails, a little more passes, and any other error fails", async () => {
  const limit = (sixteenths) => [refusing("write", CL.OUT_OF_RESOURCES, sixteenths * MiB + 1)];
  await expectAll("fail", run("single/buffer"), limit(2), /no more than an eighth of 16 MiB/);
  await expectAll("pass", run("single/buffer"), limit(3), /^3 MiB verified/);
  await expectAll(
    "fail",
    run("single/buffer"),
    [refusing("write", CL.INVALID_VALUE, MiB)],
    /CL_INVALID_VALUE/,
  );
});

Deno.test("a reported size may be off by 1 MiB, and no more", async () => {
  const off = (value) => [{ at: "memory", match: CL.MEM_SIZE, do: "add", value }];
  await expectAll("pass", run("single/buffer"), off(MiB));
  await expectAll("fail", run("single/buffer"), off(MiB + 1), /reports another size/);
});

Deno.test("a largest allocation above global memory fails", () =>
  expectAll(
    "fail",
    run("single/buffer"),
    [claiming(CL.DEVICE_MAX_MEM_ALLOC_SIZE, 2 ** 50)],
    /exceeds global memory/,
  ));

Deno.test("swapped pages, wrapped offsets and aliased objects name the first bad offset", async () => {
  const swap = { at: "write", do: "swap", min: MiB, skip: 1 };
  await expectAll(
    "fail",
    run("single/buffer", "64MiB"),
    [swap],
    /2,048 of .* first at offset 33554432$/,
  );
  const wrap = { at: "write", do: "wrap", min: MiB, value: 32 * MiB };
  await expectAll("fail", run("single/buffer", "64MiB"), [wrap], /first at offset 0$/);
  const alias = { at: "buffer", do: "alias", min: 2 * MiB, skip: 3, times: 2 };
  await expectAll(
    "fail",
    run("multiple/buffer"),
    [alias],
    /^object \d of 8: .* first at offset 0$/,
  );
});

Deno.test("each kind is filled in the way that its name says, and a dropped fill fails", async () => {
  for (const [suffix, match] of [["", "blocking"], ["_non_blocking", "background"]]) {
    for (const [kind, at] of [["buffer", "write"], ["image2d_read", "writeImage"]]) {
      const drop = { at, match, do: "drop", min: 1024 };
      await expectAll("fail", run(`single/${kind}${suffix}`), [drop], /^object 1 of 1/);
      const third = { ...drop, skip: 2, times: 1 };
      await expectAll("fail", run(`multiple/${kind}${suffix}`), [third], /^object 3 of 8/);
    }
  }
});

Deno.test("a write-only image is checked in full, and its rows on the host", async () => {
  const cases = [
    [{ at: "kernel", match: "paint_rows", do: "short", skip: 7 }, /^object 8 of 8: /],
    [{ at: "copyImage", do: "drop", skip: 1 }, /^object 2 of 8: /],
    [{ at: "readImage", do: "drop" }, /^object 1 of 8, row \d+: /],
  ];
  for (const [fault, message] of cases) {
    await expectAll("fail", run("multiple/image2d_write"), [fault], message);
  }
});

Deno.test("every case that writes images notices a launch that is dropped", () =>
  expectAll("fail", run("*/image2d_write*"), [{ at: "kernel", match: "paint_rows", do: "drop" }]));

Deno.test("a blind checker is found out, for buffers and for images", () =>
  expectAll(
    "fail",
    run("single/*_non_blocking"),
    [rewriting("if (wrong) {", "if (0) {")],
    /miscounted/,
  ));

Deno.test("no more images than a kernel takes, and none without image support", async () => {
  const faults = [
    claiming(CL.DEVICE_PROFILE, "EMBEDDED_PROFILE"),
    claiming(CL.DEVICE_VERSION, "OpenCL 1.2 x"),
    claiming(CL.DEVICE_MAX_WRITE_IMAGE_ARGS, 3),
  ];
  await expectAll("pass", run("multiple/image2d_write"), faults, /in 3 objects/);
  await expectAll(
    "skip",
    run("*/image*"),
    [claiming(CL.DEVICE_IMAGE_SUPPORT, 0)],
    /no image support/,
  );
});
