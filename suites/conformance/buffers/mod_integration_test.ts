import assert from "node:assert/strict";
import { expectAll } from "../../../testing/helpers/cli.ts";

Deno.test("a wrong byte is told with its values, and the buffers in words", async () => {
  const line = "buffers/read --subcase host_read_only/whole/blocking";
  const [{ subcases }] = await expectAll("fail", line, [{ at: "read", do: "flip" }]);
  const [{ failure, message }] = subcases.failed;
  const [, actual, expected] = failure.example.match(
    /^byte 0 of A at the end is (\d+), not (\d+)$/,
  );
  assert.equal(actual ^ expected, 1);
  assert.match(message, /A is a buffer copied from a host array, which the host may only read\n/);
});
