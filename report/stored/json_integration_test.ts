import assert from "node:assert/strict";
import { parseReport, readReport, toJson } from "../../mod.ts";
import { clbench, MAIN, resultsOf } from "../../testing/helpers/cli.ts";
import { fc, loadAjv } from "../../testing/helpers/deps.ts";
import { scratch } from "../../testing/helpers/files.ts";
import { hostileReport, metric, report, result, SAVED } from "../../testing/helpers/reports.ts";
import schema from "../report.schema.json" with { type: "json" };

const { Ajv2020 } = await loadAjv();
const isValid = new Ajv2020({ allowUnionTypes: true }).compile(schema);
const SAVED_TEXT = Deno.readTextFileSync(SAVED);

Deno.test("a saved report of format 1 opens, whole", async () => {
  const saved = await readReport(SAVED);
  assert.equal(saved.results.length, 63);
  const upgraded = JSON.parse(toJson(saved));
  const links = upgraded.results.flatMap(({ link }) => link?.current ?? []);
  assert.deepEqual([...new Set(links)], ["PCIe 5.0 x16"]);
  for (const each of upgraded.results) delete each.link;
  assert.deepEqual(upgraded, JSON.parse(SAVED_TEXT));
  assert.ok(isValid(saved));
});

Deno.test("what earlier releases stored in another form is upgraded as it is read", () => {
  const health = { before: {}, after: {} };
  const { results: [labelled, burn, known, fuzz] } = parseReport(toJson(report([
    result("a/labelled", { metrics: [{ ...metric(1), size: 64, at: { cached: true } }] }),
    result("burn/device", { health, details: { highest: { power: 700 } } }),
    result("a/known", { outcome: "crash", known: "it crashes" }),
    result("fuzz/kernels", {
      details: { duration: 9, without: ["goto"] },
    }),
  ])));
  assert.deepEqual([labelled.metrics[0].size, labelled.metrics[0].at], ["64", { cached: "true" }]);
  assert.deepEqual(fuzz.campaign, {
    duration: 9,
    without: ["goto"],
  });
  assert.deepEqual(burn.health.highest, { power: 700 });
  assert.deepEqual(known.failure, { kind: "crash", bugs: ["it crashes"], explained: true });
});

Deno.test("a BOM, CRLF and fields from a later release change nothing", async () => {
  using folder = scratch();
  const later = { ...hostileReport(), later: { field: 1 } };
  const path = folder.file("r.json", `\ufeff\r\n${toJson(later).replaceAll("\n", "\r\n")}`);
  assert.deepEqual(await readReport(path), later);
});

Deno.test("every field that a run writes is in the schema", async () => {
  const results = await resultsOf(
    "dma/sequence/queues=1/events=true images/1Dbuffer --memory 1MiB --expect known",
  );
  assert.ok(isValid(report(results)), JSON.stringify(isValid.errors));
  const unknown = (object, name) =>
    Object.keys(object).filter((key) => !(key in schema.$defs[name].properties));
  assert.deepEqual(
    results.flatMap((r) => [
      ...unknown(r, "result"),
      ...r.metrics.flatMap((m) => unknown(m, "metric")),
    ]),
    [],
  );
});

Deno.test("the reader refuses whatever the schema refuses, and never throws anything else", () => {
  const paths = (value, path = []) =>
    typeof value === "object"
      ? Object.entries(value).flatMap(([k, v]) => [[...path, k], ...paths(v, [...path, k])])
      : [];
  const junk = fc.constantFrom(undefined, null, -1, 0, 2, "x", true, [], [null], {});
  fc.assert(
    fc.property(fc.constantFrom(...paths(hostileReport())), junk, (path, value) => {
      const damaged = hostileReport();
      path.slice(0, -1).reduce((at, key) => at[key], damaged)[path.at(-1)] = value;
      const text = JSON.stringify(damaged);
      try {
        parseReport(text);
      } catch (error) {
        return assert.equal(error.name, "InputError");
      }
      assert.ok(isValid(JSON.parse(text)));
    }),
    { numRuns: 1500 },
  );
});

Deno.test("a bad report is refused with its name and the cause", async () => {
  const good = report([result("a/b", { metrics: [metric(1)] })]);
  const cases = [
    ["", /it is empty/],
    [SAVED_TEXT.slice(0, 5000), /truncated/],
    ["<testsuites/>", /not JSON/],
    ['{"name":"other"}', /not a clbench report/],
    [JSON.stringify({ ...good, format: 2 }), /format 2 is newer/],
    [
      JSON.stringify(good).replace('"value":1', '"value":1e999'),
      /results\[0\]\.metrics\[0\]\.value/,
    ],
    [JSON.stringify({ ...good, devices: [] }), /not listed/],
    [JSON.stringify(good).replace('"pass"', '"fail"'), /has figures but did not pass/],
  ];
  for (const [text, cause] of cases) {
    assert.throws(
      () => parseReport(text, "x.json"),
      (e) => e.message.startsWith("x.json: ") && cause.test(e.message),
    );
  }
  using folder = scratch();
  Deno.truncateSync(folder.file("big.json", ""), 2 ** 28 + 1);
  await assert.rejects(readReport(folder.file("big.json")), /big\.json: .*limit of 256 MiB/);
  await assert.rejects(readReport(folder.path), /is a directory/);
});

Deno.test("whatever a suite declares, the report that it gives can be read", async () => {
  using folder = scratch();
  const suite = folder.file(
    "odd.ts",
    `import { check, measure, suite } from "${MAIN}";
     const work = (more) => ({ setup: () => ({ bytes: 1e6, run() {}, verify() {}, ...more }) });
     export default suite("odd", [
       measure("labels", work({ size: 1024, at: { pinned: true, n: 2 } })),
       measure("point", work({ at: { x: null } })),
       check("timeline", { run: (t) => t.timeline([{ queue: 0, kind: "map", start: 0, end: 1 }]) }),
       check("deep", { run: (t) => t.record({ x: JSON.parse("[".repeat(900) + "]".repeat(900)) }) }),
     ]);`,
  );
  const { stdout } = await clbench(["odd", "--suite", suite, "--json", "-"]);
  const [labels, ...others] = parseReport(stdout).results;
  assert.equal(labels.metrics[0].size, "1024");
  assert.deepEqual(labels.metrics[0].at, { pinned: "true", n: 2 });
  assert.deepEqual(others.map(({ outcome }) => outcome), ["error", "error", "error"]);
  assert.match(others[1].message, /cannot be saved: its timeline\[0\]\.kind is not one of/);
});

Deno.test("a report that was saved with a number for a size opens", () => {
  const saved = report([result("a/b", { metrics: [metric(1, { size: 8, at: { on: false } })] })]);
  const [{ size, at }] = parseReport(JSON.stringify(saved)).results[0].metrics;
  assert.deepEqual([size, at], ["8", { on: "false" }]);
});

Deno.test("endless nesting is refused in a few words, wherever it is", () => {
  const deep = "[".repeat(100_000) + "]".repeat(100_000);
  for (
    const where of [report([result("a/b", { details: { x: "@" } })]), { ...report([]), x: "@" }]
  ) {
    assert.throws(
      () => parseReport(JSON.stringify(where).replace('"@"', deep)),
      { name: "InputError", message: /^.{0,80} is nested more than 500 levels deep$/ },
    );
  }
});
