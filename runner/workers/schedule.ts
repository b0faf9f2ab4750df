/** When each task runs, and beside which others. */
import { setTimeout as delay } from "node:timers/promises";
import { GiB } from "../../base/format.ts";
import type { Target } from "../drivers/discovery.ts";
import { hostHeadroom } from "../memory/host_memory.ts";
import type { Task } from "./turn.ts";

/** Beyond this, workers mostly wait for each other inside the driver. */
const MOST_JOBS = 16;
/** Host memory for one worker: Deno, a compiler, and its share of the budget. */
const WORKER_MEMORY = GiB;

/** A GPU's driver opens it for one process at a time. Started in turn, the first can begin to work. */
const GPU_START_MS = 200;

/** As many workers as the host's cores and free memory can bear. */
export function defaultJobs(): number {
  const byMemory = Math.floor(hostHeadroom() / WORKER_MEMORY);
  return Math.max(1, Math.min(MOST_JOBS, navigator.hardwareConcurrency, byMemory));
}

/** Runs a task while this many workers may be busy. Answers false if it must be run again alone. */
export type Perform<T> = (task: T, workers: number) => Promise<boolean>;

/** Splits tasks wherever a device's cases change between parallel and alone. Devices go in step. */
function splitIntoStages<T extends Task>(tasks: readonly T[]): T[][] {
  const stages: T[][] = [];
  for (const own of Map.groupBy(tasks, ({ target }) => target).values()) {
    // Even stages are parallel, and odd ones are not.
    let stage = 0;
    for (const task of own) {
      if ((stage % 2 === 0) !== (task.entry.parallel ?? false)) stage++;
      (stages[stage] ??= []).push(task);
    }
  }
  return stages.filter(Boolean);
}

/** Tasks in the groups that one worker takes at a time. */
function groupByAffinity<T extends Task>(tasks: readonly T[]): T[][] {
  return [...Map.groupBy(tasks, (task) => task.entry.affinity ?? task).values()];
}

const suiteOf = ({ entry }: Task): string => entry.id.split("/")[0];

/**
 * The waiting batch to begin next: on the least busy device, the first of its least busy suite. Some
 * suites mostly compile, and some wait for the driver's locks, so a mix of them ends soonest.
 */
function nextGroup<T extends Task>(waiting: Set<T[]>, busy: Set<T[]>): T[] | undefined {
  let best: { batch: T[]; onDevice: number; inSuite: number } | undefined;
  for (const batch of waiting) {
    const [task] = batch;
    const beside = [...busy].filter(([{ target }]) => target === task.target);
    const onDevice = beside.length;
    if (onDevice >= task.target.mostWorkers) continue;
    const inSuite = beside.filter(([other]) => suiteOf(other) === suiteOf(task)).length;
    if (!best || (onDevice - best.onDevice || inSuite - best.inSuite) < 0) {
      best = { batch, onDevice, inSuite };
    }
  }
  return best?.batch;
}

/** Runs tasks in up to `jobs` workers, and returns those that must be run again alone. */
async function runTogether<T extends Task>(
  tasks: T[],
  jobs: number,
  perform: Perform<T>,
): Promise<T[]> {
  const waiting = new Set<T[]>();
  let room = 0;
  for (const [target, own] of Map.groupBy(tasks, ({ target }) => target)) {
    const batches = groupByAffinity(own);
    for (const batch of batches) waiting.add(batch);
    room += Math.min(target.mostWorkers, batches.length);
  }
  const workers = Math.min(jobs, room);
  const busy = new Set<T[]>();
  const again = new Set<T>();
  async function work(): Promise<void> {
    for (let batch; (batch = nextGroup(waiting, busy));) {
      waiting.delete(batch);
      busy.add(batch);
      for (const task of batch) {
        if (!await perform(task, workers)) again.add(task);
      }
      busy.delete(batch);
    }
  }
  const pause = tasks.some(({ target }) => target.identity.type === "gpu") ? GPU_START_MS : 0;
  const running = [work()];
  while (running.length < workers && waiting.size > 0) {
    if (pause) await Promise.race([Promise.all(running), delay(pause)]);
    running.push(work());
  }
  await Promise.all(running);
  return tasks.filter((task) => again.has(task));
}

/** Runs every task. `makeRoom` is awaited before each one that must have the machine to itself. */
export async function schedule<T extends Task>(
  tasks: readonly T[],
  jobs: number,
  perform: Perform<T>,
  makeRoom: (target: Target) => Promise<void>,
): Promise<void> {
  for (const stage of splitIntoStages(tasks)) {
    const together = stage.filter(({ entry }) => entry.devices === "at once");
    const inTurn = stage.filter((task) => !together.includes(task));
    const isShared = jobs > 1 && stage[0].entry.parallel;
    for (const task of isShared ? await runTogether(inTurn, jobs, perform) : inTurn) {
      await makeRoom(task.target);
      await perform(task, 1);
    }
    for (const same of Map.groupBy(together, ({ entry }) => entry).values()) {
      await Promise.all(same.map((task) => perform(task, same.length)));
    }
  }
}
