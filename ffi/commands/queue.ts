import { checkOptions } from "../../base/options.ts";
import { CL } from "../bindings/constants.ts";
import { checkStatus, created, OpenCLError } from "../bindings/errors.ts";
import { extensionFunction } from "../bindings/extensions.ts";
import { type Answer, ask, type QueryName } from "../bindings/info.ts";
import { opencl } from "../bindings/library.ts";
import type { Device } from "../devices/device.ts";
import type { Context } from "../objects/context.ts";
import { assertSameContext, ContextResource } from "../objects/context_resource.ts";
import { Event, UserEvent } from "../objects/event.ts";
import type { Image, ImageRegion } from "../objects/image.ts";
import { Mapping } from "../objects/mapping.ts";
import type { Buffer, Memory } from "../objects/memory.ts";
import type { SharedMemory } from "../objects/shared_memory.ts";
import type { Argument } from "../programs/arguments.ts";
import { Kernel } from "../programs/kernel.ts";
import { instance, whole } from "../values/bounds.ts";
import * as buffers from "./buffer_commands.ts";
import { type Command, command, type MapCommand } from "./command.ts";
import { CommandBuffer } from "./command_buffer.ts";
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
import { hold, isHolding, releaseArrays } from "./pending_transfers.ts";

/** Reused out-parameters and sizes. Bytes, because only those take Deno's fast call path. */
const [newEvent, globalSize, localSize, globalOffset] = [8, 24, 24, 24].map((size) => {
  const buffer = new ArrayBuffer(size);
  return { bytes: new Uint8Array(buffer), words: new Uint32Array(buffer) };
});
const newEventAddress = new BigUint64Array(newEvent.bytes.buffer);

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
  /** Whether a command may be unfinished. */
  #busy = false;
  /** The user events that its unfinished commands may wait for, directly or through other queues. */
  readonly #awaited = new Set<UserEvent>();
  /** Whether a command may not have been handed to the device. */
  #unflushed = false;
  /** Whether someone has its handle, and so may enqueue commands that are not seen here. */
  #exposed: boolean;
  /** From OpenCL 2.1 on, a launch may have no work-items. */
  readonly #leastGlobal: number;
  readonly #launch = opencl().clEnqueueNDRangeKernel;

  /** @ignore */
  constructor(
    handle: Deno.PointerObject,
    context: Context,
    device: Device,
    exposed: boolean = false,
  ) {
    super(handle, "clReleaseCommandQueue", context);
    this.device = device;
    this.#exposed = exposed;
    this.#leastGlobal = device.version >= 2.1 ? 0 : 1;
  }

  /** The native handle, for the raw symbols. From then on, `drain` always asks the driver. */
  override get handle(): Deno.PointerObject {
    this.#exposed = true;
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
    const ours = kernel instanceof Kernel && kernel.context.root === this.context.root;
    const bound = (ours ? kernel : assertSameContext(this.context, kernel, Kernel)).bind(args);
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
      this.native.handle ?? this.handle,
      bound,
      dimensions,
      offset === undefined ? null : globalOffset.bytes,
      globalSize.bytes,
      local === undefined ? null : localSize.bytes,
      after ? after.length : 0,
      after ? this.#waitList(after) : null,
      event ? newEvent.bytes : null,
    );
    return this.#enqueued("clEnqueueNDRangeKernel", status, event) as Recorded<O>;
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
    const handle = assertSameContext(this.context, kernel, Kernel).bind(args);
    const local = new BigUint64Array(storeSizes("global", globalSize.words, global, 1));
    checkStatus(call, ask(super.handle, handle, local.length, null, globalSize.bytes, local));
    return Array.from(local, Number);
  }

  /** Copies `data` into a buffer. When it returns, `data` may be reused. */
  write(buffer: Buffer | SharedMemory, data: ArrayBufferView, options: TransferOptions = {}): void {
    this.submit(buffers.transfer(this.context, "Write", true, buffer, data, options), options);
  }

  /** Fills `into` from a buffer, and returns it. */
  read<T extends ArrayBufferView>(
    buffer: Buffer | SharedMemory,
    into: T,
    options: TransferOptions = {},
  ): T {
    this.submit(buffers.transfer(this.context, "Read", true, buffer, into, options), options);
    return into;
  }

  /** Starts to copy `data` into a buffer. Leave `data` unchanged until the command completes. */
  startWrite<const O extends TransferOptions & CommandOptions>(
    buffer: Buffer | SharedMemory,
    data: ArrayBufferView,
    options?: Only<TransferOptions & CommandOptions, O>,
  ): Recorded<O> {
    return this.submit(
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
    return this.submit(
      buffers.transfer(this.context, "Read", false, buffer, into, options),
      options,
    );
  }

  /** Copies a rectangle or a box of `data` into a buffer. */
  writeRect(buffer: Buffer, data: ArrayBufferView, options: RectangleOptions): void {
    this.submit(buffers.transferRect(this.context, "Write", true, buffer, data, options), options);
  }

  /** Fills a rectangle or a box of `into` from a buffer, and returns it. */
  readRect<T extends ArrayBufferView>(buffer: Buffer, into: T, options: RectangleOptions): T {
    this.submit(buffers.transferRect(this.context, "Read", true, buffer, into, options), options);
    return into;
  }

  /** Starts a {@linkcode Queue.writeRect}. */
  startWriteRect<const O extends RectangleOptions & CommandOptions>(
    buffer: Buffer,
    data: ArrayBufferView,
    options: Only<RectangleOptions & CommandOptions, O>,
  ): Recorded<O> {
    return this.submit(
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
    return this.submit(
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
    return this.submit(buffers.fill(this.context, buffer, pattern, options), options);
  }

  /** Copies a range of one buffer into another, at `targetOffset`. */
  copy<const O extends CopyOptions>(
    source: Buffer | SharedMemory,
    target: Buffer | SharedMemory,
    options?: Only<CopyOptions, O>,
  ): Recorded<O> {
    return this.submit(buffers.copy(this.context, source, target, options), options);
  }

  /** Copies a rectangle or a box of one buffer into another. */
  copyRect<const O extends RectangleCopyOptions>(
    source: Buffer,
    target: Buffer,
    options: Only<RectangleCopyOptions, O>,
  ): Recorded<O> {
    return this.submit(buffers.copyRect(this.context, source, target, options), options);
  }

  /** Releases shared memory now, and frees it once the commands before this one have ended. */
  free<const O extends CommandOptions>(
    memories: readonly SharedMemory[],
    options?: Only<CommandOptions, O>,
  ): Recorded<O> {
    return this.submit(buffers.free(this.context, memories, options), options);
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
    return new CommandBuffer(this);
  }

  /** Runs the commands of a command buffer. Its last replay must have ended. */
  replay<const O extends CommandOptions>(
    commands: CommandBuffer,
    options?: Only<CommandOptions, O>,
  ): Recorded<O> {
    checkOptions<CommandOptions>(options, { after: true, event: true });
    return this.submit(instance(commands, CommandBuffer).replaying(this), options);
  }

  /** Moves buffers and images, or shared memory, to this queue's device or to the host, ahead of their use. */
  migrate<const O extends MigrateOptions>(
    objects: readonly Memory[] | readonly SharedMemory[],
    options?: Only<MigrateOptions, O>,
  ): Recorded<O> {
    return this.submit(buffers.migrate(this.context, objects, options), options);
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
    const event = this.submit<{ event: true }>(command, { after: options.after, event: true });
    return { mapping: new Mapping(command.mapped(), this), event };
  }

  /** Copies pixels into an image. When it returns, `data` may be reused. */
  writeImage(image: Image, data: ArrayBufferView, options: ImageTransferOptions = {}): void {
    this.submit(images.transfer(this.context, "Write", true, image, data, options), options);
  }

  /** Fills `into` with pixels of an image, and returns it. */
  readImage<T extends ArrayBufferView>(
    image: Image,
    into: T,
    options: ImageTransferOptions = {},
  ): T {
    this.submit(images.transfer(this.context, "Read", true, image, into, options), options);
    return into;
  }

  /** Starts to copy pixels into an image. */
  startWriteImage<const O extends ImageTransferOptions & CommandOptions>(
    image: Image,
    data: ArrayBufferView,
    options?: Only<ImageTransferOptions & CommandOptions, O>,
  ): Recorded<O> {
    return this.submit(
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
    return this.submit(images.transfer(this.context, "Read", false, image, into, options), options);
  }

  /** Fills pixels with a colour: four floats, or four integers if the image's channels are such. */
  fillImage<const O extends ImageRegion & CommandOptions>(
    image: Image,
    color: Float32Array | Int32Array | Uint32Array,
    options?: Only<ImageRegion & CommandOptions, O>,
  ): Recorded<O> {
    return this.submit(images.fill(this.context, image, color, options), options);
  }

  /** Copies pixels of one image into another of the same format, at `targetOrigin`. */
  copyImage<const O extends ImageCopyOptions>(
    source: Image,
    target: Image,
    options?: Only<ImageCopyOptions, O>,
  ): Recorded<O> {
    return this.submit(images.copy(this.context, source, target, options), options);
  }

  /** Copies pixels of an image into a buffer, tightly packed. */
  copyImageToBuffer<const O extends ImageBufferOptions>(
    image: Image,
    buffer: Buffer,
    options?: Only<ImageBufferOptions, O>,
  ): Recorded<O> {
    return this.submit(images.copyToBuffer(this.context, image, buffer, options), options);
  }

  /** Copies tightly packed pixels from a buffer into an image. */
  copyBufferToImage<const O extends ImageBufferOptions>(
    buffer: Buffer,
    image: Image,
    options?: Only<ImageBufferOptions, O>,
  ): Recorded<O> {
    return this.submit(images.copyFromBuffer(this.context, buffer, image, options), options);
  }

  /** Makes pixels visible to the host, at the pitches that the mapping gives. */
  mapImage(image: Image, options: ImageMapOptions = {}): Mapping {
    return this.#map(images.map(this.context, image, options), options.after);
  }

  /** An event that completes when those of `after` have or, without any, everything enqueued so far. */
  marker(options?: Pick<CommandOptions, "after">): Event {
    checkOptions(options, { after: true });
    const marker = command("clEnqueueMarkerWithWaitList");
    return this.submit<{ event: true }>(marker, { after: options?.after, event: true });
  }

  /** Like a marker, but later commands wait for it even in an out-of-order queue. */
  barrier<const O extends CommandOptions>(options?: Only<CommandOptions, O>): Recorded<O> {
    checkOptions<CommandOptions>(options, { after: true, event: true });
    return this.submit(command("clEnqueueBarrierWithWaitList"), options);
  }

  /** Hands the commands so far to the device (`clFlush`). */
  flush(): void {
    checkStatus("clFlush", opencl().clFlush(super.handle));
    this.#unflushed = false;
  }

  /**
   * Flushes if that is needed. Without it, a driver need never start a command that is polled, or
   * that another queue waits for.
   * @ignore
   */
  flushPending(): void {
    if (!(this.#unflushed || this.#exposed) || this.released) return;
    // Oclgrind runs the commands within the flush, and would wait there for ever for a user event.
    const wouldBlock = this.#awaited.size > 0 && this.device.type === "simulator" &&
      [...this.#awaited].some(({ isPending }) => isPending);
    if (!wouldBlock) this.flush();
  }

  /**
   * Calls `clFinish`. Some drivers return from it early, so where host arrays are in transit it goes
   * on to {@linkcode Queue.drain}, unless `confirm` is false.
   */
  finish(options?: { confirm?: boolean }): void {
    checkOptions(options, { confirm: true });
    checkStatus("clFinish", opencl().clFinish(super.handle));
    this.#unflushed = false;
    if (options?.confirm !== false && isHolding(this)) this.drain();
  }

  /**
   * Waits until an event confirms that all commands have completed, raw ones too. Then drops the
   * references to their host arrays.
   */
  drain(): void {
    if (this.mayBeBusy || this.released) {
      using end = this.marker();
      end.wait();
    }
    this.markIdle();
  }

  /**
   * Completes the user events that hold its commands back. The script cannot while a release blocks it.
   * @ignore
   */
  completeAwaitedEvents(): void {
    for (const event of this.#awaited) if (event.isPending) event.succeed();
  }

  /**
   * Drains it on behalf of a release, which may be due to an exception, and must not wait for ever.
   * @ignore
   */
  drainForRelease(): void {
    this.completeAwaitedEvents();
    this.drain();
  }

  /**
   * Whether a command may be unfinished.
   * @ignore
   */
  get mayBeBusy(): boolean {
    return this.#busy || this.#exposed;
  }

  /**
   * Drops the references to host arrays, once an event has confirmed that every command has
   * completed.
   * @ignore
   */
  markIdle(): void {
    this.#busy = false;
    this.#awaited.clear();
    releaseArrays(this);
  }

  /** @ignore */
  protected override close(): void {
    this.drainForRelease();
  }

  /**
   * Enqueues a command.
   * @ignore
   */
  submit<O>(command: Command, options?: CommandOptions): Recorded<O> {
    const { after, event } = options ?? {};
    const handle = super.handle;
    const waits = this.#waitList(after);
    if (command.host && !command.blocks) hold(this, command.host.buffer);
    const status = command.enqueue(
      handle,
      after?.length ?? 0,
      waits,
      event ? newEvent.bytes : null,
    );
    return this.#enqueued(command.call, status, event) as Recorded<O>;
  }

  #map(command: MapCommand, after: readonly Event[] | undefined): Mapping {
    this.submit(command, { after });
    return new Mapping(command.mapped(), this);
  }

  #waitList(events: readonly Event[] | undefined): Uint8Array<ArrayBuffer> | null {
    if (!events?.length) return null;
    const list = new Uint8Array(8 * events.length);
    for (const [index, event] of events.entries()) {
      list.set(assertSameContext(this.context, event, Event).address, 8 * index);
      if (event instanceof UserEvent) this.noteAwaited(event);
      if (!event.queue || event.queue === this) continue;
      event.queue.flushPending();
      for (const awaited of event.queue.#awaited) this.noteAwaited(awaited);
    }
    return list;
  }

  /**
   * Notes that one of its commands waits for a user event.
   * @ignore
   */
  noteAwaited(event: UserEvent): void {
    // Without this, a queue that is never drained would accumulate events without limit.
    for (const old of this.#awaited) if (old.released) this.#awaited.delete(old);
    this.#awaited.add(event);
  }

  #enqueued(call: string, status: number, withEvent: boolean | undefined): Event | undefined {
    checkStatus(call, status);
    this.#busy = true;
    this.#unflushed = true;
    if (!withEvent) return undefined;
    const handle = created(call, () => Deno.UnsafePointer.create(newEventAddress[0]));
    return new Event(handle, this.context, this);
  }
}
