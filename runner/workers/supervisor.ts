/** Running cases on one device, whatever its driver does. */
import type { Target } from "../drivers/discovery.ts";
import type { Attempt, Findings } from "../cases/execute.ts";
import type { Entry } from "./modules.ts";
import { describeFailure, type Launch, type Reply, WorkerProcess } from "./process.ts";
import { isProblem, type Result } from "../../base/result.ts";
import type { Settings } from "../cases/settings.ts";

/** One device's share of a run. */
export interface Assignment {
  target: Target;
  entries: readonly Entry[];
  settings: Settings;
  launch: Launch;
  /** A worker for built-in cases that is already running. */
  spare?: WorkerProcess;
  onStep?(id: string, step: string): void;
}

const notRun = (message: string): Findings => ({ outcome: "notrun", message, metrics: [] });

function findingsOf(reply: Reply<Attempt>): Findings {
  if (reply.ok) return { ...reply.value.findings, output: reply.output || undefined };
  if (reply.reason === "interrupted") return notRun("interrupted");
  const outcome = reply.reason === "refused" ? "error" : reply.reason;
  const { step, output } = reply;
  return {
    outcome,
    message: describeFailure(reply),
    metrics: [],
    step,
    output: output || undefined,
  };
}

/** Yields one result for every entry, in order. */
export async function* supervise(assignment: Assignment): AsyncGenerator<Result> {
  const { target, entries, settings, launch, onStep } = assignment;
  let worker = assignment.spare;
  let stuck = false;
  const retire = async (): Promise<void> => {
    if (worker && !await worker.stop()) stuck = true;
    worker = undefined;
  };

  async function attempt(
    { id, module }: Entry,
    last: boolean,
    ceiling?: number,
  ): Promise<Findings> {
    if (launch.signal?.aborted) return notRun("interrupted");
    if (stuck) return notRun("an earlier worker on this device could not be killed");
    const isUsed = worker !== undefined;
    worker ??= new WorkerProcess({ ...launch, env: target.env, flags: module?.flags });
    onStep?.(id, "start");
    const request = { id, module: module?.url, device: target.localId, settings, last, ceiling };
    const reply = await worker.ask("run", request, { onStep: (step) => onStep?.(id, step) });
    const smaller = reply.ok && reply.value.retryWith;
    if (smaller) {
      await retire();
      return await attempt({ id, module }, last, smaller);
    }
    if (reply.ok || reply.reason !== "refused" || !isUsed) return findingsOf(reply);
    // The exception may come from a timer or a promise that an earlier case left behind.
    await retire();
    return await attempt({ id, module }, last);
  }

  try {
    if (entries[0]?.module) await retire();
    for (const [index, entry] of entries.entries()) {
      const last = index === entries.length - 1 || entries[index + 1].module !== entry.module;
      const start = performance.now();
      const findings = await attempt(entry, last);
      const seconds = Math.round(performance.now() - start) / 1000;
      yield { id: entry.id, device: target.identity.id, seconds, ...findings };
      // After any problem the device may be lost or its context spoilt.
      if (last || isProblem(findings.outcome)) await retire();
    }
  } finally {
    await retire();
  }
}
