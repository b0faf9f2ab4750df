import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { createRandom } from "../../../runner/cases/random.ts";
import { expectCaught, finished, resultsOf, start } from "../../../testing/cli.ts";
import { ALL_DRIVERS, faultyDriver, rewriting } from "../../../testing/drivers.ts";
import { scratch } from "../../../testing/files.ts";
import { evaluate } from "../../kit/generator/evaluate.ts";
import { generateItems, generateTree } from "../../kit/generator/generate.ts";
import { printKernel } from "../../kit/generator/print.ts";
import { INT, UINT, VARIABLES } from "../../kit/generator/tree.ts";

const sourceFor = (seed) => {
  const random = createRandom(seed, "kernel");
  return printKernel(generateTree(random, generateItems(random, 4)), 4);
};

Deno.test("the seed decides the kernel", () => {
  assert.equal(sourceFor(1), sourceFor(1));
  assert.equal(new Set([1, 2, 3, 4, 5].map(sourceFor)).size, 5);
});

Deno.test("the evaluator refuses what OpenCL C leaves undefined", () => {
  const items = generateItems(createRandom(1, "items"), 1);
  function result(type, name, ...values) {
    const variable = VARIABLES.find((each) => each.type === type);
    const args = values.map((value) => ({ kind: "constant", type, value }));
    const value = { kind: "operation", type, name, args };
    const statement = { kind: "assign", place: { kind: "place", type, variable }, value };
    return evaluate([statement], items)?.[0][variable.name][0];
  }
  assert.equal(result(UINT, "add", 2n ** 32n - 1n, 2n), 1n);
  assert.equal(result(INT, "add", 2n ** 31n - 1n, 1n), undefined);
  assert.equal(result(INT, "negate", -(2n ** 31n)), undefined);
  assert.equal(result(UINT, "divide", 1n, 0n), undefined);
});

// Oclgrind builds quickest, and without its optimiser it builds rightly.
const UNOPTIMISED = { OCLGRIND_BUILD_OPTIONS: "-cl-opt-disable" };

Deno.test("a miscompiled kernel is shrunk to a few lines, and its reproducer fails from C", async () => {
  using folder = scratch();
  const sound = { driver: "oclgrind", env: UNOPTIMISED };
  const faulty = { ...sound, faults: [rewriting("% get_local_size(0)]", "% 32]")] };
  const { message } = await expectCaught(
    `compiler/generated/part=2 --repro ${folder.path}`,
    faulty,
  );
  assert.ok(message.split("\n").length < 30, message);
  assert.match(message, /room\[/);

  const program = `${folder.path}/program`;
  const [file] = globSync(`${folder.path}/*.c`);
  assert.equal((await finished(start("cc", [file, "-o", program, "-lOpenCL"]))).code, 0);
  assert.equal((await finished(start(program, []))).code, 0);
  const planted = { faults: faulty.faults, env: { LD_PRELOAD: faultyDriver() } };
  assert.equal((await finished(start(program, [], planted))).code, 1);
});

Deno.test("Oclgrind finds no race, bad access or uninitialised value in generated kernels", async () => {
  using folder = scratch();
  const checks = { OCLGRIND_DATA_RACES: "1", OCLGRIND_UNINITIALIZED: "1" };
  const env = { ...UNOPTIMISED, ...checks, OCLGRIND_LOG: folder.file("log", "") };
  const line = `compiler/generated/part=1 --level ${ALL_DRIVERS ? "full" : "quick"}`;
  const [{ outcome, message }] = await resultsOf(line, { driver: "oclgrind", env });
  assert.equal(outcome, "pass", message);
  assert.equal(folder.read("log"), "");
});
