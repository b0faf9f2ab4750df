/** The order in which to try the settings of a space that is too large to try whole. */
import type { Random } from "../../runner/mod.ts";

/** A setting, as the place of its value on each axis. */
export type Place = readonly number[];

/** Settings that are drawn at random before any is preferred, and the share of later ones that still are. */
const RANDOM = { first: 16, share: 0.1 };
/** The chance that a step starts from the fastest setting, or else from the next fastest, and so on. */
const GREED = 0.4;

/** The number of axes on which two settings differ. */
function distance(a: Place, b: Place): number {
  let count = 0;
  for (let axis = 0; axis < a.length; axis++) if (a[axis] !== b[axis]) count++;
  return count;
}

/**
 * Steps from a fast setting to one of its nearest that are untried: the one whose values have done best elsewhere.
 * Going by the nearest lets it change two axes at once where a constraint ties them together.
 */
export class Search {
  readonly #places: readonly Place[];
  readonly #random: Random;
  readonly #untried: Set<number>;
  /** The settings that have a speed, from the fastest on. */
  readonly #ranking: { index: number; speed: number }[] = [];
  /** For each value of each axis, the highest speed of a setting that has it. */
  readonly #highest: number[][];

  constructor(places: readonly Place[], random: Random) {
    this.#places = places;
    this.#random = random;
    this.#untried = new Set(places.keys());
    this.#highest = places[0].map(() => []);
  }

  /** The index of the setting to try next, or `undefined` once all have been given. */
  next(): number | undefined {
    if (this.#untried.size === 0) return undefined;
    const random = this.#random;
    const explores = this.#ranking.length < RANDOM.first || random.float() < RANDOM.share;
    const candidates = explores ? [...this.#untried] : this.#mostPromising(this.#nearestToFast());
    const index = candidates[random.integer(0, candidates.length - 1)];
    this.#untried.delete(index);
    return index;
  }

  /** Notes how fast a setting is. One that was refused, or was wrong, has the speed 0. */
  report(index: number, speed: number): void {
    this.#places[index].forEach((value, axis) => {
      this.#highest[axis][value] = Math.max(this.#highest[axis][value] ?? 0, speed);
    });
    if (speed === 0) return;
    const rank = this.#ranking.findLastIndex((each) => each.speed >= speed) + 1;
    this.#ranking.splice(rank, 0, { index, speed });
  }

  #nearestToFast(): number[] {
    let rank = 0;
    while (rank + 1 < this.#ranking.length && this.#random.float() >= GREED) rank++;
    const start = this.#places[this.#ranking[rank].index];
    return highestBy(this.#untried, (index) => -distance(start, this.#places[index]));
  }

  /** A value that has not been tried is taken to be as good as the best. */
  #mostPromising(candidates: readonly number[]): number[] {
    const [{ speed: best }] = this.#ranking;
    return highestBy(
      candidates,
      (index) =>
        this.#places[index].reduce(
          (sum, value, axis) => sum + (this.#highest[axis][value] ?? best),
          0,
        ),
    );
  }
}

/** All the items that share the highest score. */
function highestBy(items: Iterable<number>, scoreOf: (item: number) => number): number[] {
  let [highest, found] = [-Infinity, [] as number[]];
  for (const item of items) {
    const score = scoreOf(item);
    if (score > highest) [highest, found] = [score, []];
    if (score === highest) found.push(item);
  }
  return found;
}
