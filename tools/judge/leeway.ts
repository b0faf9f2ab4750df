/** How far each result of a launch moves between runs that are all correct, and what that leaves of a difference. */
import {
  type Comparison,
  type Difference,
  scalarCount,
  type Strictness,
  type View,
} from "./comparison.ts";
import type { Contents } from "./launch.ts";

/** What is left of the differences between a device and the reference. */
export interface Assessment {
  /** The first few that prove a fault. Each `allowed` includes the leeway. */
  wrong: Difference[];
  wrongCount: number;
  /** The first that is neither excused nor proof. */
  doubtful?: Difference;
}

/** A few variations do not find the extremes, so a value is excused within this many times the furthest that it has moved. */
const EXCUSED = 4;
/** Only beyond this many times that is it proof. */
const PROVEN = 64;
const MOST_EXAMPLES = 4;

/** For each scalar of a view, the furthest that it has moved, and how many runs have moved it beyond its tolerance. */
interface Movements {
  furthest: Float32Array;
  jumps: Uint8Array;
}

/** Collects variations of a reference run. */
export class Leeway {
  /** How many variations it has. */
  variations = 0;
  readonly #comparison: Comparison;
  readonly #reference: Contents;
  readonly #strictness: Strictness;
  readonly #movements = new Map<View, Movements>();
  /** The values that have jumped in exactly one variation, and in any. */
  #rare = 0;
  #jumped = 0;

  constructor(comparison: Comparison, reference: Contents, strictness: Strictness) {
    this.#comparison = comparison;
    this.#reference = reference;
    this.#strictness = strictness;
  }

  #movementsOf(view: View): Movements {
    if (!this.#movements.has(view)) {
      const length = scalarCount(view);
      this.#movements.set(view, {
        furthest: new Float32Array(length),
        jumps: new Uint8Array(length),
      });
    }
    return this.#movements.get(view)!;
  }

  /** Adds a run that is as correct as the reference. */
  add(variation: Contents): void {
    this.variations++;
    const moved = this.#comparison.differences(this.#reference, variation, { share: 1 / EXCUSED });
    for (const { view, index, distance, allowed } of moved) {
      const { furthest, jumps } = this.#movementsOf(view);
      furthest[index] = Math.max(furthest[index], distance);
      if (distance <= allowed || jumps[index] > 1) continue;
      if (jumps[index] === 0) this.#jumped++;
      this.#rare += ++jumps[index] === 1 ? 1 : -1;
    }
  }

  /** Lets a value be anything, as padding may. */
  release({ view, index }: Difference): void {
    this.#movementsOf(view).furthest[index] = Infinity;
  }

  /**
   * Sorts the differences of a device's run. `isUnbounded` means that the variations are no limit, so that a value
   * which they have moved at all proves nothing.
   */
  assess(actual: Contents, { isUnbounded = false } = {}): Assessment {
    const assessment: Assessment = { wrong: [], wrongCount: 0 };
    for (
      const difference of this.#comparison.differences(this.#reference, actual, this.#strictness)
    ) {
      const { view, index, distance, allowed } = difference;
      const furthest = this.#movements.get(view)?.furthest[index] ?? 0;
      if (distance <= EXCUSED * furthest) continue;
      if (view.isOpaque || distance <= PROVEN * furthest || (isUnbounded && furthest > 0)) {
        assessment.doubtful ??= difference;
      } else if (assessment.wrongCount++ < MOST_EXAMPLES) {
        assessment.wrong.push({ ...difference, allowed: Math.max(allowed, EXCUSED * furthest) });
      }
    }
    // Where rounding makes values jump, one more variation would move some that none has moved yet. Those that only
    // one has moved tell how many (the Good-Turing estimate, with a wide margin).
    const surprises = this.#jumped > 0 ? 2 + 4 * this.#rare / this.variations : 0;
    if (assessment.wrongCount > surprises) return assessment;
    return { wrong: [], wrongCount: 0, doubtful: assessment.doubtful ?? assessment.wrong[0] };
  }
}
