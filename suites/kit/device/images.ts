/** Which images a device offers. */
import {
  type Access,
  channelName,
  CL,
  type Device,
  IMAGE_TYPES,
  type ImageFormat,
  type ImageOptions,
  type ImageType,
} from "../../../ffi/mod.ts";
import { type Fixture, formatHex } from "../../../runner/mod.ts";
import { limit } from "./limits.ts";
import { languageFlag } from "./opencl_c.ts";

/** A channel order's or data type's name, or else its number. */
export const channelLabel = (value: number): string => channelName(value) ?? formatHex(value, 4);

/** Such as `RGBA/FLOAT`. */
export const formatName = ({ order, dataType }: ImageFormat): string =>
  `${channelLabel(order)}/${channelLabel(dataType)}`;

/** What kernels may do with a type of image. */
export function supportedAccesses(device: Device, type: ImageType): Access[] {
  if (type === "3D" && !device.has("cl_khr_3d_image_writes")) return ["read_only"];
  const lacksArrayWrites = device.embedded && device.version < 2 &&
    !device.has("cles_khr_2d_image_array_writes");
  if (type === "2Darray" && lacksArrayWrites) return ["read_only"];
  const readWrite = languageFlag(device) !== "" && device.info("maxReadWriteImageArgs") > 0;
  return readWrite ? ["read_only", "write_only", "read_write"] : ["read_only", "write_only"];
}

/** A vendor's format, such as YUV, may need even sizes or flags of its own. So may OpenGL's. */
export function hasKnownRules({ order, dataType }: ImageFormat): boolean {
  const fromOpenGl = order === CL.DEPTH_STENCIL || dataType === CL.UNORM_INT24;
  return !fromOpenGl && channelName(order) !== undefined && channelName(dataType) !== undefined;
}

/** Formats in the groups that one kernel can serve. */
export function formatGroups(t: Fixture, type: ImageType, formats: ImageFormat[]): ImageFormat[][] {
  const hasDepthType = (type === "2D" || type === "2Darray") && t.device.has("cl_khr_depth_images");
  return [formats.filter((format) => !isDepth(format)), hasDepthType ? formats.filter(isDepth) : []]
    .filter((group) => group.length > 0);
}

/** Depth images have types of their own in OpenCL C. */
export function isDepth({ order }: ImageFormat): boolean {
  return order === CL.DEPTH;
}

const LIMIT_QUERIES = {
  "1D": ["image2dMaxWidth"],
  "2D": ["image2dMaxWidth", "image2dMaxHeight"],
  "3D": ["image3dMaxWidth", "image3dMaxHeight", "image3dMaxDepth"],
  "1Darray": ["image2dMaxWidth", "imageMaxArraySize"],
  "2Darray": ["image2dMaxWidth", "image2dMaxHeight", "imageMaxArraySize"],
  "1Dbuffer": ["imageMaxBufferSize"],
} as const;

/** The advertised limit of each dimension of a type. */
export function imageLimits(t: Fixture, type: ImageType): number[] {
  return LIMIT_QUERIES[type].map((query) => limit(t, query));
}

/** The pixels in an image or a region. */
export const pixelsIn = (extent: readonly number[]): number => extent.reduce((a, b) => a * b, 1);

/** The options of `createImage` for an extent, which has a side for each dimension of the type. */
export function withExtent(
  base: Pick<ImageOptions, "type" | "format" | "access">,
  extent: readonly number[],
): ImageOptions {
  const sides = IMAGE_TYPES[base.type].dimensions.map((name, axis) => [name, extent[axis]]);
  return { ...base, ...Object.fromEntries(sides) };
}

/** A format that every device with images has. */
export const RGBA8: ImageFormat = { order: CL.RGBA, dataType: CL.UNORM_INT8 };
