import assert from "node:assert/strict";
import { CL } from "../../mod.ts";
import { expectAll, resultsOf } from "../../testing/helpers/cli.ts";
import { claiming } from "../../testing/helpers/drivers.ts";

Deno.test("a big-endian device is skipped", () =>
  expectAll("skip", "run", [claiming(CL.DEVICE_ENDIAN_LITTLE, 0)], /big-endian/));

Deno.test("a missing compiler is a skip on the embedded profile, and a failure on the full one", async () => {
  const none = [
    claiming(CL.DEVICE_COMPILER_AVAILABLE, 0),
    { at: "source", do: "error", value: CL.COMPILER_NOT_AVAILABLE },
  ];
  await expectAll("fail", "queue/events latency/build", none, /COMPILER_NOT_AVAILABLE/);
  const faults = [...none, claiming(CL.DEVICE_PROFILE, "EMBEDDED_PROFILE")];
  // What builds no kernel goes on as ever. The false profile does not agree with the features.
  const line =
    "--skip memory --skip pixels/transfer --skip pixels/copy --skip pixels/fill --skip api/errors --skip api/consistency --memory 8MiB";
  for (const { id, outcome, known, message } of await resultsOf(line, { faults })) {
    assert.ok(/pass|skip/.test(outcome) || known, `${id}: ${message}`);
  }
});

Deno.test("no group is wider than CL_DEVICE_MAX_WORK_ITEM_SIZES allows", () =>
  expectAll("pass", "queue/events dma/*/queues=1 bandwidth compute/int --memory 1MiB", [
    claiming(CL.DEVICE_MAX_WORK_ITEM_SIZES, 16),
    { at: "group", do: "error", value: CL.INVALID_WORK_ITEM_SIZE, min: 17 },
  ]));
