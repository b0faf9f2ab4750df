import assert from "node:assert/strict";
import { readReport, toJson } from "../../mod.ts";
import { assertRefused, clbench, userSuite } from "../../testing/helpers/cli.ts";
import { nvidia } from "../../testing/helpers/drivers.ts";
import { scratch } from "../../testing/helpers/files.ts";
import { alteredFleet, SAVED } from "../../testing/helpers/reports.ts";

const golden = await readReport(SAVED);
const hostsOf = (findings) => [...new Set(findings.map(({ host }) => host))].sort();

Deno.test("the command line writes limits, and exits 1 on a miss", async () => {
  using folder = scratch();
  const limits = folder.file("limits.csv");
  const run = ["latency/launch", "--memory", "1MiB"];
  assert.equal((await clbench([...run, "--write-limits", limits])).code, 0);
  folder.file("limits.csv", folder.read("limits.csv").replace(/max,[\d.]+/, "max,0.001"));
  const missed = await clbench([...run, "--limits", limits]);
  assert.equal(missed.code, 1);
  assert.match(
    missed.stdout,
    /: latency\/launch round trip is .*, but must be at most 1 ns\n[^]*1 missed limit/,
  );
  assertRefused(
    await clbench([...run, "--limits", limits, "--write-limits", limits]),
    /would overwrite/,
  );

  const files = alteredFleet(golden).map((each, n) => folder.file(`${n}.json`, toJson(each)));
  await clbench(["report", SAVED, "--write-limits", limits]);
  const gated = await clbench([
    "report",
    ...files,
    "--limits",
    limits,
    "--threshold",
    "20",
    "--json",
    "-",
  ]);
  const { misses, outliers } = JSON.parse(gated.stdout);
  assert.deepEqual([gated.code, hostsOf(misses), hostsOf(outliers)], [1, [
    "half-link",
    "old",
    "slow",
  ], ["half-link", "old"]]);
});

/**
 * Runs a measurement that must reach 1 GB/s. Each time that it is set up, it takes the next of `rounds`:
 * "slow" and "fast" declare so few or so many bytes that no clock matters, and "wrong" fails.
 */
async function heldToLimit(rounds, args = [], setting = {}) {
  using folder = userSuite(
    `const log = new URL("pids", import.meta.url);
    export default suite("mine", [measure("copy", {
      setup(t) {
        const earlier = Deno.readTextFileSync(log).split("\\n").length - 1;
        Deno.writeTextFileSync(log, Deno.pid + "\\n", { append: true });
        const round = ${JSON.stringify(rounds)}[earlier];
        if (round === "wrong") t.fail("it went wrong");
        t.warn("round " + earlier);
        const buffer = t.context.createBuffer(4);
        const data = new Uint8Array(4);
        const bytes = round === "slow" ? 1 : 1e15;
        return { bytes, run: () => t.queue.write(buffer, data), verify() {} };
      },
    })]);`,
    "measure",
  );
  folder.file("pids", "");
  const limits = folder.file("limits.csv", "mine/copy,throughput,min,1,GB/s\n");
  const { code, stdout } = await clbench(
    ["mine", "--suite", folder.module, "--limits", limits, "--json", "-", ...args],
    setting,
  );
  const { results: [result], misses } = JSON.parse(stdout);
  const again = result.warnings.filter((warning) => warning.startsWith("measured again"));
  return { code, result, misses, again, pids: folder.read("pids").trim().split("\n") };
}

Deno.test("a figure that meets its limit is measured once", async () => {
  const { code, pids, again } = await heldToLimit(["fast"]);
  assert.deepEqual([code, pids.length, again], [0, 1, []]);
});

Deno.test("a miss that a fresh worker does not repeat is only a warning", async () => {
  const { code, result, misses, again, pids } = await heldToLimit(["slow", "fast"]);
  assert.deepEqual([code, misses, new Set(pids).size], [0, [], 2]);
  assert.match(again[0], /first missed its limits with throughput at [\d.e-]+ GB\/s$/);
  assert.ok(result.warnings.includes("round 0") && result.warnings.includes("round 1"));
});

Deno.test("a miss that recurs stands, and so does a failure of the second measurement", async () => {
  const slow = await heldToLimit(["slow", "slow", "fast"]);
  assert.deepEqual([slow.code, slow.misses.length, slow.pids.length], [1, 1, 2]);
  const { code, result } = await heldToLimit(["slow", "wrong", "wrong", "wrong"]);
  assert.deepEqual([code, result.outcome, result.metrics], [1, "fail", []]);
});

Deno.test("under --repeat, only the run that gives the figure is made again", async () => {
  const { code, result, pids } = await heldToLimit(["fast", "slow", "fast"], ["--repeat", "2"]);
  assert.deepEqual([code, result.repeats, pids.length], [0, { runs: 2, problems: 0 }, 3]);
});

Deno.test("a miss on a throttled device stands at once", async () => {
  using folder = scratch();
  const { code, misses, pids } = await heldToLimit(
    ["slow", "fast"],
    [],
    nvidia(folder.path, "hot"),
  );
  assert.deepEqual([code, misses.length, pids.length], [1, 1, 1]);
});
