/** Scripts that type-check, and that would crash or hang without a guard. Each has a process of its own. */
import assert from "node:assert/strict";
import { script } from "../../testing/helpers/cli.ts";

async function outputOf(body) {
  const { code, stdout, stderr } = await script(
    `const alarm = new Worker("data:text/javascript," +
       "setTimeout(() => Deno.kill(Deno.pid, 'SIGKILL'), 30000)", { type: "module" });
     using context = openContext();
     const queue = context.createQueue();
     const attempt = (action) => { try { action(); } catch (error) { console.log(error.message); } };
     ${body};
     alarm.terminate();`,
  );
  assert.equal(code, 0, stderr);
  return stdout;
}

for (
  const [name, owner] of Object.entries({
    "a mapping": 'queue.map(context.createBuffer(1 << 24, { pinned: true }), { access: "write" })',
    "shared memory": "context.createSharedMemory(1 << 24, { fine: true })",
  })
) {
  Deno.test(`a buffer in place over ${name} is released with it`, async () => {
    const output = await outputOf(`
      const owner = ${owner};
      const buffer = context.createBuffer(owner.bytes, { inPlace: true });
      owner.release();
      attempt(() => queue.fill(buffer, Uint8Array.of(1)));`);
    assert.match(output, /Buffer used after release/);
  });
}

Deno.test("an adopted buffer keeps the array that it lives in", async () => {
  const output = await outputOf(`
    const original = context.createBuffer(new Uint8Array(1 << 24).fill(7), { inPlace: true });
    const adopted = context.adopt("buffer", original.handle);
    const { storageOf } = await import("${import.meta.resolve("./memory.ts")}");
    const isKept = storageOf(adopted)?.length > 0 && storageOf(adopted) === storageOf(original);
    original.release();
    console.log(isKept, queue.read(adopted, new Uint8Array(1))[0]);`);
  assert.equal(output, "true 7\n");
});

Deno.test("an exception shows although a queue waits for an earlier user event", async () => {
  const output = await outputOf(`attempt(() => {
    using gate = context.createUserEvent();
    using buffer = context.createBuffer(4);
    using own = context.createQueue();
    own.fill(buffer, Uint8Array.of(1), { after: [gate] });
    throw new Error("mine");
  })`);
  assert.equal(output, "mine\n");
});

Deno.test("an adopted copy of a user event leaves the event to its owner", async () => {
  const output = await outputOf(`
    const gate = context.createUserEvent();
    context.adopt("userEvent", gate.handle).release();
    console.log(gate.complete);`);
  assert.equal(output, "false\n");
});

Deno.test("a handle is not adopted as another kind", async () => {
  const output = await outputOf(`
    attempt(() => context.adopt("kernel", context.createBuffer(4).handle));
    attempt(() => adoptContext(queue.handle));`);
  assert.match(output, /is of a Buffer, not of a Kernel\n.*is of a Queue, not of a Context/);
});
