import assert from "node:assert/strict";
import { merge, parseLimits, readReport, toPrometheus, withLimits } from "../../mod.ts";
import { finished, start } from "../../testing/helpers/cli.ts";
import { scratch } from "../../testing/helpers/files.ts";
import { hostileReport, SAVED } from "../../testing/helpers/reports.ts";

Deno.test("promtool accepts the metrics of a fleet, with health, misses and hostile text", async () => {
  using folder = scratch();
  const saved = await readReport(SAVED);
  const after = {
    temperature: 50,
    power: 1,
    clock: 2,
    memoryClock: 3,
    throttles: ["a"],
    correctedErrors: 0,
    uncorrectedErrors: 0,
    replays: 0,
  };
  saved.results[0].health = { before: after, after };
  const text = toPrometheus(
    withLimits(merge([saved, saved, hostileReport()]), parseLimits("a/b,c,min,1")),
  );
  const check = ["-c", 'promtool check metrics < "$0"', folder.file("clbench.prom", text)];
  assert.deepEqual(await finished(start("sh", check)), { code: 0, stdout: "", stderr: "" });

  const series = text.split("\n").filter((line) => /^clbench/.test(line)).map((line) =>
    line.replace(/ \S+$/, "")
  );
  assert.equal(new Set(series).size, series.length);
  assert.match(text, /^clbench_success 0$/m);
  assert.match(text, /^clbench_clock_hertz\{.*\} 2000000$/m);
  const { value } = saved.results.find(({ id }) => id === "transfer/duplex").metrics[0];
  assert.equal(Number(text.match(/case="transfer\/duplex".*\} (\S+)/)[1]), Math.round(value * 1e9));
});
