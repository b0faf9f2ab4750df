/** Stand-ins: real drivers that answer as other people's GPUs do, and refuse what those would refuse. */
import { join } from "node:path";
import { CL, QUERIES } from "../../ffi/mod.ts";
import { builtOnce, DRIVERS } from "../helpers/drivers.ts";
import { type Profile, PROFILES } from "./devices.ts";

export type StandInName = keyof typeof PROFILES;

export const STAND_INS = Object.keys(PROFILES) as StandInName[];

const words = (text: string): string[] => text.match(/\S+/g) ?? [];
const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, n) => first + n);

const REQUIRED_EXTENSIONS = `byte_addressable_store global_int32_base_atomics
  global_int32_extended_atomics local_int32_base_atomics local_int32_extended_atomics`;

const extensionsOf = (profile: Profile): string[] =>
  words(`${REQUIRED_EXTENSIONS} ${profile.extensions}`).map((name) =>
    /^cl(es)?_/.test(name) ? name : `cl_khr_${name}`
  );

/** Whether the device has a feature, an extension or a version, each named as in `devices.ts`. */
const has = (profile: Profile, what: string): boolean =>
  /^\d\.\d$/.test(what)
    ? profile.version >= what
    : words(`${profile.features} ${profile.extensions}`).includes(what);

const languagesOf = ({ version }: Profile): string =>
  `1.0 1.1 1.2 ${{ "1.2": "", "2.0": "2.0", "2.1": "2.0", "3.0": "3.0" }[version]}`;

/** The queries that are unknown without a version or an extension. */
const QUERIES_OF: Record<string, number[]> = {
  "2.0": [
    ...range(CL.DEVICE_MAX_READ_WRITE_IMAGE_ARGS, CL.DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT),
    CL.MEM_USES_SVM_POINTER,
    CL.PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
    CL.PROFILING_COMMAND_COMPLETE,
  ],
  "2.1": [
    ...range(CL.DEVICE_IL_VERSION, CL.DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS),
    CL.PLATFORM_HOST_TIMER_RESOLUTION,
    CL.PROGRAM_IL,
    CL.QUEUE_DEVICE_DEFAULT,
  ],
  "3.0": [
    ...range(CL.DEVICE_NUMERIC_VERSION, CL.DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT),
    ...range(CL.DEVICE_OPENCL_C_FEATURES, CL.DEVICE_LATEST_CONFORMANCE_VERSION_PASSED),
    CL.PLATFORM_NUMERIC_VERSION,
    CL.PLATFORM_EXTENSIONS_WITH_VERSION,
    CL.MEM_PROPERTIES,
    CL.QUEUE_PROPERTIES_ARRAY,
    CL.SAMPLER_PROPERTIES,
  ],
  fp16: [CL.DEVICE_HALF_FP_CONFIG],
  device_uuid: [CL.DEVICE_UUID_KHR],
  pci_bus_info: [CL.DEVICE_PCI_BUS_INFO_KHR],
  integer_dot_product: [CL.DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR],
  command_buffer: [CL.DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR],
  spirv_queries: range(CL.DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS, CL.DEVICE_SPIRV_CAPABILITIES),
  cl_intel_required_subgroup_size: [CL.DEVICE_SUB_GROUP_SIZES_INTEL],
  cl_intel_unified_shared_memory: range(
    CL.DEVICE_HOST_MEM_CAPABILITIES_INTEL,
    CL.DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
  ),
};

/** The queries that give 0 without a feature. */
const ZERO_WITHOUT: Record<string, string> = {
  fp64: "doubleFpConfig preferredVectorWidthDouble nativeVectorWidthDouble",
  fp16: "preferredVectorWidthHalf nativeVectorWidthHalf",
  images: "imageSupport",
  image2d_from_buffer: "imagePitchAlignment imageBaseAddressAlignment",
  read_write_images: "maxReadWriteImageArgs",
  subgroups: "maxNumSubGroups subGroupIndependentForwardProgress",
  non_uniform: "nonUniformWorkGroupSupport",
  generic_address_space: "genericAddressSpaceSupport",
  work_group_collective_functions: "workGroupCollectiveFunctionsSupport",
  program_scope_global_variables: "maxGlobalVariableSize globalVariablePreferredTotalSize",
  pipes: "pipeSupport maxPipeArgs pipeMaxActiveReservations pipeMaxPacketSize",
  device_enqueue: `deviceEnqueueCapabilities queueOnDeviceProperties queueOnDevicePreferredSize
    queueOnDeviceMaxSize maxOnDeviceQueues maxOnDeviceEvents`,
};

const ATOMIC_BITS = {
  atomic_order_acq_rel: CL.DEVICE_ATOMIC_ORDER_ACQ_REL,
  atomic_order_seq_cst: CL.DEVICE_ATOMIC_ORDER_SEQ_CST,
  atomic_scope_device: CL.DEVICE_ATOMIC_SCOPE_DEVICE,
  atomic_scope_all_devices: CL.DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
};

/** The built-in names of OpenCL C that need a feature, an extension or a version. */
const NAMES_OF: Record<string, string> = {
  "2.0": `work_group_barrier atomic_(init|work_item_fence|.*_explicit|u?int|float|flag.*) ctz
    get_(enqueued_local_size|(global|local)_linear_id)`,
  fp64: "(convert_|as_)?double[0-9]*(_rt[eznp])? atomic_double",
  images: "image[123]d.*_t (read|write)_image(f|i|ui|h)",
  depth_images: "image2d_(array_)?depth_t",
  subgroups: "(get_(max_|num_|enqueued_num_)?)?sub_group.*",
  work_group_collective_functions: "work_group_(all|any|broadcast|reduce_.*|scan_.*)",
  generic_address_space: "to_(global|local|private) get_fence",
  atomic_order_seq_cst: `memory_order_seq_cst
    atomic_(load|store|exchange|compare_exchange_(strong|weak)|fetch_[a-z]+)`,
  atomic_scope_device: "memory_scope_device",
  atomic_scope_all_devices: "memory_scope_all_(svm_)?devices",
  int64_base_atomics: "atomic_u?long",
  integer_dot_product: "dot_(acc_sat|4x8packed).*",
  extended_bit_ops: "bitfield_(insert|extract_.*) bit_reverse",
  subgroup_ballot: "sub_group_(.*ballot.*|broadcast_first) get_sub_group_.._mask",
  subgroup_non_uniform_vote: "sub_group_(elect|non_uniform_(all|any).*)",
  subgroup_non_uniform_arithmetic: "sub_group_non_uniform_(reduce|scan)_.*",
  subgroup_shuffle: "sub_group_shuffle(_xor)?",
  subgroup_shuffle_relative: "sub_group_shuffle_(up|down)",
  subgroup_clustered_reduce: "sub_group_clustered_reduce_.*",
  subgroup_rotate: "sub_group_(clustered_)?rotate",
  cl_intel_subgroups: "intel_sub_group_.*",
};

/** The macros of OpenCL C that need one. */
const MACROS_OF: Record<string, string> = {
  ...Object.fromEntries(
    [...Object.keys({ ...ZERO_WITHOUT, ...NAMES_OF }), "int64_extended_atomics", "3d_image_writes"]
      .map((name) => [name, `(cl_khr_|__opencl_c_)?${name}`]),
  ),
  fp64: "cl_khr_fp64 __opencl_c_fp64 DBL_.*",
  images: "__IMAGE_SUPPORT__ __opencl_c_images",
  atomic_order_acq_rel: "__opencl_c_atomic_order_acq_rel",
};

/** The entries of a table for all that the device lacks. */
const lacking = <T>(profile: Profile, table: Record<string, T>): T[] =>
  Object.entries(table).filter(([what]) => !has(profile, what)).map(([, entry]) => entry);

/** The rules of `layer.c`. The first rule for a query holds. */
function answers(profile: Profile): string[] {
  const { version, limits, spirv, isEmbedded } = profile;
  const extensions = extensionsOf(profile).join(" ");
  const features = words(profile.features).map((name) => `__opencl_c_${name}`);
  const [major, minor] = version.split(".").map(Number);
  const atomics = lacking(profile, ATOMIC_BITS).reduce((bits, bit) => bits & ~bit, 0xff);
  const ofDevice = {
    name: `text stand-in for ${profile.name}`,
    type: `set ${CL.DEVICE_TYPE_GPU}`,
    version: `text OpenCL ${version} stand-in`,
    numericVersion: `set ${major << 22 | minor << 12}`,
    profile: `text ${isEmbedded ? "EMBEDDED" : "FULL"}_PROFILE`,
    openclCVersion: `text OpenCL C ${major === 2 ? "2.0" : "1.2"} stand-in`,
    openclCAllVersions: `versions ${languagesOf(profile)}`,
    openclCFeatures: `names ${features.join(" ")}`,
    extensions: `words ${extensions}`,
    extensionsWithVersion: `names ${extensions}`,
    ilVersion: `words ${words(spirv).map((each) => `SPIR-V_${each}`).join(" ")}`,
    ilsWithVersion: `versions ${spirv}`,
    builtInKernels: "text",
    builtInKernelsWithVersion: "names",
    partitionMaxSubDevices: "set 0",
    partitionProperties: "set 0",
    executionCapabilities: `set ${CL.EXEC_KERNEL}`,
    hostUnifiedMemory: `set ${Number(profile.isUnified ?? false)}`,
    memBaseAddrAlign: `atLeast ${8 * profile.alignment}`,
    svmCapabilities: `mask ${profile.svm}`,
    singleFpConfig: `mask ${0xff & ~(profile.floatLacks ?? 0)}`,
    queueOnHostProperties: `mask ${CL.QUEUE_PROFILING_ENABLE | Number(profile.hasOutOfOrder)}`,
    atomicMemoryCapabilities: `mask ${atomics}`,
    atomicFenceCapabilities: `mask ${atomics | CL.DEVICE_ATOMIC_ORDER_ACQ_REL}`,
  };
  const rule = (name: string, action: string): string =>
    `${CL[QUERIES.device[name as keyof typeof QUERIES.device][0]]} ${action}`;
  return [
    ...lacking(profile, QUERIES_OF).flat().map((query) => `${query} refuse`),
    ...lacking(profile, ZERO_WITHOUT).flatMap(words).map((name) => rule(name, "set 0")),
    ...Object.entries(ofDevice).map(([name, action]) => rule(name, action)),
    ...Object.entries(limits).map(([name, most]) =>
      rule(name, `atMost ${[most].flat().join(" ")}`)
    ),
    `${CL.PLATFORM_VERSION} ${ofDevice.version}`,
    `${CL.PLATFORM_NUMERIC_VERSION} ${ofDevice.numericVersion}`,
    `${CL.KERNEL_WORK_GROUP_SIZE} atMost ${limits.maxWorkGroupSize}`,
  ];
}

const anyOf = (patterns: string[]): string => `^(${patterns.flatMap(words).join("|")})$`;

/**
 * An environment in which the only device is a stand-in. It needs the drivers of `ALL_DRIVERS`. Faults can
 * be planted on top of it: `clbench(args, { env: standIn("geforce"), faults })`.
 */
export function standIn(name: StandInName): Record<string, string> {
  const profile: Profile = PROFILES[name];
  return {
    ...DRIVERS[profile.beneath],
    OPENCL_LAYERS: builtOnce(join(import.meta.dirname!, "layer.c")),
    NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname!, "known_bugs.cjs"))}`,
    CLBENCH_STAND_IN_ANSWERS: answers(profile).join("\n"),
    CLBENCH_STAND_IN_LANGUAGES: languagesOf(profile),
    CLBENCH_STAND_IN_UNDECLARED: anyOf(lacking(profile, NAMES_OF)),
    CLBENCH_STAND_IN_UNDEFINED: anyOf(lacking(profile, MACROS_OF)),
  };
}
