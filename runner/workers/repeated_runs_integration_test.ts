import assert from "node:assert/strict";
import { isIncomplete, problemsIn } from "../../base/result.ts";
import { passedKeys } from "../../base/subcase_keys.ts";
import { beforeRerun, joinRecords, recordOf } from "../../base/verdicts.ts";
import { hasFailed, merge, parseReport, toJson } from "../../mod.ts";
import { fromResult, toResult } from "../../report/stored/conversion.ts";
import { clbench, resultsOf, userSuite } from "../../testing/helpers/cli.ts";
import { fc } from "../../testing/helpers/deps.ts";
import { report, result } from "../../testing/helpers/reports.ts";
import { RepeatedRuns } from "./repeated_runs.ts";

const KEYS = Array.from({ length: 10 }, (_, n) => `n=${n}`);
const PASSED = recordOf({ outcome: "pass" });

/** Workers that do what `events` says next, and then only pass. `seen` gets each failure as it happens. */
function scriptedWorkers(events, seen, isCrowded) {
  return ({ judged, needsFreshWorker }) => {
    const verdicts = [];
    const ranAfter = needsFreshWorker || events.length % 3 === 0 ? [] : ["earlier"];
    const end = (ending) => Promise.resolve({ verdicts, ending, ranAfter });
    for (const key of KEYS.filter((key) => !judged.includes(key))) {
      const event = events.shift() ?? "pass";
      if (/^(fail|crash|timeout)$/.test(event)) seen.add(`${event} ${key}`);
      if (event === "killed" && !isCrowded) seen.add(`crash ${key}`);
      if (event === "stopped") return end({ kind: "stopped", reason: "interrupted" });
      if (event === "memory") {
        return end({ kind: "finished", record: PASSED, isOutOfMemory: true, ceiling: 1 });
      }
      if (/^(crash|timeout|killed)$/.test(event)) {
        const mayBeLoad = event === "killed";
        const verdict = { key, outcome: mayBeLoad ? "crash" : event, message: event };
        return end({ kind: "died", verdict, mayBeLoad });
      }
      verdicts.push({ key, outcome: event === "restart" ? "pass" : event, message: event });
      if (event === "restart") return end({ kind: "restart" });
    }
    return end({ kind: "finished", record: PASSED });
  };
}

Deno.test("whatever happens, a failure that a worker saw is in the final report", () => {
  const event = fc.constantFrom(
    ...["pass", "pass", "pass", "skip", "fail", "crash", "timeout"],
    ...["killed", "restart", "memory", "stopped"],
  );
  const session = fc.record({
    events: fc.array(event, { maxLength: 40 }),
    repeat: fc.integer({ min: 1, max: 3 }),
    isCrowded: fc.boolean(),
    areExpected: fc.boolean(),
  });
  return fc.assert(
    fc.asyncProperty(fc.array(session, { minLength: 1, maxLength: 3 }), async (sessions) => {
      const seen = new Set();
      let saved;
      for (const { events: [...events], repeat, isCrowded, areExpected } of sessions) {
        const trial = new RepeatedRuns(repeat);
        const run = (isCrowded) =>
          trial.run(scriptedWorkers(events, seen, isCrowded), {
            isCrowded,
            isExpected: () => areExpected,
          });
        if (!await run(isCrowded)) assert.ok(await run(false));
        // Each further session resumes from the file of the one before.
        const earlier = beforeRerun(fromResult(saved?.results[0] ?? result("a/b")));
        const later = toResult(result("a/b"), joinRecords(earlier, trial.record));
        saved = parseReport(toJson(report([later])));
      }
      const merged = merge([report([result("a/other")]), saved]);
      const final = merged.results.find(({ id }) => id === "a/b");
      const reported = new Set(problemsIn(final).map(({ outcome, key }) => `${outcome} ${key}`));
      assert.deepEqual([...seen.difference(reported)], []);
      if (seen.size > 0) assert.ok(hasFailed(merged));
      // What was not judged is never a pass.
      if (final.outcome === "pass") {
        assert.ok(!isIncomplete(final));
        assert.equal(passedKeys(final.subcases).length + final.subcases.skipped, KEYS.length);
      }
    }),
    { numRuns: 500 },
  );
});

/** Checks that count their runs in a file, which outlives any worker. */
const SUITE = `
  const turnOf = (name) => {
    const path = import.meta.dirname + "/" + name;
    Deno.writeTextFileSync(path, ".", { append: true });
    return Deno.statSync(path).size;
  };
  const forEver = () => new Promise((resolve) => setTimeout(resolve, 1e6));
  const each = (bodies) => ({
    *subcases() { for (const [key, run] of Object.entries(bodies)) yield { key, run }; },
  });
  let isDamaged = false;
  export default suite("s", [
    check("damaging", { run() { isDamaged = true; } }),
    check("harmless", { run() {} }),
    check("victim", each({ good() {}, touched: (t) => isDamaged ? t.fail("damaged") : true })),
    check("once", { run: (t) => turnOf("once") > 1 || t.fail("wrong") }),
    check("hangs", each({
      wrong: (t) => turnOf("wrong") > 1 || t.fail("wrong"),
      hang: () => turnOf("hang") > 1 || forEver(),
    })),
    check("stalls", { run: () => turnOf("stalls") > 1 || forEver() }),
    check("busy", { async run(t) {
      for (let n = 0; n < 50; n++) t.step(), await new Promise((resolve) => setTimeout(resolve, 100));
      turnOf("finished");
    } }),
    check("starved", { async run() {
      turnOf("starved");
      while (!(await import("node:fs")).existsSync(import.meta.dirname + "/finished")) {
        await new Promise((resolve) => setTimeout(resolve, 100));
      }
      return turnOf("starved") === 2;
    } }),
    check("worsens", each({
      old: (t) => t.fail("old"),
      new: () => turnOf("new") !== 2 || process.abort(),
    })),
    check("vanishes", { run: (t) => turnOf("vanishes") > 1 ? t.skip("gone") : t.fail("wrong") }),
  ], { parallel: true });`;

async function run(line) {
  using mine = userSuite(SUITE);
  return await resultsOf(`${line} --suite ${mine.module}`);
}
const problemsOf = (result) => problemsIn(result).map(({ outcome, key }) => `${outcome} ${key}`);

Deno.test("a failure that an earlier case causes stands, and names that case", async () => {
  const [damaging, , victim] = await run("s/damaging s/harmless s/victim --jobs 1");
  assert.deepEqual([damaging.outcome, victim.outcome, victim.subcases.passed], ["pass", "fail", 1]);
  assert.match(victim.message, /^touched: damaged .*did not recur in a fresh worker.* s\/damaging/);
});

Deno.test("a failure that does not recur stands, and says what ran before it", async () => {
  const [, once] = await run("s/harmless s/once --jobs 1");
  assert.equal(once.outcome, "fail");
  assert.match(once.message, /^wrong \(intermittent: .* after s\/harmless\)$/);
});

Deno.test("a deadlock that happens once in company stands", async () => {
  const [hangs, stalls] = await run("s/hangs s/stalls --jobs 2 --timeout 1.5");
  assert.deepEqual([problemsOf(hangs), stalls.outcome], [
    ["fail wrong", "timeout hang"],
    "timeout",
  ]);
});

Deno.test("a worker that wakes when the others have finished passes, in the same run of its case", async () => {
  const results = await run("s/busy s/starved --jobs 2 --timeout 1.5");
  assert.deepEqual(results.map(({ outcome }) => outcome), ["pass", "pass"]);
});

Deno.test("under --repeat, a hang in company counts, and so does every later problem", async () => {
  const [stalls, worsens, vanishes] = await run(
    "s/stalls s/worsens s/vanishes --jobs 3 --timeout 1.5 --repeat 3",
  );
  assert.deepEqual([stalls.outcome, stalls.repeats], ["timeout", { runs: 3, problems: 1 }]);
  assert.deepEqual(problemsOf(worsens), ["fail old", "crash new"]);
  assert.equal(vanishes.outcome, "fail");
});

Deno.test("an expected failure hides no crash of a later run", async () => {
  using mine = userSuite(SUITE);
  const expected = mine.file("expected.csv", "s/worsens/old,Fail");
  const line = ["s/worsens", "--suite", mine.module, "--expect", expected];
  assert.equal((await clbench([...line, "--repeat", "3"])).code, 1);
  assert.equal((await clbench(line)).code, 0);
});
