import { checkOptions } from "../../base/options.ts";
import type { Calibration } from "../cases/fixture.ts";

/** Twice the work takes about twice the time. A trial that grows by another factor may have been disturbed. */
const EXPECTED_GROWTH = { least: 1.5, most: 2.1 };
/**
 * Such a trial is repeated once, since a first launch may compile or allocate, and more often if it is
 * short enough to be a busy host's delay. Too small an amount would make a figure mostly fixed cost.
 */
const REPEATS = { most: 6, secondsOfDelay: 0.03 };

/**
 * The largest of `least`, twice that and so on up to `most`, that `time` finds quick enough. Doubling
 * keeps every trial short, and lands on the same amount from run to run.
 */
export function calibrate(
  range: Calibration,
  time: (amount: number) => number,
): number {
  checkOptions(range, { least: true, most: true, seconds: true });
  const { least, most, seconds } = range;
  if (!(least > 0)) throw new RangeError(`a calibration cannot start at ${least}`);
  let amount = Math.min(least, most);
  let previous = 0;
  while (amount < most) {
    const next = Math.min(2 * amount, most);
    const longest = seconds * amount / next;
    let taken = time(amount);
    for (let repeats = 0; repeats < REPEATS.most && taken > longest; repeats++) {
      const growth = taken / previous;
      if (growth >= EXPECTED_GROWTH.least && growth <= EXPECTED_GROWTH.most) break;
      if (repeats > 0 && taken > REPEATS.secondsOfDelay) break;
      taken = time(amount);
    }
    if (taken > longest) break;
    previous = taken;
    amount = next;
  }
  return amount;
}
