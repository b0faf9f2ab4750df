/** One worker's turn at a case: the request, and what its messages and its end amount to. */
import { InputError } from "../../base/input.ts";
import { subcaseId } from "../../base/result.ts";
import type { CaseRecord, Verdict } from "../../base/verdicts.ts";
import type { DeviceIdentity } from "../../ffi/mod.ts";
import type { Connection } from "../cases/channel.ts";
import type { Attempt } from "../cases/execute.ts";
import { BugMatcher, type DeathEvidence, type DriverBug } from "../cases/known_bugs.ts";
import type { Progress, RetriedStep } from "../cases/progress.ts";
import type { Settings } from "../cases/settings.ts";
import type { Slice } from "../cases/timed.ts";
import type { Target } from "../drivers/discovery.ts";
import type { Ending, Turn } from "./decision.ts";
import type { Entry } from "./modules.ts";
import type { WorkerPool } from "./pool.ts";
import { describeFailure, type Reply } from "./process.ts";
import { OPENING, type RunRequest } from "./protocol.ts";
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
  onInterim?(id: string, record: CaseRecord): void;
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

/** The subcase that has begun and has no verdict yet. */
interface RunningSubcase {
  key: string;
  advisory?: string;
  isInvalidCall?: boolean;
}

/** The verdict on a worker that did not answer. It had given `verdicts`, and was in the subcase `during`. */
export function verdictOnReply(
  reply: Extract<Reply<unknown>, { ok: false }>,
  { entry, target }: Task,
  { knownBugsOf }: Supervision,
  verdicts: readonly Verdict[] = [],
  during?: RunningSubcase,
): Verdict {
  const { reason: kind, signal, step, output } = reply;
  const { key = "", advisory, isInvalidCall } = during ?? {};
  const ending = {
    key,
    advisory,
    message: describeFailure(reply),
    step,
    output: output || undefined,
  };
  if (kind !== "timeout" && kind !== "crash") return { ...ending, outcome: "error" };
  const judged = verdicts.filter(({ outcome }) => outcome !== "skip").map(({ key }) => key);
  const evidence: DeathEvidence = { kind, signal, output, subcases: [...judged, key] };
  const data = { kind, signal, inInvalidCall: isInvalidCall || undefined };
  const bugs = new BugMatcher(knownBugsOf(target.identity), subcaseId(entry.id, key));
  const failure = bugs.explains(evidence) ? bugs.annotate(data, true) : data;
  return { ...ending, outcome: kind, failure };
}

type Announcement = Extract<Progress, { kind: "kernel" }>;

/** Adds what the subcase has announced. The message of a wrong value shows its text already. */
function withKernel(verdict: Verdict, announced: Announcement | undefined): Verdict {
  const { failure } = verdict;
  if (!announced || !failure) return verdict;
  const { text: kernel, program } = announced;
  const isShown = failure.kind === "wrong-value";
  return {
    ...verdict,
    failure: isShown ? failure : { ...failure, kernel },
    ...program && { program },
  };
}

function interruption({ reason }: AbortSignal): Ending {
  return { kind: "stopped", reason: typeof reason === "string" ? reason : "interrupted" };
}

function classifyEnding(
  reply: Reply<Attempt>,
  verdicts: readonly Verdict[],
  during: RunningSubcase | undefined,
  task: Task,
  supervision: Supervision,
): Ending {
  if (reply.ok) {
    const { record, shortage, unfinished } = reply.value;
    if (unfinished) return { kind: "restart" };
    return {
      kind: "finished",
      record: { ...record, remarks: { ...record.remarks, output: reply.output || undefined } },
      isOutOfMemory: !!shortage,
      ceiling: shortage?.ceiling,
    };
  }
  if (reply.reason === "interrupted") return interruption(supervision.signal);
  if (reply.reason === "unstarted") throw new InputError(describeFailure(reply));
  const verdict = verdictOnReply(reply, task, supervision, verdicts, during);
  if (reply.reason === "refused") return { kind: "exception", verdict };
  // Other workers may have taken the memory or the device. A hang has already outlasted them.
  const mayBeLoad = reply.reason === "crash" &&
    (reply.signal === "SIGKILL" || reply.step === OPENING);
  return { kind: "died", verdict, mayBeLoad };
}

/** What a worker must be told to run a task. */
export function runRequestFor(task: Task, { settings }: Supervision): RunRequest {
  const { entry: { id, module }, target, peers, only, slice, connection, last } = task;
  const devices = { device: target.localId, peers: peers?.map(({ localId }) => localId) };
  const input = connection?.input;
  return { id, module: module?.url, ...devices, only, slice, input, settings, last };
}

/** Has a worker take a turn at a task, while up to `workers` are busy. */
export async function takeTurn(
  task: Task,
  workers: number,
  supervision: Supervision,
  { needsFreshWorker, ...progress }: TurnRequest,
): Promise<Turn> {
  const { entry: { id, module }, target, last, connection, onInterim } = task;
  const { pool, signal, onStep } = supervision;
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
  const worker = await pool.take(target, module, workers, needsFreshWorker);
  onStep?.(id, "start");

  const verdicts: Verdict[] = [];
  let running: RunningSubcase | undefined;
  let kernel: Announcement | undefined;
  let retriedStep: RetriedStep | undefined;
  const stepResults: Record<string, unknown> = {};
  function onProgress(message: Progress): void {
    if (message.kind === "step") onStep?.(id, message.name);
    if (message.kind === "subcase") running = message;
    if (message.kind === "data") connection?.onData?.(message.value);
    if (message.kind === "kernel") kernel = message;
    if (message.kind === "retriedStep") retriedStep = message.step;
    if (message.kind === "retriedStepEnd") {
      if (message.result !== undefined) stepResults[retriedStep!.name] = message.result;
      retriedStep = undefined;
    }
    if (message.kind === "interim") onInterim?.(message.id, message.record);
    if (message.kind === "verdict") {
      verdicts.push(withKernel(message.verdict, kernel));
      running = kernel = undefined;
    }
  }
  const request = { ...progress, ...runRequestFor(task, supervision), workers };
  const ranAfter = worker.history;
  const reply = await worker.process.ask("run", request, { onProgress, member });
  const isReusable = reply.ok && !reply.value.needsRestart && !last;
  if (isReusable && !pool.crowd.hasOverdue) pool.giveBack(worker, id);
  else await pool.retire(worker);
  const ending = classifyEnding(reply, verdicts, running, task, supervision);
  if (ending.kind === "died") {
    ending.verdict = withKernel(ending.verdict, kernel);
    ending.retriedStep = retriedStep;
  }
  // The answer has the final form of any verdict that was announced on the case as a whole.
  const kept = reply.ok ? verdicts.filter(({ key }) => key) : verdicts;
  return { verdicts: kept, ending, ranAfter, stepResults };
}
