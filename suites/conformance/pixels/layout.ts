/** Where a format keeps its channels, and which parts of a colour they are. */
import { type Access, CL, type ImageFormat, type ImageType, pixelSize } from "../../../ffi/mod.ts";
import { type Fixture, noteElementType } from "../../../runner/mod.ts";
import { formatGroups, formatName, isDepth } from "../../kit/device/images.ts";
import { type Channel, CHANNELS, type Family, PACKED_CHANNELS, SRGB } from "./channels.ts";

/** The parts of a colour. */
export const COMPONENTS = "rgba";

/** For each order, the parts of a colour that each of its channels gives, in the order of memory. */
const ORDERS: Readonly<Record<number, string | undefined>> = {
  [CL.R]: "r",
  [CL.A]: "a",
  [CL.RG]: "r g",
  [CL.RA]: "r a",
  [CL.RGB]: "r g b",
  [CL.RGBx]: "r g b",
  [CL.RGBA]: "r g b a",
  [CL.BGRA]: "b g r a",
  [CL.ARGB]: "a r g b",
  [CL.ABGR]: "a b g r",
  [CL.sRGBA]: "r g b a",
  [CL.sBGRA]: "b g r a",
  [CL.INTENSITY]: "rgba",
  [CL.LUMINANCE]: "rgb",
  [CL.DEPTH]: "r",
};

/** What a read gives for a part that no channel has. */
export const DEFAULT_COLOR: readonly number[] = [0, 0, 0, 1];

/** A format whose rules are known. */
export class Layout {
  readonly format: ImageFormat;
  readonly name: string;
  /** The bytes of a pixel. */
  readonly size: number;
  readonly channels: readonly Channel[];
  readonly family: Family;
  readonly isDepth: boolean;
  readonly isSrgb: boolean;
  /** For each part of a colour, the channel that gives it, or -1. */
  readonly sources: readonly number[];
  /** What lies outside the image for a sampler that clamps. */
  readonly border: readonly number[];
  readonly #isPacked: boolean;

  private constructor(format: ImageFormat, size: number, parts: string[], channels: Channel[]) {
    this.format = format;
    this.name = formatName(format);
    this.size = size;
    this.channels = channels;
    this.family = channels[0].family;
    this.isDepth = isDepth(format);
    this.isSrgb = channels.includes(SRGB);
    this.sources = [...COMPONENTS].map((part) => parts.findIndex((own) => own.includes(part)));
    this.border = [0, 0, 0, Number(this.sources[3] < 0 && format.order !== CL.RGBx)];
    this.#isPacked = format.dataType in PACKED_CHANNELS;
  }

  /** The layout of a format, if its rules are known. */
  static of(format: ImageFormat): Layout | undefined {
    const { order, dataType } = format;
    const parts = ORDERS[order]?.split(" ");
    const size = pixelSize(format);
    const channel = CHANNELS[dataType];
    const isSrgb = order === CL.sRGBA || order === CL.sBGRA;
    const channels = PACKED_CHANNELS[dataType] ??
      (channel && parts?.map((part) => isSrgb && part !== "a" ? SRGB : channel));
    if (!parts || !size || channels?.length !== parts.length) return undefined;
    return new Layout(format, size, parts, [...channels]);
  }

  #words(bytes: Uint8Array<ArrayBuffer>): Uint8Array | Uint16Array | Uint32Array {
    const size = this.#isPacked ? this.size : this.size / this.channels.length;
    return size === 1 ? bytes : new (size === 2 ? Uint16Array : Uint32Array)(bytes.buffer);
  }

  /** The codes of some pixels, channel after channel. Bits that no channel has are left out. */
  unpack(bytes: Uint8Array<ArrayBuffer>): ArrayLike<number> {
    const words = this.#words(bytes);
    if (!this.#isPacked) return words;
    const { length } = this.channels;
    const codes = new Uint32Array(words.length * length);
    words.forEach((word, pixel) => {
      for (let n = length - 1; n >= 0; word >>>= this.channels[n--].bits) {
        codes[pixel * length + n] = word % 2 ** this.channels[n].bits;
      }
    });
    return codes;
  }

  /** A given number of pixels. `code` is asked for each channel of each, with a running number. */
  pack(count: number, code: (channel: Channel, index: number) => number): Uint8Array<ArrayBuffer> {
    const bytes = new Uint8Array(count * this.size);
    const words = this.#words(bytes);
    const { length } = this.channels;
    for (let index = 0; index < count * length; index++) {
      const channel = this.channels[index % length];
      const at = this.#isPacked ? Math.floor(index / length) : index;
      words[at] = words[at] * 2 ** channel.bits + code(channel, index);
    }
    noteElementType(
      words,
      this.family === "f" && this.channels[0].bits === 32 ? "float" : undefined,
    );
    return bytes;
  }

  /** The colour that gives the channels these values. Its other parts must be disregarded. */
  colorOf(values: readonly number[]): number[] {
    return this.sources.map((source) => values[source] ?? (this.family === "f" ? 0.375 : 3));
  }
}

/** The listed formats of a type and access whose rules are known. */
export function listedLayouts(t: Fixture, type: ImageType, access: Access): Layout[] {
  const listed = formatGroups(t, type, t.context.imageFormats(type, access)).flat();
  return [...Map.groupBy(listed, formatName).values()].flatMap(([format]) =>
    Layout.of(format) ?? []
  );
}
