import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { suites } from "../../mod.ts";
import { expectNothingHidden, inexactEntries } from "../faults/exact_entries.ts";
import { clbench, resultsOf } from "../helpers/cli.ts";
import { ALL_DRIVERS, DRIVERS, rewriting } from "../helpers/drivers.ts";
import { scratch } from "../helpers/files.ts";

const ignore = !ALL_DRIVERS;

/** What compiles little, which is all that rusticl has time for in every run of the tests. */
const LIGHT =
  "memory queue half/roundTrip images sequences/buffers allocations dma transfer bandwidth compute/float latency";

/** A sample of the kernels, which is all that Oclgrind has time for in every run of the tests. */
const SAMPLE = [
  "queue sequences/buffers svm workgroup atomics printf common geometric half/roundTrip",
  "math/frexp/float integer/mad_sat convert/int/float relational/select",
  "vectors/vload vectors/vstore compiler/directed compiler/generated/part=1",
  "images/2D pixels/*/2D allocations/single/buffer allocations/single/image2d_read",
  "dma/*/queues=2 transfer/map bandwidth latency",
].join(" ");

/** Each case must pass, be skipped, or show a known bug with its own symptom. */
function explained(results) {
  for (const { id, outcome, known, subcases, message } of results) {
    const unknown = subcases?.failed.find((each) => !each.known)?.message ?? message;
    assert.ok(/pass|skip/.test(outcome) || known, `${id}: ${outcome}: ${unknown}`);
  }
  for (const { value } of results.flatMap(({ metrics }) => metrics)) assert.ok(value > 0);
  return Object.fromEntries(results.map((result) => [result.id, result]));
}

const resultsOn = async (driver, line, env) => explained(await resultsOf(line, { driver, env }));

/** The cases that each driver may skip, for what it lacks. At 16 MiB, `memory` has too little. */
const NEWER_THAN_30 = /version31|version=3\.1|suggestedSize|bitfield|bit_reverse|printf\/sizes/;
const LACKING = {
  pocl: [
    NEWER_THAN_30,
    /\/half\b|dot|subgroup|instructions\/shuffle|collectives|nonUniform|spirv|generic|globals|version=2\.0/,
    /events\/timers|svm\/system|\busm\/|atomics\/shared/,
  ],
  rusticl: [
    NEWER_THAN_30,
    /\/(half|double)\b|^memory|svm|\busm\/|_cr\/|dot|subgroup|instructions\/shuffle|collectives|nonUniform/,
    /^atomics.*long|spirv|generic|globals|version=2\.0/,
    /events\/(timers|outOfOrder|barrier)|callbacks\/(sharedMemory|nativeKernel)/,
    /multidevice|commandbuffer/,
    /atomics\/shared|litmus\/(storeBuffering|twoPlusTwoWrites)/,
  ],
  pocl7: [
    NEWER_THAN_30,
    /\/half\b|dot|nonUniform|shuffleRelative|version=2\.0/,
    /subgroup\/(rotate|narrowTypes|vectors|clustered)/,
  ],
  intel: [/_cr\//, /usm\/deviceAddress/],
};
/** What no driver here has, or what needs two devices or gigabytes. */
const LACKED_BY_ALL = /^matrix|boxCopies|multidevice\/devices|transfer\/together|^large\/(?!ids)/;

/** No entry claims a subcase that passes, or lacks a control. With all drivers, none hides a further fault. */
async function expectExactEntries(report, driver, options) {
  assert.deepEqual(inexactEntries(report), []);
  if (ALL_DRIVERS) await expectNothingHidden(report.results, driver, options);
}

/** The whole quick level. */
async function wholeRunOn(driver, options) {
  const isLacking = (id) => [LACKED_BY_ALL, ...LACKING[driver]].some((each) => each.test(id));
  const { stdout, stderr } = await clbench([...options.split(" "), "--json", "-"], { driver });
  assert.ok(stderr.split("\n").length < 150, stderr);
  const report = JSON.parse(stdout);
  const results = explained(report.results);
  await expectExactEntries(report, driver, options.split(" "));
  const ids = Object.values(suites).flatMap(({ cases }) => cases.map(({ id }) => id));
  assert.deepEqual(Object.keys(results), ids);
  assert.deepEqual(ids.filter((id) => results[id].outcome === "skip" && !isLacking(id)), []);
  return results;
}

Deno.test("the quick level on PoCL 3.1", async () => {
  const results = await wholeRunOn("pocl", "--memory 128MiB");
  assert.match(results["images/1Dbuffer"].step, /^read_only\//);
  assert.match(results["images/1Dbuffer"].output, /undefined symbol.*get_image_channel_order/);
  // Each of its two known bugs crashes eight subcases, and then the rest of that bug's are skipped.
  const { subcases: { failed, skipped }, warnings } = results["images/1Dbuffer"];
  assert.deepEqual([failed.length, skipped > 16, warnings.length], [16, true, 2]);
  assert.match(results["math/sin/float"].known, /small lanes/);
});

Deno.test("the lighter suites on rusticl", async () => {
  const results = await resultsOn("rusticl", `${LIGHT} convert/int/float --memory 16MiB`);
  assert.deepEqual(["queue/finish", "queue/profiling"].map((id) => results[id].outcome), [
    "fail",
    "fail",
  ]);
  assert.equal(results["convert/int/float"].outcome, "pass");
  assert.match(results["convert/int/float"].warnings[0], /saturated conversion of a NaN/);
  // Its timestamps are constants, so they must not be drawn.
  assert.ok(Object.values(results).every(({ timeline }) => timeline === undefined));
});

Deno.test(
  "rusticl's unchecked image copies are known, whatever the heap holds",
  { ignore },
  async () => {
    for (let seed = 1; seed <= 8; seed++) {
      await resultsOn("rusticl", `api/errors/imageCopies --seed ${seed}`);
    }
  },
);

Deno.test("Intel's stray stores of sincos are known, at any width", { ignore }, async () => {
  for (let seed = 1; seed <= 8; seed++) await resultsOn("intel", `math/sincos --seed ${seed}`);
  const env = { CL_CONFIG_USE_VECTORIZER: "false" };
  const cured = await resultsOf("math/sincos", { driver: "intel", env });
  assert.deepEqual(cured.filter(({ outcome }) => outcome !== "pass"), []);
});

Deno.test("under Oclgrind, no kernel makes an invalid access or has a race", async () => {
  const COMPLAINT = /Invalid (read|write) of size|data race at|divergence detected/;
  const setting = { driver: "oclgrind", env: { OCLGRIND_DATA_RACES: "1" } };
  const run = (line, more) =>
    clbench([...line.split(" "), "--memory", "1MiB", "--verbose", "--json", "-"], {
      ...setting,
      ...more,
    });
  // The invalid calls of api/errors are bad accesses by design, and Oclgrind's own bug makes some in language/initialisers.
  const { stdout, stderr } = await run(
    ALL_DRIVERS ? "--skip api/errors --skip language/initialisers" : SAMPLE,
  );
  const results = explained(JSON.parse(stdout).results);
  if (ALL_DRIVERS) await expectExactEntries(JSON.parse(stdout), "oclgrind", ["--memory", "1MiB"]);
  assert.equal(stderr.match(COMPLAINT)?.[0], undefined);
  assert.match(results["integer/mad_sat"].message, /^long\/.* gives 0x8000000000000000/);

  const faults = [rewriting("data[i] += 1", "data[i + 1] += 1")];
  assert.match((await run("queue/events", { faults })).stderr, COMPLAINT);
});

for (const driver of ["rusticl", "pocl7", "intel"]) {
  Deno.test(`the quick level on ${driver}`, { ignore }, async () => {
    await wholeRunOn(driver, `--memory ${driver === "rusticl" ? 16 : 128}MiB`);
  });
}

Deno.test("each sequence in which PoCL 7.1 uses freed memory is known", { ignore }, async () => {
  // glibc then overwrites what is freed, so that a use of it crashes at once.
  const env = { MALLOC_PERTURB_: "165", GLIBC_TUNABLES: "glibc.malloc.tcache_count=0" };
  await resultsOn("pocl7", "sequences", env);
  // On a busy host, one run in three does not show this race.
  const results = await resultsOn("pocl7", "sequences/events/released --repeat 16", env);
  const { bugs } = results["sequences/events/released"];
  assert.deepEqual(bugs.map(({ id }) => id), ["pocl-release-of-split-buffer"]);
});

Deno.test("the required errors on Oclgrind", { ignore }, async () => {
  const { stdout } = await clbench(["api/errors", "--json", "-"], { driver: "oclgrind" });
  explained(JSON.parse(stdout).results);
  await expectExactEntries(JSON.parse(stdout), "oclgrind", []);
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
