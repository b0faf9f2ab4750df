import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { Throttle } from "./throttle.ts";

Deno.test("the first value goes at once, the latest follows, and none comes after the end", async () => {
  const taken = [];
  const second = Promise.withResolvers();
  const throttle = new Throttle(1, (value) => taken.push(value) === 2 && second.resolve());
  for (const value of [1, 2, 3]) throttle.update(value);
  assert.deepEqual(taken, [1]);
  await second.promise;
  throttle.update(4);
  throttle[Symbol.dispose]();
  await delay(5);
  assert.deepEqual(taken, [1, 3]);
});
