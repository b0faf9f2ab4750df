import assert from "node:assert/strict";
import { MAIN, resultsOf, userSuite } from "../../testing/helpers/cli.ts";
import { rewriting } from "../../testing/helpers/drivers.ts";
import { ROOT, scratch } from "../../testing/helpers/files.ts";

const PRODUCT = `mine --suite ${ROOT}/docs/examples/matrix_product.ts`;

Deno.test("the matrix product skips what is refused, and names a best that it times afresh", async () => {
  const [{ outcome, message, details, metrics: [best, ...grid] }] = await resultsOf(PRODUCT);
  assert.equal(outcome, "pass", message);
  assert.deepEqual(Object.keys(details.refused), ["unroll=1 tile=128", "unroll=4 tile=128"]);
  const winner = grid.reduce((a, b) => b.value > a.value ? b : a);
  assert.deepEqual([grid.length, details.best, details.clock, best.name], [
    6,
    winner.at,
    "device",
    "best",
  ]);
  assert.notDeepEqual(best.samples, winner.samples);
});

Deno.test("a wrong product is no refusal: it fails, with its mismatches", async () => {
  const [{ outcome, message, mismatches }] = await resultsOf(PRODUCT, {
    faults: [rewriting("= sum;", "= sum + (row == 1 && TILE > 4) * 2e-4f;")],
  });
  assert.equal(outcome, "fail");
  assert.match(message, /the output: 256 of 65,536 values wrong; index 256 is/);
  assert.match(mismatches[0].expected, /± 0\.0001$/);
});

Deno.test("a wrong setting is listed and cannot win, and the others keep their figures", async () => {
  const faults = [rewriting("= sum;", "= sum + (TILE == 16 && UNROLL == 1);")];
  const [{ outcome, message, details }] = await resultsOf(PRODUCT, { faults });
  assert.equal(outcome, "fail");
  assert.match(
    message,
    /^1 of 6 settings wrong, first unroll=1 tile=16: .*; the best of the others/,
  );
  assert.deepEqual(Object.keys(details.wrong), ["unroll=1 tile=16"]);
  assert.equal(Object.keys(details.figures).length, 5);
  assert.notDeepEqual(details.best, { unroll: 1, tile: 16 });
});

Deno.test("a setting that crashes or throws loses no other's figure, and none is timed twice", async () => {
  using mine = userSuite(
    `const tuning = (name, mishap) => tune(name, {
       settings: { n: [1, 2, 3] },
       setup(t, { n }) {
         Deno.writeTextFileSync(Deno.env.get("LOG"), String(n), { append: true });
         return { calls: 1, run: () => n === 2 && mishap() || undefined, verify: () => true };
       },
     });
     export default suite("mine", [
       tuning("crashes", () => Deno.kill(Deno.pid, "SIGABRT")),
       tuning("throws", () => { throw new Error("oops"); }),
     ]);`,
    "tune",
  );
  const run = async (name) => {
    const env = { LOG: mine.file(name, "") };
    const [result] = await resultsOf(`mine/${name} --suite ${mine.module}`, { env });
    return [result.outcome, Object.keys(result.details.figures), mine.read(name)];
  };
  assert.deepEqual(await run("crashes"), ["fail", ["n=1", "n=3"], "123"]);
  assert.deepEqual(await run("throws"), ["error", ["n=1"], "12"]);
});

Deno.test("a large space is searched within its constraint, and a reference must do something", async () => {
  using mine = userSuite(
    `const values = Array.from({ length: 100 }, (_, n) => n);
     const rest = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
     export default suite("mine", [
       tune("large", {
         settings: { a: values, b: values },
         constraint: ({ a, b }) => a > b,
         duration: "1s",
         setup: (t, { a }) => ({ calls: 1, run: () => void rest(a / 50), verify: () => true }),
       }),
       tune("idle", {
         settings: { a: [1, 2] },
         reference: { setting: { a: 1 } },
         setup: () => ({ calls: 1, run() {}, output: () => [NaN] }),
       }),
     ]);`,
    "tune",
  );
  const [large, idle] = await resultsOf(`mine --suite ${mine.module}`);
  assert.equal(large.outcome, "pass", large.message);
  const tried = large.metrics.slice(1);
  assert.ok(tried.length > 0 && tried.every(({ at: { a, b } }) => a > b));
  assert.ok(
    large.message.endsWith(`${(4950 - tried.length).toLocaleString("en")} not tried`),
    large.message,
  );
  assert.match(idle.message, /the reference setting leaves its output/);
});

Deno.test("tune tells a refusal from an error and from a skip, and keeps one setting's memory", async () => {
  using mine = userSuite(
    `const tuning = (name, setup) => tune(name, { settings: { n: [1, 2, 3] }, setup });
     const workload = (verify) => ({ calls: 1, run() {}, verify });
     const buffers = [];
     export default suite("mine", [
       tuning("broken", (t, { n }) => workload(() => n !== 2 || new Array(-1))),
       tuning("lacking", (t) => t.skip("lacking")),
       tuning("hungry", (t) => {
         if (!buffers.every(({ released }) => released)) t.fail("an earlier buffer is alive");
         buffers.push(t.context.createBuffer(4));
         return workload(() => true);
       }),
     ]);`,
    "tune",
  );
  const results = await resultsOf(`mine --suite ${mine.module}`);
  assert.deepEqual(results.map(({ outcome }) => outcome), ["error", "skip", "pass"]);
});

Deno.test("the device's clock leaves the host's delay out, unless that clock is wrong", async () => {
  using folder = scratch();
  const module = folder.file(
    "suite.ts",
    `import { measure, suite } from "${MAIN}";
    export default suite("mine", [measure("fill", { setup(t) {
      const queue = t.context.createQueue({ profiling: true });
      const buffer = t.context.createBuffer(1 << 16);
      return { calls: 1, clock: "device", verify() {}, async run() {
        await new Promise((resolve) => setTimeout(resolve, 50));
        return queue.fill(buffer, Uint32Array.of(1), { event: true });
      } };
    } })]);`,
  );
  const timed = async (setting) => {
    const [{ metrics, details }] = await resultsOf(`mine --suite ${module}`, setting);
    return [details.clock, metrics[0].value >= 49_000];
  };
  assert.deepEqual(await timed(), ["device", false]);
  assert.deepEqual(await timed({ driver: "rusticl" }), ["host", true]);
});
