/** Unified shared memory and device addresses, beyond the plain commands on them. */
import type { Device } from "../../../ffi/mod.ts";
import { check, needsCompiler, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { asQueries } from "../../kit/checks/expect.ts";
import { needsVersion } from "../../kit/device/requirements.ts";
import { intelUsm, openclApi } from "../../kit/specification.ts";
import { errorSubcases } from "../api/errors/calls.ts";
import { addressSubcases } from "./addresses.ts";
import { alignmentSubcases, blockingFreeSubcases, querySubcases } from "./allocations.ts";
import { ADDRESS_CALLS, usmErrorSubcases } from "./errors.ts";
import { addressPointerSubcases, usmPointerSubcases } from "./pointers.ts";

const needsUsm = (device: Device): string | false =>
  device.usm.length === 0 && "the device lacks cl_intel_unified_shared_memory";

const needsAddresses = (device: Device): string | false =>
  !device.hasDeviceAddresses && "the device lacks cl_ext_buffer_device_address 1.0";

/** The kernels are cloned, and the host lays out their pointers. */
const needsKernels = (device: Device): string | false =>
  needsCompiler(device) || needsVersion(device, 2.1) ||
  device.info("addressBits") !== 64 && "the device's pointers are not of 64 bits";

export const usm: Suite = builtInSuite("usm", [
  check("pointers", {
    description: "A kernel can follow pointers into USM that a list or a flag has declared.",
    specification: intelUsm("_using_unified_shared_memory_with_kernels"),
    requires: (device) => needsUsm(device) || needsKernels(device),
    subcases: usmPointerSubcases,
  }),
  check("queries", {
    description:
      "clGetMemAllocInfoINTEL describes the allocation that contains an address, and no other.",
    specification: intelUsm("_unified_shared_memory_queries"),
    requires: needsUsm,
    subcases: (t) => asQueries(querySubcases(t)),
  }),
  check("alignment", {
    description: "An allocation of USM has the alignment that is asked for.",
    specification: intelUsm("_allocating_and_freeing_unified_shared_memory"),
    requires: needsUsm,
    subcases: alignmentSubcases,
  }),
  check("blockingFree", {
    description: "A blocking free waits for the kernels that use the memory.",
    specification: intelUsm("_freeing_allocations"),
    requires: (device) => needsUsm(device) || needsKernels(device),
    subcases: blockingFreeSubcases,
  }),
  check("deviceAddress/values", {
    description:
      "A buffer's device address never changes, and a sub-buffer's is its parent's plus its origin.",
    specification: openclApi("CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT"),
    requires: (device) => needsAddresses(device) || needsKernels(device),
    subcases: addressSubcases,
  }),
  check("deviceAddress/pointers", {
    description: "A kernel can follow device addresses that are stored in buffers.",
    specification: openclApi("CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT"),
    requires: (device) => needsAddresses(device) || needsKernels(device),
    subcases: addressPointerSubcases,
  }),
  check("deviceAddress/errors", {
    description: "Invalid calls that concern device addresses return the required error.",
    specification: openclApi("clSetKernelArgDevicePointerEXT"),
    requires: (device) => needsAddresses(device) || needsKernels(device),
    subcases: (t) => errorSubcases(t, ADDRESS_CALLS),
  }),
  // Last, because a mishandled call costs a new worker, which would build the kernels again.
  check("errors", {
    description: "Invalid calls that concern USM return the required error.",
    specification: intelUsm("_new_section_5_x_unified_shared_memory"),
    requires: (device) => needsUsm(device) || needsKernels(device),
    subcases: usmErrorSubcases,
  }),
]);
