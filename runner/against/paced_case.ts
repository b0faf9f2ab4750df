/** In a worker: a measurement that takes each sample only when the parent says so. */
import type { Metric } from "../../base/result.ts";
import { median } from "../../base/statistics.ts";
import type { BuiltInCase } from "../cases/built_in.ts";
import type { Attempt } from "../cases/execute.ts";
import type { Fixture } from "../cases/fixture.ts";
import type { Experiment } from "../cases/suite.ts";
import { sampleExperiment, type Series, type Source } from "../measurements/sampling.ts";
import { asExperiment, describeFigure } from "../measurements/workload.ts";
import type { MemoryBudget } from "../memory/budget.ts";

/** All that decides how much work a case does. Two workers that are given the same do the same. */
export interface Sizing {
  /** The answers of its calibrations. */
  amounts: number[];
  memory: MemoryBudget;
}

/** Where a paced case has stopped: it waits to sample some workloads, or it has ended. */
export type Stop =
  | { workloads: number; sizing: Sizing }
  | { attempt: Attempt; metrics: Metric[] };

/** The first run after the other worker's turn finds the device cold, so a short one is repeated for this long. */
const TURN_MS = 3;

async function takeTurn(source: Source): Promise<number> {
  const end = performance.now() + TURN_MS;
  const values = [await source()];
  while (performance.now() < end) values.push(await source());
  return median(values);
}

/** Only the workloads of some figures, if each of those is a workload's own. */
function narrowed(experiment: Experiment, figures: readonly string[]): Experiment {
  const { workloads: all, retime } = experiment;
  const workloads = all.filter((each) => figures.includes(describeFigure(each).name));
  return workloads.length === figures.length && !retime ? { workloads } : experiment;
}

/** One run of a measurement, from one stop to the next. */
export class PacedCase {
  #stop = Promise.withResolvers<Stop>();
  /** The index of the workload to sample next, or none to go on. */
  #order = Promise.withResolvers<number | undefined>();

  /** Sets a case up for some of its figures. `execute` runs a check, whose calibrations go to `amounts`. */
  begin(
    subject: BuiltInCase,
    figures: readonly string[],
    amounts: number[],
    execute: (check: BuiltInCase) => Promise<Attempt>,
  ): Promise<Stop> {
    let metrics: Metric[] = [];
    const run = async (t: Fixture): Promise<void> => {
      const experiment = narrowed(asExperiment(await subject.setup!(t)), figures);
      const sizing = { amounts, memory: t.memory };
      metrics = await sampleExperiment(t, experiment, {
        collect: (sources) => this.#collect(sources, sizing),
      });
    };
    execute({ ...subject, group: undefined, setup: undefined, run })
      .then((attempt) => this.#stop.resolve({ attempt, metrics }));
    return this.#stop.promise;
  }

  /** Takes one sample of a workload. Without one, it goes on to the next stop. */
  resume(workload: number | undefined): Promise<Stop> {
    this.#stop = Promise.withResolvers();
    this.#order.resolve(workload);
    return this.#stop.promise;
  }

  async #collect(sources: readonly Source[], sizing: Sizing): Promise<Series[]> {
    const all = sources.map((): number[] => []);
    for (;;) {
      this.#order = Promise.withResolvers();
      this.#stop.resolve({ workloads: sources.length, sizing });
      const index = await this.#order.promise;
      // The first turn of each workload warms it up.
      if (index === undefined) return all.map((samples) => ({ samples: samples.slice(1) }));
      all[index].push(await takeTurn(sources[index]));
    }
  }
}
