/** Known bugs of rusticl on llvmpipe. Its math functions are those of libclc. */
import { CL } from "../../ffi/mod.ts";
import { isInBox } from "../conformance/pixels/picture.ts";
import type { ValueEvidence } from "../kit/checks/expect.ts";
import { TYPES } from "../kit/numbers/types.ts";
import { openclApi, openclC } from "../kit/specification.ts";
import type { Bug, Driver } from "./bug.ts";
import { ADDRESS_OF_LITERAL, CONSTANT_NAN, EXTERN_INLINE, namesInHeader } from "./clang.ts";
import {
  EDGE_CASES,
  LAYERS_A_ROW_APART,
  NO_CALLBACK_ON_FAILURE,
  NORMALIZED_NAN,
  POSITIVE_ZERO_OF_SIGN,
  SIGN_AT_POLES,
  ULP_LIMITS,
  ZERO_OF_FRACT,
  ZERO_OF_HALF_TURNS,
} from "./common.ts";
import { endOnSideOfProduct, madSatGives, WRAPS_NEAR_THE_ENDS } from "./conditions.ts";
import { invalidCalls } from "./invalid_calls.ts";
import {
  buildFails,
  channel,
  crash,
  crashes,
  floatResult,
  gives,
  hangs,
  is,
  isWithin,
  isWrongZero,
  observation,
  observes,
  prints,
  type Symptom,
  unfinished,
  value,
  wrongBytes,
} from "./symptoms.ts";

/**
 * A crash in glibc's allocator, in code that follows a pointer which has been overwritten, or in one of V8's
 * checks of its own data, in a worker that has begun one of some subcases.
 */
const heapDamagedBy = (subcase: RegExp): Symptom =>
  crash({
    when: ({ subcases }) => subcases.some((key) => subcase.test(key)),
    gives({ signal, output }): boolean {
      // Deno turns a failed check of V8's into an ordinary exit.
      if (!signal) return /Fatal error in .*: Check failed/.test(output);
      if (signal === "SIGABRT") return /free\(\)|malloc|corrupt|munmap_chunk/.test(output);
      return signal === "SIGSEGV" || signal === "SIGTRAP";
    },
  });

/** Whether a float is a zero, once subnormals are flushed. */
const isFlushed = (x: number): boolean => Math.abs(x) < TYPES.float.minNormal;

/** Whether the lanes of a printed vector are right as unsigned chars or shorts, or as ints. */
function hasRightLowBits({ expected, actual }: ValueEvidence): boolean {
  const lanes = String(expected).match(/-?\d+/g)?.map(BigInt) ?? [];
  const narrowings = [TYPES.uchar, TYPES.ushort, TYPES.int];
  return narrowings.some(({ wrap }) => actual === `${lanes.map(wrap).join()}\n`);
}

const COMPILER: Bug[] = [
  {
    id: "llvmpipe-loop-limit",
    cases: "compiler/directed/longLoop",
    symptom: value({
      gives: ({ actual }) =>
        actual ===
          Array.from({ length: 65_535 }).reduce<number>((x, _, n) => Math.imul(x, 5) + n >>> 0, 0),
    }),
    control: "workgroup/barriers/loop",
    inSource: /\b(for|while|goto)\b/,
    cause: "llvmpipe ends every loop after 65,535 iterations",
    rule: "a loop may run for any number of iterations",
    link: openclC("the-opencl-c-programming-language"),
    workaround: "split long loops over several launches",
  },
  {
    id: "llvmpipe-struct-argument-index",
    cases: "api/usable/parameterSize",
    symptom: crashes("SIGSEGV", /load_kernel_arg/),
    control: "compiler/structArguments",
    cause: "llvmpipe crashes on an array in a struct argument that is indexed in a loop",
    rule: "a struct argument may be indexed like any other variable",
    link: openclApi("clSetKernelArg"),
    workaround: "pass the struct in a buffer",
  },
  {
    id: "rusticl-missing-dimension-panic",
    cases: "workgroup/ids/outOfRange",
    symptom: crashes("SIGABRT", /failed to initiate panic|panicked/),
    control: "workgroup/ids/1D",
    cause: "the compiler crashes on a work-item function with a dimension that is out of range",
    rule: "every work-item function has a defined result for a dimension that is out of range",
    link: openclC("work-item-functions"),
  },
  {
    id: "rusticl-alignment",
    sometimes: "vectors/alignment/{long,ulong}/width=16",
    symptom: gives(64, 0),
    control: "vectors/alignment/int/width=16",
    cause: "constants and buffers are aligned to only 64 bytes",
    rule: "a long16 must be aligned to 128 bytes",
    link: openclC("alignment-of-types"),
  },
  {
    id: "rusticl-printf-percent",
    cases: "printf/strings/percent",
    symptom: prints(/^100%% of 5%%?\n$/),
    control: "printf/strings/plain",
    cause: "printf prints %% as two characters",
    rule: "printf must print %% as one %",
    link: openclC("printf-format-string"),
  },
  {
    id: "rusticl-printf-excess",
    cases: "printf/strings/excess",
    symptom: prints(/^1\n\n100%% of 0%%\n$/),
    control: "printf/strings/mixed",
    cause: "printf takes an excess argument for the start of another call",
    rule: "printf must ignore excess arguments",
    link: openclC("printf-format-string"),
  },
  {
    id: "rusticl-printf-vectors",
    cases: "printf/vectors/{char,short,long,flags}",
    symptom: [value({ gives: hasRightLowBits }), prints("0xfa,0x1|  +0.0,  +0.0|2  ,0  |")],
    control: "printf/vectors/{int,float}",
    cause: "printf misreads the signs, the upper halves and the alignment of vectors",
    rule: "printf must print vectors of every type and width",
    link: openclC("printf-format-string"),
  },
  {
    id: "llvmpipe-widened-comparison",
    cases: ["compiler/directed/widenedComparison", "language/conversions/addressTypes"],
    symptom: [gives(1, 0), gives(0, 1)],
    control: "integer/greater_equal/long",
    cause: "a comparison of a widened int with a long constant is wrong",
    rule: "integers must be compared by their values",
    link: openclC("operators-relational"),
    triggers: ["comparison+long"],
  },
  {
    id: "llvmpipe-choice-of-char",
    cases: "compiler/directed/choiceOfChar",
    symptom: crashes("SIGSEGV"),
    control: "compiler/directed/choiceOfSwizzle",
    cause: "the compiler crashes on a choice between a char and a constant",
    rule: "a valid kernel must compile",
    link: openclC("operators-ternary-selection"),
    triggers: ["comparison+narrow"],
  },
  {
    id: "llvmpipe-lane-in-loop",
    cases: "compiler/directed/laneInLoop",
    symptom: value({ gives: ({ expected, actual }) => actual === Number(expected) - 1 }),
    control: "compiler/directed/divergentLoopAmongUniform",
    cause:
      "a work-item that leaves a loop before the others reads a vector's lane one iteration too late",
    rule: "each work-item has its own variables",
    link: openclC("the-opencl-c-programming-language"),
    triggers: ["loop+vector"],
  },
  {
    id: "llvmpipe-load-in-loop",
    cases: "compiler/directed/loadInLoop",
    symptom: gives(0, 7),
    control: "compiler/directed/divergentLoopAmongUniform",
    cause: "a work-item that leaves a loop before the others loses a value that it loaded there",
    rule: "each work-item has its own variables",
    link: openclC("the-opencl-c-programming-language"),
    triggers: ["loop+global-store"],
  },
];

const LANGUAGE: Bug[] = [
  {
    id: "llvmpipe-loops-of-unused-lanes",
    cases: "compiler/directed/loopsInSmallGroup",
    symptom: gives(45, 225),
    control: "language/statements/countingDown",
    cause:
      "the lanes that a small group leaves unused run its loops on inputs of 0, and can use up the limit on iterations, so that later loops run once",
    rule: "a loop runs until its condition is false",
    link: openclC("the-opencl-c-programming-language"),
    workaround: "make the group a multiple of 8 work-items",
  },
  {
    id: "rusticl-struct-by-reference",
    cases: [
      "language/functions/passed{ThreeChars,TwoFloats,Mixed,Long,Array,Nested,Union,Inline}",
      "language/functions/passed{Twice,WithItsAddress,VectorMembers,Packed,Aligned}",
    ],
    symptom: [gives(11, 1), gives(5, 1)],
    control: "language/functions/passedOn",
    cause:
      "a private struct or union that is passed by value is not copied, so the function shares the caller's",
    rule: "a function gets a copy of each argument",
    link: openclC("private-or-private"),
    workaround: "copy the parameter into a variable before changing it",
    triggers: ["by-value+struct"],
  },
  {
    id: "rusticl-initialised-byte-array",
    cases: [
      "language/conversions/boolArray",
      "language/initialisers/{sizedByList,bools,arrayOfStructs,firstOfUnion,threeLanes,packedStructs}InPrivate",
      "language/initialisers/{string,unterminatedString,strings,stringInStruct}InPrivate",
      "language/types/{packedInPrivate,alignedVariables}",
      "language/vectors/lanesInArray",
    ],
    symptom: crashes("SIGSEGV"),
    control: "language/pointers/privateBytes",
    cause: "the compiler crashes on a private array that has bytes and a constant initialiser",
    rule: "a valid kernel must compile",
    link: openclC("the-opencl-c-programming-language"),
    workaround: "assign each element, or make the array constant",
  },
  {
    id: "rusticl-literal-of-constants",
    cases: "compiler/directed/literalOfLongs",
    symptom: crashes("SIGSEGV"),
    control: "compiler/directed/literalOfVectors",
    cause:
      "the translation from SPIR-V crashes on an array literal of constant longs or vectors (SPIRVBin::to_nir)",
    rule: "a valid kernel must compile",
    link: openclC("the-opencl-c-programming-language"),
    workaround: "make it a named constant array",
    triggers: ["compound-literal+long", "compound-literal+vector"],
  },
  {
    id: "rusticl-remainder-of-long",
    cases: "compiler/directed/remainderOfLong",
    symptom: value({
      when: ({ expected }) => Number(expected) < 0,
      gives: ({ expected, actual }) => actual === Number(expected) + 8,
    }),
    control: "integer/mul_hi/long",
    cause: "a negative long modulo a constant power of two gives a positive remainder",
    rule: "as in C99, a remainder has the sign of the dividend",
    link: openclC("operators-arithmetic"),
    triggers: ["operation remainder+long"],
  },
  {
    id: "rusticl-addresses-in-initialisers",
    cases:
      "language/initialisers/{pointersToStrings,addressConstant,tableOfAddresses,tableOfStrings}",
    symptom: crashes("SIGABRT", /Option::unwrap/),
    control: "language/conversions/chosenString",
    cause: "the driver panics on a constant initialiser that holds an address",
    rule: "the address of a constant may initialise a pointer",
    link: openclC("constant-or-constant"),
  },
  {
    id: "rusticl-unroll-hint",
    cases: "language/additions/unrollHints",
    symptom: crashes("SIGABRT", /Option::unwrap/),
    control: "language/statements/noTurns",
    cause: "the driver panics on loops with opencl_unroll_hint",
    rule: "a compiler may ignore opencl_unroll_hint, but must accept it",
    link: openclC("specifying-attribute-for-unrolling-loops"),
  },
  {
    id: "rusticl-unsized-extern-array",
    cases: "language/functions/externConstant",
    symptom: crash({ gives: ({ output }) => /InvalidArraySize/.test(output) }),
    control: "language/functions/undefinedAndUnused",
    cause: "the process exits if an extern array without a size is used before its definition",
    rule: "an array may be declared before its size is known",
    link: openclC("storage-class-specifiers"),
    workaround: "give the size in the declaration",
  },
  {
    id: "rusticl-stale-struct-copy",
    cases: "language/pointers/structIn{Private,Local,Global}",
    symptom: gives(3, 4),
    control: "language/types/structSwap",
    cause: "a copy of a struct misses an earlier store to an array member at a computed index",
    rule: "assigning a struct copies its current value",
    link: openclC("operators-assignment"),
  },
  {
    id: "rusticl-structs-of-bytes",
    cases: "language/types/neighbouringBytes",
    symptom: gives(8, 9),
    control: "language/pointers/vectorDataInGlobal",
    cause: "assignments to neighbouring structs of three bytes store wrong bytes",
    rule: "assigning a struct copies each member",
    link: openclC("operators-assignment"),
  },
  {
    id: "rusticl-packed-structs",
    cases: "language/types/{packedInGlobal,packedInLocal,packedMember}",
    symptom: value({}),
    control: "language/types/packedLayout",
    cause: "the members of a packed struct are written or read at wrong offsets",
    rule: "a packed struct has no padding",
    link: openclC("specifying-attributes-of-types"),
  },
  {
    id: "rusticl-local-alignment",
    cases: "language/kernels/variables",
    symptom: value({ when: ({ index }) => index % 8 === 7 }),
    control: "language/types/alignedMember",
    cause: "the aligned attribute of a local array is disregarded",
    rule: "the aligned attribute gives a variable a minimum alignment",
    link: openclC("specifying-attributes-of-variables"),
  },
  {
    id: "rusticl-zero-minus-zero",
    cases: "language/operators/signedZeros",
    symptom: gives(-(2 ** 31), 0),
    control: "language/operators/unorderedComparisons",
    cause: "0.0f - x and -x + 0.0f are compiled as -x, which is -0 where x is 0",
    rule: "without -cl-no-signed-zeros, the sign of a zero follows IEEE 754",
    link: openclC("operators-arithmetic"),
  },
  {
    id: "rusticl-mixed-spirv-versions",
    cases: "language/programs/{staticInTwoObjects,printfInObjects}",
    symptom: buildFails(/Conflicting SPIR-V versions/),
    control: "compiler/link/objects",
    cause: "objects do not link if the compiler has given them different versions of SPIR-V",
    rule: "objects that one driver has compiled can be linked",
    link: openclApi("clLinkProgram"),
  },
  {
    id: "rusticl-extern-inline",
    ...EXTERN_INLINE,
    cases: "language/functions/externInline",
    symptom: buildFails(/Unresolved external reference to "externInline_f"/),
  },
  { id: "rusticl-address-of-literal", ...ADDRESS_OF_LITERAL },
  { id: "rusticl-constant-nan", ...CONSTANT_NAN },
  { id: "rusticl-names-in-header", ...namesInHeader(["format"]) },
];

const BUILT_INS: Bug[] = [
  { id: "rusticl-zero-of-half-turns", ...ZERO_OF_HALF_TURNS },
  { id: "rusticl-zero-of-fract", ...ZERO_OF_FRACT },
  { id: "rusticl-lgamma-sign-at-poles", ...SIGN_AT_POLES },
  { id: "rusticl-sign-of-zero", ...POSITIVE_ZERO_OF_SIGN },
  {
    id: "rusticl-erfc",
    sometimes: "math/erfc/float",
    symptom: floatResult({
      when: ({ inputs: [x] }) => x > 2 && Math.log2(x) % 1 > 0.9,
      gives: isWithin(100),
    }),
    cause: "erfc is off by up to 100 ulp just below a power of two",
    rule: "the error limit of erfc is 16 ulp",
    link: ULP_LIMITS,
  },
  {
    id: "rusticl-tgamma",
    cases: "math/tgamma/float",
    symptom: [
      // In between, lgamma is small, and so is its error.
      floatResult({ when: ({ inputs: [x] }) => x < 2 ** -6 || x > 5, gives: isWithin(256) }),
      floatResult({ when: ({ inputs: [x] }) => x === 0 || x < -34, gives: is(Infinity) }),
    ],
    cause:
      "tgamma is computed as exp(lgamma(x)), which is off by dozens of ulps, and gives +∞ for -0 and below -34",
    rule: "the error limit of tgamma is 16 ulp",
    link: ULP_LIMITS,
  },
  {
    id: "rusticl-lgamma-infinity",
    cases: "math/lgamma/float",
    sometimes: "math/lgamma_r/float",
    symptom: floatResult({
      when: ({ inputs: [x], output }) => output === 0 && x === -Infinity,
      gives: is(-Infinity),
    }),
    cause: "lgamma(-∞) is -∞",
    rule: "lgamma(-∞) must be +∞",
    link: EDGE_CASES,
  },
  {
    id: "rusticl-wrong-zeros",
    cases: "math/{remainder,nextafter,fma}/float",
    symptom: floatResult({
      // The last operand is a zero or is flushed to one. For fma, so is a factor.
      when: ({ inputs }) =>
        isFlushed(inputs.at(-1)!) && (inputs.length < 3 || inputs.slice(0, 2).some(isFlushed)),
      gives: isWrongZero,
    }),
    control: "math/{fmod,multiply}/float",
    cause: "remainder, nextafter and fma give some zeros the wrong sign",
    rule: "C99 prescribes the sign of every zero of remainder, nextafter and fma",
    link: EDGE_CASES,
  },
  {
    id: "rusticl-mad-sat",
    cases: "integer/mad_sat/long",
    symptom: [
      WRAPS_NEAR_THE_ENDS,
      madSatGives(
        ({ type }) => type.min,
        ({ factors, product }) => product === 0n && factors.some((x) => x < 0n),
      ),
      madSatGives(
        endOnSideOfProduct,
        ({ type, product }) => product === type.min || product === type.max,
      ),
    ],
    cause: "mad_sat of longs saturates for some products that are zero or small",
    rule: "mad_sat must saturate exactly when the result is beyond the type's range",
    link: openclC("integer-functions"),
  },
  {
    id: "rusticl-normalize-infinity",
    sometimes: "geometric/normalize",
    symptom: floatResult({
      when: ({ inputs }) => inputs.includes(-Infinity),
      gives: ({ inputs, output, actual }) => {
        const positive = inputs.filter((x) => x === Infinity).length;
        const isShareOfPositive = inputs[output] === Infinity &&
          Math.abs(actual - 1 / Math.sqrt(positive)) < 1e-6;
        return isShareOfPositive || !(Math.abs(actual) > 0);
      },
    }),
    cause:
      "normalize treats a lane of -∞ as 0, and so gives zeros, NaNs or too large a value in other lanes",
    rule: "normalize must treat infinite lanes as ±1 and the others as zeros",
    link: EDGE_CASES,
  },
  {
    id: "rusticl-normalize-disregards-nan",
    sometimes: "geometric/normalize",
    symptom: floatResult({
      when: ({ inputs }) => {
        const others = inputs.filter((x) => !Number.isNaN(x));
        return inputs.includes(NaN) && (others.every(isFlushed) || !others.every(Number.isFinite));
      },
      gives: ({ inputs, output, actual }) =>
        inputs[output] === Infinity ? actual >= 0.5 && actual <= 1 : actual === 0,
    }),
    cause: "normalize disregards a NaN if the vector's other lanes are zeros, or one is infinite",
    rule: "normalize must give a NaN in every lane if any lane is a NaN",
    link: EDGE_CASES,
  },
  { id: "rusticl-normalize-nan", ...NORMALIZED_NAN },
];

const HOST: Bug[] = [
  {
    id: "rusticl-finish-after-flush",
    cases: "queue/finish",
    sometimes: "sequences/*/*/finished",
    symptom: [
      unfinished({ when: ({ wasFlushed }) => wasFlushed }),
      observation({
        when: ({ what }) => what.endsWith("after clFinish"),
        gives: ({ actual }) => actual > CL.COMPLETE,
      }),
    ],
    control: "queue/events",
    cause: "clFinish does not wait for commands that have already been flushed",
    rule: "clFinish must return only after all of the queue's commands have completed",
    link: openclApi("clFinish"),
    workaround: "wait for the last command's event",
  },
  {
    id: "rusticl-finish-last-only",
    sometimes: "queue/finish",
    symptom: unfinished({ when: ({ isLastComplete }) => isLastComplete }),
    control: "queue/events",
    cause: "clFinish waits for the last event only, and marks the others complete later",
    rule: "clFinish must return only after all of the queue's commands have completed",
    link: openclApi("clFinish"),
  },
  {
    id: "rusticl-constant-timestamps",
    cases: "queue/profiling",
    symptom: value({ gives: is("0, 1, 2, 3") }),
    control: "sequences/events/queries/alone/buffers/kernel",
    cause: "every profiling query is answered with the constants 0, 1, 2 and 3",
    rule: "profiling times must be readings of the device's clock",
    link: openclApi("clGetEventProfilingInfo"),
  },
  {
    id: "rusticl-image-command-type",
    cases: "sequences/events/queries/alone/images/{write,fill}",
    symptom: [
      observes("query", CL.COMMAND_WRITE_BUFFER_RECT, CL.COMMAND_WRITE_IMAGE),
      observes("query", CL.COMMAND_FILL_BUFFER, CL.COMMAND_FILL_IMAGE),
    ],
    control: "sequences/events/queries/alone/images/read",
    cause:
      "the events of image writes and fills report the command types of buffer writes and fills",
    rule: "an event must report the type of its own command",
    link: openclApi("event-command-type-table"),
  },
  {
    id: "rusticl-kernel-attributes",
    cases: "api/queries/kernel/attributes",
    symptom: value({
      gives: ({ expected, actual }) => actual === `${expected},work_group_size_hint(1,1,1)`,
    }),
    control: "api/queries/program",
    cause: "CL_KERNEL_ATTRIBUTES adds a work_group_size_hint that the source lacks",
    rule: "CL_KERNEL_ATTRIBUTES must give the attributes that the kernel declares",
    link: openclApi("CL_KERNEL_ATTRIBUTES"),
  },
  { id: "rusticl-array-slice-pitch", ...LAYERS_A_ROW_APART },
  {
    id: "rusticl-buffer-image-read-origin",
    sometimes: [
      "pixels/transfer/1Dbuffer/*/*/read",
      "pixels/transfer/1Dbuffer/widest/read",
      "pixels/copy/1Dbuffer/*/*/{to_*,within}",
      "sequences/images/{read,copy,toBuffer}/1Dbuffer",
    ],
    symptom: [
      channel({
        when: ({ place, boxes: [box], pixelSize }) => pixelSize > 1 && isInBox(box, place),
        gives: ({ place, pixelSize, source, actual }) =>
          !source || Object.is(actual, source.codeAt(source.origin[0] + place[0] * pixelSize)),
      }),
      wrongBytes,
    ],
    control: "pixels/transfer/1D/*/*/read",
    cause: "reads and copies from a 1D buffer image take the origin as bytes",
    rule: "an image's origin is given in pixels",
    link: openclApi("clEnqueueReadImage"),
    workaround: "use its buffer instead",
  },
  {
    id: "rusticl-buffer-image-map-origin",
    sometimes: [
      "pixels/transfer/1Dbuffer/*/*/map_read",
      "pixels/transfer/1Dbuffer/widest/map_read",
      "sequences/images/{map*,unmap}/1Dbuffer",
    ],
    symptom: [
      channel({
        when: ({ place, boxes: [box], pixelSize }) => pixelSize > 1 && isInBox(box, place),
      }),
      wrongBytes,
    ],
    control: "pixels/transfer/1D/*/*/map_read",
    cause: "a mapping of part of a 1D buffer image does not hold that part's pixels",
    rule: "a mapping must hold the latest contents of its region",
    link: openclApi("clEnqueueMapImage"),
    workaround: "map its buffer instead",
  },
  {
    id: "rusticl-buffer-image-write-origin",
    sometimes: [
      "pixels/transfer/1Dbuffer/*/*/{write,map_write}",
      "pixels/transfer/1Dbuffer/widest/{write,map_write}",
      "pixels/fill/1Dbuffer",
      "pixels/copy/*/*/*/to_1Dbuffer",
      "pixels/copy/1Dbuffer/*/*/{from_buffer,within}",
      "sequences/images/{write,fill,fromBuffer}/1Dbuffer",
      "sequences/directed/migratedBufferImage",
    ],
    symptom: [
      channel({
        when: ({ pixelSize }) => pixelSize > 1,
        gives: ({ place: [x], boxes, pixelSize, before, actual }) =>
          actual === before ||
          boxes.some(({ origin: [origin], region: [width] }) =>
            x >= Math.floor(origin / pixelSize) && x < origin / pixelSize + width
          ),
      }),
      wrongBytes,
    ],
    control: "pixels/transfer/1D/*/*/write",
    cause: "writes, fills and copies to a 1D buffer image take the origin as bytes",
    rule: "an image's origin is given in pixels",
    link: openclApi("clEnqueueWriteImage"),
    workaround: "use its buffer instead",
  },
  {
    id: "rusticl-array-layer-axis",
    inSequence: ["images.copy 1Darray"],
    sometimes: [
      "pixels/transfer/1Darray/*/*/map_*",
      "pixels/transfer/1Darray/widest/map_*",
      "pixels/copy/1Darray/*/*/to_{2D,3D,2Darray}",
      "sequences/images/{map*,unmap}/1Darray",
    ],
    symptom: [channel({ when: ({ place: [x], boxes: [box] }) => isInBox(box, [x]) }), wrongBytes],
    control: ["pixels/transfer/2Darray/*/*/map_*", "pixels/copy/1Darray/*/*/to_1Darray"],
    cause: "maps and copies of a 1D image array take its layers from the wrong axis",
    rule: "the layers of a 1D image array are its second axis",
    link: openclApi("clEnqueueMapImage"),
  },
  {
    id: "rusticl-image-from-sub-buffer",
    cases: "sequences/images/fromBuffer/sub_*",
    symptom: wrongBytes,
    control: "sequences/images/{fromBuffer,toBuffer}/plain",
    cause: "a copy from a sub-buffer to an image ignores the sub-buffer's origin",
    rule: "an offset into a sub-buffer counts from the sub-buffer's origin",
    link: openclApi("clEnqueueCopyBufferToImage"),
    workaround: "copy from the parent buffer, with the origin added",
  },
  {
    id: "rusticl-array-overrun",
    sometimes: "pixels/{transfer,copy}/1Darray",
    symptom: heapDamagedBy(/\/(map_|to_(2D|3D))/),
    control: "pixels/{transfer,copy}/2Darray",
    cause:
      "a map or a copy of a 1D image array takes the layers from the wrong axis and writes beyond the image, so that a later call crashes",
    rule: "the layers of a 1D image array are its second axis",
    link: openclApi("clEnqueueMapImage"),
  },
  {
    // The crash may come in a later subcase, or between two.
    id: "rusticl-invalid-copy-overrun",
    sometimes: "api/errors/imageCopies",
    symptom: heapDamagedBy(/beyond|in_depth|deep_region/),
    control: "api/errors/images",
    cause:
      "a copy between an image and a buffer that goes beyond its target is carried out, and overwrites the heap",
    rule: "a copy that is out of bounds must be refused with CL_INVALID_VALUE",
    link: openclApi("clEnqueueCopyImageToBuffer"),
  },
  {
    id: "rusticl-late-callback-status",
    cases: "sequences/callbacks/late/alone",
    symptom: observation({
      when: ({ what }) => what.startsWith("the status"),
      gives: is(CL.COMPLETE),
    }),
    control: "sequences/callbacks/stages",
    cause: "a callback that is registered late is given the event's present status",
    rule: "a callback must be given the status that it was registered for",
    link: openclApi("clSetEventCallback"),
  },
  { id: "rusticl-no-callback-on-failure", ...NO_CALLBACK_ON_FAILURE },
  {
    id: "rusticl-query-in-callback",
    cases: "sequences/callbacks/query/alone",
    symptom: hangs,
    control: "sequences/callbacks/inside",
    cause: "an event is locked during its callbacks, so querying it from a callback never returns",
    rule: "a callback may make any call that does not block",
    link: openclApi("clSetEventCallback"),
    workaround: "use the status that the callback is given",
  },
  {
    id: "rusticl-local-arguments-size",
    cases: "api/kernelQueries/localMemory",
    symptom: value({ gives: ({ actual }) => Number(actual) === 512 }),
    control: "api/queries/kernel",
    cause: "CL_KERNEL_LOCAL_MEM_SIZE leaves out the local arguments",
    rule: "a kernel's local memory size must include its local arguments",
    link: openclApi("CL_KERNEL_LOCAL_MEM_SIZE"),
  },
  // The device has no built-in kernel, so this call has no valid form to serve as its control.
  {
    id: "rusticl-global-size-of-32-bits",
    cases: "large/launches/4Gi/{exactly,longer}",
    symptom: crashes("SIGABRT", /64 bit work groups not supported/),
    control: "large/launches/2Gi",
    cause: "a launch with 2^32 work-items or more in one dimension aborts",
    rule: "a global size may be any size_t of the device",
    link: openclApi("clEnqueueNDRangeKernel"),
    workaround: "split the launch, or use two dimensions",
  },
  {
    id: "rusticl-too-many-written-images",
    sometimes: "api/errors/resources/clEnqueueNDRangeKernel/written_images",
    symptom: crashes("SIGSEGV"),
    control: "api/errors/resources/clEnqueueNDRangeKernel/local_argument",
    cause: "a launch that writes more images than the device allows is run, and may crash",
    rule: "a launch with too many images must be refused with CL_OUT_OF_RESOURCES",
    link: openclApi("clEnqueueNDRangeKernel"),
  },
  ...invalidCalls("rusticl", {
    SIGSEGV: { clCreateProgramWithBuiltInKernels: "unknown_name null_names null_device" },
  }).map((bug) => ({ ...bug, control: "api/errors/*/clCreateProgramWithSource/valid" })),
  ...invalidCalls("rusticl", {
    SIGABRT: { clCreateProgramWithBinary: "garbage" },
    SUCCESS: {
      "clEnqueue*Image*": "empty_region",
      clEnqueueCopyImage: "overlap",
      "clEnqueueCopy{ImageToBuffer,BufferToImage}":
        "*_origin_beyond *_origin_in_depth deep_region beyond_buffer",
      clCreateImage: "short_pitch",
      clCreateSubBuffer: "misaligned",
      clGetEventProfilingInfo: "no_profiling",
      clGetProgramInfo: "unbuilt",
      clSetKernelArg: "reads_write_only writes_read_only null_sampler",
      clEnqueueNDRangeKernel: "large_group large_for_kernel read_images",
    },
  }),
];

export const RUSTICL: Driver = {
  name: "rusticl",
  platform: "rusticl",
  tried: ["22.3"],
  deviceType: "cpu",
  bugs: [...COMPILER, ...LANGUAGE, ...BUILT_INS, ...HOST],
};
