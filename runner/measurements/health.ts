/** What a change in a device's health means for the work that was done meanwhile. */
import { formatCount } from "../../base/format.ts";
import type { Health } from "../../base/result.ts";

/** Turns a change in health into warnings. Only an uncorrected ECC error is a failure. */
export function judgeHealth(
  before: Health,
  after: Health,
): { warnings: string[]; failure?: string } {
  function added(
    counter: `${"un" | ""}correctedErrors` | "replays",
    noun: string,
  ): string | undefined {
    const count = (after[counter] ?? NaN) - (before[counter] ?? NaN);
    return count > 0 ? `the device counted ${formatCount(count, noun)}` : undefined;
  }
  const warnings = [
    after.throttles && `the device was throttled by ${after.throttles.join(" and ")}`,
    added("correctedErrors", "new corrected ECC error"),
    added("replays", "new PCIe replay"),
  ];
  return {
    warnings: warnings.filter((warning) => warning !== undefined),
    failure: added("uncorrectedErrors", "new uncorrected ECC error"),
  };
}
