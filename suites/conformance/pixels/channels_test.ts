import assert from "node:assert/strict";
import { CL } from "../../../mod.ts";
import { createRandom } from "../../../runner/cases/random.ts";
import { fc } from "../../../testing/helpers/deps.ts";
import { neighbour, TYPES } from "../../kit/numbers/types.ts";
import { CHANNELS, PACKED_CHANNELS, SRGB } from "./channels.ts";
import { Layout } from "./layout.ts";
import { addressedPixel, choicesAt, SAMPLINGS } from "./sampling.ts";

const ALL = [...Object.values(CHANNELS), ...Object.values(PACKED_CHANNELS).flat(), SRGB];
const AS_FLOAT = { type: TYPES.float, ulps: 1.5 };
const holds = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 2000 });
const channels = fc.constantFrom(...ALL);
const words = fc.integer({ min: 0, max: 2 ** 32 - 1 });
const asRead = ({ family, decode }, code) =>
  family === "f" ? Math.fround(decode(code)) : decode(code);

Deno.test("a code is read as its own value, and that is stored as the code", () =>
  holds(channels, words, (channel, word) => {
    const code = word % 2 ** channel.bits;
    const value = asRead(channel, code);
    return channel.reads(code, value, AS_FLOAT) && channel.stores(value, code);
  }));

Deno.test("the preferred code is a right one, and one that is two away is not", () =>
  holds(channels, words, fc.boolean(), (channel, seed, isExtreme) => {
    const { extremes, ordinary, encode, stores, bits } = channel;
    const value = isExtreme ? extremes[seed % extremes.length] : ordinary(createRandom(seed, ""));
    return stores(value, encode(value)) && !stores(value, (encode(value) + 2) % 2 ** bits);
  }));

Deno.test("the limits are those of the specification", () => {
  const unorm = CHANNELS[CL.UNORM_INT8];
  const stored = (value) => [253, 254, 255].filter((code) => unorm.stores(value, code));
  assert.deepEqual([0.999, 254.59 / 255, 254.39 / 255, 9].map(stored), [[255], [254, 255], [254], [
    255,
  ]]);
  assert.ok(unorm.stores(NaN, 0) && !unorm.stores(NaN, 255));
  const read = (code, places) =>
    unorm.reads(code, neighbour(TYPES.float, asRead(unorm, code), places), AS_FLOAT);
  assert.deepEqual([read(51, 1), read(51, 2), read(51, -2), read(255, -1)], [
    true,
    false,
    false,
    false,
  ]);

  const half = CHANNELS[CL.HALF_FLOAT];
  const halves = (value) =>
    [0x3c00, 0x3c01, 0x7bff, 0x7c00].filter((code) => half.stores(value, code));
  assert.deepEqual([1.0009, 1.0001, 1e9, Infinity].map(halves), [[0x3c00, 0x3c01], [0x3c00], [
    0x7bff,
    0x7c00,
  ], [0x7c00]]);
  assert.deepEqual([0x80, 0x81].map(CHANNELS[CL.SNORM_INT8].decode), [-1, -1]);
  assert.equal(SRGB.encode(0.5), 188);
});

Deno.test("a packed pixel has red in its highest bits, and unpacks to what was packed", () => {
  const layout = Layout.of({ order: CL.RGB, dataType: CL.UNORM_SHORT_565 });
  assert.deepEqual([...layout.pack(1, (_, n) => [31, 0, 1][n])], [0x01, 0xf8]);
  const wide = Layout.of({ order: CL.RGBA, dataType: CL.UNORM_INT_101010_2 });
  holds(fc.constantFrom(layout, wide), fc.array(words, { minLength: 8 }), (own, list) => {
    const codes = [];
    const bytes = own.pack(2, ({ bits }, n) => codes[n] = list[n] % 2 ** bits);
    assert.deepEqual([...own.unpack(bytes)], codes);
  });
});

Deno.test("each addressing mode folds a row as the specification says", () => {
  const row = (addressing) =>
    [-4, -1, 0, 2, 3, 7].map((at) => addressedPixel({ addressing }, at, 3));
  assert.deepEqual(row("repeat"), [2, 2, 0, 2, 0, 1]);
  assert.deepEqual(row("mirrored_repeat"), [2, 0, 0, 2, 2, 1]);
  assert.deepEqual(row("clamp"), [-1, -1, 0, 2, -1, -1]);
  assert.deepEqual(row("clamp_to_edge"), [0, 0, 0, 2, 2, 2]);
  holds(
    fc.constantFrom(...SAMPLINGS),
    fc.integer({ min: -99, max: 99 }),
    (sampling, eighths) =>
      choicesAt(sampling, eighths / 8, 5)
        .every((taps) => taps.reduce((sum, { weight }) => sum + weight, 0) === 1),
  );
});
