/** Getting a verdict on one case, whatever its driver does. */
import { subcaseId } from "../../base/result.ts";
import type { DeviceIdentity } from "../../ffi/mod.ts";
import type { Attempt, Findings } from "../cases/execute.ts";
import { BugMatcher, type DeathEvidence, type DriverBug } from "../cases/known_bugs.ts";
import type { Batch } from "../cases/progress.ts";
import type { Reproducer } from "../cases/reproducer.ts";
import type { Settings } from "../cases/settings.ts";
import { SubcaseLog } from "../cases/subcase_log.ts";
import type { Target } from "../drivers/discovery.ts";
import type { Entry } from "./modules.ts";
import type { WorkerPool } from "./pool.ts";
import { describeFailure, type Reply } from "./process.ts";
import { OPENING, type RunRequest } from "./protocol.ts";

/** One case on one device. */
export interface Task {
  entry: Entry;
  target: Target;
  /** It is the last of its module on its device, and ends by releasing the context. */
  last: boolean;
}

/** What all the tasks of a run share. */
export interface Supervision extends Pick<RunRequest, "only" | "reproduce"> {
  pool: WorkerPool;
  settings: Settings;
  /** Ends the run. If its reason is a string, that is why the rest is not run. */
  signal: AbortSignal;
  knownBugsOf(device: DeviceIdentity): readonly DriverBug[];
  onStep?(id: string, step: string): void;
}

/** A case's findings, and the reproducers of its failed subcases by their keys. */
export interface Judgement {
  findings: Findings;
  reproducers?: ReadonlyMap<string, Reproducer>;
}

/** A case is given up at these counts, since a crash costs a second and a timeout a minute. */
const MOST_CRASHES = 32;
const MOST_CRASHES_IN_A_ROW = 8;
const MOST_TIMEOUTS = 2;

const notRun = (message: string): Judgement => ({
  findings: { outcome: "notrun", message, metrics: [] },
});

/** What a worker has found or, if it did not answer, how it ended. */
export function findingsOf(reply: Reply<Attempt>, bugs?: BugMatcher): Findings {
  const output = reply.output || undefined;
  if (reply.ok) return { ...reply.value.findings, output };
  const { reason: kind, signal, step } = reply;
  const ending = { message: describeFailure(reply), metrics: [], step, output };
  if (kind !== "timeout" && kind !== "crash") return { ...ending, outcome: "error" };
  const evidence: DeathEvidence = { kind, signal, output: reply.output };
  const failure = bugs?.explains(evidence)
    ? bugs.annotate({ kind, signal }, true)
    : { kind, signal };
  return { ...ending, outcome: kind, failure };
}

/** Whether other workers may be the cause: by taking the time or the memory, or by sharing the device. */
function mayBeCrowding(reply: Reply<Attempt>): boolean {
  if (reply.ok) return reply.value.shortage !== undefined;
  const { reason, signal, step } = reply;
  return reason === "timeout" || signal === "SIGKILL" ||
    (reason === "crash" && step === OPENING);
}

/** Sends one request to a worker. An exception in a used one is tried again in a fresh one. */
async function attempt(
  task: Task,
  request: Pick<RunRequest, "ceiling" | "batchCrashes"> & { workers: number },
  log: SubcaseLog,
  supervision: Supervision,
): Promise<Reply<Attempt>> {
  const { entry: { id, module }, target, last } = task;
  const { pool, settings, only, reproduce, onStep } = supervision;
  const worker = await pool.take(target, module, request.workers);
  const wasUsed = worker.used;
  const which = { id, module: module?.url, device: target.localId, only, judged: log.judged };
  log.running = undefined;
  onStep?.(id, "start");
  const reply = await worker.process.ask(
    "run",
    { ...request, ...which, settings, reproduce, last },
    (progress) => {
      log.hear(progress);
      if (progress.kind === "step" && progress.name) onStep?.(id, progress.name);
    },
  );
  if (reply.ok && !reply.value.needsRestart && !last) pool.giveBack(worker);
  else await pool.retire(worker);
  // It may come from a timer or a promise that an earlier case left behind.
  const mayBeStray = !reply.ok && reply.reason === "refused" && wasUsed;
  return mayBeStray ? await attempt(task, request, log, supervision) : reply;
}

/**
 * Runs a task while up to `workers` are busy, itself included, and resumes it after each subcase that
 * crashes. Returns nothing if it must be judged again alone.
 */
export async function supervise(
  task: Task,
  workers: number,
  supervision: Supervision,
): Promise<Judgement | undefined> {
  const { pool, signal } = supervision;
  const log = new SubcaseLog();
  const conclude = (own: Findings, omitted?: number): Judgement => ({
    findings: log.conclude(own, omitted),
    reproducers: log.reproducers,
  });
  let ceiling: number | undefined;
  const batchCrashes: { batch: Batch; findings: Findings }[] = [];
  let lostWorkers = 0;
  while (!signal.aborted) {
    if (pool.isStuck(task.target)) {
      const stuck = "an earlier worker on this device could not be killed";
      return lostWorkers > 0 ? conclude(givenUp(stuck)) : notRun(stuck);
    }
    const judgedBefore = log.judged.length;
    const reply = await attempt(
      task,
      { workers, ceiling, batchCrashes: batchCrashes.length },
      log,
      supervision,
    );
    if (!reply.ok && reply.reason === "interrupted") break;
    if (workers > 1 && mayBeCrowding(reply)) return undefined;
    const bugs = new BugMatcher(
      supervision.knownBugsOf(task.target.identity),
      subcaseId(task.entry.id, log.running?.key ?? ""),
    );
    const findings = findingsOf(reply, bugs);
    if (reply.ok) {
      const { shortage, unfinished, omitted } = reply.value;
      if (shortage?.ceiling) {
        ceiling = shortage.ceiling;
        continue;
      }
      if (!unfinished) return conclude(withBatchCrash(findings, log, batchCrashes.at(-1)), omitted);
    } else if (!log.running) {
      // A damaged heap may end a worker just after a verdict. A fresh one can get further.
      const hasAdvanced = log.judged.length > judgedBefore;
      if (reply.reason !== "crash" || !hasAdvanced) return conclude(findings);
      log.crashBetween ??= findings;
    } else if (log.running.batch) {
      batchCrashes.push({ batch: log.running.batch, findings });
    } else {
      log.add({ ...findings, key: log.running.key });
    }
    if (++lostWorkers >= MOST_CRASHES) {
      return conclude(givenUp(`${MOST_CRASHES} workers were lost`));
    }
    if (log.crashesInARow >= MOST_CRASHES_IN_A_ROW) {
      return conclude(givenUp(`${MOST_CRASHES_IN_A_ROW} in a row crashed`));
    }
    if (log.count("timeout") >= MOST_TIMEOUTS) {
      return conclude(givenUp(`${MOST_TIMEOUTS} subcases timed out`));
    }
  }
  return notRun(typeof signal.reason === "string" ? signal.reason : "interrupted");
}

/** A batch's crash stands if no subcase crashes alone, unless another case's code may be to blame. */
function withBatchCrash(
  own: Findings,
  log: SubcaseLog,
  crash?: { batch: Batch; findings: Findings },
): Findings {
  if (!crash || log.count(crash.findings.outcome) > 0) return own;
  if (crash.batch === "own") return crash.findings;
  const warning = `a program that it shares with other cases was lost: ${crash.findings.message}`;
  return { ...own, warnings: [...own.warnings ?? [], warning] };
}

function givenUp(reason: string): Findings {
  return {
    outcome: "pass",
    metrics: [],
    warnings: [`any further subcases were not judged, since ${reason}`],
  };
}
