import assert from "node:assert/strict";
import { CL } from "../../../mod.ts";
import { expectAll, expectCaught, resultsOf } from "../../../testing/helpers/cli.ts";
import { claiming, rewriting } from "../../../testing/helpers/drivers.ts";
import { interleavedOutcomes, SHAPES } from "./shapes.ts";

Deno.test("each shape forbids its classic weak outcome", () => {
  const WEAK = {
    messagePassing: { r0: 1, r1: 0 },
    loadBuffering: { r0: 1, r1: 1 },
    storeBuffering: { r0: 0, r1: 0 },
    twoPlusTwoWrites: { x: 1, y: 1 },
    "coherence/readRead": { r0: 1, r1: 0 },
    "coherence/writeWrite": { r0: 2, r1: 1 },
    "coherence/writeRead": { r0: 2, x: 1 },
    "coherence/readWrite": { r0: 2, x: 2 },
  };
  assert.deepEqual(Object.keys(WEAK), Object.keys(SHAPES));
  for (const [name, weak] of Object.entries(WEAK)) {
    const outcomes = interleavedOutcomes(SHAPES[name].threads);
    const fits = (part) =>
      outcomes.some((outcome) => part.every(([key, value]) => outcome[key] === value));
    // Each half of it can happen, but not both at once.
    assert.deepEqual(
      [...Object.entries(weak).map((half) => fits([half])), fits(Object.entries(weak))],
      [true, true, false],
      name,
    );
  }
});

Deno.test("every test notices stores that are lost", async () => {
  const faults = [
    rewriting("atomic_store_explicit(cell, value,", "atomic_store_explicit(cell, 0,"),
  ];
  await expectAll(
    "fail",
    "litmus --subcase local/seq_cst --subcase local/relaxed",
    faults,
    /forbidden outcome/,
  );
});

Deno.test("loads that see too little are a forbidden outcome of store buffering", async () => {
  const faults = [rewriting("atomic_load_explicit(cell,", "0 * atomic_load_explicit(cell,")];
  const { message } = await expectCaught("litmus/storeBuffering --subcase global/seq_cst/device", {
    faults,
  });
  assert.match(message, /such as r0 = 0, r1 = 0, x = 1, y = 1/);
});

Deno.test("beyond a device's claims, a weak outcome is only an observation", async () => {
  const withoutDeviceScope = CL.DEVICE_ATOMIC_ORDER_RELAXED | CL.DEVICE_ATOMIC_ORDER_SEQ_CST |
    CL.DEVICE_ATOMIC_SCOPE_WORK_GROUP;
  const faults = [
    claiming(CL.DEVICE_ATOMIC_MEMORY_CAPABILITIES, withoutDeviceScope),
    rewriting("atomic_load_explicit(cell,", "0 * atomic_load_explicit(cell,"),
  ];
  const [{ outcome, message }] = await resultsOf(
    "litmus/storeBuffering --subcase global/seq_cst/device",
    { faults },
  );
  assert.equal(outcome, "pass");
  assert.match(message, /beyond its claims, global\/seq_cst\/device shows 32,768 weak outcomes/);
});
