/** Getting a verdict on one case, whatever its driver does. */
import type { Attempt, Findings } from "../cases/execute.ts";
import type { Settings } from "../cases/settings.ts";
import type { Target } from "../drivers/discovery.ts";
import type { Entry } from "./modules.ts";
import type { WorkerPool } from "./pool.ts";
import { describeFailure, type Reply } from "./process.ts";

/** One case on one device. */
export interface Task {
  entry: Entry;
  target: Target;
  /** It is the last of its module on its device, and ends by releasing the context. */
  last: boolean;
}

/** What all the tasks of a run share. */
export interface Supervision {
  pool: WorkerPool;
  settings: Settings;
  /** Ends the run. If its reason is a string, that is why the rest is not run. */
  signal: AbortSignal;
  onStep?(id: string, step: string): void;
}

const notRun = (message: string): Findings => ({ outcome: "notrun", message, metrics: [] });

function findingsOf(reply: Reply<Attempt>): Findings {
  const output = reply.output || undefined;
  if (reply.ok) return { ...reply.value.findings, output };
  const outcome = reply.reason === "timeout" || reply.reason === "crash" ? reply.reason : "error";
  return { outcome, message: describeFailure(reply), metrics: [], step: reply.step, output };
}

/** Whether other workers may be the cause: by taking the time, or the memory. */
function mayBeCrowding(reply: Reply<Attempt>): boolean {
  if (reply.ok) return reply.value.shortage !== undefined;
  return reply.reason === "timeout" || reply.message.endsWith("SIGKILL");
}

/**
 * Runs a task while up to `workers` are busy, itself included. Returns nothing if it must be judged
 * again alone.
 */
export async function supervise(
  { entry: { id, module }, target, last }: Task,
  workers: number,
  { pool, settings, signal, onStep }: Supervision,
): Promise<Findings | undefined> {
  let ceiling: number | undefined;
  while (!signal.aborted) {
    if (pool.isStuck(target)) return notRun("an earlier worker on this device could not be killed");
    const worker = await pool.take(target, module, workers);
    const wasUsed = worker.used;
    onStep?.(id, "start");
    const request = {
      id,
      module: module?.url,
      device: target.localId,
      settings,
      last,
      ceiling,
      workers,
    };
    const reply = await worker.process.ask("run", request, {
      onStep: (step) => onStep?.(id, step),
    });
    if (reply.ok && !reply.value.spoilt && !last) pool.giveBack(worker);
    else await pool.retire(worker);

    if (!reply.ok && reply.reason === "interrupted") break;
    if (workers > 1 && mayBeCrowding(reply)) return undefined;
    // The exception may come from a timer or a promise that an earlier case left behind.
    if (!reply.ok && reply.reason === "refused" && wasUsed) continue;
    ceiling = reply.ok ? reply.value.shortage?.ceiling : undefined;
    if (ceiling === undefined) return findingsOf(reply);
  }
  return notRun(typeof signal.reason === "string" ? signal.reason : "interrupted");
}
