/** Creating and releasing objects at no cost but the driver's own calls, as a C program would. */
import { CL } from "../bindings/constants.ts";
import { checkStatus, OpenCLError, type OwnedHandle } from "../bindings/errors.ts";
import { requireExtension } from "../bindings/extensions.ts";
import { opencl, requireSymbol } from "../bindings/library.ts";
import type { Queue } from "../commands/queue.ts";
import type { Device, UsmKind } from "../devices/device.ts";
import { adoptContext, type Context } from "../objects/context.ts";
import { type Image, IMAGE_DESC } from "../objects/image.ts";
import type { ImageFormat } from "../objects/image_format.ts";
import type { Buffer } from "../objects/memory.ts";
import { SharedMemory } from "../objects/shared_memory.ts";
import { USM_ALLOCATORS } from "../objects/usm.ts";

/** How one kind of object is made and released. */
export interface BareKind<T> {
  /** The name of the call that creates one. */
  call: string;
  create(status: Uint8Array<ArrayBuffer>): Deno.PointerValue;
  release(handle: Deno.PointerObject): void;
  /** A typed object for a handle. Releasing that leaves the handle alive. */
  adopt(scope: Context, handle: Deno.PointerObject): T;
}

/** A batch of objects of one kind. */
export class BareObjects<T> implements Disposable {
  readonly #kind: BareKind<T>;
  readonly #handles: Deno.PointerObject[] = [];
  readonly #status = new Int32Array(new ArrayBuffer(4));
  readonly #statusBytes = new Uint8Array(this.#status.buffer);

  constructor(kind: BareKind<T>) {
    this.#kind = kind;
  }

  /** Adds `count` objects. */
  create(count: number): void {
    const { call, create } = this.#kind;
    for (let n = 0; n < count; n++) {
      const handle = create(this.#statusBytes);
      checkStatus(call, this.#status[0]);
      if (!handle) throw new OpenCLError(call, CL.SUCCESS, " together with a null pointer");
      this.#handles.push(handle);
    }
  }

  /** Typed objects for them all, which must be released first. */
  adopt(scope: Context): T[] {
    return this.#handles.map((handle) => this.#kind.adopt(scope, handle));
  }

  /** Releases them all. */
  [Symbol.dispose](): void {
    const { release } = this.#kind;
    while (this.#handles.length > 0) release(this.#handles.pop()!);
  }
}

const READ_WRITE = BigInt(CL.MEM_READ_WRITE);

function releaser(
  call: "clReleaseMemObject" | "clReleaseCommandQueue" | "clReleaseContext",
): (handle: Deno.PointerObject) => void {
  const release = opencl()[call];
  return (handle) => checkStatus(call, release(handle));
}

/** Buffers of a size. */
export function bareBuffers({ handle }: Context, size: number): BareKind<Buffer> {
  const { clCreateBuffer } = opencl();
  const bytes = BigInt(size);
  return {
    call: "clCreateBuffer",
    create: (status) => clCreateBuffer(handle, READ_WRITE, bytes, null, status),
    release: releaser("clReleaseMemObject"),
    adopt: (scope, made) => scope.adopt("buffer", made),
  };
}

/** Square 2D images. */
export function bareImages(
  { handle }: Context,
  format: ImageFormat,
  side: number,
): BareKind<Image> {
  const { clCreateImage } = opencl();
  const channels = new Uint8Array(Uint32Array.of(format.order, format.dataType).buffer);
  const description = IMAGE_DESC.pack({
    ...{ type: CL.MEM_OBJECT_IMAGE2D, extent: [side, side, 0, 0].map(BigInt), pitches: [0n, 0n] },
    ...{ mipLevels: 0, samples: 0, buffer: 0n },
  });
  return {
    call: "clCreateImage",
    create: (status) => clCreateImage(handle, READ_WRITE, channels, description, null, status),
    release: releaser("clReleaseMemObject"),
    adopt: (scope, made) => scope.adopt("image", made),
  };
}

/** In-order queues on a context's first device. */
export function bareQueues({ handle, device }: Context): BareKind<Queue> {
  const { clCreateCommandQueue } = opencl();
  const deviceHandle = device.handle;
  return {
    call: "clCreateCommandQueue",
    create: (status) => clCreateCommandQueue(handle, deviceHandle, 0n, status),
    release: releaser("clReleaseCommandQueue"),
    adopt: (scope, made) => scope.adopt("queue", made),
  };
}

/** Contexts of one device. */
export function bareContexts({ handle, platform }: Device): BareKind<Context> {
  const { clCreateContext } = opencl();
  const [devices, properties] = [
    [Deno.UnsafePointer.value(handle)],
    [BigInt(CL.CONTEXT_PLATFORM), Deno.UnsafePointer.value(platform.handle), 0n],
  ].map((words) => new Uint8Array(BigUint64Array.from(words).buffer));
  return {
    call: "clCreateContext",
    create: (status) => clCreateContext(properties, 1, devices, null, null, status),
    release: releaser("clReleaseContext"),
    adopt: (_, made) => adoptContext(made),
  };
}

const sharedMemoryOf =
  (size: number, usm?: UsmKind): BareKind<SharedMemory>["adopt"] => (scope, made) =>
    new SharedMemory(made as OwnedHandle, scope, { size, usm, fine: false, frees: false });

/** Coarse-grained SVM of a size. */
export function bareSvm({ handle }: Context, size: number): BareKind<SharedMemory> {
  const [allocate, free] = [requireSymbol("clSVMAlloc"), requireSymbol("clSVMFree")];
  const bytes = BigInt(size);
  return {
    call: "clSVMAlloc",
    create: () => allocate(handle, READ_WRITE, bytes, 0),
    release: (made) => free(handle, made),
    adopt: sharedMemoryOf(size),
  };
}

/** USM of a kind and a size. */
export function bareUsm(
  { handle, device }: Context,
  kind: UsmKind,
  size: number,
): BareKind<SharedMemory> {
  const { platform, handle: deviceHandle } = device;
  const call = USM_ALLOCATORS[kind];
  const free = requireExtension(platform, "clMemFreeINTEL");
  const bytes = BigInt(size);
  const common: Omit<BareKind<SharedMemory>, "create"> = {
    call,
    release: (made) => checkStatus("clMemFreeINTEL", free(handle, made)),
    adopt: sharedMemoryOf(size, kind),
  };
  if (call === "clHostMemAllocINTEL") {
    const allocate = requireExtension(platform, call);
    return { ...common, create: (status) => allocate(handle, null, bytes, 0, status) };
  }
  const allocate = requireExtension(platform, call);
  return { ...common, create: (status) => allocate(handle, deviceHandle, null, bytes, 0, status) };
}
