import assert from "node:assert/strict";
import { join } from "node:path";
import { resultsOf, script } from "../helpers/cli.ts";
import { ALL_DRIVERS } from "../helpers/drivers.ts";
import { ROOT } from "../helpers/files.ts";
import { STAND_INS, standIn } from "./mod.ts";

const ignore = !ALL_DRIVERS;

/** The subcases that are right to fail on a stand-in, beyond the known bugs of the driver beneath. */
const RIGHTLY_FAILING = {
  // The device may write 32 images, where the minimum is 64.
  geforce: ["api/minimums/maxWriteImageArgs"],
  // This is the known bug intel-sub-buffer-host-ptr, whose entry is for another alignment.
  radeon: ["api/queries/subBuffer"],
  // The device's 2D images end at 8,192 pixels, where the minimum is 16,384.
  clvk: ["api/minimums/image2dMaxWidth", "api/minimums/image2dMaxHeight"],
};

/** The ids of all that has gone wrong and is no known bug, each with its message. */
const unexplained = (results) =>
  Object.fromEntries(
    results.filter(({ outcome, known }) =>
      outcome === "error" || !known && !/pass|skip/.test(outcome)
    )
      .flatMap(({ id, message, subcases }) => {
        const failed = subcases?.failed.filter(({ known }) => !known) ?? [];
        return failed.length > 0
          ? failed.map((each) => [`${id}/${each.key}`, each.message])
          : [[id, message]];
      }),
  );

Deno.test("a stand-in refuses what its device lacks", { ignore }, async () => {
  const attempts = `
    using context = openContext();
    using queue = context.createQueue();
    const build = (body, flags) => context.build("kernel void k(global float *x, local int *room) {" + body + "}", { flags });
    const run = (local, bytes) =>
      queue.run(build("*room = 1;").kernel("k"), [context.createBuffer(4), { local: bytes }], { global: local, local });
    const attempts = {
      usual: () => run(256, 32768),
      group: () => run(512, 4),
      localMemory: () => run(1, 32769),
      language: () => build("", "-cl-std=CL3.0"),
      type: () => build("double y = *x;"),
      builtIn: () => build("*x = get_sub_group_id();"),
      query: () => context.device.info("svmCapabilities"),
      queue: () => context.createQueue({ outOfOrder: true }),
    };
    for (const [name, attempt] of Object.entries(attempts)) {
      try { attempt(); console.log(name); } catch { continue; }
    }
    queue.finish();`;
  const allowedOn = async (name) =>
    (await script(attempts, { env: standIn(name) })).stdout.trim().split("\n").join(" ");
  assert.equal(await allowedOn("apple"), "usual");
  assert.equal(await allowedOn("geforce"), "usual group localMemory language type query queue");
});

Deno.test(
  "a stand-in refuses SPIR-V with an order or a scope that it lacks",
  { ignore },
  async () => {
    const attempts = `
    const { Module } = await import("${ROOT}/suites/kit/spirv/module.ts");
    const { Arithmetic } = await import("${ROOT}/suites/kit/spirv/arithmetic.ts");
    using context = openContext();
    for (const [name, scope, semantics] of [["usual", 2, 0x108], ["order", 2, 0x110], ["scope", 1, 0x108]]) {
      const body = new Arithmetic(new Module(64), []);
      body.effect("MemoryBarrier", body.module.uint(scope), body.module.uint(semantics));
      body.effect("Return");
      try { context.buildSpirv(body.endAsKernel("k")); console.log(name); } catch { continue; }
    }`;
    assert.equal((await script(attempts, { env: standIn("rusticl") })).stdout, "usual\n");
    assert.equal((await script(attempts, { env: standIn("clvk") })).stdout, "usual\nscope\n");
  },
);

for (const name of STAND_INS) {
  Deno.test(`the quick level on a stand-in: ${name}`, { ignore }, async () => {
    const results = await resultsOf("--memory 128MiB", { env: standIn(name) });
    const failures = unexplained(results);
    assert.deepEqual(Object.keys(failures), RIGHTLY_FAILING[name] ?? [], Deno.inspect(failures));
    assert.ok(results.filter(({ outcome }) => outcome === "pass").length > 400);
    if (name === "arc" || name === "igpu") {
      assert.equal(results.find(({ id }) => id === "compute/dot").outcome, "pass");
    }
  });

  Deno.test(`fuzz, burn and kernel on a stand-in: ${name}`, { ignore }, async () => {
    for (
      const line of [
        "fuzz --duration 5s",
        "fuzz --target api --duration 3s",
        "burn --duration 3s --memory 128MiB",
        `kernel ${join(ROOT, "testing/kernels/reduction.cl")} --global 64 --local 64`,
      ]
    ) {
      const results = await resultsOf(line, { env: standIn(name) });
      assert.ok(results.every(({ outcome }) => outcome !== "error"), line);
      assert.ok(results.some(({ outcome }) => /pass|fail|crash/.test(outcome)), line);
      // A campaign may find a miscompilation of the driver beneath, but a refusal is the stand-in's.
      const counts = (message) =>
        !line.startsWith("fuzz") || /returned CL_|stand-in:/.test(message);
      assert.deepEqual(Object.values(unexplained(results)).filter(counts), [], line);
    }
  });
}
