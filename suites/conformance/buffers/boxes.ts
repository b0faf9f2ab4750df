/** Seeded boxes of bytes, for the rectangular commands. Each fits into 1 KiB. */
import type { RectanglePlace } from "../../../ffi/mod.ts";
import type { Random } from "../../../runner/mod.ts";

/** Where a box lies. */
export interface Place {
  /** As the command is given it. A pitch without padding may be left out. */
  given: RectanglePlace;
  rowPitch: number;
  slicePitch: number;
  /** Its first byte, and the one after its last. */
  start: number;
  end: number;
}

/** Bytes in a row, rows and slices. */
export function boxIn(random: Random): number[] {
  return [random.integer(1, 17), random.integer(1, 4), random.integer(1, 3)];
}

/** A place at an odd origin, often with padding, or else at the pitches of another. */
export function placeIn(random: Random, [width, height, depth]: number[], like?: Place): Place {
  const isTight = !like && random.float() < 0.25;
  const rowPitch = like?.rowPitch ?? width + (isTight ? 0 : random.integer(1, 6));
  const slicePitch = like?.slicePitch ?? rowPitch * (height + (isTight ? 0 : random.integer(0, 2)));
  const origin = [
    random.integer(0, rowPitch - width),
    random.integer(0, slicePitch / rowPitch - height),
    random.integer(0, 4),
  ];
  const place = placeAt([width, height, depth], origin, rowPitch, slicePitch);
  return isTight ? { ...place, given: { origin } } : place;
}

/** The place of a box at an origin. */
export function placeAt(
  [width, height, depth]: number[],
  origin: number[],
  rowPitch: number,
  slicePitch: number,
): Place {
  const start = origin[0] + origin[1] * rowPitch + origin[2] * slicePitch;
  const end = start + width + (height - 1) * rowPitch + (depth - 1) * slicePitch;
  return { given: { origin, rowPitch, slicePitch }, rowPitch, slicePitch, start, end };
}

/** Such as `(1, 0, 2) at pitches 9 and 27`. */
export function describePlace(
  { given: { origin = [], rowPitch = 0, slicePitch = 0 } }: Place,
): string {
  return `(${origin.join(", ")}) at pitches ${rowPitch} and ${slicePitch}`;
}

/** Visits each row of a box, with its offsets at two places. */
export function forEachRow(
  [width, height, depth]: number[],
  from: Place,
  to: Place,
  visit: (from: number, to: number, size: number) => void,
): void {
  for (let z = 0; z < depth; z++) {
    for (let y = 0; y < height; y++) {
      const at = ({ start, rowPitch, slicePitch }: Place): number =>
        start + y * rowPitch + z * slicePitch;
      visit(at(from), at(to), width);
    }
  }
}
