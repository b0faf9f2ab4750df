/** The ways to make objects and launches that applications use, besides the plainest. */
import { bindArguments, CL, type Kernel, openContextOfType, unchecked } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import {
  expectAddress,
  expectValue,
  expectValues,
  failValue,
  skipFor,
  subcasesFrom,
} from "../../kit/checks/expect.ts";
import { RGBA8 } from "../../kit/device/images.ts";
import { needsImages, needsVersion } from "../../kit/device/requirements.ts";
import { randomBytes } from "../../kit/numbers/inputs.ts";

const SOURCE = `
  kernel void add(global int *out, int term) { *out += term; }
  kernel void tell_null(global int *out, global int *first, constant int *second) { *out = !first + 10 * !second; }`;

const from = (version: number, run: Subcase["run"]): Subcase["run"] => (t) => {
  skipFor(t, needsVersion(t.device, version));
  return run(t);
};

/** Launches a kernel with the arguments that it has been given before. */
const launchAsSet = ({ queue }: Fixture, kernel: Kernel): void =>
  unchecked.call("clEnqueueNDRangeKernel", {
    command_queue: queue,
    kernel,
    work_dim: 1,
    global_work_size: [1],
  });

function checkEmptyLaunch(t: Fixture, global: number[]): void {
  const out = t.context.createBuffer(Int32Array.of(1));
  const gate = t.context.createUserEvent();
  const event = t.queue.run(t.kernel(SOURCE, "add"), [out, 5], {
    global,
    after: [gate],
    event: true,
  });
  if (event.complete) {
    failValue(
      t,
      "the launch's status",
      "incomplete",
      "CL_COMPLETE",
      "a launch of no work-items completed before its wait list",
      false,
    );
  }
  gate.succeed();
  event.wait();
  expectValue(t, "a value that no work-item changes", 1, t.queue.read(out, new Int32Array(1))[0]);
}

function checkNullArguments(t: Fixture, arg_value: unchecked.Unchecked): void {
  const kernel = t.kernel(SOURCE, "tell_null");
  const out = t.context.createBuffer(Int32Array.of(-1));
  bindArguments(kernel, [out, out, t.context.createBuffer(4)]);
  for (const arg_index of [1, 2]) {
    unchecked.call("clSetKernelArg", { kernel, arg_index, arg_size: 8, arg_value });
  }
  launchAsSet(t, kernel);
  expectValue(t, "which pointers are null", 11, t.queue.read(out, new Int32Array(1))[0]);
}

export const creationSubcases = (): Subcase[] =>
  subcasesFrom({
    "properties/queue": from(2, (t) => {
      const queue = t.context.createQueue({ profiling: true, properties: [] });
      expectValue(t, "CL_QUEUE_PROPERTIES", CL.QUEUE_PROFILING_ENABLE, queue.info("properties"));
      const data = randomBytes(t.random, 64);
      expectValues(
        t,
        "what it reads",
        data,
        queue.read(t.context.createBuffer(data), new Uint8Array(64)),
      );
      const list = [CL.QUEUE_PROPERTIES, CL.QUEUE_PROFILING_ENABLE, 0];
      if (t.device.version >= 3) {
        expectValue(t, "CL_QUEUE_PROPERTIES_ARRAY", list, queue.info("propertiesArray"));
      }
    }),
    "properties/buffer": from(3, (t) => {
      const data = randomBytes(t.random, 64);
      const buffer = t.context.createBuffer(data, { properties: [] });
      expectValues(t, "its contents", data, t.queue.read(buffer, new Uint8Array(64)));
      expectValue(t, "CL_MEM_PROPERTIES", [0], buffer.memoryInfo("properties"));
    }),
    "properties/image": from(3, (t) => {
      skipFor(t, needsImages(t.device));
      const data = randomBytes(t.random, 64);
      const image = t.context.createImage({
        type: "2D",
        format: RGBA8,
        width: 4,
        height: 4,
        data,
        properties: [],
      });
      expectValues(t, "its contents", data, t.queue.readImage(image, new Uint8Array(64)));
      expectValue(t, "CL_MEM_PROPERTIES", [0], image.memoryInfo("properties"));
    }),
    "properties/sampler": from(2, (t) => {
      skipFor(t, needsImages(t.device));
      const sampler = t.context.createSampler({
        normalized: true,
        addressing: "repeat",
        filter: "linear",
        properties: [],
      });
      const answers = [
        sampler.info("normalizedCoords"),
        sampler.info("addressingMode"),
        sampler.info("filterMode"),
      ];
      expectValue(t, "its coordinates, addressing and filter", [
        true,
        CL.ADDRESS_REPEAT,
        CL.FILTER_LINEAR,
      ], answers);
    }),
    contextFromType(t): void {
      const { platform, type } = t.device;
      skipFor(t, platform.devices().length > 1 && "it would open devices that may not be selected");
      using context = openContextOfType(platform, type === "cpu" || type === "gpu" ? type : "all");
      expectValue(t, "the number of the context's devices", 1, context.devices.length);
      expectAddress(
        t,
        "the context's device",
        "the platform's device",
        unchecked.addressOf(t.device),
        unchecked.addressOf(context.device),
      );
      const data = randomBytes(t.random, 64);
      expectValues(
        t,
        "a buffer's contents",
        data,
        context.createQueue().read(context.createBuffer(data), new Uint8Array(64)),
      );
    },
    clonedKernel: from(2.1, (t) => {
      const [first, second] = [0, 0].map((value) => t.context.createBuffer(Int32Array.of(value)));
      const original = t.context.build(SOURCE).kernel("add");
      bindArguments(original, [first, 1]);
      const copy = original.clone();
      bindArguments(original, [second, 10]);
      for (const kernel of [copy, original]) launchAsSet(t, kernel);
      original.release();
      launchAsSet(t, copy);
      expectValue(
        t,
        "the sums of the copy and of the original",
        [2, 10],
        [first, second].map((each) => t.queue.read(each, new Int32Array(1))[0]),
      );
    }),
    "nullBuffer/value": (t) => checkNullArguments(t, null),
    "nullBuffer/handle": (t) => checkNullArguments(t, [null]),
    "emptyLaunch/1D": from(2.1, (t) => checkEmptyLaunch(t, [0])),
    "emptyLaunch/3D": from(2.1, (t) => checkEmptyLaunch(t, [4, 0, 2])),
  });
