/** The allocation calls of `cl_intel_unified_shared_memory` (USM). */
import { CL } from "../bindings/constants.ts";
import { created, OpenCLError, type OwnedHandle } from "../bindings/errors.ts";
import { requireExtension } from "../bindings/extensions.ts";
import { type Answer, query, type QueryName } from "../bindings/info.ts";
import { type Device, liveHandleOf, type UsmKind } from "../devices/device.ts";
import { oneOf } from "../values/bounds.ts";
import { type Properties, propertyList } from "../values/properties.ts";
import type { Context } from "./context.ts";

/** The function that allocates each kind. */
export const USM_ALLOCATORS = {
  host: "clHostMemAllocINTEL",
  device: "clDeviceMemAllocINTEL",
  shared: "clSharedMemAllocINTEL",
} as const;

/** Allocates USM. A host allocation belongs to no device, so `device` only has to support it. */
export function allocateUsm(
  context: Context,
  kind: UsmKind,
  device: Device,
  size: bigint,
  alignment: number,
  properties?: Properties,
): OwnedHandle {
  const call = oneOf("usm", USM_ALLOCATORS, kind);
  if (!device.usm.includes(kind)) {
    throw new OpenCLError(call, CL.INVALID_OPERATION, `: the device has no ${kind} USM`);
  }
  const { platform } = device;
  const rest = [properties ? propertyList(properties) : null, size, alignment] as const;
  return created(
    call,
    (status) =>
      call === "clHostMemAllocINTEL"
        ? requireExtension(platform, call)(context.handle, ...rest, status)
        : requireExtension(platform, call)(context.handle, liveHandleOf(device), ...rest, status),
  );
}

/** Asks about the USM allocation that contains an address. */
export function allocationInfo<Name extends QueryName<"allocation">>(
  context: Context,
  address: bigint,
  name: Name,
): Answer<"allocation", Name> {
  const call = "clGetMemAllocInfoINTEL";
  if (context.devices.every(({ usm }) => usm.length === 0)) {
    throw new OpenCLError(call, CL.INVALID_OPERATION, ": the device has no USM");
  }
  const get = requireExtension(context.device.platform, call);
  const pointer = Deno.UnsafePointer.create(address);
  return query("allocation", name, call, (...rest) => get(context.handle, pointer, ...rest));
}
