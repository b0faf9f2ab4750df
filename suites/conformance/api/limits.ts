/** That a device's limits meet the minimums, and can be used to the full. */
import { type Argument, CL } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import {
  expectThat,
  expectValue,
  expectValues,
  skipFor,
  subcasesFrom,
} from "../../kit/checks/expect.ts";
import { expectMinimum, limit, LIMIT_NAMES } from "../../kit/device/limits.ts";
import { needsExtension, needsImages, needsImageType } from "../../kit/device/requirements.ts";
import { times } from "../../kit/numbers/inputs.ts";

/** Beyond these, a limit is tried only this far. Compilers take minutes over thousands of parameters. */
const MOST_PARAMETERS = 128;
const MOST_BYTES = 2 ** 20;

function expectBits(t: Fixture, what: string, actual: number, required: number): void {
  expectValue(t, `the required bits of ${what}`, required, actual & required);
}

export function minimumSubcases(): Subcase[] {
  const numbers = LIMIT_NAMES.map((name): Subcase => ({
    key: name,
    run(t: Fixture): void {
      if (/image|sampler/i.test(name)) {
        skipFor(t, needsImageType(t.device, /3d/.test(name) ? "3D" : "2D"));
      }
      expectMinimum(t, name);
    },
  }));
  const { FP_ROUND_TO_NEAREST, FP_INF_NAN, FP_FMA, FP_DENORM } = CL;
  return numbers.concat(subcasesFrom({
    singleFpConfig(t): void {
      skipFor(t, t.device.embedded && "the embedded profile requires none of its bits");
      expectBits(
        t,
        "CL_DEVICE_SINGLE_FP_CONFIG",
        t.device.info("singleFpConfig"),
        FP_ROUND_TO_NEAREST | FP_INF_NAN,
      );
    },
    doubleFpConfig(t): void {
      skipFor(t, needsExtension(t.device, "cl_khr_fp64"));
      const required = FP_FMA | FP_ROUND_TO_NEAREST | FP_INF_NAN | FP_DENORM;
      expectBits(t, "CL_DEVICE_DOUBLE_FP_CONFIG", t.device.info("doubleFpConfig"), required);
    },
    queueOnHostProperties: (t) =>
      expectBits(
        t,
        "CL_DEVICE_QUEUE_PROPERTIES",
        t.device.info("queueOnHostProperties"),
        CL.QUEUE_PROFILING_ENABLE,
      ),
    executionCapabilities: (t) =>
      expectBits(
        t,
        "CL_DEVICE_EXECUTION_CAPABILITIES",
        t.device.info("executionCapabilities"),
        CL.EXEC_KERNEL,
      ),
    atomics(t): void {
      skipFor(t, t.device.version < 3 && "it needs OpenCL 3.0");
      const least = CL.DEVICE_ATOMIC_ORDER_RELAXED | CL.DEVICE_ATOMIC_SCOPE_WORK_GROUP;
      expectBits(
        t,
        "CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES",
        t.device.info("atomicMemoryCapabilities"),
        least,
      );
      const fences = t.device.info("atomicFenceCapabilities");
      expectBits(
        t,
        "CL_DEVICE_ATOMIC_FENCE_CAPABILITIES",
        fences,
        least | CL.DEVICE_ATOMIC_ORDER_ACQ_REL,
      );
    },
    maxWorkItemSizes(t): void {
      const sizes = t.device.info("maxWorkItemSizes");
      const holds = sizes.every((size) => size >= 1);
      expectThat(t, "CL_DEVICE_MAX_WORK_ITEM_SIZES", sizes, holds, "at least 1 in each dimension");
    },
  }));
}

/** Runs a kernel in which `out[n]` is given the value of term number `n`. */
function expectTerms(
  t: Fixture,
  parameters: string[],
  terms: string[],
  args: Argument[],
  expected: number[],
): void {
  const out = t.context.createBuffer(4 * terms.length);
  const source = `kernel void use(global uint *out, ${parameters.join(",\n    ")}) {
    ${terms.map((term, n) => `out[${n}] = ${term};`).join("\n    ")}
  }`;
  t.queue.run(t.kernel(source, "use"), [out, ...args], { global: 1 });
  expectValues(t, "the arguments", expected, t.queue.read(out, new Uint32Array(terms.length)));
}

const seeded = (t: Fixture, count: number): number[] => times(count, () => t.random.uint32());

function parameterSize(t: Fixture): void {
  const words = Math.min(limit(t, "maxParameterSize"), 4096) / 4 - 2;
  const values = seeded(t, words);
  const source = `typedef struct { uint words[${words}]; } block;
  kernel void use(global uint *out, block given) {
    for (int n = 0; n < ${words}; n++) out[n] = given.words[n];
  }`;
  const out = t.context.createBuffer(4 * words);
  t.queue.run(t.kernel(source, "use"), [out, Uint32Array.from(values)], { global: 1 });
  expectValues(t, "the struct's words", values, t.queue.read(out, new Uint32Array(words)));
}

function parameterCount(t: Fixture): void {
  const values = seeded(t, Math.min(limit(t, "maxParameterSize") / 8, MOST_PARAMETERS) - 1);
  expectTerms(t, values.map((_, n) => `uint p${n}`), values.map((_, n) => `p${n}`), values, values);
}

function constantArguments(t: Fixture): void {
  const most = Math.min(limit(t, "maxParameterSize") / 8 - 1, MOST_PARAMETERS);
  const values = seeded(t, Math.min(limit(t, "maxConstantArgs"), most));
  const buffers = values.map((value) => t.context.createBuffer(Uint32Array.of(value)));
  expectTerms(
    t,
    values.map((_, n) => `constant uint *p${n}`),
    values.map((_, n) => `*p${n}`),
    buffers,
    values,
  );
}

function samplers(t: Fixture): void {
  skipFor(t, needsImages(t.device));
  const values = seeded(t, Math.min(limit(t, "maxSamplers"), 32));
  const format = { order: CL.RGBA, dataType: CL.UNSIGNED_INT32 };
  const data = Uint32Array.from(values.flatMap((value) => [value, 0, 0, 0]));
  const image = t.context.createImage({
    type: "2D",
    format,
    width: values.length,
    height: 1,
    data,
  });
  expectTerms(
    t,
    ["read_only image2d_t image", ...values.map((_, n) => `sampler_t p${n}`)],
    values.map((_, n) => `read_imageui(image, p${n}, (int2)(${n}, 0)).x`),
    [image, ...values.map(() => t.context.createSampler())],
    values,
  );
}

const FILLING = `
  kernel void from_constant(global uint *out, constant uint *in) {
    out[get_global_id(0)] = in[get_global_size(0) - 1 - get_global_id(0)];
  }

  kernel void through_local(global uint *out, global const uint *in, local uint *room, uint count) {
    for (uint n = 0; n < count; n++) room[n] = in[n];
    for (uint n = 0; n < count; n++) out[n] = room[count - 1 - n];
  }

  kernel void number(global uint *out) {
    size_t id = get_local_id(0) + get_local_id(1) + get_local_id(2);
    out[id] = id + get_local_size(0) * get_local_size(1) * get_local_size(2);
  }`;

function memorySize(t: Fixture, space: "constant" | "local"): void {
  const kernel = t.kernel(FILLING, space === "local" ? "through_local" : "from_constant");
  const bytes = space === "local"
    ? limit(t, "localMemSize") - Math.ceil(kernel.info("localMemSize") / 128) * 128
    : limit(t, "maxConstantBufferSize");
  const most = t.device.type === "simulator"
    ? 2 ** 16
    : space === "local"
    ? 4 * MOST_BYTES
    : MOST_BYTES;
  const values = Uint32Array.from(seeded(t, Math.min(bytes, most) >> 2));
  const args = [t.context.createBuffer(values.byteLength), t.context.createBuffer(values)] as const;
  if (space === "local") {
    t.queue.run(kernel, [...args, { local: values.byteLength }, values.length], { global: 1 });
  } else t.queue.run(kernel, args, { global: values.length });
  expectValues(
    t,
    `${space} memory`,
    values.toReversed(),
    t.queue.read(args[0], new Uint32Array(values.length)),
  );
}

function groupSize(t: Fixture, axis: number): void {
  const kernel = t.kernel(FILLING, "number");
  const largest = kernel.info("workGroupSize");
  const most = limit(t, "maxWorkGroupSize");
  expectThat(
    t,
    "CL_KERNEL_WORK_GROUP_SIZE",
    largest,
    largest <= most,
    `at most the device's ${most}`,
  );
  const size = Math.min(largest, t.device.info("maxWorkItemSizes")[axis]);
  const shape = [1, 1, 1].with(axis, size);
  const out = t.context.createBuffer(new Uint32Array(size));
  t.queue.run(kernel, [out], { global: shape, local: shape });
  expectValues(
    t,
    "the work-items",
    times(size, (n) => n + size),
    t.queue.read(out, new Uint32Array(size)),
  );
}

export const usableSubcases = (): Subcase[] =>
  subcasesFrom({
    parameterSize,
    parameterCount,
    constantArguments,
    samplers,
    constantMemory: (t) => memorySize(t, "constant"),
    localMemory: (t) => memorySize(t, "local"),
    ...Object.fromEntries(
      times(3, (axis) => [`groupSize/axis=${axis}`, (t: Fixture) => groupSize(t, axis)]),
    ),
  });
