/** Known bugs of PoCL's CPU device. Paths are those of its `lib/kernel`. */
import { UNTOUCHED } from "../kit/checks/directed_kernel.ts";
import { type FloatType, isSubnormal, TYPES } from "../kit/numbers/types.ts";
import { openclApi, openclC } from "../kit/specification.ts";
import type { Bug, Driver } from "./bug.ts";
import {
  CALLBACK_STATUS_ON_FAILURE,
  EDGE_CASES,
  LAYERS_A_ROW_APART,
  NARROW_ENQUEUE_CAPABILITIES,
  NORMALIZED_NAN,
  SIGN_AT_POLES,
  SIZE_OF_MISSING_DIMENSION,
  ULP_LIMITS,
  ZERO_OF_FRACT,
  ZERO_OF_HALF_TURNS,
} from "./common.ts";
import { invalidCalls } from "./invalid_calls.ts";
import {
  buildFails,
  channel,
  component,
  crashes,
  either,
  floatResult,
  gives,
  hangs,
  hasAllLanes,
  integerResult,
  isWrongZero,
  neverCalled,
  prints,
  returns,
  value,
} from "./symptoms.ts";

const OLDER = ["3.1", "5.0"];
const LARGE_ANGLE = 2 ** 23;
const ALPHA = 3;

/** A workaround by a variable that PoCL's cache ignores, so that it would return the miscompiled kernel. */
const withoutCache = (assignment: string): string => `set ${assignment} and POCL_KERNEL_CACHE=0`;

const COMPILER: Bug[] = [
  {
    id: "pocl-load-across-barrier",
    inSource: /barrier\s*\([^]*barrier\s*\(/,
    cases: "compiler/directed/loadAcrossBarrier",
    explains: value(({ actual }) => actual === 0),
    cause: "a value that was loaded from memory is loaded again after a later barrier",
    rule: "a private variable keeps its value",
    link: openclC("synchronization-functions"),
    workaround: withoutCache("POCL_PREGION_VALUE_REMAT=0"),
    triggers: [
      "plain-local-loads",
      "barrier+global-store",
      "loop+global-store",
      "collective+global-store",
      "sub-group+global-store",
    ],
    seenOn: ["7.1"],
  },
  {
    // The sixth member starts at 6, and each of four work-items adds its id to it. On 5.0 it depends on the machine.
    id: "pocl-shared-struct-argument",
    sometimes: "compiler/structArguments",
    explains: value(({ index, expected, actual }) =>
      index % 10 === 5 && Number(actual) > Number(expected) && Number(actual) <= 12
    ),
    cause: "the work-items of a group share one copy of a struct that is passed by value",
    rule: "each work-item has its own arguments",
    link: openclC("private-or-private"),
    workaround: "copy the struct into a variable before changing it",
    seenOn: OLDER,
  },
  {
    id: "pocl-barrier-in-branch",
    sometimes: "workgroup/barriers/branch/size=1",
    explains: crashes("SIGABRT", /dominating alternative variable/),
    triggers: ["barrier+lone-item"],
    cause: "the compiler aborts on barriers in a branch, for groups of one work-item",
    rule: "the kernel is valid",
    link: openclC("synchronization-functions"),
    seenOn: OLDER,
  },
  {
    id: "pocl-value-beside-barrier",
    cases: "compiler/directed/valueBesideBarrier",
    // A build without assertions gets as far as a SIGSEGV.
    explains: either(
      crashes("SIGABRT", /Cannot add context restore for a PHI node/),
      crashes("SIGSEGV"),
    ),
    cause:
      "the compiler crashes if one side of a branch has a barrier and the other changes a variable",
    rule: "the kernel is valid",
    link: openclC("synchronization-functions"),
    triggers: ["conditional-barriers"],
    seenOn: ["5.0"],
  },
  {
    id: "pocl-vload-half-alignment",
    inSource: /\bvload_half(8|16)/,
    sometimes: "half/roundTrip/*/width={8,16}/*/unaligned",
    explains: crashes("SIGSEGV"),
    cause: "vload_half8 and vload_half16 assume an address that is aligned to 16 bytes",
    rule: "it need only be aligned to 2",
    link: openclC("vector-data-load-and-store-functions"),
    workaround: "load four halves at a time",
  },
  {
    id: "pocl-missing-ballot",
    inSource: /sub_group_\w*(ballot|mask|broadcast_first)/,
    cases: "subgroup/ballot",
    explains: buildFails(/Cannot find symbol _Z\d+(get_)?sub_group_/),
    cause: "the device lists cl_khr_subgroup_ballot but lacks most of its functions",
    rule: "the extension has them all",
    link: openclC("sub-group-ballot-functions"),
    seenOn: ["5.0", "7.1"],
  },
  { id: "pocl-size-of-missing-dimension", ...SIZE_OF_MISSING_DIMENSION, seenOn: OLDER },
  {
    id: "pocl-guarded-return",
    cases: "compiler/directed/guardedReturn",
    explains: value(({ index, actual }) => index >= 2 && actual === index),
    cause:
      "if a branch has a return and a barrier follows, all work-items take the branch that the first one takes",
    rule: "only the work-items that meet its condition may",
    link: openclC("synchronization-functions"),
    inSource: /\breturn\b[^]*barrier\s*\(/,
    workaround: "write the kernel without a return before a barrier",
    triggers: ["barrier+return", "collective+return", "sub-group+return"],
  },
  {
    id: "pocl-jump-after-barrier",
    cases: "compiler/directed/gotoAfterBarrier",
    explains: value(({ index, actual }) => actual === [UNTOUCHED, 2][index]),
    cause: "a jump out of a loop that has a barrier is taken by all work-items or by none",
    rule: "each work-item decides for itself, once no barrier follows",
    link: openclC("synchronization-functions"),
    inSource: /barrier\s*\([^]*\bgoto\b/,
    triggers: ["barrier+jump", "collective+jump", "sub-group+jump"],
  },
  {
    id: "pocl-switch-with-barrier",
    cases: "compiler/directed/fallIntoBarrier",
    explains: crashes("SIGABRT", /dominating alternative variable/),
    cause: "the compiler aborts on a switch whose cases have barriers",
    rule: "the kernel is valid",
    link: openclC("synchronization-functions"),
    inSource: /\bswitch\b[^]*barrier\s*\(/,
    workaround: "use if and else",
    triggers: ["barrier+switch", "collective+switch", "sub-group+switch"],
    seenOn: ["7.1"],
  },
  {
    id: "pocl-volatile-across-barrier",
    cases: "compiler/directed/volatileAcrossBarrier",
    explains: value(({ index, actual }) => index % 4 === 3 && actual === index >> 2),
    cause: "after a barrier, a volatile variable has the value that it began with",
    rule: "a private variable keeps its latest value",
    link: openclC("synchronization-functions"),
    inSource: /\bvolatile\b[^]*barrier\s*\(/,
    triggers: ["barrier+volatile", "collective+volatile", "sub-group+volatile"],
    seenOn: ["7.1"],
  },
  {
    id: "pocl-empty-loops-after-barrier",
    cases: "compiler/directed/emptyLoopsAfterBarrier",
    explains: gives(UNTOUCHED, 0),
    cause:
      "a store is lost if it follows a barrier and nested loops or branches that are not entered",
    rule: "every work-item reaches the store",
    link: openclC("synchronization-functions"),
    workaround: "set POCL_WORK_GROUP_METHOD=cbs",
    triggers: ["computed-inner-loops", "conditional-barriers"],
    seenOn: ["7.1"],
  },
  {
    id: "pocl-untaken-barrier",
    cases: "compiler/directed/untakenBarrier",
    explains: gives(2, 1),
    cause:
      "in a group that is one work-item wide, a work-item runs twice if a barrier is in a branch",
    rule: "each work-item runs once",
    link: openclC("synchronization-functions"),
    triggers: ["barrier+branch+global-store", "barrier+branch+atomic"],
  },
  {
    id: "pocl-divergent-loop",
    cases: "compiler/directed/divergentLoopAmongUniform",
    explains: value(({ index, actual }) => index === 2 && actual === 5),
    cause:
      "if the first work-item does not enter a loop that lies among uniform ones, no work-item does",
    rule: "each work-item decides for itself",
    link: openclC("synchronization-functions"),
    workaround: withoutCache("POCL_FORCE_PARALLEL_OUTER_LOOP=0"),
    triggers: ["computed-inner-loops"],
    seenOn: ["7.1"],
  },
  {
    id: "pocl-loop-in-divergent-loop",
    cases: "compiler/directed/loopInDivergentLoop",
    // The first work-item decides on 3.1 and 5.0, and the last on 7.1.
    explains: value(({ index, actual }) =>
      index === 0 ? actual === 13 : index === 1 && actual === UNTOUCHED
    ),
    cause:
      "all work-items take as many turns of a do loop as one of them, if its counter bounds an inner loop",
    rule: "each work-item decides for itself",
    link: openclC("synchronization-functions"),
    triggers: ["computed-inner-loops"],
  },
  {
    id: "pocl-unoptimised-sub-groups",
    cases: "compiler/directed/unoptimisedSubGroup",
    explains: either(
      gives(0, 2),
      crashes(["SIGSEGV", "SIGABRT"]),
      returns("an enqueued command", "DEVICE_NOT_FOUND"),
    ),
    cause: "with -cl-opt-disable, a sub-group reduction gives a wrong value or damages memory",
    rule: "that option changes no result",
    link: openclC("sub-group-functions"),
    workaround: "build with optimisation",
    triggers: ["sub-group+unoptimised", "collective+unoptimised"],
    seenOn: ["5.0", "7.1"],
  },
  {
    id: "pocl-large-private-arrays",
    cases: "workgroup/limits/privateArray",
    explains: crashes("SIGSEGV"),
    cause:
      "a private array of 4 KiB that lives across a barrier overflows the stack, at the group size that the driver advertises or chooses",
    rule: "a launch must work or be refused",
    link: openclApi("CL_KERNEL_WORK_GROUP_SIZE"),
    workaround: "give a smaller group size",
    inSource: /\[\s*\d{4,}\s*\][^]*barrier\s*\(/,
  },
  {
    id: "pocl-long-kernel-name",
    cases: "compiler/sources/longKernelName",
    explains: crashes("SIGABRT", /_template_arguments_.* failed/),
    cause:
      "a kernel's name becomes a folder of the cache, and one of over 255 characters aborts the process",
    rule: "an identifier may have any length",
    link: openclC("the-opencl-c-programming-language"),
    seenOn: ["3.1"],
  },
  {
    id: "pocl-quoted-include",
    cases: "compiler/sources/{quotedInclude,includeWithSpace}",
    explains: buildFails(/'found.h' file not found/),
    cause: "the quotes around the folder of -I are taken as part of its name",
    rule: "the folder may be in double quotes",
    link: openclApi("compiler-options"),
    seenOn: ["3.1"],
  },
  {
    id: "pocl-spirv-debug-name",
    cases: "spirv/instructions/debugName",
    explains: returns(/^clCreateKernel/, "INVALID_KERNEL_NAME"),
    cause:
      "a SPIR-V kernel whose function has another debug name cannot be found by its entry point's name",
    rule: "OpName has no effect on a module",
    link: openclApi("clCreateKernel"),
    workaround: "strip the debug names",
    seenOn: ["7.1"],
  },
  {
    // Only where PoCL was built with LLVM 16 or older.
    id: "pocl-float-atomic-extremes-hang",
    sometimes: "atomics/float/*/{min,max}",
    explains: hangs,
    cause:
      "atomic_fetch_min and atomic_fetch_max of floats never return, since their loop takes the success of an exchange for the old value (svm_atomics_host.cl)",
    rule: "the device claims them under cl_ext_float_atomics",
    link: openclC("atomic-integer-and-floating-point-types"),
    workaround: "write the loop with atomic_compare_exchange_strong",
    seenOn: ["5.0"],
  },
  {
    id: "pocl-partial-sub-group",
    cases: "subgroup/requiredSize/{broadcast,reduce_add}/*/size=70",
    explains: value(({ index }) => index % 70 >= 64),
    cause:
      "under a required size of sub-group, a last sub-group that is smaller is treated as a full one",
    rule: "its functions cover only its own work-items",
    link: openclC("sub-group-functions"),
    workaround: "make the group a multiple of the size",
    seenOn: ["5.0", "7.1"],
  },
];

const MATH: Bug[] = [
  {
    // All lanes go through the reduction for large angles (libclc/sincos_helpers_fp32.cl).
    id: "pocl-sin-small-lanes",
    cases: "math/{sin,cos,tan}/float/width={2,3,4,8,16}",
    sometimes: "math/{sin,cos,tan,sincos,half_sin,half_cos,half_tan}/{float,relaxed}",
    explains: floatResult(({ inputs: [x], vector, expected, actual }) =>
      Math.abs(x) < LARGE_ANGLE && vector().some((lane) => !(Math.abs(lane) < LARGE_ANGLE)) &&
      Math.abs(Math.atan(actual) - Math.atan(expected)) < 2 ** -5
    ),
    cause:
      "sin, cos and tan of a float vector are wrong in its small lanes if another lane is 2^23 or more",
    rule: "each lane has its own error limit",
    link: ULP_LIMITS,
    workaround: "call the scalar functions, or reduce large angles first",
  },
  {
    id: "pocl-pow-special-base",
    sometimes: "math/{pow,pown,powr,rootn}/double",
    explains: floatResult(({ width, vector }) =>
      width >= 8 && vector().some((x) => isSubnormal(TYPES.double, x) || !Number.isFinite(x))
    ),
    cause:
      "pow, pown, powr and rootn of double8 and double16 are wrong, in other lanes too, if a base is subnormal, infinite or a NaN",
    rule: "the limit is 16 ulp",
    link: ULP_LIMITS,
    seenOn: OLDER,
  },
  {
    id: "pocl-fmod-hangs",
    sometimes: "math/{fmod,remainder,remquo}/double/{width=8,width=16,sweep}",
    explains: hangs,
    cause: "fmod, remainder and remquo of double8 and double16 never return for some inputs",
    rule: "they have a result for every input",
    link: openclC("math-functions"),
    workaround: "use vectors of at most four doubles",
    seenOn: OLDER,
  },
  {
    id: "pocl-frexp-of-zero",
    sometimes: "math/frexp/double",
    explains: floatResult(({ inputs: [x], width, output, actual }) =>
      width >= 8 && x === 0 && output === 1 && Number(actual) < -1000
    ),
    cause: "frexp of double8 and double16 gives a zero a large negative exponent",
    rule: "C99 prescribes 0",
    link: EDGE_CASES,
    seenOn: OLDER,
  },
  { id: "pocl-zero-of-half-turns", ...ZERO_OF_HALF_TURNS },
  { id: "pocl-zero-of-fract", ...ZERO_OF_FRACT },
  { id: "pocl-lgamma-sign-at-poles", ...SIGN_AT_POLES },
  {
    id: "pocl-atanpi-zero",
    cases: "math/atanpi/double",
    explains: floatResult(isWrongZero),
    cause: "atanpi(-0) is +0 for doubles (libclc/atanpi_fp64.cl)",
    rule: "OpenCL C prescribes -0",
    link: EDGE_CASES,
  },
  {
    id: "pocl-sinh-nan",
    cases: "math/{sinh,cosh}/double",
    explains: floatResult(({ inputs: [x], actual }) =>
      Math.floor(Math.abs(x)) === 710 && Number.isNaN(actual)
    ),
    cause: "sinh and cosh of doubles give a NaN just before they overflow",
    rule: "the limit is 4 ulp",
    link: ULP_LIMITS,
  },
  {
    id: "pocl-exp-double",
    cases: "math/exp/double",
    explains: floatResult(({ inputs: [x], actual, error }) =>
      error < 3.1 || (x > 709.78 && actual === Infinity)
    ),
    cause: "exp of doubles overflows too early, and is elsewhere off by a little over 3 ulp",
    rule: "the limit is 3 ulp",
    link: ULP_LIMITS,
  },
  {
    id: "pocl-log1p",
    cases: "math/log1p/float/sweep",
    explains: floatResult(({ error }) => error < 2.1),
    cause: "log1p is off by a little over 2 ulp",
    rule: "the limit is 2 ulp",
    link: ULP_LIMITS,
  },
  {
    id: "pocl-tanh-of-infinity",
    cases: "math/tanh/float",
    explains: floatResult(({ inputs: [x], error }) => Math.abs(x) === Infinity && error === 1),
    cause: "tanh(±∞) is one ulp short of ±1 (libclc/tanh_fp32.cl)",
    rule: "C99 prescribes ±1",
    link: EDGE_CASES,
  },
  {
    id: "pocl-tgamma-underflow",
    cases: "math/tgamma/{float,double}",
    explains: floatResult(({ inputs: [x], type, expected, actual }) =>
      x < (type === TYPES.float ? -34 : -169) &&
      Math.abs(actual - expected) < (type as FloatType).minNormal
    ),
    cause: "tgamma of large negative numbers loses precision by an intermediate underflow",
    rule: "the limit is 16 ulp, and the device claims subnormals",
    link: ULP_LIMITS,
  },
  {
    id: "pocl-ldexp-rounds-twice",
    sometimes: "math/ldexp/{float,double}",
    explains: floatResult(({ type, expected, error }) =>
      error < 1 && Math.abs(expected) <= (type as FloatType).minNormal
    ),
    cause: "ldexp scales in steps, and so rounds a subnormal result twice",
    rule: "it must be correctly rounded",
    link: ULP_LIMITS,
  },
  {
    // The quiet bit is the lowest that is checked.
    id: "pocl-signalling-nan",
    cases: "math/nan/{float,double}",
    explains: integerResult(({ expected, actual }) => actual === (expected & expected - 1n)),
    cause: "nan does not set the quiet bit (nan.cl)",
    rule: "it must return a quiet NaN",
    link: openclC("math-functions"),
  },
  {
    id: "pocl-relaxed-division",
    sometimes: "math/{divide,reciprocal}/relaxed",
    explains: floatResult(({ error }) => error < 4),
    cause: "relaxed division takes one Newton step from an estimate, and is off by up to 4 ulp",
    rule: "the limit is 2.5 ulp",
    link: openclC("table-float-ulp-relaxed"),
  },
  { id: "pocl-normalize-nan", ...NORMALIZED_NAN },
];

const IMAGES: Bug[] = [
  { id: "pocl-array-slice-pitch", ...LAYERS_A_ROW_APART },
  {
    id: "pocl-missing-integer-alpha",
    cases: "pixels/{read,sample}/*/{R,RG}/{SIGNED,UNSIGNED}_INT*",
    sometimes: "pixels/write/*/{R,RG}/{SIGNED,UNSIGNED}_INT*/*/read_write",
    explains: component(({ component, actual }) => component === ALPHA && actual === 0),
    cause: "read_imagei and read_imageui give an alpha of 0 for a format without one",
    rule: "OpenCL C prescribes 1",
    link: openclC("built-in-image-read-functions"),
  },
  {
    id: "pocl-border-alpha",
    sometimes: "pixels/sample/*/{R,RG}/*/*/clamp",
    explains: component(({ component, point, isRightAt }) =>
      component === ALPHA && isRightAt!(point!, [0, 0, 0, 0])
    ),
    cause: "the border colour's alpha is 0 for every format",
    rule: "it is 1 for a format without alpha",
    link: openclC("determining-the-border-color-or-value"),
  },
  {
    id: "pocl-lone-half-channel",
    cases: "pixels/read/*/{A,R}/HALF_FLOAT",
    sometimes: "pixels/{write,sample}/*/{A,R}/HALF_FLOAT",
    explains: either(
      component(({ isStored }) => isStored),
      channel(({ given }) => given !== undefined),
    ),
    cause:
      "an image with one channel of halves is read and written as if it held normalised integers",
    rule: "its channel holds a half",
    link: openclC("conversion-rules-for-half-precision-floating-point-channel-data-type"),
    workaround: "use four channels, or floats",
    seenOn: OLDER,
  },
  {
    id: "pocl-normalised-layer",
    cases: "pixels/sample/{1,2}Darray/*/*/*/*/normalized",
    explains: component(({ point, extent, isRightAt }) =>
      isRightAt!(point!.with(-1, Math.floor(point!.at(-1)! * extent!.at(-1)! + 0.5)))
    ),
    cause: "a sampler with normalised coordinates scales an image array's layer too",
    rule: "the layer is never normalised",
    link: openclC("selecting-an-image-from-an-image-array"),
    workaround: "use unnormalised coordinates",
    seenOn: ["3.1"],
  },
  {
    id: "pocl-layer-ties",
    cases: "pixels/sample/{1,2}Darray/*/*/*/*/*/*/ties",
    explains: component(({ point, isRightAt }) =>
      isRightAt!(point!.with(-1, Math.ceil(point!.at(-1)!)))
    ),
    cause: "a coordinate halfway between two layers of an image array is rounded up",
    rule: "it is rounded to even",
    link: openclC("selecting-an-image-from-an-image-array"),
    seenOn: ["3.1"],
  },
  {
    id: "pocl-buffer-image-order",
    cases: "images/1Dbuffer/{read_only,write_only}",
    explains: crashes("SIGABRT", /undefined symbol.*get_image_channel_order/),
    cause: "a kernel that calls get_image_channel_order on an image1d_buffer_t aborts",
    rule: "OpenCL C declares it for every image type",
    link: openclC("built-in-image-query-functions"),
    seenOn: OLDER,
  },
  {
    id: "pocl-buffer-image-width",
    cases: "images/1Dbuffer/read_write",
    explains: crashes("SIGABRT", /undefined symbol.*get_image_width/),
    cause: "a kernel that calls get_image_width on a read_write image1d_buffer_t aborts",
    rule: "OpenCL C declares it for every access",
    link: openclC("built-in-image-query-functions"),
    seenOn: OLDER,
  },
  {
    id: "pocl-buffer-image-copy",
    cases: [
      "pixels/copy/1Dbuffer/*/*/{within,to_1D*,to_2D*,to_3D}",
      "pixels/copy/*/*/*/to_1Dbuffer",
    ],
    explains: returns("clEnqueueCopyImage", "INVALID_MEM_OBJECT"),
    cause: "clEnqueueCopyImage refuses a 1D buffer image",
    rule: "it takes every image type",
    link: openclApi("clEnqueueCopyImage"),
    seenOn: OLDER,
  },
  {
    id: "pocl-buffer-image-crash",
    cases: ["pixels/copy/1Dbuffer/*/*/to_buffer", "pixels/fill/1Dbuffer"],
    explains: crashes("SIGSEGV"),
    cause: "filling a 1D buffer image, or copying it to a buffer, crashes",
    rule: "both calls take every image type",
    link: openclApi("clEnqueueFillImage"),
    workaround: "fill or copy its buffer instead",
    seenOn: OLDER,
  },
];

const HOST: Bug[] = [
  {
    id: "pocl-rect-copy-of-sub-buffer",
    cases: ["buffers/{copyRect,interleaved}/*/part", "commandbuffer/commands/copyRect/part"],
    explains: crashes("SIGSEGV"),
    cause: "clEnqueueCopyBufferRect crashes on a sub-buffer",
    rule: "it takes any buffer",
    link: openclApi("clEnqueueCopyBufferRect"),
    workaround: "copy within the parent buffer, with the origin added",
    seenOn: OLDER,
  },
  {
    id: "pocl-all-devices-feature",
    cases: "api/consistency/features/atomic_scope_all_devices",
    explains: gives(false, true),
    cause:
      "the device claims atomics across devices, but does not list __opencl_c_atomic_scope_all_devices",
    rule: "the query and the feature must agree",
    link: openclApi("CL_DEVICE_OPENCL_C_FEATURES"),
    seenOn: ["3.1"],
  },
  { id: "pocl-narrow-enqueue-capabilities", ...NARROW_ENQUEUE_CAPABILITIES },
  {
    id: "pocl-kernel-attributes",
    cases: "api/queries/kernel/attributes",
    explains: value(({ expected, actual }) => actual === `__attribute__((${expected}))`),
    cause: "CL_KERNEL_ATTRIBUTES includes the __attribute__((…)) around the attributes",
    rule: "it is only what stands inside",
    link: openclApi("CL_KERNEL_ATTRIBUTES"),
  },
  {
    id: "pocl-no-local-memory-size",
    cases: "api/kernelQueries/localMemory",
    sometimes: "api/queries/kernel",
    explains: value(({ expected, actual }) =>
      /^at least/.test(`${expected}`) && Number(actual) === 0
    ),
    cause: "CL_KERNEL_LOCAL_MEM_SIZE is 0 for every kernel",
    rule: "it must include the local variables and arguments",
    link: openclApi("CL_KERNEL_LOCAL_MEM_SIZE"),
    seenOn: ["5.0"],
  },
  {
    id: "pocl-no-sub-groups-for-kernel",
    cases: "api/kernelQueries/subGroups/mostSubGroups",
    explains: value(({ actual }) => Number(actual) === 0),
    cause: "CL_KERNEL_MAX_NUM_SUB_GROUPS is 0 for every kernel",
    rule: "it is the most sub-groups that a group may have",
    link: openclApi("CL_KERNEL_MAX_NUM_SUB_GROUPS"),
    seenOn: ["5.0"],
  },
  {
    id: "pocl-sub-device-context",
    cases: "api/queries/subDevices/context",
    explains: value(({ expected, actual }) =>
      Array.isArray(actual) ? actual.length === 1 : actual === 1 && Number(expected) > 1
    ),
    cause: "a context that was made of sub-devices lists their parent device",
    rule: "it must list the devices that it was made with",
    link: openclApi("CL_CONTEXT_DEVICES"),
  },
  {
    id: "pocl-no-callback-on-failure",
    cases: "callbacks/failure/{userEvent,command}",
    explains: neverCalled,
    cause: "the callback of an event that fails is never called",
    rule: "it must be called, with the error",
    link: openclApi("clSetEventCallback"),
    seenOn: OLDER,
  },
  {
    id: "pocl-callback-status-on-failure",
    ...CALLBACK_STATUS_ON_FAILURE,
    cases: "callbacks/failure/failedAlready",
    sometimes: "callbacks/failure",
  },
  {
    id: "pocl-runs-after-failed-event",
    cases: "events/failure/failed_already",
    explains: gives(true, false),
    cause: "a command runs although an event of its wait list had already failed",
    rule: "it must wait until all of them are CL_COMPLETE",
    link: openclApi("execution-model"),
    seenOn: ["7.1"],
  },
  {
    id: "pocl-recorded-arguments",
    cases: "commandbuffer/arguments",
    explains: value(({ index, actual }) => actual === [0, 0, 12][index]),
    cause: "a recorded launch takes the arguments that its kernel has when it is replayed",
    rule: "later changes to the kernel have no effect",
    link: openclApi("clCommandNDRangeKernelKHR"),
    workaround: "use a kernel object of its own for each recorded launch",
    seenOn: ["3.1"],
  },
  {
    id: "pocl-replay-still-pending",
    sometimes: "commandbuffer",
    explains: returns("clEnqueueCommandBufferKHR", "INVALID_OPERATION"),
    cause:
      "for a moment after its event has completed, a command buffer is still pending and cannot be replayed",
    rule: "it is pending only until its commands have completed",
    link: openclApi("clEnqueueCommandBufferKHR"),
    workaround: "try again",
  },
];

const PRINTF: Bug[] = [
  {
    id: "pocl-printf-space-flag",
    cases: "printf/integers/signs",
    explains: prints("+5| 5| +5|-5"),
    cause: "printf obeys the space flag beside the plus flag",
    rule: "it must then be ignored",
    link: openclC("printf-format-string"),
  },
  {
    id: "pocl-printf-string-width",
    cases: "printf/strings/precision",
    explains: prints("ab| ||"),
    cause: "printf mistakes the width of a string for its precision",
    rule: "each has its own meaning",
    link: openclC("printf-format-string"),
  },
  {
    id: "pocl-printf-double",
    cases: "printf/floats/double",
    explains: prints("0.333333343267 inf"),
    cause: "printf narrows a double to a float",
    rule: "it must print the double",
    link: openclC("printf-format-string"),
    seenOn: OLDER,
  },
  {
    // Vectors of 128 bytes with AVX-512, and those of 64 too with AVX2.
    id: "pocl-printf-wide-vectors",
    cases: "printf/vectors/{long,ulong,double}/width=16",
    sometimes: [
      "printf/vectors/{long,ulong,double}/width=8",
      "printf/vectors/{int,uint,float}/width=16",
    ],
    explains: hasAllLanes,
    cause: "printf prints garbage for a vector that is wider than the CPU's registers (printf.c)",
    rule: "it takes every vector",
    link: openclC("printf-format-string"),
    seenOn: OLDER,
  },
];

const INVALID_CALLS: Bug[] = [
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
    INVALID_OPERATION: { clCreateImage: "unknown_order packed_rgba too_wide" },
    INVALID_VALUE: { clCreateImage: "unknown_type" },
    SIGSEGV: {
      clEnqueueCopyImageToBuffer: "null_dst_buffer",
      clEnqueueCopyBufferRect: "null_src_buffer null_dst_buffer",
      "clCreateProgramWith{Source,Binary}": "null_list",
      clCompileProgram: "null_headers",
      clLinkProgram: "null_program",
      clEnqueueNDRangeKernel: "null_kernel no_wait_list",
    },
  }),
  ...invalidCalls("pocl-svm-fill", { SIGSEGV: { clEnqueueSVMMemFill: "null_pattern" } }, OLDER),
  ...invalidCalls("pocl-image-copy", {
    SIGSEGV: { clEnqueueCopyImage: "null_src_image null_dst_image" },
  }, ["5.0", "7.1"]),
];

export const POCL: Driver = {
  name: "PoCL",
  platform: "Portable Computing Language",
  seenOn: ["3.1", "5.0", "7.1"],
  deviceType: "cpu",
  bugs: [...COMPILER, ...MATH, ...IMAGES, ...HOST, ...PRINTF, ...INVALID_CALLS],
};
