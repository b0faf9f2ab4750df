import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { CL } from "../mod.ts";
import { clbench, finished, resultsOf, start } from "../testing/cli.ts";
import { faultyDriver, rewriting } from "../testing/drivers.ts";
import { scratch } from "../testing/files.ts";

const STORE = "half/vstorea_half_rtz --subcase float/width=3/global";
const WRONG_ROUNDING = rewriting("vstorea_half3_rtz(", "vstorea_half3_rte(");
const CRASH = { at: "kernel", do: "crash", text: "planted" };

/** Builds the one C file in a folder, and runs it on the sound driver and on the faulty one. */
async function reproduce(folder, faults) {
  const [file] = globSync(join(folder, "*.c"));
  const program = join(folder, "reproducer");
  const built = await finished(start("cc", ["-Wall", "-Werror", file, "-lOpenCL", "-o", program]));
  assert.equal(built.code, 0, built.stderr);
  const sound = await finished(start(program, []));
  const faulty = await finished(
    start(program, [], { faults, env: { LD_PRELOAD: faultyDriver() } }),
  );
  return { sound, faulty };
}

Deno.test("--repro writes C that exits 1 on the faulty driver and 0 on a sound one", async () => {
  const cases = [
    [STORE, WRONG_ROUNDING, /input 0x33000001\n {2}expected 0x0000\n {2}actual {3}0x0001/],
    [
      "integer/clz --subcase long/width=1",
      rewriting("long r = clz(a)", "long r = clz(a | 1)"),
      /64/,
    ],
    ["math/sqrt/float --subcase width=1", rewriting("float r = sqrt(a)", "float r = a"), /3 ulp/],
  ];
  for (const [line, fault, text] of cases) {
    using folder = scratch();
    const [{ subcases }] = await resultsOf(`${line} --repro ${folder.path}`, { faults: [fault] });
    assert.match(subcases.failed[0].reproducer, /fails alone too/);
    const { sound, faulty } = await reproduce(folder.path, [fault]);
    assert.deepEqual([sound.code, faulty.code], [0, 1]);
    assert.match(faulty.stdout, text);
  }
});

Deno.test("--repro covers a crash, and gives the batch where the kernel is sound alone", async () => {
  using folder = scratch();
  await resultsOf(`${STORE} --repro ${folder.path}`, { faults: [CRASH] });
  const { sound, faulty } = await reproduce(folder.path, [CRASH]);
  assert.equal(sound.code, 0);
  assert.match(faulty.stderr, /planted/);

  const faults = [{ at: "kernel", match: "from_float", do: "drop", min: 2 }];
  const [{ subcases }] = await resultsOf(`${STORE} --repro ${folder.path}`, { faults });
  const [batch] = subcases.failed[0].reproducer.match(/\S+\.cl$/);
  assert.match(Deno.readTextFileSync(batch), /vstorea_half16_rtz/);
});

Deno.test("--trace lists the calls, their status and the sources", async () => {
  using folder = scratch();
  const faults = [{ at: "kernel", do: "error", value: CL.INVALID_KERNEL }];
  await resultsOf(`${STORE} --trace ${folder.file("trace", "")}`, { faults });
  assert.match(folder.read("trace"), /clCreateBuffer\(.*size/);
  assert.match(folder.read("trace"), /vstorea_half3_rtz\(/);
  assert.match(folder.read("trace"), /clEnqueueNDRangeKernel\(.*\n?.*CL_INVALID_KERNEL/);
});

Deno.test("--wrap gives a crash's backtrace", async () => {
  const wrap = ["--wrap", "gdb -batch -ex run -ex bt --args", "--timeout", "0"];
  const { stdout, stderr } = await clbench([...STORE.split(" "), ...wrap], { faults: [CRASH] });
  assert.match(stdout + stderr, /#\d+ .* in clEnqueueNDRangeKernel/);
  assert.match(stdout, /^crash/m);
});

Deno.test("--verbose lists every case, and streams what the driver prints", async () => {
  const faults = [{ at: "kernel", do: "chatter", text: "driver talk", times: 1 }];
  const quiet = await clbench(["images/1D", "images/2D"], { faults });
  assert.match(quiet.stdout, /^pass +images +.* 2 pass$/m);
  assert.doesNotMatch(quiet.stdout + quiet.stderr, /driver talk|images\/1D/);
  const { stdout, stderr } = await clbench(["images/1D", "images/2D", "--verbose"], { faults });
  assert.match(stdout, /^pass +images\/1D /m);
  assert.match(stderr, /driver talk/);
});

Deno.test("--repeat gives one result with its failure rate", async () => {
  const faults = [{ at: "kernel", match: "from_float", do: "drop", skip: 2, times: 1 }];
  const [result] = await resultsOf(`${STORE} --repeat 4`, { faults });
  assert.equal(result.outcome, "fail");
  assert.deepEqual(result.repeats, { runs: 4, problems: 1 });
});

Deno.test("--fail-fast stops at the first failure, and --only-failed runs it again", async () => {
  using folder = scratch();
  const faults = [rewriting("get_image_height(image)", "0")];
  const report = join(folder.path, "report.json");
  const line = ["images/1D", "images/2D", "images/3D", "--jobs", "1", "--fail-fast"];
  assert.equal((await clbench([...line, "--json", report], { faults })).code, 1);
  const outcomes = JSON.parse(folder.read("report.json")).results.map(({ outcome }) => outcome);
  assert.deepEqual(outcomes, ["pass", "fail", "notrun"]);
  const again = await resultsOf(`--only-failed ${report}`);
  assert.ok(again.every(({ id, outcome }) => id !== "images/1D" && outcome === "pass"));
  assert.equal(again[0].id, "images/2D");
});
