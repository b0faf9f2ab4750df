import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { suites } from "../mod.ts";
import { clbench, resultsOf } from "./cli.ts";
import { ALL_DRIVERS, DRIVERS, rewriting } from "./drivers.ts";
import { scratch } from "./files.ts";

const ignore = !ALL_DRIVERS;

/** The suites that compile little, which is all that rusticl has time for in every run of the tests. */
const LIGHT =
  "memory queue half images buffers events allocations dma transfer bandwidth compute latency";

/** Each case must pass, be skipped, or show a known bug with its own symptom. */
async function resultsOn(driver, line, env) {
  const results = await resultsOf(line, { driver, env });
  for (const { id, outcome, known, subcases, message } of results) {
    const unknown = subcases?.failed.find((each) => !each.known)?.message ?? message;
    assert.ok(/pass|skip/.test(outcome) || known, `${id}: ${outcome}: ${unknown}`);
  }
  for (const { value } of results.flatMap(({ metrics }) => metrics)) assert.ok(value > 0);
  return Object.fromEntries(results.map((result) => [result.id, result]));
}

/** The whole quick level. Only the cases that `lacking` matches may be skipped. */
async function wholeRunOn(driver, options, lacking, env) {
  const results = await resultsOn(driver, `run ${options}`, env);
  const ids = Object.values(suites).flatMap(({ cases }) => cases.map(({ id }) => id));
  assert.deepEqual(Object.keys(results), ids);
  assert.deepEqual(ids.filter((id) => results[id].outcome === "skip" && !lacking.test(id)), []);
  return results;
}

Deno.test("the quick level on PoCL 3.1", async () => {
  const lacking = /\/half\b|dot_|subgroup|collectives|nonUniform|spirv|generic|globals/;
  const results = await wholeRunOn("pocl", "--memory 128MiB", lacking);
  assert.match(results["images/1Dbuffer"].step, /^read_only\//);
  assert.match(results["images/1Dbuffer"].output, /undefined symbol.*get_image_channel_order/);
  assert.match(results["math/sin/float"].known, /reduction for large angles/);
});

Deno.test("the lighter suites on rusticl", async () => {
  const results = await resultsOn("rusticl", `${LIGHT} convert/int/float --memory 16MiB`);
  assert.deepEqual(["queue/finish", "queue/profiling"].map((id) => results[id].outcome), [
    "fail",
    "fail",
  ]);
  assert.match(
    results["convert/int/float"].message,
    /convert_int_sat\(a\) .* a = NaN gives 0x80000000/,
  );
  // Its timestamps are constants, so they must not be drawn.
  assert.ok(Object.values(results).every(({ timeline }) => timeline === undefined));
});

Deno.test("under Oclgrind, no kernel makes an invalid access or has a race", async () => {
  using folder = scratch();
  const env = { OCLGRIND_LOG: folder.file("log", "") };
  // The invalid calls of api/errors are bad accesses by design, and Oclgrind's own bugs make some more.
  const results = await resultsOn("oclgrind", "run --skip api/errors --memory 1MiB", env);
  assert.equal(folder.read("log"), "");
  assert.match(results["integer/mad_sat"].message, /^long\/.* gives 0x8000000000000000/);

  const faults = [rewriting("data[i] += 1", "data[i + 1] += 1")];
  await resultsOf("queue/events --memory 1MiB", { driver: "oclgrind", env, faults });
  assert.match(folder.read("log"), /Invalid (read|write)/);
});

for (const driver of ["rusticl", "pocl7", "intel"]) {
  Deno.test(`the quick level on ${driver}`, { ignore }, async () => {
    await wholeRunOn(driver, `--memory ${driver === "rusticl" ? 16 : 128}MiB`, /./);
  });
}

Deno.test("the required errors on Oclgrind", { ignore }, async () => {
  await resultsOn("oclgrind", "api/errors");
});

Deno.test("doctor names the drivers that work alone but not together", { ignore }, async () => {
  using folder = scratch();
  for (const [name, { OCL_ICD_VENDORS: path }] of Object.entries(DRIVERS)) {
    const [file] = /\.(icd|so)$/.test(path) ? [path] : globSync(`${path}/*.icd`);
    folder.file(`${name}.icd`, file.endsWith(".so") ? file : Deno.readTextFileSync(file));
  }
  const env = { OCL_ICD_VENDORS: folder.path, RUSTICL_ENABLE: "llvmpipe" };
  const { code, stdout } = await clbench(["doctor"], { env });
  assert.match(stdout, /5 usable devices/);
  assert.match(stdout, /\.icd: it works alone, but its device is missing/);
  assert.equal(code, 1);
});
