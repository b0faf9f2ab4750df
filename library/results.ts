/** From a task to its finished result. */
import { formatCount, shellWord } from "../base/format.ts";
import { isProblem, type Result } from "../base/result.ts";
import { type Expectations, withExpectation } from "../report/expectations/mod.ts";
import { storable } from "../report/json.ts";
import { settingsOf } from "../runner/cases/settings.ts";
import {
  type Judgement,
  supervise,
  type Supervision,
  type Task,
} from "../runner/workers/supervisor.ts";
import { launchCommand } from "./installation.ts";
import { withKnownBugs } from "./known_bugs.ts";
import type { RunOptions } from "./options.ts";
import { writeReproducers } from "./reproducers.ts";

/** What the results of one run are made with. */
export interface RunContext {
  /** The URL of clbench's main module. */
  main: string;
  options: RunOptions;
  expectations: Expectations;
  supervision: Supervision;
}

function repeatCommand(
  { main, options }: RunContext,
  { entry, target }: Task,
  failedKey?: string,
): string {
  const { level, seed } = settingsOf(options);
  const { memory, timeout, wide } = options;
  const values = {
    device: target.identity.id,
    level,
    seed,
    memory,
    timeout,
    suite: entry.module?.given,
    subcase: failedKey || options.subcase,
  };
  const flags = Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name}`, String(value)]
  );
  const words = ["run", entry.id, ...flags, ...wide ? ["--wide"] : []];
  return `${launchCommand(main)} ${words.map(shellWord).join(" ")}`;
}

/** Runs a task as often as `--repeat` asks. The first problem stands for all the runs. */
async function judgeRepeatedly(
  task: Task,
  workers: number,
  run: RunContext,
): Promise<Judgement | undefined> {
  const { repeat = 1 } = run.options;
  const repeats = { runs: 0, problems: 0 };
  let kept: Judgement | undefined;
  while (repeats.runs < repeat) {
    const last = task.last && repeats.runs === repeat - 1;
    const judgement = await supervise({ ...task, last }, workers, run.supervision);
    if (!judgement || repeat === 1 || judgement.findings.outcome === "skip") return judgement;
    const { outcome } = judgement.findings;
    if (outcome === "notrun" && repeats.problems === 0) return judgement;
    if (outcome === "notrun") break;
    if (repeats.problems === 0) kept = judgement;
    repeats.runs++;
    if (isProblem(outcome)) repeats.problems++;
  }
  const rate = `${repeats.problems} of ${formatCount(repeats.runs, "run")} failed`;
  const message = [kept!.findings.message, rate].filter(Boolean).join("; ");
  return { ...kept, findings: { ...kept!.findings, message, repeats } };
}

/** A task's result for the report's `device`, or nothing if it must be run again alone. */
export async function resultOf(
  task: Task,
  device: string,
  workers: number,
  run: RunContext,
): Promise<Result | undefined> {
  const start = performance.now();
  const judgement = await judgeRepeatedly(task, workers, run);
  if (!judgement) return undefined;
  const seconds = Math.round(performance.now() - start) / 1000;
  const { repro } = run.options;
  if (repro !== undefined) await writeReproducers(repro, task, judgement, workers, run.supervision);
  const { findings } = judgement;
  const repeat = repeatCommand(run, task, findings.subcases?.failed[0]?.key);
  const result = { id: task.entry.id, device, seconds, ...findings, repeat };
  return withExpectation(storable(withKnownBugs(result, task.target.identity)), run.expectations);
}
