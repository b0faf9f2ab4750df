import type { Calibration } from "../cases/fixture.ts";

/**
 * The largest of `least`, twice that and so on up to `most`, that `time` finds quick enough. Doubling
 * keeps every trial short, and lands on the same amount from run to run.
 */
export function calibrate(
  { least, most, seconds }: Calibration,
  time: (amount: number) => number,
): number {
  if (!(least > 0)) throw new RangeError(`a calibration cannot start at ${least}`);
  let amount = Math.min(least, most);
  while (amount < most) {
    const next = Math.min(2 * amount, most);
    const fits = (): boolean => time(amount) * next / amount <= seconds;
    // A first launch may compile or allocate, so one slow trial proves nothing.
    if (!fits() && !fits()) break;
    amount = next;
  }
  return amount;
}
