import assert from "node:assert/strict";
import { readReport, toJson } from "../../mod.ts";
import { assertRefused, clbench } from "../../testing/helpers/cli.ts";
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
