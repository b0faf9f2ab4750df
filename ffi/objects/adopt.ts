/** Typed objects from raw handles. Adoption retains the handle, so the caller must still release it. */
import { CL } from "../bindings/constants.ts";
import { checkStatus, type OwnedHandle } from "../bindings/errors.ts";
import { ask, CALL_NAMES } from "../bindings/info.ts";
import { opencl } from "../bindings/library.ts";
import { Queue } from "../commands/queue.ts";
import { Device, type Platform, platforms } from "../devices/device.ts";
import { Kernel } from "../programs/kernel.ts";
import { Program } from "../programs/program.ts";
import { oneOf, whole } from "../values/bounds.ts";
import type { Context } from "./context.ts";
import { Event, UserEvent } from "./event.ts";
import { Image } from "./image.ts";
import { IMAGE_TYPES, type ImageType } from "./image_format.ts";
import { Buffer, Memory, storageOf } from "./memory.ts";
import { lifetimeOf, type Resource } from "./resource.ts";
import { Sampler } from "./sampler.ts";
import { SharedMemory } from "./shared_memory.ts";

/** What {@linkcode Context.adopt} makes of each kind of handle. */
export interface Adopted {
  /** From a `cl_mem`. */
  buffer: Buffer;
  /** From a `cl_mem`. */
  image: Image;
  /** From a `cl_command_queue`. */
  queue: Queue;
  /** From a `cl_event`. */
  event: Event;
  /** From a `cl_event` of `clCreateUserEvent`. */
  userEvent: UserEvent;
  /** From a `cl_program`. */
  program: Program;
  /** From a `cl_kernel`. */
  kernel: Kernel;
  /** From a `cl_sampler`. */
  sampler: Sampler;
}

/** The contexts that are open, through which every typed object can be found. */
export const openContexts: Set<Context> = new Set();

function* withDependents(resource: Resource): Generator<Resource> {
  yield resource;
  for (const dependent of lifetimeOf(resource).dependents) yield* withDependents(dependent);
}

/** The typed objects that have this handle. */
function objectsWith(handle: Deno.PointerValue): Resource[] {
  return [...openContexts].flatMap((context) => [...withDependents(context)])
    .filter((each) => Deno.UnsafePointer.equals(lifetimeOf(each).handle, handle));
}

/**
 * Throws if a handle is that of a typed object of another kind. A driver reads any handle as the kind
 * that it is asked about, and crashes. A handle that the typed layer has never seen cannot be checked.
 */
export function requireKind(
  handle: OwnedHandle,
  kind: abstract new (...args: never[]) => object,
): void {
  const other = objectsWith(handle).find((each) => !(each instanceof kind));
  if (other) {
    throw new TypeError(`the handle is of a ${other.constructor.name}, not of a ${kind.name}`);
  }
}

/** The host array that a buffer, or its parent buffer, was made in place over. */
function findHostStorage(handle: Deno.PointerValue): Uint8Array | undefined {
  if (!handle) return undefined;
  const [typed] = objectsWith(handle) as Buffer[];
  return typed ? storageOf(typed) : findHostStorage(ask("memory", handle, "associatedMemobject"));
}

/** Retains a handle. Throws if it belongs to another context. */
function retained(
  on: "memory" | "queue" | "event" | "program" | "kernel" | "sampler",
  handle: OwnedHandle,
  context: Context,
): OwnedHandle {
  if (!Deno.UnsafePointer.equals(ask(on, handle, "context"), context.handle)) {
    throw new TypeError("the handle belongs to another context");
  }
  const call = `clRetain${CALL_NAMES[on]}` as const;
  checkStatus(call, opencl()[call](handle));
  return handle;
}

function buffer(handle: OwnedHandle, context: Context): Buffer {
  if (ask("memory", handle, "type") !== CL.MEM_OBJECT_BUFFER) {
    throw new TypeError("the handle is no buffer");
  }
  return new Buffer(retained("memory", handle, context), context, ask("memory", handle, "size"), {
    storage: findHostStorage(handle),
  });
}

function image(handle: OwnedHandle, context: Context): Image {
  const kind = ask("memory", handle, "type");
  const [type] = Object.entries(IMAGE_TYPES).find(([, { constant }]) => constant === kind) ?? [];
  if (!type) throw new TypeError("the handle is no image");
  const flags = ask("memory", handle, "flags");
  const [order, dataType] = ask("image", handle, "format");
  return new Image(retained("memory", handle, context), context, {
    type: type as ImageType,
    format: { order, dataType },
    access: flags & CL.MEM_READ_ONLY
      ? "read_only"
      : flags & CL.MEM_WRITE_ONLY
      ? "write_only"
      : "read_write",
    width: ask("image", handle, "width"),
    height: ask("image", handle, "height"),
    depth: ask("image", handle, "depth"),
    layers: ask("image", handle, "arraySize"),
  });
}

function queue(handle: OwnedHandle, context: Context): Queue {
  const own = ask("queue", retained("queue", handle, context), "device");
  const device = context.devices.find((each) => Deno.UnsafePointer.equals(each.handle, own));
  return new Queue(handle, context, device ?? adoptDevice(own), true);
}

function userEvent(handle: OwnedHandle, context: Context): UserEvent {
  if (ask("event", handle, "commandType") !== CL.COMMAND_USER) {
    throw new TypeError("the handle is no user event");
  }
  return new UserEvent(retained("event", handle, context), context, true);
}

/** For each kind, the class of the objects whose handles the driver can safely be asked about. */
const classesByKind = (): Record<keyof Adopted, abstract new (...args: never[]) => object> => ({
  buffer: Memory,
  image: Memory,
  queue: Queue,
  event: Event,
  userEvent: Event,
  program: Program,
  kernel: Kernel,
  sampler: Sampler,
});

const ADOPTERS: {
  [Kind in keyof Adopted]: (handle: OwnedHandle, context: Context) => Adopted[Kind];
} = {
  buffer,
  image,
  queue,
  event: (handle, context) => new Event(retained("event", handle, context), context),
  userEvent,
  program: (handle, context) => new Program(retained("program", handle, context), context),
  kernel: (handle, context) =>
    new Kernel(
      retained("kernel", handle, context),
      context,
      ask("kernel", handle, "functionName"),
      new Map(),
    ),
  sampler: (handle, context) =>
    new Sampler(retained("sampler", handle, context), "clReleaseSampler", context),
};

/** Accepts a raw handle for adoption. Throws if it is null. */
export function present(handle: Deno.PointerValue): OwnedHandle {
  if (handle) return handle as OwnedHandle;
  throw new TypeError("the handle is null");
}

export function adopt<Kind extends keyof Adopted>(
  context: Context,
  kind: Kind,
  handle: Deno.PointerValue,
): Adopted[Kind] {
  oneOf<unknown>("the kind of a handle", ADOPTERS, kind);
  requireKind(present(handle), classesByKind()[kind]);
  return ADOPTERS[kind](present(handle), context);
}

export function adoptSharedMemory(
  context: Context,
  pointer: Deno.PointerValue,
  size: number,
  fine: boolean,
): SharedMemory {
  return new SharedMemory(present(pointer), context, {
    size: whole("size", size, 1),
    fine,
    frees: false,
  });
}

/** The device behind a raw `cl_device_id`. The caller keeps a sub-device alive. */
export function adoptDevice(handle: Deno.PointerValue): Device {
  requireKind(present(handle), Device);
  const own = ask("device", present(handle), "platform");
  const platform: Platform = platforms().find((each) =>
    Deno.UnsafePointer.equals(each.handle, own)
  )!;
  return platform.devices().find((each) => Deno.UnsafePointer.equals(each.handle, handle)) ??
    new Device(present(handle), platform, `${platform.index}:part`);
}

/** The host's own memory as shared memory, on a device with fine-grained system allocations. Keep `bytes` alive. */
export function adoptSystemMemory(
  context: Context,
  bytes: ArrayBufferView<ArrayBuffer>,
): SharedMemory {
  return adoptSharedMemory(context, Deno.UnsafePointer.of(bytes), bytes.byteLength, true);
}
