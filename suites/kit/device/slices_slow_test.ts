/** On a driver that is made slow, no launch may come near a watchdog. Load on the machine only makes them shorter. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { resultsOf } from "../../../testing/helpers/cli.ts";
import { faultyDriver } from "../../../testing/helpers/drivers.ts";
import { ROOT, scratch } from "../../../testing/helpers/files.ts";

const SWEEPS = join(ROOT, "testing/helpers/short_sweeps.ts");

/** What is run, and the delay for each work-item, with which it would take over 150 ms in one launch. */
const RUNS = [
  [`short/math/sqrt/float --suite ${SWEEPS} --level full`, 1200],
  ["allocations/single/buffer --memory 128MiB", 2000],
  ["bandwidth/strided --memory 128MiB", 15],
];

for (const [line, nanoseconds] of RUNS) {
  Deno.test(`${line.split(" ")[0]} keeps every launch below 100 ms`, async () => {
    using folder = scratch();
    const log = folder.file("times", "");
    const env = {
      CLBENCH_LIBRARY: faultyDriver("stopwatch"),
      CLBENCH_LAUNCH_TIMES: log,
      CLBENCH_ITEM_NANOSECONDS: String(nanoseconds),
    };
    const [{ outcome, message }] = await resultsOf(line, { env });
    assert.equal(outcome, "pass", message);
    const longest = Math.max(...Deno.readTextFileSync(log).match(/^\S+/gm).map(Number));
    assert.ok(longest > 10 && longest < 100, `${longest} ms`);
  });
}
