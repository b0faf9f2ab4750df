/** That a program which is released while one of its kernels runs lasts until that has ended. */
import { unchecked } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { expectValue } from "../../kit/checks/expect.ts";
import { times } from "../../kit/numbers/inputs.ts";

/** It takes a while. User events cannot hold it back, since they forbid releases. */
const SOURCE = `
  kernel void slow(global const uint *start, global uint *result, uint turns) {
    uint value = 0;
    for (uint turn = 0; turn < turns; turn++) value = value * 5 + start[value & 1];
    *result = value;
  }`;

export function checkReleasedProgram(t: Fixture): void {
  const { context } = t;
  // llvmpipe ends any loop after 65,535 turns.
  const turns = t.device.type === "simulator" ? 100 : 60_000;
  const start = Uint32Array.of(t.random.uint32(), t.random.uint32());
  const buffer = context.createBuffer(start);
  const result = context.createBuffer(4);
  const program = context.build(SOURCE);
  const kernel = program.kernel("slow");
  const end = t.queue.run(kernel, [buffer, result, turns], { global: 1, event: true });
  kernel.release();
  unchecked.releaseAtOnce(program);
  // Memory that was freed too early is now likely to be overwritten.
  times(8, () => context.createBuffer(Uint32Array.of(0, 0)));
  end.wait();
  let expected = 0;
  for (let turn = 0; turn < turns; turn++) {
    expected = Math.imul(expected, 5) + start[expected & 1] >>> 0;
  }
  expectValue(t, "the kernel's result", expected, t.queue.read(result, new Uint32Array(1))[0]);
}
