import assert from "node:assert/strict";
import { run } from "../../mod.ts";
import { assertRefused, clbench, deno, MAIN, resultsOf } from "../../testing/helpers/cli.ts";
import { scratch } from "../../testing/helpers/files.ts";

const QUEUE = { patterns: ["queue"], memory: "4MiB" };

Deno.test("the public surface is deliberate, and importing it needs no permission", async () => {
  using folder = scratch();
  const script = folder.file(
    "names.ts",
    `console.log(Object.keys(await import("${MAIN}")).join(" "));`,
  );
  const { stdout, stderr } = await deno(["run", "--no-prompt", script]);
  const expected =
    `Buffer BuildError CL CommandBuffer Context ContextResource Device DevicePointer Event FLOATS INTEGERS Image InputError
    Kernel Mapping Memory NoDeviceError OpenCLError Platform Program Queue Resource Sampler
    SharedMemory SubDevice TYPES UserEvent absolute adoptContext adoptDevice anything burn
    check checkApp checkKernel compare exactly expectClose expectThat expectValue expectValues expression fuzz hasFailed
    isUnexpected measure merge missingShards needsExtension needsFeature needsImages
    needsOutOfOrder needsSharedMemory needsType oneOf openContext openContextOfType opencl pageAligned
    parseLimits parseReport platforms readReport registerBenches registerTests rounded row run
    struct suite suites toBenchmarkAction toCsv toHtml toJson toJunit toLimits toMarkdown
    toPrometheus toSummary tune ulps withLimits`;
  assert.deepEqual(stdout.trim().split(" "), expected.split(/\s+/), stderr);
});

Deno.test("run() streams what its report holds, and loads no driver here", async () => {
  const running = run(QUEUE);
  const streamed = await Array.fromAsync(running);
  assert.deepEqual(streamed.map(({ outcome }) => outcome), ["pass", "pass", "pass"]);
  assert.deepEqual((await running).results, streamed);
  assert.doesNotMatch(Deno.readTextFileSync("/proc/self/maps"), /libOpenCL/);
});

Deno.test("a signal, or leaving the loop, leaves the rest not run", async () => {
  const stop = new AbortController();
  const signalled = run({ ...QUEUE, signal: stop.signal });
  const left = run(QUEUE);
  await Promise.all([
    (async () => {
      for await (const _ of signalled) stop.abort();
    })(),
    (async () => {
      for await (const _ of left) break;
    })(),
  ]);
  for (const { results } of [await signalled, await left]) {
    assert.deepEqual([results[0].outcome, results[2].outcome], ["pass", "notrun"]);
  }
});

Deno.test("run() rejects when it cannot begin, awaited or iterated", async () => {
  await assert.rejects(run({ patterns: ["nothing"] }), { name: "InputError" });
  await assert.rejects(Array.fromAsync(run({ device: "9:9" })), { name: "NoDeviceError" });
});

Deno.test("a user's suite runs with its own import map, and its exceptions are told apart", async () => {
  using folder = scratch();
  folder.file(
    "project/deno.json",
    JSON.stringify({ imports: { "@acme/clbench": MAIN, "std": "./std.ts" } }),
  );
  folder.file(
    "project/std.ts",
    `export class AssertionError extends Error { name = "AssertionError"; }`,
  );
  folder.file(
    "project/suites/mine.ts",
    `import { check, measure, suite } from "@acme/clbench";
     import assert from "node:assert/strict";
     import { AssertionError } from "std";
     const work = (more) => ({ setup: () => ({ bytes: 1e6, run() {}, verify() {}, ...more }) });
     export const mine = suite("mine", [
       check("pass", { run: () => console.log("noise") }),
       check("skip", { requires: () => "no such feature", run() {} }),
       check("fail/node", { run: () => assert.equal(1, 2) }),
       check("fail/std", { run() { throw new AssertionError("no"); } }),
       check("fail/false", { run: async () => false }),
       measure("fail/verify", work({ verify: () => false })),
       measure("fail/audit", work({ audit: () => false })),
       measure("pass/figure", work({})),
       measure("error/unverified", work({ verify: undefined })),
       measure("error/amount", work({ bytes: NaN })),
       check("error/thrown", { run() { null.x; } }),
       check("error/opencl", { run: (t) => t.context.build("nonsense") }),
       check("error/stray", { run() { Promise.reject(new Error("stray")); } }),
       check("crash", { run: () => Deno.exit(0) }),
     ]);`,
  );
  const results = await resultsOf("mine --suite project/suites/mine.ts", { cwd: folder.path });
  assert.equal(results.length, 14);
  for (const { id, outcome, message } of results) {
    assert.equal(outcome, id.split("/")[1], `${id}: ${message}`);
  }
  const byId = Object.fromEntries(results.map((result) => [result.id, result]));
  assert.deepEqual(byId["mine/fail/node"].mismatches, [{
    what: "assertion",
    expected: "2",
    actual: "1",
  }]);
  assert.match(byId["mine/error/thrown"].stack, /mine\.ts:\d+/);
  assert.match(byId["mine/crash"].repeat, /--suite project\/suites\/mine\.ts$/);
  assert.equal(byId["mine/pass/figure"].metrics[0].unit, "GB/s");
});

Deno.test("a module that is no suite is refused in one line", async () => {
  using folder = scratch();
  const list = (text) => clbench(["list", "--suite", folder.file("x.ts", text)]);
  assertRefused(await list("export default 1;"), /x\.ts: it exports no suite/);
  assertRefused(await list("export default {{"), /x\.ts: /);
  assertRefused(
    await list(`export { suites as all } from "${MAIN}"; throw new Error("boom");`),
    /x\.ts: boom/,
  );
});

Deno.test("a case's timers and clean-ups end with it", async () => {
  using folder = scratch();
  const suite = folder.file(
    "mine.ts",
    `import { check, suite } from "${MAIN}";
     const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
     let cleaned = false;
     export default suite("mine", [
       check("pass/ticks", { run: (t) => void setInterval(() => t.step(), 50) }),
       check("timeout", { run: () => new Promise(() => {}) }),
       check("pass/throws", { run: () => void setTimeout(() => null.x, 500) }),
       check("pass/innocent", { run: () => sleep(1000) }),
       check("pass/defers", { run: (t) => t.defer(() => sleep(100).then(() => cleaned = true)) }),
       check("pass/cleaned", { run: () => cleaned }),
       check("error", { run: (t) => t.defer(() => sleep(10).then(() => null.x)) }),
     ]);`,
  );
  for (const { id, outcome, message } of await resultsOf(`mine --suite ${suite} --timeout 3`)) {
    assert.equal(outcome, id.split("/")[1], `${id}: ${message}`);
  }
});
