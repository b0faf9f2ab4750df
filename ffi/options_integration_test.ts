import assert from "node:assert/strict";
import { deno, MAIN, script } from "../testing/helpers/cli.ts";
import { scratch } from "../testing/helpers/files.ts";

const SET_UP = `
  const context = openContext();
  const queue = context.createQueue();
  const buffer = context.createBuffer(8);
  const kernel = context.build("kernel void k() {}").kernel("k");`;

const MISSPELT = {
  locla: "queue.run(kernel, [], { global: 2, locla: 2, event: true })",
  ofset: "queue.startWrite(buffer, new Uint8Array(1), { ofset: 2 })",
  length: "queue.fill(buffer, new Uint8Array(1), { length: 2 })",
  pined: "context.createBuffer(4, { pined: true })",
};

Deno.test("an unknown option is an error that names it and the nearest known one", async () => {
  const calls = [
    ...Object.values(MISSPELT),
    "queue.write(buffer, new Uint8Array(1), { event: true })",
    "queue.run(kernel, [], { global: 1, toString: 1 })",
    "queue.run(kernel, [], { global: 1, locla: undefined })",
  ];
  const { stdout } = await script(`${SET_UP}
    for (const call of [${calls.map((call) => `() => ${call}`)}]) {
      try { call(); console.log("accepted"); } catch (error) { console.log(error.message); }
    }`);
  assert.deepEqual(stdout.trim().split("\n"), [
    'unknown option "locla"; did you mean "local"?',
    'unknown option "ofset"; did you mean "offset"?',
    'unknown option "length"; it can be offset, size, after, event',
    'unknown option "pined"; did you mean "pinned"?',
    'unknown option "event"; it can be offset, after',
    'unknown option "toString"; it can be global, local, offset, after, event',
    "accepted",
  ]);
});

Deno.test("an unknown option in a literal and a constructor fail the type check, and nothing else does", async () => {
  using folder = scratch();
  const file = folder.file(
    "types.ts",
    `import { Buffer, type Event, type LaunchOptions, openContext, type Recorded } from "${MAIN}";
     ${SET_UP}
     ${Object.values(MISSPELT).map((call) => `// @ts-expect-error\n${call};`).join("\n")}
     // @ts-expect-error
     new Buffer(buffer.handle, context, 8);
     const wider = { global: 1, note: "x", event: true } as const;
     const events: Event[] = [queue.run(kernel, [], wider), queue.run(kernel, [], { global: 1, event: true })];
     const none: undefined = queue.fill(buffer, new Uint8Array(1));
     const launch = <O extends LaunchOptions>(options: O): Recorded<O> => queue.run(kernel, [], options);`,
  );
  const { code, stderr } = await deno(["check", file]);
  assert.equal(code, 0, stderr);
});
