/** Scripts with callbacks. Each is a process of its own, since what is tested is that it ends. */
import assert from "node:assert/strict";
import { script } from "../../testing/helpers/cli.ts";
import { ROOT } from "../../testing/helpers/files.ts";

const OPEN =
  "const context = openContext(); const queue = context.createQueue(); const buffer = context.createBuffer(4);";

async function printed(body, driver) {
  const { code, stdout, stderr } = await script(`${OPEN} ${body}`, { driver });
  assert.equal(code, 0, stderr);
  return stdout.trim().split("\n");
}

for (const driver of ["pocl", "rusticl", "oclgrind"]) {
  Deno.test(`on ${driver}, a callback cannot deadlock a blocking call, and may itself block`, async () => {
    const body = `
      const gate = context.createUserEvent();
      const filled = queue.fill(buffer, Uint8Array.of(7), { after: [gate], event: true });
      filled.onStatus("complete", (error) => console.log(error, queue.read(buffer, new Uint8Array(1))[0]));
      gate.succeed();
      queue.finish();
      console.log("finished");`;
    assert.deepEqual(await printed(body, driver), ["finished", "undefined 7"]);
  });
}

Deno.test("a callback that is never called does not keep a script from ending", async () => {
  const body = `
    buffer.onDestroyed(() => console.log("destroyed"));
    context.createBuffer(4).onDestroyed(() => console.log("destroyed"));
    context.onDestroyed(() => console.log("context destroyed"));
    const event = context.createUserEvent();
    // PoCL 3.1 makes no call for an event that fails.
    event.onStatus("complete", () => {});
    event.fail();
    context.release();`;
  assert.deepEqual(await printed(body), ["destroyed", "destroyed", "context destroyed"]);
  assert.deepEqual(
    await printed('buffer.onDestroyed(() => console.log("too early")); console.log("end");'),
    ["end"],
  );
});

Deno.test("a failed event's listener gets the error", async () => {
  const body = `
    const event = context.createUserEvent();
    event.fail(-5);
    event.onStatus("complete", (error) => console.log(error.codeName));`;
  assert.deepEqual(await printed(body, "rusticl"), ["CL_OUT_OF_RESOURCES"]);
});

Deno.test("programs are built on other threads, also while their context is released", async () => {
  const body = `
    const source = "kernel void k(global int *x) { *x = 5; }";
    const [program, broken] = await Promise.allSettled([context.buildAsync(source), context.buildAsync("#error broken")]);
    queue.run(program.value.kernel("k"), [buffer], { global: 1 });
    console.log(queue.read(buffer, new Int32Array(1))[0], broken.reason.name);
    const late = context.buildAsync(source);
    context.release();
    console.log(await late.catch(({ message }) => message));`;
  assert.deepEqual(await printed(body), [
    "5 BuildError",
    "the context was released during the build",
  ]);
});

Deno.test("none of very many callbacks is left waiting", async () => {
  const { stdout, stderr } = await script(
    `const { createCallback, deliverCallbacks, launchRepeatedly } = await import("${ROOT}/ffi/mod.ts");
     using context = openContext();
     using queue = context.createQueue();
     const kernel = context.build("kernel void k() {}").kernel("k");
     let called = 0;
     const callback = createCallback("event", () => called++);
     for (let registered = 100; registered <= 100_000; registered += 100) {
       launchRepeatedly(queue, kernel, [], { count: 100, callback });
       queue.flush();
       for (let naps = 0; called < registered; naps++) {
         if (naps > 40_000) Deno.kill(Deno.pid, "SIGKILL");
         Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.05);
         deliverCallbacks();
       }
     }
     console.log(called);`,
  );
  assert.equal(stdout, "100000\n", stderr);
});
