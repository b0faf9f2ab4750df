/** Choosing the groups to simulate, where there is no time for all. */
import type { Random } from "../../../runner/mod.ts";
import { volumeOf } from "../launch.ts";

/** The most of a sample that groups at the edges take. */
const SHARE_OF_EDGES = 0.75;

/** The ids of the group with a linear index, in a launch that has `counts` groups in each dimension. */
const idsAt = (index: number, counts: readonly number[]): number[] =>
  counts.map((count, axis) => Math.floor(index / volumeOf(counts.slice(0, axis))) % count);

/** The first `length` groups, in order. */
export const leadingGroups = (counts: readonly number[], length: number): number[][] =>
  Array.from({ length }, (_, index) => idsAt(index, counts));

/** The groups that are first or last in every dimension. */
export function cornerGroups(counts: readonly number[]): number[][] {
  const ends = counts.map((count) => Math.min(count, 2));
  return leadingGroups(ends, volumeOf(ends))
    .map((ids) => ids.map((isLast, axis) => isLast * (counts[axis] - 1)));
}

/** The groups that are first or last in some dimension that has several. At most about `most`, spread evenly. */
function* edgeGroups(counts: readonly number[], most: number): Generator<number[]> {
  const faces = counts.flatMap((count, axis) =>
    count > 1 ? [0, count - 1].map((id) => ({ axis, id, sizes: counts.with(axis, 1) })) : []
  );
  const step = Math.max(1, faces.reduce((sum, { sizes }) => sum + volumeOf(sizes), 0) / most);
  for (const { axis, id, sizes } of faces) {
    for (let index = 0; index < volumeOf(sizes); index += step) {
      yield idsAt(Math.floor(index), sizes).with(axis, id);
    }
  }
}

/** `length` distinct groups, or all: the corners, then the edges, and a seeded choice of the rest. */
export function sampleGroups(
  counts: readonly number[],
  length: number,
  random: Random,
): number[][] {
  if (length >= volumeOf(counts)) return leadingGroups(counts, volumeOf(counts));
  const chosen = new Map<string, number[]>();
  const add = (ids: number[]): unknown => chosen.size < length && chosen.set(ids.join(), ids);
  cornerGroups(counts).forEach(add);
  edgeGroups(counts, SHARE_OF_EDGES * length).forEach(add);
  while (chosen.size < length) add(counts.map((count) => random.integer(0, count - 1)));
  return [...chosen.values()];
}
