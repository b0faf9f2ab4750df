/**
 * Keeps host arrays alive while transfers use them, since a raw pointer does not prevent garbage
 * collection.
 */
import { markAsUntransferable } from "node:worker_threads";
import type { Event } from "../objects/event.ts";
import type { Resource } from "../objects/resource.ts";
import type { QueueState } from "./queue_state.ts";

interface Held {
  memory: Set<ArrayBufferLike>;
  /** Arrays of earlier transfers, which can be released once the event has completed. */
  leaving?: { memory: Set<ArrayBufferLike>; after: Event };
}

/** Once a queue holds this many arrays, it starts to release the oldest without being drained. */
const MANY = 8;

const pending = new Map<QueueState, Held>();

/**
 * Mapped or shared memory, with its owner. It stays detachable, so that a release can invalidate
 * its views.
 */
const mappedMemory: WeakMap<ArrayBufferLike, Resource> = new WeakMap();

/** The mapping or the shared memory that `memory` exposes, or `undefined` for an ordinary array. */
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

/** Prevents an ArrayBuffer from being detached or transferred. */
export function pin(memory: ArrayBuffer): void {
  if (memory.resizable) throw new TypeError("a resizable array could shrink during the transfer");
  if (!mappedMemory.has(memory) && !mayBeWebAssembly(memory)) markAsUntransferable(memory);
}

/** Keeps `memory` where it is until the transfer that a queue is about to start has ended. */
export function hold(state: QueueState, memory: ArrayBuffer): void {
  const held = pending.get(state) ?? { memory: new Set() };
  if (held.memory.has(memory)) return;
  pin(memory);
  if (held.memory.size >= MANY && (held.leaving?.after.complete ?? true)) {
    held.leaving?.after.release();
    held.leaving = { memory: held.memory, after: state.queue.marker() };
    held.memory = new Set();
  }
  held.memory.add(memory);
  pending.set(state, held);
}

/** Whether a queue may have a transfer running. */
export function isHolding(state: QueueState): boolean {
  return pending.has(state);
}

/** Drops the references to a queue's host arrays, once the queue is known to be idle. */
export function releaseArrays(state: QueueState): void {
  pending.get(state)?.leaving?.after.release();
  pending.delete(state);
}

/** Drains each queue, of any context, that may have a transfer running on `memory`. */
function awaitTransfersOn(memory: ArrayBufferLike): void {
  for (const [state, held] of pending) {
    if (held.memory.has(memory) || held.leaving?.memory.has(memory)) state.drainForRelease();
  }
}

/** The driver's memory as an array, until {@linkcode detachView}. */
export function exposeMemory(owner: Resource, size: number): Uint8Array<ArrayBuffer> {
  const memory = Deno.UnsafePointerView.getArrayBuffer(owner.handle, size);
  mappedMemory.set(memory, owner);
  return new Uint8Array(memory);
}

/**
 * Detaches a view of the driver's memory, and returns whether that memory can now be freed. After a
 * failed wait, or if the caller has transferred it to another ArrayBuffer, it may still be in use.
 * Then `leak` is called, since a leak is better than a use after free.
 */
export function detachView({ buffer }: Uint8Array<ArrayBuffer>, leak: () => void): boolean {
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
