import { notifyListeners } from "../bindings/listeners.ts";
import { command } from "../commands/command.ts";
import { detachView, exposeMemory } from "../commands/pending_transfers.ts";
import type { Queue } from "../commands/queue.ts";
import type { Memory } from "./memory.ts";
import { Resource } from "./resource.ts";
import { SharedMemory } from "./shared_memory.ts";

/**
 * What a map command has made visible.
 * @internal
 */
export interface Mapped {
  memory: Memory | SharedMemory;
  pointer: Deno.PointerObject;
  size: number;
  rowPitch: number;
  slicePitch: number;
}

/** Part of a buffer or an image, visible to the host. Releasing it unmaps it and empties every view of it. */
export class Mapping extends Resource {
  /** The mapped bytes. For another element type, make a view of `bytes.buffer`. */
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** For an image, the bytes from one row to the next. */
  readonly rowPitch: number;
  /** For an image that has slices or layers, the bytes from one to the next. */
  readonly slicePitch: number;
  readonly #queue: Queue;
  readonly #memory: Memory | SharedMemory;

  /** @ignore */
  constructor({ memory, pointer, size, rowPitch, slicePitch }: Mapped, queue: Queue) {
    super(pointer, null, [queue, memory]);
    this.bytes = exposeMemory(this, size);
    notifyListeners({ kind: "mapped", bytes: this.bytes });
    this.rowPitch = rowPitch;
    this.slicePitch = slicePitch;
    this.#queue = queue;
    this.#memory = memory;
  }

  /** @ignore */
  protected override close(): void {
    const memory = this.#memory;
    if (this.bytes.length > 0) notifyListeners({ kind: "unmapping", bytes: this.bytes });
    if (!detachView(this.bytes, () => memory.leak())) return;
    this.#queue.submit(
      memory instanceof SharedMemory
        ? command("clEnqueueSVMUnmap", this.handle)
        : command("clEnqueueUnmapMemObject", memory.handle, this.handle),
    );
    this.#queue.completeAwaitedEvents();
    this.#queue.finish();
  }
}
