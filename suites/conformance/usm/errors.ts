/** The errors that the two extensions name. */
import {
  CL,
  type Device,
  hasExtensionVersion,
  type unchecked,
  USM_ALLOCATORS,
  type UsmKind,
} from "../../../ffi/mod.ts";
import type { BuiltInSubcase, Fixture } from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { PATTERN_ERRORS } from "../api/errors/buffers.ts";
import {
  type Call,
  type Calls,
  errorSubcases,
  host,
  type Objects,
  queryCall,
  SIZE,
} from "../api/errors/calls.ts";
import { freshKernel } from "./kernels.ts";

const NULL_CONTEXT = { INVALID_CONTEXT: { null_context: { context: null } } };
const ON_DEVICE = CL.MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL;
const ON_HOST = CL.MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;

/** A list of properties that gives the flags once for each value. */
const withFlags = (...values: number[]): unchecked.Arguments => ({
  properties: [...values.flatMap((flags) => [CL.MEM_ALLOC_FLAGS_INTEL, flags]), 0],
});

/** Device allocations are the kind that every device with the extension has. */
const allocation = ({ context }: Objects): bigint =>
  context.createSharedMemory(SIZE, { usm: "device" }).pointer;

function allocator(usm: UsmKind): Call {
  const errorsOfKind: Record<UsmKind, Call["errors"]> = {
    host: {},
    device: { INVALID_DEVICE: { null_device: { device: null } } },
    shared: { SUCCESS: { no_device: { device: null } } },
  };
  return {
    valid: ({ context, t }) => ({ context, size: SIZE, ...usm !== "host" && { device: t.device } }),
    errors: {
      ...NULL_CONTEXT,
      ...errorsOfKind[usm],
      INVALID_VALUE: { odd_alignment: { alignment: 24 }, large_alignment: { alignment: 256 } },
      INVALID_BUFFER_SIZE: {
        empty: { size: 0 },
        too_large: ({ t }) => ({ size: t.device.info("maxMemAllocSize") + 1 }),
      },
      INVALID_PROPERTY: {
        unknown_property: { properties: [0x0fff, 0, 0] },
        unknown_flag: withFlags(1 << 30),
        repeated_property: withFlags(0, 0),
        both_placements: withFlags(ON_DEVICE | ON_HOST),
        ...usm !== "shared" &&
          { device_placement: withFlags(ON_DEVICE), host_placement: withFlags(ON_HOST) },
      },
    },
  };
}

/** The valid call frees a null pointer, which does nothing. */
const free = (more?: Call["errors"][string]): Call => ({
  valid: ({ context }) => ({ context }),
  errors: { ...NULL_CONTEXT, INVALID_VALUE: { not_allocated: { ptr: host }, ...more } },
});

const ARGUMENT_ERRORS = {
  INVALID_KERNEL: { null_kernel: { kernel: null } },
  INVALID_ARG_INDEX: { unknown_index: { arg_index: 4 } },
};

const COMMON_CALLS: Calls = {
  clMemBlockingFreeINTEL: free(),
  clGetMemAllocInfoINTEL: queryCall(
    (o) => ({ context: o.context, ptr: allocation(o) }),
    CL.MEM_ALLOC_SIZE_INTEL,
    NULL_CONTEXT,
  ),
  clSetKernelArgMemPointerINTEL: {
    valid: (o) => ({ kernel: freshKernel(o.t, "spin"), arg_value: allocation(o) }),
    errors: {
      ...ARGUMENT_ERRORS,
      SUCCESS: {
        no_pointer: { arg_value: null },
        any_pointer({ t }): unchecked.Arguments {
          const isValid = hasExtensionVersion(t.device, "cl_intel_unified_shared_memory", 1, 1);
          skipFor(t, !isValid && "it needs version 1.1 of the extension");
          return { arg_value: host };
        },
      },
    },
  },
  clEnqueueMemFillINTEL: {
    valid: (o) => ({ dst_ptr: allocation(o), pattern: host, pattern_size: 4, size: 512 }),
    errors: {
      INVALID_VALUE: {
        ...PATTERN_ERRORS,
        null_target: { dst_ptr: null },
        misaligned: (_, { dst_ptr }) => ({ dst_ptr: (dst_ptr as bigint) + 2n }),
      },
    },
  },
  clEnqueueMemcpyINTEL: {
    valid: (o) => ({ blocking: 1, dst_ptr: allocation(o), src_ptr: allocation(o), size: 16 }),
    errors: {
      INVALID_VALUE: { null_target: { dst_ptr: null }, null_source: { src_ptr: null } },
      MEM_COPY_OVERLAP: { overlap: (_, { src_ptr }) => ({ dst_ptr: (src_ptr as bigint) + 15n }) },
    },
  },
  // A driver that accepts the interior pointer damages its heap, so this comes late.
  clMemFreeINTEL: free({ interior: (o) => ({ ptr: allocation(o) + 128n }) }),
};

const SHARED_CALLS: Calls = {
  clEnqueueMigrateMemINTEL: {
    valid: ({ context }) => ({
      ptr: context.createSharedMemory(SIZE, { usm: "shared" }).pointer,
      size: SIZE,
      flags: CL.MIGRATE_MEM_OBJECT_HOST,
    }),
    errors: { INVALID_VALUE: { unknown_flag: { flags: 1 << 30 } } },
  },
};

/** The calls of `cl_intel_unified_shared_memory`, for the kinds that a device has. */
const usmCalls = ({ usm }: Device): Calls => ({
  ...Object.fromEntries(usm.map((kind) => [USM_ALLOCATORS[kind], allocator(kind)])),
  ...COMMON_CALLS,
  ...usm.includes("shared") && SHARED_CALLS,
});

/** Freeing an interior pointer may crash a driver, which costs a new worker. So that is left to `--wide`. */
export const usmErrorSubcases = (t: Fixture): BuiltInSubcase[] =>
  errorSubcases(t, usmCalls(t.device)).map((each) =>
    each.key.endsWith("/interior") ? { ...each, isUndrawn: true } : each
  );

/** The calls of `cl_ext_buffer_device_address`. */
export const ADDRESS_CALLS: Calls = {
  clGetMemObjectInfo: queryCall(
    (o) => ({ memobj: o.buffer({ addressable: true }) }),
    CL.MEM_DEVICE_ADDRESS_EXT,
    {
      INVALID_OPERATION: {
        plain_buffer: (o) => ({ memobj: o.buffer() }),
        property_false: (o) => ({
          memobj: o.buffer({ properties: [[CL.MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL.FALSE]] }),
        }),
      },
    },
  ),
  clSetKernelArgDevicePointerEXT: {
    valid: (o) => ({
      kernel: freshKernel(o.t, "spin"),
      arg_value: o.buffer({ addressable: true }).devicePointer().pointer,
    }),
    errors: {
      ...ARGUMENT_ERRORS,
      SUCCESS: {
        any_pointer(o): unchecked.Arguments {
          const isValid = o.t.device.info("extensionsWithVersion").every(({ name, version }) =>
            name !== "cl_ext_buffer_device_address" || version !== "1.0.0"
          );
          skipFor(o.t, !isValid && "it needs version 1.0.1 of the extension");
          return { arg_value: 4096 };
        },
      },
    },
  },
};
