/** The options of a queue's commands. */
import { CL } from "../bindings/constants.ts";
import type { Event } from "../objects/event.ts";
import type { ImageRegion } from "../objects/image.ts";
import { oneOf } from "../values/bounds.ts";

/** The options of every non-blocking command. */
export interface CommandOptions {
  /** Commands, usually of other queues, that must complete first. Their queues are flushed. */
  after?: readonly Event[];
  /** Return an {@linkcode Event} for the command. */
  event?: boolean;
}

/** An {@linkcode Event} if the options asked for one. */
export type Recorded<Options> = Options extends { event: true } ? Event
  : Options extends { event: boolean } ? Event | undefined
  : undefined;

/**
 * `Known`, so that an unknown key in a literal is a type error. The second half is always `never`;
 * it is there for TypeScript to infer `Given` from, on which the result's type depends.
 */
export type Only<Known, Given> = Known | (Given extends never ? Given : never);

/** Where in a buffer a command works. */
export interface BufferRange {
  /** In bytes. Default: 0. */
  offset?: number;
  /** In bytes. Default: the rest of the buffer. */
  size?: number;
}

/** Where in a buffer a transfer begins. The host array gives its length. */
export type TransferOptions = Pick<BufferRange, "offset"> & Pick<CommandOptions, "after">;

/** The work-items of a launch, in one, two or three dimensions. */
export interface LaunchOptions extends CommandOptions {
  /** The global work size, which may be 0 from OpenCL 2.1 on. */
  global: number | readonly number[];
  /** The work-group size. Default: the driver chooses. */
  local?: number | readonly number[];
  /** The first global id. Default: 0. */
  offset?: number | readonly number[];
}

/** How the host uses a mapping. `overwrite` promises to write every byte. */
export type MapAccess = "read" | "write" | "overwrite";

/** The range of a buffer to map, and the host's access. */
export interface MapOptions extends BufferRange, Pick<CommandOptions, "after"> {
  /** Default: `"write"`, which allows reading too. */
  access?: MapAccess;
}

/** The range of the source to copy, and its offset in the target. */
export interface CopyOptions extends BufferRange, CommandOptions {
  /** In bytes. Default: 0. */
  targetOffset?: number;
}

/** Where a rectangle or a box lies in linear memory. */
export interface RectanglePlace {
  /** The offset in bytes, rows and slices. Default: all 0. */
  origin?: readonly number[];
  /** Bytes from one row to the next. Default: the region's width. */
  rowPitch?: number;
  /** Bytes from one slice to the next, a multiple of `rowPitch`. Default: the region's rows. */
  slicePitch?: number;
}

/** A rectangle or a box, in a buffer and in a host array. */
export interface RectangleOptions extends Pick<CommandOptions, "after"> {
  /** The width in bytes, and optionally the height in rows and the depth in slices. */
  region: readonly number[];
  /** The origin and the pitches in the buffer. */
  buffer?: RectanglePlace;
  /** The origin and the pitches in the host array. */
  host?: RectanglePlace;
}

/** A rectangle or a box, in two buffers. */
export interface RectangleCopyOptions extends CommandOptions {
  /** The width in bytes, and optionally the height in rows and the depth in slices. */
  region: readonly number[];
  /** The origin and the pitches in the source buffer. */
  source?: RectanglePlace;
  /** The origin and the pitches in the target buffer. */
  target?: RectanglePlace;
}

/** Where memory is moved. */
export interface MigrateOptions extends CommandOptions {
  /** To the host, rather than to the queue's device. */
  toHost?: boolean;
  /** The contents need not be kept. */
  discard?: boolean;
}

/** Pixels of an image, and how they lie in a host array. */
export interface ImageTransferOptions extends ImageRegion, Pick<CommandOptions, "after"> {
  /** Bytes from one row to the next. Default: no padding. */
  rowPitch?: number;
  /** Bytes from one slice or layer to the next. Default: no padding. */
  slicePitch?: number;
}

/** Pixels of an image, and where they go in another. */
export interface ImageCopyOptions extends ImageRegion, CommandOptions {
  /** Default: the first pixel. */
  targetOrigin?: readonly number[];
}

/** Pixels of an image, and where they lie in a buffer. */
export interface ImageBufferOptions extends ImageRegion, CommandOptions {
  /** In bytes. Default: 0. */
  offset?: number;
}

/** The region of an image to map, and the host's access. */
export type ImageMapOptions = ImageRegion & Pick<MapOptions, "access" | "after">;

const MAP_FLAGS: Record<MapAccess, number> = {
  read: CL.MAP_READ,
  write: CL.MAP_READ | CL.MAP_WRITE,
  overwrite: CL.MAP_WRITE_INVALIDATE_REGION,
};

/** The `cl_map_flags` of an access. */
export function mapFlags(access: MapAccess = "write"): bigint {
  return BigInt(oneOf("access", MAP_FLAGS, access));
}
