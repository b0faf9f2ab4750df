import assert from "node:assert/strict";
import { join } from "node:path";
import { assertRefused, clbench, resultsOf } from "../../testing/helpers/cli.ts";
import { faultyWhen } from "../../testing/helpers/drivers.ts";
import { ROOT, scratch } from "../../testing/helpers/files.ts";

const STORED = Deno.readTextFileSync(join(ROOT, "testing/corpus1.sequence.json"));

Deno.test("a campaign finds a fault in the host's calls once, and its corpus and its report go on from there", async () => {
  using folder = scratch();
  const setting = { env: faultyWhen("clEnqueueNDRangeKernel", "waitList", "drop") };
  const [corpus, report] = [folder.file("corpus"), folder.file("report.json")];
  const campaign = (...more) =>
    clbench(["fuzz", "--corpus", corpus, "--jobs", "1", ...more], setting);
  const without = ["images.kernelRead,images.kernelWrite", "svm/kernel"].flatMap((
    each,
  ) => ["--without", each]);
  const first = await campaign("--target", "API", "--duration", "4", ...without, "--json", report);
  assert.equal(first.code, 1, first.stderr);
  const findings = () => JSON.parse(folder.read("report.json")).results[0].subcases.failed;
  const keys = findings().map(({ key }) => key);
  for (const { key, reproducer } of findings()) {
    assert.match(key, /^wrong-value\/buffers\.kernel/);
    assert.match(reproducer, /which fails alone too/);
  }
  const replay = async (own) =>
    (await resultsOf(`fuzz --replay --corpus ${corpus}`, own))[0].outcome;
  assert.deepEqual([await replay(setting), await replay()], ["fail", "pass"]);

  assertRefused(await campaign("--resume", report, "--target", "kernels"), /has the target api/);
  await campaign("--resume", report, "--duration", "5");
  assert.ok(findings().some(({ key }) => keys.includes(key)));
});

Deno.test("a sequence of format 1 replays, however its file was saved", async () => {
  using folder = scratch();
  folder.file("a.sequence.json", STORED);
  folder.file("b.sequence.json", `\ufeff${STORED.replaceAll("\n", "\r\n")}`);
  const line = `fuzz --replay --corpus ${folder.path}`;
  const [sound] = await resultsOf(line);
  assert.deepEqual([sound.outcome, sound.subcases.passed], ["pass", 2]);
  const [faulty] = await resultsOf(line, {
    env: faultyWhen("clEnqueueFillBuffer", "event", "drop"),
  });
  assert.equal(faulty.subcases.failed.length, 2);
});

Deno.test("a damaged sequence is refused before any driver can be blamed for it", async () => {
  const damages = [
    [(s) => s.steps[0].target.origin[0] = 2048, /command 1: its region does not fit/],
    [(s) => s.steps[0].target.memory = 9, /does not have the memory/],
    [(s) => s.steps[0].region.pop(), /not as many as/],
    [(s) => s.steps[0].command = "constructor", /"constructor" is no command/],
    [(s) => s.steps[0].circumstances.push("blocking"), /circumstances do not fit/],
    [(s) => s.memories[0] = "tape", /"tape" is no kind of memory/],
    [(s) => s.steps[0].target = 7, /not a sequence/],
  ];
  for (const [damage, message] of damages) {
    using folder = scratch();
    const entry = JSON.parse(STORED);
    damage(entry.sequence);
    folder.file("a.sequence.json", JSON.stringify(entry));
    assertRefused(await clbench(["fuzz", "--replay", "--corpus", folder.path]), message);
  }
  assertRefused(await clbench(["fuzz", "--target", "host"]), /write kernels or api/);
});
