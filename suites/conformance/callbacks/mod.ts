/** The callbacks that `sequences` does not check: each is called once, not too early, and with the right arguments. */
import { CL, type Device, flushPending, unchecked } from "../../../ffi/mod.ts";
import { check, type Fixture, needsCompiler, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { expectValue } from "../../kit/checks/expect.ts";
import { needsSharedMemory, needsVersion } from "../../kit/device/requirements.ts";
import { openclApi } from "../../kit/specification.ts";
import { buildSubcases } from "./builds.ts";
import { contextSubcases, sharedFreeSubcases } from "./destructors.ts";
import { checkUserEvent, failureSubcases } from "./events.ts";
import { Watch } from "./watch.ts";

const needsNativeKernels = (device: Device): string | false =>
  !(device.info("executionCapabilities") & CL.EXEC_NATIVE_KERNEL) &&
  "the device does not run native kernels";

/** The function gets a copy of its block of arguments, with the memory of a buffer in place of its handle. */
async function checkNativeKernel(t: Fixture): Promise<void> {
  const value = BigInt(t.random.uint32());
  const buffer = t.context.createBuffer(BigUint64Array.of(value));
  const watch = new Watch(t, "the native kernel", "nativeKernel");
  const { pfn_notify, user_data } = watch.given;
  const args = BigUint64Array.of(unchecked.addressIn(user_data), unchecked.addressOf(buffer));
  const given = {
    pfn_notify,
    args,
    cb_args: args.byteLength,
    num_mem_objects: 1,
    mem_list: [buffer],
    args_mem_loc: [args.subarray(1)],
  };
  const gate = t.context.createUserEvent();
  const event = unchecked.enqueue(t.queue, "clEnqueueNativeKernel", given, [gate]);
  flushPending(t.queue);
  await watch.expectNoCall("its wait list has completed");
  gate.succeed();
  event.wait();
  expectValue(t, "what it reads from the buffer", value, await watch.expectCall());
}

export const callbacks: Suite = builtInSuite("callbacks", [
  check("userEvent", {
    description: "A user event's callback is called once, when the event's status is set.",
    specification: openclApi("clSetEventCallback"),
    run: checkUserEvent,
  }),
  check("failure", {
    description: "The callback of an event that fails is called, with an error.",
    specification: openclApi("clSetEventCallback"),
    subcases: failureSubcases,
  }),
  check("context", {
    description: "A context's destructors are called in reverse order, once its objects are gone.",
    specification: openclApi("clSetContextDestructorCallback"),
    requires: (device) => needsVersion(device, 3),
    subcases: contextSubcases,
  }),
  check("builds", {
    description: "The callback of a build, a compilation or a link is called when that has ended.",
    specification: openclApi("clBuildProgram"),
    requires: needsCompiler,
    subcases: buildSubcases,
  }),
  check("sharedMemory", {
    description: "An enqueued free calls its callback with the pointers, after its wait list.",
    specification: openclApi("clEnqueueSVMFree"),
    requires: (device) => needsSharedMemory(device),
    subcases: sharedFreeSubcases,
  }),
  check("nativeKernel", {
    description: "A native kernel runs after its wait list, and can read a buffer.",
    specification: openclApi("clEnqueueNativeKernel"),
    requires: needsNativeKernels,
    run: checkNativeKernel,
  }),
]);
