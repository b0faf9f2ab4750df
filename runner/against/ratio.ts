/** From paired samples to a ratio of speeds, its interval, and what follows from those. */
import type { Metric, SpeedRatio } from "../../base/result.ts";
import {
  median,
  signTail,
  studentQuantile,
  studentTail,
  trimmedMean,
} from "../../base/statistics.ts";

/** The chance that equal drivers raise an alarm in a whole run. */
const FALSE_ALARM = 0.02;
/** A figure is judged after every round. Simulation shows that this takes no more than so many independent tests. */
const LOOKS = 10;
/** The chance that the true ratio is beyond one end of the interval. */
const BEYOND_INTERVAL = 0.025;

/** The rounds of a figure that stays unsettled. */
const ROUNDS = {
  least: 3,
  /** If it cannot hide a slowdown, and the user has not given time for more. */
  ifHarmless: 6,
  /** If its whole interval is beyond the threshold, even once time is up. */
  ifSuspect: 24,
  most: 100,
} as const;

/** The logarithm of one figure's speed over the baseline's, in one round. Samples with one index were taken together. */
export function logRatioOf(own: Metric, baseline: Metric): number {
  const logs = own.samples.length === baseline.samples.length && own.samples.length > 0
    ? own.samples.map((sample, n) => Math.log(sample / baseline.samples[n]))
    : [Math.log(own.value / baseline.value)];
  return own.better === "higher" ? median(logs) : -median(logs);
}

/** What a ratio is judged by. */
export interface Criteria {
  /** The loss of speed that is no slowdown. */
  threshold: number;
  /** The number of figures in the run, among which the chance of a false alarm is divided. */
  figures: number;
}

/**
 * Judges a figure by its logarithmic ratios, one from each of two or more rounds. Each round has its own
 * workers, so their luck is part of the error.
 */
export function judgeRatio(logRatios: readonly number[], criteria: Criteria): SpeedRatio {
  const { mean, standardError, degrees } = trimmedMean(logRatios);
  const margin = standardError * studentQuantile(BEYOND_INTERVAL, degrees);
  const [low, value, high] = [-margin, 0, margin].map((offset) => Math.exp(mean + offset));
  const rounds = logRatios.length;
  const least = 1 - criteria.threshold;
  const chance = FALSE_ALARM / criteria.figures;
  // On a busy host a worker may be either quick or slow. A few rounds can then agree closely by luck,
  // which misleads Student's test, but not the sign test.
  const isSlower = value < least &&
    studentTail(-mean / standardError, degrees) < chance / LOOKS &&
    signTail(logRatios.filter((log) => log < 0).length, rounds) < chance;
  const verdict = rounds < ROUNDS.least || !(isSlower || low >= least)
    ? "unsettled"
    : isSlower
    ? "slower"
    : "not slower";
  const rounded = (ratio: number): number => Number(ratio.toPrecision(4));
  return { value: rounded(value), low: rounded(low), high: rounded(high), rounds, verdict };
}

/** Whether there is time left, and whether the user has given it. */
export type TimeLeft = "none" | "default" | "given";

/** Whether a figure is worth another round. The default time goes to those that may have lost twice the threshold. */
export function needsRound(
  ratio: SpeedRatio | undefined,
  { threshold }: Criteria,
  time: TimeLeft,
): boolean {
  if (!ratio) return true;
  const mayHideSlowdown = ratio.value < 1 - threshold || ratio.low < 1 - 2 * threshold;
  const rounds = {
    none: ratio.high < 1 - threshold ? ROUNDS.ifSuspect : ROUNDS.least,
    default: mayHideSlowdown ? ROUNDS.most : ROUNDS.ifHarmless,
    given: ROUNDS.most,
  };
  return ratio.verdict === "unsettled" && ratio.rounds < rounds[time];
}
