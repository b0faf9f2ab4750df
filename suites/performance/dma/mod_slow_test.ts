import assert from "node:assert/strict";
import { expectAll, resultsOf } from "../../../testing/helpers/cli.ts";
import { rewriting } from "../../../testing/helpers/drivers.ts";

const SEQUENCE = "dma/sequence/queues=2/events=true --memory 8MiB";
const WRONG = /the pipeline's (output|data on the device): .* wrong, the first at offset \d+/;

for (const at of ["write", "kernel", "read"]) {
  for (const action of at === "kernel" ? ["drop", "short"] : ["drop", "short", "hole"]) {
    Deno.test(`dma/sequence: one ${at} with a ${action}, in one pass, leaves no figure`, () => {
      const match = at === "kernel" ? "advance" : "background";
      // Beyond calibration, which takes fewer than 60 commands of each kind at this size.
      return expectAll("fail", SEQUENCE, [{ at, match, do: action, skip: 70, times: 1 }], WRONG);
    });
  }
}

for (const sites of [["write"], ["read"], ["write", "read"]]) {
  Deno.test(`dma: pages that every ${sites.join(" and ")} swaps do not pass by being swapped back`, async () => {
    const faults = sites.map((at) => ({ at, match: "background", do: "swap", min: 100000 }));
    for (const { failure } of await expectAll("fail", `${SEQUENCE} dma/sweep`, faults, WRONG)) {
      assert.equal(failure.recurrence, "identical");
    }
  });
}

Deno.test("dma/sequence: a kernel that skips its loop fails", () =>
  expectAll(
    "fail",
    "dma/sequence --memory 8MiB",
    [rewriting("factor < end", "factor < 0")],
    WRONG,
  ));

Deno.test("dma/sequence: the clock runs until the work is done, or there is no figure", async () => {
  const finish = { at: "finish", do: "early" };
  await expectAll("pass", SEQUENCE, [finish]);
  const early = [finish, { at: "wait", do: "early", skip: 20 }];
  await expectAll(
    "fail",
    SEQUENCE,
    early,
    /clWaitForEvents returned CL_SUCCESS \(0\) before the command's end/,
  );
  // With events that lie as well, only the data can tell, and memory may be freed under the driver.
  const faults = [...early, { at: "event", do: "set", value: 0 }];
  const [{ outcome, metrics }] = await resultsOf(SEQUENCE, { faults });
  assert.deepEqual([/^(fail|crash)$/.test(outcome), metrics], [true, []]);
});

Deno.test("dma/sequence: a pass records its sizes, and a timeline if the clocks agree", async () => {
  const [{ details, timeline, metrics }] = await expectAll("pass", SEQUENCE, []);
  assert.ok(details.chunks >= 6);
  assert.equal(metrics[0].size, `${details.chunks} × ${details.chunkBytes / 1024} KiB`);
  assert.equal(timeline.length, 3 * details.chunks);
  assert.equal(timeline[0].queue, 1);
  const [distrusted] = await expectAll("pass", SEQUENCE, [{
    at: "profile",
    do: "scale",
    value: 1000,
  }]);
  assert.equal(distrusted.timeline, undefined);
  assert.match(distrusted.details.timeline, /disagree with the host's clock/);
});

Deno.test("dma/sequence: one spoilt pass does not cost the timeline", async () => {
  const once = [{ at: "profile", do: "scale", value: 1000, times: 1 }];
  const [{ details, timeline }] = await expectAll("pass", SEQUENCE, once);
  assert.equal(timeline.length, 3 * details.chunks);
});

Deno.test("dma/sweep: names the best of its grid, and fails on one word in one pass", async () => {
  const [{ details, metrics: [best, limit, , share, ...grid] }] = await expectAll(
    "pass",
    "dma/sweep --memory 8MiB",
    [],
    /best with/,
  );
  const winner = grid.reduce((a, b) => b.value > a.value ? b : a);
  assert.deepEqual([details.bestQueues, details.bestChunkBytes], [
    winner.at.queues,
    winner.at.chunk,
  ]);
  assert.notDeepEqual(best.samples, winner.samples);
  assert.equal(share.value, 100 * (best.value / limit.value));
  // Large enough to be checked through the device.
  const hole = { at: "read", match: "background", do: "hole", skip: 999, times: 1 };
  await expectAll("fail", "dma/sweep", [hole], /: 1 of [\d,]+ words checked are wrong/);
});
