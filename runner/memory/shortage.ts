/** Running out of memory, which is legal, and which on a busy device is nobody's fault. */
import { formatBytes, GiB, MiB } from "../../base/format.ts";
import { CL, OpenCLError } from "../../ffi/mod.ts";
import type { MemoryBudget } from "./budget.ts";

const OUT_OF_MEMORY: number[] = [
  CL.MEM_OBJECT_ALLOCATION_FAILURE,
  CL.OUT_OF_RESOURCES,
  CL.OUT_OF_HOST_MEMORY,
];

/** Whether a driver refused for lack of memory. It may say so at any call: allocation is lazy. */
export function isOutOfMemory({ code }: OpenCLError): boolean {
  return OUT_OF_MEMORY.includes(code);
}

/** What to do about a case that ran out of memory: try a smaller budget, or else skip or fail. */
export interface Shortage {
  /** The next budget to try, if there is a smaller one. */
  ceiling?: number;
  /** The reason to skip, if there is cause to believe that memory is really short. */
  excuse?: string;
}

/** Device memory that is plenty for any case at the smallest budget. */
const PLENTY = GiB / 2;

/**
 * What to do if an exception means that memory ran out. Give `memory` if the case sizes its work by
 * that budget.
 */
export function detectShortage(error: unknown, memory?: MemoryBudget): Shortage | undefined {
  if (!(error instanceof OpenCLError && isOutOfMemory(error))) return undefined;
  if (!memory) return {};
  const { budget, available } = memory;
  // Drivers give CL_OUT_OF_RESOURCES for a kernel's fault too, so by itself it proves little.
  const isClear = error.code !== CL.OUT_OF_RESOURCES || /^clCreate(Buffer|Image)/.test(error.call);
  if (!isClear && available !== undefined && available >= PLENTY + 2 * budget) return {};
  if (budget > MiB) return { ceiling: Math.max(MiB, Math.floor(budget / 4)) };
  if (available === undefined ? !isClear : available >= PLENTY) return {};
  return {
    excuse: `the device has too little free memory, even for ${
      formatBytes(budget)
    }: ${error.message}`,
  };
}
