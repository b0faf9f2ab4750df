/** `scripts/test --windows`. */
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { commandLine } from "../../base/shell.ts";
import { DISPATCH_TABLE } from "../../ffi/bindings/declarations.ts";
import { DIRECT_DRIVER } from "../../ffi/mod.ts";
import { parseReport } from "../../mod.ts";
import { toCProgram } from "../../runner/reproducers/program.ts";
import { assertRefused } from "../helpers/cli.ts";
import { assertPrints, isSetUp, openSystem, testCommands } from "./sample.ts";

const WINES_LOADER = "/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/opencl.dll";

function onWindows(name, test) {
  Deno.test(`on Windows, ${name}`, { ignore: !isSetUp("windows") }, async (t) => {
    using windows = await openSystem("windows");
    await test(windows, t);
  });
}

async function compile(windows, output, source, ...flags) {
  const { code, stderr } = await windows.run([
    "cc",
    "-Wall",
    "-Werror",
    "-o",
    output,
    source,
    ...flags,
  ]);
  assert.equal(code, 0, stderr);
}

function buildDriver(windows, output, ...flags) {
  const calls = `-DCALLS=${DISPATCH_TABLE.map((name) => `"${name}"`)}`;
  return compile(
    windows,
    output,
    `${import.meta.dirname}/windows_driver.c`,
    "-shared",
    calls,
    ...flags,
  );
}

/** Types a command into cmd. */
function inCmd(windows, command) {
  return windows.run(["wine", "cmd", "/c", "%TYPED%"], { TYPED: command });
}

const SUITE = `
  import { check, suite } from "@acme/clbench";
  const abort = () => Deno.dlopen("ucrtbase.dll", { abort: { parameters: [], result: "void" } }).symbols.abort();
  export default suite("mine", [
    check("access", { run: () => void new Deno.UnsafePointerView(Deno.UnsafePointer.create(8n)).getUint8() }),
    check("abort", { run: abort }),
    check("hang", { run() { for (;;); } }),
    check("variable", { run: () => Deno.env.get("POCL_DEVICES") === undefined }),
    check("wrong", {
      run(t) {
        const values = t.queue.read(t.context.createBuffer(Int32Array.of(1, 2)), new Int32Array(2));
        return values[1] === 3;
      },
    }),
  ]);`;

onWindows("each command works", (windows, t) => testCommands(t, windows));

onWindows("a crash is named, and a hang is ended", async (windows) => {
  windows.file("suite.ts", SUITE);
  const [access, abort, hang] = await windows.resultsOf(
    "--suite suite.ts mine/access mine/abort mine/hang --timeout 20 --jobs 1",
    1,
  );
  assert.match(access.message, /killed by STATUS_ACCESS_VIOLATION \(0xC0000005\)/);
  assert.deepEqual([access, abort].map(({ failure }) => failure.signal), ["SIGSEGV", "SIGABRT"]);
  assert.equal(hang.outcome, "timeout");
});

onWindows("an exception matches a known bug that names a signal", async (windows) => {
  await buildDriver(windows, "driver.dll");
  const [{ outcome, failure }] = await windows.resultsOf(
    `api/errors/buffers/clEnqueueCopyBufferRect/null_dst_buffer --expect known --env ${DIRECT_DRIVER}=driver.dll`,
  );
  assert.deepEqual([outcome, failure.bugs], ["crash", ["pocl-invalid-call-sigsegv"]]);
});

onWindows("Ctrl-C is never a crash", async (windows) => {
  await compile(windows, "press_ctrl_c.exe", `${import.meta.dirname}/press_ctrl_c.c`);
  for (let turn = 0; turn < 20; turn++) {
    const wrap = turn % 4 === 3 ? ["--wrap", "set WRAPPED=1&&"] : [];
    const command = commandLine([
      ..."deno run -A clbench.js queue --jobs 2 --repeat 1000 --json -".split(" "),
      ...["--trace", `calls${turn}`, ...wrap],
    ], "windows");
    const { code, stdout, stderr } = await windows.run(
      ["wine", "press_ctrl_c.exe", `calls${turn}`, `${50 * turn}`, command],
    );
    assert.equal(code, 130, stderr);
    for (const { outcome, message } of parseReport(stdout).results) {
      assert.match(outcome, /^(pass|notrun)$/, message);
    }
  }
});

onWindows("cmd runs the command that repeats a failure", async (windows) => {
  windows.file("my suite & co.ts", SUITE);
  const { stdout } = await windows.clbench(
    "mine/variable --json - --env POCL_DEVICES=cpu --suite",
    "my suite & co.ts",
  );
  const again = await inCmd(windows, parseReport(stdout).results[0].repeat);
  assert.match(again.stdout, /fail +mine\/variable/, again.stderr);
});

onWindows("--wrap takes a command of cmd's", async (windows) => {
  windows.file("suite.ts", SUITE);
  const { stdout } = await windows.clbench(
    "--suite suite.ts mine/variable --wrap",
    "set POCL_DEVICES=cpu&&",
  );
  assert.match(stdout, /fail +mine\/variable/);
  const missing = await windows.clbench("queue/finish --wrap missing");
  assert.equal(missing.code, 2);
  assert.match(missing.stderr, /--wrap missing did not start a worker/);
});

onWindows(
  "outputs go to devices and over open files, and bad names are refused",
  async (windows) => {
    assertPrints(await windows.clbench("queue/finish --html NUL --json nul"), /OK:/);
    assertRefused(await windows.clbench("queue/finish --json 12:30.json"), /cannot have :/);

    // Like many viewers, the C library lets others write to an open file, but not replace it.
    windows.file("open.json", "old");
    const holding = `
    const { fopen } = Deno.dlopen("ucrtbase.dll", { fopen: { parameters: ["buffer", "buffer"], result: "pointer" } }).symbols;
    if (!fopen(...["open.json\\0", "r\\0"].map((text) => new TextEncoder().encode(text)))) Deno.exit(9);
    const args = "run -A clbench.js queue/finish --json open.json".split(" ");
    Deno.exit((await new Deno.Command(Deno.execPath(), { args }).spawn().status).code);`;
    assertPrints(await windows.run(["deno", "run", "-A", windows.file("hold.js", holding)]), /OK:/);
    assert.equal(parseReport(windows.read("open.json")).results[0].outcome, "pass");
  },
);

onWindows("report expands wildcards", async (windows) => {
  windows.file("my nodes/other.txt", "");
  for (const k of [1, 2]) {
    await windows.clbench(`queue --shard ${k}/2 --json`, `my nodes/${k}.json`);
  }
  const { stdout } = await windows.clbench("report --json -", "my nodes\\*.json");
  assert.equal(parseReport(stdout).results.length, 3);
  assertRefused(await windows.clbench("report node*.json"), /no file matches node\*\.json/);
});

onWindows("capturing a program is refused in one line", async (windows) => {
  assertRefused(await windows.clbench("app -- cmd /c exit"), /needs Linux/);
});

onWindows(
  "doctor finds the registry's drivers, and one that crashes hides no other",
  async (windows) => {
    await buildDriver(windows, "sound.dll");
    await buildDriver(windows, "broken.dll", "-DCRASH");
    const path = (name) => `Z:${windows.file(name).replaceAll("/", "\\")}`;
    const vendors = String.raw`HKLM\SOFTWARE\Khronos`;
    const adapter = String
      .raw`HKLM\SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}\0099`;
    const reg = (...args) => windows.run(["wine", "reg", ...args, "/f"]);
    try {
      for (const name of ["broken.dll", "missing.dll"]) {
        await reg(
          "add",
          `${vendors}\\OpenCL\\Vendors`,
          "/v",
          path(name),
          "/t",
          "REG_DWORD",
          "/d",
          "0",
        );
      }
      await reg(
        "add",
        adapter,
        "/v",
        "OpenCLDriverName",
        "/t",
        "REG_MULTI_SZ",
        "/d",
        path("sound.dll"),
      );
      const { code, stdout } = await windows.clbench("doctor");
      assert.match(stdout, /^ok .*0099\\OpenCLDriverName: .* runs a kernel/m);
      assert.match(stdout, /^problem .*broken\.dll crashes .* STATUS_ACCESS_VIOLATION/m);
      assert.match(stdout, /^problem .*missing\.dll is missing/m);
      assert.equal(code, 1);
    } finally {
      for (const key of [vendors, adapter]) await reg("delete", key);
    }
    const { stdout } = await windows.clbench("doctor --env CLBENCH_LIBRARY=missing.dll");
    assert.match(stdout, /no OpenCL loader/);
  },
);

onWindows("a reproducer builds and fails", async (windows) => {
  windows.file("suite.ts", SUITE);
  await windows.resultsOf("--suite suite.ts mine/wrong --repro out", 1);
  const [source] = globSync(windows.file("out/*.c"));
  await compile(windows, "program.exe", source, WINES_LOADER);
  const { code, stdout } = await windows.run(["wine", "program.exe"]);
  assert.equal(code, 1);
  assert.match(stdout, /WRONG/);
});

onWindows("a reproducer's second thread runs", async (windows) => {
  const source = toCProgram(
    {
      definitions: [
        "#define WRONG_STATUS 0",
        "static pthread_t thread;",
        "static int has_run;",
        "static void *second(void *unused) { meet(), usleep(1000), has_run = 1; return NULL; }",
      ],
      body: [
        "pthread_create(&thread, NULL, second, NULL);",
        "meet();",
        "pthread_join(thread, NULL);",
        "MUST(clRetainDevice(device));",
        "return verdict(has_run);",
      ],
    },
    { device: { platform: "", name: "" }, lines: [] },
    "windows",
  );
  await compile(windows, "program.exe", windows.file("program.c", source), WINES_LOADER);
  assertPrints(await windows.run(["wine", "program.exe"]), /right/);
});
