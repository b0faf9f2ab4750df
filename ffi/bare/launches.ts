/** Launches that cost nothing but the driver's own calls, for measuring the driver's latency. */
import { checkStatus } from "../bindings/errors.ts";
import { opencl } from "../bindings/library.ts";
import type { Argument } from "../programs/arguments.ts";
import { bindArguments, type Kernel } from "../programs/kernel.ts";
import type { Queue } from "../commands/queue.ts";

const ONE_WORK_ITEM = new Uint8Array(BigUint64Array.of(1n).buffer);

/** Sets the arguments once, and then launches one work-item `count` times, as a C program would. */
export function launchRepeatedly(
  queue: Queue,
  kernel: Kernel,
  args: readonly Argument[],
  { count, finishEach }: { count: number; finishEach: boolean },
): void {
  const { clEnqueueNDRangeKernel, clFinish } = opencl();
  const { handle } = queue;
  const bound = bindArguments(kernel, args);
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
      null,
    );
    checkStatus("clEnqueueNDRangeKernel", status);
    if (finishEach) checkStatus("clFinish", clFinish(handle));
  }
}
