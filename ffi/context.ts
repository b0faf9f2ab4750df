import { warnOfUnknownOptions } from "../base/options.ts";
import { hostBytes, instance, oneOf, whole } from "./bounds.ts";
import { CL } from "./constants.ts";
import { Device, platforms } from "./device.ts";
import { checkStatus, created } from "./errors.ts";
import { createImage, type Image, type ImageOptions } from "./image.ts";
import { IMAGE_TYPES, type ImageFormat, type ImageType } from "./image_format.ts";
import { opencl } from "./library.ts";
import { type Access, accessFlag, Buffer } from "./memory.ts";
import { buildProgram, type Program } from "./program.ts";
import { Queue } from "./queue.ts";
import { addresses, Resource } from "./resource.ts";
import { createSampler, type Sampler, type SamplerOptions } from "./sampler.ts";
import { selectDevices } from "./select.ts";
import { keepingSignalHandlers } from "./signals.ts";

/** How a buffer is made. */
export interface BufferOptions {
  /** What kernels may do with it. Default: `"read_write"`. */
  access?: Access;
  /** Place it in page-locked host memory (`CL_MEM_ALLOC_HOST_PTR`), to be mapped. */
  pinned?: boolean;
}

/** A device, opened. Everything else is made from it and released with it at the latest. */
export class Context extends Resource {
  /** The device that it was opened on. */
  readonly device: Device;
  /**
   * The context that this is a scope of, or itself. Objects with the same root work together.
   * @internal
   */
  readonly root: Context;

  /** @internal */
  constructor(handle: Deno.PointerObject, device: Device, parent?: Context) {
    super(handle, parent ? null : "clReleaseContext", parent ? [parent] : []);
    this.device = device;
    this.root = parent?.root ?? this;
  }

  /** The same native context under another owner: releasing it releases only what it has made. */
  scope(): Context {
    return new Context(this.handle, this.device, this);
  }

  /** An in-order queue. With `profiling`, its events carry timestamps. */
  createQueue(options: { profiling?: boolean } = {}): Queue {
    warnOfUnknownOptions("createQueue", options, ["profiling"]);
    const flags = BigInt(options.profiling ? CL.QUEUE_PROFILING_ENABLE : 0);
    const handle = created(
      "clCreateCommandQueue",
      (status) => opencl().clCreateCommandQueue(this.handle, this.device.handle, flags, status),
    );
    return new Queue(handle, this);
  }

  /** A buffer of so many bytes, or with a copy of an array. */
  createBuffer(content: number | ArrayBufferView, options: BufferOptions = {}): Buffer {
    warnOfUnknownOptions("createBuffer", options, ["access", "pinned"]);
    const data = typeof content === "number" ? null : hostBytes(content);
    const size = whole("a buffer's size", data?.length ?? content as number, 1);
    const flags = accessFlag(options.access) | (data ? CL.MEM_COPY_HOST_PTR : 0) |
      (options.pinned ? CL.MEM_ALLOC_HOST_PTR : 0);
    const handle = created(
      "clCreateBuffer",
      (status) => opencl().clCreateBuffer(this.handle, BigInt(flags), BigInt(size), data, status),
    );
    return new Buffer(handle, this, size);
  }

  /** An image of any type. */
  createImage(options: ImageOptions): Image {
    return createImage(this, options);
  }

  /** A sampler, for a kernel's `sampler_t` parameter. */
  createSampler(options: SamplerOptions = {}): Sampler {
    warnOfUnknownOptions("createSampler", options, ["normalized", "addressing", "filter"]);
    return createSampler(this, options);
  }

  /** Compiles OpenCL C. Throws a {@linkcode BuildError} with the compiler's log. */
  build(source: string, options: { flags?: string } = {}): Program {
    warnOfUnknownOptions("build", options, ["flags"]);
    return buildProgram(this, source, options.flags ?? "");
  }

  /** The formats that kernels can use with this type of image and access. */
  imageFormats(type: ImageType, access: Access): ImageFormat[] {
    // CL_MEM_READ_WRITE would list what one kernel can read and another write.
    const flag = access === "read_write" ? CL.MEM_KERNEL_READ_AND_WRITE : accessFlag(access);
    const kind = oneOf("an image's type", IMAGE_TYPES, type).constant;
    const count = new Uint32Array(1);
    const list = (room: number, into: BufferSource | null): void =>
      checkStatus(
        "clGetSupportedImageFormats",
        opencl().clGetSupportedImageFormats(this.handle, BigInt(flag), kind, room, into, count),
      );
    list(0, null);
    const [length] = count;
    const pairs = new Uint32Array(2 * length);
    if (length > 0) list(length, pairs);
    return Array.from({ length }, (_, i) => ({ order: pairs[2 * i], dataType: pairs[2 * i + 1] }));
  }

  /** {@linkcode Queue.finish} on every queue made from this context. */
  finish(options?: { confirm?: boolean }): void {
    for (const queue of this.#queues()) queue.finish(options);
  }

  /** {@linkcode Queue.drain} on every queue made from this context. */
  drain(): void {
    for (const queue of this.#queues()) queue.drain();
  }

  #queues(): Queue[] {
    return this.dependents.flatMap((made) =>
      made instanceof Context ? made.#queues() : made instanceof Queue ? [made] : []
    );
  }
}

function findDevice(spec: string | undefined): Device {
  const candidates = platforms().flatMap((platform) => platform.devices())
    .map((device) => ({ ...device.identity(), device }));
  return selectDevices(candidates, spec)[0].device;
}

/**
 * Opens a device in this process. It is named as for `--device`, or taken from
 * {@linkcode platforms}; the default is `CLBENCH_DEVICE`, else the first GPU, else a CPU.
 *
 * ```ts
 * import { openContext } from "@acme/clbench";
 * import assert from "node:assert/strict";
 *
 * using context = openContext();
 * using queue = context.createQueue();
 * using data = context.createBuffer(Float32Array.of(1, 2, 3));
 * using program = context.build("kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }");
 * using twice = program.kernel("twice");
 * queue.run(twice, [data], { global: 3 });
 * assert.deepEqual(queue.read(data, new Float32Array(3)), Float32Array.of(2, 4, 6));
 * ```
 */
export function openContext(device?: string | Device): Context {
  const chosen = typeof device === "object" ? instance(device, Device) : findDevice(device);
  const platform = Deno.UnsafePointer.value(chosen.platform.handle);
  const properties = BigUint64Array.of(BigInt(CL.CONTEXT_PLATFORM), platform, 0n);
  const list = addresses(chosen.handle);
  const handle = created(
    "clCreateContext",
    (status) =>
      keepingSignalHandlers(() =>
        opencl().clCreateContext(properties, 1, list, null, null, status)
      ),
  );
  return new Context(handle, chosen);
}
