/** Making a failed sequence smaller, and naming what is left of it. */
import { shorterLists } from "../../kit/checks/shrink.ts";
import { CIRCUMSTANCES } from "./circumstances.ts";
import { COMMANDS } from "./commands.ts";
import { kindsOf, MEMORY_KINDS } from "./memory_kinds.ts";
import { type Place, placesOf, type Sequence, type Step } from "./sequence.ts";
import { faultOf } from "./validity.ts";

/** A failure that a marker has too does not depend on the command. */
const ANY_COMMAND = "queue/marker";

const plainest = (kind: string): string => kindsOf(MEMORY_KINDS[kind].family)[0];

/**
 * In place of a step: only the creation of its memory, a marker on a further memory, and then the plainest command
 * and the plainest launch on each of its memories. So a bug that any command sets off always ends as the same sequence.
 */
function* plainerSteps(step: Step, memories: readonly string[]): Generator<Step> {
  const { command, seed, circumstances } = step;
  if (command.endsWith("/create")) return;
  for (const { memory } of placesOf(step)) {
    yield {
      command: `${MEMORY_KINDS[memories[memory]].family}/create`,
      source: { memory, origin: [0, 0, 0] },
      region: [1, 1, 1],
      seed,
      circumstances,
    };
  }
  if (command === ANY_COMMAND) return;
  const source: Place = { memory: memories.length, origin: [0, 0, 0] };
  yield { command: ANY_COMMAND, source, region: [1, 1, 1], seed, circumstances };
  for (const { memory, view } of command.endsWith("/fill") ? [] : placesOf(step)) {
    const { family } = MEMORY_KINDS[memories[memory]];
    const common = { seed, circumstances };
    const target = (x: number): Place => ({ memory, ...view && { view }, origin: [x, 0, 0] });
    const pattern = family === "images" ? {} : { pattern: 1 };
    yield {
      command: `${family}/fill`,
      target: target(0),
      region: [1, 1, 1],
      ...pattern,
      ...common,
    };
    if (!/\/kernel./.test(command)) continue;
    yield { command: `${family}/kernel`, target: target(1), region: [16, 1, 1], ...common };
  }
}

function* candidates(sequence: Sequence, suspect: number | undefined): Generator<Sequence> {
  const { memories, steps, lingers } = sequence;
  if (suspect !== undefined && steps.length > 1) yield { ...sequence, steps: [steps[suspect]] };
  if (lingers) yield { memories, steps };
  for (const shorter of shorterLists(steps)) {
    if (shorter.length > 0) yield { ...sequence, steps: shorter };
  }
  const withStep = (n: number, step: Step): Sequence => ({
    ...sequence,
    steps: steps.with(n, step),
  });
  for (const [n, step] of steps.entries()) {
    for (const circumstances of shorterLists(step.circumstances)) {
      yield withStep(n, { ...step, circumstances });
    }
  }
  for (const [n, step] of steps.entries()) {
    for (const side of ["source", "target"] as const) {
      if (step[side]?.view) {
        yield withStep(n, { ...step, [side]: { ...step[side], view: undefined } });
      }
    }
  }
  for (const n of new Set(steps.flatMap(placesOf).map(({ memory }) => memory))) {
    const kind = memories[n];
    const simpler = new Set([plainest(kind), kind.replace("sub_", ""), `sub_${plainest(kind)}`]);
    for (const other of simpler) {
      const isSimpler = other !== kind && (kind.startsWith("sub_") || !other.startsWith("sub_"));
      if (isSimpler) yield { ...sequence, memories: memories.with(n, other) };
    }
  }
  for (const [n, step] of steps.entries()) {
    for (const plainer of plainerSteps(step, memories)) {
      const isMarker = plainer.command === ANY_COMMAND;
      yield { ...withStep(n, plainer), memories: isMarker ? [...memories, "plain"] : memories };
    }
  }
}

/** The same sequence without the memories that no step uses. */
function compacted(sequence: Sequence): Sequence {
  const used = [...new Set(sequence.steps.flatMap(placesOf).map(({ memory }) => memory))];
  const moved = (place: Place | undefined): Place | undefined =>
    place && { ...place, memory: used.indexOf(place.memory) };
  return {
    ...sequence,
    memories: used.map((index) => sequence.memories[index]),
    steps: sequence.steps.map((step) => ({
      ...step,
      source: moved(step.source),
      target: moved(step.target),
    })),
  };
}

/**
 * Valid sequences with fewer commands, fewer circumstances, plainer memory, or plainer commands. The first has only
 * the step whose index is `suspect`.
 */
export function smallerSequences(sequence: Sequence, suspect?: number): Iterable<Sequence> {
  return candidates(sequence, suspect).filter((each) => !faultOf(each)).map(compacted);
}

/** The commands, the kinds of memory, the views and the circumstances that a sequence has, but for the plainest. */
export function featuresOf({ memories, steps }: Sequence): string[] {
  const kinds = steps.flatMap(placesOf).map(({ memory }) => memories[memory]);
  const features = [
    ...steps.map(({ command }) => command).filter((id) => id !== ANY_COMMAND).sort(),
    ...kinds.flatMap((kind) => kind.startsWith("sub_") ? ["sub", kind.slice(4)] : kind)
      .filter((kind) => kind === "sub" || kind !== plainest(kind)).sort(),
    ...steps.flatMap(placesOf).flatMap(({ view }) => view ?? []).sort(),
    ...steps.flatMap(({ circumstances }) => circumstances).sort(),
  ];
  return [...new Set(features)].map((feature) => feature.replace("/", "."));
}

/** All that {@linkcode featuresOf} can give. */
export const SEQUENCE_FEATURES: readonly string[] = [
  ...Object.keys(COMMANDS).filter((id) => id !== ANY_COMMAND).map((id) => id.replace("/", ".")),
  ...["sub", "second", "whole"],
  ...Object.keys(MEMORY_KINDS).filter((kind) =>
    !kind.startsWith("sub_") && kind !== plainest(kind)
  ),
  ...Object.keys(CIRCUMSTANCES),
];
