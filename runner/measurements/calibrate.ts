import { checkOptions } from "../../base/options.ts";
import type { Calibration } from "../cases/fixture.ts";

/**
 * Twice the work takes about twice the time. A trial that grows by more is repeated, since a first launch
 * may compile or allocate.
 */
const EXPECTED_GROWTH = 2.1;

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
    if (taken > longest && taken > EXPECTED_GROWTH * previous) taken = time(amount);
    if (taken > longest) break;
    previous = taken;
    amount = next;
  }
  return amount;
}
