import { GiB, MiB } from "../../base/format.ts";
import type { Settings } from "./settings.ts";

/** How much memory a case may use, in bytes. */
export interface MemoryBudget {
  /** The most device memory to aim for. Where it is `shared`, large host arrays count too. */
  readonly budget: number;
  /** What `--memory` asked for, if it was given, up to the device's global memory. */
  readonly requested?: number;
  /** The most host memory to take: half of what RAM and the cgroup have free. */
  readonly host: number;
  /** Whether the device's memory is the host's. */
  readonly shared: boolean;
}

/** The share of global memory that a driver can be expected to hand out. */
export function usableMemory(global: number, shared: boolean): number {
  return Math.floor(global * (shared ? 0.5 : 0.6));
}

/** The budget on a device with `global` bytes, on a host with `headroom` bytes free. */
export function memoryBudget(
  { level, memory }: Settings,
  global: number,
  shared: boolean,
  headroom: number,
): MemoryBudget {
  const requested = memory &&
    Math.min(global, "bytes" in memory ? memory.bytes : Math.floor(global * memory.fraction));
  const quick = Math.min(global / 4, shared ? 1.25 * GiB : 4.5 * GiB);
  const wanted = requested ?? (level === "full" ? usableMemory(global, shared) : quick);
  const host = Math.max(MiB, Math.floor(headroom / 2));
  const budget = Math.max(MiB, Math.floor(shared ? Math.min(wanted, host) : wanted));
  return { budget, requested, host, shared };
}
