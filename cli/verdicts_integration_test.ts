/** A verdict on its way through saving, resuming, reporting and running again. */
import assert from "node:assert/strict";
import { parseReport, toJson } from "../mod.ts";
import {
  assertRefused,
  clbench,
  finished,
  MAIN,
  resultsOf,
  shell,
  start,
  until,
  userSuite,
} from "../testing/helpers/cli.ts";
import { scratch } from "../testing/helpers/files.ts";
import { report, result } from "../testing/helpers/reports.ts";

const SUITE = `
  const each = (bodies) => ({
    *subcases() { for (const [key, run] of Object.entries(bodies)) yield { key, run }; },
  });
  export default suite("s", [
    check("first", each({ a() {}, b() {}, c: (t) => t.fail("wrong") })),
    check("second", each({ x() {} })),
    check("worst", each({ crash: () => process.abort(), wrong: (t) => t.fail("described") })),
    check("picky", { run: (t) => !t.device.info("name").startsWith("basic") }),
    check("lacking", { run: (t) => t.skip("lacking") }),
  ]);`;
const TWO_DEVICES = { env: { POCL_DEVICES: "pthread basic" } };
const outcomesIn = (text) => parseReport(text).results.map(({ outcome }) => outcome);

Deno.test("report keeps the problems of a run, in every format", async () => {
  using folder = scratch();
  const cut = { ...report([result("burn/memory")]), problems: ["the burn was cut short"] };
  const files = [folder.file("cut.json", toJson(cut))];
  for (const more of [[], [folder.file("good.json", toJson(report([result("a/b")], "other")))]]) {
    const { code, stdout } = await clbench(["report", ...files, ...more, "--prometheus", "-"]);
    assert.equal(code, 1);
    assert.match(stdout, /^clbench_success(\{.*\})? 0$/m);
  }
});

Deno.test("without a device, the metrics of an earlier run do not stay green", async () => {
  using folder = scratch();
  const file = folder.file("clbench.prom", "clbench_success 1\n");
  const env = { OCL_ICD_VENDORS: folder.path };
  assert.notEqual((await clbench(["queue", "--prometheus", file], { env })).code, 0);
  assert.match(folder.read("clbench.prom"), /^clbench_success 0$/m);
});

Deno.test("a run that is killed and resumed keeps its limits", async () => {
  using folder = scratch();
  const limits = folder.file("limits.csv", "device,count,min,99");
  const saved = folder.file("run.json");
  const faults = [{ at: "kernel", do: "hang", text: folder.file("pid", "") }];
  const line = ["run", "-A", MAIN, "queue/events", "--limits", limits, "--json", saved];
  const child = start(Deno.execPath(), line, { faults });
  await until(() => folder.read("pid"));
  child.kill("SIGKILL");
  await finished(child);
  assert.equal((await clbench(["--resume", saved])).code, 1);
  const { misses, results } = parseReport(folder.read("run.json"));
  assert.deepEqual([misses.map(({ figure }) => figure), results[0].outcome], [["count"], "pass"]);
});

Deno.test("a Pass line accepts no skip, and other skips draw a warning", async () => {
  using mine = userSuite(SUITE);
  const run = (cases, lines) =>
    clbench([...cases, "--suite", mine.module, "--expect", mine.file("expected.csv", lines)]);
  assert.equal((await run(["s/second", "s/lacking"], "s/lacking,Pass")).code, 1);
  const unlisted = await run(["s/second", "s/lacking"], "s/first,Fail");
  assert.match(unlisted.stderr, /do not list the skip of 1 case: s\/lacking/);
  assert.equal((await run(["s/second", "s/lacking"], "s/lacking,Skip")).stderr, "");
  assert.match(
    (await clbench(["s/lacking", "--suite", mine.module])).stderr,
    /every case was skip/,
  );
});

Deno.test("a subcase's line can be stale or stray, and --write-expect removes a stale one", async () => {
  using mine = userSuite(SUITE);
  const file = mine.file("expected.csv", "s/first/a,Fail\ns/first/c,Fail\ns/first/z,Fail\n");
  const line = ["s/first", "--suite", mine.module, "--expect", file];
  const { code, stdout, stderr } = await clbench([...line, "--write-expect", file]);
  assert.equal(code, 1);
  assert.match(stdout, /unexpected pass/);
  assert.match(stderr, /expected\.csv:3: this run has no subcase "s\/first\/z"/);
  assert.equal(mine.read("expected.csv"), "s/first/c,Fail\ns/first/z,Fail\n");
  assert.equal((await clbench(line)).code, 0);
});

Deno.test("each --subcase counts, and what they leave out is not recorded as a skip", async () => {
  using mine = userSuite(SUITE);
  const [saved, expected] = [mine.file("run.json"), mine.file("expected.csv")];
  const suite = ["--suite", mine.module];
  const only = ["--subcase", "a", "--subcase", "c"];
  const outputs = ["--json", saved, "--write-expect", expected];
  await clbench(["s/first", "s/second", ...suite, ...only, ...outputs]);
  const { passed, omitted, failed } = parseReport(mine.read("run.json")).results[0].subcases;
  assert.deepEqual([passed, omitted, failed.length], [1, 1, 1]);
  assert.match(mine.read("expected.csv"), /^#.*\ns\/first\/c,Fail\n$/);
  await clbench(["--resume", saved, ...suite]);
  assert.deepEqual(outcomesIn(mine.read("run.json")), ["fail", "pass"]);
});

Deno.test("--only-failed and the repeat command find the device that failed", async () => {
  using mine = userSuite(SUITE);
  const saved = mine.file("run.json");
  const suite = `--suite ${mine.module}`;
  await clbench(`s/picky ${suite} --device all --json ${saved}`.split(" "), TWO_DEVICES);
  const failed = parseReport(mine.read("run.json")).results.find((each) => each.outcome === "fail");
  const again = await resultsOf(`--only-failed ${saved} ${suite}`, TWO_DEVICES);
  assert.deepEqual(again.map(({ device, outcome }) => [device, outcome]), [[
    failed.device,
    "fail",
  ]]);
  const elsewhere = await shell(failed.repeat, { driver: "rusticl" });
  assert.deepEqual([elsewhere.code, /basic/.test(elsewhere.stdout)], [1, true], elsewhere.stderr);
  assertRefused(
    await clbench(["--only-failed", saved, "--suite", mine.module], { driver: "rusticl" }),
    /failed on basic.* which is not here/,
  );
});

Deno.test("the repeat command names the subcase that the message describes", async () => {
  using mine = userSuite(SUITE);
  const [{ message, repeat }] = await resultsOf(`s/worst --suite ${mine.module}`);
  assert.match(message, /^wrong: described/);
  assert.match(repeat, /--subcase wrong$/);
});

Deno.test("a wrapper that is missing is bad input, and one that fails fails the run", async () => {
  using folder = scratch();
  const missing = await clbench(["queue/events", "--wrap", "nosuchtool"]);
  assert.equal(missing.code, 2);
  assert.match(missing.stderr, /^clbench: --wrap nosuchtool did not start a worker/m);
  const wrap = `sh ${folder.file("checker.sh", '"$@"; exit 3')}`;
  const { code, stdout } = await clbench(["queue/events", "--wrap", wrap, "--json", "-"]);
  assert.deepEqual([code, outcomesIn(stdout)], [1, ["pass"]]);
  assert.match(parseReport(stdout).problems[0], /exited with status 3/);
});
