/** Whether a launch gave the program other values than it gives alone, which points at missing synchronisation. */
import { assess, isClean } from "../judge/by_reference.ts";
import { firstDifference } from "../judge/by_witnesses.ts";
import { describeDifference } from "../judge/comparison.ts";
import type { Contents, Launch } from "../judge/launch.ts";
import type { Ruling } from "../judge/mod.ts";
import { Runs } from "../judge/runs.ts";
import type { Trial } from "../judge/trial.ts";

/**
 * `inProgram` without the bytes that the launch does not write, since other commands may rightly change those
 * while it runs. A write of the value that was there shows only in a second run, which starts from other
 * values in the bytes that only the program has changed.
 */
async function withOwnWritesOnly(
  { lab, target, analysis: { launch } }: Trial,
  alone: Contents,
  inProgram: Contents,
): Promise<Contents> {
  const filled = (contents: Contents): Uint8Array[] =>
    launch.memories.map(({ bytes }, memory) => contents[memory] ?? bytes);
  const [before, own, seen] = [[], alone, inProgram].map(filled);
  const isInDoubt = (memory: number, at: number): boolean =>
    own[memory][at] === before[memory][at] && seen[memory][at] !== before[memory][at];
  const memories = launch.memories.map((each, memory) => ({
    ...each,
    bytes: each.bytes.map((byte, at) => isInDoubt(memory, at) ? byte ^ (1 + at % 255) : byte),
  }));
  const second = await new Runs(lab, { ...launch, memories }, { isQuick: true })
    .observationOn(target);
  return memories.map(({ bytes: start }, memory) => {
    const end = second?.results[0][memory] ?? start;
    return seen[memory].map((byte, at) =>
      isInDoubt(memory, at) && end[at] === start[at] ? own[memory][at] : byte
    );
  });
}

/** How the program's own values differ from those that the launch gives alone on the same device, if they do. */
export async function findDifferenceInProgram(
  { judgement, trial }: Ruling,
  given: Launch,
  inProgram: Contents,
): Promise<string | undefined> {
  const [alone] = "observation" in judgement && judgement.observation?.results || [];
  if (!trial || !alone) return undefined;
  const { analysis, reference } = trial;
  // The driver chose the size of a group in the program, or the order of atomic operations did the rest.
  if (String(analysis.launch.local) !== String(given.local) && !analysis.facts?.requiredLocal) {
    return undefined;
  }
  if (analysis.facts?.usesOrderOfAtomics !== false) return undefined;
  if (!firstDifference(analysis, alone, inProgram)) return undefined;
  const written = await withOwnWritesOnly(trial, alone, inProgram);
  const difference = firstDifference(analysis, alone, written);
  const isLegal = difference && reference && !reference.isSample &&
    isClean(await assess(trial, reference, written));
  return difference && !isLegal
    ? `in the program, ${describeDifference(difference, "when the launch runs alone")}`
    : undefined;
}
