/** Known bugs of PoCL's unified shared memory, which its CPU device has from 5.0 on. */
import { intelUsm } from "../../kit/specification.ts";
import type { Bug } from "../bug.ts";
import { EARLY_BLOCKING_FREE } from "../common.ts";
import { invalidUsmCalls } from "../invalid_calls.ts";
import { crashes, returns, value } from "../symptoms.ts";

const WITH_USM = ["5.0", "6.0", "7.1"];

export const USM: Bug[] = [
  {
    ...EARLY_BLOCKING_FREE,
    id: "pocl-usm-blocking-free-out-of-order",
    sometimes: "usm/blockingFree/*/outOfOrder",
    cause:
      "clMemBlockingFreeINTEL waits only for the last command of each queue, even of an out-of-order one",
    seenOn: WITH_USM,
  },
  {
    id: "pocl-usm-list-overread",
    cases: "usm/pointers/listAtEndOfPage",
    symptom: crashes("SIGSEGV"),
    control: "usm/pointers/device/list",
    cause:
      "clSetKernelExecInfo takes the bytes of a list of USM for its length, and so reads eight times as far",
    rule: "param_value_size gives the size of the list in bytes",
    link: intelUsm("_using_unified_shared_memory_with_kernels"),
    workaround: "use the flags for indirect access",
    seenOn: ["7.1"],
  },
  {
    id: "pocl-usm-device-of-host-allocation",
    cases: "usm/queries/host/device",
    symptom: value({ when: ({ expected }) => expected === 0n }),
    control: "usm/queries/foreign/array",
    cause: "CL_MEM_ALLOC_DEVICE_INTEL of a host allocation is a device",
    rule: "a host allocation's device is NULL",
    link: intelUsm("cl_mem_info_intel"),
    seenOn: ["5.0", "7.1"],
  },
  {
    id: "pocl-usm-query-of-null",
    cases: "usm/queries/foreign/null",
    symptom: returns(/^clGetMemAllocInfoINTEL/, "INVALID_MEM_OBJECT"),
    control: "usm/queries/foreign/array",
    cause: "clGetMemAllocInfoINTEL refuses a null pointer with CL_INVALID_MEM_OBJECT",
    rule: "a pointer into no allocation has the type CL_MEM_TYPE_UNKNOWN_INTEL",
    link: intelUsm("cl_mem_info_intel"),
    seenOn: WITH_USM,
  },
  {
    id: "pocl-usm-shared-without-device",
    cases: "usm/errors/clSharedMemAllocINTEL/no_device",
    symptom: returns("clSharedMemAllocINTEL", "INVALID_DEVICE"),
    control: "usm/errors/clSharedMemAllocINTEL/valid",
    cause: "clSharedMemAllocINTEL refuses a null device",
    rule: "a shared allocation's device is optional",
    link: intelUsm("_shared_allocations"),
    workaround: "name a device",
    seenOn: ["7.1"],
  },
  {
    // What the C library then does depends on the bytes before the pointer.
    id: "pocl-usm-free-of-interior-pointer",
    sometimes: "usm/errors/clMemFreeINTEL/interior",
    symptom: [crashes(["SIGABRT", "SIGSEGV"]), returns("clMemFreeINTEL", "SUCCESS")],
    control: "usm/errors/clMemFreeINTEL/not_allocated",
    cause: "clMemFreeINTEL passes a pointer into the middle of an allocation on to free()",
    rule: "freeing a pointer that no allocation has returned must give CL_INVALID_VALUE",
    link: intelUsm("_freeing_allocations"),
    seenOn: ["7.1"],
  },
  {
    id: "pocl-usm-migration-with-invalid-waits",
    sometimes:
      "usm/errors/clEnqueueMigrateMemINTEL/{no_wait_list,uncounted_wait_list,null_event,foreign_event}",
    symptom: crashes(["SIGABRT", "SIGSEGV"]),
    control: "usm/errors/clEnqueueMigrateMemINTEL/valid",
    cause: "clEnqueueMigrateMemINTEL frees an uninitialised pointer when its wait list is invalid",
    rule: "an invalid wait list must give an error",
    link: intelUsm("_unified_shared_memory_hints"),
    seenOn: ["6.0"],
  },
  ...invalidUsmCalls("pocl-usm", {
    SUCCESS: { "cl{Host,Device,Shared}MemAllocINTEL": "large_alignment repeated_property" },
    SIGSEGV: { "clEnqueueMem{Fill,cpy}INTEL": "null_queue" },
  }, WITH_USM),
  ...invalidUsmCalls("pocl-usm-device", { SUCCESS: { clDeviceMemAllocINTEL: "null_device" } }, [
    "5.0",
    "6.0",
  ]),
  ...invalidUsmCalls("pocl-usm-fill", { SIGSEGV: { clEnqueueMemFillINTEL: "null_pattern" } }, [
    "5.0",
  ]),
  ...invalidUsmCalls("pocl-usm-host", { SIGSEGV: { clHostMemAllocINTEL: "null_context" } }, [
    "7.1",
  ]),
];
