import assert from "node:assert/strict";
import { CL } from "../../mod.ts";
import { expectAll, resultsOf } from "../../testing/helpers/cli.ts";

Deno.test("a clFinish that returns early fails queue/finish", () =>
  expectAll("fail", "queue/finish", [{ at: "finish", do: "early" }], /still unfinished/));

Deno.test("any event that lags fails queue/finish; only rusticl's own symptom is known", async () => {
  const lagging = async (driver, command) => {
    const faults = [{ at: "event", do: "set", match: command, value: CL.SUBMITTED }];
    const [result] = await resultsOf("queue/finish --memory 4MiB", { driver, faults });
    assert.equal(result.outcome, "fail");
    return result;
  };
  const earlier = { kernel: CL.COMMAND_NDRANGE_KERNEL, write: CL.COMMAND_WRITE_BUFFER };
  for (const [name, command] of Object.entries(earlier)) {
    const { message, mismatches, known } = await lagging("pocl", command);
    assert.match(message, /after clFinish, the last command was complete, but an earlier one/);
    assert.deepEqual(mismatches.map(({ what }) => what), [`the ${name}'s event`]);
    assert.equal(known, undefined);
  }
  assert.match((await lagging("rusticl", earlier.kernel)).known, /waits for the last event only/);
  assert.equal((await lagging("rusticl", CL.COMMAND_READ_BUFFER)).known, undefined);
});

Deno.test("a read that ignores its wait list fails queue/events", () => {
  const faults = [{ at: "read", match: "background", do: "unordered" }];
  return expectAll("fail", "queue/events", faults, /before the kernel|after another queue's event/);
});

Deno.test("commands that complete without doing their work fail all three", () =>
  expectAll(
    "fail",
    "queue --memory 4MiB",
    [{ at: "kernel", match: "increment", do: "drop" }],
    /are wrong/,
  ));

Deno.test("timestamps must be written, ordered and in step", async () => {
  const shifted = (match, value) => ({ at: "profile", do: "add", match, value });
  const early = [
    CL.PROFILING_COMMAND_QUEUED,
    CL.PROFILING_COMMAND_SUBMIT,
    CL.PROFILING_COMMAND_START,
  ];
  const cases = [
    [[{ at: "profile", do: "scale", value: 0 }], /not written/],
    [[{ at: "profile", do: "set", value: 5 }], /every command has the same/],
    [[shifted(CL.PROFILING_COMMAND_START, 1e10)], /out of order/],
    [early.map((stage) => shifted(stage, -1e9)), /not in step/],
    [[{ at: "profile", do: "scale", value: 50 }], /not in step/],
    [[{ at: "profile", do: "scale", value: 200 }], /not in step/],
  ];
  for (const [faults, message] of cases) {
    await expectAll("fail", "queue/profiling --memory 4MiB", faults, message);
  }
  const overlapping = early.map((stage) => shifted(stage, -2e6));
  await expectAll("pass", "queue/profiling --memory 4MiB", overlapping);
});
