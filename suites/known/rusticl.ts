/** Known bugs of rusticl on llvmpipe. Its math functions are those of libclc. */
import { CL } from "../../ffi/mod.ts";
import { isInBox } from "../conformance/pixels/picture.ts";
import { openclApi, openclC } from "../kit/specification.ts";
import type { Bug, Driver } from "./bug.ts";
import {
  EDGE_CASES,
  LAYERS_A_ROW_APART,
  NORMALIZED_NAN,
  POSITIVE_ZERO_OF_SIGN,
  SIGN_AT_POLES,
  ULP_LIMITS,
  ZERO_OF_FRACT,
  ZERO_OF_HALF_TURNS,
} from "./common.ts";
import { invalidCalls } from "./invalid_calls.ts";
import {
  channel,
  crashes,
  either,
  floatResult,
  gives,
  hangs,
  hasAllLanes,
  integerResult,
  isWrongSaturation,
  isWrongZero,
  neverCalled,
  prints,
  unfinished,
  value,
} from "./symptoms.ts";

/** A crash in glibc's allocator, or in code that follows a pointer which has been overwritten. */
const damagedHeap = either(
  crashes("SIGABRT", /free\(\)|malloc|corrupt|munmap_chunk/),
  crashes(["SIGSEGV", "SIGTRAP"]),
);

const COMPILER: Bug[] = [
  {
    id: "llvmpipe-loop-limit",
    cases: "compiler/directed/longLoop",
    explains: value(({ actual }) =>
      actual ===
        Array.from({ length: 65_535 }).reduce<number>((x, _, n) => Math.imul(x, 5) + n >>> 0, 0)
    ),
    cause: "llvmpipe ends every loop after 65,535 turns",
    rule: "a loop has no limit",
    link: openclC("the-opencl-c-programming-language"),
    workaround: "split long loops over several launches",
  },
  {
    id: "llvmpipe-struct-argument-index",
    cases: "api/usable/parameterSize",
    explains: crashes("SIGSEGV", /load_kernel_arg/),
    cause: "llvmpipe crashes on an array in a struct argument that is indexed in a loop",
    rule: "an argument is an ordinary variable",
    link: openclApi("clSetKernelArg"),
    workaround: "pass the struct in a buffer",
  },
  {
    id: "rusticl-missing-dimension-panic",
    cases: "workgroup/ids/outOfRange",
    explains: crashes("SIGABRT", /failed to initiate panic|panicked/),
    cause: "the compiler crashes on a work-item function with a dimension that is out of range",
    rule: "each function has a result for it",
    link: openclC("work-item-functions"),
  },
  {
    id: "rusticl-alignment",
    sometimes: "vectors/alignment/{long,ulong}/width=16",
    explains: gives(64, 0),
    cause: "constants and buffers are aligned to only 64 bytes",
    rule: "a long16 is aligned to 128",
    link: openclC("alignment-of-types"),
  },
  {
    id: "rusticl-printf-percent",
    cases: "printf/strings/percent",
    explains: prints(/^100%% of 5%%?\n$/),
    cause: "printf prints %% as two characters",
    rule: "it stands for one %",
    link: openclC("printf-format-string"),
  },
  {
    id: "rusticl-printf-excess",
    cases: "printf/strings/excess",
    explains: prints(/^1\n\n100%% of 0%%\n$/),
    cause: "printf takes an excess argument for the start of another call",
    rule: "it must be ignored",
    link: openclC("printf-format-string"),
  },
  {
    id: "rusticl-printf-vectors",
    cases: "printf/vectors/{char,short,long,flags}",
    explains: hasAllLanes,
    cause: "printf misreads the signs, the upper halves and the alignment of vectors",
    rule: "it takes every vector",
    link: openclC("printf-format-string"),
  },
  {
    id: "llvmpipe-widened-comparison",
    cases: "compiler/directed/widenedComparison",
    explains: gives(1, 0),
    cause: "a comparison of a widened int with a long constant is wrong",
    rule: "it is the comparison of their values",
    link: openclC("operators-relational"),
    triggers: ["comparison+long"],
  },
  {
    id: "llvmpipe-choice-of-char",
    cases: "compiler/directed/choiceOfChar",
    explains: crashes("SIGSEGV"),
    cause: "the compiler crashes on a choice between a char and a constant",
    rule: "the kernel is valid",
    link: openclC("operators-ternary-selection"),
    triggers: ["comparison+narrow"],
  },
  {
    id: "llvmpipe-lane-in-loop",
    cases: "compiler/directed/laneInLoop",
    explains: value(({ expected, actual }) => actual === Number(expected) - 1),
    cause:
      "a work-item that leaves a loop before the others reads a lane of a vector one turn too late",
    rule: "each work-item has its own variables",
    link: openclC("the-opencl-c-programming-language"),
    triggers: ["loop+vector"],
  },
  {
    id: "llvmpipe-load-in-loop",
    cases: "compiler/directed/loadInLoop",
    explains: gives(0, 7),
    cause: "a work-item that leaves a loop before the others loses a value that it loaded there",
    rule: "each work-item has its own variables",
    link: openclC("the-opencl-c-programming-language"),
    triggers: ["loop+global-store"],
  },
];

const BUILT_INS: Bug[] = [
  { id: "rusticl-zero-of-half-turns", ...ZERO_OF_HALF_TURNS },
  { id: "rusticl-zero-of-fract", ...ZERO_OF_FRACT },
  { id: "rusticl-lgamma-sign-at-poles", ...SIGN_AT_POLES },
  { id: "rusticl-sign-of-zero", ...POSITIVE_ZERO_OF_SIGN },
  {
    id: "rusticl-erfc",
    sometimes: "math/erfc/float",
    explains: floatResult(({ inputs: [x], error }) => x > 1 && error < 100),
    cause: "erfc is off by up to 100 ulp just below a power of two",
    rule: "the limit is 16 ulp",
    link: ULP_LIMITS,
  },
  {
    id: "rusticl-tgamma",
    cases: "math/tgamma/float",
    explains: floatResult(({ inputs: [x], actual, error }) =>
      error < 256 || (actual === Infinity && (x === 0 || x < -34))
    ),
    cause:
      "tgamma is computed as exp(lgamma(x)), which is off by dozens of ulps, and gives +∞ for -0 and below -34",
    rule: "the limit is 16 ulp",
    link: ULP_LIMITS,
  },
  {
    id: "rusticl-lgamma-infinity",
    cases: "math/lgamma/float",
    sometimes: "math/lgamma_r/float",
    explains: floatResult(({ inputs: [x], output, actual }) =>
      output === 0 && x === -Infinity && actual === x
    ),
    cause: "lgamma(-∞) is -∞",
    rule: "C99 prescribes +∞",
    link: EDGE_CASES,
  },
  {
    id: "rusticl-wrong-zeros",
    cases: "math/{remainder,nextafter,fma}/float",
    explains: floatResult(isWrongZero),
    cause: "remainder, nextafter and fma give some zeros the wrong sign",
    rule: "C99 prescribes the sign",
    link: EDGE_CASES,
  },
  {
    id: "rusticl-mad-sat",
    cases: "integer/mad_sat/long",
    explains: integerResult(isWrongSaturation),
    cause: "mad_sat of longs saturates for some products that are zero or small",
    rule: "only a result beyond the type saturates",
    link: openclC("integer-functions"),
  },
  {
    id: "rusticl-normalize-infinity",
    sometimes: "geometric/normalize",
    explains: floatResult(({ inputs, output, actual }) => {
      const positive = inputs.filter((x) => x === Infinity).length;
      const isShareOfPositive = inputs[output] === Infinity &&
        Math.abs(actual - 1 / Math.sqrt(positive)) < 1e-6;
      return inputs.includes(-Infinity) && (isShareOfPositive || !(Math.abs(actual) > 0));
    }),
    cause:
      "normalize counts a lane of -∞ as 0, and so gives zeros, NaNs or too much in other lanes",
    rule: "OpenCL C says how an infinity counts",
    link: EDGE_CASES,
  },
  {
    id: "rusticl-normalize-disregards-nan",
    sometimes: "geometric/normalize",
    explains: floatResult(({ inputs, output, actual }) => {
      const largest = Math.max(...inputs.filter((x) => !Number.isNaN(x)).map(Math.abs));
      return inputs.includes(NaN) && (largest < 2 ** -126 || largest === Infinity) &&
        (inputs[output] === Infinity ? actual >= 0.5 && actual <= 1 : actual === 0);
    }),
    cause: "normalize disregards a NaN if the vector's other lanes are zeros, or one is infinite",
    rule: "OpenCL C prescribes a vector of NaNs",
    link: EDGE_CASES,
  },
  { id: "rusticl-normalize-nan", ...NORMALIZED_NAN },
];

const HOST: Bug[] = [
  {
    id: "rusticl-finish-after-flush",
    cases: "queue/finish",
    explains: unfinished(({ wasFlushed }) => wasFlushed),
    cause: "clFinish does not wait for commands that have already been flushed",
    rule: "it must wait for all of them",
    link: openclApi("clFinish"),
    workaround: "wait for the last command's event",
  },
  {
    id: "rusticl-finish-last-only",
    sometimes: "queue/finish",
    explains: unfinished(({ isLastComplete }) => isLastComplete),
    cause: "clFinish waits for the last event only, and marks the others complete later",
    rule: "it must wait for all of them",
    link: openclApi("clFinish"),
  },
  {
    id: "rusticl-constant-timestamps",
    cases: "queue/profiling",
    explains: value(({ actual }) => actual === "0, 1, 2, 3"),
    cause: "every profiling query is answered with the constants 0, 1, 2 and 3",
    rule: "they are readings of the device's clock",
    link: openclApi("clGetEventProfilingInfo"),
  },
  {
    id: "rusticl-image-command-type",
    cases: "events/queries/{write,fill}_image",
    explains: either(
      gives(CL.COMMAND_WRITE_BUFFER_RECT, CL.COMMAND_WRITE_IMAGE),
      gives(CL.COMMAND_FILL_BUFFER, CL.COMMAND_FILL_IMAGE),
    ),
    cause: "the events of an image's write and fill report the command type of a buffer's",
    rule: "each command has its own type",
    link: openclApi("event-command-type-table"),
  },
  {
    id: "rusticl-kernel-attributes",
    cases: "api/queries/kernel/attributes",
    explains: value(({ expected, actual }) => actual === `${expected},work_group_size_hint(1,1,1)`),
    cause: "CL_KERNEL_ATTRIBUTES adds a work_group_size_hint that the source lacks",
    rule: "it is what the kernel declares",
    link: openclApi("CL_KERNEL_ATTRIBUTES"),
  },
  { id: "rusticl-array-slice-pitch", ...LAYERS_A_ROW_APART },
  {
    id: "rusticl-buffer-image-read-origin",
    sometimes: [
      "pixels/transfer/1Dbuffer/{*/*,widest}/read",
      "pixels/copy/1Dbuffer/*/*/{to_*,within}",
    ],
    explains: channel(({ place, boxes: [box], pixelSize, source, actual }) =>
      pixelSize > 1 && isInBox(box, place) &&
      (!source || Object.is(actual, source.codeAt(source.origin[0] + place[0] * pixelSize)))
    ),
    cause: "reads and copies from a 1D buffer image take the origin as bytes",
    rule: "it counts pixels",
    link: openclApi("clEnqueueReadImage"),
    workaround: "use its buffer instead",
  },
  {
    id: "rusticl-buffer-image-map-origin",
    sometimes: "pixels/transfer/1Dbuffer/{*/*,widest}/map_read",
    explains: channel(({ place, boxes: [box], pixelSize }) => pixelSize > 1 && isInBox(box, place)),
    cause: "a mapping of part of a 1D buffer image does not hold that part's pixels",
    rule: "it must hold the latest contents",
    link: openclApi("clEnqueueMapImage"),
    workaround: "map its buffer instead",
  },
  {
    id: "rusticl-buffer-image-write-origin",
    sometimes: [
      "pixels/transfer/1Dbuffer/{*/*,widest}/{write,map_write}",
      "pixels/fill/1Dbuffer",
      "pixels/copy/*/*/*/to_1Dbuffer",
      "pixels/copy/1Dbuffer/*/*/{from_buffer,within}",
    ],
    explains: channel(({ place: [x], boxes, pixelSize, before, actual }) => {
      const isHit = boxes.some(({ origin: [origin], region: [width] }) =>
        x >= Math.floor(origin / pixelSize) && x < origin / pixelSize + width
      );
      return pixelSize > 1 && (isHit || actual === before);
    }),
    cause: "writes, fills and copies to a 1D buffer image take the origin as bytes",
    rule: "it counts pixels",
    link: openclApi("clEnqueueWriteImage"),
    workaround: "use its buffer instead",
  },
  {
    id: "rusticl-array-layer-axis",
    sometimes: [
      "pixels/transfer/1Darray/{*/*,widest}/map_*",
      "pixels/copy/1Darray/*/*/to_{2D,3D,2Darray}",
    ],
    explains: channel(({ place: [x], boxes: [box] }) => isInBox(box, [x])),
    cause: "maps and copies of a 1D image array take its layers from the wrong axis",
    rule: "the layers are the second axis",
    link: openclApi("clEnqueueMapImage"),
  },
  {
    id: "rusticl-array-overrun",
    sometimes: "pixels/{transfer,copy}/1Darray",
    explains: damagedHeap,
    cause:
      "with the wrong axis for a 1D image array's layers, a map or a copy writes beyond the image, and a later call crashes",
    rule: "the layers are the second axis",
    link: openclApi("clEnqueueMapImage"),
  },
  {
    // The crash may come in a later subcase, or between two.
    id: "rusticl-invalid-copy-overrun",
    sometimes: "api/errors/imageCopies",
    explains: damagedHeap,
    cause:
      "a copy between an image and a buffer that goes beyond its target is carried out, and overwrites the heap",
    rule: "it must be refused with CL_INVALID_VALUE",
    link: openclApi("clEnqueueCopyImageToBuffer"),
  },
  {
    id: "rusticl-late-callback-status",
    cases: "callbacks/events/{submitted,running}/after",
    explains: value(({ actual }) => actual === CL.COMPLETE),
    cause: "a callback that is registered late is given the event's present status",
    rule: "it is given the status that it was registered for",
    link: openclApi("clSetEventCallback"),
  },
  {
    id: "rusticl-no-callback-on-failure",
    cases: "callbacks/failure/{userEvent,command}",
    explains: neverCalled,
    cause: "the callback of an event that fails is never called",
    rule: "it must be called, with the error",
    link: openclApi("clSetEventCallback"),
  },
  {
    id: "rusticl-query-in-callback",
    cases: "callbacks/inside/queryEvent",
    explains: hangs,
    cause: "an event is locked during its callbacks, so a query of it from there never returns",
    rule: "a callback may make any call that does not block",
    link: openclApi("clSetEventCallback"),
    workaround: "use the status that the callback is given",
  },
  {
    id: "rusticl-local-arguments-size",
    cases: "api/kernelQueries/localMemory",
    explains: value(({ actual }) => Number(actual) === 512),
    cause: "CL_KERNEL_LOCAL_MEM_SIZE leaves out the local arguments",
    rule: "it must include them",
    link: openclApi("CL_KERNEL_LOCAL_MEM_SIZE"),
  },
  ...invalidCalls("rusticl", {
    SIGABRT: { clCreateProgramWithBinary: "garbage" },
    SIGSEGV: { clCreateProgramWithBuiltInKernels: "unknown_name null_names" },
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
      clEnqueueNDRangeKernel: "large_group",
    },
  }),
];

export const RUSTICL: Driver = {
  name: "rusticl",
  platform: "rusticl",
  seenOn: ["22.3"],
  deviceType: "cpu",
  bugs: [...COMPILER, ...BUILT_INS, ...HOST],
};
