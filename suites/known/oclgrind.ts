/** Known bugs of Oclgrind. Its built-ins are in `src/core/WorkItemBuiltins.cpp`, and call the C library. */
import { type FloatType, fromBits, isSubnormal, toBits, TYPES } from "../kit/numbers/types.ts";
import { openclApi, openclC } from "../kit/specification.ts";
import type { Bug, Driver } from "./bug.ts";
import { ADDRESS_OF_LITERAL, CONSTANT_NAN, EXTERN_INLINE } from "./clang.ts";
import {
  CLAMPED_NAN,
  EDGE_CASES,
  FRACT_OF_INFINITY,
  LAYERS_A_ROW_APART,
  SIGN_AT_POLES,
  SIZE_OF_MISSING_DIMENSION,
  ULP_LIMITS,
  ZERO_OF_FRACT,
} from "./common.ts";
import { isPowerOfTwo, madSatGives, WRAPS_NEAR_THE_ENDS } from "./conditions.ts";
import { invalidCalls } from "./invalid_calls.ts";
import {
  buildFails,
  channel,
  component,
  crashes,
  floatResult,
  gives,
  hangs,
  integerResult,
  is,
  isWithin,
  isWrongZero,
  leaksHeap,
  neverCalled,
  observation,
  observes,
  prints,
  returns,
  type Symptom,
  value,
  wrongBytes,
} from "./symptoms.ts";

/** Any wrong value at all. */
const GARBAGE: Symptom = value({});

const COMPILER: Bug[] = [
  {
    id: "oclgrind-missing-intrinsics",
    sometimes: [
      "workgroup/barriers/nested_loops",
      "compiler/hashes",
      "compiler/directed/equalArguments",
      "language/operators/rotation/default",
      "language/functions/qualifiedParameters/default",
      "language/statements/{closedForms,gotoAsLoop}/default",
    ],
    symptom: returns(/^clCreateKernel/, "INVALID_KERNEL_NAME"),
    control: ["workgroup/barriers/loop", "compiler/directed/longSwitch"],
    cause: "Oclgrind cannot run some intrinsics and integer widths that its own optimiser makes",
    rule: "a valid kernel must run",
    link: openclC("the-opencl-c-programming-language"),
    workaround: "build with -cl-opt-disable",
    // Inlining a function that returns a struct makes such an intrinsic even without optimisation.
    triggers: ["optimisation", "always-inline+by-value+struct"],
  },
  {
    id: "oclgrind-narrow-switch",
    cases: "compiler/directed/narrowSwitch",
    symptom: value({
      when: ({ index }) => index >= 4,
      gives: ({ index, actual }) => actual === index,
    }),
    control: "compiler/directed/longSwitch",
    cause:
      "a switch that the optimiser has narrowed to two bits takes no case if a higher bit is set",
    rule: "optimising must not change a result",
    link: openclC("the-opencl-c-programming-language"),
    workaround: "build with -cl-opt-disable",
    triggers: ["optimisation"],
  },
  {
    id: "oclgrind-vector-division",
    sometimes: "integer/divide/u*/by=-5",
    symptom: integerResult({
      when: ({ width, expected }) => width > 1 && expected === 1n,
      gives: is(255n),
    }),
    cause:
      "dividing an unsigned vector by a huge constant gives 255 in place of 1, since the division becomes a comparison whose result is widened wrongly",
    rule: "integer division must be exact",
    link: openclC("operators-arithmetic"),
  },
  {
    id: "oclgrind-dropped-options",
    cases: "compiler/options/{singleConstants,relaxedMath}",
    symptom: [gives(8, 4), buildFails(/undeclared identifier '__FAST_RELAXED_MATH__'/)],
    control: "compiler/options/define",
    cause:
      "-cl-single-precision-constant and -cl-fast-relaxed-math are dropped, since the precompiled header cannot take them",
    rule: "both build options must take effect",
    link: openclApi("compiler-options"),
  },
  {
    id: "oclgrind-werror",
    cases: "compiler/log/warningAsError",
    symptom: gives("CL_SUCCESS", "CL_BUILD_PROGRAM_FAILURE"),
    control: "compiler/log/error",
    cause: "-Werror has no effect",
    rule: "-Werror must turn warnings into errors",
    link: openclApi("compiler-options"),
  },
  {
    id: "oclgrind-extern-constant",
    cases: ["compiler/link", "compiler/programs/{objectsFromBinaries,libraryFromBinary}"],
    symptom: crashes("SIGABRT", /hasInitializer/),
    control: "compiler/programs/rebuild",
    cause: "compiling a program that declares an extern constant aborts",
    rule: "an extern declaration may be left for the linker to resolve",
    link: openclApi("clLinkProgram"),
  },
  {
    id: "oclgrind-fp16-macro",
    cases: "api/consistency/extensions/cl_khr_fp16",
    symptom: gives(true, false),
    control: "api/consistency/extensions/cl_khr_fp64",
    cause: "the compiler defines cl_khr_fp16",
    rule: "an extension's macro may be defined only if the device lists the extension",
    link: openclC("extensions"),
  },
  { id: "oclgrind-size-of-missing-dimension", ...SIZE_OF_MISSING_DIMENSION },
  {
    id: "oclgrind-printf-length",
    cases: "printf/integers/{char,short}",
    symptom: prints(/^(-128 255|-32768 65535) ffffffff\n$/),
    control: "printf/integers/signed",
    cause: "printf disregards the hh and h of a scalar",
    rule: "printf's hh and h must narrow a value to a char and a short",
    link: openclC("printf-format-string"),
  },
  {
    id: "oclgrind-printf-result",
    sometimes: "printf/result",
    symptom: value({ when: ({ expected }) => expected === 0 }),
    control: "printf/manyItems",
    cause: "printf returns an uninitialised value",
    rule: "printf must return 0 on success",
    link: openclC("printf"),
  },
  {
    id: "oclgrind-unresolved-function",
    cases: "compiler/programs/failedLink",
    symptom: [gives("CL_SUCCESS", "an error"), gives(0, -2)],
    control: "compiler/log/error",
    cause: "a program that calls an undefined function is linked successfully",
    rule: "linking must fail if a function is undefined",
    link: openclApi("clLinkProgram"),
  },
  {
    id: "oclgrind-compile-failure-status",
    cases: "callbacks/builds/failedCompile",
    symptom: [value({ gives: is("CL_BUILD_PROGRAM_FAILURE") }), neverCalled],
    control: "callbacks/builds/{compile,failedBuild}",
    cause:
      "a compilation that fails returns CL_BUILD_PROGRAM_FAILURE, and does not call its callback",
    rule: "a failed compilation must return CL_COMPILE_PROGRAM_FAILURE and call its callback",
    link: openclApi("clCompileProgram"),
  },
];

const LANGUAGE: Bug[] = [
  {
    id: "oclgrind-addresses-in-initialisers",
    cases: "language/initialisers/{pointersToStrings,tableOfAddresses,tableOfStrings}",
    symptom: GARBAGE,
    control: "language/initialisers/addressConstant",
    cause: "pointers in the initialiser of an array or a struct get wrong addresses",
    rule: "the address of a constant may initialise a pointer",
    link: openclC("constant-or-constant"),
  },
  {
    id: "oclgrind-vector-logic",
    cases: "language/vectors/vectorLogic/default",
    symptom: value({
      when: ({ expected }) => expected === -1,
      gives: ({ actual }) => actual === 1 || actual === 0,
    }),
    control: "language/vectors/vectorLogic/unoptimised",
    cause: "&& and || of vectors give a wrong value for true once they are optimised",
    rule: "a logical operator on vectors gives -1 for true",
    link: openclC("operators-logical"),
    workaround: "build with -cl-opt-disable",
  },
  {
    id: "oclgrind-local-address-as-integer",
    sometimes: "language/kernels/variables",
    symptom: [crashes("SIGSEGV"), value({ when: ({ index }) => index % 8 === 7 })],
    control: "language/kernels/aggregatesAcrossBarrier",
    cause:
      "arithmetic on a local array's address, as an integer in a vector literal, gives garbage or crashes",
    rule: "a pointer can be converted to uintptr_t",
    link: openclC("built-in-scalar-data-types"),
  },
  {
    id: "oclgrind-extern-inline",
    ...EXTERN_INLINE,
    symptom: returns(/^clCreateKernel/, "INVALID_KERNEL_NAME"),
  },
  { id: "oclgrind-address-of-literal", ...ADDRESS_OF_LITERAL },
  { id: "oclgrind-constant-nan", ...CONSTANT_NAN },
];

const BUILT_INS: Bug[] = [
  {
    id: "oclgrind-half-turns",
    cases: "math/{sin,cos,tan}pi/{float,double}",
    symptom: floatResult({
      gives: ({ inputs: [x], type, actual }) =>
        [Math.sin, Math.cos, Math.tan].map((f) => (type as FloatType).round(f(x * Math.PI)))
          .some((naive) => Object.is(naive, actual) || Math.abs(actual / naive - 1) < 2 ** -20),
    }),
    control: "math/{sin,cos,tan}/float",
    cause: "sinpi, cospi and tanpi multiply their argument by a rounded π",
    rule: "the error limits of sinpi, cospi and tanpi are 4 to 6 ulp",
    link: ULP_LIMITS,
  },
  {
    id: "oclgrind-huge-angles",
    sometimes: "math/{sin,cos,tan,sincos}/double",
    symptom: floatResult({
      when: ({ inputs: [x], expected }) =>
        Math.abs(x) > 2 ** 20 && Math.abs(Math.log2(Math.abs(expected))) > 30,
      gives: ({ expected, actual }) => Math.abs(actual / expected - 1) < 2 ** -30,
    }),
    cause:
      "glibc's sin, cos and tan of doubles lose bits for the huge angles that are nearest to a multiple of π/2",
    rule: "the error limit is 4 ulp for sin and cos, and 5 ulp for tan",
    link: ULP_LIMITS,
  },
  {
    id: "oclgrind-cbrt",
    sometimes: "math/cbrt/double",
    symptom: floatResult({
      when: ({ inputs: [x] }) => !isPowerOfTwo(x),
      gives: isWithin(4),
    }),
    cause: "glibc's cbrt of doubles is off by up to 4 ulp",
    rule: "the error limit of cbrt is 2 ulp",
    link: ULP_LIMITS,
  },
  {
    id: "oclgrind-remquo",
    cases: "math/remquo/{float,double}",
    symptom: [
      floatResult({ when: ({ inputs: [x, y], output }) => output === 1 && Number.isNaN(x % y) }),
      floatResult({
        when: ({ inputs: [x, y], output }) => output === 1 && Math.abs(x / y) >= 7.5,
        gives: ({ expected, actual }) => (Number(expected) - Number(actual)) % 8 === 0,
      }),
    ],
    cause: "glibc's remquo keeps three bits of the quotient, and leaves it unset for a NaN",
    rule: "remquo must store seven bits of the quotient, and 0 for a NaN",
    link: openclC("math-functions"),
  },
  { id: "oclgrind-zero-of-fract", ...ZERO_OF_FRACT },
  { id: "oclgrind-fract-of-infinity", ...FRACT_OF_INFINITY },
  {
    id: "oclgrind-lgamma-sign-underflow",
    sometimes: "math/lgamma_r",
    symptom: floatResult({
      when: ({ inputs: [x], output }) => output === 1 && x < -170,
      gives: is(1n),
    }),
    cause: "lgamma_r takes its sign from tgamma, and so stores 1 where that underflows",
    rule: "lgamma_r must store the sign of the gamma function",
    link: openclC("math-functions"),
  },
  { id: "oclgrind-lgamma-sign-at-poles", ...SIGN_AT_POLES },
  {
    id: "oclgrind-scalar-operands",
    cases: ["math/ldexp/*/scalar", "integer/{max,min,clamp}/*/scalar"],
    symptom: floatResult({ when: ({ lane }) => lane > 0 }),
    cause:
      "ldexp and the integer max, min and clamp read a scalar operand as a vector, so that all lanes but the first get garbage",
    rule: "a scalar operand applies to every lane",
    link: openclC("integer-functions"),
    workaround: "widen the scalar to a vector",
  },
  {
    id: "oclgrind-directed-rounding",
    sometimes: "convert/{char,short,int,long}/{float,double}/*/rt{p,n}",
    symptom: floatResult({
      when: ({ inputs: [x] }) => x < 0 && !Number.isInteger(x),
      gives: ({ inputs: [x], actual }) => Math.abs(Number(actual) - x) <= 1,
    }),
    cause: "conversions with _rtp and _rtn round the magnitude of a negative number",
    rule: "_rtp must round toward +∞, and _rtn toward -∞",
    link: openclC("rounding-modes"),
  },
  {
    id: "oclgrind-long-to-float",
    sometimes: "convert/float/long",
    symptom: floatResult({
      when: ({ inputs: [x] }) => Math.abs(Number(x)) > 2 ** 53,
      gives: ({ inputs: [x], actual }) => actual === Math.fround(Number(x)),
    }),
    control: "convert/float/int",
    cause: "a long becomes a float by way of a double, and so is rounded twice",
    rule: "a conversion to float must be correctly rounded",
    link: openclC("rounding-modes"),
  },
  {
    id: "oclgrind-add-sat",
    cases: "compiler/directed/sumOfLeastLongs",
    sometimes: "integer/add_sat/long",
    symptom: [
      gives(0, 2 ** 31),
      integerResult({
        when: ({ inputs }) => inputs.every((input) => input === -(2n ** 63n)),
        gives: is(0n),
      }),
    ],
    control: "integer/add_sat/int",
    cause: "add_sat of LONG_MIN and LONG_MIN gives 0",
    rule: "add_sat must saturate exactly when the result is beyond the type's range",
    link: openclC("integer-functions"),
    triggers: ["operation addSat+long"],
  },
  {
    id: "oclgrind-mad-sat",
    cases: "integer/mad_sat/long",
    symptom: [
      WRAPS_NEAR_THE_ENDS,
      madSatGives(
        ({ type }) => type.min,
        ({ type, product, overflows }) => !overflows && (product < 0n || product > type.max),
      ),
    ],
    cause: "mad_sat of longs misjudges whether the result overflows",
    rule: "mad_sat must saturate exactly when the result is beyond the type's range",
    link: openclC("integer-functions"),
  },
  {
    id: "oclgrind-isnormal",
    cases: "relational/isnormal/float",
    symptom: floatResult({
      when: ({ inputs: [x] }) => isSubnormal(TYPES.float, x),
      gives: ({ actual }) => Math.abs(Number(actual)) === 1,
    }),
    cause: "isnormal is true of a subnormal float, since the float is converted to a double first",
    rule: "isnormal must be false for a subnormal float",
    link: openclC("relational-functions"),
  },
  {
    id: "oclgrind-bitselect",
    cases: "relational/bitselect/float",
    symptom: integerResult({
      gives({ inputs, actual }) {
        const [a, b, c] = inputs.map((bits) => toBits(TYPES.double, fromBits(TYPES.float, bits)));
        const selected = fromBits(TYPES.double, a & ~c | b & c);
        return Object.is(Math.fround(selected), fromBits(TYPES.float, actual));
      },
    }),
    control: "relational/bitselect/{int,double}",
    cause: "bitselect of floats converts its operands to doubles before it selects bits",
    rule: "bitselect must select the bits of the floats themselves",
    link: openclC("relational-functions"),
  },
  { id: "oclgrind-clamp-nan", ...CLAMPED_NAN, cases: "common/clamp/{float,double}" },
  {
    id: "oclgrind-sign-of-zero",
    cases: "common/sign/{float,double}",
    symptom: floatResult({
      when: ({ inputs: [x] }) => Object.is(x, 0),
      gives: isWrongZero,
    }),
    cause: "sign(+0) is -0",
    rule: "sign(+0) must be +0",
    link: openclC("common-functions"),
  },
  {
    id: "oclgrind-normalize-overflow",
    sometimes: "geometric/normalize/double",
    symptom: floatResult({
      when: ({ inputs }) => inputs.some((x) => Math.abs(x) > 2 ** 1000),
      gives: ({ actual }) => Number.isNaN(actual),
    }),
    cause: "normalize scales huge doubles too little, so that their squares still overflow",
    rule: "normalize must not overflow for a finite vector",
    link: EDGE_CASES,
  },
];

const HOST: Bug[] = [
  { id: "oclgrind-array-slice-pitch", ...LAYERS_A_ROW_APART },
  {
    id: "oclgrind-new-image-pitches",
    cases: "pixels/transfer/{2D,3D,1Darray,2Darray}/*/*/create",
    symptom: channel({ when: ({ place }) => place.slice(1).some((at) => at > 0) }),
    control: "pixels/transfer/2D/*/*/write",
    cause:
      "clCreateImage disregards the pitches of the host's pixels, so that all rows but the first are wrong",
    rule: "the row and slice pitches determine where each row of the host's pixels begins",
    link: openclApi("clCreateImage"),
  },
  {
    id: "oclgrind-linear-without-addressing",
    cases: "pixels/sample/*/*/*/linear/none",
    symptom: component({
      gives({ isStored, actual, point, extent, isRightAt }) {
        if (actual === 0) return isStored;
        const shifted = point!.map((at) => at % 1 < 0.5 ? at + 1 : at);
        return isRightAt!(shifted) || point!.some((at, axis) => at >= extent![axis] - 1);
      },
    }),
    control: "pixels/sample/*/*/*/linear/clamp_to_edge",
    cause:
      "a linear filter without an addressing mode begins at floor(u), and reads zeros from an image of fewer than three dimensions",
    rule: "a linear filter must begin at floor(u - 0.5)",
    link: openclC("addressing-and-filter-modes"),
    workaround: "use CLK_ADDRESS_CLAMP_TO_EDGE",
  },
  {
    id: "oclgrind-printf-buffer-size",
    cases: "api/minimums/printfBufferSize",
    symptom: value({ gives: is(1024) }),
    control: "api/minimums/maxParameterSize",
    cause: "CL_DEVICE_PRINTF_BUFFER_SIZE is 1 KiB",
    rule: "the full profile requires a printf buffer of at least 1 MiB",
    link: openclApi("CL_DEVICE_PRINTF_BUFFER_SIZE"),
  },
  {
    id: "oclgrind-kernel-attributes",
    sometimes: "api/queries/kernel/attributes",
    symptom: GARBAGE,
    control: "api/queries/kernel",
    cause: "CL_KERNEL_ATTRIBUTES is read from freed memory",
    rule: "CL_KERNEL_ATTRIBUTES must give the attributes that the kernel declares",
    link: openclApi("CL_KERNEL_ATTRIBUTES"),
  },
  {
    id: "oclgrind-host-image-pitch",
    cases: "images/storage/hostPointer/padded",
    symptom: [value({ when: ({ index }) => index >= 52 }), gives(52, 64)],
    control: "images/storage/hostPointer/tight",
    cause: "an image over a host array disregards its row pitch",
    rule: "the row pitch determines where each row of the host's pixels begins",
    link: openclApi("clCreateImage"),
  },
  {
    id: "oclgrind-late-callbacks",
    cases: ["sequences/callbacks/late/alone", "callbacks/failure/failedAlready"],
    symptom: [neverCalled, observes("calls", 0, 1)],
    control: "sequences/callbacks/events",
    cause: "a callback that is registered after its event has ended is never called",
    rule:
      "a callback must be called once its event has reached the status that it was registered for",
    link: openclApi("clSetEventCallback"),
  },
  {
    id: "oclgrind-callback-status",
    cases: "sequences/callbacks/stages/alone",
    symptom: observation({ when: ({ what }) => what.startsWith("the status"), gives: is(0) }),
    control: "sequences/callbacks/events",
    cause: "every callback is given CL_COMPLETE",
    rule: "a callback must be given the status that it was registered for",
    link: openclApi("clSetEventCallback"),
  },
  {
    id: "oclgrind-unordered-markers",
    sometimes: "sequences/events/{outOfOrder,barrier}/alone",
    symptom: wrongBytes,
    control: "sequences/events/{order,queues}",
    cause:
      "in an out-of-order queue, a marker or a barrier without a wait list orders nothing (Queue.cpp)",
    rule: "a marker or a barrier without a wait list waits for all earlier commands of its queue",
    link: openclApi("markers-barriers-waiting-for-events"),
    workaround: "give each command the events that it needs",
  },
  {
    id: "oclgrind-threads",
    sometimes: ["sequences/threads/*/alone", "threads/races/twoThreads/{launch,transfer}"],
    symptom: [crashes(["SIGABRT", "SIGSEGV"]), hangs],
    control: ["sequences/events/queries", "threads/races/oneThread"],
    cause: "commands run in whichever host thread waits for them, without a lock",
    rule: "OpenCL's calls must be thread-safe",
    link: openclApi("_multiple_host_threads"),
  },
  {
    id: "oclgrind-concurrent-builds",
    sometimes: "threads/build/{differentSources,oneSource}",
    symptom: crashes(["SIGABRT", "SIGSEGV"]),
    control: "threads/build/oneThread",
    cause:
      "builds in one context crash if they run at once, since they share an LLVMContext without a lock (Program.cpp)",
    rule: "OpenCL's calls must be thread-safe",
    link: openclApi("_multiple_host_threads"),
    workaround: "build one program at a time",
  },
  {
    id: "oclgrind-reference-counts",
    sometimes: [
      "threads/references/severalThreads",
      // Each new object retains its context or its program.
      "threads/races/twoThreads/{buffer,subBuffer,sampler,kernel}",
    ],
    symptom: [crashes(["SIGSEGV", "SIGABRT"]), observation({})],
    control: "threads/{references,races}/oneThread",
    cause:
      "reference counts are not atomic, so threads lose updates to them or free objects that are in use",
    rule: "OpenCL's calls must be thread-safe",
    link: openclApi("_multiple_host_threads"),
  },
  {
    id: "oclgrind-program-leak",
    cases: "leaks/builds",
    symptom: leaksHeap(2400),
    control: "leaks/objects/kernel",
    cause: "each program that is built and released leaves 0.6 to 2 KiB on the heap",
    rule: "a program must be deleted when its last reference is released",
    link: openclApi("clReleaseProgram"),
  },
  ...invalidCalls("oclgrind", {
    SUCCESS: {
      "clEnqueue*": "uncounted_wait_list foreign_*",
      "clEnqueue{Read,Write}Image": "empty_region needless_slice",
      clEnqueueMapImage: "origin_beyond origin_in_depth empty_region null_slice_pitch",
      clEnqueueCopyImage: "overlap",
      clCreateImage: "two_accesses packed_rgba unknown_type needless_pitch short_pitch too_*",
      clGetSupportedImageFormats: "unknown_type",
      clCreateBuffer: "two_accesses two_host_accesses too_large",
      clCreateSubBuffer:
        "*reads_write_only *writes_read_only host_writes_no_access host_ptr_flag misaligned",
      "clEnqueue{Read,Write}BufferRect": "empty_region short_*_row short_uneven_*",
      clEnqueueCopyBuffer: "overlapping_parts",
      clEnqueueCopyBufferRect: "short_* uneven_* overlap",
      clEnqueueFillBuffer: "odd_pattern long_pattern",
      clEnqueueMapBuffer: "empty reads_invalidated",
      clEnqueueUnmapMemObject: "not_mapped",
      clEnqueueMigrateMemObjects: "none null_list unknown_flag null_object",
      clGetDeviceIDs: "no_answer",
      clCreateContext: "unknown_property repeated_property",
      clCreateCommandQueue: "unknown_property",
      clWaitForEvents: "two_contexts",
      clGetEventProfilingInfo: "no_profiling",
      clBuildProgram: "has_kernels",
      clCompileProgram: "uncounted_headers has_kernels",
      clLinkProgram: "none missing_function",
      clGetProgramBuildInfo: "null_device",
      clSetKernelArg: "short_sampler reads_write_only writes_read_only null_image",
      clEnqueueNDRangeKernel: "overflowing_offset no_items",
    },
    INVALID_VALUE: { clCreateImage: "unknown_order" },
    INVALID_BINARY: { clCreateProgramWithBinary: "empty_binary" },
    BUILD_PROGRAM_FAILURE: { clCompileProgram: "broken_source" },
    INVALID_KERNEL_NAME: { clCreateKernel: "unbuilt" },
    SIGSEGV: {
      "clEnqueue*": "no_wait_list null_event null_*origin",
      "clEnqueue{*Image*,ReadBufferRect,WriteBufferRect}": "null_region",
      clWaitForEvents: "null_event",
      clCreateProgramWithBinary: "null_binary",
      clCompileProgram: "null_headers",
      clLinkProgram: "null_list null_program",
      clSetKernelArg: "null_sampler",
      clEnqueueNDRangeKernel: "null_kernel",
    },
  }),
];

export const OCLGRIND: Driver = {
  name: "Oclgrind",
  platform: "Oclgrind",
  tried: ["21.10"],
  deviceType: "simulator",
  bugs: [...COMPILER, ...LANGUAGE, ...BUILT_INS, ...HOST],
};
