/** From a task to its finished result. */
import { formatFew, formatValue } from "../../base/format.ts";
import type { Result } from "../../base/result.ts";
import { type CaseRecord, mapProblems, type Verdict, withWarnings } from "../../base/verdicts.ts";
import { hardwareSigns } from "../../report/analysis/hardware.ts";
import { isExpectedSubcase } from "../../report/expectations/mod.ts";
import { missedFigures } from "../../report/limits/check.ts";
import { type ResultHeading, toResult } from "../../report/stored/conversion.ts";
import { storable } from "../../report/stored/json.ts";
import type { Limit } from "../../report/stored/report.ts";
import { describeAtLines, OCLGRIND, parseOclgrindLog } from "../drivers/oclgrind.ts";
import type { PlannedTask, RunContext } from "../planning/job.ts";
import { withReproducers } from "../reproducers/mod.ts";
import { RepeatedRuns } from "../workers/repeated_runs.ts";
import { takeTurn } from "../workers/turn.ts";
import { withKnownBugs } from "./known_bugs.ts";
import { repeatCommand } from "./repeat_command.ts";

/** A user's case on Oclgrind gets a warning for each fault that this has found in its kernels. */
function withKernelFaults({ entry, target }: PlannedTask, record: CaseRecord): CaseRecord {
  if (!entry.module || target.identity.platform !== OCLGRIND) return record;
  const output = [record.remarks, ...record.verdicts].map(({ output = "" }) => output).join("\n");
  const warnings = parseOclgrindLog(output).map(({ what, lines }) =>
    `Oclgrind reports: ${describeAtLines(what, lines)}`
  );
  return withWarnings(record, [...new Set(warnings)]);
}

/** A task's record as a result: with its known bugs, and the commands that repeat it. */
export function resultOfTask(
  heading: ResultHeading,
  record: CaseRecord,
  task: PlannedTask,
  { installation, options }: RunContext,
): Result {
  const bugs = installation.knownBugsOf(task.target.identity);
  return storable(toResult(
    heading,
    withKnownBugs(withKernelFaults(task, record), bugs),
    (key) => repeatCommand(installation, options, task, key),
  ));
}

/** One task of a run, which may have to be run a second time, alone. */
export class TaskRun {
  readonly #task: PlannedTask;
  readonly #context: RunContext;
  readonly #runs: RepeatedRuns;
  #milliseconds = 0;
  #isMeasuredAgain = false;

  constructor(task: PlannedTask, context: RunContext) {
    this.#task = task;
    this.#context = context;
    this.#runs = new RepeatedRuns(context.options.repeat ?? 1);
  }

  /** What it has found so far. */
  get record(): CaseRecord {
    const { record } = this.#runs;
    const endedEarly = this.#task.entry.hasSubcases && !record.omitted &&
      record.verdicts.every(({ key }) => key === "");
    return endedEarly ? mapProblems(record, (problem) => ({ ...problem, endedEarly })) : record;
  }

  /** The time that it has taken so far. */
  get seconds(): number {
    return Math.round(this.#milliseconds) / 1000;
  }

  /** Runs it while up to `workers` are busy. Returns false if it must be run again alone. */
  async run(workers: number, mayRetryAlone: boolean = true): Promise<boolean> {
    const task = this.#task;
    const runs = this.#runs;
    const { options, expectations, supervision } = this.#context;
    const isExpected = (verdict: Verdict): boolean =>
      // A triage runs each failure again itself.
      options.triage !== undefined && verdict.outcome !== "timeout" || verdict.failure?.explained ||
      isExpectedSubcase(expectations, task.entry.id, verdict);
    const start = performance.now();
    const isDone = await runs.run(
      (request) =>
        takeTurn(
          { connection: options.connection, ...task, last: task.last && runs.isLastRun },
          workers,
          supervision,
          this.#isMeasuredAgain ? { ...request, needsFreshWorker: true } : request,
        ),
      {
        isCrowded: mayRetryAlone && workers > 1,
        runsKnownCrashes: supervision.settings.wide,
        isExpected,
      },
    );
    this.#milliseconds += performance.now() - start;
    return isDone;
  }

  /**
   * One process can be slow by chance, so a case whose figure misses a limit is run once more, in a fresh
   * worker. A miss beside a sign of faulty hardware stands, so that the sign stays in the report.
   */
  async measureMissesAgain(limits: readonly Limit[], workers: number): Promise<void> {
    const { entry: { id }, target: { identity } } = this.#task;
    const result = toResult({ id, device: identity.id, seconds: this.seconds }, this.record);
    const misses = missedFigures(result, identity, limits)
      .map(({ name, value, unit }) => `${name} at ${formatValue(value, unit)}`);
    if (misses.length === 0 || hardwareSigns([result]).length > 0) return;
    this.#isMeasuredAgain = true;
    this.#runs.redoLast(
      `measured again, since it first missed its limits with ${formatFew(misses, 3)}`,
    );
    await this.run(workers, false);
  }

  /** What it has found. Under `--repro`, this writes the reproducers of its failures, and notes them. */
  async recordWithReproducers(workers: number): Promise<CaseRecord> {
    const { record } = this;
    const { options: { repro }, supervision, onWriteFailure } = this.#context;
    if (repro === undefined) return record;
    const context = { task: this.#task, workers, supervision, onWriteFailure };
    return { ...record, verdicts: await withReproducers(repro, record.verdicts, context) };
  }
}
