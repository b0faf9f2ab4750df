/** The manual's recipes for Slurm, as they are written there, with the bundle. */
import assert from "node:assert/strict";
import { existsSync, globSync } from "node:fs";
import { dirname } from "node:path";
import { hasFailed, parseReport } from "../../mod.ts";
import { deno, finished, start, until } from "../helpers/cli.ts";
import { planting } from "../helpers/drivers.ts";
import { ROOT, scratch } from "../helpers/files.ts";
import { NODES, startCluster } from "../helpers/slurm.ts";

const manual = Deno.readTextFileSync(`${ROOT}/docs/operators.md`).split("\n## Slurm\n")[1];
const [SHARDS, ACCEPTANCE, CAMPAIGN] = Array.from(
  manual.matchAll(/```sh\n(.*?)```/gs),
  ([, code]) => code,
);

Deno.test("on Slurm", { ignore: !Deno.env.has("CLBENCH_SLURM") }, async (t) => {
  using state = scratch();
  using work = scratch();
  await using cluster = await startCluster(state);
  await deno(["bundle", "--quiet", "--output", work.file("clbench.js"), "mod.ts"], { cwd: ROOT });
  const PATH = `${dirname(Deno.execPath())}:${Deno.env.get("PATH")}`;
  const bash = (code, ...args) =>
    finished(
      start("bash", ["-c", code, "recipe", ...args], {
        cwd: work.path,
        env: { ...cluster.env, PATH },
      }),
    );
  const saved = (name) => parseReport(work.read(name));

  await t.step("a killed shard keeps the merge from being green, until it is resumed", async () => {
    const cases = ["queue", "transfer", "bandwidth", "--memory", "8MiB"];
    const first = bash(SHARDS, ...cases);
    await until(() =>
      existsSync(work.file("shard-2.json")) && work.read("shard-2.json").includes('"pass"')
    );
    await bash(
      "scancel --signal=KILL --full $(squeue --noheader --array --format=%i | grep '_2$')",
    );
    assert.equal((await first).code, 1);
    const broken = saved("report.json").results;
    assert.ok(broken.some(({ outcome }) => outcome === "notrun"));

    const second = await bash(SHARDS, ...cases);
    assert.equal(second.code, 0, second.stderr);
    const whole = saved("report.json");
    assert.deepEqual([hasFailed(whole), whole.results.length, whole.shards.length], [
      false,
      broken.length,
      3,
    ]);
    // What had passed was not run again.
    for (const { id, seconds } of broken.filter(({ outcome }) => outcome === "pass")) {
      assert.equal(whole.results.find((each) => each.id === id).seconds, seconds);
    }
  });

  await t.step(
    "the shards of a campaign find one fault, and the merged report has it once",
    async () => {
      const { CLBENCH_LIBRARY, CLBENCH_FAULTS } = planting([{ at: "kernel", do: "drop" }]);
      const faulty =
        `export CLBENCH_LIBRARY='${CLBENCH_LIBRARY}' CLBENCH_FAULTS='${CLBENCH_FAULTS}'`;
      const { code, stdout, stderr } = await bash(
        `${faulty}\n${CAMPAIGN}`,
        "--duration",
        "1s",
        "--jobs",
        "1",
        "--timeout",
        "120",
      );
      assert.equal(code, 1, stderr);
      // Each node keeps its own result.
      const findings = saved("fuzz.json").results.flatMap(({ subcases }) => subcases.failed);
      const hits = findings.reduce((sum, finding) => sum + finding.hits, 0);
      assert.ok(hits >= 3, `${hits} hits`);
      assert.match(stdout, /^Failures .*: 1 new cause$/m);
      assert.match(
        stdout,
        new RegExp(`^Worst .*wrong-value/any-kernel\\) \\(${hits} hits\\)`, "m"),
      );
      assert.notEqual(globSync(`${work.path}/corpus/*.finding.json`).length, 0);
    },
  );

  await t.step(
    "every node is held to the limits, and one that does not answer fails the fleet",
    async () => {
      const accept = async (limits) => {
        work.file("limits.csv", limits);
        return (await bash(ACCEPTANCE, "latency/launch", "--device", "cpu")).code;
      };
      assert.equal(await accept("device,count,is,1\nlatency/launch,batched,max,100000"), 0);
      assert.deepEqual(saved("fleet.json").devices.map(({ host }) => host.name), NODES);
      assert.equal(await accept("device,count,is,8"), 1);
      assert.deepEqual(saved("fleet.json").misses.map(({ host }) => host), NODES);

      // On node2, Deno dies before it has written anything.
      work.file(
        "bin/deno",
        `#!/bin/sh\n[ "$(hostname)" != node2 ] && exec "${Deno.execPath()}" "$@"`,
      );
      Deno.chmodSync(work.file("bin/deno"), 0o755);
      work.file("limits.csv", "device,count,is,1");
      const { code, stderr } = await bash(
        `PATH=$PWD/bin:$PATH\n${ACCEPTANCE}`,
        "latency/launch",
        "--device",
        "cpu",
      );
      assert.notEqual(code, 0);
      assert.match(stderr, /node2/);
    },
  );
});
