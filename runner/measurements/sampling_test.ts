import assert from "node:assert/strict";
import { median, spread } from "../../base/statistics.ts";
import { fc } from "../../testing/helpers/deps.ts";
import { createRandom } from "../cases/random.ts";
import { calibrate } from "./calibrate.ts";
import { collect, policyFor } from "./sampling.ts";

const POLICY = { least: 5, leastIfSlow: 3, most: 100, noise: 0.01, seconds: 8 };

/** Samples `value(n)` on a clock that advances by `cost` for each. */
async function sampled(cost, value) {
  let n = 0;
  const [series] = await collect(POLICY, [() => Promise.resolve(value(n++))], () => n * cost);
  return series;
}

Deno.test("the warm-up is left out, and a slow workload gets fewer samples", async () => {
  const afterWarmUp = (n) => n ? 7 : 1;
  assert.deepEqual(await sampled(1, afterWarmUp), { samples: [7, 7, 7, 7, 7], settled: true });
  assert.deepEqual(await sampled(100, afterWarmUp), { samples: [7, 7, 7], settled: true });
});

Deno.test("noise is sampled until the time cap, and is marked", async () => {
  const { samples, settled } = await sampled(0.25, (n) => 10 + n % 3);
  assert.deepEqual([samples.length, settled], [32, false]);
  assert.equal((await sampled(1e-4, () => 1)).samples.length, POLICY.most);
});

Deno.test("figures settle sooner only if all of them drift widely", () => {
  const noiseFor = (...drifts) => policyFor("quick", drifts.map((drift) => ({ drift }))).noise;
  assert.deepEqual([noiseFor(0.32), noiseFor(0.1), noiseFor(0.32, undefined)], [0.02, 0.01, 0.01]);
});

Deno.test("a share of the time cap does not make a workload count as slow", () => {
  const { least, seconds } = policyFor("quick", [{}]);
  const shared = policyFor("quick", [{}], 1 / 4);
  assert.deepEqual([shared.leastIfSlow, shared.seconds], [least, seconds / 4]);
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

Deno.test("calibration repeats only a trial that is slower than the one before suggests", () => {
  const tried = [];
  const time = (amount) => tried.push(amount) === 3 ? 100 : amount / 10;
  assert.equal(calibrate({ least: 1, most: 64, seconds: 1 }, time), 8);
  assert.deepEqual(tried, [1, 2, 4, 4, 8]);
});

Deno.test("a busy host's delays do not end a calibration early", () => {
  const random = createRandom(1, "delays");
  const time = (amount) => 5e-5 + amount * 1e-7 + (random.float() < 0.3) * 0.01 * random.float();
  const range = { least: 1, most: 32768, seconds: 0.004 };
  const amounts = Array.from({ length: 1000 }, () => calibrate(range, time));
  assert.ok(amounts.filter((amount) => amount < 8192).length < 50);
});

Deno.test("a random stream depends on the seed and the id, and on nothing else", () => {
  const draw = (seed, id) => Array.from({ length: 4 }, createRandom(seed, id).uint32).join();
  assert.equal(draw(1, "a/b"), draw(1, "a/b"));
  assert.equal(new Set([draw(1, "a/b"), draw(2, "a/b"), draw(1, "a/c")]).size, 3);
});
