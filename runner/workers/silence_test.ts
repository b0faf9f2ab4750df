import assert from "node:assert/strict";
import { Crowd } from "./crowd.ts";
import { SilenceTimer } from "./silence.ts";

Deno.test("a silent worker in company waits for the others, unless its timeout is final", async () => {
  for (const isFinal of [false, true]) {
    const { promise, resolve } = Promise.withResolvers();
    const crowd = new Crowd(() => resolve("overdue"));
    using member = await crowd.join();
    using _other = await crowd.join();
    using timer = new SilenceTimer(() => resolve("given up"), member);
    timer.restart(4, isFinal);
    assert.equal(await promise, isFinal ? "given up" : "overdue");
  }
});
