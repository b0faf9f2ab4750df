/** Turns JavaScript values into kernel arguments, guided by the parameter that each is for. */
import { CL } from "../bindings/constants.ts";
import { OpenCLError } from "../bindings/errors.ts";
import { requireExtension } from "../bindings/extensions.ts";
import { opencl, requireSymbol } from "../bindings/library.ts";
import { notifyListeners } from "../bindings/listeners.ts";
import { assertSameContext } from "../objects/context_resource.ts";
import { DevicePointer } from "../objects/device_pointer.ts";
import { Image } from "../objects/image.ts";
import { IMAGE_TYPES } from "../objects/image_format.ts";
import type { Lifetime } from "../objects/lifetime.ts";
import { type Access, Buffer, lifetimeOfBuffer } from "../objects/memory.ts";
import { lifetimeOf, type Resource } from "../objects/resource.ts";
import { Sampler } from "../objects/sampler.ts";
import { SharedMemory } from "../objects/shared_memory.ts";
import { describeValue, hostBytes } from "../values/bounds.ts";
import { elementTypeOf, numeric, store } from "../values/scalars.ts";
import type { Kernel } from "./kernel.ts";

/**
 * A kernel argument. A number is converted to the parameter's type, and an array to its vector type.
 * `{ local: bytes }` reserves local memory, and `null` is a null pointer. A struct, or a type behind
 * a `typedef`, takes its bytes as a typed array. So does a number, where the driver has not kept the
 * parameters' types, as it need not for a binary or for SPIR-V. A `DataView` passes
 * its bytes for any type of that size.
 */
export type Argument =
  | Buffer
  | SharedMemory
  | DevicePointer
  | Image
  | Sampler
  | number
  | bigint
  | readonly (number | bigint)[]
  | ArrayBufferView
  | { readonly local: number }
  | null;

/** A parameter as `clGetKernelArgInfo` describes it. */
interface Parameter {
  index: number;
  name: string;
  type: string;
  /** The underlying type, if the source defines `type` by a `typedef`; otherwise the same as `type`. */
  underlying: string;
  space: number;
  access: number;
}

/** Sets one parameter. It is made once, so that a launch only checks and calls. */
export interface Binder {
  readonly name: string;
  /** Whether its value is `{ local: bytes }`. */
  readonly isLocal: boolean;
  set(kernel: Deno.PointerObject, value: Argument): void;
}

const IMAGE_ACCESS: Record<number, Access> = {
  [CL.KERNEL_ARG_ACCESS_READ_ONLY]: "read_only",
  [CL.KERNEL_ARG_ACCESS_WRITE_ONLY]: "write_only",
  [CL.KERNEL_ARG_ACCESS_READ_WRITE]: "read_write",
};

function fitsImage(image: Image, type: string, access: Access): boolean {
  // A typedef in a header hides the image's type, and then only the driver can tell.
  const named = type.match(/^image\dd(_array|_buffer)?/)?.[0];
  return (!named || named === IMAGE_TYPES[image.type].inKernel) &&
    (image.access === access || image.access === "read_write");
}

/** Whether a typed array has elements of the scalar type that `type` is made of. SPIR-V keeps no signs. */
const fitsType = (value: ArrayBufferView, type: string): boolean =>
  elementTypeOf(value)?.replace(/^u/, "") === scalarName(type).replace(/^u/, "");

const scalarName = (type: string): string => type.replace(/^unsigned /, "u").replace(/\d+$/, "");

/** Finds the sampler for an argument, which is either a `Sampler` or the bytes of a live sampler's handle. */
function findSampler(value: Argument, owner: Resource): Sampler | undefined {
  if (value instanceof Sampler) return value;
  if (!ArrayBuffer.isView(value)) return undefined;
  if (owner instanceof Sampler) {
    return lifetimeOf(owner).address.join() === hostBytes(value).join() ? owner : undefined;
  }
  return lifetimeOf(owner).dependents.map((made) => findSampler(value, made)).find(Boolean);
}

/** The binder for one parameter of `kernel`. */
export function binder(kernel: Kernel, parameter: Parameter): Binder {
  const { index, name, type, underlying, space, access } = parameter;
  const { clSetKernelArg } = opencl();
  const { device } = kernel.context;
  const { root } = lifetimeOf(kernel);
  const isLocal = space === CL.KERNEL_ARG_ADDRESS_LOCAL;
  const label = `argument ${index} of ${kernel.name} (${type} ${name})`;

  function pass(handle: Deno.PointerObject, size: bigint, bytes: BufferSource | null): void {
    const status = clSetKernelArg(handle, index, size, bytes);
    if (status !== CL.SUCCESS) throw new OpenCLError("clSetKernelArg", status, ` for ${label}`);
  }
  function passObject(handle: Deno.PointerObject, lifetime: Lifetime): void {
    if (!lifetime.handle) throw new TypeError(`${label} is used after release`);
    if (lifetime.root !== root) throw new TypeError(`${label} belongs to another context`);
    pass(handle, 8n, lifetime.address);
  }
  function passShared(handle: Deno.PointerObject, memory: SharedMemory): void {
    const { handle: pointer, usm } = assertSameContext(kernel.context, memory, SharedMemory);
    const call = usm ? "clSetKernelArgMemPointerINTEL" : "clSetKernelArgSVMPointer";
    const set = call === "clSetKernelArgSVMPointer"
      ? requireSymbol(call)
      : requireExtension(device.platform, call);
    const status = set(handle, index, pointer);
    if (status !== CL.SUCCESS) throw new OpenCLError(call, status, ` for ${label}`);
  }
  function passDevicePointer(handle: Deno.PointerObject, value: DevicePointer): void {
    const { pointer } = assertSameContext(kernel.context, value, DevicePointer);
    const call = "clSetKernelArgDevicePointerEXT";
    const status = requireExtension(device.platform, call)(handle, index, pointer);
    if (status !== CL.SUCCESS) throw new OpenCLError(call, status, ` for ${label}`);
  }
  function refuse(wanted: string, value: Argument): never {
    const got = value instanceof Image
      ? `a ${value.access} ${value.type} Image`
      : describeValue(value);
    throw new TypeError(`${label} needs ${wanted}, but got ${got}`);
  }

  function setter(): Binder["set"] {
    if (isLocal) {
      const room = device.info("localMemSize");
      const least = device.version >= 3.1 ? 0 : 1;
      return (handle, value) => {
        const size = (value as { local?: number } | null)?.local ?? -1;
        if (Number.isInteger(size) && size >= least && size <= room) {
          pass(handle, BigInt(size), null);
        } else refuse(`{ local: bytes }, from ${least} to ${room}`, value);
      };
    }
    if (underlying === "sampler_t") {
      if (type !== underlying && device.platform.info("name") === "Portable Computing Language") {
        throw new TypeError(
          `${label} would crash PoCL, which takes it for a buffer; write sampler_t`,
        );
      }
      return (handle, value) =>
        passObject(
          handle,
          lifetimeOf(findSampler(value, root.resource) ?? refuse("a Sampler", value)),
        );
    }
    const imageAccess = type.endsWith("*") ? undefined : IMAGE_ACCESS[access];
    if (imageAccess) {
      return (handle, value) =>
        value instanceof Image && fitsImage(value, underlying, imageAccess)
          ? passObject(handle, lifetimeOf(value))
          : refuse(`a ${imageAccess} Image of that type`, value);
    }
    if (space !== CL.KERNEL_ARG_ADDRESS_PRIVATE) {
      return (handle, value) => {
        if (value instanceof Buffer) passObject(handle, lifetimeOfBuffer(value));
        else if (value === null) pass(handle, 8n, null);
        else if (value instanceof SharedMemory) passShared(handle, value);
        else if (value instanceof DevicePointer) passDevicePointer(handle, value);
        else refuse("a Buffer", value);
      };
    }
    const known = numeric(type);
    if (!known) {
      const size = numeric(underlying)?.size;
      return (handle, value) =>
        ArrayBuffer.isView(value) && value.byteLength === (size ?? value.byteLength)
          ? pass(handle, BigInt(value.byteLength), hostBytes(value))
          : refuse(`its ${size ? `${size} ` : ""}bytes as a typed array`, value);
    }
    const view = new DataView(new ArrayBuffer(known.size));
    const bytes = new Uint8Array(view.buffer);
    notifyListeners({ kind: "array", array: bytes, type: scalarName(type) });
    const size = BigInt(known.size);
    const wanted = known.lanes === 1 ? "a number" : `an array of ${known.lanes} numbers`;
    // Most scalars are the same from one launch to the next, and are then stored already.
    let stored: Argument | undefined;
    return (handle, value) => {
      if (typeof value !== "number" || !Object.is(value, stored)) {
        if (
          ArrayBuffer.isView(value) && value.byteLength === known.size &&
          (value instanceof DataView || fitsType(value, type))
        ) {
          bytes.set(hostBytes(value));
        } else if (!store(known, view, 0, value)) refuse(`${wanted} that ${type} can hold`, value);
        stored = value;
      }
      pass(handle, size, bytes);
    };
  }

  return { name, isLocal, set: setter() };
}

/** The parameter that a value would be right for. */
function parameterFor(value: Argument): Pick<Parameter, "type" | "space" | "access"> {
  const plain = {
    type: "unknown",
    space: CL.KERNEL_ARG_ADDRESS_PRIVATE,
    access: CL.KERNEL_ARG_ACCESS_NONE,
  };
  if (value instanceof Sampler) return { ...plain, type: "sampler_t" };
  if (value instanceof Image) {
    const access = value.access === "write_only" ? "WRITE_ONLY" : "READ_ONLY";
    return { ...plain, access: CL[`KERNEL_ARG_ACCESS_${access}`] };
  }
  if (
    value === null || value instanceof Buffer || value instanceof SharedMemory ||
    value instanceof DevicePointer
  ) {
    return { ...plain, space: CL.KERNEL_ARG_ADDRESS_GLOBAL };
  }
  return typeof value === "object" && "local" in value
    ? { ...plain, space: CL.KERNEL_ARG_ADDRESS_LOCAL }
    : plain;
}

/** The binder for a parameter of which the driver says nothing. It goes by the kind of each value. */
export function untypedBinder(kernel: Kernel, index: number): Binder {
  const name = `argument${index}`;
  return {
    name,
    isLocal: false,
    set(handle, value): void {
      const parameter = parameterFor(value);
      binder(kernel, { ...parameter, index, name, underlying: parameter.type }).set(handle, value);
    },
  };
}
