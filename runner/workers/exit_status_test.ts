import assert from "node:assert/strict";
import { describeExit } from "./exit_status.ts";

const onWindows = (code) => describeExit({ code, signal: null }, "windows");

Deno.test("an exception of Windows is named, and stands for a signal", () => {
  assert.deepEqual(onWindows(-1073741819), {
    description: "was killed by STATUS_ACCESS_VIOLATION (0xC0000005)",
    signal: "SIGSEGV",
  });
  assert.deepEqual(
    [3, 0xc0000409 | 0, 0xc0000094 | 0, 0xc00000fd | 0, 0xc000013a | 0].map((code) =>
      onWindows(code).signal
    ),
    ["SIGABRT", "SIGABRT", "SIGFPE", "SIGSEGV", "SIGINT"],
  );
  assert.deepEqual(onWindows(0xc0000135 | 0), {
    description: "was killed by exception 0xC0000135",
  });
  assert.deepEqual(onWindows(1), { description: "exited with status 1" });
});

Deno.test("elsewhere, an exit status stands for no signal", () => {
  assert.deepEqual(describeExit({ code: 3, signal: null }, "linux"), {
    description: "exited with status 3",
  });
  assert.equal(describeExit({ code: 139, signal: "SIGSEGV" }, "darwin").signal, "SIGSEGV");
});
