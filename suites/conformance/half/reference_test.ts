import assert from "node:assert/strict";
import { createRandom } from "../../../runner/cases/random.ts";
import { fc } from "../../../testing/helpers/deps.ts";
import { critical, exhaustive, tabulate } from "./inputs.ts";
import { accepts, DOUBLE, FLOAT, isNaNHalf, toFloat, toHalf } from "./reference.ts";

const MODES = ["rte", "rtz", "rtp", "rtn"];
const view = new DataView(new ArrayBuffer(8));

function valueOf(format, high, low) {
  view.setUint32(0, high);
  view.setUint32(4, low);
  return format === FLOAT ? view.getFloat32(0) : view.getFloat64(0);
}

const HALVES = new Float16Array(Uint16Array.from({ length: 65536 }, (_, n) => n).buffer);

/** A finite magnitude as a whole number of 2^-1074. */
function exact(value) {
  view.setFloat64(0, Math.abs(value));
  const bits = view.getBigUint64(0);
  const field = bits >> 52n;
  const fraction = BigInt.asUintN(52, bits);
  return field ? (fraction | 1n << 52n) << field - 1n : fraction;
}

const LADDER = [...HALVES.subarray(0, 0x7c00), 65536].map(exact);

/** Rounds by searching the halves, sharing nothing with the reference. */
function roundExactly(value, mode) {
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const x = exact(value);
  let below = 0;
  for (let step = 0x4000; step; step >>= 1) {
    if (below + step < 0x7c00 && LADDER[below + step] <= x) below += step;
  }
  const down = x - LADDER[below];
  const up = LADDER[below + 1] - x;
  const away = mode === "rte"
    ? down > up || (down === up && below % 2)
    : mode === (sign ? "rtn" : "rtp");
  return sign | (down > 0n && away ? below + 1 : below);
}

for (const format of [FLOAT, DOUBLE]) {
  const inputs = critical(format, createRandom(1, "test"));

  Deno.test(`from ${format.name}, the reference agrees with Float16Array and with BigInt`, () => {
    for (let i = 0; i < inputs.length; i++) {
      const high = (inputs.high(i) | i << 31) >>> 0;
      const low = inputs.low(i);
      const value = valueOf(format, high, low);
      assert.ok(Object.is(HALVES[toHalf(format, high, low, "rte")], Math.f16round(value)));
      if (!Number.isFinite(value)) continue;
      for (const mode of MODES) {
        assert.equal(toHalf(format, high, low, mode), roundExactly(value, mode));
      }
    }
  });

  Deno.test(`the quick ${format.name} inputs hold every half and boundary, with both neighbours`, () => {
    const bits = (high, low) => format === FLOAT ? BigInt(high) : BigInt(high) << 32n | BigInt(low);
    const have = new Set(
      Array.from({ length: inputs.length }, (_, i) => bits(inputs.high(i), inputs.low(i))),
    );
    for (let half = 0; half < 0x7c00; half++) {
      const next = Math.min(HALVES[half + 1], 65536);
      for (const value of [next, (HALVES[half] + next) / 2]) {
        view[format === FLOAT ? "setFloat32" : "setFloat64"](0, value);
        const at = bits(view.getUint32(0), view.getUint32(4));
        assert.ok(have.has(at - 1n) && have.has(at) && have.has(at + 1n));
      }
    }
  });

  Deno.test(`the table for ${format.name} allows exactly what the host allows`, () => {
    for (const [n, rounding] of MODES.entries()) {
      for (
        const [ladder, sign] of [[inputs, 0], [inputs, 0x8000], [
          exhaustive(format),
          n % 2 * 0x8000,
        ]]
      ) {
        const rules = { format, rounding, flushes: n > 1 };
        const ranges = tabulate(rules, ladder, sign);
        const agree = (index, half) => {
          if (index < 0 || index >= ladder.length) return;
          const allowed = accepts(rules, ladder.high(index) | sign << 16, ladder.low(index), half);
          assert.equal(index >= ranges[2 * half] && index < ranges[2 * half + 1], allowed);
        };
        for (let half = 0; half < 65536; half++) {
          for (const edge of ranges.subarray(2 * half, 2 * half + 2)) {
            [edge - 1, edge].forEach((i) => agree(i, half));
          }
        }
        fc.assert(fc.property(fc.nat(ladder.length - 1), (index) => {
          agree(
            index,
            toHalf(format, ladder.high(index) | sign << 16, ladder.low(index), rounding),
          );
        }));
      }
    }
  });
}

Deno.test("every half widens to the float that Float16Array gives", () => {
  for (let half = 0; half < 65536; half++) {
    assert.ok(Object.is(valueOf(FLOAT, toFloat(half), 0), HALVES[half]));
    assert.equal(isNaNHalf(half), Number.isNaN(HALVES[half]));
  }
});

Deno.test("only subnormal inputs may be flushed, and subnormal halves only when embedded", () => {
  const allowed = (bits, actual, flushes) =>
    accepts({ format: FLOAT, rounding: "rtp", flushes }, bits, 0, actual);
  const subnormal = 1;
  const leastNormal = 0x00800000;
  const smallHalf = 0x36000000;
  const leastNormalHalf = 0x38800000;
  assert.deepEqual([subnormal, leastNormal, smallHalf].map((x) => allowed(x, 0, false)), [
    true,
    false,
    false,
  ]);
  assert.deepEqual([smallHalf, leastNormalHalf].map((x) => allowed(x, 0, true)), [true, false]);
  assert.equal(allowed(0x80000000, 0, true), false);
});
