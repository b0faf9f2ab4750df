/** Repeating a workload until its figure can be trusted. */
import type { Level, Metric } from "../../base/result.ts";
import { median, spread, uncertainty } from "../../base/statistics.ts";
import type { Fixture } from "../cases/fixture.ts";
import type { Experiment, Workload } from "../cases/suite.ts";
import { clocksAgree } from "./clock.ts";
import { rerunWorkloads, type TryCheck } from "./recurrence.ts";
import { describeFigure, failIfFalse, impliedFigures, secondsOfRun } from "./workload.ts";

/** When sampling stops. */
export interface SamplingPolicy {
  /** Samples to take however steady they are. */
  least: number;
  /** Samples to take however long they last. */
  leastIfSlow: number;
  /** Samples after which more would only swell the report. */
  most: number;
  /** The standard error of the median, as a fraction of it, that counts as settled. */
  noise: number;
  /** Seconds after which an unsettled figure is given as it is. */
  seconds: number;
}

const POLICIES: Record<Level, SamplingPolicy> = {
  quick: { least: 5, leastIfSlow: 3, most: 100, noise: 0.01, seconds: 0.5 },
  full: { least: 15, leastIfSlow: 15, most: 200, noise: 0.005, seconds: 8 },
};

/** Beyond this drift between runs, the standard error that counts as settled grows in proportion. */
const STEADY_DRIFT = 0.16;

/**
 * The policy for workloads that take turns, and get a `share` of the level's time cap. More samples do
 * not help a figure that drifts widely anyway.
 */
export function policyFor(
  level: Level,
  workloads: readonly Pick<Workload, "drift">[],
  share: number = 1,
): SamplingPolicy {
  const policy = POLICIES[level];
  const leastDrift = Math.min(...workloads.map(({ drift = 0 }) => drift));
  return {
    ...policy,
    // A share of the time cap is soon spent, even on a workload that is not slow.
    leastIfSlow: share < 1 ? policy.least : policy.leastIfSlow,
    noise: policy.noise * Math.max(1, leastDrift / STEADY_DRIFT),
    seconds: share * policy.seconds,
  };
}

/** The share of the time cap that goes to warming up, and again to sampling however steady it is. */
const SHORTEST_SHARE = 1 / 16;

/** Times one run of a workload, and gives its figure. */
export type Source = () => Promise<number>;

/** The samples of one source. */
export type Series = Pick<Metric, "samples" | "settled">;

/**
 * Warms up, then takes a sample from each source in turn until the policy is met for all. Taking turns
 * exposes them to the same drift, so that they can be compared with each other. `now` gives seconds.
 */
export async function collect(
  policy: SamplingPolicy,
  sources: readonly Source[],
  now: () => number = () => performance.now() / 1000,
): Promise<Series[]> {
  const shortest = policy.seconds * SHORTEST_SHARE;
  const warm = now() + shortest;
  do {
    for (const sample of sources) await sample();
  } while (sources.length > 0 && now() < warm);

  const start = now();
  const all = sources.map(() => ({ samples: [] as number[], settled: false }));
  for (let round = 1;; round++) {
    for (const [index, series] of all.entries()) {
      series.samples.push(await sources[index]());
      series.settled = uncertainty(series.samples) <= policy.noise;
    }
    const elapsed = now() - start;
    const isSteady = all.every(({ settled }) => settled);
    if (isSteady && round >= policy.least && elapsed >= shortest) return all;
    if (round >= policy.most || (round >= policy.leastIfSlow && elapsed >= policy.seconds)) {
      return all;
    }
  }
}

function sourceOf(t: Fixture, workload: Workload, believed: boolean): Source {
  const { name, of } = describeFigure(workload);
  let runs = 0;
  return async () => {
    // Each step wakes the parent, which would disturb the samples that count.
    if (runs < 2) t.step(runs++ === 0 ? `warm up ${name}` : "take samples");
    return Number(of(await secondsOfRun(t, workload, believed)).toPrecision(6));
  };
}

function checkFigures(metrics: Metric[]): Metric[] {
  const names = new Set<string>();
  for (const { name, unit, better, value, samples } of metrics) {
    if (typeof name !== "string" || typeof unit !== "string" || !/^(higher|lower)$/.test(better)) {
      throw new TypeError("a figure needs a name, a unit and a direction");
    }
    if (![value, ...samples].every((each) => Number.isFinite(each) && each > 0)) {
      throw new RangeError(`the figure "${name}" is not a positive, finite number`);
    }
    if (names.has(name)) throw new TypeError(`two figures are named "${name}"`);
    names.add(name);
  }
  return metrics;
}

/** How an experiment is sampled, and who hears of that. */
export interface SamplingOptions {
  /** The share of the case's time cap that its workloads get together. Default: 1. */
  share?: number;
  /** Takes the samples, in place of the level's policy. */
  collect?(sources: readonly Source[]): Promise<Series[]>;
  /** Called as the load ends. */
  onSampled?(): void;
  /** Filled in stage by stage. */
  reached?: Stages;
}

async function sample(
  t: Fixture,
  workloads: readonly Workload[],
  believed: boolean,
  options: SamplingOptions,
): Promise<Metric[]> {
  const sources = workloads.map((workload) => sourceOf(t, workload, believed));
  const collected = await options.collect?.(sources) ??
    await collect(policyFor(t.level, workloads, options.share), sources);
  return collected.map(({ samples, settled }, index) => {
    const { of: _, ...figure } = describeFigure(workloads[index]);
    return { ...figure, value: median(samples), spread: spread(samples), settled, samples };
  });
}

/** Whether the two clocks agree, for each case that has asked. Finding out takes a while. */
const agreements = new WeakMap<Fixture, boolean>();

/** Whether the workloads that ask for the device's clock can have it. */
function trustsDeviceClock(t: Fixture, workloads: readonly Workload[]): boolean {
  if (!workloads.some(({ clock }) => clock === "device")) return false;
  const agree = agreements.get(t) ?? clocksAgree(t);
  agreements.set(t, agree);
  t.record({ clock: agree ? "device" : "host" });
  if (!agree) t.warn("the device's clock disagrees with the host's, so these are the host's times");
  return agree;
}

/** How far a measurement has come. Its later stages depend on the figures of the earlier ones. */
export interface Stages {
  isSetUp?: boolean;
  metrics?: Metric[];
  retimed?: Metric[];
}

/** Times and verifies every workload. */
export async function sampleExperiment(
  t: Fixture,
  experiment: Experiment,
  options: SamplingOptions = {},
): Promise<Metric[]> {
  const { onSampled, reached = {} } = options;
  const { workloads } = experiment;
  reached.isSetUp = true;
  const believed = trustsDeviceClock(t, workloads);
  const metrics = await sample(t, workloads, believed, options);
  reached.metrics = metrics;
  const again = experiment.retime?.(metrics) ?? [];
  const retimed = again.length > 0 ? await sample(t, again, believed, options) : [];
  reached.retimed = retimed;
  onSampled?.();
  for (
    const workload of new Map([...workloads, ...again].map((each) => [each.audit, each])).values()
  ) {
    t.step("verify");
    await failIfFalse(t, "audit()", workload.audit?.());
  }
  const figures = experiment.summarize?.(metrics, retimed) ?? metrics;
  return checkFigures([...figures, ...figures.flatMap(impliedFigures)]);
}

/** Goes through the stages that a failed measurement had reached, with a few runs in place of the samples. */
export async function rerunExperiment(
  t: Fixture,
  experiment: Experiment,
  { isSetUp, metrics, retimed }: Stages,
  tryCheck: TryCheck,
): Promise<void> {
  if (isSetUp) await rerunWorkloads(t, experiment.workloads, tryCheck);
  if (metrics) await rerunWorkloads(t, experiment.retime?.(metrics) ?? [], tryCheck);
  if (metrics && retimed) experiment.summarize?.(metrics, retimed);
}
