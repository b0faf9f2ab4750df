import assert from "node:assert/strict";
import { formatHexFloat } from "../../../base/format.ts";
import { fc } from "../../../testing/helpers/deps.ts";
import { allowedBits, allows, exactly, mayBeSubnormal, nearMiss, ulps } from "./accuracy.ts";
import { asInteger, errorInUlps, real, realOfInteger, roundTo } from "./real.ts";
import { FLOATS, fromBits, neighbour, toBits, TYPES } from "./types.ts";

const { float, double } = TYPES;
const finite = fc.double({ noNaN: true, noDefaultInfinity: true }).filter((x) => x !== 0);
const moderate = fc.tuple(
  fc.double({ min: -2, max: 2, noNaN: true }),
  fc.integer({ min: -160, max: 130 }),
)
  .map(([x, exponent]) => x * 2 ** exponent).filter((x) => x !== 0);

Deno.test("rounding agrees with the processor's, and the directed modes enclose the number", () => {
  fc.assert(fc.property(fc.oneof(finite, moderate), fc.constantFrom(...FLOATS), (x, type) => {
    const [nearest, up, down, inward] = ["rte", "rtp", "rtn", "rtz"].map((mode) =>
      roundTo(type, real(x), mode)
    );
    assert.equal(nearest, type.round(x));
    assert.ok(down <= x && x <= up);
    assert.equal(up, nearest === x ? down : neighbour(type, down, 1));
    assert.equal(inward, x > 0 ? down : up);
  }));
});

Deno.test("a bit far below a tie decides it", () => {
  fc.assert(fc.property(fc.bigInt(2n ** 52n, 2n ** 53n - 2n), fc.bigInt(1n, 300n), (whole, gap) => {
    const round = (offset) =>
      roundTo(double, realOfInteger((2n * whole + 1n << gap) + offset, -Number(gap) - 1), "rte");
    assert.deepEqual([-1n, 0n, 1n].map(round), [whole, whole + whole % 2n, whole + 1n].map(Number));
  }));
});

Deno.test("a number survives being taken apart, and being written in hexadecimal", () => {
  fc.assert(fc.property(finite, (x) => {
    const { integer, exponent } = asInteger(x);
    assert.equal(roundTo(double, realOfInteger(integer, exponent), "rtz"), x);
    const [, sign, digits = "", power] = formatHexFloat(x).match(/^(-?)0x1(?:\.(\w+))?p([-+]\d+)$/);
    const significand = BigInt(`0x1${digits}`) * (sign ? -1n : 1n);
    assert.equal(roundTo(double, realOfInteger(significand, power - 4 * digits.length), "rtz"), x);
  }));
});

Deno.test("an ulp is as the specification defines it", () => {
  assert.equal(errorInUlps(float, 1 + 2 ** -23, real(1)), 2);
  assert.equal(errorInUlps(float, 1, real(1 + 2 ** -25)), 0.25);
  assert.equal(errorInUlps(double, 1, real(1, -(2 ** -55))), 0.25);
  assert.equal(errorInUlps(float, 3 * float.least, real(0)), 3);
  assert.equal(errorInUlps(double, 0, real(1, 0, -1075)), 0.5);
  assert.equal(errorInUlps(double, Infinity, real(double.max)), 1);
  assert.equal(errorInUlps(double, Infinity, real(1, 0, 5000)), 0);
  assert.equal(errorInUlps(float, float.max, real(1, 0, 128)), 1);
  assert.equal(errorInUlps(float, NaN, real(1)), Infinity);
});

Deno.test("zeros have signs, NaNs are alike, and only what is nearly subnormal may be flushed", () => {
  assert.ok(!allows(exactly(0), float, -0) && !allows(ulps(-0, 4), float, 0));
  assert.ok(allows(exactly(NaN), float, fromBits(float, 0xffc12345n)));
  assert.ok(mayBeSubnormal(ulps(neighbour(float, float.minNormal, 1), 2), float));
  assert.ok(!mayBeSubnormal(ulps(neighbour(float, float.minNormal, 2), 2), float));
});

Deno.test("a reproducer's bit ranges hold exactly the allowed results", () => {
  fc.assert(
    fc.property(
      moderate,
      fc.constantFrom(...FLOATS),
      fc.integer({ min: -9, max: 9 }),
      (x, type, away) => {
        const expectation = ulps(x, 4);
        const isInRanges = (value) =>
          allowedBits(expectation, type).some(([low, high]) =>
            toBits(type, value) >= low && toBits(type, value) <= high
          );
        const actual = neighbour(type, type.round(x), away);
        assert.equal(isInRanges(actual), allows(expectation, type, actual));
        assert.ok(!isInRanges(nearMiss(expectation, type, away > 0 ? 1 : -1)));
      },
    ),
  );
});
