/** One worker's turn at a case: the request, and what its messages and its end amount to. */
import { InputError } from "../../base/input.ts";
import { type Findings, subcaseId } from "../../base/result.ts";
import type { DeviceIdentity } from "../../ffi/mod.ts";
import type { Connection } from "../cases/channel.ts";
import type { Attempt } from "../cases/execute.ts";
import { BugMatcher, type DeathEvidence, type DriverBug } from "../cases/known_bugs.ts";
import type { Progress, SubcaseVerdict } from "../cases/progress.ts";
import type { Settings } from "../cases/settings.ts";
import type { Slice } from "../cases/timed.ts";
import type { Target } from "../drivers/discovery.ts";
import type { Ending, RunningSubcase, Turn } from "./decision.ts";
import type { Entry } from "./modules.ts";
import type { WorkerPool } from "./pool.ts";
import { describeFailure, type Reply } from "./process.ts";
import { OPENING } from "./protocol.ts";
import type { TurnRequest } from "./supervisor.ts";

/** One case on one device. */
export interface Task {
  entry: Entry;
  target: Target;
  /** It is the last of its module on its device, and ends by releasing the context. */
  last: boolean;
  /** Patterns for the subcases to run, if not all. */
  only?: readonly string[];
  connection?: Connection;
  /** Further devices for the case's context. */
  peers?: readonly Target[];
  /** The part to run of a timed case. */
  slice?: Slice;
  /** Hears what a timed case has found so far, for itself or for a companion. */
  onInterim?(id: string, findings: Findings): void;
}

/** What all the tasks of a run share. */
export interface Supervision {
  pool: WorkerPool;
  settings: Settings;
  /** Ends the run. If its reason is a string, that is why the rest is not run. */
  signal: AbortSignal;
  knownBugsOf(device: DeviceIdentity): readonly DriverBug[];
  onStep?(id: string, step: string): void;
}

/** How a worker ended that did not answer. It had given `verdicts`, and was in the subcase `during`. */
function failureFindings(
  reply: Extract<Reply<Attempt>, { ok: false }>,
  bugs: BugMatcher,
  verdicts: readonly SubcaseVerdict[],
  during: RunningSubcase | undefined,
): Findings {
  const output = reply.output || undefined;
  const { reason: kind, signal, step } = reply;
  const ending = { message: describeFailure(reply), metrics: [], step, output };
  if (kind !== "timeout" && kind !== "crash") return { ...ending, outcome: "error" };
  const begun = [
    ...verdicts.filter(({ outcome }) => outcome !== "skip"),
    ...during ? [during] : [],
  ];
  const subcases = begun.map(({ key }) => key);
  const evidence: DeathEvidence = { kind, signal, output: reply.output, subcases };
  const data = { kind, signal, inInvalidCall: during?.isInvalidCall || undefined };
  const failure = bugs.explains(evidence) ? bugs.annotate(data, true) : data;
  return { ...ending, outcome: kind, failure };
}

/** Adds the kernel that the subcase has announced. The message of a wrong value shows it already. */
function withKernel<V extends Pick<Findings, "failure">>(
  verdict: V,
  kernel: string | undefined,
): V {
  const { failure } = verdict;
  if (!kernel || !failure || failure.kind === "wrong-value") return verdict;
  return { ...verdict, failure: { ...failure, kernel } };
}

function interruption({ reason }: AbortSignal): Ending {
  return { kind: "stopped", reason: typeof reason === "string" ? reason : "interrupted" };
}

function classifyEnding(
  reply: Reply<Attempt>,
  verdicts: readonly SubcaseVerdict[],
  during: RunningSubcase | undefined,
  { entry, target }: Task,
  { signal, knownBugsOf }: Supervision,
): Ending {
  if (reply.ok) {
    const { shortage, unfinished, omitted } = reply.value;
    if (unfinished) return { kind: "restart" };
    const findings = { ...reply.value.findings, output: reply.output || undefined };
    return {
      kind: "finished",
      findings,
      omitted,
      isOutOfMemory: !!shortage,
      ceiling: shortage?.ceiling,
    };
  }
  if (reply.reason === "interrupted") return interruption(signal);
  if (reply.reason === "unstarted") throw new InputError(describeFailure(reply));
  const bugs = new BugMatcher(knownBugsOf(target.identity), subcaseId(entry.id, during?.key ?? ""));
  const findings = failureFindings(reply, bugs, verdicts, during);
  if (reply.reason === "refused") return { kind: "exception", findings, during };
  // Other workers may have taken the memory or the device. A hang has already outlasted them.
  const mayBeLoad = reply.reason === "crash" &&
    (reply.signal === "SIGKILL" || reply.step === OPENING);
  return { kind: "died", findings, during, mayBeLoad };
}

/** Has a worker take a turn at a task, while up to `workers` are busy. */
export async function takeTurn(
  task: Task,
  workers: number,
  supervision: Supervision,
  { after, ...progress }: TurnRequest,
): Promise<Turn> {
  const { entry: { id, module }, target, last, only, peers, slice, connection, onInterim } = task;
  const { pool, settings, signal, onStep } = supervision;
  const unbegun = (ending: Ending): Turn => ({ verdicts: [], ending, ranAfter: [] });
  // A case that starts on all devices together waits for no other, and has its device to itself.
  using member = task.entry.devices === "at once" ? undefined : await pool.crowd.join();
  if (signal.aborted) return unbegun(interruption(signal));
  if (pool.isStuck(target)) {
    return unbegun({
      kind: "stopped",
      reason: "an earlier worker on this device could not be killed",
    });
  }
  const worker = await pool.take(target, module, workers, after !== undefined);
  onStep?.(id, "start");
  for (const earlier of after ?? []) {
    if ((await worker.process.ask("run", earlier, { member })).ok) continue;
    await pool.retire(worker);
    return unbegun({ kind: "stopped", reason: `${earlier.id} could not be run again before it` });
  }

  const verdicts: SubcaseVerdict[] = [];
  let running: RunningSubcase | undefined;
  let kernel: string | undefined;
  function onProgress(message: Progress): void {
    if (message.kind === "step") onStep?.(id, message.name);
    if (message.kind === "subcase") running = message;
    if (message.kind === "data") connection?.onData?.(message.value);
    if (message.kind === "kernel") kernel = message.text;
    if (message.kind === "retriedStep" && running) running.retriedStep = message.step;
    if (message.kind === "retriedStepEnd" && running) running.retriedStep = undefined;
    if (message.kind === "interim") onInterim?.(message.id, message.findings);
    if (message.kind === "verdict") {
      verdicts.push(withKernel(message.verdict, kernel));
      running = kernel = undefined;
    }
  }
  const devices = { device: target.localId, peers: peers?.map(({ localId }) => localId) };
  const which = { id, module: module?.url, ...devices, only, slice, input: connection?.input };
  const request = { ...progress, ...which, workers, settings, last };
  const ranAfter = worker.history;
  const reply = await worker.process.ask("run", request, { onProgress, member });
  // A worker that has been made to run a suspect is not used again.
  const isReusable = reply.ok && !reply.value.needsRestart && !last && !after?.length;
  if (isReusable && !pool.crowd.hasOverdue) pool.giveBack(worker, request);
  else await pool.retire(worker);
  const ending = classifyEnding(reply, verdicts, running, task, supervision);
  if (ending.kind === "died") ending.findings = withKernel(ending.findings, kernel);
  return { verdicts, ending, ranAfter };
}
