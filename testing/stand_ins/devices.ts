/**
 * The devices that tests have stand-ins for. The figures are from `clinfo` output that their owners have
 * published. Extensions that no driver beneath has are left out, and so are limits above those of that driver.
 */
import { GiB, KiB, MiB } from "../../base/format.ts";
import { CL } from "../../ffi/mod.ts";

/** What a device says of itself. All are GPUs without sub-devices, native kernels or built-in kernels. */
export interface Profile {
  /** The device and the version of its driver. */
  name: string;
  /** The real driver that does the work. */
  beneath: "pocl7" | "intel";
  version: "1.2" | "2.0" | "2.1" | "3.0";
  isEmbedded?: boolean;
  /** Whether it shares the host's memory. */
  isUnified?: boolean;
  /** Beside the five that every device has. `cl_khr_` is left out. */
  extensions: string;
  /** The optional features of OpenCL C 3.0 without `__opencl_c_`, and `non_uniform` for such work-groups. */
  features: string;
  /** The versions of SPIR-V. */
  spirv: string;
  /** Upper limits, by the names of the typed layer. */
  limits: Record<string, number | number[]>;
  /** The alignment of sub-buffers, in bytes. */
  alignment: number;
  svm: number;
  hasOutOfOrder: boolean;
  /** Bits of `CL_DEVICE_SINGLE_FP_CONFIG` that it lacks. */
  floatLacks?: number;
}

const COARSE = CL.DEVICE_SVM_COARSE_GRAIN_BUFFER;
const FINE = CL.DEVICE_SVM_FINE_GRAIN_BUFFER;
const ROUNDED_DIVISION = CL.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
const DIRECTED_ROUNDING = CL.FP_ROUND_TO_ZERO | CL.FP_ROUND_TO_INF;

const LONG_ATOMICS = "int64_base_atomics int64_extended_atomics";

/** What OpenCL C 2.0 requires, and 3.0 has made optional. */
const FEATURES_OF_20 = `int64 non_uniform atomic_order_acq_rel atomic_order_seq_cst
  atomic_scope_device atomic_scope_all_devices generic_address_space
  program_scope_global_variables work_group_collective_functions`;

const IGPU: Profile = {
  name: "Intel Graphics 0x46d1, NEO 23.17.26241.33",
  beneath: "intel",
  version: "3.0",
  isUnified: true,
  extensions: `fp16 ${LONG_ATOMICS} 3d_image_writes depth_images image2d_from_buffer il_program spir
    icd device_uuid integer_dot_product suggested_local_work_size subgroup_extended_types
    subgroup_non_uniform_vote subgroup_ballot subgroup_non_uniform_arithmetic subgroup_shuffle
    subgroup_shuffle_relative subgroup_clustered_reduce cl_ext_float_atomics cl_intel_subgroups
    cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_subgroups_long cl_intel_spirv_subgroups
    cl_intel_required_subgroup_size cl_intel_subgroup_local_block_io cl_intel_device_attribute_query
    cl_intel_unified_shared_memory`,
  features: `${FEATURES_OF_20} images 3d_image_writes read_write_images subgroups
    integer_dot_product_input_4x8bit integer_dot_product_input_4x8bit_packed`,
  spirv: "1.2",
  limits: {
    maxWorkGroupSize: 512,
    maxWorkItemSizes: [512, 512, 512],
    maxNumSubGroups: 64,
    globalMemSize: 3327766528,
    maxMemAllocSize: GiB,
    localMemSize: 64 * KiB,
    maxConstantArgs: 8,
    maxParameterSize: 2048,
    maxSamplers: 16,
    imageMaxBufferSize: 2 ** 26,
    maxReadImageArgs: 128,
    maxWriteImageArgs: 128,
    maxReadWriteImageArgs: 128,
  },
  alignment: 128,
  svm: COARSE,
  hasOutOfOrder: true,
  floatLacks: ROUNDED_DIVISION,
};

export const PROFILES = {
  geforce: {
    name: "GeForce RTX 3090, 550.67",
    beneath: "pocl7",
    version: "3.0",
    extensions: `fp64 ${LONG_ATOMICS} 3d_image_writes`,
    features: "int64 fp64 images 3d_image_writes",
    spirv: "",
    limits: {
      maxWorkGroupSize: 1024,
      maxWorkItemSizes: [1024, 1024, 64],
      globalMemSize: 25422266368,
      maxMemAllocSize: 6355566592,
      localMemSize: 48 * KiB,
      maxConstantBufferSize: 64 * KiB,
      imageMaxBufferSize: 2 ** 28,
      maxWriteImageArgs: 32,
      printfBufferSize: MiB,
    },
    alignment: 512,
    svm: COARSE,
    hasOutOfOrder: true,
  },
  // Under WSL, where it has no images.
  radeon: {
    name: "Radeon RX 7900 XTX, ROCm 3649.0",
    beneath: "intel",
    version: "2.0",
    extensions:
      `fp64 fp16 ${LONG_ATOMICS} 3d_image_writes depth_images image2d_from_buffer subgroups`,
    features: `${FEATURES_OF_20} fp64 subgroups pipes device_enqueue`,
    spirv: "",
    limits: {
      maxWorkGroupSize: 256,
      maxWorkItemSizes: [1024, 1024, 1024],
      localMemSize: 64 * KiB,
      maxConstantArgs: 8,
      maxParameterSize: 1024,
    },
    alignment: 256,
    svm: COARSE | FINE,
    hasOutOfOrder: false,
  },
  // The published output is in pieces. The iGPU, which has the same driver, fills the gaps.
  arc: {
    ...IGPU,
    name: "Arc A750, NEO 31.0.101.4826",
    isUnified: false,
    limits: {
      ...IGPU.limits,
      maxWorkGroupSize: 1024,
      maxWorkItemSizes: [1024, 1024, 1024],
      maxNumSubGroups: 128,
      globalMemSize: 8096681984,
      maxMemAllocSize: 4048340992,
    },
    floatLacks: 0,
  },
  igpu: IGPU,
  apple: {
    name: "Apple M1 Max, 1.2 1.0",
    beneath: "pocl7",
    version: "1.2",
    isUnified: true,
    extensions: "3d_image_writes depth_images image2d_from_buffer",
    features: "int64 images 3d_image_writes",
    spirv: "",
    limits: {
      maxWorkGroupSize: 256,
      maxWorkItemSizes: [256, 256, 256],
      maxMemAllocSize: 9 * GiB,
      localMemSize: 32 * KiB,
      image2dMaxWidth: 16384,
      image2dMaxHeight: 16384,
      imageMaxBufferSize: 2 ** 28,
      maxWriteImageArgs: 8,
      printfBufferSize: MiB,
    },
    alignment: 4096,
    svm: 0,
    hasOutOfOrder: false,
    floatLacks: CL.FP_DENORM,
  },
  mali: {
    name: "Mali-G610, g6p0",
    beneath: "intel",
    version: "2.1",
    isUnified: true,
    extensions:
      `fp16 ${LONG_ATOMICS} 3d_image_writes depth_images image2d_from_buffer il_program icd
      device_uuid subgroups subgroup_extended_types subgroup_non_uniform_vote subgroup_ballot`,
    features:
      `${FEATURES_OF_20} images 3d_image_writes read_write_images subgroups pipes device_enqueue`,
    spirv: "1.0",
    limits: {
      maxWorkGroupSize: 1024,
      maxWorkItemSizes: [1024, 1024, 1024],
      maxNumSubGroups: 64,
      localMemSize: 32 * KiB,
      maxConstantArgs: 128,
      maxParameterSize: 1024,
      maxSamplers: 16,
      imageMaxBufferSize: 65536,
      maxReadImageArgs: 128,
      maxWriteImageArgs: 64,
      maxReadWriteImageArgs: 64,
    },
    alignment: 128,
    svm: COARSE,
    hasOutOfOrder: true,
    floatLacks: ROUNDED_DIVISION,
  },
  rusticl: {
    name: "Radeon RX 6700 XT, rusticl 25.2.7",
    beneath: "pocl7",
    version: "3.0",
    isEmbedded: true,
    extensions: `3d_image_writes il_program spirv_queries subgroup_shuffle cles_khr_int64
      cl_ext_buffer_device_address`,
    features: "int64 images 3d_image_writes read_write_images subgroups",
    spirv: "1.0 1.1 1.2 1.3 1.4 1.5 1.6",
    limits: {
      maxWorkGroupSize: 1024,
      maxWorkItemSizes: [1024, 1024, 1024],
      maxNumSubGroups: 32,
      globalMemSize: 12 * GiB,
      maxMemAllocSize: 2 * GiB - 1,
      localMemSize: 64 * KiB,
      image2dMaxWidth: 16384,
      image2dMaxHeight: 16384,
      imageMaxBufferSize: 2 ** 27 - 1,
      maxReadImageArgs: 32,
      maxWriteImageArgs: 16,
      maxReadWriteImageArgs: 16,
      printfBufferSize: MiB,
    },
    alignment: 512,
    svm: COARSE,
    hasOutOfOrder: true,
    floatLacks: CL.FP_DENORM | CL.FP_FMA | DIRECTED_ROUNDING | ROUNDED_DIVISION,
  },
  // It also has 32-bit addresses and no `long`, which no driver beneath can imitate.
  clvk: {
    name: "HD Graphics 4600, clvk on Vulkan 1.2.289",
    beneath: "pocl7",
    version: "3.0",
    isUnified: true,
    extensions: "3d_image_writes il_program",
    features: "int64 images 3d_image_writes atomic_order_acq_rel atomic_scope_device non_uniform",
    spirv: "1.0",
    limits: {
      maxWorkGroupSize: 1024,
      maxWorkItemSizes: [1024, 1024, 1024],
      globalMemSize: 1.5 * GiB,
      maxMemAllocSize: 1.5 * GiB,
      localMemSize: 64 * KiB,
      maxConstantBufferSize: 64 * KiB,
      image2dMaxWidth: 8192,
      image2dMaxHeight: 8192,
      imageMaxBufferSize: 2 ** 27,
      maxWriteImageArgs: 64,
      printfBufferSize: MiB,
    },
    alignment: 128,
    svm: 0,
    hasOutOfOrder: false,
    floatLacks: CL.FP_DENORM | DIRECTED_ROUNDING | ROUNDED_DIVISION,
  },
} satisfies Record<string, Profile>;
