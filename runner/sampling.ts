/** Repeating a workload until its figure can be trusted. */
import type { Fixture } from "./fixture.ts";
import type { Level, Metric } from "./result.ts";
import { median, spread, uncertainty } from "./statistics.ts";
import type { Experiment, Workload } from "./suite.ts";
import { figureOf, insist, runOnce } from "./workload.ts";

/** When sampling stops. */
export interface Policy {
  /** Samples to take however long they last. */
  least: number;
  /** Samples after which more would only swell the report. */
  most: number;
  /** The standard error of the median, as a fraction of it, that counts as settled. */
  noise: number;
  /** Seconds after which an unsettled figure is given as it is. */
  seconds: number;
}

const POLICIES: Record<Level, Policy> = {
  quick: { least: 5, most: 100, noise: 0.01, seconds: 0.8 },
  full: { least: 15, most: 200, noise: 0.005, seconds: 8 },
};

/** The share of the time cap that goes to warming up, and again to sampling however steady it is. */
const SHORTEST_SHARE = 1 / 8;

/** Warms up, then calls `sample` until the policy is met. `now` gives seconds. */
export async function collect(
  policy: Policy,
  sample: () => Promise<number>,
  now: () => number = () => performance.now() / 1000,
): Promise<{ samples: number[]; settled: boolean }> {
  const shortest = policy.seconds * SHORTEST_SHARE;
  const warm = now() + shortest;
  do await sample(); while (now() < warm);
  const start = now();
  const samples: number[] = [];
  while (true) {
    samples.push(await sample());
    if (samples.length < policy.least) continue;
    const [settled, elapsed] = [uncertainty(samples) <= policy.noise, now() - start];
    if (samples.length >= policy.most || elapsed >= (settled ? shortest : policy.seconds)) {
      return { samples, settled };
    }
  }
}

async function sampleWorkload(t: Fixture, workload: Workload, policy: Policy): Promise<Metric> {
  const { of, ...figure } = figureOf(workload);
  t.step(`time ${figure.name}`);
  const { samples, settled } = await collect(policy, async () => {
    let [start, end] = [0, 0];
    await runOnce(t, workload, {
      start: () => start = performance.now(),
      end: () => end = performance.now(),
    });
    return Number(of((end - start) / 1000).toPrecision(6));
  });
  return { ...figure, value: median(samples), spread: spread(samples), settled, samples };
}

function vet(metrics: Metric[]): Metric[] {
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

/** Times and verifies every workload. They share the case's time cap. */
export async function sampleExperiment(t: Fixture, experiment: Experiment): Promise<Metric[]> {
  const { workloads } = experiment;
  const policy = { ...POLICIES[t.level], seconds: POLICIES[t.level].seconds / workloads.length };
  const metrics: Metric[] = [];
  for (const workload of workloads) metrics.push(await sampleWorkload(t, workload, policy));
  for (const workload of new Map(workloads.map((each) => [each.audit, each])).values()) {
    t.step("verify");
    await insist(t, "audit()", workload.audit?.());
  }
  return vet(experiment.summarize?.(metrics) ?? metrics);
}
