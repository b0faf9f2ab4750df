/** Deciding that a silent worker hangs. */
import type { Membership } from "./crowd.ts";

/** Milliseconds between two looks at the clock, at most. */
const TICK = 1000;

/**
 * Calls back after a stretch of silence. If other workers were busy meanwhile, their load may be the cause,
 * so the worker gets the same time again once they have finished.
 *
 * It counts ticks instead of reading the clock, so the time for which this process was suspended, by
 * Ctrl-Z or a laptop's sleep, counts as one tick.
 */
export class SilenceTimer implements Disposable {
  readonly #onSilence: () => void;
  readonly #member: Membership | undefined;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(onSilence: () => void, member?: Membership) {
    this.#onSilence = onSilence;
    this.#member = member;
  }

  /** Begins the count again. If it `isFinal`, no second wait follows it. */
  restart(milliseconds: number, isFinal: boolean = false): void {
    const member = this.#member;
    member?.setOverdue(false);
    let hadCompany = false;
    const countTick = (): number => {
      hadCompany ||= member?.hasCompany() ?? false;
      return 1;
    };
    this.#countDown(milliseconds, countTick, () => {
      if (!member || !hadCompany || isFinal) return this.#onSilence();
      member.setOverdue(true);
      this.#countDown(milliseconds, member.share, this.#onSilence);
    });
  }

  /** `weighTick` says how much of each tick counts. */
  #countDown(milliseconds: number, weighTick: () => number, onEnd: () => void): void {
    clearInterval(this.#timer);
    const tick = Math.min(TICK, milliseconds / 4);
    let ticksLeft = milliseconds / tick;
    this.#timer = setInterval(() => {
      ticksLeft -= weighTick();
      if (ticksLeft <= 0) onEnd();
    }, tick);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }
}
