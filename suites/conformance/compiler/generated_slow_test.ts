import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { expectCaught, finished, resultsOf, start } from "../../../testing/helpers/cli.ts";
import { faultyDriver, rewriting } from "../../../testing/helpers/drivers.ts";
import { scratch } from "../../../testing/helpers/files.ts";

const faults = [rewriting("in[", "in[1 + ")];

Deno.test("each part notices a miscompiled kernel", async () => {
  const results = await resultsOf("compiler/generated", { driver: "oclgrind", faults });
  assert.deepEqual(
    new Set(results.map(({ outcome, failure }) => `${outcome} ${failure?.kind}`)),
    new Set(["fail wrong-value"]),
  );
});

Deno.test("the quick level notices a fault that only a large kernel meets, and reduces it", async () => {
  const { message } = await expectCaught("compiler/generated/part=large", {
    driver: "oclgrind",
    faults: [rewriting("for (uint i = 0; i <", "for (uint i = 1; i <")],
  });
  assert.ok(message.split("\n").length <= 30, message);
});

Deno.test("a miscompiled kernel is reduced to a few lines, and its reproducer fails from C", async () => {
  using folder = scratch();
  const { message } = await expectCaught(`compiler/generated/part=2 --repro ${folder.path}`, {
    driver: "oclgrind",
    faults,
  });
  assert.ok(message.split("\n").length < 12, message);
  assert.match(message, /which -cl-opt-disable does not cure/);

  const program = `${folder.path}/program`;
  const [file] = globSync(`${folder.path}/*.c`);
  assert.equal((await finished(start("cc", [file, "-o", program, "-lOpenCL"]))).code, 0);
  assert.equal((await finished(start(program, []))).code, 0);
  const planted = { faults, env: { LD_PRELOAD: faultyDriver() } };
  assert.equal((await finished(start(program, [], planted))).code, 1);
});
