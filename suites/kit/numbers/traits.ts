/** What a device declares of its arithmetic. */
import { CL, type Device } from "../../../ffi/mod.ts";
import type { Rounding } from "./real.ts";
import type { FloatType } from "./types.ts";

/** What the right result depends on, besides the inputs. */
export interface Traits {
  /** The device's version of OpenCL, such as 1.2. It is judged by that version's specification. */
  readonly version: number;
  /** The device has the embedded profile. */
  readonly embedded: boolean;
  /** Whether subnormal values of a type may become zero. */
  flushes(type: FloatType): boolean;
  /** How a type's arithmetic rounds. */
  rounding(type: FloatType): Rounding;
  /** Whether a type's arithmetic has infinities and NaNs. */
  hasInfinities(type: FloatType): boolean;
}

/** The traits of a device. Only the embedded profile and `half` may lack more than subnormals. */
export function readTraits(device: Device): Traits {
  const { version, embedded } = device;
  const required = CL.FP_INF_NAN | CL.FP_ROUND_TO_NEAREST;
  const configs: Record<string, number> = {
    float: device.info("singleFpConfig") | (embedded ? 0 : required),
    double: required | CL.FP_DENORM,
    half: device.has("cl_khr_fp16") ? device.info("halfFpConfig") : 0,
  };
  return {
    version,
    embedded,
    flushes: ({ name }) => !(configs[name] & CL.FP_DENORM),
    rounding: ({ name }) => configs[name] & CL.FP_ROUND_TO_NEAREST ? "rte" : "rtz",
    hasInfinities: ({ name }) => Boolean(configs[name] & CL.FP_INF_NAN),
  };
}
