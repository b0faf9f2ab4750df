// deno run -A halves.ts CACHE_FILE
// Scales the two halves of a buffer on two queues, which a user event starts together.
import { type Context, openContext, type Program } from "@acme/clbench";
import assert from "node:assert/strict";
import { createHash } from "node:crypto";

const SOURCE = `
  kernel void scale(global int *values) {
    values[get_global_id(0)] *= FACTOR;
  }`;

const DIGEST_BYTES = 32;
const digestOf = (bytes: Uint8Array): Uint8Array => createHash("sha256").update(bytes).digest();

/**
 * Compiles once, and from then on loads the binary. A binary suits only the driver that made it, and a
 * damaged one can crash that, so the file begins with a digest of the rest.
 */
function cachedProgram(context: Context, path: string): Program {
  try {
    const file = Deno.readFileSync(path);
    const binary = file.subarray(DIGEST_BYTES);
    assert.deepEqual([...file.subarray(0, DIGEST_BYTES)], [...digestOf(binary)]);
    return context.buildBinary([binary]);
  } catch {
    console.log("compiling");
    const program = context.build(SOURCE, { defines: { FACTOR: 3 } });
    const [binary] = program.binaries();
    Deno.writeFileSync(path, Uint8Array.from([...digestOf(binary), ...binary]));
    return program;
  }
}

using context = openContext();
const scale = cachedProgram(context, Deno.args[0] ?? "scale.bin").kernel("scale");
const values = Int32Array.from({ length: 2048 }, (_, n) => n);
const whole = context.createBuffer(values);
const start = context.createUserEvent();

const ends = [0, whole.size / 2].map((offset) => {
  const half = whole.subBuffer({ offset, size: whole.size / 2 });
  const launch = { global: values.length / 2, after: [start], event: true } as const;
  return context.createQueue().run(scale, [half], launch);
});
start.succeed();

context.createQueue().read(whole, values, { after: ends });
console.log(values[1], values.at(-1));
