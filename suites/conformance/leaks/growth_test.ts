import assert from "node:assert/strict";
import { createRandom } from "../../../runner/mod.ts";
import { findLeaks, rateOf } from "./growth.ts";

const GAUGE = { leastRate: 16, jitter: 1536, leastLeak: 2 ** 16, largestCache: 2 ** 27 };
const LENGTHS = { least: 256, most: 2 ** 16 };

/** The leaks that are found where `held(n)` bytes are held after n repetitions, and how many were made. */
function watch(held, { gauge = GAUGE, isKnown = () => false } = {}) {
  let made = 0;
  let last = held(0);
  function runRound(repetitions) {
    const before = last;
    last = held(made += repetitions);
    return [last - before];
  }
  return { leaks: findLeaks([gauge], LENGTHS, runRound, isKnown), made };
}

function forSeeds(body) {
  for (let seed = 0; seed < 300; seed++) body(createRandom(seed, "growth"));
}

/** A compiler's scratch memory: up to 2 MiB that come and go during the first few thousand repetitions. */
const scratch = (random, n) => n < 4000 ? random.integer(2 ** 18, 2 ** 21) : 0;

Deno.test("a gauge that stands still ends the watch after the shortest rounds", () => {
  assert.deepEqual(watch(() => 7), { leaks: [], made: 2 * LENGTHS.least - 16 });
});

Deno.test("a leak is found with its rate, also when it comes in blocks or behind a cache", () => {
  forSeeds((random) => {
    const rate = random.integer(32, 2 ** random.integer(6, 20));
    const block = rate * random.integer(1, 128);
    const cache = random.integer(0, 2 ** 20);
    const { leaks } = watch((n) => Math.floor(n * rate / block) * block + Math.min(cache, 999 * n));
    assert.equal(leaks.length, 1, `${rate} in blocks of ${block}`);
    assert.ok(Math.abs(rateOf(leaks[0]) / rate - 1) < 0.6);
  });
});

Deno.test("memory that others free does not hide a leak", () => {
  assert.equal(watch((n) => 32 * n - 1000 * Math.min(n, 8000)).leaks.length, 1);
});

Deno.test("a cache that fills is no leak, with or without noise", () => {
  forSeeds((random) => {
    const entry = random.integer(1, 2 ** random.integer(1, 20));
    const capacity = Math.min(2 ** 26, entry * random.integer(1, LENGTHS.most));
    const cache = (n) => Math.min(capacity, entry * n);
    assert.deepEqual(watch(cache).leaks, []);
    assert.deepEqual(watch((n) => cache(n) + scratch(random, n)).leaks, []);
  });
});

Deno.test("a large leak, a known one and a drifting gauge each end the watch early", () => {
  const large = watch((n) => n * 2 ** 20);
  const known = watch((n) => n * 1024, { isKnown: () => true });
  const drifting = watch((n) => -n * 1024, { gauge: { ...GAUGE, mayDrift: true } });
  assert.deepEqual([large, known, drifting].map(({ leaks }) => leaks.length), [1, 1, 0]);
  assert.deepEqual([large, known, drifting].map(({ made }) => made), [240, 112, 4080]);
});
