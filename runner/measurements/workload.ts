/** What one run of a workload is, for the sampler and for `Deno.bench` alike. */
import { formatBytes } from "../../base/format.ts";
import type { Metric } from "../../base/result.ts";
import { finishAndConfirm } from "../../ffi/mod.ts";
import type { Fixture } from "../cases/fixture.ts";
import type { Experiment, Workload } from "../cases/suite.ts";
import { deviceSeconds } from "./clock.ts";

/** Starts and stops whatever measures the time. */
export interface Stopwatch {
  start(): void;

  /** The work is confirmed to be complete. */
  end(): void;
}

/** A workload's figure, before it has any samples. */
export interface Figure
  extends Pick<Metric, "name" | "unit" | "better" | "size" | "at" | "drift" | "work"> {
  /** The figure for a run that took so long. */
  of(seconds: number): number;
}

/** Checks what a workload declares, and says how its time becomes a figure. */
export function describeFigure(workload: Workload): Figure {
  const { bytes, operations, calls, at, drift } = workload;
  const amounts = [operations, bytes, calls].filter((amount) => amount !== undefined);
  const [amount] = amounts;
  const isPositive = amounts.every((each) => Number.isFinite(each) && each > 0);
  if (amounts.length === 0 || !isPositive || (calls && amounts.length > 1)) {
    throw new TypeError(
      "a workload needs bytes, operations or both, or else calls, each above zero",
    );
  }
  if (typeof workload.verify !== "function") {
    throw new TypeError("a workload needs verify(): no figure is reported without it");
  }
  if (drift !== undefined && !(drift >= 0 && drift < 1)) {
    throw new TypeError(`a workload's drift is a fraction from 0 to below 1, not ${drift}`);
  }
  const name = workload.name ?? (calls ? "latency" : "throughput");
  const size = workload.size ?? (bytes ? formatBytes(bytes) : undefined);
  const common = { name, size, at, drift };
  if (calls) return { ...common, unit: "µs", better: "lower", of: (s) => 1e6 * s / amount };
  const unit = operations ? "Gop/s" : "GB/s";
  const work = bytes && operations ? { bytes, operations } : undefined;
  return { ...common, unit, better: "higher", work, of: (s) => amount / s / 1e9 };
}

/** The time and the bandwidth that follow from a rate of operations whose bytes are known too. */
export function impliedFigures({ name, work, at, size, value }: Metric): Metric[] {
  // The points of a curve would swell the result threefold.
  if (!work || at) return [];
  const seconds = work.operations / value / 1e9;
  const prefix = name === "throughput" ? "" : `${name}: `;
  const figures = [
    { name: `${prefix}time`, unit: "ms", better: "lower", value: 1e3 * seconds },
    {
      name: `${prefix}bandwidth`,
      unit: "GB/s",
      better: "higher",
      value: work.bytes / seconds / 1e9,
    },
  ] as const;
  return figures.map((figure) => ({ ...figure, size, samples: [figure.value], derived: true }));
}

/** What `setup` returned, as an experiment. */
export function asExperiment(work: Workload | Experiment): Experiment {
  if (typeof work !== "object" || work === null) {
    throw new TypeError("setup() must return a workload");
  }
  return "workloads" in work ? work : { workloads: [work] };
}

/** Fails the case if a `run`, `verify` or `audit` answers false. */
export async function failIfFalse(t: Fixture, what: string, answer: unknown): Promise<void> {
  if (await answer === false) t.fail(`${what} returned false`);
}

/** Resets, runs and verifies. Only the run is timed, up to its confirmed end. Returns what `run` did. */
export async function runOnce(t: Fixture, workload: Workload, watch: Stopwatch): Promise<unknown> {
  t.step();
  await workload.reset?.();
  t.context.drain();
  watch.start();
  const pending = workload.run();
  const returned = pending instanceof Promise ? await pending : pending;
  if (workload.hasArrived?.() === true) {
    watch.end();
    t.context.drain();
  } else {
    finishAndConfirm(t.context, () => watch.end());
  }
  await failIfFalse(t, "verify()", workload.verify());
  return returned;
}

/** The seconds of one verified run. The device's clock counts only if it is `believed`. */
export async function secondsOfRun(
  t: Fixture,
  workload: Workload,
  believed: boolean = false,
): Promise<number> {
  let start = 0;
  let end = 0;
  const returned = await runOnce(t, workload, {
    start: () => start = performance.now(),
    end: () => end = performance.now(),
  });
  const onHost = (end - start) / 1000;
  const onDevice = workload.clock === "device" && deviceSeconds(returned, onHost);
  return (believed && onDevice) || onHost;
}
