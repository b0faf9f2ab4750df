import assert from "node:assert/strict";
import { clbench, resultsOf, script } from "../../testing/helpers/cli.ts";
import { compile, ROOT, scratch } from "../../testing/helpers/files.ts";
import { DIRECT_DRIVER } from "./direct_driver.ts";
import { SYMBOLS } from "./symbols.ts";

Deno.test("a call that the loader lacks is a skip that names it, unless it can be done without", async () => {
  using folder = scratch();
  const calls = Object.keys(SYMBOLS).filter((name) => !SYMBOLS[name].optional);
  const CLBENCH_LIBRARY = compile(
    folder.file("old.so"),
    `${ROOT}/testing/faults/old_loader.c`,
    `-DCALLS=${calls.map((name) => `FORWARD(${name})`).join(" ")}`,
  );
  const results = await resultsOf("api/errors/svm svm/pointers --jobs 1", {
    env: { CLBENCH_LIBRARY },
  });
  assert.equal(results.length, 2);
  for (const { outcome, message } of results) {
    assert.equal(outcome, "skip", message);
    assert.match(message, /loader .*old\.so is too old to have cl\w+/);
  }

  const kernel = folder.file("k.cl", "kernel void k(global int *x) { x[get_global_id(0)] = 7; }");
  const [judged] = await resultsOf(`kernel ${kernel} --global 64 --local 8`, {
    env: { CLBENCH_LIBRARY },
  });
  assert.equal(judged.outcome, "pass", judged.message);
});

Deno.test("a driver runs a kernel without the loader", async () => {
  const library = Deno.readTextFileSync("/etc/OpenCL/vendors/pocl.icd").trim();
  const { stdout, stderr } = await script(
    `import { probe } from "${ROOT}/runner/drivers/inventory.ts";
     console.log(probe("0:0", () => {}).compiled);`,
    { env: { [DIRECT_DRIVER]: library, CLBENCH_LIBRARY: "missing" } },
  );
  assert.equal(stdout, "true\n", stderr);
});

Deno.test("--env sets a variable for the workers", async () => {
  const { code, stderr } = await clbench(["devices", "--env", "CLBENCH_LIBRARY=missing.so"]);
  assert.equal(code, 3);
  assert.match(stderr, /cannot load missing\.so/);
});
