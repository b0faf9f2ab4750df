/** The `read_image` functions at whole coordinates: conversion, channel order and missing channels. */
import { IMAGE_TYPES, type ImageType } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { expectNone } from "../../kit/expect.ts";
import { limitsOf, pixelsIn } from "../../kit/images.ts";
import { TYPES } from "../../kit/types.ts";
import { launch, type Suffix, suffixesOf } from "./kernels.ts";
import { COMPONENTS, DEFAULT_COLOR, type Layout, layoutsOf } from "./layout.ts";
import { Picture, placeOf } from "./picture.ts";

/** Fails unless the colours are those of a picture's pixels, as it was made. */
export function expectColors(
  t: Fixture,
  { layout, bytes, extent }: Picture,
  suffix: Suffix,
  colors: ArrayLike<number>,
  pixelOf: (item: number) => number = (item) => item,
): void {
  const { channels, sources } = layout;
  const codes = layout.unpack(bytes);
  const type = suffix === "h" ? TYPES.half : TYPES.float;
  const precision = { type, ulps: t.device.embedded ? 2 : 1.5 };
  const codeOf = (n: number): number => codes[pixelOf(n >> 2) * channels.length + sources[n & 3]];
  expectNone(t, `read_image${suffix}`, colors.length, (n) => {
    const source = sources[n & 3];
    if (source >= 0) return !channels[source].reads(codeOf(n), colors[n], precision);
    return !layout.isDepth && colors[n] !== DEFAULT_COLOR[n & 3];
  }, (n) => {
    const channel = channels[sources[n & 3]];
    const place = placeOf(pixelOf(n >> 2), extent).join(", ");
    return {
      what: `${COMPONENTS[n & 3]} at (${place})${channel ? `, stored as ${codeOf(n)},` : ""}`,
      expected: String(channel ? channel.decode(codeOf(n)) : DEFAULT_COLOR[n & 3]),
      actual: String(colors[n]),
    };
  });
}

/** The pixels that it takes to try every code of up to 16 bits. A simulator gets those of 8 bits. */
function pixelsNeeded({ device }: Fixture, { channels }: Layout): number {
  const bits = Math.max(...channels.map(({ bits }) => bits));
  const isSampled = bits > 16 || device.type === "simulator";
  return bits === 16 && !isSampled ? 2 ** 16 / channels.length : 2 ** (isSampled ? 8 : bits);
}

/** Codes in an order that the seed scrambles. Those of 32 bits are the extremes, and then seeded. */
function everyCode(t: Fixture, layout: Layout, count: number): Picture["bytes"] {
  const { length } = layout.channels;
  const step = 2 * t.random.integer(0, 2 ** 15) + 1;
  return layout.pack(count, (channel, index) => {
    const { bits, extremes, encode } = channel;
    if (bits === 32) return index < extremes.length ? encode(extremes[index]) : t.random.uint32();
    const turn = bits === 16 ? index : Math.floor(index / length) + index % length * 77;
    return turn * step % 2 ** bits;
  });
}

const NEAREST = "const sampler_t nearest = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;";

function checkReads(
  t: Fixture,
  type: ImageType,
  layout: Layout,
  suffix: Suffix,
  sampled: boolean,
): void {
  const needed = pixelsNeeded(t, layout);
  const further = [7, 3].slice(0, IMAGE_TYPES[type].dimensions.length - 1);
  const width = Math.min(Math.ceil(needed / pixelsIn(further)), limitsOf(t, type)[0]);
  const extent = [width, ...further];
  const images = Math.ceil(needed / pixelsIn(extent));
  const all = everyCode(t, layout, images * pixelsIn(extent));
  for (let start = 0; start < all.length; start += all.length / images) {
    const pixels = all.slice(start, start + all.length / images);
    const picture = new Picture(t, { type, layout, access: "read_only", extent, pixels });
    const colors = launch(t, {
      picture,
      suffix,
      prelude: NEAREST,
      more: { "int sampled": Number(sampled) },
      body({ read, coordinates }): string {
        const plain = read(coordinates("place"));
        if (type === "1Dbuffer") return `out[id] = ${plain};`;
        return `out[id] = sampled ? ${read(`nearest, ${coordinates("place")}`)} : ${plain};`;
      },
    });
    expectColors(t, picture, suffix, colors());
  }
}

export function* readSubcases(t: Fixture, type: ImageType): Generator<Subcase> {
  for (const layout of layoutsOf(t, type, "read_only")) {
    for (const suffix of suffixesOf(t, layout)) {
      for (const sampled of type === "1Dbuffer" ? [false] : [false, true]) {
        yield {
          key: `${layout.name}/${suffix}/${sampled ? "sampler" : "plain"}`,
          run: (t) => checkReads(t, type, layout, suffix, sampled),
        };
      }
    }
  }
}
