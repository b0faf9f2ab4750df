import { GiB, MiB } from "../../base/format.ts";
import type { Settings } from "../cases/settings.ts";

/** How much memory a case may use, in bytes. */
export interface MemoryBudget {
  /** The most device memory to aim for. Where it is `shared`, large host arrays count too. */
  readonly budget: number;
  /** What `--memory` asked for, if it was given, up to the device's global memory. */
  readonly requested?: number;
  /** The most host memory to take: half of what RAM and the cgroup have free. */
  readonly host: number;
  /** The most device memory to take, where it is known what other programs have left free. */
  readonly available?: number;
  /** Whether the device's memory is the host's. */
  readonly shared: boolean;
}

/** The share of global memory that a driver can be expected to hand out. */
export function usableMemory(global: number, shared: boolean): number {
  return Math.floor(global * (shared ? 0.5 : 0.6));
}

/** The memory that there is, in bytes. */
export interface Supply {
  global: number;
  shared: boolean;
  /** What is free on the host. */
  hostFree: number;
  /** What is free on the device, if that is known. */
  deviceFree?: number;
  /** A bound on the budget, after a larger one was refused. */
  ceiling?: number;
  /** The workers that it is divided among. Default: 1. */
  workers?: number;
}

/** The share of a device's free memory to take. The rest is for the driver and for fragmentation. */
const SHARE_OF_FREE = 0.75;

/** The budget of one case. */
export function memoryBudget({ level, memory, isPaired }: Settings, supply: Supply): MemoryBudget {
  const { global, shared, hostFree, deviceFree, ceiling = Infinity, workers = 1 } = supply;
  const portion = (bytes: number): number => Math.max(MiB, Math.floor(bytes / workers));
  const requested = memory &&
    Math.min(global, "bytes" in memory ? memory.bytes : Math.floor(global * memory.fraction));
  const quick = Math.min(global / 4, shared ? 1.25 * GiB : 4.5 * GiB);
  const sides = isPaired ? 2 : 1;
  const wanted = requested ?? (level === "full" ? usableMemory(global, shared) / sides : quick);
  const host = portion(hostFree / 2 / sides);
  const available = deviceFree === undefined
    ? undefined
    : portion(deviceFree * SHARE_OF_FREE / sides);
  const budget = Math.min(
    portion(wanted),
    ceiling,
    shared ? host : Infinity,
    available ?? Infinity,
  );
  return { budget, requested: requested && portion(requested), host, available, shared };
}
