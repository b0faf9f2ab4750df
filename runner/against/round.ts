/** One round of one case: a worker for the device and one for its baseline, which sample in turn. */
import type { Metric } from "../../base/result.ts";
import type { Verdict } from "../../base/verdicts.ts";
import type { Random } from "../cases/random.ts";
import type { Worker } from "../workers/pool.ts";
import type { Reply } from "../workers/process.ts";
import { runRequestFor, type Supervision, type Task, verdictOnReply } from "../workers/turn.ts";
import type { Sizing, Stop } from "./paced_case.ts";

/** What a round is to do. */
export interface RoundPlan {
  /** The case on the device, and on its baseline. */
  tasks: readonly [own: Task, baseline: Task];
  /** The names of the figures that are wanted. */
  figures: readonly string[];
  /** That of an earlier round. Without it, the device's worker finds it. */
  sizing?: Sizing;
  /** Decides who goes first in each pair. */
  random: Random;
}

/** The figures of both sides, or the verdict on the side that gave none. */
export type Round =
  | { own: Metric[]; baseline: Metric[]; sizing: Sizing }
  | { verdict: Verdict; isOfBaseline: boolean };

/** A workload's first pair warms it up. */
const PAIRS = { least: 1 + 2, most: 1 + 100 };
/** A round samples for as long as it took to set up, and at least for so many milliseconds. */
const LEAST_SAMPLING_MS = 400;

/** One worker's part in a round. */
class Side implements AsyncDisposable {
  readonly #task: Task;
  readonly #worker: Worker;
  readonly #supervision: Supervision;
  #reply: Reply<Stop> | undefined;

  constructor(task: Task, worker: Worker, supervision: Supervision) {
    this.#task = task;
    this.#worker = worker;
    this.#supervision = supervision;
  }

  /** The stop at which it waits, if it does. */
  get waiting(): Extract<Stop, { workloads: number }> | undefined {
    return this.#reply?.ok && "workloads" in this.#reply.value ? this.#reply.value : undefined;
  }

  /** How it has ended, if it has. */
  get #ending(): Extract<Stop, { metrics: Metric[] }> | undefined {
    return this.#reply?.ok && "attempt" in this.#reply.value ? this.#reply.value : undefined;
  }

  get metrics(): Metric[] {
    return this.#ending?.metrics ?? [];
  }

  /** The verdict, if it has ended and not passed. */
  get problem(): Verdict | undefined {
    const reply = this.#reply;
    if (reply && !reply.ok) return verdictOnReply(reply, this.#task, this.#supervision);
    return this.#ending?.attempt.record.verdicts.find(({ outcome }) => outcome !== "pass");
  }

  async begin(figures: readonly string[], sizing: Sizing | undefined): Promise<void> {
    const request = { ...runRequestFor(this.#task, this.#supervision), figures, sizing };
    this.#reply = await this.#worker.process.ask("beginPaced", request);
  }

  async resume(workload?: number): Promise<void> {
    if (!this.waiting || (workload !== undefined && workload >= this.waiting.workloads)) return;
    this.#reply = await this.#worker.process.ask("resumePaced", { workload });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const { pool } = this.#supervision;
    if (this.#ending?.attempt.needsRestart === false) {
      pool.giveBack(this.#worker, this.#task.entry.id);
    } else await pool.retire(this.#worker);
  }
}

/** Samples every workload of the stop at which the sides wait. Ends early if a side has a problem. */
async function samplePairs(
  sides: readonly Side[],
  milliseconds: number,
  random: Random,
): Promise<void> {
  const workloads = Math.max(...sides.map(({ waiting }) => waiting?.workloads ?? 0));
  const end = performance.now() + milliseconds;
  for (let n = 0; n < PAIRS.least || (n < PAIRS.most && performance.now() < end); n++) {
    for (let workload = 0; workload < workloads; workload++) {
      for (const side of random.integer(0, 1) ? sides : sides.toReversed()) {
        await side.resume(workload);
        if (side.problem) return;
      }
    }
  }
}

/** Has two workers of the pool do a round. */
export async function runRound(
  { tasks, figures, sizing: earlier, random }: RoundPlan,
  supervision: Supervision,
): Promise<Round> {
  await using stack = new AsyncDisposableStack();
  const sides: Side[] = [];
  for (const task of tasks) {
    const worker = await supervision.pool.take(task.target, task.entry.module, tasks.length);
    sides.push(stack.use(new Side(task, worker, supervision)));
  }
  const [own, baseline] = sides;
  // Who allocates first may get the better memory.
  const inAnyOrder = (): Side[] => random.integer(0, 1) ? sides : sides.toReversed();

  const start = performance.now();
  if (earlier) await Promise.all(inAnyOrder().map((side) => side.begin(figures, earlier)));
  else await own.begin(figures, undefined);
  const sizing = earlier ?? own.waiting?.sizing;
  if (!earlier && sizing) await baseline.begin(figures, sizing);
  const milliseconds = Math.max(LEAST_SAMPLING_MS, performance.now() - start);

  const failed = (): Side | undefined => sides.find(({ problem }) => problem);
  while (!failed() && sides.some(({ waiting }) => waiting)) {
    await samplePairs(sides, milliseconds, random);
    if (!failed()) await Promise.all(sides.map((side) => side.resume()));
  }
  const side = failed();
  return side
    ? { verdict: side.problem!, isOfBaseline: side === baseline }
    : { own: own.metrics, baseline: baseline.metrics, sizing: sizing! };
}
