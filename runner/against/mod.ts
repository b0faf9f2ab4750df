/**
 * `--against`: measuring a run's figures again, in pairs with a baseline. A pass gives each case one round, for
 * its unsettled figures. Each pass has new workers, since a process has luck of its own.
 */
import type { Result, SpeedRatio } from "../../base/result.ts";
import { isFailure, recordOf, type Verdict } from "../../base/verdicts.ts";
import { toResult } from "../../report/stored/conversion.ts";
import { mainFigures, type Report } from "../../report/stored/report.ts";
import { createRandom } from "../cases/random.ts";
import type { Target } from "../drivers/discovery.ts";
import type { PlannedTask, RunContext } from "../planning/job.ts";
import { resultOfTask } from "../runs/results.ts";
import type { Task } from "../workers/turn.ts";
import type { Baselines } from "./baseline.ts";
import type { Sizing } from "./paced_case.ts";
import { type Criteria, judgeRatio, logRatioOf, needsRound, type TimeLeft } from "./ratio.ts";
import { runRound } from "./round.ts";

/** A run that has done its tasks, and is still open. */
interface OpenRun {
  report: Report;
  baselines?: Baselines;
  context: RunContext;
  record(result: Result): void;
}

/** A result that has passed, and the measurement that gives its figures. */
export interface Subject {
  planned: PlannedTask;
  /** The figures to pair. Default: all that `compare` would compare. */
  figures?: readonly string[];
  /** Makes the task for a round. Default: the planned one. */
  task?(): Task;
}

/** Without `--duration`, the pairs may take a multiple of the measurements' own time, and at least some seconds. */
const TIME_LIMIT = { multiple: 10, leastSeconds: 180 };

/** The rounds of one result. */
class Pairing {
  readonly #run: OpenRun;
  readonly #subject: Subject;
  /** One logarithmic ratio for each round, by the figure's name. A figure that cannot be compared is removed. */
  readonly logRatios: Map<string, number[]>;
  #sizing: Sizing | undefined;

  constructor(run: OpenRun, subject: Subject) {
    this.#run = run;
    this.#subject = subject;
    const figures = subject.figures ?? mainFigures(this.result).map(({ name }) => name);
    this.logRatios = new Map(figures.map((name) => [name, []]));
  }

  get target(): Target {
    return this.#subject.planned.target;
  }

  get result(): Result {
    return this.#run.report.results[this.#subject.planned.slot];
  }

  /** The names of the figures that need another round. */
  openFigures(criteria: Criteria, time: TimeLeft): string[] {
    return this.result.metrics
      .filter(({ name, against }) =>
        this.logRatios.has(name) && needsRound(against, criteria, time)
      )
      .map(({ name }) => name);
  }

  #giveUp(figures: readonly string[], reason: string): void {
    for (const name of figures) this.logRatios.delete(name);
    const { result } = this;
    const warnings = [...result.warnings ?? [], `not compared with the baseline: ${reason}`];
    this.#run.record({ ...result, warnings });
  }

  #fail(verdict: Verdict): void {
    this.logRatios.clear();
    const { result } = this;
    const record = recordOf(verdict, { warnings: result.warnings });
    const { planned, task } = this.#subject;
    const failed = task
      ? { ...toResult(result, record), repeat: result.repeat }
      : resultOfTask(result, record, planned, this.#run.context);
    this.#run.record(failed);
  }

  async addRound(figures: readonly string[], pass: number, criteria: Criteria): Promise<void> {
    const { baselines, context: { supervision } } = this.#run;
    const task = { ...this.#subject.task?.() ?? this.#subject.planned, last: false };
    const round = await runRound({
      tasks: [task, { ...task, target: baselines!.of.get(this.target)! }],
      figures,
      sizing: this.#sizing,
      random: createRandom(supervision.settings.seed, `${this.result.id} against ${pass}`),
    }, supervision);
    if (supervision.signal.aborted) return;
    if ("verdict" in round) {
      const { verdict, isOfBaseline } = round;
      if (!isOfBaseline && isFailure(verdict)) return this.#fail(verdict);
      const where = isOfBaseline ? "there" : "beside it";
      return this.#giveUp(
        figures,
        `${where} the outcome is ${verdict.outcome}: ${verdict.message}`,
      );
    }

    this.#sizing = round.sizing;
    const ratios = new Map<string, SpeedRatio>();
    for (const name of figures) {
      const [own, other] = [round.own, round.baseline].map((metrics) =>
        metrics.find((each) => each.name === name)
      );
      if (!own || !other || own.unit !== other.unit) {
        this.#giveUp([name], `one side lacks the figure "${name}"`);
        continue;
      }
      const logRatios = this.logRatios.get(name)!;
      logRatios.push(logRatioOf(own, other));
      if (logRatios.length > 1) ratios.set(name, judgeRatio(logRatios, criteria));
    }
    const { result } = this;
    const metrics = result.metrics.map((each) =>
      ratios.has(each.name) ? { ...each, against: ratios.get(each.name) } : each
    );
    this.#run.record({ ...result, metrics });
  }
}

async function pairOnDevice(
  run: OpenRun,
  pairings: readonly Pairing[],
  criteria: Criteria,
  onProgress?: (text: string) => void,
): Promise<void> {
  const { pool, signal } = run.context.supervision;
  const measured = pairings.reduce((sum, { result }) => sum + result.seconds, 0);
  const seconds = run.baselines!.seconds ??
    Math.max(TIME_LIMIT.leastSeconds, TIME_LIMIT.multiple * measured);
  const end = performance.now() + 1000 * seconds;
  const allowance = run.baselines!.seconds === undefined ? "default" : "given";
  const openFigures = (pairing: Pairing): string[] =>
    pairing.openFigures(criteria, performance.now() > end ? "none" : allowance);
  for (let pass = 1; pairings.some((each) => openFigures(each).length > 0); pass++) {
    await pool.keepOnly();
    for (const pairing of pairings) {
      if (signal.aborted || pool.isStuck(pairing.target)) return;
      const figures = openFigures(pairing);
      if (figures.length === 0) continue;
      onProgress?.(`against the baseline, round ${pass}: ${pairing.result.id}`);
      await pairing.addRound(figures, pass, criteria);
    }
  }
}

/** Gives the figures of some results their ratios to the run's baselines, if it has any. */
export async function measureAgainst(
  run: OpenRun,
  subjects: readonly Subject[],
  onProgress?: (text: string) => void,
): Promise<void> {
  if (!run.baselines) return;
  const pairings = subjects.map((subject) => new Pairing(run, subject))
    .filter(({ logRatios }) => logRatios.size > 0);
  const figures = pairings.reduce((sum, { logRatios }) => sum + logRatios.size, 0);
  const criteria = { threshold: run.baselines.threshold, figures };
  for (const own of Map.groupBy(pairings, ({ target }) => target).values()) {
    await pairOnDevice(run, own, criteria, onProgress);
  }
  if (run.context.supervision.signal.aborted) return;
  for (const { baseline } of run.report.devices) delete baseline?.unfinished;
}
