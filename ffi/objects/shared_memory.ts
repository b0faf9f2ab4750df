import { checkOptions } from "../../base/options.ts";
import { CL } from "../bindings/constants.ts";
import { OpenCLError } from "../bindings/errors.ts";
import { requireSymbol } from "../commands/command.ts";
import { detachView, exposeMemory } from "../commands/pending_transfers.ts";
import { whole } from "../values/bounds.ts";
import type { Context } from "./context.ts";
import { ContextResource } from "./context_resource.ts";
import type { Buffer } from "./memory.ts";

/** How shared memory is made. */
export interface SharedMemoryOptions {
  /** The host can use `bytes` without a map. Not every device offers this. */
  fine?: boolean;
  /** Atomic operations work across host and device. It implies `fine`. */
  atomics?: boolean;
  /** In bytes, a power of two. Default: that of the largest type. */
  alignment?: number;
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
  readonly #whole: SharedMemory | undefined;
  #frees: boolean;
  #bytes: Uint8Array<ArrayBuffer> | undefined;

  /** @ignore */
  constructor(
    pointer: Deno.PointerObject,
    context: Context,
    { size, fine, frees }: { size: number; fine: boolean; frees: boolean },
    whole?: SharedMemory,
  ) {
    super(pointer, null, context, ...whole ? [whole] : []);
    this.size = size;
    this.fine = fine;
    this.#frees = frees;
    this.#whole = whole;
  }

  /** The address of its first byte, to be stored in a pointer that a kernel follows. */
  get pointer(): bigint {
    return Deno.UnsafePointer.value(this.handle);
  }

  /** Its bytes, if it is fine-grained. They are emptied on release. */
  get bytes(): Uint8Array<ArrayBuffer> {
    if (!this.fine) throw new TypeError("coarse-grained memory must be mapped to be seen");
    return this.#bytes ??= exposeMemory(this, this.size);
  }

  /** The rest of it from a byte on, such as for a kernel's argument. */
  from(offset: number): SharedMemory {
    const start = Deno.UnsafePointer.offset(
      this.handle,
      whole("offset", offset, 0, this.size - 1),
    )!;
    const part = { size: this.size - offset, fine: this.fine, frees: false };
    return new SharedMemory(start, this.context, part, this);
  }

  /** A buffer that has it as its storage, and is released with it at the latest. */
  asBuffer(): Buffer {
    return this.context.createBuffer(this.#bytes ??= exposeMemory(this, this.size), {
      inPlace: true,
    });
  }

  /**
   * Releases it without freeing it, and returns the pointer for someone else to free.
   * @ignore
   */
  disown(): Deno.PointerObject {
    const { handle } = this;
    if (!this.#frees) {
      throw new TypeError("only shared memory that was allocated here can be freed");
    }
    this.#frees = false;
    this.release();
    return handle;
  }

  /**
   * Keeps it from ever being freed.
   * @ignore
   */
  leak(): void {
    this.#frees = false;
    this.#whole?.leak();
  }

  /** @ignore */
  protected override close(): void {
    if (this.#bytes) detachView(this.#bytes, () => this.leak());
    if (!this.#frees) return;
    // Unlike a buffer, it is freed at once, even under a running kernel.
    this.context.root.drainForRelease();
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
  return new SharedMemory(pointer, context, { size, fine, frees: true });
}
