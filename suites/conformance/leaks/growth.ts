/** Telling a leak from noise, and from a cache that fills. This is pure logic: see its test. */

/** How one gauge's growth is judged, in the gauge's unit. */
export interface Limits {
  /** Less growth than this for each repetition counts as none. */
  leastRate: number;
  /** A change of less than this in one round counts as none. */
  jitter: number;
  /** The least growth in all that can be a leak. */
  leastLeak: number;
  /** Steady growth beyond this is a leak at once, since going on might exhaust the machine. */
  largestCache: number;
  /** Whether it may keep falling for reasons of its own. */
  mayDrift?: boolean;
}

/** The lengths of a cycle's rounds, in repetitions. They are powers of two. */
export interface Lengths {
  /** A cycle passes after a round of this length at the earliest. */
  least: number;
  /** Growth that goes on through a round of this length is a leak. */
  most: number;
}

/** Some repetitions of a cycle, and how much a gauge grew meanwhile. */
export interface Round {
  repetitions: number;
  growth: number;
}

/** The steady growth of one gauge, over its last rounds. */
export interface Leak<G> extends Round {
  gauge: G;
}

/** Growth is steady if it shows in so many rounds in a row, each twice as long as the one before. */
const STEADY_ROUNDS = 3;
/** Of those rounds, the slowest growth for each repetition is at least this share of the fastest. */
const STEADY_SHARE = 0.4;
/** The first rounds are short, so that a large leak is found before it does harm. */
const LONGEST_FIRST_ROUND = 16;
/** A fall can hide a leak. A gauge that drifts is let off only in a round of so many times the least length. */
const DRIFT_FACTOR = 8;

/** A round's growth for each repetition. */
export const rateOf = ({ growth, repetitions }: Round): number => growth / repetitions;

function hasSettled({ growth, repetitions }: Round, limits: Limits, lengths: Lengths): boolean {
  const { least, most } = lengths;
  // Slower growth could not add up to a leak, even in the longest rounds.
  const rate = Math.max(limits.leastRate, limits.leastLeak / (2 * most));
  const none = Math.max(limits.jitter, rate * repetitions);
  if (growth <= -none) return !!limits.mayDrift && repetitions >= DRIFT_FACTOR * least;
  return growth < none && repetitions >= least;
}

function steadyGrowth<G extends Limits>(gauge: G, rounds: readonly Round[]): Leak<G> | undefined {
  const last = rounds.slice(-STEADY_ROUNDS);
  const rates = last.map(rateOf);
  const sum = (field: keyof Round): number => last.reduce((all, round) => all + round[field], 0);
  const isSteady = last.length === STEADY_ROUNDS && sum("growth") >= gauge.leastLeak &&
    Math.min(...rates) >= Math.max(gauge.leastRate, STEADY_SHARE * Math.max(...rates));
  return isSteady ? { gauge, repetitions: sum("repetitions"), growth: sum("growth") } : undefined;
}

/**
 * Runs rounds that double in length until each gauge has settled, and returns the leaks of those that
 * never do. `runRound` returns each gauge's growth. A leak that `isKnown` is not followed to the end.
 */
export function findLeaks<G extends Limits>(
  gauges: readonly G[],
  lengths: Lengths,
  runRound: (repetitions: number) => readonly number[],
  isKnown: (leak: Leak<G>) => boolean,
): Leak<G>[] {
  /** The rounds of each gauge that is still watched. */
  const watched = new Map(gauges.map((gauge): [G, Round[]] => [gauge, []]));
  const known: Leak<G>[] = [];
  const first = Math.min(LONGEST_FIRST_ROUND, lengths.least / 4);
  for (let repetitions = first; watched.size > 0; repetitions *= 2) {
    const growths = runRound(repetitions);
    const leaks: Leak<G>[] = [];
    for (const [gauge, rounds] of watched) {
      const round = { repetitions, growth: growths[gauges.indexOf(gauge)] };
      rounds.push(round);
      const leak = steadyGrowth(gauge, rounds);
      if (leak) (isKnown(leak) ? known : leaks).push(leak);
      if (leak ? known.includes(leak) : hasSettled(round, gauge, lengths)) watched.delete(gauge);
    }
    if (repetitions >= lengths.most) return [...known, ...leaks];
    const large = leaks.filter(({ gauge, growth }) => growth > gauge.largestCache);
    if (large.length > 0) return [...known, ...large];
  }
  return known;
}
