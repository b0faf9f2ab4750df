/** The commands on images. Each checks its options and its bounds. */
import { checkOptions } from "../../base/options.ts";
import type { Context } from "../objects/context.ts";
import { assertSameContext } from "../objects/context_resource.ts";
import { Image, type ImageRegion } from "../objects/image.ts";
import { Buffer } from "../objects/memory.ts";
import { describeValue, hostBytes, whole } from "../values/bounds.ts";
import { sizes } from "../values/host.ts";
import { checkedRange } from "./buffer_commands.ts";
import { type Command, command, type MapCommand, mapCommand } from "./command.ts";
import {
  type CommandOptions,
  type ImageBufferOptions,
  type ImageCopyOptions,
  type ImageMapOptions,
  type ImageTransferOptions,
  mapFlags,
} from "./command_options.ts";

/** Checked pixels of an image, in the three dimensions that the driver always takes. */
interface Pixels {
  handle: Deno.PointerObject;
  origin: BufferSource;
  region: BufferSource;
  extent: number[];
}

function checkedPixels(context: Context, image: Image, part: ImageRegion = {}): Pixels {
  const { handle, extent: own } = assertSameContext(context, image, Image);
  const limits = [0, 1, 2].map((axis) => own[axis] ?? 1);
  const origin = limits.map((limit, i) => whole("origin", part.origin?.[i] ?? 0, 0, limit - 1));
  const extent = limits.map((limit, i) =>
    whole("region", part.region?.[i] ?? limit - origin[i], 1, limit - origin[i])
  );
  return { handle, origin: sizes(origin), region: sizes(extent), extent };
}

/** The bytes from the first of some pixels to the end of the last. A pitch of 0 means no padding. */
function spannedBytes(
  image: Image,
  extent: number[],
  rowPitch: number = 0,
  slicePitch: number = 0,
): number {
  // The layers of a 1D array are a slice apart.
  const [width, height, depth] = image.type === "1Darray" ? [extent[0], 1, extent[1]] : extent;
  const tight = width * image.info("elementSize");
  const row = whole("rowPitch", rowPitch || tight, tight);
  const slice = depth > 1 ? whole("slicePitch", slicePitch || row * height, row * height) : 0;
  return tight + (height - 1) * row + (depth - 1) * slice;
}

export function transfer(
  context: Context,
  direction: "Read" | "Write",
  blocks: boolean,
  image: Image,
  data: ArrayBufferView,
  options: ImageTransferOptions & CommandOptions = {},
): Command {
  const call = `clEnqueue${direction}Image` as const;
  checkOptions(options, {
    origin: true,
    region: true,
    after: true,
    event: !blocks,
    rowPitch: true,
    slicePitch: true,
  });
  const { rowPitch = 0, slicePitch = 0 } = options;
  const { handle, origin, region, extent } = checkedPixels(context, image, options);
  const host = hostBytes(data, spannedBytes(image, extent, rowPitch, slicePitch));
  const pitches = [BigInt(rowPitch), BigInt(slicePitch)] as const;
  return {
    ...command(call, handle, Number(blocks), origin, region, ...pitches, host),
    host,
    blocks,
  };
}

export function fill(
  context: Context,
  image: Image,
  color: ArrayBufferView,
  options?: ImageRegion & CommandOptions,
): Command {
  checkOptions(options, { origin: true, region: true, after: true, event: true });
  const { handle, origin, region } = checkedPixels(context, image, options);
  if (color?.byteLength !== 16) {
    throw new TypeError(
      `a colour is a typed array of four 32-bit values, not ${describeValue(color)}`,
    );
  }
  return command("clEnqueueFillImage", handle, hostBytes(color), origin, region);
}

export function copy(
  context: Context,
  source: Image,
  target: Image,
  options?: ImageCopyOptions,
): Command {
  checkOptions(options, {
    origin: true,
    region: true,
    after: true,
    event: true,
    targetOrigin: true,
  });
  const from = checkedPixels(context, source, options);
  const to = checkedPixels(context, target, { origin: options?.targetOrigin, region: from.extent });
  return command("clEnqueueCopyImage", from.handle, to.handle, from.origin, to.origin, from.region);
}

/** Pixels, and where in a buffer they lie when they are tightly packed. */
function packed(
  context: Context,
  image: Image,
  buffer: Buffer,
  options?: ImageBufferOptions,
): Pixels & { offset: bigint } {
  checkOptions(options, { origin: true, region: true, after: true, event: true, offset: true });
  const pixels = checkedPixels(context, image, options);
  const size = spannedBytes(image, pixels.extent);
  const { offset } = checkedRange(
    context,
    assertSameContext(context, buffer, Buffer),
    options?.offset,
    size,
  );
  return { ...pixels, offset };
}

export function copyToBuffer(
  context: Context,
  image: Image,
  buffer: Buffer,
  options?: ImageBufferOptions,
): Command {
  const { handle, origin, region, offset } = packed(context, image, buffer, options);
  return command("clEnqueueCopyImageToBuffer", handle, buffer.handle, origin, region, offset);
}

export function copyFromBuffer(
  context: Context,
  buffer: Buffer,
  image: Image,
  options?: ImageBufferOptions,
): Command {
  const { handle, origin, region, offset } = packed(context, image, buffer, options);
  return command("clEnqueueCopyBufferToImage", buffer.handle, handle, offset, origin, region);
}

export function map(context: Context, image: Image, options: ImageMapOptions): MapCommand {
  checkOptions(options, { origin: true, region: true, access: true, after: true });
  const { handle, origin, region, extent } = checkedPixels(context, image, options);
  const row = sizes([0]);
  const slice = sizes([0]);
  const own = [handle, 1, mapFlags(options.access), origin, region, row, slice];
  return mapCommand("clEnqueueMapImage", own, () => {
    const rowPitch = Number(row[0]);
    const slicePitch = Number(slice[0]);
    return {
      memory: image,
      size: spannedBytes(image, extent, rowPitch, slicePitch),
      rowPitch,
      slicePitch,
    };
  });
}
