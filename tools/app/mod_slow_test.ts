/** `clbench app` on real programs: FFmpeg links the loader, PyOpenCL loads a module that does, and a script opens it. */
import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { assertRefused, clbench, finished, MAIN, start } from "../../testing/helpers/cli.ts";
import { ALL_DRIVERS, faultyDriver, rewriting } from "../../testing/helpers/drivers.ts";
import { ROOT, scratch } from "../../testing/helpers/files.ts";

const FFMPEG = (
  "ffmpeg -loglevel error -init_hw_device opencl=g -filter_hw_device g -f lavfi -i testsrc=s=16x16:d=0.12 " +
  "-vf format=rgba,hwupload,avgblur_opencl,sobel_opencl,transpose_opencl,hwdownload,format=rgba -f md5 -"
).split(" ");

const python = (body) => [
  "/usr/bin/python3",
  "-c",
  `
import numpy as np, pyopencl as cl
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
def buffer(array): return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)
def kernel(source): return cl.Program(context, source).build().k
${body}`,
];

/** It opens the loader, even where clbench opens the faulty driver. */
const script = (body) => [
  ...["env", "-u", "CLBENCH_LIBRARY"],
  Deno.execPath(),
  "eval",
  `
  import { CL, openContext } from "${MAIN}";
  const context = openContext(), queue = context.createQueue();
  const kernel = (source, options) => context.build(source, options).kernel("k");
  const counting = (length) => Int32Array.from({ length }, (_, n) => n);
  ${body}`,
];

/** Runs `app`. Planted faults reach the program too. */
async function app(command, options = "", setting = {}) {
  using folder = scratch();
  const env = { ...setting.faults && { LD_PRELOAD: faultyDriver() }, ...setting.env };
  const words = [
    "app",
    "--json",
    folder.file("r.json"),
    "--repro",
    folder.path,
    ...options.split(" ").filter(Boolean),
  ];
  const run = await clbench([...words, ...command.length > 0 ? ["--", ...command] : []], {
    ...setting,
    env,
  });
  assert.ok(existsSync(folder.file("r.json")), run.stderr);
  const { results } = JSON.parse(folder.read("r.json"));
  const launches = results.filter(({ id }) => id.startsWith("app/kernels/"));
  const builds = results.filter(({ id }) => id.startsWith("app/builds/"));
  const outcomes = launches.map(({ id, outcome }) => `${id.split("/")[2]} ${outcome}`);
  return {
    ...run,
    process: results.find(({ id }) => id === "app/process"),
    launches,
    builds,
    outcomes,
  };
}

Deno.test("FFmpeg gives the same output, its launches pass, and its corpus replays on another driver", async () => {
  using folder = scratch();
  const alone = await finished(start(FFMPEG[0], FFMPEG.slice(1)));
  const { code, stdout, stderr, launches, process } = await app(
    FFMPEG,
    `--launches 1 --corpus ${folder.path}`,
  );
  assert.deepEqual([code, stdout, launches.length], [0, alone.stdout, 4], stderr);
  assert.ok(
    process.charts[0].series[0].points.some(([name, time]) =>
      name === "sobel_global × 3" && time > 0
    ),
  );
  assert.ok(stderr.trim().split("\n").length <= 25);
  const replayed = await app([], `--replay --corpus ${folder.path} --shard 1/2`, {
    driver: "rusticl",
  });
  assert.deepEqual(replayed.outcomes, ["avgblur_horiz pass", "sobel_global pass"], replayed.stdout);
  assert.ok(replayed.launches.every(({ id }) => launches.some((each) => each.id === id)));
  assert.deepEqual(replayed.launches[0].metrics.map(({ name }) => name.split(",")[0]), [
    "time",
    "throughput",
    "build time",
  ]);
});

Deno.test("a fault in one built-in is pinned on the one filter that uses it", async () => {
  const { code, stderr, outcomes } = await app(FFMPEG, "--launches 1", {
    faults: [rewriting("hypot(", "fmax(")],
  });
  assert.deepEqual([code, outcomes], [1, [
    "avgblur_horiz pass",
    "avgblur_vert pass",
    "sobel_global fail",
    "transpose pass",
  ]], stderr);
  assert.match(
    stderr,
    /First +sobel_global.*\n +the driver is at fault.*\n[^]*fails alone too\. It holds the program's/,
  );
});

Deno.test("a race is the program's, and its input, output, status and children stay its own", async () => {
  const body = `kernel("""kernel void k(global int *x) {
  x[0] += get_global_id(0); }""")(queue, (64,), None, buffer(np.zeros(1, np.int32))).wait()
print(input())`;
  const command = ["sh", "-c", 'echo hello | "$@"; exit 7', "sh", ...python(body)];
  const { code, stdout, launches: [launch] } = await app(command);
  assert.deepEqual([code, stdout, launch.outcome], [7, "hello\n", "error"]);
  assert.match(launch.message, /data race in global memory at line 2/);
});

Deno.test("failed calls, their build logs, piles of objects and cached binaries are named", async () => {
  using folder = scratch();
  const cached = script(`
    try { context.build("kernel void k() { oops; }"); } catch {}
    for (let n = 0; n < 150; n++) context.createBuffer(4);
    const path = "${folder.file("cache.bin")}";
    try { Deno.statSync(path); } catch { Deno.writeFileSync(path, context.build("kernel void k(global int *x) { *x = 1; }").binaries()[0]); }
    queue.run(context.buildBinary([Deno.readFileSync(path)]).kernel("k"), [context.createBuffer(counting(1))], { global: 1 });
    queue.finish();`);
  const first = await app(cached);
  assert.deepEqual([first.outcomes, first.builds], [["k pass"], []], first.stderr);
  assert.match(
    first.process.warnings.join("\n"),
    /151 memory objects were never released\nclBuildProgram returned CL_BUILD_PROGRAM_FAILURE\n.*oops/,
  );
  const { launches: [{ outcome, message }] } = await app(cached);
  assert.deepEqual([
    outcome,
    /loaded as a binary\. Make the application build it from source/.test(message),
  ], ["notrun", true]);
});

Deno.test("every kind of argument and of program is captured, behind a user event on an out-of-order queue", async () => {
  const { outcomes, stdout, stderr } = await app(script(`
    const folder = Deno.makeTempDirSync();
    Deno.writeTextFileSync(folder + "/step.h", "#define STEP 3");
    const helper = context.compile('#include "step.h"\\nint next(int x) { return x + STEP; }', { flags: "-I " + folder });
    Deno.removeSync(folder, { recursive: true });
    const main = context.compile(\`#include "next.h"
      kernel void k(global int *whole, global const int *part, global int *none, global int *shared, global const int *inner,
                    local int *tile, read_only image2d_t image, sampler_t sampler) {
        int i = get_global_id(0);
        tile[i] = part[i] + inner[i] + read_imagef(image, sampler, (int2)(i, 0)).x;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!none) whole[i] = shared[i] = next(tile[3 - i]);
      }\`, { headers: { "next.h": "int next(int);" } });
    const whole = context.createBuffer(counting(2048), { hostAccess: "none" }), shared = context.createSharedMemory(64);
    queue.write(shared, counting(16));
    const image = context.createImage({ type: "2D", format: { order: CL.RGBA, dataType: CL.FLOAT }, width: 2, height: 1, data: new Float32Array(8).fill(2) });
    const args = [whole, whole.subBuffer({ offset: 4096, size: 16 }), null, shared, shared.from(20), { local: 16 }, image, context.createSampler()];
    const gate = context.createUserEvent(), unordered = context.createQueue({ outOfOrder: true, profiling: true });
    const event = unordered.run(context.link([main, helper]).kernel("k"), args, { global: 4, local: 4, after: [gate], event: true });
    gate.succeed();
    event.wait();
    console.log(queue.read(shared, new Int32Array(4)).join(), event.info("commandType") === CL.COMMAND_NDRANGE_KERNEL);`));
  assert.deepEqual([outcomes, stdout], [["k pass"], "1040,1038,1036,1034 true\n"], stderr);
});

Deno.test("what cannot be captured is never a pass", async () => {
  const { launches } = await app(
    script(`
    const shared = context.createSharedMemory(16);
    queue.write(shared, BigUint64Array.of(shared.pointer + 8n, 0n));
    queue.run(kernel("kernel void k(global ulong *x) { *(global int *)x[0] = 1; }"), [shared], { global: 1 });
    queue.run(kernel("kernel void k(global int *x) { *x = 1; }"), [context.createBuffer(2 ** 20)], { global: 1 });
    queue.finish();`),
    "--memory 1MiB",
  );
  assert.deepEqual(launches.map(({ outcome }) => outcome), ["notrun", "notrun"]);
  assert.match(launches[0].message, /holds pointers to shared memory/);
  assert.match(launches[1].message, /limit of 1 MiB .*--memory/);
});

Deno.test("a launch differs in the program only by the bytes that it writes", async () => {
  // The host changes x[0] once the kernel has begun, as it may if it does not wait. The first kernel reads that.
  const { launches, stderr } = await app(script(`
    for (const result of ["x[0]", "5"]) {
      const memory = context.createSharedMemory(12, { fine: true }), cells = new Int32Array(memory.bytes.buffer).fill(0);
      const slow = kernel(\`kernel void k(volatile global int *x) { x[1] = 7;
        \\n#ifdef POCL_DEVICE_ADDRESS_BITS\\n for (int n = 0; n < 1 << 28 && !x[0]; n++);\\n#endif\\n x[2] = \${result}; }\`);
      queue.run(slow, [memory], { global: 1 });
      queue.flush();
      while (Atomics.load(cells, 1) !== 7);
      cells[0] = 1;
      queue.finish();
    }`));
  assert.deepEqual(launches.map(({ outcome }) => outcome), ["notrun", "pass"], stderr);
  assert.match(
    launches[0].message,
    /in the program, x\[2\] is 1, and 0 when the launch runs alone/,
  );
});

Deno.test("a crash or a hang inside the driver names the call and the kernel", async () => {
  const body =
    `kernel("kernel void k(global int *x) { *x = 1; }")(queue, (1,), None, buffer(np.zeros(1, np.int32))).wait()`;
  const crashed = await app(python(body), "", {
    faults: [{ at: "clReleaseCommandQueue", do: "crash" }],
  });
  assert.deepEqual([crashed.code, crashed.process.outcome], [134, "crash"]);
  assert.match(
    crashed.process.message,
    /killed by SIGABRT in clReleaseCommandQueue, after it had launched k/,
  );
  const waiting =
    `e = kernel("kernel void k(global int *x) { *x = 1; }")(queue, (1,), None, buffer(np.zeros(1, np.int32)), wait_for=[cl.UserEvent(context)])
e.wait()`;
  const { process } = await app(python(waiting), "--timeout 4");
  assert.match(
    `${process.outcome}: ${process.message}`,
    /^timeout: the program hung for .* in clWaitForEvents.*That launch has no verdict/,
  );
});

Deno.test("a crash in a launch that was not captured says how to capture it", async () => {
  const { process } = await app(
    script(`
    const store = kernel("kernel void k(global int *x, long n) { x[n] = 1; }"), x = context.createBuffer(counting(1));
    for (const n of [0n, 0n, 0n, 1n << 40n]) queue.run(store, [x, n], { global: 1 }), queue.finish();`),
    "--launches 1",
  );
  assert.match(process.message, /Only the first 1 of 4 such launches of k .*--launches 4/);
});

Deno.test("a compiler that crashes on a valid source is blamed, with a reproducer", async () => {
  const { process, builds, stderr } = await app(
    script(`kernel("kernel void k() {} kernel void other() {}");`),
    "",
    {
      faults: [{ at: "build", do: "crash" }],
      driver: "rusticl",
    },
  );
  assert.match(
    process.message,
    /SIGABRT in clBuildProgram, while it built k and other\. The driver/,
  );
  assert.deepEqual(builds.map(({ outcome }) => outcome), ["crash"]);
  assert.match(
    stderr,
    /the driver is at fault.*\n.*fails alone too\. It holds the program's source\n/,
  );
});

Deno.test("a refused launch is the driver's fault, unless it needs much", async () => {
  const { outcomes, launches, stderr } = await app(
    script(`
    const much = context.device.info("localMemSize");
    const copy = kernel("kernel void k(global int *x, local int *y) { *y = 1; *x = *y; }");
    for (const local of [4, much]) {
      try { queue.run(copy, [context.createBuffer(counting(1)), { local }], { global: 1 }); } catch {}
    }
    queue.finish();`),
    "--reduce 1",
    { faults: [{ at: "kernel", do: "error", value: -5 }], driver: "rusticl" },
  );
  assert.deepEqual(outcomes, ["k fail", "k skip"], stderr);
  assert.match(launches[0].reproducer, /^.*It holds the program's source and data\nReduced: /);
  assert.match(launches[1].message, /CL_OUT_OF_RESOURCES.*needs much local memory/);
});

Deno.test("a launch that a user event cancels does what it does alone", async () => {
  const command = script(`
    const add = kernel("kernel void k(global int *x) { *x += 1; }"), reader = context.createQueue();
    for (const outOfOrder of [false, true]) {
      const [x, y] = [0, 1].map(() => context.createBuffer(counting(1)));
      const gate = context.createUserEvent(), own = context.createQueue({ outOfOrder });
      const first = own.run(add, [x], { global: 1, after: [gate], event: true });
      const second = context.createQueue().run(add, [y], { global: 1, after: [first], event: true });
      gate.fail();
      await new Promise((resolve) => setTimeout(resolve, 300));
      console.log([x, y].map((each) => reader.read(each, new Int32Array(1))[0]).join());
    }
    // With cancelled commands, Intel's exit handler crashes or hangs, also without clbench.
    Deno.dlopen("libc.so.6", { _exit: { parameters: ["i32"], result: "void" } }).symbols._exit(0);`);
  for (const driver of ALL_DRIVERS ? ["pocl", "intel"] : ["pocl"]) {
    const { stdout, process } = await app(command, "--launches 4", { driver });
    assert.deepEqual([stdout, process.details.status], ["0,0\n0,0\n", 0], process.message);
  }
});

Deno.test("children that escape the capture are named", async () => {
  const { process } = await app(["sh", "-c", "env -i /bin/true; sleep 1 >&- 2>&- &"]);
  assert.equal(process.outcome, "notrun");
  assert.match(process.warnings.join(), /LD_PRELOAD was replaced.*outlived the program/);
});

Deno.test("a launch that the corpus cannot take fails the run", async () => {
  using folder = scratch();
  folder.file("data", "in the way");
  const { code, stderr, outcomes } = await app(
    script(`
    queue.run(kernel("kernel void k(global int *x) { *x = 1; }"), [context.createBuffer(counting(1))], { global: 1 });
    queue.finish();`),
    `--corpus ${folder.path}`,
    { driver: "rusticl" },
  );
  assert.deepEqual([code, outcomes], [1, ["k pass"]], stderr);
  assert.match(stderr, /the corpus lacks 1 of the launches/);
});

Deno.test("a driver that does not load into the program is explained", async () => {
  using folder = scratch();
  folder.file("vendors/broken.icd", `${folder.file("libbroken.so", "no library")}\n`);
  Deno.copyFileSync("/etc/OpenCL/vendors/pocl.icd", folder.file("vendors/pocl.icd"));
  const { stderr } = await app(python(""), "", {
    env: { OCL_ICD_VENDORS: `${folder.path}/vendors` },
  });
  assert.match(stderr, /the driver libbroken\.so does not load into this program/);
});

Deno.test("the advice for FFmpeg on Intel's runtime works", { ignore: !ALL_DRIVERS }, async () => {
  const command =
    "ffmpeg -loglevel error -init_hw_device opencl=g -f lavfi -i nullsrc=d=0.1 -f null -".split(
      " ",
    );
  const { stderr } = await app(command, "", { driver: "intel" });
  const [, LD_PRELOAD] = stderr.match(/LD_PRELOAD=(\S+) clbench app/);
  const { process } = await app(command, "", { driver: "intel", env: { LD_PRELOAD } });
  assert.equal(process.details.status, 0);
});

Deno.test("a null pointer is replayed without clang", async () => {
  const { stdout } = await clbench(
    ["app", "--replay", "--corpus", join(ROOT, "testing/launches1")],
    {
      driver: "rusticl",
      env: { PATH: "" },
    },
  );
  assert.match(stdout, /1 captured: 1 right/);
});

Deno.test("a corpus that misnames a kernel says which its program has", async () => {
  using folder = scratch();
  cpSync(join(ROOT, "testing/launches1"), folder.path, { recursive: true });
  const name = readdirSync(folder.path).find((each) => each.endsWith(".json"));
  folder.file(name, JSON.stringify({ ...JSON.parse(folder.read(name)), kernel: "other" }));
  const { stdout } = await app([], `--replay --corpus ${folder.path}`, { driver: "rusticl" });
  assert.match(stdout, /Undecided other: its program has no kernel other; it has scale\n/);
});

Deno.test("nothing of the capture is left, and wrong input is refused before the program runs", async () => {
  using folder = scratch();
  const env = { TMPDIR: folder.file("tmp/") };
  Deno.mkdirSync(env.TMPDIR, { recursive: true });
  await clbench([
    "app",
    "--",
    ...python(
      `kernel("kernel void k(global int *x) { *x = 1; }")(queue, (1,), None, buffer(np.zeros(1, np.int32))).wait()`,
    ),
  ], { env });
  assert.deepEqual(
    [...Deno.readDirSync(env.TMPDIR)].filter(({ name }) => name.startsWith("clbench")),
    [],
  );
  const touch = `-- touch ${folder.file("ran")}`;
  const refusals = {
    "": /app needs a program/,
    "-- no-such-program": /cannot run no-such-program/,
    [`--launches 0 ${touch}`]: /--launches must be/,
    [`--reduce soon ${touch}`]: /is no duration/,
    [`--expect absent.csv ${touch}`]: /absent\.csv/,
    [`--json - ${touch}`]: /standard output is the program's/,
    "--replay": /needs --corpus/,
  };
  for (const [line, message] of Object.entries(refusals)) {
    assertRefused(await clbench(`app ${line}`.trim().split(" ")), message);
  }
  const { stderr } = await clbench(`app --device 9:9 ${touch}`.split(" "));
  assert.match(stderr, /no device matches "9:9"/);
  assert.ok(!existsSync(folder.file("ran")));
  assertRefused(
    await clbench(["app", "--", "/bin/true"], {
      env: { PATH: folder.path, XDG_CACHE_HOME: folder.path },
    }),
    /needs a C compiler/,
  );
});
