import assert from "node:assert/strict";
import { assertRefused, clbench, resultsOf, userSuite } from "../../testing/helpers/cli.ts";
import { ALL_DRIVERS, rewriting } from "../../testing/helpers/drivers.ts";
import { scratch } from "../../testing/helpers/files.ts";
import { checkSource as check, sample } from "../../testing/helpers/kernels.ts";
import { reproducerPath, runReproducer } from "../../testing/helpers/reproducers.ts";

const BLUR = `kernel void blur(global const float *in, global float *out, local float *tile) {
  int id = get_local_id(0), last = get_local_size(0) - 1;
  float sum = 0;
  tile[id] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int n = -RADIUS; n <= RADIUS; n++) sum += tile[clamp(id + n, 0, last)];
  out[get_global_id(0)] = sum / 3;
}`;
const BLUR_LAUNCH = "--global 256 --arg tile=64 --define RADIUS=1";

const GUARDED_RETURN = `kernel void k(global int *out, global const int *in, int a, int b) {
  int id = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < a) { if (id >= b) return; out[id] = in[id]; }
  barrier(CLK_LOCAL_MEM_FENCE);
}`;

Deno.test("a sound kernel passes and is timed, however its file was saved", async () => {
  const { id, outcome, metrics, message } = await check(
    `\ufeff${BLUR.replaceAll("\n", "\r\n")}`,
    BLUR_LAUNCH,
  );
  assert.deepEqual([id, outcome, metrics.map(({ unit }) => unit)], ["kernel/blur", "pass", [
    "ms",
    "GB/s",
  ]], message);
});

Deno.test("each fault of a kernel is blamed on it, with its line", async () => {
  const faults = [
    [
      "barrier(CLK_LOCAL_MEM_FENCE);",
      "",
      /finds:\nRead-write data race in local memory at lines 4 and 6/,
    ],
    [
      "in[get_global_id(0)]",
      "in[get_global_id(0) - 1]",
      /finds:\nInvalid read of size 4 in global memory at line 4/,
    ],
    ["sum = 0", "sum", /Uninitialized value of sum at lines 6 and 7\n.*\n +7 \| out/],
    ["barrier(", "if (id) barrier(", /divergence.* at line 5/],
    ["float sum", "flaot sum", /does not build:\n[^]*:3:.*flaot/],
  ];
  for (const [from, to, text] of faults) {
    const { outcome, message } = await check(BLUR.replace(from, to), BLUR_LAUNCH);
    assert.equal(outcome, "error", message);
    assert.match(message, text);
  }
});

for (const driver of ALL_DRIVERS ? ["pocl", "pocl7"] : ["pocl"]) {
  Deno.test(`a guarded return is blamed on ${driver}`, async () => {
    const { outcome, impact, message } = await check(
      GUARDED_RETURN,
      "--global 8 --local 8 --arg a=2 --arg b=2",
      { driver },
    );
    assert.deepEqual([outcome, impact], ["fail", "wrong-result"]);
    assert.match(message, /driver is at fault.*6 of 8 values wrong; out\[2\].*does not cure it/);
  });
}

Deno.test("a planted miscompilation gets a reproducer, and the bugs of the built-ins in use", async () => {
  using folder = scratch();
  const file = folder.file(
    "k.cl",
    "kernel void k(global float *x) { x[get_global_id(0)] = 2 * sin(x[get_global_id(0)]); }",
  );
  const setting = { faults: [rewriting("2 * sin", "3 * sin")] };
  const [{ reproducer, bugs }] = await resultsOf(
    `kernel ${file} --global 4096 --repro ${folder.path}`,
    setting,
  );
  assert.deepEqual(bugs.map(({ id }) => id), ["pocl-sin-small-lanes"]);
  const { sound, faulty } = await runReproducer(reproducerPath(reproducer), setting);
  assert.deepEqual([sound.code, faulty.code], [0, 1]);
  assert.match(reproducer, /\(\d\d lines\)/);
});

Deno.test("each kernel and each input has a reproducer of its own, however often it is checked", async () => {
  using folder = scratch();
  const reproducerOf = async (addend, input) => {
    const file = folder.file(
      "k.cl",
      `kernel void k(global int *x) { x[0] = 2 * x[0] + ${addend}; }`,
    );
    const data = folder.file("x.bin", Uint8Array.of(input, 0, 0, 0));
    const [{ reproducer }] = await resultsOf(
      `kernel ${file} --global 1 --arg x=${data} --repro ${folder.path}`,
      { driver: "oclgrind", faults: [rewriting("2 * x", "3 * x")] },
    );
    return reproducerPath(reproducer);
  };
  const first = await reproducerOf(1, 5);
  assert.match(first, /kernel_k-\w+\.c$/);
  assert.equal(await reproducerOf(1, 5), first);
  assert.equal(new Set([first, await reproducerOf(2, 5), await reproducerOf(1, 6)]).size, 3);
});

Deno.test("several files, headers in a folder with a space, and an offset make one launch", async () => {
  using folder = scratch();
  folder.file(
    "my kernels/types.h",
    "#pragma once\n#if __OPENCL_VERSION__ > 100\ntypedef int cell;\n#endif\n",
  );
  folder.file("my kernels/a.cl", '#include "types.h"\ncell next(cell x) { return x + STEP; }');
  folder.file(
    "my kernels/b.cl",
    '#include "types.h"\nkernel void k(global cell *x) { x[get_global_id(0)] = next(get_global_id(0)); }',
  );
  const run = (step) =>
    clbench([
      "kernel",
      "my kernels/a.cl",
      "my kernels/b.cl",
      "k",
      ...`--global 8 --offset 3 --define STEP=${step}`.split(" "),
    ], { cwd: folder.path });
  assert.match((await run(200)).stdout, /^pass: kernel\/k/);
  assert.match((await run(2147483640)).stdout, /overflow at line 2 of a\.cl\n +2 \| cell next/);
});

Deno.test("--reduce leaves a few lines that still show the fault, and their reproducer", async () => {
  using folder = scratch();
  const helpers = Array.from(
    { length: 40 },
    (_, n) => `int helper${n}(int x) {\n  return x ^ ${n};\n}\n`,
  );
  const source = sample("by_value").replace("kernel void", `${helpers.join("")}$&`).replace(
    "int other",
    "int spare = helper3(helper7(5));\n  $&",
  );
  const [{ reproducer }] = await resultsOf(
    `kernel ${folder.file("k.cl", source)} --global 64 --reduce 15 --repro ${folder.path}`,
    { driver: "rusticl" },
  );
  const [, path, program] = reproducer.match(/Reduced: (\S+\.reduced\.cl).*\nIts reproducer: (.*)/);
  const reduced = Deno.readTextFileSync(path);
  assert.doesNotMatch(reduced, /helper1/);
  assert.match(reduced, /global 1\b/);
  assert.match(program, /fails alone too/);
  assert.equal((await check(reduced, "--global 1", { driver: "rusticl" })).outcome, "fail");
});

Deno.test("arguments come from values, lengths and files, and a wrong one is refused", async () => {
  using folder = scratch();
  const header = "{'descr': '<i4', 'fortran_order': False, 'shape': (2,), }\n";
  folder.file(
    "two.npy",
    Uint8Array.of(
      0x93,
      ...new TextEncoder().encode(`NUMPY\x01\0${String.fromCharCode(header.length)}\0${header}`),
      7,
      0,
      0,
      0,
      9,
      0,
      0,
      0,
    ),
  );
  folder.file(
    "k.cl",
    "kernel void k(global int *in, global int *out, int2 v) { out[in[1] - v.x - v.y] = 1; }\nkernel void f(global float *x) {}",
  );
  const run = (line) => clbench(`kernel ${line}`.split(" "), { cwd: folder.path });
  assert.match(
    (await run("k.cl k --global 1 --arg in=two.npy --arg out=2 --arg v=3,4")).stdout,
    /Invalid write/,
  );
  assert.equal((await run("k.cl k --global 1 --arg in=two.npy --arg out=3 --arg v=3,4")).code, 0);
  const refusals = {
    "k.cl k --global 1":
      /give --arg v=VALUE; the kernel is k\(global int \*in, global int \*out, int2 v\)/,
    "k.cl k --global 1 --arg w=1": /no parameter "w"; the kernel is k\(/,
    "k.cl k --global 1 --arg v=1.5": /int2 v needs 1 or 2 numbers/,
    "k.cl f --global 1 --arg x=two.npy": /it holds i4, but float is NumPy's f4/,
    "k.cl --global 1": /name one of the file's kernels: k, f/,
    "k.cl k --global 8 --local 3": /does not divide/,
    "k.cl k": /--global 1024/,
    "k.cl k --global 1 --json k.cl": /would overwrite the input/,
    "absent.cl --global 1": /no such file/,
  };
  for (const [line, message] of Object.entries(refusals)) assertRefused(await run(line), message);
});

Deno.test("on Oclgrind, a race in a user's suite draws a warning", async () => {
  using mine = userSuite(`export default suite("mine", [check("race", { run(t) {
    t.queue.run(t.kernel("kernel void k(global int *x) { *x = get_global_id(0); }", "k"), [t.context.createBuffer(4)], { global: 64 });
  } })]);`);
  const [{ outcome, warnings }] = await resultsOf(`mine --suite ${mine.module}`, {
    driver: "oclgrind",
  });
  assert.deepEqual([outcome, warnings], ["pass", [
    "Oclgrind reports: Write-write data race in global memory at line 1",
  ]]);
});
