import type { OwnedHandle } from "../bindings/errors.ts";
import { notifyListeners } from "../bindings/listeners.ts";
import { command } from "../commands/command.ts";
import { detachView, exposeMemory } from "../commands/pending_transfers.ts";
import type { Queue } from "../commands/queue.ts";
import { stateOf } from "../commands/queue_state.ts";
import { leakMemory, type Memory } from "./memory.ts";
import { lifetimeOf, Resource } from "./resource.ts";
import { leakSharedMemory, SharedMemory } from "./shared_memory.ts";

/**
 * The region that a map command has made visible.
 * @internal
 */
export interface Mapped {
  memory: Memory | SharedMemory;
  pointer: OwnedHandle;
  size: number;
  rowPitch: number;
  slicePitch: number;
}

/** A region of a buffer or an image that the host can see. `release` unmaps the region and empties every view of `bytes`. */
export class Mapping extends Resource {
  /** The mapped bytes. For another element type, make a view of `bytes.buffer`. */
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** For an image, the bytes from one row to the next. */
  readonly rowPitch: number;
  /** For an image that has slices or layers, the bytes from one to the next. */
  readonly slicePitch: number;
  readonly #queue: Queue;
  readonly #memory: Memory | SharedMemory;

  /** Made by {@linkcode Queue.map} and {@linkcode Queue.mapImage}. */
  constructor({ memory, pointer, size, rowPitch, slicePitch }: Mapped, queue: Queue) {
    super(pointer, null, [queue, memory]);
    this.bytes = exposeMemory(this, size);
    notifyListeners({ kind: "mapped", bytes: this.bytes });
    this.rowPitch = rowPitch;
    this.slicePitch = slicePitch;
    this.#queue = queue;
    this.#memory = memory;
    lifetimeOf(this).onRelease = () => this.#unmap();
  }

  #unmap(): void {
    const memory = this.#memory;
    if (this.bytes.length > 0) notifyListeners({ kind: "unmapping", bytes: this.bytes });
    const leak = (): void =>
      memory instanceof SharedMemory ? leakSharedMemory(memory) : leakMemory(memory);
    if (!detachView(this.bytes, leak)) return;
    const state = stateOf(this.#queue);
    state.submit(
      memory instanceof SharedMemory
        ? command("clEnqueueSVMUnmap", this.handle)
        : command("clEnqueueUnmapMemObject", memory.handle, this.handle),
    );
    state.completeAwaitedEvents();
    this.#queue.finish();
  }
}
