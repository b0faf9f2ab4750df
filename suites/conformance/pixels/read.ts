/** The `read_image` functions at whole coordinates: conversion, channel order and missing channels. */
import { IMAGE_TYPES, type ImageType } from "../../../ffi/mod.ts";
import { type Evidence, type Fixture, probeFor, type Subcase } from "../../../runner/mod.ts";
import { classifyWrongValue } from "../../kit/checks/edge_cases.ts";
import { WrongValues } from "../../kit/checks/wrong_values.ts";
import { imageLimits, pixelsIn } from "../../kit/device/images.ts";
import { TYPES } from "../../kit/numbers/types.ts";
import { functionSuffixes, launch, PixelKernels, type Suffix } from "./kernels.ts";
import { COMPONENTS, DEFAULT_COLOR, type Layout, listedLayouts } from "./layout.ts";
import { Picture, pixelPosition } from "./picture.ts";

/** A wrong component of a colour that a kernel has read, as known bugs see it. */
export interface ComponentEvidence extends Evidence {
  kind: "component";
  /** 0 for red, to 3 for alpha. */
  component: number;
  /** Whether the format has a channel for it. */
  isStored: boolean;
  actual: number;
  /** With a sampler: where it was read, in pixels. An array's layer comes last. */
  point?: readonly number[];
  /** With a sampler: the size of the image along each axis. */
  extent?: readonly number[];
  /** With a sampler: whether `actual` would be right at another point, or with another border colour. */
  isRightAt?(point: readonly number[], border?: readonly number[]): boolean;
}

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
  const wrong = new WrongValues(t);
  for (let n = 0; n < colors.length; n++) {
    const component = n & 3;
    const channel = channels[sources[component]];
    const actual = colors[n];
    const isRight = channel
      ? channel.reads(codeOf(n), actual, precision)
      : layout.isDepth || actual === DEFAULT_COLOR[component];
    if (isRight) continue;
    const evidence: ComponentEvidence = {
      kind: "component",
      component,
      isStored: !!channel,
      actual,
    };
    const expected = channel ? channel.decode(codeOf(n)) : DEFAULT_COLOR[component];
    wrong.add({
      evidence,
      edgeCase: classifyWrongValue(expected, actual),
      describe: () => ({
        what: `${COMPONENTS[component]} at (${pixelPosition(pixelOf(n >> 2), extent).join(", ")})` +
          (channel ? `, stored as ${codeOf(n)},` : ""),
        expected: String(expected),
        actual: String(actual),
        probe: probeFor(colors, n, channel?.family === "f" ? undefined : expected),
      }),
    });
  }
  wrong.concludeAbout(`read_image${suffix}`, colors.length);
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
  kernels: PixelKernels,
  type: ImageType,
  layout: Layout,
  suffix: Suffix,
  sampled: boolean,
): void {
  const needed = pixelsNeeded(t, layout);
  const further = [7, 3].slice(0, IMAGE_TYPES[type].dimensions.length - 1);
  const width = Math.min(Math.ceil(needed / pixelsIn(further)), imageLimits(t, type)[0]);
  const extent = [width, ...further];
  const images = Math.ceil(needed / pixelsIn(extent));
  const all = everyCode(t, layout, images * pixelsIn(extent));
  for (let start = 0; start < all.length; start += all.length / images) {
    const pixels = all.slice(start, start + all.length / images);
    const picture = new Picture(t, { type, layout, access: "read_only", extent, pixels });
    const colors = launch(t, kernels, {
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
  const kernels = new PixelKernels(t);
  for (const layout of listedLayouts(t, type, "read_only")) {
    for (const suffix of functionSuffixes(t, layout)) {
      for (const sampled of type === "1Dbuffer" ? [false] : [false, true]) {
        yield {
          key: `${layout.name}/${suffix}/${sampled ? "sampler" : "plain"}`,
          run: (t) => checkReads(t, kernels, type, layout, suffix, sampled),
        };
      }
    }
  }
  kernels.throwIfUnexplained();
}
