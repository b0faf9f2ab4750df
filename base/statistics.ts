/** The middle value, or the mean of the two middle ones. */
export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/**
 * The median absolute deviation as a fraction of the median, scaled to equal the standard deviation
 * of normal data. One interrupted run does not move it.
 */
export function spread(values: readonly number[]): number {
  const middle = median(values);
  return middle > 0 ? 1.4826 * median(values.map((value) => Math.abs(value - middle))) / middle : 0;
}

/** The standard error of the median, as a fraction of it. */
export function uncertainty(values: readonly number[]): number {
  return 1.2533 * spread(values) / Math.sqrt(values.length);
}

/** The chance that Student's t with a whole number of degrees of freedom exceeds `t`, which is not negative. */
export function studentTail(t: number, degrees: number): number {
  const angle = Math.atan(t / Math.sqrt(degrees));
  const isOdd = degrees % 2 === 1;
  let sum = 0;
  for (
    let power = Number(isOdd), term = Math.cos(angle) ** power;
    power < degrees - 1;
    power += 2
  ) {
    sum += term;
    term *= Math.cos(angle) ** 2 * (power + 1) / (power + 2);
  }
  const within = isOdd ? (angle + Math.sin(angle) * sum) * 2 / Math.PI : Math.sin(angle) * sum;
  return (1 - within) / 2;
}

/** The value that Student's t exceeds with the chance `tail`. */
export function studentQuantile(tail: number, degrees: number): number {
  let [low, high] = [0, Math.PI / 2];
  for (let step = 0; step < 50; step++) {
    const middle = (low + high) / 2;
    if (studentTail(Math.tan(middle), degrees) > tail) low = middle;
    else high = middle;
  }
  return Math.tan(high);
}

/** The sign test: the chance of at least so many heads in so many tosses of a fair coin. */
export function signTail(heads: number, tosses: number): number {
  let ways = 1;
  let sum = 0;
  for (let tails = 0; tails <= tosses - heads; tails++) {
    sum += ways;
    ways = ways * (tosses - tails) / (tails + 1);
  }
  return sum / 2 ** tosses;
}

/** A mean, with what Student's t needs for a confidence interval. */
export interface Estimate {
  mean: number;
  standardError: number;
  degrees: number;
}

/** The mean of at least two values without the highest and the lowest eighth, and Tukey and McLaughlin's error of it. */
export function trimmedMean(values: readonly number[]): Estimate {
  const sum = (terms: readonly number[]): number => terms.reduce((a, b) => a + b);
  const cut = Math.floor(values.length / 8);
  const kept = values.toSorted((a, b) => a - b).slice(cut, values.length - cut);
  const winsorized = values.map((value) => Math.min(Math.max(value, kept[0]), kept.at(-1)!));
  const centre = sum(winsorized) / values.length;
  const squares = sum(winsorized.map((value) => (value - centre) ** 2));
  const degrees = kept.length - 1;
  return {
    mean: sum(kept) / kept.length,
    standardError: Math.sqrt(squares / (kept.length * degrees)),
    degrees,
  };
}
