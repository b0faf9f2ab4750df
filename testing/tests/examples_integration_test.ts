import assert from "node:assert/strict";
import { deno } from "../helpers/cli.ts";
import { ALL_DRIVERS } from "../helpers/drivers.ts";
import { ROOT, scratch } from "../helpers/files.ts";

const example = (...args) => deno(args, { cwd: `${ROOT}/docs/examples` });

Deno.test("example: vector add", async () => {
  const { stdout, stderr } = await example("run", "-A", "vector_add.ts");
  assert.match(stdout, /\[ 11, 22, 33, 44 \]/, stderr);
});

Deno.test("example: a kernel across work-group sizes", async () => {
  const { code, stdout } = await example(
    "run",
    "-A",
    "../../mod.ts",
    "--suite",
    "group_sizes.ts",
    "saxpy",
  );
  assert.equal(stdout.match(/^pass +saxpy\/group\/size=\d+ .* GB\/s/gm).length, 3, stdout);
  assert.equal(code, 0);
});

Deno.test("example: a check under deno test", async () => {
  const { code, stdout } = await example("test", "-A", "custom_check.ts");
  assert.match(stdout, /2 passed \| 0 failed/);
  assert.equal(code, 0);
});

Deno.test("example: the gate opens and closes", async () => {
  const gate = async (least) => (await example("run", "-A", "gate.ts", least)).code;
  assert.deepEqual([await gate("0.001"), await gate("1000000")], [0, 1]);
});

Deno.test("example: sub-buffers, a user event and a cached binary", async () => {
  using folder = scratch();
  const run = async () => (await example("run", "-A", "halves.ts", folder.file("cache"))).stdout;
  assert.deepEqual([await run(), await run()], ["compiling\n3 6141\n", "3 6141\n"]);
  Deno.truncateSync(folder.file("cache"), 500);
  assert.equal(await run(), "compiling\n3 6141\n");
});

Deno.test("example: stored pointers", async () => {
  const run = async (driver) =>
    (await deno(["run", "-A", `${ROOT}/docs/examples/pointers.ts`], { driver })).stdout;
  assert.equal(
    await run("pocl"),
    "USM: not on this device\nDevice addresses: not on this device\n",
  );
  if (ALL_DRIVERS) assert.equal(await run("pocl7"), "USM: 3 70\nDevice addresses: 3 70\n");
});

Deno.test("example: a kernel that lacks a barrier", async () => {
  const launch = "kernel blur.cl --global 256 --arg tile=64".split(" ");
  const { stdout } = await example("run", "-A", "../../mod.ts", ...launch);
  assert.match(stdout, /the kernel is at fault[^]*data race in local memory at lines 6 and 8/);
});
