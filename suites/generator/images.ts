/** The two images of a generated kernel, each of four `uint` channels: `picture` is read, and `canvas` is written. */
import { mix } from "../kit/patterns/pattern.ts";

/** The size of `picture`. A coordinate is its expression's low bits less `MARGIN`, so it can lie outside. */
export const PICTURE = { width: 12, height: 4 } as const;
const MARGIN = 2;
const COORDINATE_MASKS = [15n, 7n];

/** `canvas` has a column for each work-item, and this many rows. */
export const CANVAS_ROWS = 4;

export const CHANNELS = 4;

/** What a read outside `picture` gives: the nearest pixel, or zeros. */
export type Addressing = "CLAMP_TO_EDGE" | "CLAMP";

/** One channel of the pixel that {@linkcode printRead} reads. The picture holds the same words as the input. */
export function readPicture(
  inputSeed: number,
  addressing: Addressing,
  coordinates: readonly bigint[],
  channel: number,
): bigint {
  const wanted = coordinates.map((each, axis) => Number(each & COORDINATE_MASKS[axis]) - MARGIN);
  const [x, y] = [PICTURE.width, PICTURE.height].map((size, axis) =>
    Math.max(0, Math.min(wanted[axis], size - 1))
  );
  if (addressing === "CLAMP" && (x !== wanted[0] || y !== wanted[1])) return 0n;
  return BigInt(mix(inputSeed + CHANNELS * (y * PICTURE.width + x) + channel | 0) >>> 0);
}

/** The declaration of the sampler that {@linkcode printRead} uses. */
export const printSampler = (addressing: Addressing): string =>
  `constant sampler_t ${addressing.toLowerCase()}_sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_${addressing} | CLK_FILTER_NEAREST;`;

export function printRead(
  addressing: Addressing,
  coordinates: readonly string[],
  channel: number,
): string {
  const masked = coordinates.map((each, axis) => `(int)(${each} & ${COORDINATE_MASKS[axis]})`);
  return `read_imageui(picture, ${addressing.toLowerCase()}_sampler, (int2)(${
    masked.join(", ")
  }) - ${MARGIN}).s${channel}`;
}

export const printWrite = (gid: string, row: number, value: string): string =>
  `write_imageui(canvas, (int2)((int)${gid}, ${row}), (uint4)(${value}) ^ (uint4)(0, 1, 2, 3));`;

/** One channel of the pixel that {@linkcode printWrite} writes. */
export const writtenChannel = (value: bigint, channel: number): bigint => value ^ BigInt(channel);
