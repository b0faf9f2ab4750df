import { CL } from "../bindings/constants.ts";
import { constantName } from "../bindings/errors.ts";
import { numeric, type ScalarName } from "../values/scalars.ts";

/** The types of image. */
export type ImageType = "1D" | "2D" | "3D" | "1Darray" | "2Darray" | "1Dbuffer";

/** A pixel format, such as `{ order: CL.RGBA, dataType: CL.FLOAT }`. */
export interface ImageFormat {
  /** The channel order. */
  order: number;
  /** The channel data type. */
  dataType: number;
}

/** An image's dimensions. */
export type Dimension = "width" | "height" | "depth" | "layers";

/** Each type's constant, its name in OpenCL C without `_t`, and the dimensions of its coordinates. */
export const IMAGE_TYPES: Readonly<
  Record<ImageType, { constant: number; inKernel: string; dimensions: readonly Dimension[] }>
> = {
  "1D": { constant: CL.MEM_OBJECT_IMAGE1D, inKernel: "image1d", dimensions: ["width"] },
  "2D": { constant: CL.MEM_OBJECT_IMAGE2D, inKernel: "image2d", dimensions: ["width", "height"] },
  "3D": {
    constant: CL.MEM_OBJECT_IMAGE3D,
    inKernel: "image3d",
    dimensions: ["width", "height", "depth"],
  },
  "1Darray": {
    constant: CL.MEM_OBJECT_IMAGE1D_ARRAY,
    inKernel: "image1d_array",
    dimensions: ["width", "layers"],
  },
  "2Darray": {
    constant: CL.MEM_OBJECT_IMAGE2D_ARRAY,
    inKernel: "image2d_array",
    dimensions: ["width", "height", "layers"],
  },
  "1Dbuffer": {
    constant: CL.MEM_OBJECT_IMAGE1D_BUFFER,
    inKernel: "image1d_buffer",
    dimensions: ["width"],
  },
};

/** Bytes per pixel of the data types that pack all channels into one word. */
const PACKED: Record<number, number> = {
  [CL.UNORM_SHORT_565]: 2,
  [CL.UNORM_SHORT_555]: 2,
  [CL.UNORM_INT_101010]: 4,
  [CL.UNORM_INT_101010_2]: 4,
};

/** How a channel is stored, for the data types that give each channel a word of its own. */
const CHANNEL_TYPES: Record<number, { type: ScalarName; isNormalised: boolean }> = {
  [CL.SNORM_INT8]: { type: "char", isNormalised: true },
  [CL.SNORM_INT16]: { type: "short", isNormalised: true },
  [CL.UNORM_INT8]: { type: "uchar", isNormalised: true },
  [CL.UNORM_INT16]: { type: "ushort", isNormalised: true },
  [CL.SIGNED_INT8]: { type: "char", isNormalised: false },
  [CL.SIGNED_INT16]: { type: "short", isNormalised: false },
  [CL.SIGNED_INT32]: { type: "int", isNormalised: false },
  [CL.UNSIGNED_INT8]: { type: "uchar", isNormalised: false },
  [CL.UNSIGNED_INT16]: { type: "ushort", isNormalised: false },
  [CL.UNSIGNED_INT32]: { type: "uint", isNormalised: false },
  [CL.HALF_FLOAT]: { type: "half", isNormalised: false },
  [CL.FLOAT]: { type: "float", isNormalised: false },
};

/** Orders with a padding channel are absent: drivers disagree on whether it takes room. */
const CHANNELS: [count: number, orders: number[]][] = [
  [1, [CL.R, CL.A, CL.INTENSITY, CL.LUMINANCE, CL.DEPTH]],
  [2, [CL.RG, CL.RA]],
  [4, [CL.RGBA, CL.BGRA, CL.ARGB, CL.ABGR, CL.sRGBA, CL.sBGRA]],
];

/** The largest pixel of any format. */
export const MAX_PIXEL_SIZE = 16;

/** The channels of a pixel, or `undefined` if the format is packed, padded or a vendor's own. */
export function channelsOf(
  { order, dataType }: ImageFormat,
): { type: ScalarName; count: number; isNormalised: boolean } | undefined {
  const count = CHANNELS.find(([, orders]) => orders.includes(order))?.[0];
  return count && dataType in CHANNEL_TYPES ? { ...CHANNEL_TYPES[dataType], count } : undefined;
}

/** The bytes of one pixel, unless the format is a vendor's own. */
export function pixelSize(format: ImageFormat): number | undefined {
  const channels = channelsOf(format);
  return PACKED[format.dataType] ?? (channels && channels.count * numeric(channels.type)!.size);
}

/** The name of a channel order or data type without its prefix, if it is a core one. */
export function channelName(value: number): string | undefined {
  return value >= CL.R && value <= CL.UNORM_INT_101010_2 ? constantName(value) : undefined;
}
