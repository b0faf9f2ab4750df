import { CL } from "./constants.ts";
import { checkStatus } from "./errors.ts";

/**
 * What each kind of answer becomes in JavaScript. `size` also serves `cl_ulong` and bit fields.
 * @internal
 */
export interface Decoded {
  string: string;
  words: string[];
  bool: boolean;
  int: number;
  uint: number;
  uints: number[];
  size: number;
  sizes: number[];
  timestamp: bigint;
  bytes: Uint8Array;
}

/**
 * Every query: its name in the typed layer, its constant and the kind of its answer.
 * @internal
 */
export const QUERIES = {
  platform: {
    name: ["PLATFORM_NAME", "string"],
    vendor: ["PLATFORM_VENDOR", "string"],
    version: ["PLATFORM_VERSION", "string"],
    extensions: ["PLATFORM_EXTENSIONS", "words"],
  },
  device: {
    name: ["DEVICE_NAME", "string"],
    vendor: ["DEVICE_VENDOR", "string"],
    vendorId: ["DEVICE_VENDOR_ID", "uint"],
    version: ["DEVICE_VERSION", "string"],
    driverVersion: ["DRIVER_VERSION", "string"],
    openclCVersion: ["DEVICE_OPENCL_C_VERSION", "string"],
    profile: ["DEVICE_PROFILE", "string"],
    type: ["DEVICE_TYPE", "size"],
    available: ["DEVICE_AVAILABLE", "bool"],
    compilerAvailable: ["DEVICE_COMPILER_AVAILABLE", "bool"],
    endianLittle: ["DEVICE_ENDIAN_LITTLE", "bool"],
    extensions: ["DEVICE_EXTENSIONS", "words"],
    addressBits: ["DEVICE_ADDRESS_BITS", "uint"],
    maxComputeUnits: ["DEVICE_MAX_COMPUTE_UNITS", "uint"],
    maxClockFrequency: ["DEVICE_MAX_CLOCK_FREQUENCY", "uint"],
    maxWorkGroupSize: ["DEVICE_MAX_WORK_GROUP_SIZE", "size"],
    maxWorkItemSizes: ["DEVICE_MAX_WORK_ITEM_SIZES", "sizes"],
    globalMemSize: ["DEVICE_GLOBAL_MEM_SIZE", "size"],
    globalMemCacheSize: ["DEVICE_GLOBAL_MEM_CACHE_SIZE", "size"],
    maxMemAllocSize: ["DEVICE_MAX_MEM_ALLOC_SIZE", "size"],
    localMemSize: ["DEVICE_LOCAL_MEM_SIZE", "size"],
    maxConstantBufferSize: ["DEVICE_MAX_CONSTANT_BUFFER_SIZE", "size"],
    hostUnifiedMemory: ["DEVICE_HOST_UNIFIED_MEMORY", "bool"],
    singleFpConfig: ["DEVICE_SINGLE_FP_CONFIG", "size"],
    doubleFpConfig: ["DEVICE_DOUBLE_FP_CONFIG", "size"],
    halfFpConfig: ["DEVICE_HALF_FP_CONFIG", "size"],
    profilingTimerResolution: ["DEVICE_PROFILING_TIMER_RESOLUTION", "size"],
    imageSupport: ["DEVICE_IMAGE_SUPPORT", "bool"],
    image2dMaxWidth: ["DEVICE_IMAGE2D_MAX_WIDTH", "size"],
    image2dMaxHeight: ["DEVICE_IMAGE2D_MAX_HEIGHT", "size"],
    image3dMaxWidth: ["DEVICE_IMAGE3D_MAX_WIDTH", "size"],
    image3dMaxHeight: ["DEVICE_IMAGE3D_MAX_HEIGHT", "size"],
    image3dMaxDepth: ["DEVICE_IMAGE3D_MAX_DEPTH", "size"],
    imageMaxArraySize: ["DEVICE_IMAGE_MAX_ARRAY_SIZE", "size"],
    imageMaxBufferSize: ["DEVICE_IMAGE_MAX_BUFFER_SIZE", "size"],
    maxReadImageArgs: ["DEVICE_MAX_READ_IMAGE_ARGS", "uint"],
    maxWriteImageArgs: ["DEVICE_MAX_WRITE_IMAGE_ARGS", "uint"],
    maxReadWriteImageArgs: ["DEVICE_MAX_READ_WRITE_IMAGE_ARGS", "uint"],
    uuidKhr: ["DEVICE_UUID_KHR", "bytes"],
    pciBusInfoKhr: ["DEVICE_PCI_BUS_INFO_KHR", "uints"],
    topologyAmd: ["DEVICE_TOPOLOGY_AMD", "bytes"],
    globalFreeMemoryAmd: ["DEVICE_GLOBAL_FREE_MEMORY_AMD", "sizes", 16],
  },
  memory: {
    size: ["MEM_SIZE", "size"],
    flags: ["MEM_FLAGS", "size"],
  },
  image: {
    format: ["IMAGE_FORMAT", "uints"],
    elementSize: ["IMAGE_ELEMENT_SIZE", "size"],
    rowPitch: ["IMAGE_ROW_PITCH", "size"],
    slicePitch: ["IMAGE_SLICE_PITCH", "size"],
    width: ["IMAGE_WIDTH", "size"],
    height: ["IMAGE_HEIGHT", "size"],
    depth: ["IMAGE_DEPTH", "size"],
    arraySize: ["IMAGE_ARRAY_SIZE", "size"],
  },
  program: {
    log: ["PROGRAM_BUILD_LOG", "string"],
  },
  kernel: {
    numArgs: ["KERNEL_NUM_ARGS", "uint"],
  },
  workGroup: {
    workGroupSize: ["KERNEL_WORK_GROUP_SIZE", "size"],
    preferredWorkGroupSizeMultiple: ["KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", "size"],
    localMemSize: ["KERNEL_LOCAL_MEM_SIZE", "size"],
    privateMemSize: ["KERNEL_PRIVATE_MEM_SIZE", "size"],
  },
  argument: {
    name: ["KERNEL_ARG_NAME", "string"],
    type: ["KERNEL_ARG_TYPE_NAME", "string"],
    space: ["KERNEL_ARG_ADDRESS_QUALIFIER", "uint"],
    access: ["KERNEL_ARG_ACCESS_QUALIFIER", "uint"],
  },
  event: {
    status: ["EVENT_COMMAND_EXECUTION_STATUS", "int", 4],
  },
  profile: {
    queued: ["PROFILING_COMMAND_QUEUED", "timestamp", 8],
    submit: ["PROFILING_COMMAND_SUBMIT", "timestamp", 8],
    start: ["PROFILING_COMMAND_START", "timestamp", 8],
    end: ["PROFILING_COMMAND_END", "timestamp", 8],
  },
} as const;

/**
 * A row of the table. The third column is the size to ask with, where it is not to be asked for:
 * AMD's free-memory query gives its second value only when offered 16 bytes.
 * @internal
 */
export type Query = readonly [constant: keyof typeof CL, kind: keyof Decoded, size?: number];

/**
 * The names of the queries on one kind of object.
 * @internal
 */
export type QueryName<On extends keyof typeof QUERIES> = keyof typeof QUERIES[On];

/**
 * The type of one query's answer.
 * @internal
 */
export type Answer<On extends keyof typeof QUERIES, Name extends QueryName<On>> =
  typeof QUERIES[On][Name] extends Query ? Decoded[typeof QUERIES[On][Name][1]] : never;

const text = (bytes: ArrayBuffer): string => new TextDecoder().decode(bytes).split("\0")[0].trim();

const DECODERS: { [Kind in keyof Decoded]: (bytes: ArrayBuffer) => Decoded[Kind] } = {
  string: text,
  words: (bytes) => text(bytes).match(/\S+/g) ?? [],
  bool: (bytes) => new Uint32Array(bytes)[0] !== 0,
  int: (bytes) => new Int32Array(bytes)[0],
  uint: (bytes) => new Uint32Array(bytes)[0],
  uints: (bytes) => [...new Uint32Array(bytes)],
  size: (bytes) => Number(new BigUint64Array(bytes)[0]),
  sizes: (bytes) => Array.from(new BigUint64Array(bytes), Number),
  timestamp: (bytes) => new BigUint64Array(bytes)[0],
  bytes: (bytes) => new Uint8Array(bytes),
};

/** The last four arguments, which all `clGet…Info` calls share. */
type Getter = (
  constant: number,
  size: bigint,
  value: BufferSource | null,
  actual: BufferSource | null,
) => number;

/** Asks for the answer's size, then for the answer, and decodes it. */
export function query<On extends keyof typeof QUERIES, Name extends QueryName<On>>(
  on: On,
  name: Name,
  call: string,
  get: Getter,
): Answer<On, Name> {
  if (!Object.hasOwn(QUERIES[on], name)) throw new TypeError(`no ${on} query "${String(name)}"`);
  const [constant, kind, fixed] = QUERIES[on][name] as Query;
  const label = `${call}(CL_${constant})`;
  const size = BigUint64Array.of(BigInt(fixed ?? 0));
  if (!fixed) checkStatus(label, get(CL[constant], 0n, null, size));
  const bytes = new ArrayBuffer(Number(size[0]));
  if (size[0] > 0n) checkStatus(label, get(CL[constant], size[0], bytes, null));
  return DECODERS[kind](bytes) as Answer<On, Name>;
}
