/**
 * The workers that are busy at one time. A worker that is silent for too long may only be starved by the
 * others, so those finish their turns, and no further turn begins until it has woken or been given up.
 */

/** One busy worker's place in the crowd. Disposing of it ends the worker's turn. */
export interface Membership extends Disposable {
  /** Whether any other worker is busy. */
  hasCompany(): boolean;
  /** Says whether this worker has been silent for too long. */
  setOverdue(isOverdue: boolean): void;
  /** The share of the machine that an overdue worker can count on: none while another still works. */
  share(): number;
}

/** Keeps count of the busy workers, and holds new turns back while one is overdue. */
export class Crowd {
  readonly #busy = new Set<Membership>();
  readonly #overdue = new Set<Membership>();
  readonly #waiting: (() => void)[] = [];
  readonly #onOverdue: () => void;

  /** `onOverdue` is called whenever a worker becomes overdue. */
  constructor(onOverdue: () => void) {
    this.#onOverdue = onOverdue;
  }

  /** Whether some worker is overdue. */
  get hasOverdue(): boolean {
    return this.#overdue.size > 0;
  }

  /** Begins a turn, as soon as no worker is overdue. */
  async join(): Promise<Membership> {
    if (this.hasOverdue) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    const member: Membership = {
      hasCompany: () => this.#busy.size > 1,
      share: () => this.#overdue.size === this.#busy.size ? 1 / this.#overdue.size : 0,
      setOverdue: (isOverdue) => {
        if (isOverdue) {
          this.#overdue.add(member);
          return this.#onOverdue();
        }
        this.#overdue.delete(member);
        if (!this.hasOverdue) this.#waiting.splice(0).forEach((resolve) => resolve());
      },
      [Symbol.dispose]: () => {
        this.#busy.delete(member);
        member.setOverdue(false);
      },
    };
    this.#busy.add(member);
    return member;
  }
}
