/** One launch that shows a failure by itself, as plain data: to be run again, or written out as C. */

import { type Buffer, openContext } from "../../ffi/mod.ts";

/** A buffer with these bytes, a `uint`, or a given number of bytes of local memory. */
export type ReproducerArgument = { buffer: number[] } | { value: number } | { local: number };

/** One value to look at after the launch. */
export interface ReproducerCheck {
  what: string;
  /** The index of the buffer among the arguments, and the value's place in it, in bytes. */
  argument: number;
  offset: number;
  size: number;
  expected: string;
  /** The bit patterns that are right, as inclusive ranges of unsigned numbers in hexadecimal. */
  allowed: [string, string][];
}

/** A kernel alone, with its input. */
export interface Reproducer {
  source: string;
  kernel: string;
  flags: string;
  args: ReproducerArgument[];
  /** Work-items, all in one group. */
  items: number;
  checks: ReproducerCheck[];
  /** The source that the kernel was compiled in when it failed. */
  batch: string;
}

/** A typed array's bytes. */
export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): number[] {
  return [...new Uint8Array(buffer, byteOffset, byteLength)];
}

/** Whether every check holds after the launch. Throws if the driver refuses it. */
export function runReproducer(device: string, reproducer: Reproducer): boolean {
  const { source, kernel, flags, args, items, checks } = reproducer;
  using context = openContext(device);
  const queue = context.createQueue();
  const values = args.map((argument) => {
    if ("buffer" in argument) return context.createBuffer(Uint8Array.from(argument.buffer));
    return "value" in argument ? argument.value : argument;
  });
  queue.run(context.build(source, { flags }).kernel(kernel), values, {
    global: items,
    local: items,
  });
  queue.drain();
  return checks.every(({ argument, offset, size, allowed }) => {
    const bits = new BigUint64Array(1);
    queue.read(values[argument] as Buffer, new Uint8Array(bits.buffer, 0, size), { offset });
    return allowed.some(([low, high]) => bits[0] >= BigInt(low) && bits[0] <= BigInt(high));
  });
}
