import assert from "node:assert/strict";
import { MAIN, resultsOf } from "../../testing/helpers/cli.ts";
import { scratch } from "../../testing/helpers/files.ts";

Deno.test("on rusticl, an event of an unflushed queue can be waited for and polled", async () => {
  using folder = scratch();
  const suite = folder.file(
    "mine.ts",
    `import { check, suite } from "${MAIN}";
     const filled = (t, buffer) => t.context.createQueue().fill(buffer, Int32Array.of(7), { event: true });
     export default suite("mine", [
       check("after", { run(t) {
         const buffer = t.context.createBuffer(4);
         return t.queue.read(buffer, new Int32Array(1), { after: [filled(t, buffer)] })[0] === 7;
       } }),
       check("polled", { run(t) {
         for (const event = filled(t, t.context.createBuffer(4)); !event.complete;);
       } }),
     ]);`,
  );
  const results = await resultsOf(`mine --suite ${suite} --timeout 10`, { driver: "rusticl" });
  assert.deepEqual(results.map(({ outcome }) => outcome), ["pass", "pass"]);
});
