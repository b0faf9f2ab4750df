import assert from "node:assert/strict";
import { fc } from "../../testing/deps.ts";
import { calibrate } from "./calibrate.ts";
import { createRandom } from "./random.ts";
import { collect, duration } from "./sampling.ts";
import { median, spread } from "../../base/statistics.ts";

const POLICY = { least: 5, most: 100, noise: 0.01, seconds: 8 };

/** Samples `value(n)` on a clock that advances by `cost` for each. */
async function sampled(cost, value) {
  let n = 0;
  const [series] = await collect(POLICY, [() => Promise.resolve(value(n++))], () => n * cost);
  return series;
}

Deno.test("the warm-up is left out, and the least count is taken however slow", async () => {
  assert.deepEqual(await sampled(100, (n) => n ? 7 : 1), {
    samples: [7, 7, 7, 7, 7],
    settled: true,
  });
});

Deno.test("noise is sampled until the time cap, and is marked", async () => {
  const { samples, settled } = await sampled(0.25, (n) => 10 + n % 3);
  assert.deepEqual([samples.length, settled], [32, false]);
  assert.equal((await sampled(1e-4, () => 1)).samples.length, POLICY.most);
});

Deno.test("however early clFinish returns, a run is never 1% shorter than the truth", () => {
  fc.assert(fc.property(fc.nat(1000), fc.nat(1000), (claimed, hidden) => {
    assert.ok(duration(5, 5 + claimed, 5 + claimed + hidden) >= 0.99 * (claimed + hidden));
  }));
  assert.equal(duration(0, 1000, 1002), 1000);
});

Deno.test("the median splits the values, and one outlier moves neither it nor the spread", () => {
  fc.assert(fc.property(fc.array(fc.integer({ min: 1, max: 1000 }), { minLength: 1 }), (values) => {
    const middle = median(values);
    assert.ok(values.filter((v) => v < middle).length <= values.length / 2);
    assert.ok(values.filter((v) => v > middle).length <= values.length / 2);
    assert.ok(Math.abs(spread(values) - spread(values.map((v) => 8 * v))) < 1e-12);
  }));
  assert.equal(spread([9, 10, 10, 11, 12]), spread([9, 10, 10, 11, 1e9]));
});

Deno.test("calibration finds the largest amount that fits, despite a slow first launch", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 5000 }),
      fc.integer({ min: 3, max: 4000 }),
      (rate, most) => {
        let first = true;
        const time = (amount) => first ? (first = false, 1e3) : amount / rate;
        const amount = calibrate({ least: 3, most, seconds: 1 }, time);
        assert.ok(amount >= 3 && amount <= most);
        assert.ok(amount === 3 || amount <= rate + 1e-9);
        assert.ok(amount === most || Math.min(2 * amount, most) >= rate);
      },
    ),
  );
});

Deno.test("a random stream depends on the seed and the id, and on nothing else", () => {
  const draw = (seed, id) => Array.from({ length: 4 }, createRandom(seed, id).uint32).join();
  assert.equal(draw(1, "a/b"), draw(1, "a/b"));
  assert.equal(new Set([draw(1, "a/b"), draw(2, "a/b"), draw(1, "a/c")]).size, 3);
});
