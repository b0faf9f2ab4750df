/** The global and local sizes of launches. */
import type { Kernel } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { limit } from "./limits.ts";

/** The largest power of two that is at most `limit`. */
export function powerOfTwo(limit: number): number {
  return 2 ** Math.floor(Math.log2(limit));
}

/** The largest power of two, up to `wanted`, that a kernel's one-dimensional groups can have. */
export function groupSize(
  t: Fixture,
  kernel: Kernel,
  wanted: number = t.device.type === "gpu" ? 256 : 64,
): number {
  const most = Math.min(kernel.info("workGroupSize"), t.device.info("maxWorkItemSizes")[0]);
  if (!(most >= 1)) t.fail(`CL_KERNEL_WORK_GROUP_SIZE of ${kernel.name} is 0; expected at least 1`);
  return powerOfTwo(Math.min(wanted, most));
}

/** Like {@linkcode groupSize}, for a kernel in which each work-item needs a given number of bytes of local memory. */
export function groupSizeWithLocalMemory(t: Fixture, kernel: Kernel, bytesEach: number): number {
  const fitting = powerOfTwo(Math.max(1, limit(t, "localMemSize") / bytesEach - 1));
  return Math.min(groupSize(t, kernel), fitting);
}

/**
 * The launch of a kernel that strides through `items` by its global size. A GPU can start work-items
 * only so fast, so there each takes several of very many.
 */
export function stridingShape(
  t: Fixture,
  items: number,
  local: number,
): { global: number; local: number } {
  const each = t.device.type === "gpu" && items >= 2 ** 24 ? 16 : 1;
  return { global: Math.ceil(items / (each * local)) * local, local };
}
