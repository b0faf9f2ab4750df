/** The errors of the calls on programs and kernels. */
import {
  bindArguments,
  CL,
  type Kernel,
  type Memory,
  type Program,
  unchecked,
} from "../../../../ffi/mod.ts";
import { skipFor } from "../../../kit/checks/expect.ts";
import { needsImages } from "../../../kit/device/requirements.ts";
import { type Call, type Calls, type Changes, host, type Objects, queryCall } from "./calls.ts";

const EMPTY = "kernel void empty(int unused) {}";
const TEXT = new TextEncoder().encode(`${EMPTY}\0`);

const GARBAGE = new TextEncoder().encode("not a binary ".repeat(20));

const SOURCE = `
  kernel void plain(global int *out, int value, local int *shared) { *out = value; }
  __attribute__((reqd_work_group_size(1, 1, 1))) kernel void single(int unused) {}
  kernel void empty(int unused) {}
#ifdef __IMAGE_SUPPORT__
  kernel void reads(read_only image2d_t image, sampler_t sampler) {}
  kernel void layers(read_only image2d_array_t image) {}
  kernel void writes(write_only image2d_t image) {}
#endif`;

const unbuilt = ({ context }: Objects, source: string = EMPTY): Program =>
  unchecked.unbuiltProgram(context, source);

/** The program is built once for all the subcases, and each gets a kernel without arguments. */
function program({ t }: Objects): Program {
  return t.context.adopt("program", t.kernel(SOURCE, "empty").kernelInfo("program"));
}

function kernel(o: Objects, name: string): Kernel {
  skipFor(o.t, /reads|writes|layers/.test(name) && needsImages(o.t.device));
  return program(o).kernel(name);
}

/** A kernel of one parameter, with its argument set. */
function ready(made: Kernel): Kernel {
  bindArguments(made, [0]);
  return made;
}

/** What `clBuildProgram`, `clCompileProgram` and `clLinkProgram` all refuse. */
const LIST_ERRORS: Record<string, Changes> = {
  null_devices: { num_devices: 1 },
  uncounted_devices: ({ t }) => ({ device_list: [t.device] }),
  needless_data: { user_data: host },
};

const unknownOption: Call["advisory"] = (label) =>
  label === "unknown_option" && "the specification does not say which options are invalid";

const building = (failure: string, options: string, more: Record<string, Changes> = {}): Call => ({
  valid: (o) => ({ program: unbuilt(o) }),
  advisory: unknownOption,
  errors: {
    INVALID_VALUE: { ...LIST_ERRORS, ...more },
    [options]: { unknown_option: { options: "-no-such-option" } },
    [failure]: { broken_source: (o) => ({ program: unbuilt(o, "not a program") }) },
    INVALID_OPERATION: {
      has_kernels({ context }): unchecked.Arguments {
        const program = context.build(EMPTY);
        program.kernel("empty");
        return { program };
      },
    },
  },
});

export const PROGRAM_CALLS: Calls = {
  clCreateProgramWithSource: {
    valid: ({ context }) => ({ context, count: 1, strings: [TEXT] }),
    errors: {
      INVALID_VALUE: {
        none: { count: 0 },
        null_list: { strings: null },
        null_string: { strings: [null] },
      },
    },
  },
  clCreateProgramWithBinary: {
    valid({ t, context, once }): unchecked.Arguments {
      const [binary] = once("built", (context) => context.build(EMPTY)).binaries();
      // Its address alone would not keep it alive.
      t.defer(() => binary);
      return {
        context,
        num_devices: 1,
        device_list: [t.device],
        lengths: [binary.length],
        binaries: [binary],
      };
    },
    errors: {
      INVALID_VALUE: {
        no_devices: { num_devices: 0 },
        null_lengths: { lengths: null },
        null_list: { binaries: null },
        empty_binary: { lengths: [0] },
        null_binary: { binaries: [null] },
      },
      INVALID_BINARY: { garbage: { lengths: [GARBAGE.length], binaries: [GARBAGE] } },
    },
  },
  clCreateProgramWithBuiltInKernels: {
    valid({ t, context }): unchecked.Arguments {
      const [kernel_names] = t.device.info("builtInKernels").split(";");
      return { context, num_devices: 1, device_list: [t.device], kernel_names };
    },
    lacksValid: (device) => !device.info("builtInKernels") && "the device has no built-in kernels",
    errors: {
      INVALID_VALUE: {
        unknown_name: { kernel_names: "absent" },
        null_names: { kernel_names: null },
      },
    },
  },
  clBuildProgram: building("BUILD_PROGRAM_FAILURE", "INVALID_BUILD_OPTIONS"),
  clCompileProgram: building("COMPILE_PROGRAM_FAILURE", "INVALID_COMPILER_OPTIONS", {
    null_headers: { num_input_headers: 1 },
    uncounted_headers: (o) => ({ input_headers: [unbuilt(o)], header_include_names: [TEXT] }),
  }),
  clLinkProgram: {
    valid: ({ context, once }) => ({
      context,
      num_input_programs: 1,
      input_programs: [once("compiled", (context) => context.compile(EMPTY))],
    }),
    advisory: unknownOption,
    errors: {
      INVALID_VALUE: {
        ...LIST_ERRORS,
        none: { num_input_programs: 0 },
        null_list: { input_programs: null },
      },
      INVALID_LINKER_OPTIONS: { unknown_option: { options: "-no-such-option" } },
      LINK_PROGRAM_FAILURE: {
        missing_function: ({ context }) => ({
          input_programs: [
            context.compile("int absent(void); kernel void k(global int *x) { *x = absent(); }"),
          ],
        }),
      },
    },
  },
  clGetProgramInfo: queryCall((o) => ({ program: program(o) }), CL.PROGRAM_NUM_KERNELS, {
    INVALID_PROGRAM_EXECUTABLE: { unbuilt: (o) => ({ program: unbuilt(o) }) },
  }),
  clGetProgramBuildInfo: queryCall(
    (o) => ({ program: program(o), device: o.t.device }),
    CL.PROGRAM_BUILD_STATUS,
  ),
  clCreateKernel: {
    valid: (o) => ({ program: program(o), kernel_name: "empty" }),
    errors: {
      INVALID_PROGRAM_EXECUTABLE: { unbuilt: (o) => ({ program: unbuilt(o) }) },
      INVALID_KERNEL_NAME: { unknown_name: { kernel_name: "absent" } },
      INVALID_VALUE: { null_name: { kernel_name: null } },
    },
  },
  clCreateKernelsInProgram: {
    valid: (o) => ({ program: program(o), num_kernels_ret: host }),
    errors: {
      INVALID_PROGRAM_EXECUTABLE: { unbuilt: (o) => ({ program: unbuilt(o) }) },
      INVALID_VALUE: { small_room: { num_kernels: 1, kernels: host } },
    },
  },
};

/** A launch of groups of some shape, which is as large as one group. */
const inOneGroup = (shape: number[]): unchecked.Arguments => ({
  work_dim: 3,
  global_work_size: shape,
  local_work_size: shape,
});

/** A group that has one work-item more in a dimension than the device allows. */
const tooLongIn = (axis: number): Changes => ({ t }) =>
  inOneGroup([1, 1, 1].with(axis, t.device.info("maxWorkItemSizes")[axis] + 1));

/** For each kind of memory, a parameter that takes it, and an object. */
const MEMORY_KINDS: Record<string, { kernel: string; make(o: Objects): Memory }> = {
  buffer: { kernel: "plain", make: (o) => o.buffer() },
  image: { kernel: "reads", make: (o) => o.image() },
  array: { kernel: "layers", make: (o) => o.image({ type: "2Darray", layers: 2 }) },
};

/** Each kind of memory as the argument for each other kind. */
const MISMATCHED_MEMORY: Record<string, Changes> = Object.fromEntries(
  Object.entries(MEMORY_KINDS).flatMap(([wanted, { kernel: name }]) =>
    Object.entries(MEMORY_KINDS).filter(([given]) => given !== wanted).map(([given, { make }]) => [
      `${given}_for_${wanted}`,
      (o: Objects) => ({ kernel: kernel(o, name), arg_value: [make(o)] }),
    ])
  ),
);

const before21 = (changes: unchecked.Arguments): Changes => ({ t }) => {
  skipFor(t, t.device.version >= 2.1 && "from OpenCL 2.1 on, a launch may be empty");
  return changes;
};

export const KERNEL_CALLS: Calls = {
  clSetKernelArg: {
    valid: (o) => ({ kernel: kernel(o, "plain"), arg_size: 8, arg_value: [o.buffer()] }),
    errors: {
      INVALID_ARG_INDEX: { unknown_index: { arg_index: 3 } },
      INVALID_ARG_SIZE: {
        short_buffer: { arg_size: 4 },
        long_value: { arg_index: 1, arg_value: host },
        short_sampler: (o) => ({
          kernel: kernel(o, "reads"),
          arg_index: 1,
          arg_size: 2,
          arg_value: [o.context.createSampler()],
        }),
      },
      INVALID_ARG_VALUE: {
        reads_write_only: (o) => ({
          kernel: kernel(o, "reads"),
          arg_value: [o.image({ access: "write_only" })],
        }),
        writes_read_only: (o) => ({
          kernel: kernel(o, "writes"),
          arg_value: [o.image({ access: "read_only" })],
        }),
      },
      "INVALID_MEM_OBJECT or INVALID_ARG_VALUE": {
        ...MISMATCHED_MEMORY,
        null_image: (o) => ({ kernel: kernel(o, "reads"), arg_value: [null] }),
      },
      "INVALID_SAMPLER or INVALID_ARG_VALUE": {
        null_sampler: (o) => ({ kernel: kernel(o, "reads"), arg_index: 1, arg_value: [null] }),
        wrong_kind_of_sampler: (o) => ({ kernel: kernel(o, "reads"), arg_index: 1 }),
      },
      "INVALID_CONTEXT or INVALID_MEM_OBJECT": {
        foreign_buffer: (o) => ({ arg_value: [o.foreign().buffer()] }),
      },
    },
    advisory: (label, version) =>
      version < 3.1 && (label in MISMATCHED_MEMORY || label === "foreign_buffer") &&
      "before OpenCL 3.1 no error is named for a valid object that does not fit the parameter",
  },
  clGetKernelInfo: queryCall((o) => ({ kernel: kernel(o, "plain") }), CL.KERNEL_NUM_ARGS),
  clGetKernelArgInfo: queryCall((o) => ({ kernel: kernel(o, "plain") }), CL.KERNEL_ARG_NAME, {
    INVALID_ARG_INDEX: { unknown_index: { arg_indx: 3 } },
  }),
  clGetKernelWorkGroupInfo: queryCall(
    (o) => ({ kernel: kernel(o, "plain"), device: o.t.device }),
    CL.KERNEL_WORK_GROUP_SIZE,
  ),
  clEnqueueNDRangeKernel: {
    valid: (o) => ({
      kernel: ready(kernel(o, "empty")),
      work_dim: 1,
      global_work_size: [1, 1, 1, 1],
    }),
    errors: {
      INVALID_CONTEXT: {
        foreign_kernel: (o) => ({
          kernel: ready(o.foreign().context.build(EMPTY).kernel("empty")),
        }),
      },
      INVALID_KERNEL_ARGS: { no_arguments: (o) => ({ kernel: kernel(o, "plain") }) },
      INVALID_WORK_DIMENSION: {
        no_dimensions: { work_dim: 0 },
        many_dimensions: ({ t }) => ({ work_dim: t.device.info("maxWorkItemDimensions") + 1 }),
      },
      INVALID_GLOBAL_WORK_SIZE: {
        null_size: before21({ global_work_size: null }),
        no_items: before21({ global_work_size: [0] }),
      },
      INVALID_GLOBAL_OFFSET: {
        overflowing_offset: { global_work_size: [2], global_work_offset: [-1] },
      },
      INVALID_WORK_GROUP_SIZE: {
        uneven_groups: { global_work_size: [3], local_work_size: [2] },
        other_than_required: (o) => ({
          kernel: ready(kernel(o, "single")),
          ...inOneGroup([2, 1, 1]),
        }),
      },
      "INVALID_WORK_GROUP_SIZE or INVALID_WORK_ITEM_SIZE": {
        large_group: ({ t }) => inOneGroup([t.device.info("maxWorkGroupSize"), 2, 1]),
        large_for_kernel: (_, { kernel }) =>
          inOneGroup([(kernel as Kernel).info("workGroupSize") + 1, 1, 1]),
        wide_group: tooLongIn(0),
        high_group: tooLongIn(1),
        deep_group: tooLongIn(2),
      },
    },
  },
};
