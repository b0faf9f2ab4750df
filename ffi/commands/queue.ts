import { checkOptions } from "../../base/options.ts";
import { CL } from "../bindings/constants.ts";
import { checkStatus, OpenCLError, type OwnedHandle } from "../bindings/errors.ts";
import { extensionFunction } from "../bindings/extensions.ts";
import { type Answer, ask, type QueryName } from "../bindings/info.ts";
import { opencl } from "../bindings/library.ts";
import type { Device } from "../devices/device.ts";
import type { Context } from "../objects/context.ts";
import { ContextResource } from "../objects/context_resource.ts";
import type { Event } from "../objects/event.ts";
import type { Image, ImageRegion } from "../objects/image.ts";
import { Mapping } from "../objects/mapping.ts";
import type { Buffer, Memory } from "../objects/memory.ts";
import type { SharedMemory } from "../objects/shared_memory.ts";
import type { Argument } from "../programs/arguments.ts";
import { bindArguments, type Kernel } from "../programs/kernel.ts";
import { instance, whole } from "../values/bounds.ts";
import * as buffers from "./buffer_commands.ts";
import { command, type MapCommand } from "./command.ts";
import { CommandBuffer, replayCommand } from "./command_buffer.ts";
import type {
  BufferRange,
  CommandOptions,
  CopyOptions,
  ImageBufferOptions,
  ImageCopyOptions,
  ImageMapOptions,
  ImageTransferOptions,
  LaunchOptions,
  MapOptions,
  MigrateOptions,
  Only,
  Recorded,
  RectangleCopyOptions,
  RectangleOptions,
  TransferOptions,
} from "./command_options.ts";
import * as images from "./image_commands.ts";
import { isHolding } from "./pending_transfers.ts";
import { newEvent, QueueState } from "./queue_state.ts";

/** The reused sizes of a launch. They are passed as bytes, since only a byte array takes Deno's fast call path. */
const [globalSize, localSize, globalOffset] = Array.from({ length: 3 }, () => {
  const buffer = new ArrayBuffer(24);
  return { bytes: new Uint8Array(buffer), words: new Uint32Array(buffer) };
});

/** Stores a launch size as `size_t`s, and returns the number of dimensions. */
function storeSizes(
  what: string,
  words: Uint32Array,
  value: number | readonly number[],
  least: number,
): number {
  if (typeof value === "number" && value > 0 && value >>> 0 === value) {
    words[0] = value;
    words[1] = 0;
    return 1;
  }
  const list = Array.isArray(value) ? value : [value];
  const dimensions = whole(`the length of ${what}`, list.length, 1, 3);
  for (let axis = 0; axis < dimensions; axis++) {
    const size = whole(what, list[axis], least);
    words[2 * axis] = size;
    words[2 * axis + 1] = size / 2 ** 32;
  }
  return dimensions;
}

/**
 * A command queue. `read`, `write`, `map` and their like block; the other commands return at once.
 * The memory of an array given to a `start…` command can never again be detached or transferred.
 */
export class Queue extends ContextResource {
  /** The device that runs its commands. */
  readonly device: Device;
  readonly #state: QueueState;
  /** From OpenCL 2.1 on, a launch may have no work-items. */
  readonly #leastGlobal: number;
  readonly #launch = opencl().clEnqueueNDRangeKernel;

  /** Made by {@linkcode Context.createQueue}. */
  constructor(
    handle: OwnedHandle,
    context: Context,
    device: Device,
    isAdopted: boolean = false,
  ) {
    super(handle, "clReleaseCommandQueue", context);
    this.device = device;
    this.#state = new QueueState(this);
    this.#state.isExposed = isAdopted;
    this.#leastGlobal = device.version >= 2.1 ? 0 : 1;
  }

  /** The native handle, for the raw symbols. From then on, `drain` always asks the driver. */
  override get handle(): Deno.PointerObject {
    this.#state.isExposed = true;
    return super.handle;
  }

  /** Answers a `clGetCommandQueueInfo` query, such as `"properties"`. */
  info<Name extends QueryName<"queue">>(name: Name): Answer<"queue", Name> {
    return ask("queue", super.handle, name);
  }

  /** Launches a kernel with all of its arguments. */
  run<const O extends LaunchOptions>(
    kernel: Kernel,
    args: readonly Argument[],
    options: Only<LaunchOptions, O>,
  ): Recorded<O> {
    // The usual options are let through here, which is quicker than a look-up.
    for (const name in options) {
      if (name === "global" || name === "local" || name === "after" || name === "event") continue;
      checkOptions<LaunchOptions>(options, {
        global: true,
        local: true,
        offset: true,
        after: true,
        event: true,
      });
    }
    const state = this.#state;
    const bound = bindArguments(kernel, args, state.lifetime.root);
    const { global, local, offset, after, event }: LaunchOptions = options;
    const dimensions = storeSizes("global", globalSize.words, global, this.#leastGlobal);
    if (local !== undefined && storeSizes("local", localSize.words, local, 1) !== dimensions) {
      throw new RangeError("global and local must have the same number of dimensions");
    }
    if (
      offset !== undefined && storeSizes("offset", globalOffset.words, offset, 0) !== dimensions
    ) {
      throw new RangeError("global and offset must have the same number of dimensions");
    }
    // Written inline, here and above: closures and polymorphic helpers would slow every launch.
    const launch = this.#launch;
    const status = launch(
      state.lifetime.liveHandle,
      bound,
      dimensions,
      offset === undefined ? null : globalOffset.bytes,
      globalSize.bytes,
      local === undefined ? null : localSize.bytes,
      after ? after.length : 0,
      after ? state.waitList(after) : null,
      event ? newEvent : null,
    );
    return state.enqueued("clEnqueueNDRangeKernel", status, event) as Recorded<O>;
  }

  /**
   * The size of group that the driver would choose for a launch. Needs OpenCL 3.1 or `cl_khr_suggested_local_work_size`.
   */
  suggestedLocalSize(
    kernel: Kernel,
    args: readonly Argument[],
    global: number | readonly number[],
  ): number[] {
    const { device } = this;
    const call = "clGetKernelSuggestedLocalWorkSize";
    // A loader that is older than the driver lacks the core name.
    const ask = device.version >= 3.1 && opencl()[call] ||
      device.has("cl_khr_suggested_local_work_size") &&
        extensionFunction(device.platform, `${call}KHR`);
    if (!ask) {
      throw new OpenCLError(call, CL.INVALID_OPERATION, ": it needs OpenCL 3.1 or its extension");
    }
    const handle = bindArguments(kernel, args, this.#state.lifetime.root);
    const local = new BigUint64Array(storeSizes("global", globalSize.words, global, 1));
    checkStatus(call, ask(super.handle, handle, local.length, null, globalSize.bytes, local));
    return Array.from(local, Number);
  }

  /** Copies `data` into a buffer. When it returns, `data` may be reused. */
  write(buffer: Buffer | SharedMemory, data: ArrayBufferView, options: TransferOptions = {}): void {
    this.#state.submit(
      buffers.transfer(this.context, "Write", true, buffer, data, options),
      options,
    );
  }

  /** Fills `into` from a buffer, and returns it. */
  read<T extends ArrayBufferView>(
    buffer: Buffer | SharedMemory,
    into: T,
    options: TransferOptions = {},
  ): T {
    this.#state.submit(
      buffers.transfer(this.context, "Read", true, buffer, into, options),
      options,
    );
    return into;
  }

  /** Starts to copy `data` into a buffer. Leave `data` unchanged until the command completes. */
  startWrite<const O extends TransferOptions & CommandOptions>(
    buffer: Buffer | SharedMemory,
    data: ArrayBufferView,
    options?: Only<TransferOptions & CommandOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(
      buffers.transfer(this.context, "Write", false, buffer, data, options),
      options,
    );
  }

  /** Starts to fill `into` from a buffer. */
  startRead<const O extends TransferOptions & CommandOptions>(
    buffer: Buffer | SharedMemory,
    into: ArrayBufferView,
    options?: Only<TransferOptions & CommandOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(
      buffers.transfer(this.context, "Read", false, buffer, into, options),
      options,
    );
  }

  /** Copies a rectangle or a box of `data` into a buffer. */
  writeRect(buffer: Buffer, data: ArrayBufferView, options: RectangleOptions): void {
    this.#state.submit(
      buffers.transferRect(this.context, "Write", true, buffer, data, options),
      options,
    );
  }

  /** Fills a rectangle or a box of `into` from a buffer, and returns it. */
  readRect<T extends ArrayBufferView>(buffer: Buffer, into: T, options: RectangleOptions): T {
    this.#state.submit(
      buffers.transferRect(this.context, "Read", true, buffer, into, options),
      options,
    );
    return into;
  }

  /** Starts a {@linkcode Queue.writeRect}. */
  startWriteRect<const O extends RectangleOptions & CommandOptions>(
    buffer: Buffer,
    data: ArrayBufferView,
    options: Only<RectangleOptions & CommandOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(
      buffers.transferRect(this.context, "Write", false, buffer, data, options),
      options,
    );
  }

  /** Starts a {@linkcode Queue.readRect}. */
  startReadRect<const O extends RectangleOptions & CommandOptions>(
    buffer: Buffer,
    into: ArrayBufferView,
    options: Only<RectangleOptions & CommandOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(
      buffers.transferRect(this.context, "Read", false, buffer, into, options),
      options,
    );
  }

  /** Repeats `pattern` (1, 2, 4 … 128 bytes) over a buffer. */
  fill<const O extends BufferRange & CommandOptions>(
    buffer: Buffer | SharedMemory,
    pattern: ArrayBufferView,
    options?: Only<BufferRange & CommandOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(buffers.fill(this.context, buffer, pattern, options), options);
  }

  /** Copies a range of one buffer into another, at `targetOffset`. */
  copy<const O extends CopyOptions>(
    source: Buffer | SharedMemory,
    target: Buffer | SharedMemory,
    options?: Only<CopyOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(buffers.copy(this.context, source, target, options), options);
  }

  /** Copies a rectangle or a box of one buffer into another. */
  copyRect<const O extends RectangleCopyOptions>(
    source: Buffer,
    target: Buffer,
    options: Only<RectangleCopyOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(buffers.copyRect(this.context, source, target, options), options);
  }

  /** Releases SVM now, and frees it once the commands before this one have ended. */
  free<const O extends CommandOptions>(
    memories: readonly SharedMemory[],
    options?: Only<CommandOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(buffers.free(this.context, memories, options), options);
  }

  /**
   * Begins to record commands, for {@linkcode Queue.replay}.
   *
   * @throws {OpenCLError} If the device lacks `cl_khr_command_buffer`.
   *
   * @example
   * ```ts
   * import { openContext } from "@acme/clbench";
   *
   * using context = openContext();
   * using queue = context.createQueue();
   * using commands = queue.createCommandBuffer();
   * commands.fill(context.createBuffer(1024), Uint8Array.of(1));
   * for (let n = 0; n < 10; n++) queue.replay(commands, { event: true }).wait();
   * ```
   */
  createCommandBuffer(): CommandBuffer {
    return new CommandBuffer(this.#state);
  }

  /** Runs the commands of a command buffer. Its last replay must have ended. */
  replay<const O extends CommandOptions>(
    commands: CommandBuffer,
    options?: Only<CommandOptions, O>,
  ): Recorded<O> {
    checkOptions<CommandOptions>(options, { after: true, event: true });
    return this.#state.submit(replayCommand(instance(commands, CommandBuffer), this), options);
  }

  /** Moves buffers and images, or shared memory, to this queue's device or to the host, ahead of their use. */
  migrate<const O extends MigrateOptions>(
    objects: readonly Memory[] | readonly SharedMemory[],
    options?: Only<MigrateOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(buffers.migrate(this.context, objects, options), options);
  }

  /** Makes part of a buffer visible to the host, by default for reading and writing. */
  map(buffer: Buffer | SharedMemory, options: MapOptions = {}): Mapping {
    return this.#map(buffers.map(this.context, true, buffer, options), options.after);
  }

  /** Starts a {@linkcode Queue.map}. Leave the bytes alone until the event has completed. */
  startMap(
    buffer: Buffer | SharedMemory,
    options: MapOptions = {},
  ): { mapping: Mapping; event: Event } {
    const command = buffers.map(this.context, false, buffer, options);
    const event = this.#state.submit<{ event: true }>(command, {
      after: options.after,
      event: true,
    });
    return { mapping: new Mapping(command.mapped(), this), event };
  }

  /** Copies pixels into an image. When it returns, `data` may be reused. */
  writeImage(image: Image, data: ArrayBufferView, options: ImageTransferOptions = {}): void {
    this.#state.submit(images.transfer(this.context, "Write", true, image, data, options), options);
  }

  /** Fills `into` with pixels of an image, and returns it. */
  readImage<T extends ArrayBufferView>(
    image: Image,
    into: T,
    options: ImageTransferOptions = {},
  ): T {
    this.#state.submit(images.transfer(this.context, "Read", true, image, into, options), options);
    return into;
  }

  /** Starts to copy pixels into an image. */
  startWriteImage<const O extends ImageTransferOptions & CommandOptions>(
    image: Image,
    data: ArrayBufferView,
    options?: Only<ImageTransferOptions & CommandOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(
      images.transfer(this.context, "Write", false, image, data, options),
      options,
    );
  }

  /** Starts to fill `into` with pixels of an image. */
  startReadImage<const O extends ImageTransferOptions & CommandOptions>(
    image: Image,
    into: ArrayBufferView,
    options?: Only<ImageTransferOptions & CommandOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(
      images.transfer(this.context, "Read", false, image, into, options),
      options,
    );
  }

  /** Fills pixels with a colour: four floats, or four integers if the image's channels are such. */
  fillImage<const O extends ImageRegion & CommandOptions>(
    image: Image,
    color: Float32Array | Int32Array | Uint32Array,
    options?: Only<ImageRegion & CommandOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(images.fill(this.context, image, color, options), options);
  }

  /** Copies pixels of one image into another of the same format, at `targetOrigin`. */
  copyImage<const O extends ImageCopyOptions>(
    source: Image,
    target: Image,
    options?: Only<ImageCopyOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(images.copy(this.context, source, target, options), options);
  }

  /** Copies pixels of an image into a buffer, tightly packed. */
  copyImageToBuffer<const O extends ImageBufferOptions>(
    image: Image,
    buffer: Buffer,
    options?: Only<ImageBufferOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(images.copyToBuffer(this.context, image, buffer, options), options);
  }

  /** Copies tightly packed pixels from a buffer into an image. */
  copyBufferToImage<const O extends ImageBufferOptions>(
    buffer: Buffer,
    image: Image,
    options?: Only<ImageBufferOptions, O>,
  ): Recorded<O> {
    return this.#state.submit(images.copyFromBuffer(this.context, buffer, image, options), options);
  }

  /** Makes pixels visible to the host, at the pitches that the mapping gives. */
  mapImage(image: Image, options: ImageMapOptions = {}): Mapping {
    return this.#map(images.map(this.context, image, options), options.after);
  }

  /** Returns an event that completes after the events of `after`, or by default after all earlier commands. */
  marker(options?: Pick<CommandOptions, "after">): Event {
    checkOptions(options, { after: true });
    const marker = command("clEnqueueMarkerWithWaitList");
    return this.#state.submit<{ event: true }>(marker, { after: options?.after, event: true });
  }

  /** Like a marker, but later commands wait for it even in an out-of-order queue. */
  barrier<const O extends CommandOptions>(options?: Only<CommandOptions, O>): Recorded<O> {
    checkOptions<CommandOptions>(options, { after: true, event: true });
    return this.#state.submit(command("clEnqueueBarrierWithWaitList"), options);
  }

  /** Hands the commands so far to the device (`clFlush`). */
  flush(): void {
    checkStatus("clFlush", opencl().clFlush(super.handle));
    this.#state.isUnflushed = false;
  }

  /**
   * Calls `clFinish`. Some drivers return from it early, so where host arrays are in transit it goes
   * on to {@linkcode Queue.drain}, unless `confirm` is false.
   */
  finish(options?: { confirm?: boolean }): void {
    checkOptions(options, { confirm: true });
    checkStatus("clFinish", opencl().clFinish(super.handle));
    this.#state.isUnflushed = false;
    if (options?.confirm !== false && isHolding(this.#state)) this.drain();
  }

  /**
   * Waits until an event confirms that all commands have completed, raw ones too. Then drops the
   * references to their host arrays.
   */
  drain(): void {
    if (this.#state.mayBeBusy || this.released) {
      using end = this.marker();
      end.wait();
    }
    this.#state.markIdle();
  }

  #map(command: MapCommand, after: readonly Event[] | undefined): Mapping {
    this.#state.submit(command, { after });
    return new Mapping(command.mapped(), this);
  }
}
