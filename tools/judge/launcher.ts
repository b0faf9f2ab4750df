/** In a worker: the objects of a launch, between guard cells. */
import { Buffer as Bytes } from "node:buffer";
import { MiB } from "../../base/format.ts";
import {
  type Access,
  type Argument,
  type Buffer,
  channelName,
  CL,
  Image,
  IMAGE_TYPES,
  type Kernel,
  OpenCLError,
  type Queue,
  SharedMemory,
} from "../../ffi/mod.ts";
import { POISON } from "../../suites/kit/checks/buffers.ts";
import {
  type Contents,
  discard,
  type ImageArgument,
  type Launch,
  type LaunchArgument,
} from "./launch.ts";
import { noteRange } from "./seeded_range.ts";

/** How a launch's objects are made and read. */
export interface LauncherOptions {
  /** The number of bytes on either side of each buffer. It must be a multiple of the device's alignment. */
  guard: number;
  /** Its calls become a reproducer, which needs each memory in one read. */
  isRecorded?: boolean;
}

/** The bytes of a large buffer that are compared at once. */
const PIECE = 4 * MiB;

const POINTER_BYTES = 8;

/** A captured null pointer looks like local memory, or like zeros. Where there is no clang, only the driver can tell. */
function isNullPointer(kernel: Kernel, index: number, argument: LaunchArgument): boolean {
  const mayBeNull = argument.kind === "local"
    ? argument.size === POINTER_BYTES
    : argument.kind === "value" && argument.bytes.length === POINTER_BYTES &&
      !argument.bytes.some(Boolean);
  if (!mayBeNull) return false;
  try {
    const space = kernel.argumentInfo(index, "space");
    return space === CL.KERNEL_ARG_ADDRESS_GLOBAL || space === CL.KERNEL_ARG_ADDRESS_CONSTANT;
  } catch (error) {
    // Where the driver knows no parameters, the argument is passed as the program passed it.
    if (error instanceof OpenCLError) return false;
    throw error;
  }
}

/** One launch on one queue, ready to be run any number of times. */
export class Launcher {
  readonly #queue: Queue;
  readonly #launch: Launch;
  readonly #guard: number;
  readonly #isRecorded: boolean;
  /** For each memory, its image, or its buffer with the guard cells. */
  readonly #storage: (Buffer | SharedMemory | Image)[];
  readonly #args: Argument[];
  #piece: Uint8Array | undefined;

  constructor(queue: Queue, launch: Launch, { guard, isRecorded = false }: LauncherOptions) {
    this.#queue = queue;
    this.#launch = launch;
    this.#guard = guard;
    this.#isRecorded = isRecorded;
    this.#storage = launch.memories.map(({ bytes, range, isShared }, memory) => {
      if (range) noteRange(range);
      const image = launch.args.find((each): each is ImageArgument =>
        each.kind === "image" && each.memory === memory
      );
      if (image) return this.#createImage(image, bytes.length);
      const { context } = queue;
      const buffer = isShared && context.device.sharedMemory !== "none"
        ? context.createSharedMemory(bytes.length + 2 * guard)
        : context.createBuffer(bytes.length + 2 * guard);
      if (guard > 0) queue.fill(buffer, Uint8Array.of(POISON));
      return buffer;
    });
    const made = new Map<string, Argument>();
    this.#args = launch.args.map((argument) => {
      // Writing through two sub-buffers that overlap is undefined, while one may be passed twice.
      const key = argument.kind === "buffer" ? JSON.stringify(argument) : String(made.size);
      if (!made.has(key)) made.set(key, this.#argumentFor(argument));
      return made.get(key)!;
    });
  }

  #createImage({ type, format, extent }: ImageArgument, size: number): Image {
    const { context } = this.#queue;
    const sizes = IMAGE_TYPES[type].dimensions.map((name, axis) => [name, extent[axis]]);
    const isOffered = (access: Access): boolean =>
      context.imageFormats(type, access).some(({ order, dataType }) =>
        order === format.order && dataType === format.dataType
      );
    if (!isOffered("read_only") && !isOffered("write_only")) {
      const names = [format.order, format.dataType].map((each) =>
        channelName(each)?.toLowerCase() ?? each
      );
      throw new Error(`it has no ${type} images of the format ${names}`);
    }
    const buffer = type === "1Dbuffer" ? context.createBuffer(size) : undefined;
    return context.createImage({ type, format, ...Object.fromEntries(sizes), buffer });
  }

  #argumentFor(argument: LaunchArgument): Argument {
    switch (argument.kind) {
      case "value":
        return new DataView(argument.bytes.slice().buffer);
      case "local":
        return { local: argument.size };
      case "null":
        return null;
      case "sampler":
        return this.#queue.context.createSampler(argument.options);
      case "image":
        return this.#storage[argument.memory];
      case "buffer": {
        const { memory, offset, size } = argument;
        const whole = this.#storage[memory] as Buffer | SharedMemory;
        if (whole instanceof SharedMemory) return whole.from(this.#guard + offset);
        return size === whole.size
          ? whole
          : whole.subBuffer({ offset: this.#guard + offset, size });
      }
    }
  }

  /** Gives the memories their contents from before the launch. */
  reset(): void {
    const queue = this.#queue;
    this.#storage.forEach((storage, memory) => {
      const { bytes } = this.#launch.memories[memory];
      if (storage instanceof Image) queue.writeImage(storage, bytes);
      else queue.write(storage, bytes, { offset: this.#guard });
    });
    queue.finish();
  }

  /** Returns a function that enqueues the kernel, and does nothing else. */
  prepare(kernel: Kernel): () => void {
    const { global, local, offset } = this.#launch;
    const args = this.#args.map((each, n) =>
      isNullPointer(kernel, n, this.#launch.args[n]) ? null : each
    );
    return () => this.#queue.run(kernel, args, { global, local, offset });
  }

  /** Resets the memories, and runs the kernel. Returns the seconds of the latter. */
  run(kernel: Kernel): number {
    this.reset();
    const enqueue = this.prepare(kernel);
    const start = performance.now();
    enqueue();
    this.#queue.finish({ confirm: true });
    return (performance.now() - start) / 1000;
  }

  /** Whether a large buffer holds `bytes`. It is read in pieces, since most need no copy of their own. */
  #holds(storage: Buffer | SharedMemory, bytes: Uint8Array): boolean {
    const room = this.#piece ??= new Uint8Array(PIECE);
    for (let at = 0; at < bytes.length; at += PIECE) {
      const wanted = bytes.subarray(at, at + PIECE);
      const found = room.subarray(0, wanted.length);
      this.#queue.read(storage, found, { offset: this.#guard + at });
      if (Bytes.compare(found, wanted) !== 0) return false;
    }
    return true;
  }

  /** The contents now. A memory that is as in `earlier` shares its array with that. */
  read(earlier: Contents = []): Contents {
    return this.#storage.map((storage, memory) => {
      const before = this.#launch.memories[memory].bytes;
      const known = [null, ...earlier[memory] ? [earlier[memory]] : []];
      if (!(storage instanceof Image) && before.length > PIECE && !this.#isRecorded) {
        const same = known.find((each) => this.#holds(storage, each ?? before));
        if (same !== undefined) return same;
      }
      const bytes = new Uint8Array(before.length);
      if (storage instanceof Image) this.#queue.readImage(storage, bytes);
      else this.#queue.read(storage, bytes, { offset: this.#guard });
      const same = known.find((each) => Bytes.compare(bytes, each ?? before) === 0);
      if (same === undefined) return bytes;
      if (!this.#isRecorded) discard([bytes]);
      return same;
    });
  }

  /** Frees the launch's arrays and some results at once. They are large, and the garbage collector comes late. */
  discard(results: readonly Contents[]): void {
    discard([
      ...this.#launch.memories.map(({ bytes }) => bytes),
      ...results.flat(),
    ]);
  }

  /** The index of a memory whose guard cells have changed, if there is one. */
  findOverrun(): number | undefined {
    const index = this.#storage.findIndex((storage) =>
      !(storage instanceof Image) && this.#guard > 0 &&
      [0, storage.size - this.#guard].some((offset) =>
        this.#queue.read(storage, new Uint8Array(this.#guard), { offset })
          .some((byte) => byte !== POISON)
      )
    );
    return index < 0 ? undefined : index;
  }
}
