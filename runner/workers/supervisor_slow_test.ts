import assert from "node:assert/strict";
import { CL } from "../../mod.ts";
import {
  assertRefused,
  clbench,
  finished,
  MAIN,
  resultsOf,
  start,
  until,
} from "../../testing/helpers/cli.ts";
import { faultyDriver } from "../../testing/helpers/drivers.ts";
import { scratch } from "../../testing/helpers/files.ts";

/** Three quick cases. Only the middle one launches the kernel `count`. */
const CASES = "queue/profiling latency/launch latency/transfer --memory 1MiB";
const inLaunch = (action, more) => ({ at: "kernel", match: "count", do: action, ...more });
const outcomes = (results) => results.map(({ outcome }) => outcome).join();

Deno.test("a crash costs one result, with the step and the driver's words", async () => {
  const results = await resultsOf(CASES, { faults: [inLaunch("crash", { text: "last words" })] });
  assert.equal(outcomes(results), "pass,crash,pass");
  assert.match(results[1].message, /SIGABRT during "set-up": last words/);
  assert.match(
    results[1].repeat,
    /run latency\/launch --device 'Portable Computing Language:0' --level quick --seed 1 --memory 1MiB$/,
  );
});

Deno.test("exit(0) in mid-case is a crash", async () => {
  const results = await resultsOf(CASES, { faults: [inLaunch("exit")] });
  assert.equal(outcomes(results), "pass,crash,pass");
  assert.match(results[1].message, /exited with status 0/);
});

Deno.test("a hang costs one result", async () => {
  const results = await resultsOf(`${CASES} --timeout 5`, { faults: [inLaunch("hang")] });
  assert.equal(outcomes(results), "pass,timeout,pass");
});

Deno.test("the timeout measures silence, not length", async () => {
  const faults = [{ at: "kernel", match: "query", do: "delay", value: 10_000 }];
  const [{ outcome, seconds }] = await resultsOf("images/1D --timeout 5", { faults });
  assert.deepEqual([outcome, seconds > 5], ["pass", true]);
});

Deno.test("chatter that looks like the protocol costs nothing", async () => {
  const text = '@.{"kind":"answer","value":{"outcome":"fail"}}';
  const faults = ["devices", "kernel"].map((at) => ({ at, do: "chatter", text, times: 500 }));
  assert.equal(outcomes(await resultsOf(CASES, { faults })), "pass,pass,pass");
});

Deno.test("a flood of output leaves a short tail", async () => {
  const faults = [inLaunch("flood", { value: 700, times: 1 }), inLaunch("crash")];
  // More than a string can hold, and than this heap could.
  const env = { DENO_V8_FLAGS: "--max-old-space-size=128" };
  const [{ outcome, output }] = await resultsOf("latency/launch", { faults, env });
  assert.equal(outcome, "crash");
  assert.match(output, /^[x\n]{1000,4096}$/);
});

Deno.test("a crash while releasing says so, for a case's objects and for the context", async () => {
  for (const at of ["clReleaseCommandQueue", "clReleaseContext"]) {
    const [result] = await resultsOf("latency/launch", { faults: [{ at, do: "crash" }] });
    assert.deepEqual([result.outcome, result.step, result.metrics], ["crash", "release", []]);
  }
});

Deno.test("after a lost device, the next case gets a fresh worker", async () => {
  using folder = scratch();
  const suite = folder.file(
    "pids.ts",
    `import { check, suite } from "${MAIN}";
     export default suite("pid", [check("of", { axes: { n: [1, 2, 3] }, run(t, { n }) {
       t.record({ pid: Deno.pid });
       if (n === 2) t.queue.finish();
     } })], { blameDriver: true });`,
  );
  const faults = [{ at: "finish", do: "error", value: CL.OUT_OF_RESOURCES }];
  const results = await resultsOf(`pid --suite ${suite}`, { faults });
  assert.equal(outcomes(results), "pass,fail,pass");
  const [first, second, third] = results.map(({ details }) => details.pid);
  assert.deepEqual([first === second, second === third], [true, false]);
});

Deno.test("a worker that cannot be killed ends its device's run, and not the next device's", async () => {
  const faults = [
    { at: "devices", do: "twin" },
    inLaunch("unkillable", { value: 14, times: 1 }),
    inLaunch("error", { value: CL.INVALID_OPERATION }),
  ];
  const results = await resultsOf(`${CASES} --device all`, { faults });
  assert.equal(outcomes(results), "pass,fail,notrun,pass,fail,notrun");
  assert.match(results[2].message, /could not be killed/);
});

/** Starts a run, and returns once its worker is stuck in the second case. */
async function stuckRun(folder, ...args) {
  const faults = [inLaunch("hang", { text: folder.file("pid", "") })];
  const parent = start(Deno.execPath(), ["run", "-A", MAIN, ...CASES.split(" "), ...args], {
    faults,
  });
  return { parent, worker: await until(() => Number(folder.read("pid"))) };
}

function isGone(pid) {
  try {
    return /\) Z /.test(Deno.readTextFileSync(`/proc/${pid}/stat`));
  } catch {
    return true;
  }
}

for (
  const [signal, toWorkerToo] of [["SIGINT", true], ["SIGTERM", false], ["SIGHUP", true], [
    "SIGXCPU",
    true,
  ]]
) {
  Deno.test(`${signal} writes the report with the rest not run, and exits 130`, async () => {
    using folder = scratch();
    const { parent, worker } = await stuckRun(folder, "--json", folder.file("out.json"));
    if (toWorkerToo) Deno.kill(worker, signal);
    parent.kill(signal);
    assert.equal((await finished(parent)).code, 130);
    assert.equal(outcomes(JSON.parse(folder.read("out.json")).results), "pass,notrun,notrun");
    assert.ok(isGone(worker));
  });
}

Deno.test("a killed parent leaves no worker, and a report that can be resumed", async () => {
  using folder = scratch();
  const out = folder.file("out.json", "old");
  const saved = () => JSON.parse(folder.read("out.json")).results;
  const { parent, worker } = await stuckRun(folder, "--json", out, "--seed", "7");
  await until(() => saved()[0].outcome === "pass");
  parent.kill("SIGKILL");
  await finished(parent);
  await until(() => isGone(worker));
  const before = saved();
  assert.equal(outcomes(before), "pass,notrun,notrun");

  const resume = (args, setting) => clbench(["--resume", out, ...args], setting);
  assertRefused(await resume(["--seed", "1"]), /the report has seed 7, not 1/);
  assertRefused(await resume(["--level", "full"]), /the report has level quick, not full/);
  assertRefused(await resume([], { driver: "rusticl" }), /is of pthread.*not of llvmpipe/);
  assert.deepEqual(saved(), before);
  assert.equal((await resume(["--memory", "1MiB"])).code, 0);
  assert.equal(outcomes(saved()), "pass,pass,pass");
  assert.deepEqual(saved()[0], before[0]);
  assert.match(saved()[1].repeat, /--seed 7/);
});

/** Starts a run, and returns once its worker has stopped itself in the second case. */
async function pausedRun(folder, [program, ...before], ...args) {
  const faults = [inLaunch("stop", { text: folder.file("pid", ""), times: 1 })];
  const parent = start(program, [...before, "run", "-A", MAIN, ...CASES.split(" "), ...args], {
    faults,
  });
  const worker = await until(() => Number(folder.read("pid")));
  await until(() => /\) T /.test(Deno.readTextFileSync(`/proc/${worker}/stat`)));
  return { parent, worker };
}

Deno.test("under nohup, a hang-up changes nothing", async () => {
  using folder = scratch();
  const { parent, worker } = await pausedRun(folder, ["nohup", Deno.execPath()]);
  parent.kill("SIGHUP");
  Deno.kill(worker, "SIGCONT");
  assert.match((await finished(parent)).stdout, /OK: 3 pass/);
});

Deno.test("ten times as many cases leak no handles and no memory", async () => {
  using folder = scratch();
  const suite = folder.file(
    "rounds.ts",
    `import { check, suite, suites } from "${MAIN}";
     const { symbols } = Deno.dlopen("${faultyDriver()}", {
       faulty_live_handles: { parameters: [], result: "i32" },
     });
     const some = [suites.queue.cases[1], suites.allocations.cases[10], suites.latency.cases[0]];
     export default suite("rounds", Array.from({ length: 11 }, (_, round) => [
       ...some.map((each) => ({ ...each, id: round + "/" + each.id })),
       ...check(round + "/census", {
         run: (t) => t.record({ handles: symbols.faulty_live_handles(), ...Deno.memoryUsage() }),
       }),
     ]));`,
  );
  const args = ["rounds", "--suite", suite, "--memory", "128MiB", "--json", "-"];
  // Left to itself, glibc raises this threshold and then keeps hundreds of MiB that were freed.
  const env = { MALLOC_MMAP_THRESHOLD_: String(128 * 1024) };
  const { code, stdout, stderr } = await clbench(args, { faults: [], env });
  assert.equal(code, 0, stderr);
  const [first, ...rest] = JSON.parse(stdout).results.filter(({ id }) => id.endsWith("census"))
    .map(({ details }) => details);
  assert.deepEqual(rest.map(({ handles }) => handles), Array(10).fill(first.handles));
  // Each round allocates 256 MiB.
  assert.ok(rest.at(-1).rss - first.rss < 16 * 2 ** 20, `${first.rss} to ${rest.at(-1).rss}`);
});

Deno.test("a run that is suspended for longer than the timeout blames nobody", async () => {
  using folder = scratch();
  const { parent, worker } = await pausedRun(folder, [Deno.execPath()], "--timeout", "5");
  parent.kill("SIGSTOP");
  await new Promise((resolve) => setTimeout(resolve, 6000));
  parent.kill("SIGCONT");
  Deno.kill(worker, "SIGCONT");
  assert.match((await finished(parent)).stdout, /OK: 3 pass/);
});

Deno.test("a driver may take as long to start as the timeout allows", async () => {
  const faults = [{ at: "devices", do: "delay", value: 21e6, times: 1 }];
  assert.equal(outcomes(await resultsOf("queue/events --memory 1MiB", { faults })), "pass");
});

Deno.test("a driver's forked child ends with the run, however that ends", async () => {
  for (const killed of [false, true]) {
    using folder = scratch();
    const faults = [inLaunch("fork", { text: folder.file("pid", ""), times: 1 })];
    if (killed) faults.push(inLaunch("hang", { skip: 1 }));
    const parent = start(Deno.execPath(), ["run", "-A", MAIN, ...CASES.split(" ")], { faults });
    const child = await until(() => Number(folder.read("pid")));
    if (killed) parent.kill("SIGKILL");
    await finished(parent);
    await until(() => isGone(child));
  }
});
