/** What a driver can leak, and how each is read. */
import { getHeapStatistics } from "node:v8";
import {
  descriptorCount,
  type Device,
  mallocBytes,
  memoryGauge,
  threadCount,
} from "../../../ffi/mod.ts";
import { KiB, MiB } from "../../../runner/mod.ts";
import type { Limits } from "./growth.ts";

/** The resources that are watched. */
export type ResourceName = "threads" | "descriptors" | "device memory" | "mapped memory" | "heap";

/** A measure of one resource. */
export interface Gauge extends Limits {
  resource: ResourceName;
  /** Takes a reading, and returns a function that gives the growth since then. */
  start(): () => number;
}

const since = (read: () => number) => (): () => number => {
  const before = read();
  return () => read() - before;
};

/** The growth of one of `malloc`'s counts, which wrap around. */
function mallocGrowth(count: "allocated" | "reserved"): () => number {
  const before = mallocBytes()[count];
  return () => (mallocBytes()[count] - before) | 0;
}

/** Resident memory that belongs neither to JavaScript nor to `malloc`: a driver's own allocator, code and pinned pages. */
function mappedGrowth(): () => number {
  const resident = since(() => Deno.memoryUsage().rss - getHeapStatistics().total_physical_size)();
  const reserved = mallocGrowth("reserved");
  return () => {
    const growth = resident();
    // What `malloc` has reserved is resident only once it is touched.
    return growth - Math.max(0, Math.min(growth, reserved()));
  };
}

/** A pool may have a thread for each core. */
const HANDLES: Limits = {
  leastRate: 1 / 512,
  jitter: 1,
  leastLeak: 16,
  largestCache: 128 + navigator.hardwareConcurrency,
};
const MEMORY = { largestCache: 128 * MiB };
/** For memory that is counted in pages, or in larger blocks. */
const PAGES: Limits = {
  ...MEMORY,
  mayDrift: true,
  leastRate: 256,
  jitter: 128 * KiB,
  leastLeak: 16 * MiB,
};
/** `malloc` counts to the byte, and hands out no less than 32. */
const BYTES: Limits = { ...MEMORY, leastRate: 16, jitter: 1.5 * KiB, leastLeak: 64 * KiB };

/** The gauges of a device and of this process. The heap is last, since reading the others allocates from it. */
export function gaugesOf(device: Device): Gauge[] {
  const free = memoryGauge(device);
  const ofDevice: Gauge[] = free
    ? [{ resource: "device memory", ...PAGES, start: since(() => -free.read()) }]
    : [];
  return [
    { resource: "threads", ...HANDLES, start: since(threadCount) },
    { resource: "descriptors", ...HANDLES, start: since(descriptorCount) },
    ...ofDevice,
    { resource: "mapped memory", ...PAGES, start: mappedGrowth },
    { resource: "heap", ...BYTES, start: () => mallocGrowth("allocated") },
  ];
}

/** How much each gauge grows during some work. The last gauge is read closest to the work, on both sides. */
export function growthDuring(gauges: readonly Gauge[], work: () => void): number[] {
  const started = gauges.map(({ start }) => start());
  work();
  return started.reverse().map((growth) => growth()).reverse();
}
