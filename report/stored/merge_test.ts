import assert from "node:assert/strict";
import { merge, parseReport, toJson } from "../../mod.ts";
import { fc } from "../../testing/helpers/deps.ts";
import { metric, report, result } from "../../testing/helpers/reports.ts";
import { outliers } from "../analysis/fleet.ts";

Deno.test("shards of one device become one device, and a result replaces a notrun", () => {
  const interrupted = report([result("a/1"), result("a/2", { outcome: "notrun" })]);
  const merged = merge([interrupted, { ...report([result("a/2")]), seed: 7 }]);
  assert.deepEqual(merged.devices.map(({ id }) => id), ["0:0"]);
  assert.deepEqual(merged.results, [result("a/1"), result("a/2", { seed: 7 })]);
});

Deno.test("the shards of a campaign keep each symptom, and a shard that never began", () => {
  const shard = (part, more) => ({
    ...report([result("fuzz/kernels", more)]),
    shards: [{ part, of: 2, cases: "" }],
  });
  const finding = (key, outcome, impact) => {
    const subcases = { passed: 1, skipped: 0, failed: [{ key, outcome, impact, hits: 1 }] };
    return { outcome, impact, cursor: 16, subcases };
  };
  const [both] = merge([
    shard(1, finding("crash/loop", "crash", "program-fails")),
    shard(2, finding("wrong-value/loop", "fail", "wrong-result")),
  ]).results;
  assert.deepEqual([both.impact, both.subcases.failed.length], ["wrong-result", 2]);
  const parts = [shard(1, { outcome: "notrun" }), shard(2, { cursor: 16 })];
  for (const order of [parts, parts.toReversed()]) {
    assert.deepEqual(merge(order).results.map(({ outcome }) => outcome), ["notrun"]);
  }
});

Deno.test("machines that share a name keep their own facts", () => {
  const [a, b] = ["old", "new"].map((os) => ({
    ...report([result("a/1")]),
    host: { name: "vm", os },
  }));
  assert.deepEqual(merge([a, b]).devices.map(({ id, host }) => [id, host.os]), [["0:0", "old"], [
    "0:0#2",
    "new",
  ]]);
});

Deno.test("merging loses no result and gives a valid report, also of merged reports", () => {
  const one = fc.tuple(fc.constantFrom("x", "y", "z"), fc.uniqueArray(fc.nat(5), { minLength: 1 }));
  fc.assert(fc.property(fc.array(one, { minLength: 3 }), (runs) => {
    const reports = runs.map(([host, cases], run) =>
      report(cases.map((n) => result(`a/${n}`, { message: `${host} ${run} ${n}` })), host)
    );
    const merged = parseReport(toJson(merge([merge(reports.slice(0, 2)), ...reports.slice(2)])));
    const messages = (results) => results.map(({ message }) => message).sort();
    assert.deepEqual(messages(merged.results), messages(reports.flatMap(({ results }) => results)));
    for (const { device, message } of merged.results) {
      assert.equal(
        (merged.devices.find(({ id }) => id === device).host ?? merged.host).name,
        message[0],
      );
    }
  }));
});

Deno.test("outliers are named among three or more of one model", () => {
  const fleet = (...values) =>
    outliers(
      merge(values.map((value, n) =>
        report([result("transfer/write", { metrics: [metric(value)] })], `host-${n}`)
      )),
    ).map(({ message }) =>
      message
    );
  assert.deepEqual(fleet(50, 24, 51), [
    "host-1: transfer/write throughput at 48% of the median (24 GB/s against 50 GB/s, device 0:0)",
  ]);
  assert.deepEqual([fleet(50, 24), fleet(50, 47, 51)], [[], []]);
});
