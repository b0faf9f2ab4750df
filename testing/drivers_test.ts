import { suites } from "../suites/mod.ts";
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { clbench, resultsOf } from "./cli.ts";
import { DRIVERS, rewriting } from "./drivers.ts";
import { scratch } from "./files.ts";

const ignore = !Deno.env.get("CLBENCH_ALL_DRIVERS");
const NO_HALF = { "compute/half": "skip" };

/** Everything but the passes. Each problem must be a known bug, so that its symptom is checked too. */
async function verdicts(options, setting) {
  const results = await resultsOf(`run ${options}`, setting);
  assert.equal(results.length, Object.values(suites).flatMap(({ cases }) => cases).length);
  const others = results.filter(({ outcome }) => outcome !== "pass");
  for (const { id, outcome, known, message } of others) {
    assert.ok(outcome === "skip" || known, `${id}: ${outcome}: ${message}`);
  }
  for (const { value } of results.flatMap(({ metrics }) => metrics)) assert.ok(value > 0);
  return { results, others: Object.fromEntries(others.map(({ id, outcome }) => [id, outcome])) };
}

/** PoCL's alignment bug shows only with some processors' instructions. */
function apartFromRoundTrip({ "half/roundTrip": roundTrip = "crash", ...rest }) {
  assert.equal(roundTrip, "crash");
  return rest;
}

Deno.test("the quick level on PoCL 3.1", async () => {
  const { results, others } = await verdicts("--memory 128MiB", { driver: "pocl" });
  assert.deepEqual(apartFromRoundTrip(others), { "images/1Dbuffer": "crash", ...NO_HALF });
  const abort = results.find(({ id }) => id === "images/1Dbuffer");
  assert.match(abort.step, /^read_only\//);
  assert.match(abort.output, /undefined symbol.*get_image_channel_order/);
});

Deno.test("the quick level on rusticl", async () => {
  const { results, others } = await verdicts("--memory 16MiB", { driver: "rusticl" });
  assert.deepEqual(others, {
    "memory/delta": "skip",
    "memory/fill": "skip",
    "memory/release": "skip",
    "queue/finish": "fail",
    "queue/profiling": "fail",
    "compute/double": "skip",
    ...NO_HALF,
  });
  // Its timestamps are constants, so they must not be drawn.
  assert.ok(results.every(({ timeline }) => timeline === undefined));
});

Deno.test("under Oclgrind, no kernel makes an invalid access", async () => {
  using folder = scratch();
  const setting = { driver: "oclgrind", env: { OCLGRIND_LOG: folder.file("log", "") } };
  const { others } = await verdicts("--memory 1MiB", setting);
  assert.equal(folder.read("log"), "");
  assert.deepEqual(new Set(Object.values(others)), new Set(["skip"]));

  const faults = [rewriting("data[i] += 1", "data[i + 1] += 1")];
  await resultsOf("queue/events --memory 1MiB", { ...setting, faults });
  assert.match(folder.read("log"), /Invalid (read|write)/);
});

Deno.test("the quick level on PoCL 7.1", { ignore }, async () => {
  const { others } = await verdicts("--memory 128MiB", { driver: "pocl7" });
  assert.deepEqual(apartFromRoundTrip(others), NO_HALF);
});

Deno.test("the quick level on Intel's CPU runtime", { ignore }, async () => {
  const { others } = await verdicts("--memory 128MiB", { driver: "intel" });
  assert.deepEqual(others, {});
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
