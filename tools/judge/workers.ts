/** Asking a run's workers for one piece of evidence. Nothing is retried, and nothing enters the report. */
import type { Verdict } from "../../base/verdicts.ts";
import type { Channel } from "../../runner/cases/channel.ts";
import type { Target } from "../../runner/drivers/discovery.ts";
import type { OpenRun } from "../../runner/runs/run_cases.ts";
import { listingFor } from "../../runner/workers/protocol.ts";
import { takeTurn, type Task } from "../../runner/workers/turn.ts";

/** What a case has sent, or why it sent nothing. */
export type Answer<Output> = { output: Output; problem?: undefined } | { problem: Verdict };

/** The task that gives a channel's case its input on one device. */
export function taskFor<Input, Output>(
  target: Target,
  channel: Channel<Input, Output>,
  input: Input,
  onData?: (output: Output) => void,
): Task {
  const entry = listingFor({ id: channel.caseId });
  return { entry, target, last: false, connection: channel.connect(input, onData) };
}

/** Runs a channel's case once on any device that the run has found. Each device keeps its worker. */
export async function ask<Input, Output>(
  run: OpenRun,
  target: Target,
  channel: Channel<Input, Output>,
  input: Input,
): Promise<Answer<Output>> {
  let output: Output | undefined;
  const task = taskFor(target, channel, input, (value) => output = value);
  const { ending } = await takeTurn(task, run.targets.length, run.context.supervision, {});
  if (output !== undefined) return { output };
  if ("verdict" in ending) return { problem: ending.verdict };
  if ("record" in ending) {
    return { problem: { output: ending.record.remarks.output, ...ending.record.verdicts[0] } };
  }
  return { problem: { key: "", outcome: "notrun", message: "interrupted" } };
}
