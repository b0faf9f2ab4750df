import assert from "node:assert/strict";
import { GiB, MiB } from "../../../runner/mod.ts";
import { fc } from "../../../testing/helpers/deps.ts";
import { imageShape, plan } from "./plan.ts";

const BUFFERS = { globalMemory: 100 * GiB, allocation: 25 * GiB, objects: 100 };
const IMAGES = { ...BUFFERS, objects: 8, image: { width: 16384, height: 16384 } };
const DISCRETE = { host: 8 * GiB, shared: false };

Deno.test("the targets are the stated shares", () => {
  const target = (...args) => plan(...args).bytes / GiB;
  assert.equal(target("single", "full", DISCRETE, BUFFERS), 12.5);
  assert.equal(target("single", "full", DISCRETE, { ...BUFFERS, allocation: 100 * GiB }), 30);
  assert.equal(target("single", "full", DISCRETE, IMAGES), 2);
  assert.equal(target("multiple", "full", DISCRETE, BUFFERS), 30);
  assert.equal(target("multiple", "full", { host: Infinity, shared: true }, BUFFERS), 25);
  assert.equal(target("multiple", "full", DISCRETE, { ...IMAGES, objects: 2 }), 8);
  assert.equal(target("single", "quick", { ...DISCRETE, requested: 3 * GiB }, BUFFERS), 3);
  assert.deepEqual(plan("multiple", "quick", DISCRETE, BUFFERS), {
    bytes: 384 * MiB,
    objects: 8,
    uncut: undefined,
  });
});

Deno.test("no object is above its limit, and shared memory is cut to the host's", () => {
  const size = fc.integer({ min: 1, max: 200_000 }).map((n) => n * MiB);
  const mode = fc.constantFrom("single", "multiple");
  fc.assert(fc.property(mode, size, size, size, (mode, requested, host, allocation) => {
    const { bytes, objects, uncut } = plan(mode, "full", { requested, host, shared: true }, {
      ...BUFFERS,
      allocation,
    });
    assert.ok(
      bytes <= Math.min(host, requested) && objects <= 100 && bytes / objects <= allocation,
    );
    assert.equal(
      uncut !== undefined,
      bytes === host && host < Math.min(requested, allocation * (mode === "single" ? 1 : 100)),
    );
  }));
});

Deno.test("an image is within its limits, near its size, and near square where it can be", () => {
  const side = fc.integer({ min: 2048, max: 32768 });
  fc.assert(
    fc.property(side, side, fc.integer({ min: 1, max: 1000 }), (maxWidth, maxHeight, part) => {
      const bytes = 16 * maxWidth * maxHeight * part / 1000;
      const { width, height } = imageShape(bytes, { width: maxWidth, height: maxHeight });
      assert.ok(width <= maxWidth && height <= maxHeight);
      assert.ok(16 * width * height <= bytes && 16 * width * (height + 1) > bytes);
      if (bytes / 16 < Math.min(maxWidth, maxHeight) ** 2) assert.ok(width / height < 1.15);
    }),
  );
});
