import assert from "node:assert/strict";
import { openContext } from "../mod.ts";

Deno.test("a command buffer's misuse throws before it reaches the driver", () => {
  using context = openContext();
  const queue = context.createQueue();
  const buffer = context.createBuffer(4);
  const commands = queue.createCommandBuffer();
  assert.throws(() => commands.fill(buffer, Uint8Array.of(1), { size: 5 }), RangeError);
  assert.throws(() => commands.fill(context.createSharedMemory(4), Uint8Array.of(1)), TypeError);
  commands.fill(buffer, Uint8Array.of(9));
  assert.throws(() => context.createQueue().replay(commands), /on the queue that made it/);
  queue.replay(commands);
  assert.deepEqual([...queue.read(buffer, new Uint8Array(4))], [9, 9, 9, 9]);
  assert.throws(() => commands.fill(buffer, Uint8Array.of(1)), /no more commands/);
  buffer.release();
  assert.throws(() => queue.replay(commands), /a Buffer of the command buffer has been released/);
});
