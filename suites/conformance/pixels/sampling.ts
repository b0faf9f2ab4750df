/** OpenCL C, "Image Addressing and Filtering": which pixels a sampler takes, and with what weights. */
import type { SamplerOptions } from "../../../ffi/mod.ts";
import type { Random } from "../../../runner/mod.ts";

/** A sampler with every choice made. */
export type Sampling = Required<Omit<SamplerOptions, "properties">>;

/** Every sampler whose results are defined. Only normalised coordinates can repeat. */
export const SAMPLINGS: readonly Sampling[] = (["nearest", "linear"] as const).flatMap((filter) =>
  (["clamp", "repeat", "clamp_to_edge", "mirrored_repeat", "none"] as const).flatMap((addressing) =>
    (addressing.endsWith("repeat") ? [true] : [false, true])
      .map((normalized) => ({ filter, addressing, normalized }))
  )
);

/** How far off a coordinate or a weight may be, in pixels, where its precision is left open. */
export const SLACK = 1 / 256;

/** Whether the specification demands the very pixel, even at its edge. */
export const isExact = ({ filter, normalized }: Sampling): boolean =>
  filter === "nearest" && !normalized;

/** The pixel along one axis that a whole coordinate stands for, or -1 for the border. */
export function addressedPixel({ addressing }: Sampling, whole: number, size: number): number {
  const turn = (period: number): number => (whole % period + period) % period;
  if (addressing === "repeat") return turn(size);
  if (addressing === "mirrored_repeat") {
    return Math.min(turn(2 * size), 2 * size - 1 - turn(2 * size));
  }
  if (addressing === "clamp") return whole >= 0 && whole < size ? whole : -1;
  return Math.min(size - 1, Math.max(0, whole));
}

/** A pixel along one axis, and its share of the result. */
export interface Tap {
  address: number;
  weight: number;
}

/** The ways in which a sampler may take one axis at a coordinate in pixels. Each is a list of taps. */
export function choicesAt(sampling: Sampling, at: number, size: number): Tap[][] {
  const tap = (whole: number, weight: number): Tap => ({
    address: addressedPixel(sampling, whole, size),
    weight,
  });
  if (sampling.filter === "linear") {
    const first = Math.floor(at - 0.5);
    return [[tap(first, first + 1.5 - at), tap(first + 1, at - 0.5 - first)]];
  }
  const wholes = new Set((isExact(sampling) ? [at] : [at - SLACK, at + SLACK]).map(Math.floor));
  return [...wholes].map((whole) => [tap(whole, 1)]);
}

/** A coordinate in pixels: inside, on an edge, or up to three sizes beyond, as far as is defined. */
export function seededCoordinate(random: Random, sampling: Sampling, size: number): number {
  const eighths = (low: number, high: number): number => random.integer(8 * low, 8 * high) / 8;
  if (sampling.addressing === "none") return eighths(0.625, size - 0.625);
  const kind = random.integer(0, 9);
  if (kind < 5) return eighths(0, size);
  if (kind < 8) return size * random.integer(0, 1) + eighths(-1, 1);
  if (kind === 8 || !isExact(sampling)) return eighths(-3 * size, 4 * size);
  // The float just before a pixel's edge.
  return Math.fround(random.integer(1, size) * (1 - 2 ** -24));
}
