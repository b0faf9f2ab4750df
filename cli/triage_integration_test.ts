import assert from "node:assert/strict";
import { join } from "node:path";
import { CL } from "../mod.ts";
import { clbench, resultsOf } from "../testing/helpers/cli.ts";
import { rewriting } from "../testing/helpers/drivers.ts";
import { scratch } from "../testing/helpers/files.ts";

const STORE = "half/vstorea_half_rtz --subcase float/width=3/global";
const CRASH = { at: "kernel", do: "crash", text: "planted" };

Deno.test("--trace lists the calls, their status and the sources", async () => {
  using folder = scratch();
  const faults = [{ at: "kernel", do: "error", value: CL.INVALID_KERNEL }];
  await resultsOf(`${STORE} --trace ${folder.file("trace", "")}`, { faults });
  assert.match(folder.read("trace"), /clCreateBuffer\(.*flags=CL_MEM_READ_WRITE.*size/);
  assert.match(folder.read("trace"), /vstorea_half3_rtz\(/);
  assert.match(folder.read("trace"), /clEnqueueNDRangeKernel\(.*\n?.*CL_INVALID_KERNEL/);
});

Deno.test("--trace names formats and descriptors", async () => {
  using folder = scratch();
  await resultsOf(`pixels/fill/2D/RGBA/FLOAT/ordinary --trace ${folder.file("trace", "")}`);
  assert.match(
    folder.read("trace"),
    /image_format=\{CL_RGBA, CL_FLOAT\}, image_desc=\{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = \d+/,
  );
});

Deno.test("--wrap gives a crash's backtrace", async () => {
  const wrap = ["--wrap", "gdb -batch -ex run -ex bt --args", "--timeout", "0"];
  const { stdout, stderr } = await clbench([...STORE.split(" "), ...wrap], { faults: [CRASH] });
  assert.match(stdout + stderr, /#\d+ .* in clEnqueueNDRangeKernel/);
  assert.match(stdout, /^crash/m);
  assert.match(stdout, /repeat: .* --wrap 'gdb -batch/);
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
  using folder = scratch();
  // The fault comes in a worker's second run, and an unexpected one would be confirmed in a new worker.
  const expected = folder.file("expected.csv", "half,Flake");
  const [result] = await resultsOf(`${STORE} --repeat 4 --expect ${expected}`, { faults });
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
