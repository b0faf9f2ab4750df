/** A driver may refuse a launch for lack of resources, but not one that needs little of each. */
import { KiB } from "../../base/format.ts";
import type { Device, Kernel } from "../../ffi/mod.ts";
import { describeParameters } from "./driver_parameters.ts";
import { type Launch, type LaunchArgument, volumeOf } from "./launch.ts";

/** No query gives a limit for private memory. These are bytes for each work-item, which any device has. */
const LITTLE_PRIVATE_MEMORY = KiB;
/** The least limits that a full-profile device may have on a kernel's images, samplers and constant buffers. */
const FEW_OBJECTS = 8;
/** The constant memory that any full-profile device has. */
const LEAST_CONSTANT_MEMORY = 64 * KiB;

/** Whether a launch has been refused for lack of resources. */
export const isShortage = (call: string | undefined, status: string = ""): boolean =>
  call === "clEnqueueNDRangeKernel" && /OUT_OF_|ALLOCATION_FAILURE/.test(status);

/** What a launch needs so much of that the device may rightly lack it, if anything. Its arguments must be set. */
export function findGreatNeed(
  device: Device,
  kernel: Kernel,
  { local = [], args, memories }: Launch,
): string | undefined {
  const sum = (sizes: number[]): number => sizes.reduce((a, b) => a + b, 0);
  const count = (kind: LaunchArgument["kind"]): number =>
    args.filter((each) => each.kind === kind).length;
  const localBytes = sum(args.map((each) => each.kind === "local" ? each.size : 0));
  const constant = describeParameters(kernel).flatMap(({ declaration }, n) =>
    /\bconstant\b/.test(declaration) && args[n].kind === "buffer" ? args[n].size : []
  );
  const needs = {
    "a larger group than the device allows this kernel":
      volumeOf(local) > kernel.info("workGroupSize"),
    "much local memory":
      Math.max(localBytes, kernel.info("localMemSize")) > device.info("localMemSize") / 2,
    "much private memory": kernel.info("privateMemSize") > LITTLE_PRIVATE_MEMORY,
    "much constant memory": sum(constant) > LEAST_CONSTANT_MEMORY / 2,
    "much global memory":
      sum(memories.map(({ bytes }) => bytes.length)) > device.info("globalMemSize") / 8,
    "many images, samplers or constant buffers":
      Math.max(count("image"), count("sampler"), constant.length) > FEW_OBJECTS,
  };
  return Object.entries(needs).find(([, isGreat]) => isGreat)?.[0];
}
