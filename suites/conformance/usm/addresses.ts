/** The addresses that `cl_ext_buffer_device_address` gives to buffers. */
import { type Buffer, type BufferOptions, pageAligned } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { expectValue, subcasesFrom } from "../../kit/checks/expect.ts";
import { freshKernel } from "./kernels.ts";

const SIZE = 8192;

const addressOf = (buffer: Buffer): bigint => buffer.devicePointer().pointer;

const create = (t: Fixture, options?: BufferOptions, content: number | Uint8Array = SIZE): Buffer =>
  t.context.createBuffer(content, { addressable: true, ...options });

/** The address is asked for before the buffer's first use, and after each command that could move it. */
function checkStable(t: Fixture, buffer: Buffer): void {
  const first = addressOf(buffer);
  const steps = {
    "a write": () => t.queue.write(buffer, new Uint8Array(SIZE)),
    "a map": () => t.queue.map(buffer).release(),
    "a migration to the host": () => t.queue.migrate([buffer], { toHost: true }),
    "a migration that discards it": () => t.queue.migrate([buffer], { discard: true }),
    "a fill": () => t.queue.fill(buffer, Uint8Array.of(1)),
  };
  for (const [name, step] of Object.entries(steps)) {
    step();
    t.queue.drain();
    expectValue(t, `the buffer's address after ${name}`, first, addressOf(buffer));
  }
  expectValue(t, "the buffer's address in a kernel", first, addressInKernel(t, buffer));
}

/** The address at which a kernel finds a buffer that it gets as an ordinary argument. */
function addressInKernel(t: Fixture, buffer: Buffer): bigint {
  const out = t.context.createBuffer(new BigUint64Array(1));
  t.queue.run(freshKernel(t, "spin"), [buffer, out, 0, 0], { global: 1 });
  return t.queue.read(out, new BigUint64Array(1))[0];
}

function checkSubBuffers(t: Fixture): void {
  const alignment = t.device.info("memBaseAddrAlign") / 8;
  const parent = create(t, {}, new Uint8Array(4 * alignment));
  const start = addressOf(parent);
  for (const offset of [0, alignment, 3 * alignment]) {
    const actual = addressInKernel(t, parent.subBuffer({ offset }));
    expectValue(t, `the address of a sub-buffer at ${offset}`, start + BigInt(offset), actual);
  }
}

/** An address stays fixed for each kind of storage, and a sub-buffer's follows from its parent's. */
export const addressSubcases = (): Subcase[] =>
  subcasesFrom({
    "stable/plain": (t) => checkStable(t, create(t)),
    "stable/copied": (t) => checkStable(t, create(t, {}, new Uint8Array(SIZE))),
    "stable/pinned": (t) => checkStable(t, create(t, { pinned: true })),
    "stable/inPlace": (t) => checkStable(t, create(t, { inPlace: true }, pageAligned(SIZE))),
    subBuffers: checkSubBuffers,
  });
