/** Known bugs of Intel's CPU runtime. */
import { CL } from "../../ffi/mod.ts";
import { type FloatType, TYPES } from "../kit/numbers/types.ts";
import { intelUsm, openclApi, openclC, spirvEnvironment } from "../kit/specification.ts";
import type { Bug, Driver } from "./bug.ts";
import { ADDRESS_OF_LITERAL, CONSTANT_NAN, EXTERN_INLINE, namesInHeader } from "./clang.ts";
import {
  CLAMPED_NAN,
  EARLY_BLOCKING_FREE,
  EDGE_CASES,
  FRACT_OF_INFINITY,
  LAYERS_A_ROW_APART,
  SIGN_AT_POLES,
  SPIRV_DEBUG_NAME,
  ZERO_OF_FRACT,
} from "./common.ts";
import {
  endOnSideOfProduct,
  hasNaN,
  madSatGives,
  wrappedSum,
  WRAPS_NEAR_THE_ENDS,
} from "./conditions.ts";
import { invalidCalls, invalidUsmCalls } from "./invalid_calls.ts";
import {
  buildFails,
  channel,
  crashes,
  floatResult,
  gives,
  hangs,
  integerResult,
  is,
  isWithin,
  leaksHeap,
  observes,
  returns,
  strayWrite,
  value,
} from "./symptoms.ts";

const COMPILER: Bug[] = [
  {
    // Only m is wrong, which is the second of the four values of a work-item.
    id: "intel-negation-across-barrier",
    inSource: /\b(fma|mad)\s*\(\s*-[^]*barrier\s*\(/,
    cases: "compiler/directed/negationAcrossBarrier",
    symptom: value({
      when: ({ index }) => index % 4 === 1,
      gives: ({ actual }) => Number.isInteger(actual) && Math.abs(Number(actual)) > 1e6,
    }),
    control: "compiler/directed/loadAcrossBarrier",
    cause: "a negated float that lives across a barrier is taken from the wrong work-item",
    rule: "a private variable keeps its value across a barrier",
    link: openclC("synchronization-functions"),
    workaround: "build with -cl-opt-disable",
    triggers: ["barrier+float-negation", "collective+float-negation", "sub-group+float-negation"],
  },
  {
    // Only on processors that have AVX-512.
    id: "intel-lost-complement",
    sometimes: "compiler/directed/complementedMaximum",
    symptom: [gives(11, ~1 >>> 0), gives(12, ~2 >>> 0)],
    control: "compiler/directed/negatedMaximum",
    cause:
      "in code that is not vectorised, max(~a, b) and min(~a, b) lose the ~ if both values come straight from memory",
    rule: "optimising must not change a result",
    link: openclC("integer-functions"),
    inSource: /\b(min|max)\s*\([^;]*~/,
    workaround: "set CL_CONFIG_CPU_TARGET_ARCH=core-avx2, or build with -cl-opt-disable",
    triggers: ["operation not into comparison"],
  },
  {
    // Only on processors that have AVX-512.
    id: "intel-scan-of-inactive-lanes",
    sometimes: "subgroup/nonUniformArithmetic/scan_exclusive_add/float",
    symptom: value({}),
    control: "subgroup/nonUniformArithmetic/scan_exclusive_add/int",
    cause:
      "sub_group_non_uniform_scan_exclusive_add of floats also adds values of work-items that are not active",
    rule: "a non-uniform scan covers only the active work-items",
    link: openclC("cl_khr_subgroup_non_uniform_arithmetic"),
    workaround: "set CL_CONFIG_CPU_TARGET_ARCH=core-avx2",
    inSource: /\bsub_group_non_uniform_scan_exclusive_add\b/,
  },
  {
    id: "intel-private-array-index",
    cases: "compiler/directed/computedIndex",
    symptom: value({
      when: ({ index }) => index % 4 === 0,
      gives: ({ actual, all }) => Array.from(all.expected).includes(actual),
    }),
    control: "compiler/directed/laneOfStructInArray",
    cause: "a private array that is read at a computed index gives another work-item's element",
    rule: "each work-item has its own private arrays",
    link: openclC("private-or-private"),
    workaround: "build with -cl-opt-disable",
    triggers: ["computed-indices"],
  },
  {
    // The scalar forms store even where their branch is not taken, so they show beside the other widths too.
    id: "intel-sincos-stray-stores",
    sometimes: "math/sincos/*/width=*/global",
    symptom: strayWrite({ when: ({ slotBytes }) => slotBytes <= TYPES.double.bytes }),
    control: "math/modf/*/width=*/global",
    cause: "a vectorised sincos stores a second result for work-items that did not call it",
    rule: "sincos may store a result only for the work-items that call it",
    link: openclC("math-functions"),
    workaround: "set CL_CONFIG_USE_VECTORIZER=false",
  },
  {
    id: "intel-missing-half-functions",
    cases: ["math/ldexp/half/scalar", "geometric/dot/half/width=1"],
    sometimes: "vectors/{shuffle,shuffle2}/half",
    symptom: buildFails(/Symbols not found/),
    control: ["math/ldexp/half/width=1", "geometric/dot/float", "vectors/shuffle/short"],
    cause: "some forms of ldexp, dot, shuffle and shuffle2 are missing for half",
    rule: "cl_khr_fp16 declares every form of ldexp, dot, shuffle and shuffle2 for half",
    link: openclC("cl_khr_fp16"),
  },
  {
    id: "intel-half-collectives",
    cases: ["workgroup/collectives/{all,any}/*/half", "workgroup/collectives/*/half"],
    symptom: crashes("SIGSEGV", /vplan-vec/),
    control: "workgroup/collectives/reduce_add/float",
    cause: "the vectoriser crashes on the work-group functions of half",
    rule: "cl_khr_fp16 declares the work-group functions for half",
    link: openclC("work-group-functions"),
    workaround: "convert to float first",
  },
  {
    id: "intel-work-group-all",
    inSource: /work_group_all/,
    cases: "workgroup/collectives/all/true/*/size={43,128}",
    symptom: value({ gives: ({ actual }) => Number(actual) === 0 }),
    control: "workgroup/collectives/all/ones/int",
    cause: "work_group_all takes the bitwise and of its predicates",
    rule: "work_group_all must treat any predicate but 0 as true",
    link: openclC("work-group-functions"),
    workaround: "pass predicate != 0",
  },
  {
    id: "intel-shuffle-of-longs",
    sometimes: [
      "vectors/shuffle/{long,ulong}/mask=4/sweep/width=4",
      "vectors/shuffle/{long,ulong}/mask=4/width=4",
    ],
    symptom: integerResult({ gives: ({ inputs, actual }) => inputs.slice(0, 4).includes(actual) }),
    control: "vectors/shuffle/long/mask={2,8}",
    cause: "shuffle of four longs by a mask of four picks the wrong lanes",
    rule: "the two low bits of each mask element must choose among the four lanes",
    link: openclC("miscellaneous-vector-functions"),
  },
  {
    id: "intel-printf-result",
    cases: "printf/result",
    symptom: gives(2, 0),
    control: "printf/manyItems",
    cause: "printf returns the number of characters",
    rule: "printf must return 0 on success",
    link: openclC("printf"),
  },
  {
    id: "intel-pointer-across-barrier",
    cases: "compiler/directed/pointerAcrossBarrier",
    symptom: [crashes("SIGSEGV", /Register Allocator/), value({ gives: is(0) })],
    control: "compiler/directed/loadAcrossBarrier",
    cause:
      "a pointer to a private variable that changes in a loop with a barrier crashes the compiler, or loses that variable",
    rule: "a pointer to a private variable stays valid across a barrier",
    link: openclC("synchronization-functions"),
    triggers: ["barrier+pointer", "collective+pointer", "sub-group+pointer"],
  },
  {
    id: "intel-call-with-three-lanes",
    cases: "compiler/directed/callWithThreeLanes",
    symptom: value({ when: ({ index }) => index >= 4 && index % 4 > 0 }),
    control: "compiler/directed/laneInLoop",
    cause: "a vectorised call of a function that is not inlined mixes up vectors of three lanes",
    rule: "each work-item passes and gets its own values",
    link: openclC("the-opencl-c-programming-language"),
    inSource: /noinline[^{]*[a-z]3\b/,
    workaround: "set CL_CONFIG_USE_VECTORIZER=false",
    triggers: ["helper+vector"],
  },
  {
    id: "intel-spirv-extended-products",
    cases: "spirv/instructions/twoWords/{S,U}MulExtended",
    symptom: buildFails(/Symbols not found: \[ _Z\d+__spirv_[SU]MulExtended/),
    control: "spirv/instructions/twoWords/IAddCarry",
    cause: "a module with OpUMulExtended or OpSMulExtended does not link",
    rule: "a valid SPIR-V module must build",
    link: spirvEnvironment("_common_properties"),
    workaround: "use OpIMul, and u_mul_hi or s_mul_hi",
  },
  { id: "intel-spirv-debug-name", ...SPIRV_DEBUG_NAME },
];

const LANGUAGE: Bug[] = [
  {
    id: "intel-many-loops-with-barriers",
    sometimes: "language/growth/pattern=barriersInLoops/repeats={28,56}",
    symptom: crashes("SIGSEGV", /Running pass "/),
    control: "language/growth/pattern=barriersInLoops/repeats=2",
    cause:
      "the compiler's pass for values that cross barriers often crashes on 28 or more successive loops that have barriers",
    rule: "a valid kernel must compile",
    link: openclC("synchronization-functions"),
  },
  {
    id: "intel-arguments-of-three-elements",
    sometimes: "language/functions/{passedThreeChars,*3ByValue}/{default,latest}",
    // A work-item has 16 results, and the first work-item's are right.
    symptom: value({ when: ({ index }) => index >= 16 }),
    control: "language/functions/float2ByValue",
    cause:
      "a vectorised call of a function that is not inlined mixes up the work-items' structs of three chars, as it does vectors of three lanes",
    rule: "each work-item passes and gets its own values",
    link: openclC("the-opencl-c-programming-language"),
    workaround: "set CL_CONFIG_USE_VECTORIZER=false",
  },
  {
    id: "intel-no-kernel-names",
    cases: "language/programs/{noKernels,onlyComment}",
    symptom: returns(/CL_PROGRAM_KERNEL_NAMES/, "INVALID_PROGRAM_EXECUTABLE"),
    control: "language/programs/declaredKernel",
    cause: "the kernels of a program that has none cannot be listed",
    rule: "CL_PROGRAM_KERNEL_NAMES is available after any successful build",
    link: openclApi("CL_PROGRAM_KERNEL_NAMES"),
    workaround: "ask for CL_PROGRAM_NUM_KERNELS first",
  },
  {
    id: "intel-wrapping-counter",
    sometimes: "language/conversions/wrappingCounter/{default,latest}",
    symptom: gives(-248, 8),
    control: "language/conversions/wrappingCounter/unoptimised",
    cause:
      "the number of iterations of a loop is computed as if its uchar counter did not wrap around",
    rule: "optimising must not change a result",
    link: openclC("implicit-conversions"),
    workaround: "build with -cl-opt-disable",
  },
  {
    id: "intel-library-names",
    cases: "language/names/function_{labs,isdigit,ffs}/default",
    sometimes: "language/names/function_{labs,isdigit,ffs}/latest",
    symptom: value({ gives: ({ actual }) => actual === 2 || actual === 0 }),
    control: "language/names/function_rand",
    cause:
      "a call of a program's own static labs, isdigit or ffs is replaced with the C library's function",
    rule: "a program may use any name that is not reserved",
    link: openclC("keywords"),
    workaround: "rename the function",
  },
  {
    id: "intel-popcount-in-version-1-1",
    cases: "language/versions/version=1.1/ownPopcount",
    symptom: buildFails(/redeclaration of 'popcount'/),
    control: "language/versions/version=1.1/laterFunctions",
    cause: "with -cl-std=CL1.1 the header declares popcount, so a program cannot define its own",
    rule: "-cl-std=CL1.1 gives OpenCL C 1.1, in which popcount is not reserved",
    link: openclApi("opencl-c-version"),
    workaround: "rename the function",
  },
  {
    id: "intel-chained-comparison",
    cases: "language/operators/chainedComparison",
    symptom: buildFails(/chained comparison/),
    control: "language/operators/grouping",
    cause: "a > b > c is refused",
    rule: "the result of a comparison is an int, which may be compared again",
    link: openclC("operators-relational"),
    workaround: "write (a > b) > c",
  },
  {
    id: "intel-extern-inline",
    ...EXTERN_INLINE,
    symptom: buildFails(/Symbols not found: \[ externInline_f/),
  },
  {
    id: "intel-address-of-literal",
    ...ADDRESS_OF_LITERAL,
    cases: "language/initialisers/addressOfLiteral/{default,unoptimised}",
  },
  { id: "intel-constant-nan", ...CONSTANT_NAN },
  {
    id: "intel-names-in-header",
    ...namesInHeader(["c", "p", "x", "data", "image", "coord"], ["scope"]),
  },
];

const BUILT_INS: Bug[] = [
  {
    id: "intel-mad-sat",
    cases: "integer/mad_sat/{int,uint,long}",
    symptom: [
      WRAPS_NEAR_THE_ENDS,
      madSatGives(
        endOnSideOfProduct,
        ({ type, product, sum, overflows }) =>
          type === TYPES.int && !overflows && product < 0n !== sum < 0n,
      ),
      // Vectors of uint go wrong where a half of the product is beyond the range of an int.
      madSatGives(
        wrappedSum,
        ({ type, width, product }) =>
          type === TYPES.uint && width > 1 && product >> 32n >= TYPES.int.max,
      ),
      madSatGives(
        endOnSideOfProduct,
        ({ type, width, product }) => type === TYPES.uint && width > 1 && product >= 2n ** 31n,
      ),
    ],
    cause: "mad_sat of int, uint and long misjudges whether the result overflows",
    rule: "mad_sat must saturate exactly when the result is beyond the type's range",
    link: openclC("integer-functions"),
    workaround: "use mul_hi and add_sat",
  },
  {
    id: "intel-saturated-nan",
    inSource: /convert_uint\d*_sat/,
    sometimes: "convert/uint/{float,half}/sat",
    symptom: floatResult({
      when: hasNaN,
      gives: ({ actual }) => [2 ** 32 - 1, 2 ** 31].includes(Number(actual)),
    }),
    cause: "convert_uint_sat of a NaN is UINT_MAX or, on a processor without AVX-512, 2^31",
    rule: "a saturated conversion of a NaN must give 0 from OpenCL C 3.1 on",
    link: openclC("out-of-range-behavior"),
  },
  {
    id: "intel-zeroth-power",
    sometimes: "math/pown/float",
    symptom: floatResult({
      when: ({ inputs: [, n] }) => Number(n) === 0,
      gives: ({ error }) => error <= 2,
    }),
    cause: "on a processor without AVX-512, pown(x, 0) is up to 2 ulp off",
    rule: "pown(x, 0) must be exactly 1",
    link: EDGE_CASES,
  },
  {
    id: "intel-half-exp2-of-zero",
    sometimes: "math/half_exp2/float",
    symptom: floatResult({
      when: ({ inputs: [x] }) => x === 0,
      gives: isWithin(1300),
    }),
    cause: "on a processor without AVX-512, half_exp2(0) is 0.99993",
    rule: "the half_ functions have the edge cases of the others, and exp2(0) is 1",
    link: EDGE_CASES,
  },
  { id: "intel-clamp-nan", ...CLAMPED_NAN },
  {
    id: "intel-step-nan",
    sometimes: "common/step",
    symptom: floatResult({
      when: hasNaN,
      gives: is(0),
    }),
    cause: "step of vectors gives 0 for a NaN",
    rule: "step must give 0 only if x < edge",
    link: openclC("common-functions"),
  },
  {
    id: "intel-half-length-sign",
    cases: "geometric/{length,distance}/half/width=1",
    sometimes: "geometric/{length,distance}/half/sweep/width=1",
    symptom: floatResult({
      when: ({ inputs: [a, b = 0] }) => a < b,
      gives: ({ inputs: [a, b = 0], actual }) => actual === Math.f16round(a - b),
    }),
    control: "geometric/{length,distance}/float/width=1",
    cause: "length and distance of scalar halves can be negative",
    rule: "a length is never negative",
    link: openclC("geometric-functions"),
  },
  {
    id: "intel-half-length-overflow",
    sometimes: "geometric/{length,distance,normalize}/half",
    symptom: [
      floatResult({
        when: ({ width, expected }) => width > 1 && expected < 0.5,
        gives: is(Infinity),
      }),
      floatResult({
        when: ({ width, inputs }) => width > 1 && Math.hypot(...inputs) < 0.5,
        gives: is(0),
      }),
    ],
    cause: "length, distance and normalize of half vectors overflow if the length is well below 1",
    rule: "the error limits of length, distance and normalize are a few ulp",
    link: openclC("table-ulp-half-math"),
  },
  {
    id: "intel-half-normalize-subnormal",
    sometimes: "geometric/normalize/half",
    symptom: floatResult({
      when: ({ inputs }) => Math.hypot(...inputs) < 2 ** -14,
      gives: ({ inputs, output, actual }) => {
        const length = Math.hypot(...inputs);
        return Math.abs(actual - inputs[output] / length) < 2 ** -23 / length;
      },
    }),
    cause: "normalize of a tiny half vector divides by its length rounded to a subnormal half",
    rule: "the error limit of normalize is a few ulp",
    link: openclC("table-ulp-half-math"),
  },
  {
    id: "intel-half-normalize-sign",
    cases: "geometric/normalize/half/width=1",
    sometimes: "geometric/normalize/half/sweep/width=1",
    symptom: floatResult({
      when: ({ expected }) => !(expected > 0),
      gives: is(1),
    }),
    control: "common/sign/half",
    cause: "normalize of a negative scalar half is 1",
    rule: "normalize must keep the direction of its argument",
    link: openclC("geometric-functions"),
  },
  {
    id: "intel-half-normalize-nan",
    sometimes: "geometric/normalize/half",
    symptom: floatResult({
      when: hasNaN,
      gives: ({ inputs, output, actual }) => Object.is(actual, inputs[output]),
    }),
    cause: "normalize returns a half vector unchanged if it holds a NaN",
    rule: "normalize must give a NaN in every lane if any lane is a NaN",
    link: EDGE_CASES,
  },
  {
    id: "intel-normalize-extremes",
    sometimes: "geometric/normalize",
    symptom: floatResult({
      when: ({ inputs, type }) => {
        const { minNormal, max } = type as FloatType;
        const squares = inputs.reduce((sum, x) => sum + x * x, 0);
        return !(squares >= minNormal && squares <= max);
      },
      gives: ({ actual }) => actual === 0 || !Number.isFinite(actual),
    }),
    cause: "normalize divides by the length even if that is zero or has overflowed",
    rule: "normalize has a defined result for every vector",
    link: EDGE_CASES,
  },
  { id: "intel-zero-of-fract", ...ZERO_OF_FRACT, cases: "math/fract/half" },
  { id: "intel-fract-of-infinity", ...FRACT_OF_INFINITY, sometimes: "math/fract/half" },
  { id: "intel-lgamma-sign-at-poles", ...SIGN_AT_POLES },
];

const HOST: Bug[] = [
  { id: "intel-array-slice-pitch", ...LAYERS_A_ROW_APART },
  {
    id: "intel-nan-in-image",
    cases: "pixels/write/*/RGBA/UNORM_INT*/*/*/nan",
    sometimes: "pixels/write/*/*/{S,U}NORM_INT*/*/*/nan",
    symptom: channel({
      when: ({ given }) => Number.isNaN(given),
      gives: ({ actual }) => [127, 255, 32767, 65535].includes(actual),
    }),
    control: "pixels/write/*/RGBA/UNORM_INT*/*/*/ordinary",
    cause: "write_imagef stores a NaN as the largest value of a normalised channel",
    rule: "a NaN must be stored in a normalised channel as 0 from OpenCL 3.1 on",
    link: openclC("converting-floating-point-values-to-normalized-integer-channel-data-types"),
  },
  {
    id: "intel-fill-at-odd-host-address",
    cases: "sequences/buffers/fill/sub_use_odd_host_ptr",
    symptom: returns("clEnqueueFillBuffer", "MISALIGNED_SUB_BUFFER_OFFSET"),
    control: "sequences/buffers/fill/{use_odd_host_ptr,sub_use_host_ptr}",
    cause: "a fill of a sub-buffer is refused if its parent is stored at an unaligned host address",
    rule: "CL_MISALIGNED_SUB_BUFFER_OFFSET is about a sub-buffer's origin alone",
    link: openclApi("clEnqueueFillBuffer"),
    workaround: "fill the parent buffer, or align its host array",
  },
  {
    id: "intel-second-usm-migration",
    cases: "sequences/usm/migrate",
    symptom: returns("clEnqueueMigrateMemINTEL", "INVALID_VALUE"),
    control: "sequences/directed/firstUsmMigration",
    cause: "a shared allocation that has been migrated to the host cannot be migrated there again",
    rule: "a migration of USM is a hint, and is refused only for invalid flags",
    link: intelUsm("_unified_shared_memory_hints"),
  },
  {
    id: "intel-unmap-on-other-device",
    sometimes: [
      "sequences/multidevice/subDevices/alone/*/{unmap,map*}",
      "sequences/directed/finishAfterMapOnOtherDevice",
    ],
    inSequence: ["subDevice *.map*"],
    symptom: [
      observes("bytes", 0),
      observes("status", CL.SUBMITTED, CL.COMPLETE),
      crashes("SIGSEGV"),
    ],
    control: "sequences/multidevice/subDevices/alone/buffers/fill",
    cause:
      "after an unmap on a sub-device other than the one that wrote the memory, a marker or clFinish can complete before the commands that precede it",
    rule: "a marker completes only after all earlier commands of its queue",
    link: openclApi("clEnqueueMarkerWithWaitList"),
  },
  {
    id: "intel-released-out-of-order-queue",
    sometimes: "sequences/directed/releasedOutOfOrderQueue",
    inSequence: ["outOfOrder", "barrier"],
    symptom: hangs,
    control: "sequences/svm/mapOverwrite",
    cause:
      "if one of the driver's threads drops the last reference to an out-of-order queue, it waits for its own task for ever (~out_of_order_command_list), and later commands can hang",
    rule: "a queue may be released at any time, and its commands still run",
    link: openclApi("clReleaseCommandQueue"),
    workaround: "keep out-of-order queues until the program ends",
  },
  {
    id: "intel-free-after-copy",
    sometimes: [
      "sequences/svm/{free,create}",
      "sequences/*/*/alone/svm/{free,create}",
      "sequences/events/released/alone/svm",
    ],
    symptom: crashes("SIGSEGV"),
    control: "sequences/svm/fill",
    cause:
      "a copy of shared memory still uses its allocation after it has completed, so an enqueued free can crash it (BufferPointerArg::UnLockOnDevice)",
    rule: "shared memory may be freed once the commands that use it have completed",
    link: openclApi("clEnqueueSVMFree"),
  },
  {
    id: "intel-replay-leak",
    cases: "leaks/launches/replay",
    symptom: leaksHeap(3000),
    control: "leaks/launches/event",
    cause:
      "each replay of a recorded launch leaks 2.7 KiB, which its command buffer's release does not free",
    rule: "a command's resources must be freed once it has ended",
    link: openclApi("clEnqueueCommandBufferKHR"),
    workaround: "enqueue the launch directly",
  },
  {
    id: "intel-command-buffer-leak",
    cases: "leaks/objects/commandBuffer",
    symptom: leaksHeap(1500),
    control: "leaks/objects/kernel",
    cause: "each command buffer with a recorded launch leaks 1.3 KiB, even if it is never replayed",
    rule: "a command buffer is deleted once it is released and its replays have ended",
    link: openclApi("clReleaseCommandBufferKHR"),
  },
  {
    id: "intel-recorded-fill-leak",
    cases: "sequences/directed/releasedAfterRecording",
    sometimes: "sequences/commandbuffer/commands/destructors",
    inSequence: ["destructors recorded"],
    symptom: observes("calls", 0, 1),
    control: "sequences/callbacks/memory/alone/buffers/fill",
    cause:
      "a buffer whose fill has been recorded is never destroyed, even after its command buffer",
    rule: "a memory object is deleted once it is released and no command uses it",
    link: openclApi("clReleaseMemObject"),
  },
  {
    id: "intel-array-copy-overlap",
    cases: "pixels/copy/{1,2}Darray/*/*/between_layers",
    sometimes: ["pixels/copy/{1,2}Darray/*/*/within", "sequences/images/copy/{1,2}Darray"],
    symptom: returns("clEnqueueCopyImage", "MEM_COPY_OVERLAP"),
    control: "pixels/copy/{1,2}Darray/*/*/same_layers",
    cause: "two regions of an image array are said to overlap if they begin at different layers",
    rule: "regions overlap only if they share a pixel",
    link: openclApi("clEnqueueCopyImage"),
  },
  {
    // The sub-buffer has an origin of 128 and a size of 50.
    id: "intel-sub-buffer-host-ptr",
    sometimes: "api/queries/subBuffer",
    symptom: value({
      gives: ({ expected, actual }) =>
        typeof actual === "bigint" && actual === BigInt(expected as bigint) - 128n + 50n,
    }),
    control: "api/queries/buffer",
    cause: "CL_MEM_HOST_PTR of a sub-buffer is host_ptr + size",
    rule: "a sub-buffer's host pointer is host_ptr + origin",
    link: openclApi("CL_MEM_HOST_PTR"),
  },
  {
    id: "intel-rebuild-after-failure",
    cases: "compiler/programs/rebuildAfterFailure",
    symptom: buildFails(/undeclared identifier 'missing_value'/),
    control: "compiler/programs/rebuild",
    cause:
      "a program whose build has failed fails again with the same log, whatever the new options are",
    rule: "each build must use the options that it is given",
    link: openclApi("clBuildProgram"),
    workaround: "make a new program",
  },
  {
    id: "intel-global-id-of-32-bits",
    cases: [
      "large/ids/{2Gi,4Gi}/dimension=0",
      "large/launches/2Gi/longer",
      "large/launches/4Gi/{exactly,longer}",
    ],
    symptom: [
      // An id keeps its low half.
      value({
        when: ({ expected }) => typeof expected === "bigint" && expected > 2n ** 30n,
        gives: ({ expected, actual }) =>
          ((expected as bigint) - (actual as bigint)) % 2n ** 32n === 0n,
      }),
      // So it fails a comparison, and its work-item, one of each 2^20, is not counted.
      value({ when: ({ expected }) => expected === 1n, gives: is(0n) }),
      value({ when: ({ expected, index }) => expected === 1 && index >= 2 ** 11, gives: is(0) }),
    ],
    control: ["large/ids/256", "large/launches/2Gi/exactly"],
    cause: "a vectorised kernel cuts get_global_id(0) to a signed integer of 32 bits",
    rule: "a global id is a size_t",
    link: openclC("work-item-functions"),
    workaround: "keep the ids of dimension 0 below 2^31, or set CL_CONFIG_USE_VECTORIZER=false",
  },
  ...invalidCalls("intel", {
    SUCCESS: {
      "clEnqueue{Read,Write}Image": "empty_region needless_slice",
      "clEnqueue{MapImage,CopyImage,CopyImageToBuffer,CopyBufferToImage}": "empty_region",
      clEnqueueFillImage: "empty_region null_color",
      clCreateImage: "needless_ptr",
      clGetSupportedImageFormats: "unknown_type",
      "clEnqueue{Read,Write}BufferRect": "uneven_buffer_slice uneven_host_slice beyond",
      clEnqueueCopyBuffer: "overlapping_parts",
      clEnqueueCopyBufferRect: "uneven_src_slice uneven_dst_slice beyond_source beyond_target",
      clEnqueueMapBuffer: "empty reads_invalidated",
      clCreateContext: "no_devices",
      clEnqueueNDRangeKernel: "overflowing_offset",
    },
    INVALID_VALUE: {
      clEnqueueMapBuffer: "other_host_access no_host_access writes_read_only",
      clEnqueueMapImage: "host_no_access other_host_access",
      clGetKernelArgInfo: "unknown_index",
    },
    SIGSEGV: {
      "clEnqueue{Read,Write,Fill}Image": "null_origin null_region",
      clCompileProgram: "null_device",
      // The call succeeds, and releasing its program crashes.
      clCreateProgramWithBuiltInKernels: "unknown_name",
    },
  }),
];

const USM: Bug[] = [
  {
    id: "intel-usm-list-needs-flag",
    cases: "usm/pointers/*/list",
    symptom: returns("clEnqueueNDRangeKernel", "INVALID_OPERATION"),
    control: "usm/pointers/*/listAndFlag",
    cause:
      "a launch is refused if CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL lists an allocation whose kind's flag for indirect access is not set",
    rule: "a kernel without the flags can access the allocations that are listed",
    link: intelUsm("_using_unified_shared_memory_with_kernels"),
    workaround: "set the flag",
  },
  {
    ...EARLY_BLOCKING_FREE,
    id: "intel-usm-blocking-free-of-indirect-access",
    sometimes: "usm/blockingFree/*/flag",
    cause:
      "clMemBlockingFreeINTEL does not wait for a kernel that reaches the memory through a flag for indirect access",
  },
  {
    id: "intel-usm-allocation-flags",
    cases: "usm/queries/*/flags/{none,onDevice,onHost}",
    symptom: returns(/MemAllocINTEL$/, "INVALID_PROPERTY"),
    control: "usm/queries/*/flags/writeCombined",
    cause:
      "an allocation is refused if CL_MEM_ALLOC_FLAGS_INTEL is anything but CL_MEM_ALLOC_WRITE_COMBINED_INTEL",
    rule:
      "the flags may be empty, and those of a shared allocation may hint at its first placement",
    link: intelUsm("cl_mem_properties_intel"),
    workaround: "leave the property out",
  },
  ...invalidUsmCalls("intel-usm", {
    SUCCESS: { "cl{Host,Device,Shared}MemAllocINTEL": "large_alignment" },
    INVALID_MEM_OBJECT: { clEnqueueMemcpyINTEL: "null_target null_source" },
  }),
];

export const INTEL: Driver = {
  name: "Intel's CPU runtime",
  platform: "Intel(R) OpenCL",
  tried: ["2025", "2026"],
  deviceType: "cpu",
  bugs: [...COMPILER, ...LANGUAGE, ...BUILT_INS, ...HOST, ...USM],
};
