// deno test -A custom_check.ts
import { check, registerTests, suite } from "@acme/clbench";
import assert from "node:assert/strict";

const SOURCE = "kernel void count(global uint *total) { atomic_inc(total); }";

export const atomics = suite("atomics", [
  check("increment", {
    axes: { items: [1000, 100_000] },
    run(t, { items }) {
      const total = t.context.createBuffer(Uint32Array.of(0));
      t.queue.run(t.kernel(SOURCE, "count"), [total], { global: items });
      assert.equal(t.queue.read(total, new Uint32Array(1))[0], items);
    },
  }),
]);

// With its module named, each case runs in a worker, where a crash fails only that test.
registerTests(atomics, { module: import.meta.url });
