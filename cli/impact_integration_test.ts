import assert from "node:assert/strict";
import { CL } from "../mod.ts";
import { clbench, resultsOf, userSuite } from "../testing/helpers/cli.ts";
import { claiming, rewriting } from "../testing/helpers/drivers.ts";
import { scratch } from "../testing/helpers/files.ts";

Deno.test("a planted fault's impact follows from what it does", async () => {
  const FABS = "math/fabs/float/width=1";
  const absolute = (code) => rewriting("float r = fabs(a)", `float r = ${code}`);
  const cases = [
    [FABS, absolute("a"), "wrong-result"],
    [FABS, absolute("a == 0 ? -0.0f : fabs(a)"), "edge-case", "sign-of-zero"],
    [FABS, absolute("isnan(a) ? 1 : fabs(a)"), "edge-case", "nan"],
    [FABS, absolute("fabs(a) > 1e35f ? 1 : fabs(a)"), "edge-case", "extreme-input"],
    [FABS, absolute("nonsense"), "program-fails"],
    [FABS, { at: "kernel", do: "crash" }, "program-fails"],
    [
      "math/sqrt/float/width=1",
      rewriting(
        "float r = sqrt(a)",
        "float r = a > 1 && a < 3 ? as_float(as_int(sqrt(a)) + 4) : sqrt(a)",
      ),
      "edge-case",
      "small-error",
    ],
    [
      "api/minimums/printfBufferSize",
      claiming(CL.DEVICE_PRINTF_BUFFER_SIZE, 1),
      "edge-case",
      "query",
    ],
    ["api/errors/buffers/clCreateBuffer/empty", { at: "buffer", do: "crash" }, "invalid-call"],
  ];
  for (const [id, fault, impact, edgeCase] of cases) {
    const [result] = await resultsOf(id, { faults: [fault] });
    const [subcase] = result.subcases.failed;
    assert.deepEqual([result.impact, subcase?.impact, subcase?.failure.edgeCase], [
      impact,
      impact,
      edgeCase,
    ], result.message);
  }
});

Deno.test("--fail-on lets a user's lesser failures pass, but never an error", async () => {
  using mine = userSuite(
    `export default suite("mine", [
       check("wrong", { run: (t) => expectClose(t, "x", [1], [2], { absolute: 0.1 }) }),
       check("near", { run: (t) => expectClose(t, "x", [1], [1.15], { absolute: 0.1 }) }),
       check("crash", { run: () => Deno.exit(0) }),
       check("error", { run: () => null.x }),
     ]);`,
    "expectClose",
  );
  const saved = mine.file("report.json");
  const run = async (...args) =>
    (await clbench([...args, "--suite", mine.module, "--json", saved])).code;
  assert.equal(await run("mine/error", "--fail-on", "wrong-result"), 1);
  assert.equal(await run("mine/wrong", "--fail-on", "wrong-result"), 1);
  assert.equal(await run("mine/near", "mine/crash", "--fail-on", "Wrong-Result"), 0);
  assert.deepEqual(JSON.parse(mine.read("report.json")).results.map(({ impact }) => impact), [
    "edge-case",
    "program-fails",
  ]);
  const statuses = { "wrong-result": 0, "program-fails": 1, "invalid-call": 1 };
  for (const [impact, status] of Object.entries(statuses)) {
    assert.equal((await clbench(["report", saved, "--fail-on", impact])).code, status, impact);
  }
});

Deno.test("a directed or generated kernel that crashes or does not build is kept with its failure", async () => {
  const kernelOf = async (id, at, more) =>
    (await resultsOf(id, { faults: [{ at, do: "crash", ...more }] }))[0].subcases.failed[0].failure
      .kernel;
  assert.match(await kernelOf("compiler/directed/negatedMaximum", "source"), /\? -b : a, b\);/);
  assert.match(
    await kernelOf("compiler/directed/negatedMaximum", "kernel"),
    /\? -b : a, b\);[^]*in = \{-30, -19, /,
  );
  assert.match(
    await kernelOf("compiler/generated/part=1 --subcase kernel=0", "source", {
      match: "void generated",
    }),
    /work-items in groups of [^]*void generated\(/,
  );
  const [{ failure }] = await resultsOf("compiler/directed/negatedMaximum", {
    faults: [rewriting("? -b : a", "? -b : nonsense")],
  });
  assert.equal(failure.example, "use of undeclared identifier 'nonsense'");
  assert.match(failure.kernel, /\? -b : a/);
});

Deno.test("--fail-on does not tolerate a crash that leaves all of a case's subcases unjudged", async () => {
  const status = async (id, fault) =>
    (await clbench([id, "--fail-on", "wrong-result"], { faults: [{ ...fault, do: "crash" }] }))
      .code;
  assert.equal(await status("math/fabs/float/width=1", { at: "kernel" }), 0);
  // This case builds a kernel to learn what the device can do, before it has any subcase.
  assert.equal(await status("compiler/generated/part=1", { at: "source", match: "smallest" }), 1);
});

Deno.test("a directed kernel's failure shows the kernel and its inputs, and the terminal ends with the summary", async () => {
  using folder = scratch();
  const { stdout } = await clbench([
    "compiler/directed/negatedMaximum",
    "--summary",
    folder.file("summary"),
  ], {
    faults: [rewriting("? -b : a", "? b : a")],
  });
  assert.match(stdout, /max\(a < -b \? -b : a, b\);[^]*in = \{-30, -19, /);
  assert.ok(stdout.endsWith(`\n${folder.read("summary")}`));
});
