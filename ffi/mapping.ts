import { checkStatus } from "./errors.ts";
import { opencl } from "./library.ts";
import type { Buffer } from "./memory.ts";
import { awaitTransfersOn, mappedMemory } from "./pending_transfers.ts";
import type { Queue } from "./queue.ts";
import { Resource } from "./resource.ts";

/** Part of a buffer, visible to the host. Releasing it unmaps it and empties every view of it. */
export class Mapping extends Resource {
  /** The mapped bytes. For another element type, make a view of `bytes.buffer`. */
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly #queue: Queue;
  readonly #buffer: Buffer;

  /** @internal */
  constructor(pointer: Deno.PointerObject, size: number, queue: Queue, buffer: Buffer) {
    super(pointer, null, [queue, buffer]);
    this.bytes = new Uint8Array(Deno.UnsafePointerView.getArrayBuffer(pointer, size));
    this.#queue = queue;
    this.#buffer = buffer;
    mappedMemory.add(this.bytes.buffer);
  }

  /** @internal */
  protected override close(): void {
    const { clEnqueueUnmapMemObject, clRetainMemObject } = opencl();
    const memory = this.#buffer.handle;
    let idle = false;
    try {
      // A transfer on any queue may still be using this memory.
      awaitTransfersOn(this.bytes.buffer);
      idle = !this.bytes.buffer.detached;
    } finally {
      // After a failed wait, or when the caller has moved the memory to an ArrayBuffer that is out
      // of reach, something may still touch it: a leak is the lesser harm.
      if (!idle) clRetainMemObject(memory);
      if (!this.bytes.buffer.detached) this.bytes.buffer.transfer(0);
    }
    if (!idle) return;
    checkStatus(
      "clEnqueueUnmapMemObject",
      clEnqueueUnmapMemObject(this.#queue.handle, memory, this.handle, 0, null, null),
    );
    this.#queue.finish();
  }
}
