/** Milliseconds between two looks at the clock, at most. */
const TICK = 1000;

/**
 * Calls back after a stretch of silence. It counts ticks instead of reading the clock, so the time
 * for which this process was suspended, by Ctrl-Z or a laptop's sleep, counts as one tick.
 */
export class SilenceTimer implements Disposable {
  readonly #onSilence: () => void;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(onSilence: () => void) {
    this.#onSilence = onSilence;
  }

  /** Begins the count again. */
  restart(milliseconds: number): void {
    clearInterval(this.#timer);
    const tick = Math.min(TICK, milliseconds / 4);
    let ticksLeft = milliseconds / tick;
    this.#timer = setInterval(() => {
      if (--ticksLeft <= 0) this.#onSilence();
    }, tick);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }
}
