import assert from "node:assert/strict";
import { fc } from "../../../testing/helpers/deps.ts";
import { BLEND_FRACTIONS, isUnblended } from "./blending.ts";

const TOLERANCE = 0.03;
const part = fc.double({ min: -1, max: 1, noNaN: true });
const pixels = fc.tuple(part, part);
const sampling = ([a, b], weigh) => BLEND_FRACTIONS.map((at) => [a + weigh(at) * (b - a)]);
const asEnds = (pair) => pair.map((each) => [each]);

Deno.test("weights of any precision count as blending, however they are rounded", () => {
  const rounding = fc.constantFrom(Math.floor, Math.round, Math.ceil);
  const slip = fc.constantFrom(-1e-6, 0, 1e-6);
  fc.assert(
    fc.property(
      pixels,
      fc.integer({ min: 1, max: 23 }),
      rounding,
      slip,
      (pair, bits, round, slip) => {
        const weigh = (at) => round((at + slip) * 2 ** bits) / 2 ** bits;
        assert.ok(!isUnblended(asEnds(pair), sampling(pair, weigh), TOLERANCE));
      },
    ),
  );
});

Deno.test("taking the nearest pixel, or always the same one, is no blending", () => {
  const distinct = pixels.filter(([a, b]) => Math.abs(a - b) > 4 * TOLERANCE);
  fc.assert(
    fc.property(distinct, fc.constantFrom(Math.floor, Math.round, Math.ceil), (pair, weigh) => {
      assert.ok(isUnblended(asEnds(pair), sampling(pair, weigh), TOLERANCE));
    }),
  );
});
