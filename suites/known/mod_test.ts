import assert from "node:assert/strict";
import { CONSTRUCTS, SPECIFICS } from "../generator/constructs.ts";
import { OPERATIONS } from "../generator/operations.ts";
import { suites } from "../mod.ts";
import { DRIVERS, knownBugsOf } from "./mod.ts";
import { explains } from "./symptoms.ts";

const BUGS = DRIVERS.flatMap(({ bugs }) => bugs);

Deno.test("each entry has an id of its own, a link, and patterns that begin with a suite", () => {
  assert.equal(new Set(BUGS.map(({ id }) => id)).size, BUGS.length);
  for (const { id, link, cases = [], sometimes = [] } of BUGS) {
    assert.match(id, /^[a-z]+(-[a-z\d]+)+$/);
    assert.match(link, /^https:.*\.html#[\w.-]+$/, id);
    const patterns = [cases, sometimes].flat();
    assert.notEqual(patterns.length, 0, id);
    for (const pattern of patterns) {
      assert.ok(pattern.split("/")[0] in suites, `${id}: ${pattern}`);
      assert.ok(!pattern.startsWith("compiler/generated"), `${id} excuses generated kernels`);
    }
  }
});

Deno.test("a trigger combines only constructs that a kernel can contain", () => {
  const combinations = BUGS.flatMap(({ triggers = [] }) => triggers).filter((t) =>
    /\+| into /.test(t)
  );
  assert.notEqual(combinations.length, 0);
  for (const name of combinations.flatMap((each) => each.split(/\+| into /))) {
    assert.ok(
      CONSTRUCTS.includes(name) ||
        SPECIFICS.includes(name) ||
        name.replace("operation ", "") in OPERATIONS,
      name,
    );
  }
});

Deno.test("NVIDIA's zero for the length of NaNs and zeros excuses no other vector", () => {
  const { symptom } = BUGS.find(({ id }) => id === "nvidia-length-nan");
  const isExcused = (width, ...inputs) =>
    explains(symptom, { kind: "result", width, inputs, expected: NaN, actual: 0 });
  assert.ok(isExcused(3, 0, -0, NaN));
  assert.ok(isExcused(4, 5, NaN, -Infinity, NaN, 5, NaN, NaN, 5));
  assert.ok(!isExcused(3, 1, 0, NaN) && !isExcused(3, 1, 0, NaN, 2, 0, 0));
});

Deno.test("a failed check of V8's is rusticl's overrun only after a copy that overruns", () => {
  const { symptom } = BUGS.find(({ id }) => id === "rusticl-array-overrun");
  const isExcused = (output, ...subcases) => explains(symptom, { kind: "crash", output, subcases });
  const failedCheck = "Fatal error in :0: Check failed: 0 == munmap(address, size).";
  assert.ok(isExcused(failedCheck, "RGBA/FLOAT/to_2D", "RGBA/FLOAT/from_buffer"));
  assert.ok(!isExcused(failedCheck, "RGBA/FLOAT/from_buffer"));
  assert.ok(!isExcused("error: Uncaught TypeError", "RGBA/FLOAT/to_2D"));
});

Deno.test("only a hang that is expected on a GPU counts as hanging one", () => {
  const hanging = (platform, type, driver) =>
    knownBugsOf({ platform, type, driver }).filter(({ hangsGpu }) => hangsGpu).map(({ id }) => id);
  assert.ok(hanging("NVIDIA CUDA", "gpu", "580.178.04").includes("nvidia-fill-of-2gib"));
  assert.deepEqual(hanging("NVIDIA CUDA", "cpu", "580.178.04"), []);
  assert.deepEqual(hanging("Portable Computing Language", "cpu", "3.1"), []);
});
