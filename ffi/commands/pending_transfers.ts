/** Host memory under unfinished transfers: a pointer keeps nothing alive, so it is held here. */
import { markAsUntransferable } from "node:worker_threads";
import type { Event } from "../objects/event.ts";
import type { Resource } from "../objects/resource.ts";
import type { Queue } from "./queue.ts";

interface Held {
  memory: Set<ArrayBufferLike>;
  /** Older memory, which can go once the event has completed. */
  leaving?: { memory: Set<ArrayBufferLike>; after: Event };
}

/** A queue that is never drained begins to let arrays go when it holds this many. */
const MANY = 8;

const pending = new Map<Queue, Held>();

/** The driver's memory, by what it belongs to. It stays detachable, so that a release can take it away. */
const mappedMemory: WeakMap<ArrayBufferLike, Resource> = new WeakMap();

/** The mapping or the shared memory whose bytes these are, if they are the driver's. */
export function ownerOf(memory: ArrayBufferLike): Resource | undefined {
  return mappedMemory.get(memory);
}

/**
 * Marking WebAssembly's memory as untransferable makes V8 abort in `grow()`, and is needless, since
 * that memory never moves. It can be told only by its shape: whole 64 KiB pages, on a page boundary.
 */
function mayBeWebAssembly(memory: ArrayBuffer): boolean {
  return memory.byteLength % 65536 === 0 &&
    Deno.UnsafePointer.value(Deno.UnsafePointer.of(memory)) % 4096n === 0n;
}

/** Keeps memory from being moved, for as long as something refers to it. */
export function pin(memory: ArrayBuffer): void {
  if (memory.resizable) throw new TypeError("a resizable array could shrink during the transfer");
  if (!mappedMemory.has(memory) && !mayBeWebAssembly(memory)) markAsUntransferable(memory);
}

/** Keeps `memory` where it is until the transfer that `queue` is about to start has ended. */
export function hold(queue: Queue, memory: ArrayBuffer): void {
  const held = pending.get(queue) ?? { memory: new Set() };
  if (held.memory.has(memory)) return;
  pin(memory);
  if (held.memory.size >= MANY && (held.leaving?.after.complete ?? true)) {
    held.leaving?.after.release();
    held.leaving = { memory: held.memory, after: queue.marker() };
    held.memory = new Set();
  }
  held.memory.add(memory);
  pending.set(queue, held);
}

/** Whether `queue` may have a transfer running. */
export function isHolding(queue: Queue): boolean {
  return pending.has(queue);
}

/** Lets go of all that a queue holds, once it is known to be idle. */
export function releaseArrays(queue: Queue): void {
  pending.get(queue)?.leaving?.after.release();
  pending.delete(queue);
}

/** Drains each queue, of any context, that may have a transfer running on `memory`. */
function awaitTransfersOn(memory: ArrayBufferLike): void {
  for (const [queue, held] of pending) {
    if (held.memory.has(memory) || held.leaving?.memory.has(memory)) queue.drainForRelease();
  }
}

/** The driver's memory as an array, until {@linkcode takeAway}. */
export function viewOf(owner: Resource, size: number): Uint8Array<ArrayBuffer> {
  const memory = Deno.UnsafePointerView.getArrayBuffer(owner.handle, size);
  mappedMemory.set(memory, owner);
  return new Uint8Array(memory);
}

/**
 * Empties a view of the driver's memory, and says whether that can now be given back. After a failed
 * wait, or if the caller has moved it to another ArrayBuffer, something may still touch it. Then `leak`
 * is called, as the lesser harm.
 */
export function takeAway({ buffer }: Uint8Array<ArrayBuffer>, leak: () => void): boolean {
  let idle = false;
  try {
    awaitTransfersOn(buffer);
    idle = !buffer.detached;
  } finally {
    if (!idle) leak();
    if (!buffer.detached) buffer.transfer(0);
  }
  return idle;
}
