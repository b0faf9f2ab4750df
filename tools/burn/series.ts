/** A value over time, in a bounded number of points. */

const MOST_POINTS = 128;

interface Bucket {
  seconds: number;
  sum: number;
  count: number;
}

/** When the series is full, neighbouring points merge, and each then averages twice as many values. */
export class TimeSeries {
  #buckets: Bucket[] = [];
  #valuesInABucket = 1;

  add(seconds: number, value: number): void {
    if (this.#buckets.length === MOST_POINTS && this.#isLastFull()) this.#halve();
    if (this.#isLastFull()) this.#buckets.push({ seconds, sum: 0, count: 0 });
    const last = this.#buckets.at(-1)!;
    last.sum += value;
    last.count++;
  }

  /** The start time and the mean of each bucket. */
  points(): [seconds: number, value: number][] {
    return this.#buckets.map(({ seconds, sum, count }) => [
      Number(seconds.toFixed(1)),
      Number((sum / count).toPrecision(5)),
    ]);
  }

  #isLastFull(): boolean {
    return (this.#buckets.at(-1)?.count ?? Infinity) >= this.#valuesInABucket;
  }

  #halve(): void {
    const old = this.#buckets;
    this.#buckets = old.filter((_, n) => n % 2 === 0).map(({ seconds, sum, count }, n) => ({
      seconds,
      sum: sum + old[2 * n + 1].sum,
      count: count + old[2 * n + 1].count,
    }));
    this.#valuesInABucket *= 2;
  }
}
