import { checkOptions } from "../../base/options.ts";
import { CL } from "../bindings/constants.ts";
import { checkStatus, OpenCLError, type OwnedHandle } from "../bindings/errors.ts";
import { requireSymbol } from "../bindings/library.ts";
import { requireExtension } from "../bindings/extensions.ts";
import { notifyListeners } from "../bindings/listeners.ts";
import { drainForRelease } from "../commands/draining.ts";
import { detachView, exposeMemory } from "../commands/pending_transfers.ts";
import type { Device, UsmKind } from "../devices/device.ts";
import { whole } from "../values/bounds.ts";
import type { Properties } from "../values/properties.ts";
import type { Context } from "./context.ts";
import { ContextResource, deviceIndex, rootOf } from "./context_resource.ts";
import type { Buffer } from "./memory.ts";
import { lifetimeOf } from "./resource.ts";
import { allocateUsm } from "./usm.ts";

/** How shared memory is made. */
export interface SharedMemoryOptions {
  /** The host can use `bytes` without a map. Not every device offers this. */
  fine?: boolean;
  /** Atomic operations work across host and device. It implies `fine`. */
  atomics?: boolean;
  /** In bytes, a power of two. Default: that of the largest type. */
  alignment?: number;
  /** Allocate this kind of unified shared memory (USM), in place of SVM. It excludes `fine` and `atomics`. */
  usm?: UsmKind;
  /** For USM: the device of a `device` or `shared` allocation. Default: the context's first. */
  device?: Device;
  /** For USM: a list such as `[[CL.MEM_ALLOC_FLAGS_INTEL, CL.MEM_ALLOC_WRITE_COMBINED_INTEL]]`. */
  properties?: Properties;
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
 * Shared virtual memory (SVM) or unified shared memory (USM): it has the same addresses on the host and
 * the device, so it can hold pointers. Queues and kernels take it where they take a buffer.
 */
export class SharedMemory extends ContextResource {
  /** Its size in bytes. */
  readonly size: number;
  /** Whether the host can use `bytes`: it is fine-grained SVM, or a `host` or `shared` allocation of USM. */
  readonly fine: boolean;
  /** Its kind of USM, or `undefined` for SVM. */
  readonly usm: UsmKind | undefined;
  #bytes: Uint8Array<ArrayBuffer> | undefined;

  /** Made by {@linkcode Context.createSharedMemory}. */
  constructor(
    pointer: OwnedHandle,
    context: Context,
    { size, fine, usm, frees }: { size: number; fine: boolean; usm?: UsmKind; frees: boolean },
    whole?: SharedMemory,
  ) {
    super(pointer, null, context, ...whole ? [whole] : []);
    this.size = size;
    this.fine = fine;
    this.usm = usm;
    if (frees) freedOnRelease.add(this);
    if (whole) allocations.set(this, allocations.get(whole) ?? whole);
    lifetimeOf(this).onRelease = () => this.#free();
  }

  /** The address of its first byte, to be stored in a pointer that a kernel follows. */
  get pointer(): bigint {
    return Deno.UnsafePointer.value(this.handle);
  }

  /** The bytes of memory that is `fine`. `release` empties the array. */
  get bytes(): Uint8Array<ArrayBuffer> {
    if (this.usm === "device") {
      throw new TypeError("the host cannot touch a device allocation; read or write it on a queue");
    }
    if (!this.fine) throw new TypeError("coarse-grained memory must be mapped to be seen");
    if (this.usm) notifyListeners({ kind: "usmExposed" });
    return this.#bytes ??= exposeMemory(this, this.size);
  }

  /** The part from `offset` to the end, for instance to pass as a kernel's argument. */
  from(offset: number): SharedMemory {
    const start = Deno.UnsafePointer.offset(
      this.handle,
      whole("offset", offset, 0, this.size - 1),
    ) as OwnedHandle;
    const part = { size: this.size - offset, fine: this.fine, usm: this.usm, frees: false };
    return new SharedMemory(start, this.context, part, this);
  }

  /** A buffer that uses this SVM as its storage. Releasing the memory releases the buffer. */
  asBuffer(): Buffer {
    if (this.usm) throw new TypeError("a buffer cannot use USM as its storage");
    return this.context.createBuffer(this.#bytes ??= exposeMemory(this, this.size), {
      inPlace: true,
    });
  }

  #free(): void {
    if (this.#bytes) detachView(this.#bytes, () => leakSharedMemory(this));
    if (!freedOnRelease.has(this)) return;
    // Unlike a buffer, shared memory is freed at once, even under a running kernel.
    drainForRelease(rootOf(this.context));
    const { handle, device } = this.context;
    if (!this.usm) return requireSymbol("clSVMFree")(handle, this.handle);
    const call = "clMemBlockingFreeINTEL";
    checkStatus(call, requireExtension(device.platform, call)(handle, this.handle));
  }
}

function createUsm(context: Context, size: number, options: SharedMemoryOptions): SharedMemory {
  checkOptions<Omit<SharedMemoryOptions, "fine" | "atomics">>(options, {
    usm: true,
    alignment: true,
    device: true,
    properties: true,
  });
  const { usm, alignment = 0, device = context.device, properties } = options;
  deviceIndex(context, device);
  const bytes = BigInt(whole("the size of shared memory", size, 1));
  const pointer = allocateUsm(
    context,
    usm!,
    device,
    bytes,
    whole("alignment", alignment),
    properties,
  );
  return new SharedMemory(pointer, context, { size, fine: usm !== "device", usm, frees: true });
}

/** Validates the options, and allocates SVM or USM. */
export function createSharedMemory(
  context: Context,
  size: number,
  options: SharedMemoryOptions,
): SharedMemory {
  if (options?.usm !== undefined) return createUsm(context, size, options);
  checkOptions<Omit<SharedMemoryOptions, "device" | "properties">>(options, {
    fine: true,
    atomics: true,
    alignment: true,
    usm: true,
  });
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
