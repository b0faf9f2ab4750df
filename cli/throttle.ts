/** Passes values on at once, but at most one in each interval. The latest of the others follows it. */
export class Throttle<T> implements Disposable {
  readonly #milliseconds: number;
  readonly #take: (value: T) => unknown;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #waiting: T | undefined;

  constructor(milliseconds: number, take: (value: T) => unknown) {
    this.#milliseconds = milliseconds;
    this.#take = take;
  }

  /** A value that `isUrgent` is passed on at once in any case. */
  update(value: T, isUrgent: boolean = false): void {
    this.#waiting = value;
    if (this.#timer !== undefined && !isUrgent) return;
    this.#waiting = undefined;
    clearTimeout(this.#timer);
    this.#take(value);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      if (this.#waiting !== undefined) this.update(this.#waiting);
    }, this.#milliseconds);
  }

  /** Drops what is waiting. */
  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
  }
}
