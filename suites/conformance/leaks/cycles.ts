/** What cycles are made of. A cycle is calls that a long-running program repeats, and gives back all that it takes. */
import {
  bindArguments,
  bindCall,
  type BoundCall,
  CL,
  type CommandBuffer,
  type Kernel,
  OpenCLError,
  Slot,
} from "../../../ffi/mod.ts";
import { type Fixture, KiB } from "../../../runner/mod.ts";

/** Makes what a cycle needs, and returns its calls. */
export type Cycle = (t: Fixture) => BoundCall[];
export type Cycles = Readonly<Record<string, Cycle>>;
export type Arguments = Parameters<typeof bindCall>[1];

export const SOURCE = "kernel void touch(global int *out) { *out = 1; }";

/** The bytes that a command moves, as a range, as a rectangle, and as the pixels of an image. */
export const SIZE = 256;
export const SIDE = 8;
export const ORIGIN = [0, 0, 0];
export const PIXELS = { origin: ORIGIN, region: [SIDE, SIDE, 1] };
/** The bytes of an object that is made and released. A few lost ones of this size move a device's gauge. */
export const OBJECT_SIZE = 64 * KiB;

export const host = new Uint8Array(new ArrayBuffer(OBJECT_SIZE));
export const [event, made, other, mapped] = Array.from({ length: 4 }, () => new Slot());

/** A command on the fixture's queue, unless the arguments name another. */
export const enqueue = (
  t: Fixture,
  name: BoundCall["name"],
  given: Arguments = {},
  result?: Slot,
): BoundCall => bindCall(name, { command_queue: t.queue, ...given }, result, t.device.platform);

export const waitFor = (): BoundCall =>
  bindCall("clWaitForEvents", { num_events: 1, event_list: event });
export const releaseEvent = (): BoundCall => bindCall("clReleaseEvent", { event });

/** How long a replay is tried again while the last one seems pending. `commandbuffer/replays` checks that. */
const PENDING_MILLISECONDS = 1000;

/** Replays a command buffer, and waits. */
export function replay(t: Fixture, command_buffer: CommandBuffer): BoundCall[] {
  const { platform } = t.device;
  const call = bindCall(
    "clEnqueueCommandBufferKHR",
    { command_buffer, event },
    undefined,
    platform,
  );
  function perform(): void {
    for (const deadline = performance.now() + PENDING_MILLISECONDS;;) {
      try {
        return call.perform();
      } catch (error) {
        const isPending = error instanceof OpenCLError && error.code === CL.INVALID_OPERATION;
        if (!isPending || performance.now() > deadline) throw error;
      }
    }
  }
  return [{ ...call, perform }, waitFor(), releaseEvent()];
}

export function readyKernel(t: Fixture): Kernel {
  const kernel = t.kernel(SOURCE, "touch");
  bindArguments(kernel, [t.context.createBuffer(SIZE)]);
  return kernel;
}

export const launch = (t: Fixture, given: Arguments = {}): BoundCall =>
  enqueue(t, "clEnqueueNDRangeKernel", {
    kernel: given.kernel ?? readyKernel(t),
    work_dim: 1,
    global_work_size: [1],
    ...given,
  });

export const setArgument = (t: Fixture, kernel: Kernel | Slot): BoundCall =>
  bindCall("clSetKernelArg", { kernel, arg_size: 8, arg_value: [t.context.createBuffer(SIZE)] });

export const fill = (t: Fixture, given: Arguments): BoundCall =>
  enqueue(t, "clEnqueueFillBuffer", { pattern: host, pattern_size: 4, size: SIZE, ...given });
