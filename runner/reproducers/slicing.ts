/** Reading a recording, and choosing the calls that its failure needs. */
import type { RecordedComparison, RecordedStep, RecordingEntry } from "./recording.ts";

/** A recording up to its first failure. Without a comparison, that is a crash or a hang at its end. */
export interface Recording {
  steps: (RecordedStep & { wasRefused?: boolean })[];
  comparison?: RecordedComparison;
  obstacle?: string;
}

/** Reads the text of a recording. */
export function parseRecording(text: string): Recording {
  const steps: Recording["steps"] = [];
  // A crash may have cut the last line short.
  for (const line of text.split("\n").slice(0, -1)) {
    const entry: RecordingEntry = JSON.parse(line);
    if ("step" in entry) steps.push(entry.step);
    else if ("refused" in entry) steps[entry.refused].wasRefused = true;
    else if ("obstacle" in entry) return { steps, ...entry };
    else return { steps: steps.slice(0, entry.comparison.after), ...entry };
  }
  return { steps };
}

/** The steps that show the failure. A command may crash the process while a later call is made. */
function targetsOf({ steps, comparison }: Recording): number[] {
  if (comparison) return [comparison.step, ...comparison.earlier ?? []];
  const lastWork = steps.findLastIndex(({ role }) => role === "work");
  return steps.at(-1)!.role === "release" ? [lastWork, steps.length - 1] : [lastWork];
}

/** Some steps, and all that they need, in their order. */
function withNeeds({ steps }: Recording, wanted: readonly number[]): number[] {
  const kept = new Set(wanted);
  for (const index of kept) for (const need of steps[index].needs) kept.add(need);
  return [...kept].sort((a, b) => a - b);
}

const stepsWith = ({ steps }: Recording, roles: readonly RecordedStep["role"][]): number[] =>
  steps.flatMap(({ role }, index) => roles.includes(role) ? index : []);

/** The numbers of the steps that the failure depends on through its objects. */
export function neededSteps(recording: Recording): number[] {
  const kept = withNeeds(recording, targetsOf(recording));
  const steps = kept.map((index) => recording.steps[index]);
  const queues = new Set(steps.flatMap(({ queue }) => queue ?? []));
  if (queues.size < 2 && !steps.some(({ isConcurrent }) => isConcurrent)) return kept;
  // Nothing but the waits orders such commands, so none of those may go.
  return withNeeds(recording, [...kept, ...stepsWith(recording, ["work", "wait"])]);
}

/** The numbers of all the steps but the queries, for a failure that depends on more than its objects. */
export function allSteps(recording: Recording): number[] {
  const last = recording.comparison ? [] : [recording.steps.length - 1];
  return withNeeds(recording, [
    ...targetsOf(recording),
    ...last,
    ...stepsWith(recording, ["work", "wait", "release"]),
  ]);
}
