import assert from "node:assert/strict";
import { createRandom } from "../../runner/mod.ts";
import { Search } from "./search.ts";

/** 2,916 settings, as a matrix product has them. */
const SIZES = [3, 3, 3, 3, 3, 3, 2, 2];
const PLACES = SIZES.reduce(
  (places, size) =>
    places.flatMap((place) => Array.from({ length: size }, (_, n) => [...place, n])),
  [[]],
);

/** A seeded speed for each setting: every axis matters, a third of their pairs interact, and some are refused. */
function landscape(random) {
  const table = (...sizes) => Array.from({ length: sizes.reduce((a, b) => a * b) }, random.float);
  const own = SIZES.map((size) => table(size));
  const pairs = SIZES.flatMap((_, a) =>
    SIZES.flatMap((_, b) => a < b && random.float() < 1 / 3 ? { a, b, costs: table(3, 3) } : [])
  );
  return PLACES.map((place) => {
    const cost = place.reduce((sum, value, axis) => sum + own[axis][value], 0) +
      pairs.reduce((sum, { a, b, costs }) => sum + costs[3 * place[a] + place[b]], 0);
    return place[0] + place[1] + place[2] > 4 ? 0 : Math.exp(-cost / 2);
  });
}

Deno.test("a tenth of the tries reaches 95% of the best speed, in at least 19 of 20 landscapes", () => {
  let reached = 0;
  for (let seed = 0; seed < 100; seed++) {
    const random = createRandom(seed, "landscape");
    const speeds = landscape(random);
    const search = new Search(PLACES, random);
    let best = 0;
    for (let tries = 0; tries < PLACES.length / 10; tries++) {
      const index = search.next();
      search.report(index, speeds[index] * (0.98 + 0.04 * random.float()));
      best = Math.max(best, speeds[index]);
    }
    if (best >= 0.95 * Math.max(...speeds)) reached++;
  }
  assert.ok(reached >= 95, `${reached} of 100`);
});

Deno.test("given the time, a search tries each setting once, whatever is refused", () => {
  for (const speed of [0, 1]) {
    const places = PLACES.slice(0, 200);
    const search = new Search(places, createRandom(1, "all"));
    const given = [];
    for (let index; (index = search.next()) !== undefined; given.push(index)) {
      search.report(index, speed * (1 + index % 7));
    }
    assert.deepEqual(given.sort((a, b) => a - b), [...places.keys()]);
  }
});
