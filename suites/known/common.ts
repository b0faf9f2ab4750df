/** What several drivers get wrong alike. Each driver's file gives these an id of its own. */
import { CL } from "../../ffi/mod.ts";
import { isInBox } from "../conformance/pixels/picture.ts";
import { type FloatType, neighbour } from "../kit/numbers/types.ts";
import { intelUsm, openclApi, openclC } from "../kit/specification.ts";
import type { Bug } from "./bug.ts";
import { hasNaN, isAnOperand } from "./conditions.ts";
import {
  channel,
  floatResult,
  gives,
  is,
  isWrongZero,
  neverCalled,
  returns,
  value,
} from "./symptoms.ts";

type Common = Omit<Bug, "id">;

/** The limits on the errors of the math functions. */
export const ULP_LIMITS: string = openclC("relative-error-as-ulps");
/** The control of a bug with barriers: kernels in which the whole group takes the same way to each. */
export const PLAIN_BARRIERS = "workgroup/barriers/{straight,loop}";
/** The results that are prescribed for zeros, infinities and NaNs. */
export const EDGE_CASES: string = openclC("edge-case-behavior");

export const ZERO_OF_HALF_TURNS: Common = {
  cases: "math/{sin,cos,tan}pi/{float,double}",
  symptom: floatResult({
    when: ({ inputs: [x] }) => [0.5, 1].includes(Math.abs(x) % 2),
    gives: isWrongZero,
  }),
  cause: "sinpi, cospi and tanpi give some of their zeros the wrong sign",
  rule: "OpenCL C prescribes the sign of every zero of sinpi, cospi and tanpi",
  link: EDGE_CASES,
};

export const ZERO_OF_FRACT: Common = {
  cases: "math/fract",
  symptom: floatResult({
    when: ({ inputs: [x], output }) => output === 0 && (Object.is(x, -0) || x === -Infinity),
    gives: isWrongZero,
  }),
  cause: "fract gives +0 for -0 and for -∞",
  rule: "OpenCL C prescribes -0 for fract(-0) and fract(-∞)",
  link: EDGE_CASES,
};

export const FRACT_OF_INFINITY: Common = {
  sometimes: "math/fract",
  symptom: floatResult({
    when: ({ inputs: [x], output }) => output === 0 && !Number.isFinite(x),
    gives: ({ type, actual }) => actual === neighbour(type as FloatType, 1, -1),
  }),
  cause: "fract of an infinity or a NaN is the largest value below 1",
  rule: "fract must give a zero for an infinity, and a NaN for a NaN",
  link: EDGE_CASES,
};

export const SIGN_AT_POLES: Common = {
  cases: "math/lgamma_r",
  symptom: floatResult({
    when: ({ inputs: [x], output }) => output === 1 && x <= 0 && Number.isInteger(x),
    gives: ({ actual }) => Math.abs(Number(actual)) === 1,
  }),
  cause: "lgamma_r stores a sign of ±1 for zero and for negative integers",
  rule: "lgamma_r must store a sign of 0 at the poles of the gamma function",
  link: EDGE_CASES,
};

export const POSITIVE_ZERO_OF_SIGN: Common = {
  cases: "common/sign",
  sometimes: "geometric/normalize",
  symptom: floatResult({
    when: ({ inputs, output }) => Object.is(inputs[output], -0),
    gives: isWrongZero,
  }),
  cause: "sign and normalize give +0 for -0",
  rule: "sign(-0) and normalize(-0) must be -0",
  link: openclC("common-functions"),
};

export const CLAMPED_NAN: Common = {
  cases: "common/clamp",
  symptom: floatResult({ when: hasNaN, gives: isAnOperand }),
  cause: "clamp picks the wrong operand if one of them is a NaN",
  rule: "clamp is defined by fmin and fmax, which ignore a NaN operand",
  link: openclC("common-functions"),
};

export const SPIRV_DEBUG_NAME: Common = {
  cases: "spirv/instructions/debugName",
  symptom: returns(/^clCreateKernel/, "INVALID_KERNEL_NAME"),
  control: "spirv/instructions/booleans",
  cause:
    "a SPIR-V kernel whose function has another debug name cannot be found by its entry point's name",
  rule: "a debug name (OpName) has no effect on a module",
  link: openclApi("clCreateKernel"),
  workaround: "strip the debug names",
};

export const NO_CALLBACK_ON_FAILURE: Common = {
  cases: "callbacks/failure/{userEvent,command}",
  symptom: neverCalled,
  control: "callbacks/userEvent",
  cause: "the callback of an event that fails is never called",
  rule: "an event's callback must be called with the error if its command fails",
  link: openclApi("clSetEventCallback"),
};

export const NORMALIZED_NAN: Common = {
  cases: "geometric/normalize/{float,double}/width=1",
  sometimes: "geometric/normalize/*/sweep/width=1",
  symptom: floatResult({
    when: hasNaN,
    gives: is(0),
  }),
  cause: "normalize of a scalar NaN is 0",
  rule: "normalize of a NaN must be a NaN",
  link: EDGE_CASES,
};

export const LAYERS_A_ROW_APART: Common = {
  cases: "pixels/transfer/1Darray/*/*/{read,write}/padded_slices",
  sometimes: "pixels/transfer/1Darray/*/*/create/padded_slices",
  // The first layer is in its place either way, and a write changes nothing outside its box.
  symptom: channel({
    when: ({ side, place, boxes: [box] }) =>
      isInBox(box, place) ? place[1] > (box.origin[1] ?? 0) : side === "copy",
  }),
  control: "pixels/transfer/1Darray/*/*/{read,write}",
  cause: "the layers of a 1D image array are taken to be a row pitch apart in host memory",
  rule: "the layers of a 1D image array are a slice pitch apart",
  link: openclApi("clEnqueueReadImage"),
  workaround: "give a slice pitch that equals the row pitch",
};

export const SIZE_OF_MISSING_DIMENSION: Common = {
  cases: "workgroup/ids/outOfRange",
  inSource: /get_(local_size|global_size|num_groups)\s*\(\s*[3-9]/,
  symptom: gives(0, 1),
  control: "workgroup/ids/1D",
  cause:
    "get_local_size and the other size functions return 0 for a dimension that is out of range",
  rule: "the size of a dimension that is out of range must be 1",
  link: openclC("work-item-functions"),
};

export const NARROW_ENQUEUE_CAPABILITIES: Common = {
  cases: "api/answers/deviceEnqueueCapabilities",
  symptom: gives(4n, 8),
  control: "api/answers/singleFpConfig",
  cause: "the answer to CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES has 32 bits",
  rule: "a cl_bitfield has 64 bits",
  link: openclApi("CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES"),
};

export const CALLBACK_STATUS_ON_FAILURE: Common = {
  cases: "callbacks/failure",
  symptom: gives(0, "an error"),
  control: "callbacks/userEvent",
  cause: "the callback of an event that has failed is given CL_COMPLETE",
  rule: "a failed event's callback must be given the error",
  link: openclApi("clSetEventCallback"),
  workaround: "ask the event for its status",
};

/** A blocking free returns while a kernel that uses the memory is queued, submitted or running. */
export const EARLY_BLOCKING_FREE = {
  symptom: value({
    gives: ({ actual }) =>
      [CL.QUEUED, CL.SUBMITTED, CL.RUNNING].some((status) => status === actual),
  }),
  control: "usm/blockingFree/*/argument",
  rule: "a blocking free must wait for every enqueued command that may use the memory",
  link: intelUsm("_freeing_allocations"),
  workaround: "call clFinish first",
};
