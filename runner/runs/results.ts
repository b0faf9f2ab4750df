/** From a task to its finished result. */
import { type Findings, isProblem, type Result, subcaseId } from "../../base/result.ts";
import { isExpectedSubcase } from "../../report/expectations/mod.ts";
import { storable } from "../../report/stored/json.ts";
import type { SubcaseVerdict } from "../cases/progress.ts";
import { describeKernelFault, OCLGRIND, parseKernelFaults } from "../drivers/oclgrind.ts";
import type { PlannedTask, RunContext } from "../planning/job.ts";
import { withReproducers } from "../reproducers/mod.ts";
import type { Blame } from "../workers/confirmation.ts";
import { RepeatedRuns } from "../workers/repeated_runs.ts";
import { takeTurn } from "../workers/turn.ts";
import { withKnownBugs } from "./known_bugs.ts";
import { withRepeatCommands } from "./repeat_command.ts";

/** A user's case on Oclgrind gets a warning for each fault that this has found in its kernels. */
function withKernelFaults({ entry, target }: PlannedTask, findings: Findings): Findings {
  if (!entry.module || target.identity.platform !== OCLGRIND) return findings;
  const found = parseKernelFaults(findings.output ?? "").map((fault) =>
    `Oclgrind reports: ${describeKernelFault(fault)}`
  );
  return found.length > 0
    ? { ...findings, warnings: [...new Set([...findings.warnings ?? [], ...found])] }
    : findings;
}

/** One task of a run, which may have to be run a second time, alone. */
export class TaskRun {
  readonly #task: PlannedTask;
  readonly #context: RunContext;
  readonly #trial: RepeatedRuns;
  #milliseconds = 0;

  constructor(task: PlannedTask, context: RunContext) {
    this.#task = task;
    this.#context = context;
    this.#trial = new RepeatedRuns(context.options.repeat ?? 1);
  }

  /** What it has found so far. */
  get findings(): Findings {
    const { findings } = this.#trial;
    const endedEarly = isProblem(findings.outcome) && !findings.subcases &&
      this.#task.entry.hasSubcases;
    return endedEarly ? { ...findings, endedEarly: true } : findings;
  }

  /** The time that it has taken so far. */
  get seconds(): number {
    return Math.round(this.#milliseconds) / 1000;
  }

  /** Runs it while up to `workers` are busy. Returns false if it must be run again alone. */
  async run(workers: number, mayRetryAlone: boolean = true): Promise<boolean> {
    const task = this.#task;
    const trial = this.#trial;
    const { options, expectations, supervision } = this.#context;
    const isExpected = (verdict: SubcaseVerdict): boolean =>
      // A triage runs each failure again itself.
      options.triage !== undefined && verdict.outcome !== "timeout" || verdict.failure?.explained ||
      isExpectedSubcase(expectations, task.entry.id, verdict);
    const start = performance.now();
    const isDone = await trial.run(
      (request) =>
        takeTurn(
          { connection: options.connection, ...task, last: task.last && trial.isLastRun },
          workers,
          supervision,
          request,
        ),
      {
        id: task.entry.id,
        isCrowded: mayRetryAlone && workers > 1,
        runsKnownCrashes: supervision.settings.wide,
        isExpected,
      },
    );
    this.#milliseconds += performance.now() - start;
    return isDone;
  }

  /** What it has found. Under `--repro`, this writes the reproducers of its failures, and notes them. */
  async findingsWithReproducers(workers: number): Promise<Findings> {
    const { options: { repro }, supervision, onWriteFailure } = this.#context;
    if (repro === undefined || this.#task.isPreliminary) return this.findings;
    return await withReproducers(repro, this.findings, {
      task: this.#task,
      workers,
      supervision,
      onWriteFailure,
    });
  }

  /** Findings of this task as a result: with its known bugs, and the command that repeats it. */
  toResult(
    { id, device, seconds }: Pick<Result, "id" | "device" | "seconds">,
    findings: Findings,
  ): Result {
    const task = this.#task;
    const { installation, options } = this.#context;
    const repeatable = withRepeatCommands(
      installation,
      options,
      task,
      withKernelFaults(task, findings),
    );
    return storable(
      withKnownBugs(
        { id, device, ...repeatable, seconds },
        installation.knownBugsOf(task.target.identity),
      ),
    );
  }

  /** For each earlier case that makes this one fail, its id and the failure that it gets for that. */
  blamed(): [id: string, findings: Findings][] {
    return this.#trial.blames.map(({ id, verdict }: Blame) => {
      const { key, outcome, message, failure, output } = verdict;
      const victim = subcaseId(this.#task.entry.id, key);
      const blame = `it leaves its worker damaged, so that ${victim} then fails: ${message}`;
      return [id, { outcome, message: blame, failure, output, metrics: [] }];
    });
  }
}
