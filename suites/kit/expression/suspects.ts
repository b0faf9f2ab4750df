/** Handing a screen's suspects to the host, so that each wrong value is tested against the known bugs. */
import { failuresOf, type Fixture, formatNumber } from "../../../runner/mod.ts";
import type { Assessment } from "./assessment.ts";
import { type DeviceScreen, MOST_SUSPECTS, type SweepBlock, UnprovedScreen } from "./screen.ts";
import type { SweepInputs } from "./sweep_inputs.ts";

/** Wrong values of one sweep that are tested one by one. Past this, each launch gives a sample. */
const MOST_TESTED = 2 ** 20;
/** A range that has more suspects than one launch can return is screened again in this many parts. */
const PARTS = 16;

/** Judges the suspects of one sweep. */
export class Suspects {
  /** Suspects that the host has not seen. The counts of wrong values are then estimates. */
  unseen: number = 0;
  #tested = 0;
  readonly #t: Fixture;
  readonly #screen: DeviceScreen;
  readonly #inputs: SweepInputs;

  constructor(t: Fixture, screen: DeviceScreen, inputs: SweepInputs) {
    this.#t = t;
    this.#screen = screen;
    this.#inputs = inputs;
  }

  /** Screens a block, adds its suspects to the assessment, and returns their number. */
  judge(block: SweepBlock, assessment: Assessment): number {
    const suspected = this.#screen.count(block).wrong;
    const { wrong } = assessment;
    // Once something is unexplained the subcase has failed, and a sample is enough for the count.
    const mustSeeAll = failuresOf(this.#t).candidates.length > 0 && wrong.unexplained.count === 0;
    if (suspected > MOST_SUSPECTS && mustSeeAll && this.#tested < MOST_TESTED) {
      this.#judgeInParts(block, assessment);
      return suspected;
    }
    const suspects = this.#screen.suspects(suspected);
    const weight = suspected / suspects.length;
    for (const { index, actual } of suspects) {
      assessment.add(this.#inputs, index, actual, { weight });
    }
    if (suspects.length < suspected && wrong.count === 0) {
      throw new UnprovedScreen(`it suspected ${formatNumber(suspected)} results, to no purpose`);
    }
    this.#tested += suspects.length;
    this.unseen += suspected - suspects.length;
    return suspected;
  }

  #judgeInParts(block: SweepBlock, assessment: Assessment): void {
    const size = Math.max(MOST_SUSPECTS, Math.ceil(block.valid / PARTS));
    for (let start = 0; start < block.valid; start += size) {
      this.#t.step();
      const skipped = (block.skipped ?? 0) + start;
      this.judge({ ...block, skipped, valid: Math.min(size, block.valid - start) }, assessment);
    }
  }
}
