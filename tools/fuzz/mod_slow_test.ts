import assert from "node:assert/strict";
import { existsSync, globSync } from "node:fs";
import { problemsIn } from "../../base/result.ts";
import { toJson } from "../../report/stored/json.ts";
import { runCases } from "../../runner/runs/run_cases.ts";
import { knownBugsOf } from "../../suites/known/mod.ts";
import { assertRefused, clbench, finished, MAIN, start } from "../../testing/helpers/cli.ts";
import { ALL_DRIVERS, DRIVERS, planting, rewriting } from "../../testing/helpers/drivers.ts";
import { ROOT, scratch } from "../../testing/helpers/files.ts";
import { SAVED } from "../../testing/helpers/reports.ts";
import { fuzzJob } from "./mod.ts";

/** Oclgrind builds quickest. */
const driver = "oclgrind";
const TWO_FAULTS = [rewriting("popcount(", "clz("), rewriting("atomic_xor(", "atomic_add(")];

const findingsIn = (result) => problemsIn(result).filter(({ hits }) => hits);
const kernelsIn = (result) => result.subcases?.passed ?? 0;

/** Fuzzes until the saved result is `enough`, and then interrupts the campaign. Returns its last result. */
async function fuzzUntil(enough, report, args, setting) {
  const saved = () =>
    existsSync(report) ? JSON.parse(Deno.readTextFileSync(report)).results[0] : {};
  const child = start(Deno.execPath(), ["run", "-A", MAIN, "fuzz", ...args, "--json", report], {
    driver,
    ...setting,
  });
  const timer = setInterval(() => {
    if (!enough(saved())) return;
    clearInterval(timer);
    child.kill("SIGINT");
  }, 100);
  const { stderr } = await finished(child);
  clearInterval(timer);
  assert.ok(enough(saved()), stderr);
  return saved();
}

Deno.test("two faults give two findings, which are resumed, replayed and merged", async (t) => {
  using folder = scratch();
  const corpus = folder.file("corpus");
  const report = folder.file("report.json");
  const faulty = { driver, faults: TWO_FAULTS };
  const hasBoth = (result) => findingsIn(result).length >= 2 && kernelsIn(result) >= 100;
  const first = await fuzzUntil(hasBoth, report, ["--corpus", corpus, "--jobs", "1"], faulty);
  const keys = findingsIn(first).map(({ key }) => key).sort();

  await t.step("each is reduced, and says what it needs", () => {
    assert.deepEqual(keys, ["wrong-value/atomic", "wrong-value/bit-count"]);
    for (const { message } of findingsIn(first)) {
      assert.ok(message.split("\n").length <= 8, message);
    }
    assert.ok(problemsIn(first).some(({ outcome }) => outcome === "notrun"));
    // A finding that a smaller one has replaced keeps its files.
    const reduced = (end) =>
      globSync(`${corpus}/*.${end}`).filter((path) => !path.includes("unreduced"));
    const entries = reduced("finding.json");
    const stored = entries.map((path) => JSON.parse(Deno.readTextFileSync(path)).signature);
    assert.ok(keys.every((key) => stored.includes(key)), `${stored}`);
    for (const signature of stored) assert.match(signature, /^wrong-value\/.*(atomic|bit-count)/);
    for (const end of ["c", "cl"]) {
      assert.equal(reduced(end).length, entries.length);
    }
  });

  await t.step("a resumed campaign goes on where it was, and counts further hits", async () => {
    const hitsIn = (result) => findingsIn(result).reduce((sum, { hits }) => sum + hits, 0);
    const enough = (result) => hitsIn(result) > hitsIn(first) && result.cursor > first.cursor;
    const second = await fuzzUntil(enough, report, ["--resume", report], faulty);
    assert.deepEqual(findingsIn(second).map(({ key }) => key).sort(), keys);
    assert.ok(kernelsIn(second) > kernelsIn(first));
  });

  await t.step("the corpus fails on the faulty driver alone", async () => {
    const replay = (setting) =>
      clbench(["fuzz", "--replay", "--corpus", corpus, "--json", "-"], setting);
    const { length } = globSync(`${corpus}/*.finding.json`);
    const [{ subcases }] = JSON.parse((await replay(faulty)).stdout).results;
    assert.equal(subcases.failed.length, length);
    const sound = await replay({ driver: "pocl" });
    assert.deepEqual([sound.code, kernelsIn(JSON.parse(sound.stdout).results[0])], [0, length]);
  });
});

Deno.test("shards run different kernels, and their findings merge by signature", async () => {
  using folder = scratch();
  const faults = [{ at: "kernel", do: "drop" }];
  const files = [1, 2].map((n) => folder.file(`${n}.json`));
  const shards = [];
  for (const [n, file] of files.entries()) {
    const enough = (result) => findingsIn(result).length > 0;
    shards.push(
      await fuzzUntil(enough, file, ["--shard", `${n + 1}/2`, "--jobs", "1"], { faults }),
    );
  }
  assert.deepEqual(shards.map(({ cursor }) => cursor % 32), [0, 16]);
  assert.match(shards[1].repeat, / fuzz --duration 600 --shard 2\/2 --jobs 1 --device /);
  const { code, stdout } = await clbench(["report", ...files, "--json", "-"]);
  const [merged, ...others] = JSON.parse(stdout).results;
  const hits = shards.flatMap(findingsIn).reduce((sum, each) => sum + each.hits, 0);
  assert.deepEqual([code, others], [1, []]);
  assert.deepEqual(findingsIn(merged).map((each) => [each.key, each.hits]), [[
    "wrong-value/any-kernel",
    hits,
  ]]);
});

Deno.test("a compiler's crash is a finding, told apart by its own words", async () => {
  using folder = scratch();
  const faults = [{ at: "source", do: "crash", match: "goto", text: "Assertion 'edge' failed" }];
  const result = await fuzzUntil((each) => findingsIn(each).length > 0, folder.file("r.json"), [
    "--jobs",
    "1",
  ], { faults });
  const [{ key, outcome, message }, ...others] = findingsIn(result);
  assert.deepEqual([outcome, others], ["crash", []]);
  assert.match(key, /^crash-message-\w+\/jump$/);
  assert.match(message, /goto after/);
});

Deno.test("a fault that only a large kernel meets is found, and reduced to 30 lines", async () => {
  using folder = scratch();
  const faults = [rewriting("for (uint i = 0; i <", "for (uint i = 1; i <")];
  const hasFinding = (result) => findingsIn(result).length > 0;
  const result = await fuzzUntil(hasFinding, folder.file("r.json"), ["--jobs", "1"], { faults });
  const [{ key, message }] = findingsIn(result);
  assert.match(key, /^wrong-value\/array/);
  assert.match(message, /long_array/);
  assert.ok(message.split("\n").length <= 30, message);
});

Deno.test("a campaign that finds nothing passes, gives its rate, and can be extended", async () => {
  using folder = scratch();
  const report = folder.file("r.json");
  const saved = () => JSON.parse(folder.read("r.json")).results[0];
  const fuzz = (...args) => clbench(["fuzz", ...args], { driver });
  const options = ["--duration", "1s", "--without", "Barriers, goto", "--shard", "2/3"];
  const { code, stdout } = await fuzz(...options, "--json", report);
  assert.equal(code, 0);
  assert.match(stdout, /\d+ kernels? in \d+ s, [\d.]+ a second/);

  const first = saved();
  assert.match((await fuzz("--resume", report)).stderr, /had already ended, so nothing is run/);
  assertRefused(await fuzz("--resume", report, "--shard", "1/3"), /has shard 2\/3, not 1\/3/);
  assert.deepEqual(saved(), first);

  // As if a reduction had gone on for a minute beyond the duration.
  const late = { ...JSON.parse(folder.read("r.json")), results: [{ ...first, seconds: 60 }] };
  folder.file("r.json", JSON.stringify(late));
  assert.equal((await fuzz("--resume", report, "--duration", "4s")).code, 0);
  assert.ok(saved().cursor > first.cursor && kernelsIn(saved()) > kernelsIn(first));
  assert.match(saved().repeat, /--duration 4 --without barriers --without goto --shard 2\/3/);
});

Deno.test("a failure is saved before it is reduced, and a resumed campaign reduces it", async () => {
  using folder = scratch();
  const corpus = folder.file("corpus");
  const faults = [{ at: "kernel", do: "drop" }];
  const stop = new AbortController();
  const job = await fuzzJob({ corpus, jobs: 1, signal: stop.signal });
  let whenKilled;
  const env = { ...DRIVERS[driver], ...planting(faults) };
  const installation = { entry: `file://${MAIN}`, suites: [], knownBugsOf };
  const interrupted = await runCases(installation, { ...job, env }, {
    onChange(report) {
      if (whenKilled || !(report.results[0].cursor > 0)) return;
      whenKilled = JSON.parse(toJson(report));
      // The first reduction has begun by then.
      setTimeout(() => stop.abort());
    },
  });
  const failuresIn = ({ results }) => problemsIn(results[0]).filter(({ key }) => key);
  const failures = failuresIn(whenKilled);
  assert.ok(failures.length > 1);
  for (const { message } of failures) assert.match(message, /kernel void generated/);
  assert.deepEqual(failuresIn(interrupted), failures);
  assert.equal(globSync(`${corpus}/*unreduced*.finding.json`).length, failures.length);

  // Without any time left, it only works through the saved failures.
  whenKilled.results[0].seconds = 600;
  const resume = async (...args) => {
    const saved = folder.file("r.json", JSON.stringify(whenKilled));
    const { code } = await clbench(["fuzz", "--resume", saved, ...args], { driver, faults });
    assert.equal(code, 1);
    return failuresIn(JSON.parse(folder.read("r.json")));
  };
  assert.deepEqual(
    (await resume("--corpus", corpus, "--jobs", "1")).map(({ key, hits }) => [key, hits]),
    [
      ["wrong-value/any-kernel", failures.length],
    ],
  );
  assert.deepEqual(globSync(`${corpus}/*unreduced*`), []);

  const withOtherKernels = await resume("--without", "loops,vectors,long", "--jobs", "1");
  assert.equal(withOtherKernels.reduce((sum, { hits = 1 }) => sum + hits, 0), failures.length);
});

Deno.test("a crash and a wrong value in one construct are two findings", async () => {
  using folder = scratch();
  const report = folder.file("r.json");
  const faults = [
    { at: "source", do: "crash", match: "atomic_add(" },
    rewriting("atomic_xor(", "atomic_or("),
  ];
  const hasBoth = (result) => new Set(findingsIn(result).map(({ impact }) => impact)).size > 1;
  const result = await fuzzUntil(hasBoth, report, ["--jobs", "1"], { faults });
  assert.deepEqual(findingsIn(result).map(({ key }) => key).sort(), [
    "crash-SIGABRT/atomic",
    "wrong-value/atomic",
  ]);
});

Deno.test("a wrong value that only part of a crashing kernel gives is a finding too", async () => {
  // Every whole kernel has this variable.
  const faults = [{ at: "source", do: "crash", match: "v0" }, { at: "kernel", do: "drop" }];
  using folder = scratch();
  const hasWrongValue = (result) => result.impact === "wrong-result";
  const result = await fuzzUntil(hasWrongValue, folder.file("r.json"), ["--jobs", "1"], {
    driver,
    faults,
  });
  const wrong = problemsIn(result).filter(({ outcome }) => outcome === "fail");
  // It may have been reduced by now.
  assert.match(wrong.map(({ key }) => key).join(), /^(kernel=0\/part|wrong-value\/any-kernel)$/);
});

// Oclgrind takes the lanes of a swizzle of sixteen for unset, and a pixel that is read outside its image too.
for (
  const [check, args] of [["DATA_RACES", []], ["UNINITIALIZED", ["--without", "swizzles,images"]]]
) {
  Deno.test(`generated kernels are clean under OCLGRIND_${check}`, async () => {
    using folder = scratch();
    const env = { [`OCLGRIND_${check}`]: "1", OCLGRIND_LOG: folder.file("log", "") };
    const enough = (result) => kernelsIn(result) >= (ALL_DRIVERS ? 2000 : 48);
    const result = await fuzzUntil(enough, folder.file("r.json"), [...args, "--jobs", "1"], {
      env,
    });
    assert.deepEqual([findingsIn(result), folder.read("log")], [[], ""]);
  });
}

Deno.test("a corpus of format 1 replays, however it was saved", async () => {
  const text = Deno.readTextFileSync(`${ROOT}/testing/corpus1.finding.json`);
  using folder = scratch();
  // Both names give one key.
  folder.file("from_windows.finding.json", text);
  folder.file("from windows.finding.json", `\ufeff${text.replaceAll("\n", "\r\n")}`);
  const { code, stdout } = await clbench([
    "fuzz",
    "--replay",
    "--corpus",
    folder.path,
    "--json",
    "-",
  ], { driver: "rusticl" });
  assert.deepEqual([code, kernelsIn(JSON.parse(stdout).results[0])], [0, 2]);
});

Deno.test("a replayed kernel that crashes is shown", async () => {
  const { stdout } = await clbench([
    "fuzz",
    "--replay",
    "--corpus",
    `${ROOT}/testing`,
    "--json",
    "-",
  ], {
    driver,
    faults: [{ at: "source", do: "crash" }],
  });
  assert.match(JSON.parse(stdout).results[0].failure.kernel, /kernel void generated/);
});

Deno.test("bad input is refused with its cause", async () => {
  using folder = scratch();
  const fuzz = (...args) => clbench(["fuzz", ...args]);
  const replay = (
    text,
  ) => (folder.file("a.finding.json", text), fuzz("--replay", "--corpus", folder.path));
  assertRefused(await fuzz("--without", "gotos"), /no feature "gotos".*goto/);
  const run = folder.file("run.json", Deno.readTextFileSync(SAVED));
  assertRefused(await fuzz("--resume", run), /is not the report of a campaign/);
  assertRefused(await fuzz("--replay"), /needs --corpus/);
  assertRefused(await fuzz("--replay", "--corpus", folder.file("nowhere")), /no such file/);
  assertRefused(await fuzz("--replay", "--corpus", folder.path), /has no findings/);
  assertRefused(await replay('{"corpusFormat": 1, "spec'), /truncated/);
  assertRefused(await replay('{"corpusFormat": 3}'), /format 3 is newer/);
  assertRefused(await replay('{"corpusFormat": 1, "signature": "a"}'), /not a finding/);
});
