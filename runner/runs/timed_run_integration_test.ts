import assert from "node:assert/strict";
import { toJson } from "../../mod.ts";
import { MAIN, resultsOf, userSuite } from "../../testing/helpers/cli.ts";
import { runCases } from "./run_cases.ts";

const INSTALLATION = { entry: `file://${MAIN}`, suites: [], knownBugsOf: () => [] };

const SUITE = `
  export default suite("s", [
    { id: "stream", timed: { sliceLength: 4 }, *subcases(t, { start }) {
      for (let n = start; n < start + 4; n++) {
        yield { key: "n=" + n, run(t) {
          Deno.writeTextFileSync(import.meta.dirname + "/seen", n + "\\n", { append: true });
          return n === 2 ? process.abort() : n !== 5;
        } };
      }
    } },
    { id: "stuck", timed: { sliceLength: 4 }, *subcases(t, { start }) {
      yield { key: "n=" + start, run() { while (start === 0); } };
    } },
    { id: "broken", timed: { sliceLength: 4 }, subcases() { throw new Error("no stream"); } },
    { id: "together", devices: "one context", run: (t) => t.record({ n: t.context.devices.length }) },
    { id: "meeting", devices: "at once", async run(t) {
      const path = import.meta.dirname + "/arrived";
      Deno.writeTextFileSync(path, ".", { append: true });
      while (Deno.statSync(path).size < 2) await new Promise((resolve) => setTimeout(resolve, 20));
    } },
  ]);`;

Deno.test("a stream is shared by workers, outlives crashes, and resumes from its cursor", async () => {
  using mine = userSuite(SUITE);
  const options = { suites: [mine.module], patterns: ["s/stream"], jobs: 2 };
  const stop = new AbortController();
  const first = await runCases(INSTALLATION, { ...options, seconds: 60, signal: stop.signal }, {
    onChange: ({ results: [{ subcases }] }) =>
      subcases?.failed.filter(({ key }) => key).length === 2 && stop.abort(),
  });
  const [before] = first.results;
  assert.match(before.subcases.failed.at(-1).message, /of 60 s was cut short/);

  const resume = mine.file("run.json", toJson(first));
  const seconds = before.seconds + 2;
  const { results: [after] } = await runCases(
    INSTALLATION,
    { ...options, resume, seconds },
    {},
  );
  assert.deepEqual(after.subcases.failed.map(({ key }) => key).sort(), ["n=2", "n=5"]);
  assert.ok(after.cursor > before.cursor && after.subcases.passed > before.subcases.passed);
  const seen = new Set(mine.read("seen").trim().split("\n").map(Number));
  for (let n = 0; n < after.cursor; n++) assert.ok(seen.has(n), `n=${n} was left out`);
});

Deno.test("the cursor never passes a slice that is still running, or was interrupted", async () => {
  using mine = userSuite(SUITE);
  const stop = new AbortController();
  const options = { suites: [mine.module], patterns: ["s/stuck"], jobs: 2, seconds: 60 };
  const cursors = new Set();
  const { results } = await runCases(INSTALLATION, { ...options, signal: stop.signal }, {
    onChange({ results: [{ cursor = 0, subcases }] }) {
      cursors.add(cursor);
      if (subcases?.passed >= 8) stop.abort();
    },
  });
  assert.deepEqual([[...cursors], results[0].cursor], [[0], 0]);
});

Deno.test("a stream whose time is up before it has begun still runs its first slice", async () => {
  using mine = userSuite(SUITE);
  const options = { suites: [mine.module], patterns: ["s/stream"], jobs: 2, seconds: 0 };
  const { results: [{ outcome, cursor }] } = await runCases(INSTALLATION, options, {});
  assert.deepEqual([outcome, cursor], ["crash", 4]);
});

Deno.test("a stream that cannot begin ends at once", async () => {
  using mine = userSuite(SUITE);
  const options = { suites: [mine.module], patterns: ["s/broken"], seconds: 3600 };
  const { results: [{ outcome, message, endedEarly }] } = await runCases(
    INSTALLATION,
    options,
    {},
  );
  assert.deepEqual([outcome, /no stream/.test(message), endedEarly], ["error", true, true]);
});

Deno.test("a case can have several devices in one context, or run on all at once", async () => {
  using mine = userSuite(SUITE);
  const results = await resultsOf(`s/together s/meeting --suite ${mine.module} --device all`, {
    env: { POCL_DEVICES: "pthread basic" },
  });
  assert.ok(results.every(({ outcome }) => outcome === "pass"));
  assert.deepEqual(results.map(({ details }) => details?.n), [2, undefined, 2, undefined]);
  for (const { repeat } of results) assert.match(repeat, /--device '[^']+:[01],[^']+:[01]'/);
});
