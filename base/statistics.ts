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
