/** Seeded steps and sequences. */
import type { Random } from "../../../runner/mod.ts";
import { pick, times } from "../../kit/numbers/inputs.ts";
import { CIRCUMSTANCES, GATES } from "./circumstances.ts";
import { type Command, COMMANDS } from "./commands.ts";
import { LINEAR_SIZE, MEMORY_KINDS, type MemoryKind, PIXEL_SIZE } from "./memory_kinds.ts";
import type { Combination, Layout, Place, Sequence, Step, Triple } from "./sequence.ts";
import {
  faultOf,
  faultOfStep,
  fitsSide,
  isAboutPartner,
  isValidCombination,
  LARGEST_PATTERN,
  sidesOf,
} from "./validity.ts";

/** Often the most, one or a few, and otherwise any number. */
const drawCount = (random: Random, most: number): number =>
  pick(random, [most, 1, random.integer(1, Math.min(most, 40)), random.integer(1, most)]);

/** Often the first or the last position, and otherwise any. */
const drawPosition = (random: Random, last: number): number =>
  pick(random, [0, last, random.integer(0, last), random.integer(0, last)]);

/** A layout at an odd origin, often with padding. */
function drawRectangle(random: Random, [width, height]: Triple, dimensions: number = 3): Layout {
  const slices = dimensions > 2 ? random.integer(0, 3) : 0;
  if (dimensions > 2 && random.float() < 0.25) return { origin: [0, 0, slices] };
  const [spare, spareRows] = [random.integer(1, 6), random.integer(0, 2)];
  return {
    origin: [random.integer(1, spare), random.integer(0, spareRows), slices],
    pitches: [width + spare, (width + spare) * (height + spareRows)],
  };
}

/** Two layouts whose rows, or whose slices, alternate. */
function drawInterleaved(random: Random, [width, height]: Triple): Layout[] {
  const isByRows = random.float() < 0.5;
  const row = isByRows ? 2 * width + random.integer(0, 3) : width;
  const pitches: Layout["pitches"] = [row, row * height * (isByRows ? 1 : 2)];
  const origins: Triple[] = [[0, 0, 0], isByRows ? [width, 0, 0] : [0, height, 0]];
  return (random.float() < 0.5 ? origins : origins.toReversed()).map((origin) => ({
    origin,
    pitches,
  }));
}

function drawRegion(random: Random, command: Command, kinds: MemoryKind[], unit: number): Triple {
  const { shape, group, items } = command;
  const extents = kinds.flatMap(({ image }) => image ? [image.extent] : []);
  const axes = (size: (axis: number) => number): Triple => [size(0), size(1), size(2)];
  if (extents.length > 0) {
    return axes((n) => drawCount(random, Math.min(...extents.map((extent) => extent[n]))));
  }
  if (items) return [items, 1, 1];
  // Each dimension has several groups, so that a launch which loses one shows.
  if (group) return axes((n) => n < group.length ? group[n] * random.integer(2, 3) : 1);
  if (shape === "rectangle" || shape === "interleaved") {
    return axes((n) => random.integer(1, [17, 4, 3][n]));
  }
  const most = command.partner ? 64 : LINEAR_SIZE;
  return [unit * drawCount(random, Math.floor(most / unit)), 1, 1];
}

function drawLayout(
  random: Random,
  command: Command,
  kind: MemoryKind,
  region: Triple,
  unit: number,
): Layout {
  const { family, shape, group } = command;
  if (kind.image) {
    const { extent } = kind.image;
    return { origin: region.map((size, n) => drawPosition(random, extent[n] - size)) as Triple };
  }
  if (shape === "rectangle") return drawRectangle(random, region);
  if (group && group.length > 1) {
    const layout = drawRectangle(random, region, group.length);
    return layout.pitches ? layout : drawLayout(random, command, kind, region, unit);
  }
  const [size, step] = family === "images"
    ? [region.reduce((a, b) => a * b, PIXEL_SIZE), PIXEL_SIZE]
    : [region[0], unit];
  const start = step * drawPosition(random, Math.floor((LINEAR_SIZE - size) / step));
  // PoCL compiles a kernel anew for a launch without an offset.
  return { origin: [group ? start || 1 : start, 0, 0] };
}

/** What is settled about a step before its geometry is drawn. */
interface Choice extends Pick<Step, "command" | "circumstances"> {
  /** The memory of each of the command's sides. */
  memories: number[];
  /** Counts steps, so that a few of them go through each size of pattern and each last user event. */
  turn: number;
  /** Whether a part of an allocation is also used through its other views. */
  hasViews?: boolean;
}

/** Returns nothing if the choice leaves no room, as for a copy of one pixel onto itself. */
function drawStep(random: Random, kinds: readonly string[], choice: Choice): Step | undefined {
  const { command: id, circumstances, memories, turn, hasViews } = choice;
  const command = COMMANDS[id];
  const own = memories.map((index) => MEMORY_KINDS[kinds[index]]);
  const pattern = command.shape === "pattern" && command.family !== "images"
    ? 2 ** (turn % (Math.log2(LARGEST_PATTERN) + 1))
    : undefined;
  const seed = GATES * random.integer(0, 9999) + turn % GATES;
  for (let tries = 0; tries < 50; tries++) {
    const region = drawRegion(random, command, own, pattern ?? 1);
    const layouts = command.shape === "interleaved"
      ? drawInterleaved(random, region)
      : own.map((kind) => drawLayout(random, command, kind, region, pattern ?? 1));
    const places = memories.map((memory, n): Place => {
      const view = hasViews && own[n].isPart &&
        pick(random, [undefined, "second", "whole"] as const);
      return { memory, ...view && { view }, ...layouts[n] };
    });
    // Within one memory, both sides must have the same pitches.
    if (memories[0] === memories[1] && command.shape === "rectangle") {
      const [first] = places;
      places[1] = { ...first, origin: first.origin.with(2, first.origin[2] + region[2]) as Triple };
    }
    const step: Step = {
      command: id,
      ...Object.fromEntries(sidesOf(command).map((side, n) => [side, places[n]])),
      ...command.shape === "rectangle" && places.length === 1 &&
        { host: drawRectangle(random, region) },
      region,
      ...pattern && { pattern },
      seed,
      circumstances,
    };
    if (!faultOfStep(step, kinds)) return step;
  }
}

/** Steps of one command on one kind of memory, with each list of circumstances in turn. */
export function drawDirected(
  random: Random,
  { command: id, kind }: Pick<Combination, "command" | "kind">,
  lists: readonly (readonly string[])[],
): Sequence {
  const command = COMMANDS[id];
  const kinds = isAboutPartner({ command: id, kind })
    ? ["2D", kind]
    : [kind, command.partner ? "plain" : kind];
  const first = random.integer(0, 7);
  const steps = lists.map((circumstances, n) => {
    const choice = { command: id, circumstances: [...circumstances], turn: first + n };
    // The later steps of a copy go back, and stay within one memory.
    const memories = command.partner
      ? sidesOf(command).map((side) => Number(side === command.partner))
      : command.shape === "interleaved"
      ? [0, 0]
      : [[0, 1], [1, 0], [0, 0]][sidesOf(command).length > 1 ? n % 3 : 0].slice(
        0,
        sidesOf(command).length,
      );
    return drawStep(random, kinds, { ...choice, memories })!;
  });
  // A large region would cover up what earlier commands have done.
  const volume = ({ region: [x, y, z] }: Step): number => x * y * z;
  return { memories: kinds, steps: steps.sort((a, b) => volume(b) - volume(a)) };
}

/** A copy from memory of one kind to memory of each of `others`. */
export function drawBetweenKinds(
  random: Random,
  { command, kind }: Pick<Combination, "command" | "kind">,
  others: readonly string[],
): Sequence {
  const memories = [kind, ...others];
  const steps = others.map((_, turn) =>
    drawStep(random, memories, { command, circumstances: [], memories: [0, turn + 1], turn })!
  );
  return { memories, steps };
}

/** What a mixed sequence may contain. */
export interface Vocabulary {
  kinds: readonly string[];
  commands: readonly string[];
  circumstances: readonly string[];
  /** Whether the device can run a valid sequence, and no known bug is in its way. */
  allows(sequence: Sequence): boolean;
}

const MEMORIES = 4;
/** The number of a step's circumstances is drawn from these. */
const CIRCUMSTANCE_COUNTS = [0, 0, 0, 1, 1, 2, 2, 3, 4];

/** Any commands on a few memories. Each sequence takes some of the circumstances, so that those meet often. */
export function drawMixed(random: Random, vocabulary: Vocabulary, length: number): Sequence {
  const byFamily = [...Map.groupBy(vocabulary.kinds, (kind) => MEMORY_KINDS[kind].family).values()];
  const memories = times(
    MEMORIES,
    (n) => pick(random, n === 0 ? byFamily[0] : pick(random, byFamily)),
  );
  const taken = vocabulary.circumstances.filter((name) =>
    random.float() < (CIRCUMSTANCES[name].excludes ? 0.12 : 0.35)
  );
  const sequence: Sequence = { memories, steps: [] };
  for (let tries = 0; sequence.steps.length < length && tries < 40 * length; tries++) {
    const id = pick(random, vocabulary.commands);
    const command = COMMANDS[id];
    const candidates = sidesOf(command).map((side) =>
      memories.flatMap((kind, n) => fitsSide(command, side, MEMORY_KINDS[kind]) ? n : [])
    );
    if (candidates.some(({ length }) => length === 0)) continue;
    const drawn = times(
      taken.length && pick(random, CIRCUMSTANCE_COUNTS),
      () => pick(random, taken),
    );
    const circumstances = taken.filter((name) => drawn.includes(name));
    const sides = candidates.map((each) => pick(random, each));
    const kind = memories[sides[command.partner === "source" ? 1 : 0]];
    if (!isValidCombination({ command: id, kind, circumstances })) continue;
    const step = drawStep(random, memories, {
      command: id,
      circumstances,
      memories: command.shape === "interleaved" ? [sides[0], sides[0]] : sides,
      turn: random.integer(0, 23),
      hasViews: true,
    });
    const longer = step && { memories, steps: [...sequence.steps, step] };
    if (longer && !faultOf(longer) && vocabulary.allows(longer)) sequence.steps.push(step);
  }
  return sequence;
}
