import { checkOptions } from "../../base/options.ts";
import { CL } from "../bindings/constants.ts";
import { OpenCLError, type OwnedHandle } from "../bindings/errors.ts";
import { requireSymbol } from "../commands/command.ts";
import { drainForRelease } from "../commands/draining.ts";
import { detachView, exposeMemory } from "../commands/pending_transfers.ts";
import { whole } from "../values/bounds.ts";
import type { Context } from "./context.ts";
import { ContextResource, rootOf } from "./context_resource.ts";
import type { Buffer } from "./memory.ts";
import { lifetimeOf } from "./resource.ts";

/** How shared memory is made. */
export interface SharedMemoryOptions {
  /** The host can use `bytes` without a map. Not every device offers this. */
  fine?: boolean;
  /** Atomic operations work across host and device. It implies `fine`. */
  atomics?: boolean;
  /** In bytes, a power of two. Default: that of the largest type. */
  alignment?: number;
}

/** The allocations that their release will free. */
const freedOnRelease = new WeakSet<SharedMemory>();

/** For each result of {@linkcode SharedMemory.from}, the allocation that it is a part of. */
const allocations = new WeakMap<SharedMemory, SharedMemory>();

/** Keeps shared memory, or the allocation that it is a part of, from ever being freed. */
export function leakSharedMemory(memory: SharedMemory): void {
  freedOnRelease.delete(allocations.get(memory) ?? memory);
}

/** Releases shared memory without freeing it, and returns the pointer for the caller to free. */
export function disown(memory: SharedMemory): Deno.PointerObject {
  const { handle } = memory;
  if (!freedOnRelease.delete(memory)) {
    throw new TypeError("only shared memory that was allocated here can be freed");
  }
  memory.release();
  return handle;
}

/**
 * Shared virtual memory (SVM): it has the same addresses on the host and the device, so it can hold
 * pointers. Queues and kernels take it where they take a buffer.
 */
export class SharedMemory extends ContextResource {
  /** Its size in bytes. */
  readonly size: number;
  /** Whether it is fine-grained. */
  readonly fine: boolean;
  #bytes: Uint8Array<ArrayBuffer> | undefined;

  /** Made by {@linkcode Context.createSharedMemory}. */
  constructor(
    pointer: OwnedHandle,
    context: Context,
    { size, fine, frees }: { size: number; fine: boolean; frees: boolean },
    whole?: SharedMemory,
  ) {
    super(pointer, null, context, ...whole ? [whole] : []);
    this.size = size;
    this.fine = fine;
    if (frees) freedOnRelease.add(this);
    if (whole) allocations.set(this, allocations.get(whole) ?? whole);
    lifetimeOf(this).onRelease = () => this.#free();
  }

  /** The address of its first byte, to be stored in a pointer that a kernel follows. */
  get pointer(): bigint {
    return Deno.UnsafePointer.value(this.handle);
  }

  /** The bytes of fine-grained memory. `release` empties the array. */
  get bytes(): Uint8Array<ArrayBuffer> {
    if (!this.fine) throw new TypeError("coarse-grained memory must be mapped to be seen");
    return this.#bytes ??= exposeMemory(this, this.size);
  }

  /** The part from `offset` to the end, for instance to pass as a kernel's argument. */
  from(offset: number): SharedMemory {
    const start = Deno.UnsafePointer.offset(
      this.handle,
      whole("offset", offset, 0, this.size - 1),
    ) as OwnedHandle;
    const part = { size: this.size - offset, fine: this.fine, frees: false };
    return new SharedMemory(start, this.context, part, this);
  }

  /** A buffer that uses this memory as its storage. Releasing the memory releases the buffer. */
  asBuffer(): Buffer {
    return this.context.createBuffer(this.#bytes ??= exposeMemory(this, this.size), {
      inPlace: true,
    });
  }

  #free(): void {
    if (this.#bytes) detachView(this.#bytes, () => leakSharedMemory(this));
    if (!freedOnRelease.has(this)) return;
    // Unlike a buffer, shared memory is freed at once, even under a running kernel.
    drainForRelease(rootOf(this.context));
    requireSymbol("clSVMFree")(this.context.handle, this.handle);
  }
}

/** Validates the options and calls `clSVMAlloc`. */
export function createSharedMemory(
  context: Context,
  size: number,
  options: SharedMemoryOptions,
): SharedMemory {
  checkOptions(options, { fine: true, atomics: true, alignment: true });
  const { atomics = false, fine = atomics, alignment = 0 } = options;
  // The loader would jump through a null pointer for a driver that lacks the call.
  if (context.devices.every((device) => device.sharedMemory === "none")) {
    throw new OpenCLError("clSVMAlloc", CL.INVALID_OPERATION, ": the device has no shared memory");
  }
  const flags = CL.MEM_READ_WRITE | (fine ? CL.MEM_SVM_FINE_GRAIN_BUFFER : 0) |
    (atomics ? CL.MEM_SVM_ATOMICS : 0);
  const bytes = BigInt(whole("the size of shared memory", size, 1));
  const pointer = requireSymbol("clSVMAlloc")(
    context.handle,
    BigInt(flags),
    bytes,
    whole("alignment", alignment),
  );
  if (!pointer) throw new OpenCLError("clSVMAlloc", CL.SUCCESS, " together with a null pointer");
  return new SharedMemory(pointer as OwnedHandle, context, { size, fine, frees: true });
}
