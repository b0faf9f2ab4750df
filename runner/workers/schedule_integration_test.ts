import assert from "node:assert/strict";
import { MiB } from "../../base/format.ts";
import { MAIN, resultsOf } from "../../testing/helpers/cli.ts";
import { DISCRETE, faultyDriver, nvidia } from "../../testing/helpers/drivers.ts";
import { scratch } from "../../testing/helpers/files.ts";

/** The results of a user's suite of checks, each of which records its worker and its budget. */
async function resultsOfChecks(bodies, options, line, setting) {
  using folder = scratch();
  const checks = bodies.map((body, n) =>
    `check("${n}", { async run(t) { t.record({ pid: Deno.pid, budget: t.memory.budget }); ${body} } })`
  );
  const source = `import { check, suite } from "${MAIN}";
    const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
    export default suite("mine", [${checks}], ${options});`;
  return await resultsOf(
    `mine --suite ${folder.file("mine.ts", source)} --memory 8MiB ${line}`,
    setting,
  );
}

const workersOf = (results) => new Set(results.map(({ details }) => details.pid)).size;
const PARALLEL = "{ parallel: true }";

Deno.test("parallel checks share the budget and are reported in order; others run alone", async () => {
  const bodies = ["await sleep(500)", "", "t.fail('wrong')", ""];
  using folder = scratch();
  // An unexpected failure would be confirmed in a further worker.
  const line = `--jobs 2 --expect ${folder.file("expected.csv", "mine/2,Fail")}`;
  const together = await resultsOfChecks(bodies, PARALLEL, line);
  const alone = await resultsOfChecks(bodies, "{}", line);
  for (const results of [together, alone]) {
    assert.equal(
      results.map(({ id, outcome }) => id + outcome).join(),
      "mine/0pass,mine/1pass,mine/2fail,mine/3pass",
    );
  }
  assert.deepEqual([workersOf(together), together[0].details.budget], [2, 4 * MiB]);
  assert.deepEqual([workersOf(alone), alone[0].details.budget], [1, 8 * MiB]);
});

Deno.test("a case that runs out of memory in company is judged again alone", async () => {
  const inCompany = `t.memory.budget < ${8 * MiB}`;
  const bodies = [
    `if (${inCompany}) t.context.createBuffer(4096)`,
    `if (${inCompany}) Deno.kill(Deno.pid, "SIGKILL")`,
  ];
  const faults = [{ at: "buffer", do: "error", value: -4 }];
  for (
    const { outcome, details } of await resultsOfChecks(bodies, PARALLEL, "--jobs 2", {
      faults,
    })
  ) {
    assert.deepEqual([outcome, details.budget], ["pass", 8 * MiB]);
  }
});

Deno.test("a fault in the buffer that workers keep on a shared GPU is no case's fault", async () => {
  for (const [action, budget] of [["error", 4 * MiB], ["crash", 8 * MiB]]) {
    const faults = [...DISCRETE, { at: "buffer", do: action, value: -30 }];
    const results = await resultsOfChecks(["", ""], PARALLEL, "--jobs 2", { faults });
    for (const { outcome, details } of results) {
      assert.deepEqual([outcome, details.budget], ["pass", budget]);
    }
  }
});

Deno.test("a GPU in exclusive mode gets one worker", async () => {
  using folder = scratch();
  const resultsOn = (kind) =>
    resultsOfChecks(["", ""], PARALLEL, "--jobs 2", nvidia(folder.path, kind));
  const budgetsOf = (results) => results.map(({ details }) => details.budget / MiB);
  // A GPU's workers start in turn, so the first may take both checks. The budget shows two planned.
  assert.deepEqual(budgetsOf(await resultsOn("plain")), [4, 4]);
  const exclusive = await resultsOn("exclusive");
  assert.deepEqual([workersOf(exclusive), budgetsOf(exclusive)], [1, [8, 8]]);
});

Deno.test("a worker's programs are bounded", async () => {
  const census = `t.record({ handles: Deno.dlopen("${faultyDriver()}", {
    faulty_live_handles: { parameters: [], result: "i32" } }).symbols.faulty_live_handles() })`;
  const build = (name) =>
    `for (let n = 0; n < 17; n++) t.kernel(\`kernel void k() {} // ${name}\${n}\`, "k")`;
  const results = await resultsOfChecks(
    [build("a"), census, build("b"), census],
    "{}",
    "--jobs 1",
    { faults: [] },
  );
  assert.equal(results[3].details.handles, results[1].details.handles);
});

Deno.test("a spare worker builds a measurement's program ahead, and its crash is no check's", async () => {
  using folder = scratch();
  const results = await resultsOf(
    `api/creation events/graphs callbacks/context compute/float --jobs 3 --trace ${
      folder.file("trace")
    }`,
    { faults: [{ at: "source", do: "crash", match: "multiply_add" }] },
  );
  assert.deepEqual(results.map(({ outcome }) => outcome), ["pass", "pass", "pass", "crash"]);
  assert.equal(folder.read("trace").match(/build ahead/g).length, 1);
});
