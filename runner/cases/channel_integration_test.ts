import assert from "node:assert/strict";
import { randomFillSync } from "node:crypto";
import { MAIN, userSuite } from "../../testing/helpers/cli.ts";
import { runCases } from "../runs/run_cases.ts";
import { Channel } from "./channel.ts";

Deno.test("megabytes reach a case and come back, even if its worker then crashes", async () => {
  using mine = userSuite(`
    import { Channel } from "${import.meta.resolve("./channel.ts")}";
    const ECHO = new Channel("s/echo");
    export default suite("s", [check("echo", { run(t) {
      const { name, bytes } = ECHO.input(t);
      ECHO.send(t, { name });
      console.log("noise");
      ECHO.send(t, { bytes: bytes.subarray(1) });
      process.abort();
    } })]);`);
  const bytes = randomFillSync(new Uint8Array(8 << 20));
  const received = [];
  const connection = new Channel("s/echo").connect(
    { name: "é\n", bytes },
    (value) => received.push(value),
  );
  const { results: [{ outcome }] } = await runCases(
    { entry: `file://${MAIN}`, suites: [], knownBugsOf: () => [] },
    { suites: [mine.module], patterns: ["s/echo"], connection },
    {},
  );
  assert.equal(outcome, "crash");
  assert.deepEqual(received, [{ name: "é\n" }, { bytes: bytes.subarray(1) }]);
});
