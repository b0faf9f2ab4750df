/** Known bugs of NVIDIA's driver. */
import { isInBox } from "../conformance/pixels/picture.ts";
import { UNTOUCHED } from "../kit/checks/directed_kernel.ts";
import type { FloatType } from "../kit/numbers/types.ts";
import { openclApi, openclC } from "../kit/specification.ts";
import type { Bug, Driver } from "./bug.ts";
import {
  CALLBACK_STATUS_ON_FAILURE,
  EDGE_CASES,
  NARROW_ENQUEUE_CAPABILITIES,
  POSITIVE_ZERO_OF_SIGN,
  ULP_LIMITS,
  ZERO_OF_FRACT,
  ZERO_OF_HALF_TURNS,
} from "./common.ts";
import { hasNaN, WRAPS_NEAR_THE_ENDS } from "./conditions.ts";
import { invalidCalls } from "./invalid_calls.ts";
import {
  buildFails,
  channel,
  crashes,
  floatResult,
  gives,
  hangs,
  is,
  isWithin,
  isWrongZero,
  prints,
  returns,
  value,
} from "./symptoms.ts";

const COMPILER: Bug[] = [
  {
    id: "nvidia-negated-maximum",
    inSource: /\bmax\s*\([^;]*[(,?:<>]\s*-\s*[a-z_(]/i,
    cases: "compiler/directed/negatedMaximum",
    symptom: value({
      when: ({ expected }) => expected === 19,
      gives: ({ actual }) => [-19, 5].includes(Number(actual)),
    }),
    control: "integer/max/int",
    cause: "the optimiser loses a negation in a maximum of three integers",
    rule: "optimising must not change a result",
    link: openclC("integer-functions"),
    workaround: "build with -cl-opt-disable",
    triggers: ["integer-negation"],
  },
  {
    id: "nvidia-choice-of-swizzle",
    cases: "compiler/directed/choiceOfSwizzle",
    symptom: gives(7, 2),
    control: "compiler/directed/choiceOfChar",
    cause:
      "after a vector ?: tests for equality, the optimiser assumes that one lane's equality holds for the other lanes of a swizzle",
    rule: "a vector ?: chooses each lane independently",
    link: openclC("operators-ternary-selection"),
    workaround: "build with -cl-opt-disable",
    triggers: ["swizzles"],
  },
  {
    id: "nvidia-kernel-without-parameters",
    cases: "compiler/directed/noParameters",
    symptom: buildFails(/ptxas/),
    control: "compiler/argumentInfo",
    cause: "with -cl-kernel-arg-info, a kernel without parameters does not assemble",
    rule: "a kernel may have no parameters",
    link: openclC("kernel-or-kernel"),
    workaround: "give it an unused parameter",
  },
  {
    id: "nvidia-printf-vector-flags",
    cases: "printf/vectors/flags",
    symptom: prints(/^0xfa,0x1 +\+0\.0, +\+1\.0/),
    control: "printf/vectors/float",
    cause: "printf loses its place among the arguments after a vector that has flags",
    rule: "printf's flags apply to each lane of a vector",
    link: openclC("printf-format-string"),
  },
  {
    id: "nvidia-printf-result",
    cases: "printf/result",
    symptom: gives(1, 0),
    control: "printf/manyItems",
    cause: "printf returns the number of its arguments",
    rule: "printf must return 0 on success",
    link: openclC("printf"),
  },
  {
    id: "nvidia-struct-in-array",
    cases: "compiler/directed/laneOfStructInArray",
    symptom: value({ when: ({ index }) => index % 20 >= 4 && index % 2 === 0 }),
    control: "compiler/directed/computedIndex",
    cause:
      "in an array of structs of vectors, reading one member's lane at a computed index leaves the other member unset",
    rule: "reading one member of a struct must not change another",
    link: openclC("vector-components"),
    inSource: /\bstruct\b[^}]*[a-z]2\b/,
    triggers: ["array+struct+vector"],
  },
  {
    id: "nvidia-sum-of-high-halves",
    cases: "compiler/directed/sumOfHighHalves",
    symptom: value({ gives: ({ expected, actual }) => actual === Number(expected) + 1 }),
    control: "integer/mul_hi/int",
    cause: "a loop that adds up mul_hi of an int2 can give one too much",
    rule: "optimising must not change a result",
    link: openclC("integer-functions"),
    workaround: "build with -cl-opt-disable",
    inSource: /\bmul_hi\b/,
    triggers: ["operation mulHi"],
  },
  {
    id: "nvidia-difference-of-high-half",
    cases: "compiler/directed/differenceOfHighHalf",
    symptom: gives(0, 37),
    control: "integer/sub_sat/uint",
    cause: "sub_sat(mul_hi(a, b), c) of uints is 0 where c is 0",
    rule: "optimising must not change a result",
    link: openclC("integer-functions"),
    workaround: "build with -cl-opt-disable",
    inSource: /\bsub_sat\s*\(\s*mul_hi\b/,
    triggers: ["operation mulHi"],
  },
  {
    id: "nvidia-low-bits-of-saturating-sum",
    cases: "compiler/directed/{branchOn,indexOf}SaturatingSum",
    symptom: [
      gives(7, UNTOUCHED),
      value({ when: ({ expected }) => expected === 9, gives: ({ actual }) => Number(actual) < 4 }),
    ],
    control: "compiler/hashes",
    cause: "a test of the low bits of a + b < a ? ~0u : a + b can give the wrong answer",
    rule: "optimising must not change a result",
    link: openclC("operators-ternary-selection"),
    workaround: "build with -cl-opt-disable",
    triggers: ["operation saturating"],
  },
  {
    id: "nvidia-saturating-sum-of-bytes",
    cases: "compiler/directed/saturatingSumOfBytes",
    symptom: crashes("SIGSEGV"),
    control: "compiler/directed/callWithThreeLanes",
    cause: "the compiler crashes on saturating sums of a uchar3 that has a constant lane",
    rule: "a valid kernel must compile",
    link: openclC("operators-ternary-selection"),
    workaround: "build with -cl-opt-disable",
    triggers: ["operation saturating"],
  },
];

const BUILT_INS: Bug[] = [
  { id: "nvidia-zero-of-fract", ...ZERO_OF_FRACT },
  {
    id: "nvidia-zero-of-tanpi",
    ...ZERO_OF_HALF_TURNS,
    cases: "math/tanpi/{float,double}",
    symptom: floatResult({
      when: ({ inputs: [x], expected }) => Number.isInteger(x) && Object.is(expected, -0),
      gives: isWrongZero,
    }),
    cause: "tanpi gives +0 for every integer",
  },
  { id: "nvidia-sign-of-zero", ...POSITIVE_ZERO_OF_SIGN },
  {
    id: "nvidia-lgamma-sign",
    cases: "math/lgamma_r",
    symptom: floatResult({
      when: ({ output }) => output === 1,
      gives: ({ width, expected, actual }) =>
        Number(actual) === (Number(expected) === 1 ? 0 : width === 1 ? 1 : -1),
    }),
    cause:
      "lgamma_r stores a sign bit: 0 where the gamma function is positive, and a true value where it is negative",
    rule: "lgamma_r must store 1 or -1, and 0 at a pole",
    link: openclC("math-functions"),
  },
  {
    id: "nvidia-rootn-overflow",
    sometimes: "math/rootn/float",
    symptom: floatResult({
      when: ({ inputs: [, n], expected }) =>
        Math.abs(Number(n)) === 1 && Math.abs(expected) > 2 ** 127,
      gives: ({ expected, actual }) => actual === expected * Infinity,
    }),
    cause: "rootn(x, ±1) overflows where the result is one of the largest floats",
    rule: "the error limit of rootn is 16 ulp",
    link: ULP_LIMITS,
  },
  {
    id: "nvidia-relaxed-log",
    sometimes: "math/log/relaxed",
    symptom: floatResult({
      when: ({ inputs: [x] }) => x > 0.25 && x < 0.5,
      gives: isWithin(3.5),
    }),
    cause: "the relaxed log is off by up to 3.4 ulp just below 0.5",
    rule: "the error limit of the relaxed log is 3 ulp outside [0.5, 2]",
    link: openclC("table-float-ulp-relaxed"),
  },
  {
    id: "nvidia-mad-sat",
    cases: "integer/mad_sat/long",
    symptom: WRAPS_NEAR_THE_ENDS,
    cause: "mad_sat of longs lets the sum wrap around",
    rule: "mad_sat must saturate a sum that is beyond the type's range",
    link: openclC("integer-functions"),
    workaround: "use mul_hi and add_sat",
  },
  {
    id: "nvidia-length-nan",
    sometimes: "geometric/{length,distance}/float",
    symptom: floatResult({
      when: ({ width, inputs, expected }) => {
        // For length there is no second vector.
        const lanes = inputs.slice(0, width).map((x, n) => x - (inputs[width + n] ?? 0));
        return width >= 3 && lanes.every((x) => !x) && Number.isNaN(expected);
      },
      gives: is(0),
    }),
    cause: "length and distance are 0 for a float3 or float4 that has only NaNs and zeros",
    rule: "the length of a vector that has a NaN is a NaN",
    link: openclC("geometric-functions"),
  },
  {
    id: "nvidia-normalize-subnormals",
    sometimes: "geometric/normalize",
    symptom: floatResult({
      when: ({ inputs, type }) =>
        inputs.some(Boolean) && inputs.every((x) => Math.abs(x) < (type as FloatType).minNormal),
      gives: ({ expected, actual }) => Math.abs(actual - expected) < 0.5,
    }),
    cause: "normalize loses precision for vectors of subnormals",
    rule: "normalize must not lose precision by underflow",
    link: EDGE_CASES,
  },
  {
    id: "nvidia-normalize-infinity",
    sometimes: "geometric/normalize",
    symptom: floatResult({
      when: ({ inputs }) => inputs.some((x) => Math.abs(x) === Infinity),
      gives: ({ actual }) => Number.isNaN(actual),
    }),
    cause: "normalize gives NaNs for a vector that holds an infinity",
    rule: "normalize must treat infinite lanes as ±1 and the others as zeros",
    link: EDGE_CASES,
  },
  {
    id: "nvidia-normalize-nan-beside-zeros",
    sometimes: "geometric/normalize",
    symptom: floatResult({
      when: ({ inputs }) => inputs.some(Number.isNaN) && inputs.every((x) => !x),
      gives: is(0),
    }),
    cause: "normalize gives zeros for a vector that has a NaN beside zeros",
    rule: "normalize must give a NaN in every lane if any lane is a NaN",
    link: EDGE_CASES,
  },
  {
    id: "nvidia-normalize-nan",
    cases: "geometric/normalize/{float,double}/width=1",
    sometimes: "geometric/normalize/*/sweep/width=1",
    symptom: floatResult({
      when: hasNaN,
      gives: ({ actual }) => Math.abs(actual) === 1,
    }),
    cause: "normalize of a scalar NaN is 1",
    rule: "normalize of a NaN must be a NaN",
    link: EDGE_CASES,
  },
];

const HOST: Bug[] = [
  {
    id: "nvidia-migration",
    sometimes: ["buffers/migrate/*/part", "buffers/sequences/migrating=*"],
    symptom: [returns("clEnqueueMigrateMemObjects", "INVALID_VALUE"), crashes("SIGSEGV")],
    control: "buffers/migrate/*/whole",
    cause: "migrating a sub-buffer is refused, and a command after a migration can crash",
    rule: "any memory object can migrate",
    link: openclApi("clEnqueueMigrateMemObjects"),
    workaround: "migrate the parent buffer",
  },
  {
    id: "nvidia-stale-shared-argument",
    sometimes: "svm/rebinding",
    symptom: returns("clEnqueueNDRangeKernel", "INVALID_KERNEL_ARGS"),
    control: "svm/kernel",
    cause:
      "a launch is refused if an argument that is now a buffer was earlier set to shared memory that has since been freed",
    rule: "setting an argument replaces its earlier value",
    link: openclApi("clSetKernelArg"),
    workaround: "create the kernel again",
  },
  {
    id: "nvidia-array-buffer-copy",
    cases: "pixels/copy/1Darray/*/*/{to,from}_buffer",
    symptom: returns(/^clEnqueueCopy(ImageToBuffer|BufferToImage)$/, "INVALID_VALUE"),
    control: "pixels/copy/2Darray/*/*/{to,from}_buffer",
    cause: "a copy between a buffer and several layers of a 1D image array is refused",
    rule: "a copy is valid if its region lies within both the buffer and the image",
    link: openclApi("clEnqueueCopyImageToBuffer"),
    workaround: "copy one layer at a time",
  },
  {
    id: "nvidia-copy-within-array",
    cases: "pixels/copy/2Darray/*/*/between_layers",
    sometimes: "pixels/copy/2Darray/*/*/within",
    symptom: channel({
      when: ({ place, boxes: [box] }) => isInBox(box, place) && box.from![2] !== box.origin[2],
      gives: ({ place: [x, y, layer], boxes: [{ origin, from }], beforeAt, actual }) =>
        actual === beforeAt!([x - origin[0] + from![0], y - origin[1] + from![1], layer]),
    }),
    control: "pixels/copy/2Darray/*/*/same_layers",
    cause: "a copy within one 2D image array reads the target's layers in place of the source's",
    rule: "a copy must read from the layer that the source's origin names",
    link: openclApi("clEnqueueCopyImage"),
    workaround: "copy by way of a second image",
  },
  {
    id: "nvidia-late-list-of-pointers",
    cases: "callbacks/sharedMemory/reusedList",
    symptom: value({ gives: is(0n) }),
    control: "callbacks/sharedMemory/keptList",
    cause: "clEnqueueSVMFree reads the host's list of pointers only when the command runs",
    rule: "the list of pointers may be reused as soon as clEnqueueSVMFree has returned",
    link: openclApi("clEnqueueSVMFree"),
    workaround: "keep the list unchanged until the command has completed",
  },
  {
    id: "nvidia-wait-for-failed-event",
    cases: "events/failure/user_event",
    symptom: gives("CL_SUCCESS", "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST"),
    control: "events/failure/command",
    cause: "clWaitForEvents succeeds for a user event that has failed",
    rule: "a wait for a failed event must return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
    link: openclApi("clWaitForEvents"),
  },
  {
    id: "nvidia-write-image-count",
    cases: "api/minimums/maxWriteImageArgs",
    symptom: value({ gives: is(32) }),
    control: "api/minimums/maxReadImageArgs",
    cause: "CL_DEVICE_MAX_WRITE_IMAGE_ARGS is 32",
    rule: "a device with images must allow at least 64 write-only image arguments",
    link: openclApi("CL_DEVICE_MAX_WRITE_IMAGE_ARGS"),
  },
  { id: "nvidia-narrow-enqueue-capabilities", ...NARROW_ENQUEUE_CAPABILITIES },
  { id: "nvidia-callback-status-on-failure", ...CALLBACK_STATUS_ON_FAILURE },
  {
    id: "nvidia-fill-of-2gib",
    cases: "large/sizes/2Gi/buffer/fill/pattern=1/exactly",
    // Only that one has been tried. PyOpenCL's users have reported the hang for 2 GiB and more.
    sometimes: "large/sizes/*/buffer/fill/pattern=1",
    symptom: hangs,
    control: "large/offsets/2Gi/buffer/fill/pattern=1",
    cause: "clEnqueueFillBuffer of exactly 2 GiB with a pattern of one byte never ends",
    rule: "a fill may have any size that lies within its buffer",
    link: openclApi("clEnqueueFillBuffer"),
    workaround: "fill in pieces of less than 2 GiB",
  },
  ...invalidCalls("nvidia", {
    SUCCESS: {
      clEnqueueMapImage: "null_row_pitch null_slice_pitch uncounted_wait_list",
      "clEnqueue{FillImage,CopyImage*,CopyBufferToImage,*BufferRect}": "empty_region",
      clCreateImage: "needless_pitch too_wide",
      clCreateBuffer: "use_and_copy too_large",
      clCreateSubBuffer: "of_a_sub_buffer beyond misaligned",
      clEnqueueCopyBuffer: "overlapping_parts",
      clEnqueueCopyBufferRect: "uneven_src_slice uneven_dst_slice overlap",
      clEnqueueFillBuffer: "uneven_size uneven_offset",
      clEnqueueMapBuffer: "empty reads_invalidated uncounted_wait_list",
      clCreateContext: "repeated_property needless_data",
      clSetUserEventStatus: "running twice",
      clWaitForEvents: "two_contexts",
      clCompileProgram: "has_kernels",
      clSetKernelArg: "reads_write_only writes_read_only",
      clEnqueueNDRangeKernel: "foreign_kernel",
      clCreateProgramWithBinary: "garbage",
    },
    INVALID_EVENT: {
      "clEnqueue{Read,Write,Copy,Fill,Unmap,Migrate,Marker,Barrier,NDRange,SVM}*": "null_event",
    },
    INVALID_VALUE: {
      "clEnqueueMap{Image,Buffer}": "no_wait_list",
      clCreateContext: "unknown_property",
      clGetKernelArgInfo: "unknown_index",
    },
    INVALID_IMAGE_SIZE: { clCreateImage: "short_pitch" },
    INVALID_KERNEL_ARGS: { clEnqueueNDRangeKernel: "deep_group" },
    LINK_PROGRAM_FAILURE: {
      clLinkProgram: "null_devices uncounted_devices needless_data none null_program",
    },
    OUT_OF_RESOURCES: {
      clEnqueueNDRangeKernel: "overflowing_offset",
      clEnqueueSVMMap: "foreign_event",
    },
    SIGSEGV: {
      "clEnqueue*Image*": "null_*origin null_region null_*image",
      "clEnqueueMap{Image,Buffer}": "null_event",
      clEnqueueFillBuffer: "null_pattern",
      clLinkProgram: "null_list",
      clCreateContext: "null_platform",
    },
    SIGFPE: { "clEnqueue{Read,Write,Map}Image": "empty_region" },
  }),
];

export const NVIDIA: Driver = {
  name: "NVIDIA",
  platform: "NVIDIA CUDA",
  tried: ["580"],
  deviceType: "gpu",
  bugs: [...COMPILER, ...BUILT_INS, ...HOST],
};
