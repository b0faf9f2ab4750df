import assert from "node:assert/strict";
import { deno, MAIN } from "../../testing/helpers/cli.ts";
import { scratch } from "../../testing/helpers/files.ts";

async function under(command, body, setting, ...flags) {
  using folder = scratch();
  const imports =
    `import { check, measure, registerBenches, registerTests, suite, suites } from "${MAIN}";`;
  return await deno(
    [command, "-A", "--no-check", ...flags, folder.file("x.ts", imports + body)],
    setting,
  );
}

const ONE_DMA =
  `await registerBenches({ name: "dma", cases: suites.dma.cases.slice(0, 1) }, { memory: "1MiB" });`;

Deno.test("deno test: a built-in suite's crash fails one test; a user's suite needs no module", async () => {
  const { stdout } = await under(
    "test",
    `registerTests(suites.queue, { memory: "4MiB" });
     registerTests(suite("mine", [
       check("good", { run: (t) => t.device.info("available") }),
       check("bad", { run: (t) => t.fail("wrong", [{ what: "x", expected: "1", actual: "2" }]) }),
       check("absent", { requires: () => "no such thing", run() {} }),
     ]));`,
    { faults: [{ at: "finish", do: "crash", times: 1 }] },
  );
  assert.match(stdout, /queue\/finish \.\.\. FAILED[^]*skip: no such thing \.\.\. ignored/);
  assert.match(stdout, /expected: 1\n\s*actual: +2/);
  assert.match(stdout, /mine\/good \.\.\. ok/);
});

Deno.test("deno bench: names carry the bytes, and cases are grouped", async () => {
  const { stdout, stderr } = await under("bench", ONE_DMA, {}, "--json");
  assert.ok(stdout, stderr);
  const [dma] = JSON.parse(stdout).benches;
  assert.match(dma.name, /^dma\/sequence\/queues=1\/events=false \([\d.]+ [KM]iB\)$/);
  assert.equal(dma.group, "dma/sequence");
});

Deno.test("deno bench: only the run is timed", async () => {
  const { stdout, stderr } = await under(
    "run",
    `const says = (word) => () => console.log(word);
     let bench;
     Deno.bench = (definition) => bench = definition;
     await registerBenches(suite("mine", [measure("one", {
       setup: () => ({ calls: 1, reset: says("reset"), run: says("run"), verify: says("verify") }),
     })]));
     await bench.fn({ start: says("start"), end: says("end") });`,
  );
  assert.equal(stdout, "reset\nstart\nrun\nend\nverify\n", stderr);
});

Deno.test("deno bench: a dropped kernel fails, and no device says why", async () => {
  const dropped = await under("bench", ONE_DMA, {
    faults: [{ at: "kernel", match: "advance", do: "drop", skip: 200 }],
  });
  assert.match(dropped.stdout, /the pipeline's output: .* wrong/);
  const absent = await under("bench", ONE_DMA, { env: { CLBENCH_LIBRARY: "libabsent.so" } });
  assert.match(absent.stdout + absent.stderr, /cannot load libabsent\.so[^]*clbench doctor/);
  assert.deepEqual([dropped.code, absent.code], [1, 1]);
});

Deno.test("deno test: a suite's tests share a worker, and a filter leaves nothing hanging", async () => {
  const body =
    `export const mine = suite("mine", [check("n", { axes: { n: [1, 2, 3] }, run: (t) => t.skip("pid " + Deno.pid) })]);
    registerTests(mine, { module: import.meta.url });`;
  const { stdout } = await under("test", body);
  assert.equal(new Set(stdout.match(/pid \d+/g)).size, 1, stdout);
  assert.equal((await under("test", body, {}, "--filter", "n=1")).code, 0);
});
