/** `--repro`: a C file for each failed subcase that has offered a reproducer. */
import { join } from "node:path";
import type { Findings } from "../base/result.ts";
import { describeFileError } from "../report/files.ts";
import type { Reproducer } from "../runner/reproducers/reproducer.ts";
import { toCProgram } from "../runner/reproducers/reproducer_c.ts";
import type { Supervision, Task } from "../runner/workers/turn.ts";

/** A name that any file system takes. */
const fileName = (path: string): string => path.replace(/[^\w=.-]+/g, "_").slice(0, 200);

async function failsAlone(
  { target }: Task,
  reproducer: Reproducer,
  workers: number,
  { pool }: Supervision,
): Promise<boolean> {
  const worker = await pool.take(target, undefined, workers);
  const reply = await worker.process.ask("reproduce", { device: target.localId, reproducer });
  if (reply.ok) pool.giveBack(worker);
  else await pool.retire(worker);
  return !reply.ok || !reply.value;
}

/** Tries each reproducer by itself, writes it into `folder`, and notes that in its subcase. */
export async function writeReproducers(
  folder: string,
  task: Task,
  findings: Findings,
  reproducers: ReadonlyMap<string, Reproducer>,
  workers: number,
  supervision: Supervision,
): Promise<void> {
  const { identity } = task.target;
  for (const subcase of findings.subcases?.failed ?? []) {
    const reproducer = reproducers.get(subcase.key);
    if (!reproducer || supervision.signal.aborted) continue;
    const title = `${task.entry.id}/${subcase.key}`;
    const path = join(folder, fileName(`${title}@${identity.id}`));
    const fails = await failsAlone(task, reproducer, workers, supervision);
    try {
      Deno.writeTextFileSync(`${path}.c`, toCProgram(reproducer, title, identity));
      if (!fails) Deno.writeTextFileSync(`${path}.cl`, reproducer.batch);
      subcase.reproducer = fails
        ? `${path}.c, which fails alone too`
        : `${path}.c does not fail alone; the whole batch's source is in ${path}.cl`;
    } catch (error) {
      subcase.reproducer = `cannot write ${path}.c: ${describeFileError(error)}`;
    }
  }
}
