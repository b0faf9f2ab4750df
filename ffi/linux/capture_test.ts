import assert from "node:assert/strict";
import { deno } from "../../testing/helpers/cli.ts";

// Two threads that race write at the same position. Seeking back does that every time.
Deno.test("no captured text is overwritten by a write at the same position", async () => {
  const { stdout } = await deno([
    "eval",
    `import { captureOutput } from "${import.meta.resolve("./capture.ts")}";
    const { symbols: libc } = Deno.dlopen("libc.so.6", {
      write: { parameters: ["i32", "buffer", "usize"], result: "isize" },
      lseek: { parameters: ["i32", "i64", "i32"], result: "i64" },
    });
    console.log(captureOutput(() => {
      for (const text of ["one ", "two"]) {
        libc.lseek(1, 0n, 0);
        libc.write(1, new TextEncoder().encode(text), BigInt(text.length));
      }
    }));`,
  ]);
  assert.equal(stdout, "one two\n");
});
