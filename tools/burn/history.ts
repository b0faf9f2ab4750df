/** What a burn has seen so far, and the record of each result that follows from it. */
import { type Device, readHealth } from "../../ffi/mod.ts";
import {
  type CaseRecord,
  type Chart,
  formatCount,
  formatPercent,
  formatSeconds,
  formatValue,
  type Health,
  judgeHealth,
  median,
  recordOf,
  type Recurrence,
  spread,
  type Verdict,
  verdictForError,
} from "../../runner/mod.ts";
import { TimeSeries } from "./series.ts";

/** The record of a load that has not run yet. */
const NOT_YET: CaseRecord = recordOf({
  outcome: "notrun",
  message: "the burn did not get this far",
});

function timeChart(title: string, unit: string, series: TimeSeries): Chart[] {
  const points = series.points();
  return points.length > 0
    ? [{ kind: "lines", title, x: "seconds", unit, series: [{ name: title, points }] }]
    : [];
}

/** A rate that has fallen by this fraction at the end draws a warning. */
const NOTABLE_LOSS = 0.1;
/**
 * A rate that has fallen by `loss` fails, once the burn has run for `seconds`. No throttling goes
 * that far.
 */
const COLLAPSE = { loss: 0.8, seconds: 3 };
/** A run is a stall if it takes `seconds`, and `factor` times as long as the quickest run. */
const STALL = { seconds: 4, factor: 20 };

/** The rates and the errors of one kind of load. */
export class LoadHistory {
  readonly rates: TimeSeries = new TimeSeries();
  /** How its wrong values recur, once that is known. */
  recurrence: Recurrence | undefined;
  /** Whether a failure has itself shown that the damage varies. No rerun can undo that. */
  #hasVaried = false;
  readonly #title: string;
  readonly #unit: string;
  readonly #drift: number | undefined;
  #firstFailure: Omit<Verdict, "key"> | undefined;
  #failures = 0;
  #shortestRun = Infinity;
  #longestRun = 0;

  constructor(title: string, unit: string, drift?: number) {
    this.#title = title;
    this.#unit = unit;
    this.#drift = drift;
  }

  /** Notes a run or a set-up whose results were wrong. An error from the driver is thrown on, and ends the burn. */
  fail(error: unknown): void {
    if ((error as Error).name !== "Failure") throw error;
    const verdict = verdictForError(error);
    this.#firstFailure ??= verdict;
    this.#failures++;
    this.#hasVaried ||= verdict.failure?.recurrence === "varying";
  }

  /** Notes a run whose results were right. After a wrong run, this shows that the error does not always recur. */
  pass(): void {
    if (this.wrongValue) this.recurrence = "varying";
  }

  /** The message of the first failure, if that is a wrong value. */
  get wrongValue(): string | undefined {
    const { failure, message } = this.#firstFailure ?? {};
    return failure?.kind === "wrong-value" ? message : undefined;
  }

  /** Notes how long a run took, its verification included. */
  time(seconds: number): void {
    this.#shortestRun = Math.min(this.#shortestRun, seconds);
    this.#longestRun = Math.max(this.#longestRun, seconds);
  }

  /** The failure's message if the device stalled, or if its rate collapsed from `first` to `last`. */
  #breakdown(first: number, last: number): string | false {
    if (this.#longestRun > Math.max(STALL.seconds, STALL.factor * this.#shortestRun)) {
      return `the device stalled: one run took ${formatSeconds(this.#longestRun)}`;
    }
    const [seconds] = this.rates.points().at(-1)!;
    return seconds >= COLLAPSE.seconds && last < (1 - COLLAPSE.loss) * first &&
      `the rate fell from ${formatValue(first, this.#unit)} to ${formatValue(last, this.#unit)}`;
  }

  toRecord(): CaseRecord {
    const charts = timeChart(this.#title, this.#unit, this.rates);
    if (this.#firstFailure) {
      const message = `${this.#firstFailure.message} (${
        formatCount(this.#failures, "run")
      } failed)`;
      const recurrence = this.#hasVaried ? "varying" : this.recurrence;
      const failure = { ...this.#firstFailure.failure!, recurrence };
      return recordOf({ ...this.#firstFailure, message, failure }, { charts });
    }
    const samples = this.rates.points().map(([, rate]) => rate);
    if (samples.length === 0) return NOT_YET;
    const quarter = Math.ceil(samples.length / 4);
    const first = median(samples.slice(0, quarter));
    const last = median(samples.slice(-quarter));
    const message = this.#breakdown(first, last);
    if (message) {
      return recordOf({ outcome: "fail", message, failure: { kind: "stall" } }, { charts });
    }
    const loss = 1 - last / first;
    const isNotable = samples.length >= 8 && loss > Math.max(NOTABLE_LOSS, this.#drift ?? 0);
    const figure = {
      name: "throughput",
      unit: this.#unit,
      better: "higher",
      drift: this.#drift,
    } as const;
    return recordOf({ outcome: "pass" }, {
      metrics: [{ ...figure, value: median(samples), spread: spread(samples), samples }],
      warnings: isNotable
        ? [`the rate ended ${formatPercent(loss)} lower than it began`]
        : undefined,
      charts,
    });
  }
}

const SENSORS = [["temperature", "Temperature", "°C"], ["power", "Power", "W"], [
  "clock",
  "Clock",
  "MHz",
]] as const;

/** A device's health through a burn. */
export class HealthHistory {
  readonly #device: Device;
  readonly #before: Health | undefined;
  readonly #series = SENSORS.map(() => new TimeSeries());
  readonly #peaks = SENSORS.map(() => -Infinity);
  /** The latest reading, with the throttling reasons of all readings so far. */
  #after: Health | undefined;

  constructor(device: Device) {
    this.#device = device;
    this.#before = readHealth(device);
  }

  /** Takes a reading, and returns it. */
  read(seconds: number): Health | undefined {
    const now = readHealth(this.#device);
    if (!now) return undefined;
    const throttles = [...new Set([this.#after, now].flatMap((each) => each?.throttles ?? []))];
    this.#after = { ...now, throttles: throttles.length > 0 ? throttles : undefined };
    SENSORS.forEach(([sensor], n) => {
      if (now[sensor] === undefined) return;
      this.#series[n].add(seconds, now[sensor]);
      this.#peaks[n] = Math.max(this.#peaks[n], now[sensor]);
    });
    return now;
  }

  toRecord(): CaseRecord {
    const before = this.#before;
    const after = this.#after ?? before;
    if (!before || !after) {
      return recordOf({
        outcome: "pass",
        message: "it has no sensors, and its error counts cannot be read",
      });
    }
    const { warnings, failure } = judgeHealth(before, after);
    const highest = SENSORS.map(([sensor, , unit], n) => ({ sensor, unit, value: this.#peaks[n] }))
      .filter(({ value }) => value > -Infinity);
    const peaks = highest.map(({ value, unit }) => `${value} ${unit}`);
    const notes = [
      peaks.length > 0 && `up to ${peaks.join(", ")}`,
      after.uncorrectedErrors === undefined && "its error counts cannot be read",
      after.throttlesUnknown && "whether it was throttled is unknown",
    ];
    const message = failure ?? (notes.filter(Boolean).join("; ") || undefined);
    return recordOf({ outcome: failure ? "fail" : "pass", message }, {
      warnings,
      health: {
        before,
        after,
        highest: Object.fromEntries(highest.map(({ sensor, value }) => [sensor, value])),
      },
      charts: SENSORS.flatMap(([, title, unit], n) => timeChart(title, unit, this.#series[n])),
    });
  }
}
