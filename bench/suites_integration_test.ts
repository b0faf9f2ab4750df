import assert from "node:assert/strict";
import { suites } from "../mod.ts";
import { deno } from "../testing/helpers/cli.ts";

/** The cases that the benchmarks are named after. Nothing builds, so no case takes time to set up. */
async function registered(...args) {
  const { stdout, stderr } = await deno([
    "eval",
    `Deno.bench = (bench) => console.log(bench.name ?? bench);
     await import("${import.meta.resolve("./suites_bench.ts")}");`,
    ...args,
  ], { faults: [{ at: "source", do: "replace", match: "kernel", text: "broken" }] });
  return { ids: [...new Set(stdout.match(/^\S+/gm))], stderr };
}

const measurementsOf = (...chosen) =>
  chosen.flatMap(({ cases }) => cases).filter(({ setup }) => setup).map(({ id }) => id);

Deno.test("deno bench has every built-in measurement", async () => {
  const { ids, stderr } = await registered();
  assert.deepEqual(ids, measurementsOf(...Object.values(suites)), stderr);
  assert.ok(ids.includes("commandbuffer/launch") && ids.some((id) => id.startsWith("matrix/")));
});

Deno.test("deno bench takes the names of suites, and refuses others", async () => {
  assert.deepEqual((await registered("latency")).ids, measurementsOf(suites.latency));
  assert.match((await registered("math")).stderr, /^no suite "math" has measurements; .*latency/);
});
