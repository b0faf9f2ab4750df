import { checkOptions } from "../../base/options.ts";
import { CL } from "../bindings/constants.ts";
import { created, type OwnedHandle } from "../bindings/errors.ts";
import { type Answer, ask, type QueryName } from "../bindings/info.ts";
import { opencl } from "../bindings/library.ts";
import { requireVersionedSymbol } from "../commands/command.ts";
import { pin } from "../commands/pending_transfers.ts";
import type { Device } from "../devices/device.ts";
import { hostBytes, oneOf, whole } from "../values/bounds.ts";
import { type Properties, propertyList } from "../values/properties.ts";
import { struct } from "../values/struct.ts";
import type { Context } from "./context.ts";
import { assertSameContext } from "./context_resource.ts";
import {
  IMAGE_TYPES,
  type ImageFormat,
  type ImageType,
  MAX_PIXEL_SIZE,
  pixelSize,
} from "./image_format.ts";
import { type Access, accessFlag, Buffer, hostAccessFlag, Memory } from "./memory.ts";

/** How an image is made. Give the dimensions that its type has. */
export interface ImageOptions {
  /** The type of image. */
  type: ImageType;
  /** The pixel format. */
  format: ImageFormat;
  /** Pixels in a row. */
  width: number;
  /** Rows, for `2D`, `2Darray` and `3D`. */
  height?: number;
  /** Slices, for `3D`. */
  depth?: number;
  /** Images in the array, for `1Darray` and `2Darray`. */
  layers?: number;
  /** What kernels may do with it. Default: `"read_write"`. */
  access?: Access;
  /** Pixels to copy in. */
  data?: ArrayBufferView;
  /** Bytes from one row of `data` to the next. Default: no padding. */
  rowPitch?: number;
  /** Bytes from one slice or layer of `data` to the next. Default: no padding. */
  slicePitch?: number;
  /** Let `data` be its storage (`CL_MEM_USE_HOST_PTR`). Map the image to use that array. */
  inPlace?: boolean;
  /** What the host may do with it. Default: `"read_write"`. */
  hostAccess?: Access | "none";
  /** The storage of a `1Dbuffer`; or of a `2D` image, where the device has `cl_khr_image2d_from_buffer`. */
  buffer?: Buffer;
  /** Make it with `clCreateImageWithProperties` and this list, which may be empty. Needs OpenCL 3.0. */
  properties?: Properties;
}

/** Part of an image, with one number for each dimension of its type. */
export interface ImageRegion {
  /** The first pixel. Default: the image's first. */
  origin?: readonly number[];
  /** The extent in pixels. Default: the rest of the image. */
  region?: readonly number[];
}

/** `cl_image_desc`. Deno runs on 64-bit systems only, so `size_t` and pointers are `ulong`. */
export const IMAGE_DESC = struct({
  type: "uint",
  extent: ["ulong", 4],
  pitches: ["ulong", 2],
  mipLevels: "uint",
  samples: "uint",
  buffer: "ulong",
});

/** Device memory with a pixel format. */
export class Image extends Memory {
  /** The type of image. */
  readonly type: ImageType;
  /** The pixel format. */
  readonly format: Readonly<ImageFormat>;
  /** What kernels may do with it. */
  readonly access: Access;
  /** Its size in pixels along each dimension of its type. */
  readonly extent: readonly number[];

  /** Made by {@linkcode Context.createImage}. */
  constructor(handle: OwnedHandle, context: Context, options: ImageOptions) {
    super(handle, context, options.buffer, options.inPlace ? hostBytes(options.data!) : undefined);
    this.type = options.type;
    this.format = { ...options.format };
    this.access = options.access ?? "read_write";
    this.extent = IMAGE_TYPES[options.type].dimensions.map((name) => options[name] ?? 1);
  }

  /** Answers a `clGetImageInfo` query, such as `"width"`. */
  info<Name extends QueryName<"image">>(name: Name): Answer<"image", Name> {
    return ask("image", this.handle, name);
  }
}

/** The bytes that the driver reads from `data`, by the table of `host_ptr` sizes in the API. */
function storageSize(options: ImageOptions, [width, ...rest]: number[]): number {
  const { type, format, rowPitch, slicePitch } = options;
  const tight = width * (pixelSize(format) ?? MAX_PIXEL_SIZE);
  const row = whole("rowPitch", rowPitch ?? tight, tight);
  if (type === "1D" || type === "1Dbuffer") return row;
  if (type === "2D") return row * rest[0];
  const slice = type === "1Darray" ? row : row * rest[0];
  return whole("slicePitch", slicePitch ?? slice, slice) * rest[rest.length - 1];
}

/** Whether a device can make a 2D image over a buffer. OpenCL 2.x has that without the extension. */
export const hasImagesFromBuffers = (device: Device): boolean =>
  Math.floor(device.version) === 2 || device.has("cl_khr_image2d_from_buffer");

/** Validates the options and calls `clCreateImage`. */
export function createImage(context: Context, options: ImageOptions): Image {
  checkOptions(options, {
    type: true,
    format: true,
    width: true,
    height: true,
    depth: true,
    layers: true,
    access: true,
    data: true,
    rowPitch: true,
    slicePitch: true,
    inPlace: true,
    hostAccess: true,
    buffer: true,
    properties: true,
  });
  const { type, format, width, height = 0, depth = 0, layers = 0, buffer, properties } = options;
  const { constant, dimensions } = oneOf("an image's type", IMAGE_TYPES, type);
  const extent = dimensions.map((name) => whole(`a ${type} image's ${name}`, options[name]!, 1));
  const needed = storageSize(options, extent);
  if (type !== "2D" && (type === "1Dbuffer") !== (buffer !== undefined)) {
    throw new TypeError(
      "a 1Dbuffer image needs a buffer, a 2D image may take one, and no other type does",
    );
  }
  if (type === "2D" && buffer && !hasImagesFromBuffers(context.device)) {
    throw new TypeError(
      "a 2D image takes a buffer only where the device has cl_khr_image2d_from_buffer",
    );
  }
  if (buffer && assertSameContext(context, buffer, Buffer).size < needed) {
    throw new RangeError(`the buffer has ${buffer.size} bytes, but the image needs ${needed}`);
  }
  const data = options.data ? hostBytes(options.data, needed) : null;
  if (options.inPlace && !data) throw new TypeError("an image in place needs data");
  if (options.inPlace) pin(data!.buffer);
  const description = IMAGE_DESC.pack({
    type: constant,
    extent: [width, height, depth, layers].map(BigInt),
    pitches: [options.rowPitch ?? 0, options.slicePitch ?? 0].map(BigInt),
    mipLevels: 0,
    samples: 0,
    buffer: Deno.UnsafePointer.value(buffer?.handle ?? null),
  });
  const flags = BigInt(
    accessFlag(options.access) | hostAccessFlag(options.hostAccess) |
      (options.inPlace ? CL.MEM_USE_HOST_PTR : data ? CL.MEM_COPY_HOST_PTR : 0),
  );
  const pair = Uint32Array.of(format.order, format.dataType);
  const rest = [flags, pair, description, data] as const;
  const call = properties ? "clCreateImageWithProperties" : "clCreateImage";
  const handle = created(
    call,
    (status) =>
      properties
        ? requireVersionedSymbol(context.device, 3, "clCreateImageWithProperties")(
          context.handle,
          propertyList(properties),
          ...rest,
          status,
        )
        : opencl().clCreateImage(context.handle, ...rest, status),
  );
  return new Image(handle, context, options);
}
