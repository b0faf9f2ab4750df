import assert from "node:assert/strict";
import {
  compare,
  isUnexpected,
  toBenchmarkAction,
  toCsv,
  toHtml,
  toJunit,
  toMarkdown,
} from "../../mod.ts";
import { hostileReport, metric, report, result } from "../../testing/helpers/reports.ts";

const LATENCY = metric(20, { name: "round trip", unit: "µs", better: "lower", spread: 0.012 });
const SMALL = report([
  result("a/rate", {
    metrics: [metric(50.5, { size: "1 MiB", spread: 0.2, settled: false }), LATENCY],
  }),
  result("a/wrong", { outcome: "fail", message: 'bad, "very"', repeat: "clbench run a/wrong" }),
  result("b/absent", { outcome: "skip", message: "no doubles" }),
]);

Deno.test("CSV has a row for each figure or verdict", () => {
  assert.deepEqual(toCsv(SMALL).split("\r\n").slice(1), [
    "host-1,0:0,Model,1,a/rate,pass,throughput,50.5,GB/s,higher,0.2,false,1 MiB,,,",
    "host-1,0:0,Model,1,a/rate,pass,round trip,20,µs,lower,0.012,,,,,",
    'host-1,0:0,Model,1,a/wrong,fail,,,,,,,,"bad, ""very""",,failed checks in a/wrong',
    "host-1,0:0,Model,1,b/absent,skip,,,,,,,,no doubles,,",
    "",
  ]);
});

Deno.test("the benchmark action gets only figures, all bigger-is-better", () => {
  assert.deepEqual(JSON.parse(toBenchmarkAction(SMALL)), [
    {
      name: "a/rate throughput",
      unit: "GB/s",
      value: 50.5,
      range: "± 20%",
      extra: "Model, 1, 1 MiB",
    },
    {
      name: "a/rate round trip",
      unit: "calls/s",
      value: 50000,
      range: "± 1.2%",
      extra: "Model, 1",
    },
  ]);
});

Deno.test("Markdown gives the verdict, the device, the failure and then the figures", () => {
  assert.match(
    toMarkdown(SMALL),
    /^# clbench: Failed: 1 pass, 1 fail, 1 skip\n[^]*Model[^]*repeat: +clbench run a\/wrong[^]*50\.5 GB\/s ±20% \(unsettled\)/,
  );
});

Deno.test("no format lets a control character, a formula, a tag or a column through", () => {
  const hostile = hostileReport();
  const comparison = compare(SMALL, hostile);
  const texts = [
    ...[toJunit, toCsv, toMarkdown, toHtml, toBenchmarkAction].map((format) => format(hostile)),
    ...[toMarkdown, toHtml].map((format) => format(comparison)),
  ];
  for (const text of texts) {
    assert.ok(text.isWellFormed());
    assert.doesNotMatch(text.replace(/\r?\n/g, ""), /[\p{Cc}\u202e\ufffe]/u);
  }
  const csv = toCsv(hostile);
  assert.doesNotMatch(csv, /(^|,)"?=/m);
  for (const row of csv.trim().split("\r\n")) {
    assert.equal(row.replace(/"[^"]*"/g, "").split(",").length, 16);
  }

  const prose = toMarkdown(hostile).replace(/^(`{4,})text\n[^]*?\n\1$/gm, "");
  assert.doesNotMatch(prose, /<script|^# x/m);
  for (const row of prose.match(/^\|.*/gm)) assert.equal(row.match(/(?<!\\)\|/g).length, 3);
});

Deno.test("JUnit is red exactly where the exit status is", () => {
  for (const outcome of ["pass", "fail", "skip", "crash", "timeout", "error", "notrun"]) {
    for (const expected of [undefined, "pass", "fail", "skip", "crash", "timeout", "flake"]) {
      const one = result("a/b", { outcome, expected });
      const xml = toJunit(report([one]));
      assert.equal(/<(failure|error) /.test(xml), isUnexpected(one), `${outcome}, ${expected}`);
      assert.equal(!xml.includes('failures="0" errors="0"'), isUnexpected(one));
    }
  }
});

Deno.test("points are shown and compared, unless derived figures sum them up", () => {
  const points = (speed) => [1, 2].map((n) => metric(speed * n, { name: `n ${n}`, at: { n } }));
  const curve = (speed, ...more) =>
    report([result("a/b", { metrics: [...more, ...points(speed)] })]);
  assert.match(toMarkdown(curve(7)), /7 GB\/s n 1<br>14 GB\/s n 2/);
  assert.match(toHtml(curve(7)), /14 GB\/s n 2/);
  assert.equal(compare(curve(7), curve(3)).changes.length, 2);
  assert.doesNotMatch(toMarkdown(curve(7, metric(1, { derived: true }))), /n 2/);
});
