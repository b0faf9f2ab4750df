/** An image on the device, together with the host's model of its contents. */
import {
  type Access,
  type Image,
  IMAGE_TYPES,
  type ImageOptions,
  type ImageType,
} from "../../../ffi/mod.ts";
import {
  type Evidence,
  type Fixture,
  prefersSmall,
  probeFor,
  type Random,
} from "../../../runner/mod.ts";
import { classifyOperands } from "../../kit/checks/edge_cases.ts";
import { WrongValues } from "../../kit/checks/wrong_values.ts";
import { pixelsIn, withExtent } from "../../kit/device/images.ts";
import { TYPES } from "../../kit/numbers/types.ts";
import type { Layout } from "./layout.ts";
import { warningFor, type Writer } from "./leeway.ts";

/** Pixels in host memory: the bytes from one to the next along each axis. */
export interface Grid {
  bytes: Uint8Array<ArrayBuffer>;
  strides: readonly number[];
}

/** Part of an image, with a number for each of its axes. */
export interface Box {
  origin: number[];
  region: number[];
}

/** A box that a command has written. */
export interface WrittenBox extends Box {
  /** For a copy between images: the origin in its source. */
  from?: readonly number[];
}

/** A wrong channel after a command, as known bugs see it. */
export interface ChannelEvidence extends Evidence {
  kind: "channel";
  /** Where it was found: in the image, or in the host's or a buffer's copy of a box. */
  side: "image" | "copy";
  /** The pixel's place on that side. */
  place: readonly number[];
  /** What the commands wrote on that side. */
  boxes: readonly WrittenBox[];
  /** The bytes of a pixel. */
  pixelSize: number;
  /** The value that the driver had to convert, if it had to. */
  given?: number;
  /** The channel's code before the command. */
  before: number;
  /** In an image: the code that this channel had at another place before the command. */
  beforeAt?(place: readonly number[]): number;
  actual: number;
  /** For a copy: its origin in the image, and this channel's code if the pixel were taken from some byte there. */
  source?: { origin: readonly number[]; codeAt(byte: number): number };
}

/** Whether a place lies in a box. */
export function isInBox({ origin, region }: Box, place: readonly number[]): boolean {
  return place.every((at, n) => at >= (origin[n] ?? 0) && at < (origin[n] ?? 0) + (region[n] ?? 1));
}

/** Pixels without padding. */
export function tightGrid(bytes: Grid["bytes"], size: number, extent: readonly number[]): Grid {
  return { bytes, strides: extent.map((_, axis) => size * pixelsIn(extent.slice(0, axis))) };
}

/** The place of a region's `index`th pixel. */
export function pixelPosition(index: number, region: readonly number[]): number[] {
  return region.map((side, axis) => Math.floor(index / pixelsIn(region.slice(0, axis))) % side);
}

/** The first byte of the pixel that is `place` away from an origin. */
export function byteOffsetAt(
  { strides }: Grid,
  origin: readonly number[],
  place: readonly number[],
): number {
  return strides.reduce((sum, stride, n) => sum + stride * ((origin[n] ?? 0) + (place[n] ?? 0)), 0);
}

/** Copies a box of one grid to an origin in another. */
export function copyBox(
  from: Grid,
  { origin, region }: Box,
  to: Grid,
  target: number[] = [],
): void {
  for (let index = 0; index < pixelsIn(region); index += region[0]) {
    const place = pixelPosition(index, region);
    const start = byteOffsetAt(from, origin, place);
    to.bytes.set(
      from.bytes.subarray(start, start + region[0] * from.strides[0]),
      byteOffsetAt(to, target, place),
    );
  }
}

/** A small extent, whose sides differ. */
export function smallExtent(random: Random, type: ImageType): number[] {
  const sides = [random.integer(21, 37), random.integer(7, 10), random.integer(4, 6)];
  return sides.slice(0, IMAGE_TYPES[type].dimensions.length);
}

/** A box that touches no edge, of a given region or a seeded one. */
export function innerBox(
  random: Random,
  extent: readonly number[],
  region: number[] = extent.map((side) => random.integer(2, side - 2)),
): Box {
  const own = extent.map((_, axis) => region[axis] ?? 1);
  return {
    origin: extent.map((side, axis) => random.integer(1, side - own[axis] - 1)),
    region: own,
  };
}

/** Seeded pixels that every driver must keep bit for bit: none has a NaN or a subnormal. */
export function seededPixels(random: Random, layout: Layout, count: number): Grid["bytes"] {
  return layout.pack(count, (channel) => channel.encode(channel.ordinary(random)));
}

/** A prime, so that few wrong addresses give the right pixel. */
const PIXELS_IN_A_CYCLE = 13;

/** Repeats the first few pixels over all others, so that a reproducer can compute them. */
function repeatFirstPixels(bytes: Uint8Array, { size }: Layout): void {
  const cycle = PIXELS_IN_A_CYCLE * size;
  for (let start = cycle; start < bytes.length; start += cycle) bytes.copyWithin(start, 0, cycle);
}

/** How a picture is made. */
export interface PictureOptions {
  type: ImageType;
  layout: Layout;
  access: Access;
  /** Default: a small one. */
  extent?: number[];
  /** Default: seeded ones. */
  pixels?: Grid["bytes"];
}

/** The options of `createImage` that describe a picture. */
function imageOptions(
  { type, layout, access }: PictureOptions,
  extent: number[],
): ImageOptions {
  return withExtent({ type, format: layout.format, access }, extent);
}

/** An image, and a grid of what it must hold. */
export class Picture implements Grid {
  readonly image: Image;
  readonly layout: Layout;
  readonly extent: number[];
  readonly bytes: Grid["bytes"];
  readonly strides: readonly number[];
  readonly #t: Fixture;
  /** The pixels that it was made with. */
  readonly #original: Grid["bytes"];
  /** Values that the driver has converted, by pixel. It has some choice in what it stores. */
  readonly #converted = new Map<number, readonly number[]>();

  /** `data` is where the driver finds the pixels, if not in a tight copy. */
  constructor(
    t: Fixture,
    options: PictureOptions,
    data?: Pick<ImageOptions, "data" | "rowPitch" | "slicePitch">,
  ) {
    const { type, layout, extent = smallExtent(t.random, type) } = options;
    this.#t = t;
    this.layout = layout;
    this.extent = extent;
    this.bytes = options.pixels ?? seededPixels(t.random, layout, pixelsIn(extent));
    if (prefersSmall(t) && !data) repeatFirstPixels(this.bytes, layout);
    this.#original = this.bytes.slice();
    this.strides = tightGrid(this.bytes, layout.size, extent).strides;
    const contents = type === "1Dbuffer"
      ? { buffer: t.context.createBuffer(this.bytes) }
      : data ?? { data: this.bytes };
    this.image = t.context.createImage({ ...imageOptions(options, extent), ...contents });
  }

  /** The number of the `index`th pixel of a box. */
  pixelAt({ origin, region }: Box, index: number): number {
    return byteOffsetAt(this, origin, pixelPosition(index, region)) / this.layout.size;
  }

  /** Notes that the channels of a pixel have been given these values. */
  convert(pixel: number, values: readonly number[]): void {
    this.#converted.set(pixel, values);
  }

  /**
   * Reads the whole image after commands have written `boxes`. Fails unless each channel is right, those
   * that must not change too.
   */
  verify(what: string, boxes: readonly WrittenBox[], writer: Writer = "kernel"): void {
    const t = this.#t;
    const { layout, extent } = this;
    const { length } = layout.channels;
    const actual = layout.unpack(t.queue.readImage(this.image, new Uint8Array(this.bytes.length)));
    const kept = layout.unpack(this.bytes);
    const original = layout.unpack(this.#original);
    const wrong = new WrongValues(t);
    for (let index = 0; index < actual.length; index++) {
      const pixel = Math.floor(index / length);
      const channel = layout.channels[index % length];
      const given = this.#converted.get(pixel)?.[index % length];
      const code = actual[index];
      if (given === undefined ? code === kept[index] : channel.stores(given, code)) continue;
      const warning = given !== undefined &&
        warningFor(channel, given, code, writer, t.device.version);
      if (warning) {
        t.warn(warning);
        continue;
      }
      const place = pixelPosition(pixel, extent);
      const evidence: ChannelEvidence = {
        kind: "channel",
        side: "image",
        place,
        boxes,
        pixelSize: layout.size,
        given,
        before: original[index],
        beforeAt: (other) =>
          original[byteOffsetAt(this, other, []) / layout.size * length + index % length],
        actual: code,
      };
      wrong.add({
        evidence,
        edgeCase: given === undefined
          ? undefined
          : classifyOperands([{ type: TYPES.float, value: Number(given) }]),
        describe: () => ({
          what: `channel ${index % length} at (${place.join(", ")})` +
            (given === undefined ? "" : `, given ${given},`),
          expected: String(given === undefined ? kept[index] : channel.encode(given)),
          actual: String(code),
          probe: probeFor(actual, index, given === undefined ? kept[index] : undefined),
        }),
      });
    }
    wrong.concludeAbout(what, actual.length);
  }

  /**
   * Fails unless `actual` is `room` with a box of this picture in it, at the origin `target`, and is
   * unchanged everywhere else.
   */
  verifyCopy(
    what: string,
    box: Box,
    room: Grid,
    actual: Grid["bytes"],
    target: number[] = [],
  ): void {
    const { layout } = this;
    const { length } = layout.channels;
    const before = layout.unpack(room.bytes.slice());
    copyBox(this, box, room, target);
    const expected = layout.unpack(room.bytes);
    const codes = layout.unpack(actual);
    const wrong = new WrongValues(this.#t);
    for (let index = 0; index < expected.length; index++) {
      if (codes[index] === expected[index]) continue;
      const offset = Math.floor(index / length) * layout.size - byteOffsetAt(room, target, []);
      const evidence: ChannelEvidence = {
        kind: "channel",
        side: "copy",
        place: room.strides.slice(0, box.region.length).map((stride, axis, { length: axes }) =>
          Math.floor((axis + 1 < axes ? offset % room.strides[axis + 1] : offset) / stride)
        ),
        boxes: [{ origin: [], region: box.region }],
        pixelSize: layout.size,
        before: before[index],
        actual: codes[index],
        source: {
          origin: box.origin,
          codeAt: (byte) =>
            layout.unpack(this.bytes.slice(byte, byte + layout.size))[index % length],
        },
      };
      wrong.add({
        evidence,
        describe: () => ({
          what: `channel ${index}`,
          expected: String(expected[index]),
          actual: String(codes[index]),
          probe: probeFor(codes, index, expected[index]),
        }),
      });
    }
    wrong.concludeAbout(what, expected.length);
  }
}
