import assert from "node:assert/strict";
import { resultsOf } from "../../../testing/helpers/cli.ts";
import { DISCRETE, misreading } from "../../../testing/helpers/drivers.ts";
import { scratch } from "../../../testing/helpers/files.ts";

/** How many workers a run of two failing cases starts. */
async function workersOf(line, setting) {
  using folder = scratch();
  const counter = folder.file(
    "count.sh",
    `#!/bin/sh\necho >> ${folder.file("starts", "")}; exec "$@"`,
  );
  Deno.chmodSync(counter, 0o755);
  // An unexpected failure would be confirmed in a further worker.
  const expected = folder.file("expected.csv", "pixels,Fail");
  const results = await resultsOf(`${line} --wrap ${counter} --expect ${expected}`, setting);
  assert.deepEqual(results.map(({ outcome }) => outcome), ["fail", "fail"]);
  return folder.read("starts").length;
}

Deno.test("after a misplaced copy in the host's memory, the next case gets a fresh worker", async () => {
  const pixels = "pixels/copy/1D pixels/copy/2D --subcase RGBA/FLOAT/from_buffer --wide";
  const env = misreading("clEnqueueCopyBufferToImage", "src_offset", "zero");
  const discrete = { faults: [...DISCRETE, { at: "readImage", do: "garble" }] };
  assert.deepEqual([await workersOf(pixels, { env }), await workersOf(pixels, discrete)], [2, 1]);
});
