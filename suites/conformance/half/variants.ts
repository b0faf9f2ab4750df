/** The forms of one function that a case covers. */
import { CL, type Device } from "../../../ffi/mod.ts";
import { vector } from "../../kit/device/opencl_c.ts";
import { paddedWidth } from "../../kit/numbers/types.ts";
import { DOUBLE, FLOAT, type Format, type Rounding } from "./reference.ts";

export type Space = "global" | "local" | "private" | "constant";

/** A width and an address space: one arm of a kernel's `switch`. */
export interface Form {
  /** The arm's number. */
  arm: number;
  aligned: boolean;
  width: number;
  /** Halves from one vector to the next. */
  stride: number;
  space: Space;
}

/** A form at an address: `shift` is 1 where the pointer is only 2-byte aligned. */
export type Variant = Form & { shift: number };

export const STORE_SPACES: readonly Space[] = ["global", "local", "private"];
export const LOAD_SPACES: readonly Space[] = [...STORE_SPACES, "constant"];

export function listForms(aligned: boolean, spaces: readonly Space[]): Form[] {
  const widths = aligned ? [2, 3, 4, 8, 16] : [1, 2, 3, 4, 8, 16];
  return widths.flatMap((width) => spaces.map((space) => ({ width, space })))
    .map((form, arm) => ({
      ...form,
      arm,
      aligned,
      stride: aligned ? paddedWidth(form.width) : form.width,
    }));
}

export function listVariants(forms: readonly Form[]): Variant[] {
  return forms.flatMap((form) =>
    (form.aligned ? [0] : [0, 1]).map((shift) => ({ ...form, shift }))
  );
}

/** Such as `vstorea_half3_rtz`. */
export function functionName(
  verb: "vload" | "vstore",
  { aligned, width }: Form,
  rounding?: Rounding,
): string {
  return vector(`${verb}${aligned ? "a" : ""}_half`, width) + (rounding ? `_${rounding}` : "");
}

/** A subcase's key, such as `width=4/local/unaligned`. */
export function variantKey({ width, space, shift }: Variant): string {
  return `width=${width}/${space}/${shift ? "unaligned" : "aligned"}`;
}

/** Where value number `index` lies among halves laid out for a form. */
export function cellIndex({ width, stride }: Form, index: number): number {
  return Math.floor(index / width) * stride + index % width;
}

/** What the device's profile and extensions mean for these cases. */
export interface HalfTraits {
  formats: Format[];
  /** The rounding of a store without a suffix. */
  rounding: Rounding;
  /** Subnormal halves may become zero. */
  flushes: boolean;
  /** The distance between the halves that are tried: 1, except on a simulator, which would take days. */
  step: number;
}

export function readHalfTraits(device: Device): HalfTraits {
  const { embedded } = device;
  const nearest = device.info("singleFpConfig") & CL.FP_ROUND_TO_NEAREST;
  return {
    formats: device.has("cl_khr_fp64") ? [FLOAT, DOUBLE] : [FLOAT],
    rounding: embedded && !nearest ? "rtz" : "rte",
    flushes: embedded,
    step: device.type === "simulator" ? 8191 : 1,
  };
}
