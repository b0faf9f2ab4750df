import { checkOptions } from "../../base/options.ts";
import { CL } from "../bindings/constants.ts";
import { checkStatus, created, type OwnedHandle } from "../bindings/errors.ts";
import { type Answer, ask, type QueryName } from "../bindings/info.ts";
import { opencl } from "../bindings/library.ts";
import { requireVersionedSymbol } from "../commands/command.ts";
import { queuesOf } from "../commands/draining.ts";
import { Queue } from "../commands/queue.ts";
import { Device, liveHandleOf, Platform, platforms } from "../devices/device.ts";
import { selectDevices } from "../devices/select.ts";
import { keepingSignalHandlers } from "../linux/signals.ts";
import {
  buildBinary,
  type BuildOptions,
  buildSource,
  buildSourceAsync,
  buildSpirv,
  compile,
  type CompileOptions,
  fromBinaries,
  link,
  type SpirvOptions,
} from "../programs/building.ts";
import type { Program } from "../programs/program.ts";
import { listenOnce } from "../threads/callbacks.ts";
import { instance, oneOf } from "../values/bounds.ts";
import { type Properties, propertyList } from "../values/properties.ts";
import {
  adopt,
  adoptDevice,
  type Adopted,
  adoptSharedMemory,
  openContexts,
  present,
  requireKind,
} from "./adopt.ts";
import { deviceIndex, madeThrough } from "./context_resource.ts";
import { UserEvent } from "./event.ts";
import { createImage, type Image, type ImageOptions } from "./image.ts";
import { IMAGE_TYPES, type ImageFormat, type ImageType } from "./image_format.ts";
import { addresses } from "./lifetime.ts";
import {
  type Access,
  accessFlag,
  type Buffer,
  type BufferOptions,
  createBuffer,
} from "./memory.ts";
import { lifetimeOf, Resource } from "./resource.ts";
import { createSampler, type Sampler, type SamplerOptions } from "./sampler.ts";
import {
  createSharedMemory,
  type SharedMemory,
  type SharedMemoryOptions,
} from "./shared_memory.ts";
import { allocationInfo } from "./usm.ts";

/** How a queue is made. */
export interface QueueOptions {
  /** The queue's events carry timestamps. */
  profiling?: boolean;
  /** Only events and barriers order the queue's commands. Not every device offers this. */
  outOfOrder?: boolean;
  /** One of the context's devices. Default: the first. */
  device?: Device;
  /** Make it with `clCreateCommandQueueWithProperties`, from these and the other options. Needs OpenCL 2.0. */
  properties?: Properties;
}

/**
 * An OpenCL context of one or more devices. All other objects are made from it, and releasing it
 * releases them.
 */
export class Context extends Resource {
  /** The context's first device. */
  readonly device: Device;
  /** The devices that the context was opened on. */
  readonly devices: readonly Device[];
  /** Made by {@linkcode openContext}. */
  constructor(handle: OwnedHandle, devices: readonly Device[], parent?: Context) {
    super(handle, parent ? null : "clReleaseContext", parent ? [parent] : []);
    this.device = devices[0];
    this.devices = devices;
    if (!parent) openContexts.add(this);
  }

  /**
   * A scope of this context. It shares the native context, but releasing it releases only the
   * objects made through it.
   */
  scope(): Context {
    return new Context(lifetimeOf(this).liveHandle, this.devices, this);
  }

  /** Answers a `clGetContextInfo` query, such as `"numDevices"`. */
  info<Name extends QueryName<"context">>(name: Name): Answer<"context", Name> {
    return ask("context", this.handle, name);
  }

  /** A queue, by default an in-order one. */
  createQueue(options: QueueOptions = {}): Queue {
    checkOptions(options, { profiling: true, outOfOrder: true, device: true, properties: true });
    const { profiling, outOfOrder, device = this.device, properties } = options;
    deviceIndex(this, device);
    const flags = (profiling ? CL.QUEUE_PROFILING_ENABLE : 0) |
      (outOfOrder ? CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    if (properties) {
      const call = "clCreateCommandQueueWithProperties";
      const create = requireVersionedSymbol(device, 2, call);
      const list = propertyList(flags ? [[CL.QUEUE_PROPERTIES, flags], ...properties] : properties);
      return new Queue(
        created(call, (status) => create(this.handle, liveHandleOf(device), list, status)),
        this,
        device,
      );
    }
    const handle = created(
      "clCreateCommandQueue",
      (status) =>
        opencl().clCreateCommandQueue(this.handle, liveHandleOf(device), BigInt(flags), status),
    );
    return new Queue(handle, this, device);
  }

  /**
   * Creates a buffer of a given size, or with the contents of an array.
   *
   * @param content A size in bytes, or the array to copy.
   * @param options Its access flags, and where it lives.
   * @throws {OpenCLError} If the driver refuses it.
   */
  createBuffer(content: number | ArrayBufferView, options: BufferOptions = {}): Buffer {
    return createBuffer(this, content, options);
  }

  /**
   * Allocates shared virtual memory, or with the option `usm` unified shared memory.
   * `device.sharedMemory` and `device.usm` say which kinds the device has.
   */
  createSharedMemory(size: number, options: SharedMemoryOptions = {}): SharedMemory {
    return createSharedMemory(this, size, options);
  }

  /**
   * Answers a `clGetMemAllocInfoINTEL` query, such as `"size"`, about the USM allocation that contains
   * an address. For any other address, `"type"` is `CL.MEM_TYPE_UNKNOWN_INTEL`.
   */
  allocationInfo<Name extends QueryName<"allocation">>(
    address: bigint,
    name: Name,
  ): Answer<"allocation", Name> {
    return allocationInfo(this, address, name);
  }

  /** An image of any type. */
  createImage(options: ImageOptions): Image {
    return createImage(this, options);
  }

  /** A sampler, for a kernel's `sampler_t` parameter. */
  createSampler(options: SamplerOptions = {}): Sampler {
    checkOptions(options, { normalized: true, addressing: true, filter: true, properties: true });
    return createSampler(this, options);
  }

  /** An event that the host ends. */
  createUserEvent(): UserEvent {
    const handle = created(
      "clCreateUserEvent",
      (status) => opencl().clCreateUserEvent(this.handle, status),
    );
    return new UserEvent(handle, this);
  }

  /**
   * Compiles OpenCL C.
   *
   * @param source The text of the program, whole or as strings for the driver to join.
   * @param options The compiler's flags, and macros.
   * @throws {BuildError} With the compiler's log.
   */
  build(source: string | readonly string[], options: BuildOptions = {}): Program {
    return buildSource(this, source, options);
  }

  /** Like {@linkcode Context.build}, but on another thread, so that several programs can be built at once. */
  buildAsync(source: string | readonly string[], options: BuildOptions = {}): Promise<Program> {
    return buildSourceAsync(this, source, options);
  }

  /** A compiled part or a library from what {@linkcode Program.binaries} gave, for {@linkcode Context.link}. */
  loadBinary(binaries: readonly ArrayBufferView[]): Program {
    return fromBinaries(this, binaries);
  }

  /** A program from what {@linkcode Program.binaries} gave, on the same driver. */
  buildBinary(
    binaries: readonly ArrayBufferView[],
    options: Pick<BuildOptions, "flags"> = {},
  ): Program {
    checkOptions(options, { flags: true });
    return buildBinary(this, binaries, options.flags);
  }

  /** A program from a SPIR-V module, if the device's `ilVersion` lists that. */
  buildSpirv(module: ArrayBufferView, options: SpirvOptions = {}): Program {
    checkOptions(options, { flags: true, constants: true });
    return buildSpirv(this, module, options);
  }

  /** Compiles OpenCL C, or a SPIR-V module, into a part for {@linkcode Context.link}. */
  compile(source: string | ArrayBufferView, options: CompileOptions = {}): Program {
    return compile(this, source, options);
  }

  /** Links compiled parts and libraries. With `-create-library`, the result is a library itself. */
  link(parts: readonly Program[], options: Pick<BuildOptions, "flags"> = {}): Program {
    checkOptions(options, { flags: true });
    return link(this, parts, options.flags);
  }

  /** The object behind a raw handle. The handle is retained, so the caller must still release it. */
  adopt<Kind extends keyof Adopted>(kind: Kind, handle: Deno.PointerValue): Adopted[Kind] {
    return adopt(this, kind, handle);
  }

  /** Shared memory from a raw `clSVMAlloc`. The caller still has to free it. */
  adoptSharedMemory(
    pointer: Deno.PointerValue,
    size: number,
    options: Pick<SharedMemoryOptions, "fine"> = {},
  ): SharedMemory {
    checkOptions(options, { fine: true });
    return adoptSharedMemory(this, pointer, size, options.fine ?? false);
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

  /** Calls a function on the event loop after the driver has destroyed the context. Needs OpenCL 3.0. */
  onDestroyed(listener: () => void): void {
    const call = "clSetContextDestructorCallback";
    const register = requireVersionedSymbol(this.device, 3, call);
    listenOnce(
      "object",
      () => listener(),
      ({ function: notify, userData }) =>
        checkStatus(call, register(this.handle, notify, userData)),
    );
  }

  /** {@linkcode Queue.finish} on every queue made from this context. */
  finish(options?: { confirm?: boolean }): void {
    checkOptions(options, { confirm: true });
    for (const { queue } of queuesOf(this)) queue.finish(options);
  }

  /** {@linkcode Queue.drain} on every queue made from this context. */
  drain(): void {
    for (const { queue } of queuesOf(this)) queue.drain();
  }

  /** Releases all of the context's resources, and then the context itself. */
  override release(): void {
    try {
      // User events go first, since a queue that waits for one cannot be released.
      for (const made of madeThrough(this)) if (made instanceof UserEvent) made.release();
    } finally {
      openContexts.delete(this);
      super.release();
    }
  }
}

/** The first device that a spec of `--device` names. */
export function findDevice(spec: string | undefined): Device {
  const candidates = platforms().flatMap((platform) => platform.devices())
    .map((device) => ({ ...device.identity(), device }));
  return selectDevices(candidates, spec)[0].device;
}

/**
 * Opens a device in this process. It is named as for `--device`, or taken from
 * {@linkcode platforms}; the default is `CLBENCH_DEVICE`, else the first GPU, else a CPU. Several
 * devices of one platform can be opened together.
 *
 * @param device A spec of `--device`, a device, or several devices of one platform.
 * @throws {NoDeviceError} If there is no such device.
 * @throws {OpenCLError} If the driver refuses the context.
 *
 * @example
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
export function openContext(device?: string | Device | readonly Device[]): Context {
  const chosen = typeof device === "object"
    ? [device].flat().map((each) => instance(each, Device))
    : [findDevice(device)];
  const [platform, ...others] = new Set(
    chosen.map((each) => Deno.UnsafePointer.value(each.platform.handle)),
  );
  if (!platform || others.length > 0) {
    throw new TypeError("a context needs devices of one platform");
  }
  const properties = BigUint64Array.of(BigInt(CL.CONTEXT_PLATFORM), platform, 0n);
  const list = addresses(...chosen.map(liveHandleOf));
  const handle = created(
    "clCreateContext",
    (status) =>
      keepingSignalHandlers(() =>
        opencl().clCreateContext(properties, chosen.length, list, null, null, status)
      ),
  );
  return new Context(handle, chosen);
}

/**
 * Opens all the devices of one type that a platform has.
 *
 * @throws {OpenCLError} If it has none, or the driver refuses the context.
 */
export function openContextOfType(
  platform: Platform,
  type: "cpu" | "gpu" | "accelerator" | "default" | "all",
): Context {
  const types = {
    cpu: CL.DEVICE_TYPE_CPU,
    gpu: CL.DEVICE_TYPE_GPU,
    accelerator: CL.DEVICE_TYPE_ACCELERATOR,
    default: CL.DEVICE_TYPE_DEFAULT,
    all: CL.DEVICE_TYPE_ALL,
  };
  const bits = BigInt(oneOf("a type of device", types, type));
  const properties = propertyList([[
    CL.CONTEXT_PLATFORM,
    Deno.UnsafePointer.value(instance(platform, Platform).handle),
  ]]);
  const handle = created(
    "clCreateContextFromType",
    (status) =>
      keepingSignalHandlers(() =>
        opencl().clCreateContextFromType(properties, bits, null, null, status)
      ),
  );
  return new Context(handle, ask("context", handle, "devices").map(adoptDevice));
}

/** The context behind a raw `cl_context`. The handle is retained, so the caller must still release it. */
export function adoptContext(handle: Deno.PointerValue): Context {
  requireKind(present(handle), Context);
  const devices = ask("context", present(handle), "devices").map(adoptDevice);
  checkStatus("clRetainContext", opencl().clRetainContext(handle));
  return new Context(present(handle), devices);
}
