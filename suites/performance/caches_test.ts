import assert from "node:assert/strict";
import { findCaches } from "./caches.ts";

/** The caches, in KiB, of latencies at sizes that double from 8 KiB. */
const cachesOf = (...latencies) => findCaches(latencies.map((latency, n) => [8 * 2 ** n, latency]));

Deno.test("a cache is a level stretch before a climb", () => {
  assert.deepEqual(
    cachesOf(21, 21, 21, 21, 22, 80, 150, 155, 158, 160, 160, 160, 170, 280, 330, 339),
    [128, 32768],
  );
  assert.deepEqual(cachesOf(5, 5, 5, 5, 5), []);
  assert.deepEqual(cachesOf(1, 2, 4, 8, 16), []);
});
