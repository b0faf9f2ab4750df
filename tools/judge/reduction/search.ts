/** The state of a reduction: the best launch so far, and the tries that it has taken. */
import { formatCount, formatNumber } from "../../../base/format.ts";
import type { Launch, Unit } from "../launch.ts";

/** What a search asks and tells. */
export interface SearchOptions {
  signal: AbortSignal;
  /**
   * Returns the candidate if it still shows the same fault. It may return it changed, and later
   * candidates are made from what it returned. Calls never overlap. When `signal` aborts, the
   * answer is no longer awaited.
   */
  test(candidate: Launch, signal: AbortSignal): Promise<Launch | undefined>;
  /** Gets a status line after each try. */
  onProgress(text: string): void;
}

/** The one unit of a launch's program. */
export function unitOf({ program }: Launch): Unit {
  if (program.kind === "source" && program.units.length === 1) return program.units[0];
  throw new TypeError("only a program of one source unit can be reduced");
}

/** Tests candidates, and keeps the last that passed. */
export class Search {
  best: Launch;
  readonly #options: SearchOptions;
  #tries = 0;

  constructor(launch: Launch, options: SearchOptions) {
    this.best = launch;
    this.#options = options;
  }

  /** Whether the candidate passed, and so is now the best. Once the signal aborts, none does. */
  async attempt(candidate: Launch): Promise<boolean> {
    const { signal } = this.#options;
    if (signal.aborted) return false;
    const aborted = Promise.withResolvers<undefined>();
    const giveUp = (): void => aborted.resolve(undefined);
    signal.addEventListener("abort", giveUp);
    const passed = await Promise.race([aborted.promise, this.#options.test(candidate, signal)])
      .finally(() => signal.removeEventListener("abort", giveUp));
    this.best = passed ?? this.best;
    this.#tries++;
    const lines = formatCount(unitOf(this.best).source.trimEnd().split("\n").length, "line");
    const tries = `${formatNumber(this.#tries)} ${this.#tries === 1 ? "try" : "tries"}`;
    this.#options.onProgress(`reducing: ${lines}, ${tries}`);
    return passed !== undefined;
  }
}
