// The workloads here sleep, so that what is planted is far beyond any noise.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { assertRefused, clbench, script, userSuite } from "../../testing/helpers/cli.ts";
import { planting } from "../../testing/helpers/drivers.ts";
import { ROOT, scratch } from "../../testing/helpers/files.ts";

const SUITE = `
  const isOld = Deno.env.get("OLD") === "it is";
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const work = (name, ms) => ({ name, calls: 1, run: () => sleep(ms), verify() {} });
  const note = (text) => Deno.writeTextFileSync(Deno.env.get("LOG"), text + "\\n", { append: true });
  export default suite("mine", [
    measure("speed", { setup(t) {
      const amount = t.calibrate({ least: 1, most: 8, seconds: 1 }, (n) => {
        if (isOld) throw new Error("the baseline must be given the same amount");
      });
      note([isOld, Deno.pid, amount].join());
      return { workloads: [work("slower <b>", isOld ? 2 : 20), work("faster", isOld ? 20 : 2)] };
    } }),
    measure("oldIsWrong", { setup: () => ({ ...work("x", 1), verify: () => !isOld }) }),
    measure("crashesLater", { setup() {
      const isFirst = !Deno.readTextFileSync(Deno.env.get("LOG")).includes("seen");
      note("seen");
      return { ...work("x", 1), run: () => isFirst || isOld ? sleep(1) : Deno.kill(Deno.pid, "SIGABRT") };
    } }),
  ]);`;

Deno.test("a user's suite is measured in pairs, and a slowdown shows in every format", async () => {
  using mine = userSuite(SUITE, "measure");
  const formats = [
    "json",
    "junit",
    "csv",
    "markdown",
    "html",
    "prometheus",
    "benchmark-action",
    "summary",
  ];
  const { code, stdout } = await clbench([
    ...["mine", "--suite", mine.module, "--against", "OLD='it is'"],
    ...formats.flatMap((format) => [`--${format}`, mine.file(format)]),
  ], { env: { LOG: mine.file("log", "") } });
  assert.equal(code, 1);
  assert.match(stdout, /^Failed: 2 pass, 1 crash; 1 slowdown$/m);

  const { devices: [{ baseline }], results: [speed, oldIsWrong, crashes] } = JSON.parse(
    mine.read("json"),
  );
  assert.deepEqual([baseline.env, baseline.threshold], [{ OLD: "it is" }, 0.05]);
  const [slower, faster] = speed.metrics.map(({ against }) => against);
  assert.deepEqual([slower.verdict, faster.verdict], ["slower", "not slower"]);
  assert.ok(slower.low <= slower.value && slower.value <= slower.high && faster.low > 1);
  assert.match(
    oldIsWrong.warnings[0],
    /^not compared with the baseline: there the outcome is fail/,
  );
  assert.deepEqual([oldIsWrong.metrics[0].against, crashes.outcome, crashes.metrics], [
    undefined,
    "crash",
    [],
  ]);

  const setUps = mine.read("log").match(/^true,.*/gm).map((line) => line.split(","));
  assert.ok(new Set(setUps.map(([, pid]) => pid)).size >= 3, "each round has its own worker");
  assert.ok(setUps.every(([, , amount]) => amount === "8"));

  const ratio = new RegExp(`${slower.value.toFixed(3)}×`);
  for (const format of ["junit", "markdown", "html", "benchmark-action"]) {
    assert.match(mine.read(format), ratio, format);
    assert.doesNotMatch(mine.read(format).replace(/^```.*?^```$/ms, ""), /slower <b>/, format);
  }
  assert.match(mine.read("junit"), /<failure[^>]*is slower than the baseline/);
  assert.match(mine.read("csv"), /ratio_verdict\r\n.*,slower\r\n/);
  assert.match(mine.read("prometheus"), /^clbench_speed_ratio\{.*part="low"\} 0\.\d+$/m);
  assert.match(
    mine.read("summary"),
    /2 figures compared, with a threshold of 5.0%: 1 slower, 1 not slower/,
  );
  assert.match(
    mine.read("summary"),
    /the slowest is mine\/speed slower <b>, at 0\.\d+× .*\n +not compared: mine\/oldIsWrong$/m,
  );
  assert.doesNotMatch(mine.read("summary"), /it is/);
  assert.equal((await clbench(["report", mine.file("json")])).code, 1);
});

Deno.test("a comparison that is interrupted fails as saved, and a resumed run makes it", async () => {
  using mine = userSuite(
    `export default suite("mine", [measure("speed", { setup() {
       if (Deno.env.get("OLD") === "interrupts") Deno.kill(Deno.ppid, "SIGINT");
       const run = () => new Promise((resolve) => setTimeout(resolve, Deno.env.has("OLD") ? 20 : 2));
       return { calls: 1, run, verify() {} };
     } })]);`,
    "measure",
  );
  const [given, json] = [["mine", "--suite", mine.module], mine.file("json")];
  assert.equal(
    (await clbench([...given, "--against", "OLD=interrupts", "--json", json])).code,
    130,
  );
  const saved = await clbench(["report", json]);
  assert.equal(saved.code, 1);
  assert.match(saved.stdout, /the comparison with the baseline was cut short/);
  assertRefused(await clbench([...given, "--resume", json]), /cannot resume without --against/);
  const resumed = await clbench([...given, "--resume", json, "--against", "OLD=1"]);
  assert.equal(resumed.code, 0);
  assert.match(resumed.stdout, /1 figure compared/);
});

Deno.test("a replay of a corpus is measured in pairs, from a script", async () => {
  using folder = scratch();
  cpSync(join(ROOT, "testing/launches1"), folder.path, { recursive: true });
  const { stdout, stderr } = await script(
    `const report = await checkApp({ replay: true, corpus: "${folder.path}", against: { CLBENCH_FAULTS: "" } });
     console.log(hasFailed(report), report.results[0].metrics[0].against.verdict);`,
    { env: planting([{ at: "kernel", do: "delay", value: 30_000 }]) },
  );
  assert.equal(stdout, "true slower\n", stderr);
});

Deno.test("a baseline without the device is refused, and comparing nothing fails", async () => {
  const absent = await clbench(["latency/launch", "--against", "OCL_ICD_VENDORS=/nowhere"]);
  assert.equal(absent.code, 3);
  assert.match(absent.stderr, /the environment of --against has no device like/);
  const empty = await clbench(["queue/events", "--against", "A=1"]);
  assert.equal(empty.code, 1);
  assert.match(empty.stdout, /no figure was compared with the baseline/);
  assertRefused(await clbench(["app", "--against", "A=1", "--", "true"]), /needs --replay/);
});
