/** Launches and their arguments at no cost but the driver's own calls, as a C program would make them. */
import { CL } from "../bindings/constants.ts";
import { checkStatus } from "../bindings/errors.ts";
import { opencl } from "../bindings/library.ts";
import type { Queue } from "../commands/queue.ts";
import type { Argument } from "../programs/arguments.ts";
import { bindArguments, type Kernel } from "../programs/kernel.ts";
import type { NativeCallback } from "../threads/callbacks.ts";

const ONE_WORK_ITEM = new Uint8Array(BigUint64Array.of(1n).buffer);

/** What is done about each of some launches. */
export interface RepeatedLaunches {
  count: number;
  /** The call that follows each. `wait` is for its event. */
  after?: "flush" | "finish" | "wait";
  /** Each gets an event, which is released at once. `wait` and `callback` imply it. */
  event?: boolean;
  /** Registered for the end of each. */
  callback?: NativeCallback;
}

/** Sets the arguments once, and then launches one work-item `count` times. */
export function launchRepeatedly(
  queue: Queue,
  kernel: Kernel,
  args: readonly Argument[],
  { count, after, callback, event = after === "wait" || !!callback }: RepeatedLaunches,
): void {
  const { clEnqueueNDRangeKernel, clFinish, clFlush, clWaitForEvents } = opencl();
  const { clSetEventCallback, clReleaseEvent } = opencl();
  const { handle } = queue;
  const bound = bindArguments(kernel, args);
  const made = new BigUint64Array(new ArrayBuffer(8));
  const slot = event ? new Uint8Array(made.buffer) : null;
  for (let n = 0; n < count; n++) {
    const status = clEnqueueNDRangeKernel(
      handle,
      bound,
      1,
      null,
      ONE_WORK_ITEM,
      null,
      0,
      null,
      slot,
    );
    checkStatus("clEnqueueNDRangeKernel", status);
    if (after === "finish") checkStatus("clFinish", clFinish(handle));
    if (after === "flush") checkStatus("clFlush", clFlush(handle));
    if (after === "wait") checkStatus("clWaitForEvents", clWaitForEvents(1, slot));
    if (!slot) continue;
    const launched = Deno.UnsafePointer.create(made[0]);
    if (callback) {
      const { function: notify, userData } = callback;
      checkStatus(
        "clSetEventCallback",
        clSetEventCallback(launched, CL.COMPLETE, notify, userData),
      );
    }
    checkStatus("clReleaseEvent", clReleaseEvent(launched));
  }
}

/**
 * Sets a kernel's first `arity` arguments `count` times. They all get the same bytes, which are each of
 * `values` in turn, from the one at `first`.
 */
export function setArgumentsRepeatedly(
  kernel: Kernel,
  arity: number,
  values: readonly Uint8Array<ArrayBuffer>[],
  { count, first }: { count: number; first: number },
): void {
  const { clSetKernelArg } = opencl();
  const { handle } = kernel;
  const size = BigInt(values[0].length);
  for (let n = 0; n < count; n++) {
    const value = values[(first + n) % values.length];
    for (let index = 0; index < arity; index++) {
      checkStatus("clSetKernelArg", clSetKernelArg(handle, index, size, value));
    }
  }
}
