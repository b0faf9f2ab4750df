/** What the trials of a tuning add up to. */
import { formatCount, formatNumber, formatValue } from "../../base/format.ts";
import type { Metric } from "../../base/result.ts";
import { uncertainty } from "../../base/statistics.ts";
import type { Axes, Point } from "../../runner/cases/suite.ts";
import type { Fixture } from "../../runner/mod.ts";
import { type Fault, type Refusal, speedOf, type Trial } from "./trial.ts";

/** Tied settings that the result's message names. */
const MOST_NAMED = 4;
/** Settings are tied if they differ by less than this many standard errors. */
const STANDARD_ERRORS = 2;
const LONGEST_REASON = 300;

/** Whether a figure cannot be told from the best one. */
export function isTied(best: Metric, other: Metric): boolean {
  const noise = STANDARD_ERRORS * Math.hypot(uncertainty(best.samples), uncertainty(other.samples));
  return 1 - speedOf(other) / speedOf(best) <= noise;
}

const reasonsOf = (errors: ReadonlyMap<string, Refusal | Fault>): Record<string, string> =>
  Object.fromEntries(
    Array.from(errors, ([name, { message }]) => [name, message.slice(0, LONGEST_REASON)]),
  );

interface Timed {
  setting: Point<Axes>;
  metric: Metric;
}

export class Standings {
  readonly #possible: number;
  readonly #timed: Timed[] = [];
  readonly #refused = new Map<string, Refusal>();
  readonly #wrong = new Map<string, Fault>();

  /** `possible` counts the settings that meet the constraint. */
  constructor(possible: number) {
    this.#possible = possible;
  }

  /** Adds a trial, and returns its speed, which is 0 without a figure. */
  add(name: string, setting: Point<Axes>, trial: Trial): number {
    if ("refusal" in trial) this.#refused.set(name, trial.refusal);
    else if ("fault" in trial) this.#wrong.set(name, trial.fault);
    else this.#timed.push({ setting, metric: trial.metric });
    return "metric" in trial ? speedOf(trial.metric) : 0;
  }

  /** Puts the standings into the result's details, and returns the best setting and those tied with it. */
  #record(t: Fixture): Timed[] {
    const [best, ...others] = this.#timed.toSorted((a, b) => speedOf(b.metric) - speedOf(a.metric));
    const tied = others.filter(({ metric }) => isTied(best.metric, metric));
    t.record({
      refused: reasonsOf(this.#refused),
      ...best && { best: best.setting },
      ...tied.length > 0 && { tied: tied.map(({ setting }) => setting) },
    });
    return best ? [best, ...tied] : [];
  }

  /** Only a pass has figures, so a tuning that will not pass keeps them in its details. Returns the best setting. */
  recordWithoutPass(t: Fixture): Timed | undefined {
    const [best] = this.#record(t);
    const figures = this.#timed.map(({ metric }) => [metric.name, metric.value]);
    t.record({ wrong: reasonsOf(this.#wrong), figures: Object.fromEntries(figures) });
    return best;
  }

  /** Records the outcome, and returns the best setting and all figures. Ends the case if none was timed, or one was wrong. */
  conclude(t: Fixture): { best: Point<Axes>; metrics: Metric[] } {
    if (this.#wrong.size > 0) this.#failAsWrong(t);
    const [best, ...tied] = this.#record(t);
    const metrics = this.#timed.map(({ metric }) => metric);
    if (!best) {
      const errors = [...this.#refused.values()];
      if (errors.every(({ isSkip }) => isSkip)) t.skip(errors[0].message);
      t.fail(`every setting was refused; the first: ${errors[0].message.slice(0, LONGEST_REASON)}`);
    }
    const among = `of ${formatCount(metrics.length, "setting")}`;
    const names = [best, ...tied].map(({ metric }) => metric.name);
    const shown = [...names.slice(0, MOST_NAMED), ...names.length > MOST_NAMED ? ["…"] : []];
    t.note(
      tied.length === 0
        ? `best with ${names[0]}, ${among}`
        : `no clear best: ${names.length} ${among} are tied within their noise (${
          shown.join("; ")
        })`,
    );
    if (this.#refused.size > 0) t.note(`${this.#refused.size} more refused`);
    const untried = this.#possible - metrics.length - this.#refused.size;
    if (untried > 0) t.note(`${formatNumber(untried)} not tried`);
    return { best: best.setting, metrics };
  }

  #failAsWrong(t: Fixture): never {
    const best = this.recordWithoutPass(t)?.metric;
    const [[name, first]] = this.#wrong;
    const tried = this.#timed.length + this.#wrong.size;
    const rest = best
      ? `; the best of the others is ${best.name}, with ${formatValue(best.value, best.unit)}`
      : "";
    t.fail(
      `${formatNumber(this.#wrong.size)} of ${
        formatCount(tried, "setting")
      } wrong, first ${name}: ${first.message}${rest}`,
      first.mismatches,
    );
  }
}
