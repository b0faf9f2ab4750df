/** How much to allocate, and in what shape. Pure arithmetic on a device's limits. */
import { type Level, type MemoryBudget, MiB, usableMemory } from "../../../runner/mod.ts";

/** An RGBA pixel of unsigned 32-bit channels; also the unit of a buffer's size. */
export const PIXEL = 16;

/** The limits of one kind of object on one device. */
export interface Limits {
  globalMemory: number;
  /** The largest allocation, in bytes. */
  allocation: number;
  /** The most objects of the kind that a case may use. */
  objects: number;
  /** For images, the most pixels each way. */
  image?: { width: number; height: number };
}

/** What a case aims at. */
export interface AllocationPlan {
  bytes: number;
  objects: number;
  /** The target size before a lack of free memory reduced it, if it did. */
  uncut?: number;
}

const SEVERAL = 8;
const QUICK = { single: 256 * MiB, multiple: 384 * MiB };

/**
 * Decides how many objects to allocate, and of what size. `slow` is the limit of a slow device at
 * the quick level.
 */
export function plan(
  mode: "single" | "multiple",
  level: Level,
  { requested, host, available = Infinity, shared }: MemoryBudget,
  { globalMemory, allocation, objects: mostObjects, image }: Limits,
  slow: number = Infinity,
): AllocationPlan {
  const total = usableMemory(globalMemory, shared);
  const largest = Math.min(allocation, image ? image.width * image.height * PIXEL : Infinity);
  const full = (mode === "single" ? Math.min(largest, total) : total) / 2;
  const aim = requested ?? (level === "full" ? full : Math.min(full, QUICK[mode], slow));
  const most = mode === "single" ? 1 : mostObjects;
  const possible = Math.floor(Math.min(aim, most * largest));
  const bytes = Math.min(possible, shared ? host : available);
  const objects = Math.min(most, Math.max(SEVERAL, Math.ceil(bytes / largest)));
  return { bytes, objects, uncut: bytes < possible ? possible : undefined };
}

/** An image of at most `bytes`, as close to square as the limits allow. */
export function imageShape(
  bytes: number,
  limit: { width: number; height: number },
): { width: number; height: number } {
  const pixels = Math.floor(bytes / PIXEL);
  const side = Math.max(Math.sqrt(pixels), pixels / limit.height);
  // Drivers pad rows, which would count against the 1 MiB by which a size may be off.
  const width = Math.min(limit.width, side > 1024 ? Math.ceil(side / 64) * 64 : Math.ceil(side));
  return { width, height: Math.max(1, Math.min(limit.height, Math.floor(pixels / width))) };
}
