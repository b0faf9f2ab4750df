/** Declaring the memory that a kernel reaches through stored pointers. */
import { CL } from "../bindings/constants.ts";
import { checkStatus, OpenCLError } from "../bindings/errors.ts";
import { requireVersionedSymbol } from "../commands/command.ts";
import type { UsmKind } from "../devices/device.ts";
import { assertSameContext, type ContextResource } from "../objects/context_resource.ts";
import { DevicePointer } from "../objects/device_pointer.ts";
import { SharedMemory } from "../objects/shared_memory.ts";
import { oneOf } from "../values/bounds.ts";

/** Memory that a kernel reaches through stored pointers. A kind of USM stands for every allocation of that kind. */
export type Reached = SharedMemory | DevicePointer | UsmKind;

const CALL = "clSetKernelExecInfo";

const FLAGS = {
  host: CL.KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
  device: CL.KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
  shared: CL.KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
} as const;

/** Checks an item, and returns the `cl_kernel_exec_info` that declares it. */
function settingFor({ context }: ContextResource, item: Reached): number {
  if (item instanceof DevicePointer) {
    assertSameContext(context, item, DevicePointer);
    return CL.KERNEL_EXEC_INFO_DEVICE_PTRS_EXT;
  }
  if (typeof item !== "string") {
    const { usm } = assertSameContext(context, item, SharedMemory);
    return usm ? CL.KERNEL_EXEC_INFO_USM_PTRS_INTEL : CL.KERNEL_EXEC_INFO_SVM_PTRS;
  }
  const flag = oneOf("a kind of USM", FLAGS, item);
  if (context.devices.some(({ usm }) => usm.includes(item))) return flag;
  throw new OpenCLError(CALL, CL.INVALID_OPERATION, `: the device has no ${item} USM`);
}

/** PoCL 7.1 takes the bytes of a list of USM for its length, so null pointers follow the list that far. */
function pointerList(pointers: readonly bigint[]): BigUint64Array<ArrayBuffer> {
  const padded = new BigUint64Array(8 * pointers.length);
  padded.set(pointers);
  return padded.subarray(0, pointers.length);
}

/** Sets each list and each flag that `items` has something for. No items are an empty list of SVM. */
export function declareReached(kernel: ContextResource, items: readonly Reached[]): void {
  const settings = Map.groupBy(items, (item) => settingFor(kernel, item));
  if (settings.size === 0) settings.set(CL.KERNEL_EXEC_INFO_SVM_PTRS, []);
  const set = requireVersionedSymbol(kernel.context.device, 2, CALL);
  for (const [name, group] of settings) {
    const value = typeof group[0] === "string"
      ? Uint32Array.of(CL.TRUE)
      : pointerList((group as Exclude<Reached, UsmKind>[]).map(({ pointer }) => pointer));
    checkStatus(CALL, set(kernel.handle, name, BigInt(value.byteLength), value));
  }
}
