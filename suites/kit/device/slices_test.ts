import assert from "node:assert/strict";
import { createRandom } from "../../../runner/mod.ts";
import { inSlices, nextSize } from "./slices.ts";

Deno.test("slices cover their work once, in order, and begin on multiples of the least", () => {
  const random = createRandom(1, "slices");
  const event = { wait() {}, release() {} };
  for (let turn = 0; turn < 200; turn++) {
    const [least, total] = [2 ** random.integer(0, 8), random.integer(1, 100_000)];
    let done = 0;
    inSlices({ kind: {}, total, least }, (start, count) => {
      assert.deepEqual([start, start % least], [done, 0]);
      done += count;
      return event;
    });
    assert.equal(done, total);
  }
});

Deno.test("on a device of any speed, slices grow to between 10 and 100 ms, even if inputs become twice as slow", () => {
  const random = createRandom(1, "speeds");
  for (let turn = 0; turn < 200; turn++) {
    const millisecondsEach = 10 ** (-9 * random.float()) / 100;
    let size = 1024;
    for (let slice = 0; slice < 40; slice++) {
      const taken = 0.1 + size * millisecondsEach * random.integer(1, 2);
      assert.ok(taken < 100, `${taken} ms`);
      size = nextSize(size, size, taken, 1024);
    }
    assert.ok(size * millisecondsEach > 9, `${size} of ${millisecondsEach} ms`);
  }
});
