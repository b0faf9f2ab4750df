/** `--repro`: running a failed subcase again with its calls recorded, and writing them as a C program. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import { portableName } from "../../base/file_names.ts";
import { formatCount } from "../../base/format.ts";
import { type BugNote, subcaseId, symptomKey } from "../../base/result.ts";
import { isDriverFailure, type Verdict } from "../../base/verdicts.ts";
import { describeFileError, isSystemError, writeAtomically } from "../../report/stored/files.ts";
import { VERSION } from "../installation.ts";
import type { Subject } from "../planning/job.ts";
import { type Supervision, takeTurn, type Task } from "../workers/turn.ts";
import { type Heading, recordingInC, toCProgram } from "./program.ts";
import { allSteps, neededSteps, parseRecording, type Recording } from "./slicing.ts";
import { type TrialOutcome, tryProgram } from "./try_program.ts";

/** A case with more failed subcases than this gets one reproducer for each known bug and each other symptom. */
const FEW = 4;
const SEE = "see that of";

/** One failure to reproduce. */
interface Job {
  task: Task & { subject?: Subject };
  problem: Verdict;
  /** The known bug to show, if those account for all of the problem. */
  bug?: string;
  workers: number;
  supervision: Supervision;
  /** A temporary folder. */
  folder: string;
}

/** A program and how it ended, or why there is none. */
type Attempt = { text: string; files: string[]; outcome: TrialOutcome } | { obstacle: string };

/** Runs the subcase alone in a fresh worker, and returns its recording if it fails there in the same way. */
async function record(
  { task, problem, bug, workers, supervision, folder }: Job,
  isSmall: boolean,
): Promise<Recording> {
  const path = join(folder, isSmall ? "small" : "whole");
  await Deno.writeTextFile(path, "");
  const alone = {
    ...task,
    only: problem.key ? [problem.key] : undefined,
    last: true,
    onInterim: undefined,
  };
  const { verdicts, ending } = await takeTurn(alone, workers, supervision, {
    needsFreshWorker: true,
    recording: { path, isSmall, bug },
  });
  // This throws if the disk is full, in which case the worker could not record its calls.
  await Deno.writeTextFile(path, " ", { append: true });
  const own = "record" in ending
    ? ending.record.verdicts
    : "verdict" in ending
    ? [ending.verdict]
    : [];
  const outcomes = [...verdicts, ...own].map(({ outcome }) => outcome);
  if (!outcomes.includes(problem.outcome)) {
    return { steps: [], obstacle: "it does not fail again alone in a fresh worker" };
  }
  const recording = parseRecording(await Deno.readTextFile(path));
  const lastCall = recording.steps.findLast(({ role }) => role === "work");
  // A sound driver refuses the call that this one dies in.
  if (problem.failure?.inInvalidCall && lastCall) lastCall.wasRefused = true;
  const hasFailure = recording.comparison || problem.outcome !== "fail";
  return hasFailure && recording.steps.length > 0
    ? recording
    : { obstacle: "it fails outside any OpenCL call", ...recording };
}

function headingFor(
  { task: { entry, target: { identity } }, problem, bug, supervision }: Job,
): Heading {
  const { seed, level } = supervision.settings;
  const bugs = supervision.knownBugsOf(identity).filter(({ id }) => id === bug).map((
    { note },
  ) => note);
  const aboutBug = (
    { id, cause, rule, link }: BugNote,
  ): string[] => [`Known bug ${id}: ${cause},`, `although ${rule}.`, link];
  const lines = [
    `${subcaseId(entry.id, problem.key)}: ${problem.message!.split("\n")[0].slice(0, 300)}`,
    `Device: ${identity.name}, ${identity.version}`,
    `Driver: ${identity.platform} ${identity.driver}`,
    `Found by clbench ${VERSION} at the ${level} level, with seed ${seed}.`,
    ...bugs.length > 0
      ? bugs.flatMap(aboutBug)
      : [entry.description && `Rule: ${entry.description}`, entry.specification],
  ];
  return { device: identity, lines: lines.filter((line) => line !== undefined) };
}

/** Programs from the shortest to the most faithful. */
async function* attempts(job: Job): AsyncGenerator<Attempt> {
  const { pool, signal } = job.supervision;
  const tried = new Set<string>();
  const attempt = async (text: string, files: string[]): Promise<Attempt> => ({
    text,
    files,
    outcome: await tryProgram(text, job.folder, { ...pool.optionsFor(job.task.target), signal }),
  });
  const { program, failure } = job.problem;
  if (failure?.kind === "leak") {
    return yield { obstacle: "it shows only in the growth of a process" };
  }
  if (program) return yield attempt(toCProgram(program, headingFor(job)), []);
  for (const isSmall of [true, false]) {
    const recording = await record(job, isSmall);
    if (recording.obstacle) {
      yield { obstacle: recording.obstacle };
      continue;
    }
    for (const kept of [neededSteps(recording), allSteps(recording)]) {
      const steps = kept.map((index) => recording.steps[index]);
      const obstacle = steps.map(({ obstacle }) => obstacle).find(Boolean);
      const text = toCProgram(recordingInC(recording, kept), headingFor(job));
      if (obstacle) yield { obstacle };
      else if (!tried.has(text)) {
        tried.add(text);
        yield attempt(text, [...new Set(steps.flatMap(({ files = [] }) => files))]);
      }
    }
  }
}

/** The first program that fails as the subcase did. Failing that, the first program, or why there is none. */
async function bestAttempt(job: Job): Promise<Attempt> {
  const all: Attempt[] = [];
  for await (const attempt of attempts(job)) {
    if ("text" in attempt && [job.problem.outcome, "untried"].includes(attempt.outcome)) {
      return attempt;
    }
    all.push(attempt);
  }
  return all.find((each) => "text" in each) ?? all.at(-1)!;
}

/** A name that any file system takes. Only the same failure, of the same inputs on the same device, gets it again. */
function fileName(
  { task: { entry, target, subject }, problem, bug, supervision: { settings } }: Job,
): string {
  const id = subcaseId(subject?.name ?? entry.id, problem.key);
  const { id: position, name, platform, driver, uuid } = target.identity;
  const digest = createHash("sha256").update(JSON.stringify([
    [id, entry.module?.url, subject?.inputs, settings],
    [position, name, platform, driver, uuid],
    [problem.outcome, problem.failure?.kind, bug],
  ])).digest("hex");
  return `${portableName(id)}-${digest.slice(0, 8)}.c`;
}

/** Writes one reproducer. Returns where it is and whether it fails, or why there is none. */
async function writeReproducer(destination: string, given: Omit<Job, "folder">): Promise<string> {
  await using cleanup = new AsyncDisposableStack();
  const folder = cleanup.adopt(
    await Deno.makeTempDir({ prefix: "clbench-" }),
    (path) => Deno.remove(path, { recursive: true }),
  );
  const job = { ...given, folder };
  const attempt = await bestAttempt(job);
  if ("obstacle" in attempt) return `none could be written, since ${attempt.obstacle}`;
  const path = join(destination, fileName(job));
  for (const file of attempt.files) {
    writeAtomically(join(destination, file), await Deno.readFile(join(folder, file)));
  }
  writeAtomically(path, attempt.text);
  const data = attempt.files.length > 0 ? `, and ${attempt.files.join(" and ")}` : "";
  const size = formatCount(attempt.text.split("\n").length - 1, "line") + data;
  if (attempt.outcome === job.problem.outcome) return `${path} (${size}), which fails alone too`;
  if (attempt.outcome === "untried") return `${path} (${size}), which cc could not build here`;
  return `${path} (${size}) does not fail alone, so the failure needs more than these calls`;
}

/** The verdicts with a reproducer in `destination` for each failure, or the reason why there is none. */
export async function withReproducers(
  destination: string,
  verdicts: readonly Verdict[],
  { onWriteFailure, ...context }: Pick<Job, "task" | "workers" | "supervision"> & {
    onWriteFailure(message: string): void;
  },
): Promise<Verdict[]> {
  const failures = verdicts.filter((each) => isDriverFailure(each) && !each.reproducer);
  const jobs = failures.flatMap((problem) =>
    (problem.failure?.explained ? problem.failure.bugs! : [undefined]).map((bug) => ({
      problem,
      bug,
    }))
  );
  const alike = Map.groupBy(
    jobs,
    (job) => failures.length > FEW ? job.bug ?? symptomKey(job.problem) : job,
  );
  const notes = new Map<Verdict, string>();
  for (const [job, ...others] of alike.values()) {
    if (context.supervision.signal.aborted) break;
    const note = await writeReproducer(destination, { ...context, ...job }).catch((error) => {
      if (!isSystemError(error)) throw error;
      const message = `cannot write a reproducer for ${destination}: ${describeFileError(error)}`;
      onWriteFailure(message);
      return message;
    });
    // The tries of an interrupted run prove nothing.
    if (context.supervision.signal.aborted) break;
    const earlier = notes.get(job.problem);
    notes.set(job.problem, earlier && !earlier.startsWith(SEE) ? `${earlier}\n${note}` : note);
    for (const { problem } of others) {
      if (!notes.has(problem)) notes.set(problem, `${SEE} ${job.problem.key}, which fails alike`);
    }
  }
  return verdicts.map((each) => ({ ...each, reproducer: notes.get(each) ?? each.reproducer }));
}
