/** The sizes at which images are tried. */
import { IMAGE_TYPES, type ImageType } from "../../../ffi/mod.ts";
import type { Level, Random } from "../../../runner/mod.ts";
import { pixelsIn } from "../../kit/device/images.ts";

/** Pixels along each dimension of a type, and whether to make it from padded host data. */
export interface ImageShape {
  extent: number[];
  padded?: boolean;
}

const SMALL = { width: [1, 12], height: [1, 8], depth: [2, 8], layers: [2, 8] };

/** Pixels in an image that is made from host data, which must be copied. */
const MOST_PADDED = 65536;

/** Halves the longest side until the image has at most `pixels`. */
function shrink(extent: number[], least: number[], pixels: number): number[] {
  const sides = [...extent];
  while (pixelsIn(sides) > Math.max(pixels, pixelsIn(least))) {
    const slack = sides.map((side, axis) => side / least[axis]);
    const axis = slack.indexOf(Math.max(...slack));
    sides[axis] = Math.max(least[axis], Math.floor(sides[axis] / 2));
  }
  return sides;
}

/** The shapes for one format, within the `limits` and of at most `pixels`. */
export function listShapes(
  type: ImageType,
  limits: number[],
  pixels: number,
  level: Level,
  random: Random,
): ImageShape[] {
  const small = IMAGE_TYPES[type].dimensions.map((dimension) => SMALL[dimension]);
  const least = small.map(([from]) => from);
  const seeded = (): number[] =>
    limits.map((limit, axis) => {
      const most = Math.max(least[axis], Math.floor(limit / 32));
      return Math.min(most, Math.floor(least[axis] * ((most + 1) / least[axis]) ** random.float()));
    });
  const tiny = (): number[] => small.map(([from, to]) => random.integer(from, to));
  const shapes: ImageShape[] = [
    { extent: least },
    { extent: tiny(), padded: true },
    { extent: shrink(seeded(), least, Math.min(pixels, MOST_PADDED)), padded: true },
    { extent: shrink(seeded(), least, pixels) },
    { extent: shrink(seeded(), least, pixels) },
  ];
  if (level === "quick") return shapes;

  let all: number[][] = [[]];
  for (const [from, to] of small) {
    all = all.flatMap((rest) =>
      Array.from({ length: to - from + 1 }, (_, n) => [...rest, from + n])
    );
  }
  const extremes = limits.flatMap((limit, axis) =>
    [limit, limit - 1].map((n) => least.with(axis, n))
  );
  const fitting = extremes.filter((extent) => pixelsIn(extent) <= pixels);
  return [...shapes, ...[...all, ...fitting].map((extent) => ({ extent }))];
}
