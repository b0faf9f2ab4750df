import { checkOptions } from "../../base/options.ts";
import { CL } from "../bindings/constants.ts";
import { checkStatus, created, OpenCLError, type OwnedHandle } from "../bindings/errors.ts";
import { type Answer, ask, type QueryName } from "../bindings/info.ts";
import { opencl } from "../bindings/library.ts";
import { requireVersionedSymbol } from "../commands/command.ts";
import { drainForRelease } from "../commands/draining.ts";
import { ownerOf, pin } from "../commands/pending_transfers.ts";
import type { Device } from "../devices/device.ts";
import { listenOnce } from "../threads/callbacks.ts";
import { checkRange, hostBytes, oneOf, whole } from "../values/bounds.ts";
import { sizes } from "../values/host.ts";
import { type Properties, propertyList } from "../values/properties.ts";
import type { Context } from "./context.ts";
import { ContextResource, deviceIndex, rootOf } from "./context_resource.ts";
import { DevicePointer } from "./device_pointer.ts";
import type { Lifetime } from "./lifetime.ts";
import { lifetimeOf } from "./resource.ts";

/** What kernels may do with a buffer or an image, in the words of OpenCL C. */
export type Access = "read_only" | "write_only" | "read_write";

const ACCESS: Record<Access, number> = {
  read_only: CL.MEM_READ_ONLY,
  write_only: CL.MEM_WRITE_ONLY,
  read_write: CL.MEM_READ_WRITE,
};

/** The `cl_mem_flags` bit for an access. */
export function accessFlag(access: Access = "read_write"): number {
  return oneOf("access", ACCESS, access);
}

/** How a buffer is made. */
export interface BufferOptions {
  /** What kernels may do with it. Default: `"read_write"`. */
  access?: Access;
  /** What the host may do with it. Default: `"read_write"`. */
  hostAccess?: Access | "none";
  /** Place it in page-locked host memory (`CL_MEM_ALLOC_HOST_PTR`), to be mapped. */
  pinned?: boolean;
  /**
   * Let the given array be its storage (`CL_MEM_USE_HOST_PTR`). Map the buffer to use that array.
   * If the array is a mapping's or shared memory's, releasing that owner also releases the buffer.
   */
  inPlace?: boolean;
  /** Give it a fixed address on each device, for {@linkcode Buffer.devicePointer}. Needs `device.hasDeviceAddresses`. */
  addressable?: boolean;
  /** Make it with `clCreateBufferWithProperties` and this list, which may be empty. Needs OpenCL 3.0. */
  properties?: Properties;
}

/** The range of a sub-buffer. Its access flags default to its parent's, and can only narrow them. */
export interface SubBufferOptions extends Pick<BufferOptions, "access" | "hostAccess"> {
  /** In bytes: a multiple of the device's `memBaseAddrAlign`, which counts bits. Default: 0. */
  offset?: number;
  /** In bytes. Default: the rest of the buffer. */
  size?: number;
}

const HOST_ACCESS: Record<Access | "none", number> = {
  read_only: CL.MEM_HOST_READ_ONLY,
  write_only: CL.MEM_HOST_WRITE_ONLY,
  read_write: 0,
  none: CL.MEM_HOST_NO_ACCESS,
};

/** The `cl_mem_flags` bit for what the host may do. */
export const hostAccessFlag = (access: Access | "none" = "read_write"): number =>
  oneOf("hostAccess", HOST_ACCESS, access);

/** The arrays of objects that will never be freed. */
const leaked = new Set<Uint8Array>();

const storages = new WeakMap<Memory, Uint8Array>();

/** The host array that a memory object, or its parent buffer, was made in place over. */
export const storageOf = (memory: Memory): Uint8Array | undefined => storages.get(memory);

/** Keeps the driver from ever freeing a memory object. */
export function leakMemory(memory: Memory): void {
  opencl().clRetainMemObject(memory.handle);
  const storage = storageOf(memory);
  if (storage) leaked.add(storage);
}

function requireDeviceAddresses(call: string, devices: readonly Device[]): void {
  if (devices.some((device) => device.hasDeviceAddresses)) return;
  throw new OpenCLError(call, CL.INVALID_OPERATION, ": it needs cl_ext_buffer_device_address 1.0");
}

/** A memory object: the base class of buffers and images. */
export abstract class Memory extends ContextResource {
  /** Made by {@linkcode Context.createBuffer} and {@linkcode Context.createImage}. */
  constructor(handle: OwnedHandle, context: Context, parent?: Memory, storage?: Uint8Array) {
    // An object that lives in a mapping or in shared memory must not outlive that owner.
    const owner = parent ?? (storage && ownerOf(storage.buffer));
    super(handle, "clReleaseMemObject", context, ...owner ? [owner] : []);
    const array = storage ?? (parent && storageOf(parent));
    if (!array) return;
    storages.set(this, array);
    // Commands keep a released object alive, but not its array.
    lifetimeOf(this).onRelease = () => drainForRelease(rootOf(context));
  }

  /** Answers a `clGetMemObjectInfo` query, such as `"size"`. */
  memoryInfo<Name extends QueryName<"memory">>(name: Name): Answer<"memory", Name> {
    return ask("memory", this.handle, name);
  }

  /** Calls a function on the event loop after the driver has destroyed the object, which may be long after `release`. */
  onDestroyed(listener: () => void): void {
    const call = "clSetMemObjectDestructorCallback";
    listenOnce(
      "object",
      () => listener(),
      ({ function: notify, userData }) =>
        checkStatus(call, opencl()[call](this.handle, notify, userData)),
    );
  }
}

/** Like `lifetimeOf`, but quicker for a launch, since V8 sees only one class here. */
export let lifetimeOfBuffer: (buffer: Buffer) => Lifetime;

/** Linear device memory. */
export class Buffer extends Memory {
  /** The size that was asked for, in bytes. */
  readonly size: number;
  readonly #lifetime = lifetimeOf(this);
  readonly #parent: Buffer | undefined;

  static {
    lifetimeOfBuffer = (buffer) => buffer.#lifetime;
  }

  /** Made by {@linkcode Context.createBuffer} and {@linkcode Buffer.subBuffer}. */
  constructor(
    handle: OwnedHandle,
    context: Context,
    size: number,
    { parent, storage }: { parent?: Buffer; storage?: Uint8Array } = {},
  ) {
    super(handle, context, parent, storage);
    this.size = size;
    this.#parent = parent;
  }

  /** Creates a sub-buffer. Releasing this buffer also releases the sub-buffer. */
  subBuffer(options: SubBufferOptions = {}): Buffer {
    checkOptions(options, { offset: true, size: true, access: true, hostAccess: true });
    const { offset = 0, size = this.size - offset, access, hostAccess } = options;
    checkRange(offset, size, this.size);
    const flags = BigInt((access ? accessFlag(access) : 0) | hostAccessFlag(hostAccess));
    const region = sizes([offset, size]);
    const handle = created(
      "clCreateSubBuffer",
      (status) =>
        opencl().clCreateSubBuffer(
          this.handle,
          flags,
          CL.BUFFER_CREATE_TYPE_REGION,
          region,
          status,
        ),
    );
    return new Buffer(handle, this.context, size, { parent: this });
  }

  /**
   * A pointer into a buffer that is `addressable`, or into a sub-buffer of one.
   *
   * @param offset In bytes.
   * @param device The device whose kernels will follow the pointer.
   * @throws {OpenCLError} If the buffer has no device address.
   */
  devicePointer(offset: number = 0, device: Device = this.context.device): DevicePointer {
    whole("offset", offset, 0, this.size - 1);
    const index = deviceIndex(this.context, device);
    const call = "clGetMemObjectInfo";
    requireDeviceAddresses(call, [device]);
    // A driver need not answer for a sub-buffer.
    const start = (this.#parent ?? this).memoryInfo("deviceAddressExt")[index];
    const origin = this.#parent ? this.memoryInfo("offset") : 0;
    if (!start) throw new OpenCLError(call, CL.SUCCESS, " together with a null device address");
    return new DevicePointer(
      Deno.UnsafePointer.offset(start, origin + offset) as OwnedHandle,
      this,
    );
  }
}

/** Validates the options and calls `clCreateBuffer`. */
export function createBuffer(
  context: Context,
  content: number | ArrayBufferView,
  options: BufferOptions,
): Buffer {
  checkOptions(options, {
    access: true,
    hostAccess: true,
    pinned: true,
    inPlace: true,
    addressable: true,
    properties: true,
  });
  const { access, hostAccess, pinned, inPlace, addressable } = options;
  if (addressable) requireDeviceAddresses("clCreateBufferWithProperties", context.devices);
  const properties: Properties | undefined = addressable
    ? [[CL.MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL.TRUE], ...options.properties ?? []]
    : options.properties;
  const data = typeof content === "number" ? null : hostBytes(content);
  const size = whole("a buffer's size", data?.length ?? content as number, 1);
  if (inPlace && !data) throw new TypeError("a buffer in place needs an array, not a size");
  const storage = inPlace ? data! : undefined;
  if (storage) pin(storage.buffer);
  const flags = accessFlag(access) | hostAccessFlag(hostAccess) |
    (pinned ? CL.MEM_ALLOC_HOST_PTR : 0) |
    (storage ? CL.MEM_USE_HOST_PTR : data ? CL.MEM_COPY_HOST_PTR : 0);
  const rest = [BigInt(flags), BigInt(size), data] as const;
  const call = properties ? "clCreateBufferWithProperties" : "clCreateBuffer";
  const handle = created(
    call,
    (status) =>
      properties
        ? requireVersionedSymbol(context.device, 3, "clCreateBufferWithProperties")(
          context.handle,
          propertyList(properties),
          ...rest,
          status,
        )
        : opencl().clCreateBuffer(context.handle, ...rest, status),
  );
  return new Buffer(handle, context, size, { storage });
}
