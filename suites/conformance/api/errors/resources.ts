/**
 * Launches that need more than the device says it has. The specification names `CL_OUT_OF_RESOURCES` for one
 * that cannot be run, so each must be refused with that, or else work.
 */
import { BuildError, CL, OpenCLError, unchecked } from "../../../../ffi/mod.ts";
import type { BuiltInSubcase, Fixture } from "../../../../runner/mod.ts";
import { skipFor } from "../../../kit/checks/expect.ts";
import { RGBA8 } from "../../../kit/device/images.ts";
import { limit } from "../../../kit/device/limits.ts";
import { needsImages } from "../../../kit/device/requirements.ts";
import { times } from "../../../kit/numbers/inputs.ts";
import { wrongStatus } from "./calls.ts";

/** The kernel `k`, which stores `expected` through its first parameter, and its other arguments. */
interface Launch {
  source: string;
  args: unchecked.Arguments[];
  expected: number;
}

// The typed layer would refuse too much local memory itself, so the arguments are set without it.
const object = (value: unchecked.Handled): unchecked.Arguments => ({
  arg_size: 8,
  arg_value: [value],
});
const word = (value: number): unchecked.Arguments => ({
  arg_size: 4,
  arg_value: Uint32Array.of(value),
});

const kernelWith = (parameters: string[], body: string): string => `
  kernel void k(${["global uint *out", ...parameters].join(", ")}) {
    ${body}
  }`;

/** Uses both ends of `room`. The compiler cannot know `last`, and so must keep the whole array. */
const BOTH_ENDS = `room[0] = 3; room[last] = 4;
    barrier(CLK_LOCAL_MEM_FENCE);
    *out = room[last / 0x40000000] + room[last];`;

const localArgument = (bytes: number): Launch => ({
  source: kernelWith(["uint last", "volatile local uint *room"], BOTH_ENDS),
  args: [word(bytes / 4 - 1), { arg_size: bytes }],
  expected: 7,
});

const localArray = (bytes: number): Launch => ({
  source: kernelWith(["uint last"], `volatile local uint room[${bytes / 4}];\n    ${BOTH_ENDS}`),
  args: [word(bytes / 4 - 1)],
  expected: 7,
});

/** An image of one pixel, whose channels are all 1. */
function pixel(t: Fixture, access: "read_only" | "write_only"): unchecked.Arguments {
  const data = new Uint8Array(4).fill(255);
  return object(
    t.context.createImage({ type: "2D", format: RGBA8, width: 1, height: 1, access, data }),
  );
}

function oneMore(
  t: Fixture,
  name: "maxReadImageArgs" | "maxWriteImageArgs" | "maxSamplers",
): number {
  skipFor(t, needsImages(t.device));
  return limit(t, name) + 1;
}

const sumOf = (count: number, read: (n: number) => string): string =>
  `*out = round(${times(count, (n) => `read_imagef(${read(n)}, (int2)0).x`).join(" + ")});`;

const LAUNCHES: Readonly<Record<string, (t: Fixture) => Launch>> = {
  // A driver may have some room to spare, which hides what it does without any.
  twice_local_array: (t) => localArray(2 * limit(t, "localMemSize")),
  twice_local_argument: (t) => localArgument(2 * limit(t, "localMemSize")),
  local_argument: (t) => localArgument(limit(t, "localMemSize") + 4),
  local_array: (t) => localArray(limit(t, "localMemSize") + 4),
  read_images(t): Launch {
    const count = oneMore(t, "maxReadImageArgs");
    const parameters = times(count, (n) => `read_only image2d_t image${n}`);
    return {
      source: kernelWith(parameters, sumOf(count, (n) => `image${n}`)),
      args: times(count, () => pixel(t, "read_only")),
      expected: count,
    };
  },
  written_images(t): Launch {
    const count = oneMore(t, "maxWriteImageArgs");
    const parameters = times(count, (n) => `write_only image2d_t image${n}`);
    const writes = times(count, (n) => `write_imagef(image${n}, (int2)0, (float4)0);`);
    return {
      source: kernelWith(parameters, `${writes.join(" ")} *out = 1;`),
      args: times(count, () => pixel(t, "write_only")),
      expected: 1,
    };
  },
  samplers(t): Launch {
    const count = oneMore(t, "maxSamplers");
    const parameters = [
      "read_only image2d_t image",
      ...times(count, (n) => `sampler_t sampler${n}`),
    ];
    return {
      source: kernelWith(parameters, sumOf(count, (n) => `image, sampler${n}`)),
      args: [pixel(t, "read_only"), ...times(count, () => object(t.context.createSampler()))],
      expected: count,
    };
  },
};

/** The others each cost a build of their own, or a worker where they crash it, so they need `--wide`. */
const ALWAYS = ["local_argument", "twice_local_argument"];

const REFUSAL = ["CL_OUT_OF_RESOURCES"];

function checkLaunch(t: Fixture, label: string, { source, args, expected }: Launch): void {
  const out = t.context.createBuffer(Uint32Array.of(0));
  // A launch that fails may leave its queue unusable.
  const queue = t.context.createQueue();
  try {
    const kernel = t.kernel(source, "k");
    for (const [arg_index, given] of [object(out), ...args].entries()) {
      unchecked.call("clSetKernelArg", { kernel, arg_index, ...given });
    }
    const shape = { work_dim: 1, global_work_size: [1], local_work_size: [1] };
    unchecked.enqueue(queue, "clEnqueueNDRangeKernel", { kernel, ...shape }, []).wait();
  } catch (error) {
    // A compiler may already see that the kernel cannot run.
    if (error instanceof BuildError) return;
    if (!(error instanceof OpenCLError)) throw error;
    if (error.code === CL.OUT_OF_RESOURCES) return;
    throw wrongStatus(error.call, error.code, REFUSAL);
  }
  const [result] = queue.read(out, new Uint32Array(1));
  if (result !== expected) {
    const detail = `, and its kernel gave ${result}, not ${expected}`;
    throw wrongStatus("clEnqueueNDRangeKernel", CL.SUCCESS, REFUSAL, detail);
  }
  t.warn(`${label}: a launch beyond the device's limit is not refused, but works`);
}

/** One subcase for each limit of a launch. */
export function resourceSubcases(): BuiltInSubcase[] {
  return Object.entries(LAUNCHES).map(([label, launch]) => ({
    key: `clEnqueueNDRangeKernel/${label}`,
    tests: "invalid call",
    isUndrawn: !ALWAYS.includes(label),
    // A driver that accepts such a launch may write far beyond its local memory, and still give the right result.
    damagesWorker: label.startsWith("twice_") ? "beyondUse" : "onFailure",
    run: (t) => checkLaunch(t, label, launch(t)),
  }));
}
