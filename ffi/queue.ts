import { warnOfUnknownOptions } from "../base/options.ts";
import type { Argument } from "./arguments.ts";
import { checkRange, hostBytes, oneOf, whole } from "./bounds.ts";
import {
  type BufferRange,
  type CommandOptions,
  type LaunchOptions,
  type MapAccess,
  type Only,
  OPTION_NAMES,
  type Recorded,
  type TransferOptions,
} from "./command_options.ts";
import { CL } from "./constants.ts";
import type { Context } from "./context.ts";
import { ContextResource, within } from "./context_resource.ts";
import { checkStatus, created } from "./errors.ts";
import { Event } from "./event.ts";
import { Image, type ImageRegion } from "./image.ts";
import { Kernel } from "./kernel.ts";
import { opencl } from "./library.ts";
import { Mapping } from "./mapping.ts";
import { Buffer } from "./memory.ts";
import { hold, isHolding, releaseArrays } from "./pending_transfers.ts";

const MAP_FLAGS: Record<MapAccess, number> = {
  read: CL.MAP_READ,
  write: CL.MAP_READ | CL.MAP_WRITE,
  overwrite: CL.MAP_WRITE_INVALIDATE_REGION,
};

/** Reused out-parameters and sizes. Bytes, because only those take Deno's fast call path. */
const [newEvent, globalSize, localSize] = [8, 24, 24].map((size) => {
  const buffer = new ArrayBuffer(size);
  return { bytes: new Uint8Array(buffer), words: new Uint32Array(buffer) };
});
const newEventAddress = new BigUint64Array(newEvent.bytes.buffer);

/** Stores a launch size as `size_t`s, and returns the number of dimensions. */
function storeSizes(what: string, words: Uint32Array, value: number | readonly number[]): number {
  if (typeof value === "number" && value > 0 && value >>> 0 === value) {
    words[0] = value;
    words[1] = 0;
    return 1;
  }
  const list = Array.isArray(value) ? value : [value];
  const dimensions = whole(`the length of ${what}`, list.length, 1, 3);
  for (let axis = 0; axis < dimensions; axis++) {
    const size = whole(what, list[axis], 1);
    words[2 * axis] = size;
    words[2 * axis + 1] = size / 2 ** 32;
  }
  return dimensions;
}

/** The last three arguments, which all `clEnqueue…` calls share. */
type Enqueue = (count: number, waits: BufferSource | null, event: BufferSource | null) => number;

/**
 * An in-order command queue. `read`, `write` and `map` block; the other commands return at once.
 * The memory of an array given to a `start…` command can never again be detached or transferred.
 */
export class Queue extends ContextResource {
  /** Whether a command may be unfinished. */
  #busy = false;
  /** Whether a command may not have been handed to the device. */
  #unflushed = false;
  readonly #launch = opencl().clEnqueueNDRangeKernel;

  /** @internal */
  constructor(handle: Deno.PointerObject, context: Context) {
    super(handle, "clReleaseCommandQueue", context);
  }

  /** Launches a kernel with all of its arguments. */
  run<const O extends LaunchOptions>(
    kernel: Kernel,
    args: readonly Argument[],
    options: Only<LaunchOptions, O>,
  ): Recorded<O> {
    for (const name in options) {
      if (name === "global" || name === "local" || name === "after" || name === "event") continue;
      warnOfUnknownOptions("run", options, OPTION_NAMES.launch);
    }
    const ours = kernel instanceof Kernel && kernel.context.root === this.context.root;
    const bound = (ours ? kernel : within(this.context, kernel, Kernel)).bind(args);
    const { global, local, after, event }: LaunchOptions = options;
    const dimensions = storeSizes("global", globalSize.words, global);
    if (local !== undefined && storeSizes("local", localSize.words, local) !== dimensions) {
      throw new RangeError("global and local must have the same number of dimensions");
    }
    // Spelt out, here and above: a launch cannot afford closures, or helpers that serve many classes.
    const launch = this.#launch;
    const status = launch(
      this.native.handle ?? this.handle,
      bound,
      dimensions,
      null,
      globalSize.bytes,
      local === undefined ? null : localSize.bytes,
      after ? after.length : 0,
      after ? this.#waitList(after) : null,
      event ? newEvent.bytes : null,
    );
    return this.#enqueued("clEnqueueNDRangeKernel", status, event) as Recorded<O>;
  }

  /** Copies `data` into a buffer. When it returns, `data` may be reused. */
  write(buffer: Buffer, data: ArrayBufferView, options: TransferOptions = {}): void {
    this.#transfer("clEnqueueWriteBuffer", buffer, data, CL.BLOCKING, options);
  }

  /** Fills `into` from a buffer, and returns it. */
  read<T extends ArrayBufferView>(buffer: Buffer, into: T, options: TransferOptions = {}): T {
    this.#transfer("clEnqueueReadBuffer", buffer, into, CL.BLOCKING, options);
    return into;
  }

  /** Starts to copy `data` into a buffer. Leave `data` unchanged until the command completes. */
  startWrite<const O extends TransferOptions & CommandOptions>(
    buffer: Buffer,
    data: ArrayBufferView,
    options?: Only<TransferOptions & CommandOptions, O>,
  ): Recorded<O> {
    return this.#transfer("clEnqueueWriteBuffer", buffer, data, CL.NON_BLOCKING, options);
  }

  /** Starts to fill `into` from a buffer. */
  startRead<const O extends TransferOptions & CommandOptions>(
    buffer: Buffer,
    into: ArrayBufferView,
    options?: Only<TransferOptions & CommandOptions, O>,
  ): Recorded<O> {
    return this.#transfer("clEnqueueReadBuffer", buffer, into, CL.NON_BLOCKING, options);
  }

  /** Repeats `pattern` (1, 2, 4 … 128 bytes) over a buffer. */
  fill<const O extends BufferRange & CommandOptions>(
    buffer: Buffer,
    pattern: ArrayBufferView,
    options?: Only<BufferRange & CommandOptions, O>,
  ): Recorded<O> {
    warnOfUnknownOptions("fill", options, OPTION_NAMES.fill);
    const [memory, offset, size] = this.#range(buffer, options?.offset, options?.size);
    const bytes = hostBytes(pattern);
    const queue = this.handle;
    const length = BigInt(bytes.length);
    return this.#enqueue(
      "clEnqueueFillBuffer",
      options,
      (...rest) =>
        opencl().clEnqueueFillBuffer(queue, memory, bytes, length, offset, size, ...rest),
    );
  }

  /** Copies a range of one buffer into another, at `targetOffset`. */
  copy<const O extends BufferRange & CommandOptions & { targetOffset?: number }>(
    source: Buffer,
    target: Buffer,
    options?: Only<BufferRange & CommandOptions & { targetOffset?: number }, O>,
  ): Recorded<O> {
    warnOfUnknownOptions("copy", options, OPTION_NAMES.copy);
    const [from, start, size] = this.#range(source, options?.offset, options?.size);
    const [to, at] = this.#range(target, options?.targetOffset, Number(size));
    return this.#enqueue(
      "clEnqueueCopyBuffer",
      options,
      (...rest) => opencl().clEnqueueCopyBuffer(this.handle, from, to, start, at, size, ...rest),
    );
  }

  /** Makes part of a buffer visible to the host, by default for reading and writing. */
  map(buffer: Buffer, options: BufferRange & { access?: MapAccess } = {}): Mapping {
    warnOfUnknownOptions("map", options, OPTION_NAMES.map);
    const [memory, offset, size] = this.#range(buffer, options.offset, options.size);
    const flags = BigInt(oneOf("access", MAP_FLAGS, options.access ?? "write"));
    const { clEnqueueMapBuffer: map } = opencl();
    const pointer = created(
      "clEnqueueMapBuffer",
      (status) => map(this.handle, memory, CL.BLOCKING, flags, offset, size, 0, null, null, status),
    );
    return new Mapping(pointer, Number(size), this, buffer);
  }

  /** Copies tightly packed pixels into an image. When it returns, `data` may be reused. */
  writeImage(image: Image, data: ArrayBufferView, options: ImageRegion = {}): void {
    this.#transferImage("clEnqueueWriteImage", image, data, CL.BLOCKING, options);
  }

  /** Fills `into` with tightly packed pixels of an image, and returns it. */
  readImage<T extends ArrayBufferView>(image: Image, into: T, options: ImageRegion = {}): T {
    this.#transferImage("clEnqueueReadImage", image, into, CL.BLOCKING, options);
    return into;
  }

  /** Starts to copy tightly packed pixels into an image. */
  startWriteImage<const O extends ImageRegion & CommandOptions>(
    image: Image,
    data: ArrayBufferView,
    options?: Only<ImageRegion & CommandOptions, O>,
  ): Recorded<O> {
    return this.#transferImage("clEnqueueWriteImage", image, data, CL.NON_BLOCKING, options);
  }

  /** Copies pixels of an image to the start of a buffer. */
  copyImageToBuffer<const O extends ImageRegion & CommandOptions>(
    image: Image,
    buffer: Buffer,
    options?: Only<ImageRegion & CommandOptions, O>,
  ): Recorded<O> {
    const { origin, region, bytes } = this.#locate("copyImageToBuffer", image, options);
    const [to, at] = this.#range(buffer, 0, bytes);
    const { clEnqueueCopyImageToBuffer: copy } = opencl();
    return this.#enqueue(
      "clEnqueueCopyImageToBuffer",
      options,
      (...rest) => copy(this.handle, image.handle, to, origin, region, at, ...rest),
    );
  }

  /** Copies pixels from the start of a buffer into an image. */
  copyBufferToImage<const O extends ImageRegion & CommandOptions>(
    buffer: Buffer,
    image: Image,
    options?: Only<ImageRegion & CommandOptions, O>,
  ): Recorded<O> {
    const { origin, region, bytes } = this.#locate("copyBufferToImage", image, options);
    const [from, at] = this.#range(buffer, 0, bytes);
    const { clEnqueueCopyBufferToImage: copy } = opencl();
    return this.#enqueue(
      "clEnqueueCopyBufferToImage",
      options,
      (...rest) => copy(this.handle, from, image.handle, at, origin, region, ...rest),
    );
  }

  /** An event that completes when everything enqueued so far has. */
  marker(): Event {
    return this.#enqueue<{ event: true }>(
      "clEnqueueMarkerWithWaitList",
      { event: true },
      (...rest) => opencl().clEnqueueMarkerWithWaitList(this.handle, ...rest),
    );
  }

  /** Hands the commands so far to the device (`clFlush`). */
  flush(): void {
    checkStatus("clFlush", opencl().clFlush(this.handle));
    this.#unflushed = false;
  }

  /**
   * Flushes if that is needed. Without it, a driver need never start a command that is polled, or
   * that another queue waits for.
   * @internal
   */
  flushPending(): void {
    if (this.#unflushed && !this.released) this.flush();
  }

  /**
   * Calls `clFinish`. Some drivers return from it early, so where host arrays are in transit it goes
   * on to {@linkcode Queue.drain}, unless `confirm` is false.
   */
  finish(options?: { confirm?: boolean }): void {
    warnOfUnknownOptions("finish", options, ["confirm"]);
    checkStatus("clFinish", opencl().clFinish(this.handle));
    this.#unflushed = false;
    if (options?.confirm !== false && isHolding(this)) this.drain();
  }

  /** Waits until an event confirms that every command has completed, then lets host arrays go. */
  drain(): void {
    if (!this.#busy && !this.released) return releaseArrays(this);
    using end = this.marker();
    end.wait();
    this.#busy = false;
    releaseArrays(this);
  }

  /** @internal */
  protected override close(): void {
    this.drain();
  }

  #locate(call: string, image: Image, options: ImageRegion = {}): ReturnType<Image["locate"]> {
    warnOfUnknownOptions(call, options, OPTION_NAMES.image);
    return within(this.context, image, Image).locate(options);
  }

  #range(buffer: Buffer, offset: number = 0, size?: number): [Deno.PointerObject, bigint, bigint] {
    const { handle, size: limit } = within(this.context, buffer, Buffer);
    const length = size ?? limit - whole("offset", offset, 0, limit - 1);
    checkRange(offset, length, limit);
    return [handle, BigInt(offset), BigInt(length)];
  }

  #transfer<O>(
    call: "clEnqueueWriteBuffer" | "clEnqueueReadBuffer",
    buffer: Buffer,
    data: ArrayBufferView,
    blocking: number,
    options: TransferOptions & CommandOptions | undefined,
  ): Recorded<O> {
    warnOfUnknownOptions(call, options, OPTION_NAMES.transfer);
    const bytes = hostBytes(data);
    const [memory, offset, size] = this.#range(buffer, options?.offset, bytes.length);
    const queue = this.handle;
    if (!blocking) hold(this, bytes.buffer);
    return this.#enqueue(
      call,
      options,
      (...rest) => opencl()[call](queue, memory, blocking, offset, size, bytes, ...rest),
    );
  }

  #transferImage<O>(
    call: "clEnqueueWriteImage" | "clEnqueueReadImage",
    image: Image,
    data: ArrayBufferView,
    blocking: number,
    options: ImageRegion & CommandOptions | undefined,
  ): Recorded<O> {
    const { origin, region, bytes } = this.#locate(call, image, options);
    const queue = this.handle;
    const memory = image.handle;
    const pixels = hostBytes(data, bytes);
    if (!blocking) hold(this, pixels.buffer);
    return this.#enqueue(
      call,
      options,
      (...rest) => opencl()[call](queue, memory, blocking, origin, region, 0n, 0n, pixels, ...rest),
    );
  }

  #waitList(events: readonly Event[] | undefined): Uint8Array<ArrayBuffer> | null {
    if (!events?.length) return null;
    const list = new Uint8Array(8 * events.length);
    for (const [index, event] of events.entries()) {
      list.set(within(this.context, event, Event).address, 8 * index);
      if (event.queue !== this) event.queue.flushPending();
    }
    return list;
  }

  #enqueue<O>(
    call: string,
    options: CommandOptions | undefined,
    enqueue: Enqueue,
  ): Recorded<O> {
    const { after, event } = options ?? {};
    const status = enqueue(
      after?.length ?? 0,
      this.#waitList(after),
      event ? newEvent.bytes : null,
    );
    return this.#enqueued(call, status, event) as Recorded<O>;
  }

  #enqueued(call: string, status: number, withEvent: boolean | undefined): Event | undefined {
    checkStatus(call, status);
    this.#busy = true;
    this.#unflushed = true;
    if (!withEvent) return undefined;
    const handle = created(call, () => Deno.UnsafePointer.create(newEventAddress[0]));
    return new Event(handle, this);
  }
}
