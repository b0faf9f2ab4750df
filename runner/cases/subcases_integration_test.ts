import assert from "node:assert/strict";
import { resultsOf, userSuite } from "../../testing/helpers/cli.ts";
import { Session } from "./session.ts";
import { resolveSettings } from "./settings.ts";
import { runSubcases } from "./subcases.ts";

const SUITE = `
  import { hasCrashed, retryingOnCrash } from "${import.meta.resolve("./retried_steps.ts")}";
  const crash = () => process.abort();
  const crashOnce = (t, isOwn) => hasCrashed(t, "x") || retryingOnCrash(t, { name: "x", isOwn }, crash);
  const each = (bodies) => ({
    *subcases() { for (const [key, run] of Object.entries(bodies)) yield { key, run }; },
  });
  const many = (count, body) => each(Object.fromEntries(
    Array.from({ length: count }, (_, n) => ["n=" + n, (t) => body(t, n)])));
  export default suite("s", [
    check("mixed", each({
      "a/good": () => {},
      "a/wrong": (t) => t.fail("wrong value"),
      "b/crash": (t) => (t.step("deep"), crash()),
      "b/lacking": (t) => t.skip("lacking"),
      "c/false": () => false,
      "c/good": () => {},
    })),
    check("between", { *subcases() {
      let isDamaged = false;
      yield { key: "damaging", run() { isDamaged = true; } };
      if (isDamaged) crash();
      yield { key: "wrong", run: () => false };
      yield { key: "good", run() {} };
    } }),
    check("blocked", { *subcases() { yield { key: "good", run() {} }; crash(); } }),
    check("random", many(3, (t) => t.fail(String(t.random.uint32())))),
    check("hopeless", many(20, crash)),
    check("twice", { *subcases() { for (const n of [1, 2]) yield { key: "same", run() {} }; } }),
    check("narrowed", many(3, (t, n) => crashOnce(t, true) && (n !== 1 || crash()))),
    check("unexplained", many(2, (t) => crashOnce(t, true))),
    check("innocent", many(2, (t) => crashOnce(t, false))),
  ]);`;

async function run(line) {
  using mine = userSuite(SUITE);
  return await resultsOf(`${line} --suite ${mine.module}`);
}
const endings = ({ subcases }) => subcases.failed.map(({ key, outcome }) => `${outcome} ${key}`);

Deno.test("a failure or a crash hides no other subcase", async () => {
  const [result] = await run("s/mixed");
  assert.equal(result.outcome, "fail");
  assert.deepEqual(endings(result), ["fail a/wrong", "crash b/crash", "fail c/false"]);
  assert.deepEqual([result.subcases.passed, result.subcases.skipped], [2, 1]);
  assert.equal(result.subcases.failed[1].step, "deep");
  assert.match(result.repeat, / --subcase a\/wrong$/);
});

Deno.test("a crash between two subcases is the case's own, and hides neither", async () => {
  const [between, blocked] = await run("s/between s/blocked");
  assert.deepEqual([endings(between), between.subcases.passed], [["crash ", "fail wrong"], 2]);
  assert.deepEqual([endings(blocked), blocked.subcases.passed], [["crash "], 1]);
});

Deno.test("--subcase runs a subcase as it ran among the others", async () => {
  const [all] = await run("s/random");
  const [one] = await run("s/random --subcase n=2");
  assert.equal(new Set(all.subcases.failed.map(({ message }) => message)).size, 3);
  assert.deepEqual(one.subcases.failed.map(({ message }) => message), [
    all.subcases.failed[2].message,
  ]);
  assert.equal(one.subcases.omitted, 2);
});

Deno.test("a case is given up after eight crashes in a row, and the rest is not run", async () => {
  const [result] = await run("s/hopeless");
  assert.equal(result.outcome, "crash");
  assert.deepEqual(endings(result).slice(7), ["crash n=7", "notrun "]);
  assert.match(result.subcases.failed[8].message, /not run, since 8 subcases in a row crashed/);
});

Deno.test("a key that is used twice is the suite's error", async () => {
  const [{ outcome, message }] = await run("s/twice");
  assert.equal(outcome, "error");
  assert.match(message, /two subcases have the key "same"/);
});

Deno.test("a retried step's crash is laid to the subcase that crashes alone, or else to the case", async () => {
  const [narrowed, unexplained, innocent] = await run("s/narrowed s/unexplained s/innocent");
  assert.deepEqual(endings(narrowed), ["crash n=1"]);
  assert.deepEqual(endings(unexplained), ["crash "]);
  assert.equal(innocent.outcome, "pass");
  assert.match(innocent.warnings[0], /shares with other cases/);
});

Deno.test("a subcase that is known to hang a GPU runs only if its whole key is given", async () => {
  const affects = (id) => id === "s/c/fill/large";
  using session = new Session(undefined, () => [{ id: "stuck", hangsGpu: true, affects }]);
  const subject = {
    subcases: () => ["fill/small", "fill/large"].map((key) => ({ key, run() {} })),
  };
  async function verdictOnLarge(only) {
    await using t = session.open("s/c", resolveSettings({ wide: true }));
    const verdicts = [];
    await runSubcases(t, subject, { only, onProgress: ({ verdict }) => verdicts.push(verdict) });
    return verdicts.at(-1);
  }
  for (const only of [undefined, ["fill"], ["fill/l*"]]) {
    const { outcome, message } = await verdictOnLarge(only);
    assert.equal(outcome, "skip");
    assert.match(message, /known bug stuck hangs the GPU here; --subcase fill\/large runs it/);
  }
  assert.equal((await verdictOnLarge(["fill/large"])).outcome, "pass");
});
