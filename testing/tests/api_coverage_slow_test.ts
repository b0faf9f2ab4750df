/** Which functions of `cl.h` no case calls, and why. */
import assert from "node:assert/strict";
import { clbench } from "../helpers/cli.ts";
import { ALL_DRIVERS } from "../helpers/drivers.ts";
import { scratch } from "../helpers/files.ts";

const UNCALLED = {
  deprecated:
    `clCreateImage2D clCreateImage3D clEnqueueBarrier clEnqueueMarker clEnqueueTask clEnqueueWaitForEvents
    clGetExtensionFunctionAddress clSetCommandQueueProperty clSetProgramReleaseCallback clUnloadCompiler`,
  pipes: "clGetPipeInfo",
  "queues on the device": "clSetDefaultDeviceCommandQueue",
};

/** These are called where a driver has what they need, which PoCL 3.1 does not. */
const BEYOND_POCL = `clCreatePipe clCreateProgramWithIL clGetDeviceAndHostTimer clGetHostTimer
  clGetKernelSubGroupInfo clSetProgramSpecializationConstant`;

/** Cases that make all the calls between them. */
const CASES =
  `api/errors/{imageTransfers,imageCopies,images,buffers,platform,programs,kernels,svm}/*/valid
  api/errors/programs/*/unknown_name api/creation api/queries callbacks/{sharedMemory,nativeKernel} callbacks/{memory/alone/buffers/fill,context/empty,userEvent,builds}
  threads/references events/{queries,profiling/alone/buffers/fill,timers} svm/{pointers,migrate} commandbuffer/arguments compiler/spirv
  compiler/programs/unloadCompiler subgroup/ids spirv/specialization`;

const words = (text) => text.trim().split(/\s+/);
const expanded = (pattern) =>
  pattern.match(/\{(.*)\}/)?.[1].split(",").map((each) => pattern.replace(/\{.*\}/, each)) ??
    pattern;

async function uncalledOn(...drivers) {
  using folder = scratch();
  for (const driver of drivers) {
    const { code, stderr } = await clbench([
      ...words(CASES).flatMap(expanded),
      "--trace",
      folder.file(driver),
    ], { driver });
    assert.ok(code <= 1, stderr);
  }
  const trace = drivers.map((driver) => folder.read(driver)).join("\n");
  const called = new Set(trace.match(/(?<=^\d+ (# )?)cl\w+(?=\()/gm));
  const declared = Deno.readTextFileSync("/usr/include/CL/cl.h").match(/(?<=CL_API_CALL\s+)cl\w+/g);
  return declared.filter((name) => !called.has(name)).sort();
}

Deno.test("every function of cl.h is called by some case, or has a reason not to be", async () => {
  const excused = Object.values(UNCALLED).flatMap(words);
  assert.deepEqual(await uncalledOn("pocl"), [...excused, ...words(BEYOND_POCL)].sort());
  if (ALL_DRIVERS) assert.deepEqual(await uncalledOn("pocl", "intel"), excused.sort());
});
