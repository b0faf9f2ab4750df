/** Known bugs of PoCL's host calls. */
import { CL } from "../../../ffi/mod.ts";
import { openclApi } from "../../kit/specification.ts";
import type { Bug } from "../bug.ts";
import {
  CALLBACK_STATUS_ON_FAILURE,
  NARROW_ENQUEUE_CAPABILITIES,
  NO_CALLBACK_ON_FAILURE,
} from "../common.ts";
import { invalidCalls } from "../invalid_calls.ts";
import { crashes, gives, leaksHeap, observes, returnsForAMoment, value } from "../symptoms.ts";
import { OLDER } from "./releases.ts";

export const HOST: Bug[] = [
  {
    id: "pocl-svm-fill-leak",
    cases: "leaks/transfers/svm",
    symptom: leaksHeap(48),
    control: "leaks/transfers/fill",
    cause: "each clEnqueueSVMMemFill allocates a copy of its pattern, and never uses or frees it",
    rule: "a command's resources must be freed once it has ended",
    link: openclApi("clEnqueueSVMMemFill"),
    seenOn: ["6.0"],
  },
  {
    id: "pocl-release-of-split-buffer",
    sometimes: [
      "sequences/events/released/alone/*/*/sub_*",
      "sequences/callbacks/memory/alone/*/*/sub_*",
    ],
    inSequence: ["sub released", "sub destructors", "sub buffers.create"],
    symptom: crashes(["SIGABRT", "SIGSEGV"]),
    control: "sequences/buffers/fill/sub_plain",
    cause:
      "freed memory is used if a buffer and its sub-buffer are released while a command on the whole buffer is pending",
    rule: "a buffer lasts until the commands that use it have ended",
    link: openclApi("clReleaseMemObject"),
    workaround: "wait for the command before the release",
    seenOn: ["7.1"],
  },
  {
    id: "pocl-rect-copy-of-sub-buffer",
    cases: "sequences/buffers/{copyRect,interleaved}/sub_*",
    symptom: crashes("SIGSEGV"),
    control: "sequences/buffers/{copyRect,interleaved}/plain",
    cause: "clEnqueueCopyBufferRect crashes on a sub-buffer",
    rule: "a rectangular copy must accept any buffer",
    link: openclApi("clEnqueueCopyBufferRect"),
    workaround: "copy within the parent buffer, with the origin added",
    seenOn: OLDER,
  },
  {
    id: "pocl-all-devices-feature",
    cases: "api/consistency/features/atomic_scope_all_devices",
    symptom: gives(false, true),
    control: "api/consistency/features/atomic_order_seq_cst",
    cause:
      "the device claims atomics across devices, but does not list __opencl_c_atomic_scope_all_devices",
    rule: "a device's atomic capabilities and its OpenCL C features must agree",
    link: openclApi("CL_DEVICE_OPENCL_C_FEATURES"),
    seenOn: ["3.1"],
  },
  { id: "pocl-narrow-enqueue-capabilities", ...NARROW_ENQUEUE_CAPABILITIES },
  {
    id: "pocl-kernel-attributes",
    cases: "api/queries/kernel/attributes",
    symptom: value({ gives: ({ expected, actual }) => actual === `__attribute__((${expected}))` }),
    control: "api/queries/program",
    cause: "CL_KERNEL_ATTRIBUTES includes the __attribute__((…)) around the attributes",
    rule: "CL_KERNEL_ATTRIBUTES must give only the text inside the parentheses",
    link: openclApi("CL_KERNEL_ATTRIBUTES"),
  },
  {
    id: "pocl-no-local-memory-size",
    cases: "api/kernelQueries/localMemory",
    sometimes: "api/queries/kernel",
    symptom: value({
      when: ({ expected }) => /^at least/.test(`${expected}`),
      gives: ({ actual }) => Number(actual) === 0,
    }),
    control: "api/kernelQueries/largestSize",
    cause: "CL_KERNEL_LOCAL_MEM_SIZE is 0 for every kernel",
    rule: "a kernel's local memory size must include its local variables and arguments",
    link: openclApi("CL_KERNEL_LOCAL_MEM_SIZE"),
    seenOn: ["5.0"],
  },
  {
    id: "pocl-no-sub-groups-for-kernel",
    cases: "api/kernelQueries/subGroups/mostSubGroups",
    symptom: value({ gives: ({ actual }) => Number(actual) === 0 }),
    control: "api/kernelQueries/subGroups/sizeForCount",
    cause: "CL_KERNEL_MAX_NUM_SUB_GROUPS is 0 for every kernel",
    rule: "the query must give the most sub-groups that a work-group may have",
    link: openclApi("CL_KERNEL_MAX_NUM_SUB_GROUPS"),
    seenOn: ["5.0"],
  },
  {
    id: "pocl-sub-device-context",
    cases: "api/queries/subDevices/context",
    symptom: value({
      gives: ({ expected, actual }) =>
        Array.isArray(actual) ? actual.length === 1 : actual === 1 && Number(expected) > 1,
    }),
    control: "api/queries/context",
    cause: "a context that was made of sub-devices lists their parent device",
    rule: "a context must list the devices that it was made with",
    link: openclApi("CL_CONTEXT_DEVICES"),
  },
  { id: "pocl-no-callback-on-failure", ...NO_CALLBACK_ON_FAILURE, seenOn: OLDER },
  {
    id: "pocl-callback-status-on-failure",
    ...CALLBACK_STATUS_ON_FAILURE,
    cases: "callbacks/failure/failedAlready",
    sometimes: "callbacks/failure",
  },
  {
    id: "pocl-runs-after-failed-event",
    cases: "events/failure/failed_already",
    symptom: gives(1, 0),
    control: "events/failure/not_yet_set",
    cause: "a command runs after an event of its wait list has already failed",
    rule: "a command must wait until every event of its wait list is CL_COMPLETE",
    link: openclApi("execution-model"),
    seenOn: ["7.1"],
  },
  {
    id: "pocl-recorded-arguments",
    cases: "commandbuffer/arguments",
    symptom: value({ gives: ({ index, actual }) => actual === [0, 0, 12][index] }),
    control: "sequences/commandbuffer/commands/alone/buffers/kernel",
    cause: "a recorded launch takes the arguments that its kernel has when it is replayed",
    rule: "a recorded launch keeps the arguments that its kernel had at the recording",
    link: openclApi("clCommandNDRangeKernelKHR"),
    workaround: "use a kernel object of its own for each recorded launch",
    seenOn: ["3.1"],
  },
  {
    id: "pocl-replay-command-type",
    cases: "sequences/commandbuffer/commands/event",
    symptom: observes("query", CL.COMMAND_MARKER, CL.COMMAND_COMMAND_BUFFER_KHR),
    control: "sequences/commandbuffer/commands/polled",
    cause: "the event of a replay is that of a final marker, and reports CL_COMMAND_MARKER",
    rule: "the event of clEnqueueCommandBufferKHR has the type CL_COMMAND_COMMAND_BUFFER_KHR",
    link: openclApi("event-command-type-table"),
    seenOn: ["7.1"],
  },
  {
    id: "pocl-svm-unmap-after-plain-map",
    sometimes: [
      "sequences/events/{queries,polled,finished,profiling,waitList,queues,outOfOrder}/alone/svm/unmap",
      "sequences/callbacks/{events,stages,query,release,late}/alone/svm/unmap",
      "sequences/{threads,multidevice}/{wait,subDevices,devices}/alone/svm/unmap",
    ],
    inSequence: ["svm.unmap"],
    symptom: [crashes("SIGSEGV"), observes("order", CL.COMPLETE)],
    control: "sequences/events/{queries,waitList}/alone/svm/mapWrite",
    cause:
      "an SVM map without events is not noted, so an unmap with events enqueues nothing, ignores its wait list, and crashes on its own event",
    rule: "clEnqueueSVMUnmap enqueues a command, however the region was mapped",
    link: openclApi("clEnqueueSVMUnmap"),
    workaround: "ask the map for an event too",
    seenOn: ["6.0"],
  },
  {
    id: "pocl-replay-still-pending",
    sometimes: ["commandbuffer/replays/{polled,awaited}", "commandbuffer/launch"],
    symptom: returnsForAMoment("clEnqueueCommandBufferKHR", "INVALID_OPERATION"),
    control: "commandbuffer/replays/rested",
    cause:
      "for a moment after its event has completed, a command buffer is still pending and cannot be replayed",
    rule: "a command buffer is pending only until its commands have completed",
    link: openclApi("clEnqueueCommandBufferKHR"),
    workaround: "try again",
  },
];

const LAUNCHES = "api/errors/resources/clEnqueueNDRangeKernel";

const LACK_OF_LOCAL_MEMORY = {
  rule: "a launch that lacks local memory must be refused with CL_OUT_OF_RESOURCES",
  link: openclApi("clEnqueueNDRangeKernel"),
  workaround: "compare CL_KERNEL_LOCAL_MEM_SIZE with the device's limit before a launch",
};

export const INVALID_CALLS: Bug[] = [
  ...invalidCalls("pocl", {
    SUCCESS: {
      "clEnqueue{Read,Write}Image": "empty_region needless_slice",
      "clEnqueue{Map,Fill,Copy}Image": "empty_region",
      clCreateImage: "needless_pitch short_pitch",
      clCreateSampler: "unknown_addressing unknown_filter",
      clEnqueueMapBuffer: "reads_invalidated",
      clCompileProgram: "uncounted_headers",
      clSetKernelArg: "reads_write_only writes_read_only null_image null_sampler",
      clEnqueueNDRangeKernel: "overflowing_offset uncounted_wait_list null_event foreign_event",
    },
    INVALID_OPERATION: { clCreateImage: "unknown_order packed_rgba too_*" },
    INVALID_VALUE: { clCreateImage: "unknown_type" },
    SIGSEGV: {
      clEnqueueCopyImageToBuffer: "null_dst_buffer",
      clEnqueueCopyBufferRect: "null_src_buffer null_dst_buffer",
      "clCreateProgramWith{Source,Binary}": "null_list",
      "cl{Build,Compile}Program": "null_device",
      clCreateProgramWithBuiltInKernels: "null_device",
      clCompileProgram: "null_headers",
      clLinkProgram: "null_program",
      clEnqueueNDRangeKernel: "null_kernel no_wait_list",
    },
  }),
  {
    id: "pocl-local-memory-abort",
    cases: `${LAUNCHES}/twice_local_array`,
    // Only some builds keep the assertion for an argument.
    sometimes: `${LAUNCHES}/twice_local_argument`,
    symptom: crashes("SIGABRT", /<= local_mem_size' failed|doesn't fit to the local memory/),
    control: `${LAUNCHES}/local_argument`,
    cause: "a launch with far more local memory than the device has aborts",
    ...LACK_OF_LOCAL_MEMORY,
    seenOn: OLDER,
  },
  {
    id: "pocl-local-memory-overflow",
    sometimes: `${LAUNCHES}/twice_local_{argument,array}`,
    symptom: crashes("SIGSEGV"),
    control: `${LAUNCHES}/local_argument`,
    cause: "a launch with far more local memory than the device has is run, and writes beyond it",
    ...LACK_OF_LOCAL_MEMORY,
    seenOn: ["5.0", "7.1"],
  },
  ...invalidCalls("pocl-svm-fill", { SIGSEGV: { clEnqueueSVMMemFill: "null_pattern" } }, OLDER),
  ...invalidCalls("pocl-image-copy", {
    SIGSEGV: { clEnqueueCopyImage: "null_src_image null_dst_image" },
  }, ["5.0", "7.1"]),
];
