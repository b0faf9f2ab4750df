/** Telling a linear filter of low precision, which is allowed, from one that does not filter at all. */

/** Points between two neighbouring pixels along one axis. */
export interface BlendProbe {
  axis: number;
  /** The colours of the two pixels. */
  ends: number[][];
  /** One for each of {@linkcode BLEND_FRACTIONS}. */
  points: number[][];
}

/** How far from the first pixel the points lie. Even weights of one bit blend at one of them, however they round. */
export const BLEND_FRACTIONS: readonly number[] = [3 / 8, 1 / 2, 5 / 8];

/** How much two colours differ in each component. */
export function contrasts([first, second]: readonly number[][]): number[] {
  return first.map((part, component) => Math.abs(part - second[component]));
}

/**
 * Whether every sampled colour is one of the two `ends`. Only components that differ by several times the
 * tolerance can tell, and without any the answer is no.
 */
export function isUnblended(
  ends: readonly number[][],
  sampled: readonly number[][],
  tolerance: number,
): boolean {
  const telling = contrasts(ends).flatMap((contrast, component) =>
    contrast > 4 * tolerance && component < sampled[0].length ? component : []
  );
  const isAnEnd = (color: number[]): boolean =>
    ends.some((end) => telling.every((each) => Math.abs(color[each] - end[each]) <= tolerance));
  return telling.length > 0 && sampled.every(isAnEnd);
}
