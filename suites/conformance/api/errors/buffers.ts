/** The errors of the calls on buffers and on shared memory. */
import { CL, unchecked } from "../../../../ffi/mod.ts";
import { skipFor } from "../../../kit/checks/expect.ts";
import { needsFeature, needsSharedMemory } from "../../../kit/device/requirements.ts";
import {
  type Call,
  type Calls,
  type Changes,
  host,
  type Objects,
  queryCall,
  SIZE,
} from "./calls.ts";

const ORIGIN = [0, 0, 0];

/** A buffer under a restriction of the host's access. */
const restricted =
  (hostAccess: "read_only" | "write_only" | "none", more: unchecked.Arguments = {}): Changes =>
  (o) => ({
    buffer: o.buffer({ hostAccess }),
    ...more,
  });

/** What forbids a read, or a write. */
const forbidding = (verb: "read" | "write"): Record<string, Changes> => ({
  other_host_access: restricted(verb === "read" ? "write_only" : "read_only"),
  no_host_access: restricted("none"),
});

const transfer = (verb: "read" | "write"): Call => ({
  valid: (o) => ({ buffer: o.buffer(), [`blocking_${verb}`]: 1, size: SIZE, ptr: host }),
  errors: {
    INVALID_VALUE: { beyond: { offset: 1 }, too_long: { size: SIZE + 1 }, null_ptr: { ptr: null } },
    INVALID_OPERATION: forbidding(verb),
  },
});

/** What can be wrong with the place of a box of 8 × 4 × 2 bytes. */
const placeErrors = (side: string): Record<string, Changes> => ({
  [`null_${side}_origin`]: { [`${side}_origin`]: null },
  [`short_${side}_row`]: { [`${side}_row_pitch`]: 7 },
  [`short_${side}_slice`]: { [`${side}_row_pitch`]: 8, [`${side}_slice_pitch`]: 24 },
  [`uneven_${side}_slice`]: { [`${side}_row_pitch`]: 8, [`${side}_slice_pitch`]: 33 },
});
const REGION_ERRORS = { null_region: { region: null }, empty_region: { region: [8, 0, 2] } };

const transferRect = (verb: "read" | "write"): Call => ({
  valid: (o) => ({
    buffer: o.buffer(),
    [`blocking_${verb}`]: 1,
    buffer_origin: ORIGIN,
    host_origin: ORIGIN,
    region: [8, 4, 2],
    ptr: host,
  }),
  errors: {
    INVALID_VALUE: {
      ...REGION_ERRORS,
      ...placeErrors("buffer"),
      ...placeErrors("host"),
      short_uneven_buffer_slice: { buffer_row_pitch: 8, buffer_slice_pitch: 23 },
      short_uneven_host_slice: { host_row_pitch: 8, host_slice_pitch: 23 },
      beyond: { buffer_origin: [SIZE - 63, 0, 0] },
      null_ptr: { ptr: null },
    },
    INVALID_OPERATION: forbidding(verb),
  },
  advisory: (label, version) =>
    version < 3.1 && /^(short|uneven)_(buffer|host)_slice$/.test(label) &&
    "before OpenCL 3.1 a slice pitch is invalid only if it is both too small and no multiple of the row pitch",
});

const pair = (o: Objects): unchecked.Arguments => ({
  src_buffer: o.buffer(),
  dst_buffer: o.buffer(),
});

/** The invalid patterns of every fill. */
export const PATTERN_ERRORS = {
  null_pattern: { pattern: null },
  empty_pattern: { pattern_size: 0 },
  odd_pattern: { pattern_size: 3, size: 12 },
  long_pattern: { pattern_size: 256 },
  uneven_size: { size: 6 },
};

const subBufferArguments =
  (options: Parameters<Objects["buffer"]>[0], flags: number): Changes => (o) => ({
    buffer: o.buffer(options),
    flags,
  });

export const BUFFER_CALLS: Calls = {
  clCreateBuffer: {
    valid: ({ context }) => ({ context, size: SIZE }),
    errors: {
      INVALID_VALUE: {
        two_accesses: { flags: CL.MEM_READ_ONLY | CL.MEM_WRITE_ONLY },
        two_host_accesses: { flags: CL.MEM_HOST_READ_ONLY | CL.MEM_HOST_NO_ACCESS },
        use_and_alloc: { flags: CL.MEM_USE_HOST_PTR | CL.MEM_ALLOC_HOST_PTR, host_ptr: host },
        use_and_copy: { flags: CL.MEM_USE_HOST_PTR | CL.MEM_COPY_HOST_PTR, host_ptr: host },
      },
      INVALID_BUFFER_SIZE: {
        empty: { size: 0 },
        too_large: ({ t }) => ({ size: t.device.info("maxMemAllocSize") + 1 }),
      },
      INVALID_HOST_PTR: {
        null_ptr: { flags: CL.MEM_COPY_HOST_PTR },
        needless_ptr: { host_ptr: host },
      },
    },
  },
  clCreateSubBuffer: {
    valid: (o) => ({
      buffer: o.buffer(),
      buffer_create_type: CL.BUFFER_CREATE_TYPE_REGION,
      buffer_create_info: [0, 16],
    }),
    errors: {
      INVALID_MEM_OBJECT: {
        of_a_sub_buffer: (o) => ({ buffer: o.buffer().subBuffer() }),
        of_an_image: (o) => ({ buffer: o.image() }),
      },
      INVALID_VALUE: {
        reads_write_only: subBufferArguments({ access: "write_only" }, CL.MEM_READ_ONLY),
        writes_read_only: subBufferArguments({ access: "read_only" }, CL.MEM_READ_WRITE),
        host_reads_write_only: subBufferArguments(
          { hostAccess: "write_only" },
          CL.MEM_HOST_READ_ONLY,
        ),
        host_writes_no_access: subBufferArguments({ hostAccess: "none" }, CL.MEM_HOST_WRITE_ONLY),
        host_ptr_flag: { flags: CL.MEM_ALLOC_HOST_PTR },
        unknown_type: { buffer_create_type: 0 },
        null_info: { buffer_create_info: null },
        beyond: { buffer_create_info: [0, SIZE + 1] },
      },
      "INVALID_BUFFER_SIZE or INVALID_VALUE": { empty: { buffer_create_info: [0, 0] } },
      MISALIGNED_SUB_BUFFER_OFFSET: { misaligned: { buffer_create_info: [1, 16] } },
    },
  },
  clCreatePipe: {
    valid({ t, context }): unchecked.Arguments {
      skipFor(t, needsFeature(t.device, "pipes"));
      return { context, pipe_packet_size: 4, pipe_max_packets: 1 };
    },
    errors: {
      INVALID_PIPE_SIZE: {
        too_large: ({ t }) => ({ pipe_packet_size: t.device.info("pipeMaxPacketSize") + 1 }),
      },
    },
  },
  clGetMemObjectInfo: queryCall((o) => ({ memobj: o.buffer() }), CL.MEM_SIZE),
  clEnqueueReadBuffer: transfer("read"),
  clEnqueueWriteBuffer: transfer("write"),
  clEnqueueReadBufferRect: transferRect("read"),
  clEnqueueWriteBufferRect: transferRect("write"),
  clEnqueueCopyBuffer: {
    valid: (o) => ({ ...pair(o), size: 16 }),
    errors: {
      INVALID_VALUE: {
        beyond_source: { src_offset: SIZE - 15 },
        beyond_target: { dst_offset: SIZE - 15 },
      },
      MEM_COPY_OVERLAP: {
        overlap: (_, { src_buffer }) => ({ dst_buffer: src_buffer, dst_offset: 15 }),
        overlapping_parts(o): unchecked.Arguments {
          const parent = o.buffer();
          return { src_buffer: parent.subBuffer(), dst_buffer: parent.subBuffer(), dst_offset: 8 };
        },
      },
    },
  },
  clEnqueueCopyBufferRect: {
    valid: (o) => ({ ...pair(o), src_origin: ORIGIN, dst_origin: ORIGIN, region: [8, 4, 2] }),
    errors: {
      INVALID_VALUE: {
        ...REGION_ERRORS,
        ...placeErrors("src"),
        ...placeErrors("dst"),
        beyond_source: { src_origin: [SIZE - 63, 0, 0] },
        beyond_target: { dst_origin: [SIZE - 63, 0, 0] },
      },
      MEM_COPY_OVERLAP: {
        overlap: (_, { src_buffer }) => ({ dst_buffer: src_buffer, dst_origin: [0, 0, 1] }),
      },
    },
  },
  clEnqueueFillBuffer: {
    valid: (o) => ({ buffer: o.buffer(), pattern: host, pattern_size: 4, size: 512 }),
    errors: {
      INVALID_VALUE: {
        ...PATTERN_ERRORS,
        beyond: { offset: SIZE - 508 },
        uneven_offset: { offset: 2 },
      },
    },
  },
  clEnqueueMapBuffer: {
    valid: (o) => ({ buffer: o.buffer(), blocking_map: 1, map_flags: CL.MAP_READ, size: SIZE }),
    errors: {
      INVALID_VALUE: {
        beyond: { offset: 1 },
        empty: { size: 0 },
        reads_invalidated: { map_flags: CL.MAP_READ | CL.MAP_WRITE_INVALIDATE_REGION },
      },
      INVALID_OPERATION: {
        ...forbidding("read"),
        writes_read_only: restricted("read_only", { map_flags: CL.MAP_WRITE }),
      },
    },
  },
  clEnqueueUnmapMemObject: {
    valid(o): unchecked.Arguments {
      const memobj = o.buffer();
      return { memobj, mapped_ptr: unchecked.mapWithoutUnmap(o.t.queue, memobj) };
    },
    errors: {
      INVALID_VALUE: { not_mapped: { mapped_ptr: host } },
    },
  },
  clEnqueueMigrateMemObjects: {
    valid: (o) => ({ num_mem_objects: 1, mem_objects: [o.buffer()] }),
    errors: {
      INVALID_VALUE: {
        none: { num_mem_objects: 0 },
        null_list: { mem_objects: null },
        unknown_flag: { flags: 2 ** 20 },
      },
      INVALID_CONTEXT: { foreign_object: (o) => ({ mem_objects: [o.foreign().buffer()] }) },
    },
  },
};

function shared({ t }: Objects): bigint {
  skipFor(t, needsSharedMemory(t.device));
  return t.context.createSharedMemory(SIZE).pointer;
}

export const SHARED_MEMORY_CALLS: Calls = {
  clSVMAlloc: {
    valid: ({ context }) => ({ context, flags: CL.MEM_READ_WRITE, size: 16 }),
    errors: {
      INVALID_VALUE: {
        empty: { size: 0 },
        too_large: ({ t }) => ({ size: t.device.info("maxMemAllocSize") + 1 }),
        odd_alignment: { alignment: 3 },
        two_accesses: { flags: CL.MEM_READ_ONLY | CL.MEM_WRITE_ONLY },
        coarse_atomics: { flags: CL.MEM_READ_WRITE | CL.MEM_SVM_ATOMICS },
      },
    },
  },
  clEnqueueSVMMemcpy: {
    valid: (o) => ({ blocking_copy: 1, dst_ptr: shared(o), src_ptr: shared(o), size: 16 }),
    errors: {
      INVALID_VALUE: { null_target: { dst_ptr: null }, null_source: { src_ptr: null } },
      MEM_COPY_OVERLAP: { overlap: (_, { src_ptr }) => ({ dst_ptr: (src_ptr as bigint) + 15n }) },
    },
  },
  clEnqueueSVMMemFill: {
    valid: (o) => ({ svm_ptr: shared(o), pattern: host, pattern_size: 4, size: 512 }),
    errors: {
      INVALID_VALUE: {
        ...PATTERN_ERRORS,
        null_ptr: { svm_ptr: null },
        misaligned: (_, { svm_ptr }) => ({ svm_ptr: (svm_ptr as bigint) + 2n }),
      },
    },
  },
  clEnqueueSVMMap: {
    valid: (o) => ({ blocking_map: 1, flags: CL.MAP_READ, svm_ptr: shared(o), size: 16 }),
    errors: { INVALID_VALUE: { null_ptr: { svm_ptr: null }, empty: { size: 0 } } },
  },
};
