import { CL } from "../mod.ts";
import { expectAll } from "../testing/cli.ts";

Deno.test("a clFinish that returns early fails queue/finish", () =>
  expectAll("fail", "queue/finish", [{ at: "finish", do: "early" }], /still unfinished/));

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
    [early.map((stage) => shifted(stage, -1e9)), /starts before the one before it has ended/],
    [[{ at: "profile", do: "scale", value: 50 }], /not in step/],
    [[{ at: "profile", do: "scale", value: 200 }], /not in step/],
  ];
  for (const [faults, message] of cases) {
    await expectAll("fail", "queue/profiling --memory 4MiB", faults, message);
  }
});
