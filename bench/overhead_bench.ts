/**
 * What the typed layer adds to a launch with four arguments. The commands wait behind a user event
 * while they are timed, so that the driver's threads do not compete with the one being measured.
 */
import { median } from "../base/statistics.ts";
import { CL, opencl, openContext } from "../mod.ts";
import type { Stopwatch } from "../runner/measurements/workload.ts";

const LAUNCHES = 200;

const cl = opencl();
const context = openContext();
const queue = context.createQueue();
const x = context.createBuffer(new Uint32Array(1));
const y = context.createBuffer(new Uint32Array(1));
const kernel = context
  .build("kernel void add(global uint *x, global uint *y, uint a, float b) { *x += *y + a + b; }")
  .kernel("add");

const bytes = (array: ArrayBufferView): Uint8Array<ArrayBuffer> =>
  new Uint8Array(array.buffer as ArrayBuffer);
const address = (handle: Deno.PointerValue): Uint8Array<ArrayBuffer> =>
  bytes(BigUint64Array.of(Deno.UnsafePointer.value(handle)));

function time(launch: () => void, watch: Stopwatch): void {
  queue.fill(x, Uint32Array.of(0));
  queue.drain();
  const gate = cl.clCreateUserEvent(context.handle, null);
  cl.clEnqueueBarrierWithWaitList(queue.handle, 1, address(gate), null);
  watch.start();
  for (let n = 0; n < LAUNCHES; n++) launch();
  watch.end();
  cl.clSetUserEventStatus(gate, CL.COMPLETE);
  cl.clReleaseEvent(gate);
  const [sum] = queue.read(x, new Uint32Array(1));
  if (sum !== 3 * LAUNCHES) throw new Error(`the launches added up to ${sum}`);
}

const rawQueue = queue.handle;
const rawKernel = kernel.handle;
const rawX = address(x.handle);
const rawY = address(y.handle);
const [a, b, one] = [Uint32Array.of(1), Float32Array.of(2), BigUint64Array.of(1n)].map(bytes);

function raw(): void {
  cl.clSetKernelArg(rawKernel, 0, 8n, rawX);
  cl.clSetKernelArg(rawKernel, 1, 8n, rawY);
  cl.clSetKernelArg(rawKernel, 2, 4n, a);
  cl.clSetKernelArg(rawKernel, 3, 4n, b);
  cl.clEnqueueNDRangeKernel(rawQueue, rawKernel, 1, null, one, null, 0, null, null);
}

function typed(): void {
  queue.run(kernel, [x, y, 1, 2], { global: 1 });
}

function nanoseconds(launch: () => void): number {
  let elapsed = 0;
  time(launch, {
    start: () => elapsed -= performance.now(),
    end: () => elapsed += performance.now(),
  });
  return 1e6 * elapsed / LAUNCHES;
}

// The driver's own cost drifts by more than the difference, so that is taken from alternating pairs.
const added = median(Array.from({ length: 3001 }, () => nanoseconds(typed) - nanoseconds(raw)));
console.log(`The typed layer adds ${added.toFixed(0)} ns to a launch.`);

for (const launch of [raw, typed]) {
  const options = { group: "launch", baseline: launch === raw };
  Deno.bench(`${launch.name} (${LAUNCHES} launches)`, options, (watch) => time(launch, watch));
}
