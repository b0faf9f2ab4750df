/** Which sequences the specification allows. The generator, the reducer and the reader of a corpus all ask here. */
import { boxAt, sizeOf } from "./boxes.ts";
import { any, CIRCUMSTANCES, isInLockstep } from "./circumstances.ts";
import { type Command, COMMANDS } from "./commands.ts";
import { LINEAR_SIZE, MEMORY_KINDS, type MemoryKind, PIXEL_SIZE } from "./memory_kinds.ts";
import {
  type Combination,
  type Layout,
  type Place,
  placesOf,
  type Sequence,
  type Step,
  type Triple,
} from "./sequence.ts";

export const LARGEST_PATTERN = 128;
const MOST_STEPS = 1000;

/** The sides that a command has. */
export const sidesOf = (command: Command): ("source" | "target")[] =>
  (["source", "target"] as const).filter((side) => command[side]);

/** Whether memory of a kind can be one side of a command. */
export function fitsSide(command: Command, side: "source" | "target", kind: MemoryKind): boolean {
  const isPartner = side === command.partner;
  return kind.family === (isPartner ? "buffers" : command.family) &&
    !command[side]!.some((use) => kind.forbids?.includes(use)) &&
    (isPartner || (command.accepts?.(kind) ?? true));
}

const clash = (names: readonly string[], rule: "conflicts" | "excludes"): boolean =>
  names.some((name) => CIRCUMSTANCES[name][rule]?.some((other) => names.includes(other)));

/** Whether the steps of one sequence can have these lists of circumstances. */
function canShareSequence(lists: readonly (readonly string[])[]): boolean {
  const all = lists.flat();
  // The second thread would have to complete the user events of a blocking call.
  const needsOpener = lists.some((names) => names.includes("blocking") && any(names, "holdsBack"));
  return !clash(all, "excludes") && !(needsOpener && isInLockstep(all));
}

/** Whether memory of a kind can be in a context with two devices. */
const isForTwoDevices = ({ family, hasDeviceAddress }: MemoryKind): boolean =>
  family !== "usm" && !hasDeviceAddress;
const hasTwoDevices = (names: readonly string[]): boolean =>
  names.includes("subDevice") || names.includes("otherDevice");

function fitsCircumstances(id: string, names: readonly string[]): boolean {
  const command = COMMANDS[id];
  const has = (name: string): boolean => names.includes(name);
  const groups = names.map((name) => CIRCUMSTANCES[name].group ?? name);
  return new Set(groups).size === groups.length && !clash(names, "conflicts") &&
    canShareSequence([names]) &&
    !(has("fromCallback") && any(names, "holdsBack")) &&
    !(has("blocking") && !command.canBlock) &&
    !(has("recorded") && command.recordableSince === undefined) &&
    !(has("destructors") && /^(svm|usm)$/.test(command.family)) &&
    !(groups.includes("release") && (id === "svm/free" || command.isEmpty)) &&
    !(command.isImmediate && names.some((name) => !CIRCUMSTANCES[name].appliesToCalls));
}

/** Whether a combination's kind of memory is that of the command's partner, as a buffer is for a command on images. */
export const isAboutPartner = ({ command, kind }: Pick<Combination, "command" | "kind">): boolean =>
  MEMORY_KINDS[kind].family !== COMMANDS[command].family;

export function isValidCombination(combination: Combination): boolean {
  const { command: id, kind, circumstances } = combination;
  const command = COMMANDS[id];
  const sides = sidesOf(command).filter((side) =>
    (side === command.partner) === isAboutPartner(combination)
  );
  return sides.length > 0 && sides.every((side) => fitsSide(command, side, MEMORY_KINDS[kind])) &&
    fitsCircumstances(id, circumstances) &&
    (!hasTwoDevices(circumstances) || isForTwoDevices(MEMORY_KINDS[kind]));
}

/** Whether a rectangle stays within the rows and slices of its pitches. */
function fitsPitches({ origin, pitches }: Layout, [width, height]: Triple): boolean {
  const [row, slice] = pitches ?? [width, width * height];
  return slice % row === 0 && origin[0] + width <= row && (origin[1] + height) * row <= slice;
}

function fitsMemory(command: Command, step: Step, place: Place, kind: MemoryKind): boolean {
  const { region, pattern = 1 } = step;
  const { origin, pitches, view } = place;
  if (view && !kind.isPart) return false;
  if (kind.image) {
    return !pitches && kind.image.extent.every((size, n) => origin[n] + region[n] <= size);
  }
  const size = sizeOf(step);
  if (boxAt(place, size).end > LINEAR_SIZE) return false;
  const dimensions = command.group?.length ?? (/^(rect|inter)/.test(command.shape ?? "") ? 3 : 1);
  if (origin.slice(dimensions).some(Boolean)) return false;
  if (dimensions > 1) return fitsPitches(place, size);
  const unit = command.family === "images" ? PIXEL_SIZE : pattern;
  return !pitches && origin[0] % unit === 0 && size[0] % unit === 0;
}

function fitsRegion({ family, shape, group, items, source, target }: Command, step: Step): boolean {
  const { region, pattern, host } = step;
  const isLinearFill = shape === "pattern" && family !== "images";
  const isPattern = (size: number): boolean =>
    Number.isInteger(Math.log2(size)) && size <= LARGEST_PATTERN;
  if (isLinearFill ? !isPattern(pattern ?? 0) : pattern !== undefined) return false;
  const hasHost = shape === "rectangle" && !(source && target);
  if (hasHost !== !!host) return false;
  if (host && (!fitsPitches(host, region) || boxAt(host, region).end > LINEAR_SIZE)) return false;
  if (group) {
    return region.every((size, n) => n < group.length ? size % group[n] === 0 : size === 1) &&
      region[0] === (items ?? region[0]);
  }
  return family === "images" || /^(rect|inter)/.test(shape ?? "") || region[1] * region[2] === 1;
}

/** Whether the two sides of a step are apart, as every copy demands. */
function areApart(command: Command, step: Step, kind: MemoryKind): boolean {
  const { source, target, region } = step;
  if (!source || !target) return true;
  if (source.memory !== target.memory) return command.shape !== "interleaved";
  // Two views may overlap, and the two arguments of a kernel must not.
  if (source.view !== target.view || command.partner) return false;
  if (String(source.pitches) !== String(target.pitches)) return false;
  if (kind.image || command.shape === "interleaved") {
    return region.some((size, n) => Math.abs(source.origin[n] - target.origin[n]) >= size);
  }
  const [a, b] = [source, target].map((place) => boxAt(place, region));
  return a.end <= b.start || b.end <= a.start;
}

function isWellFormed({ region, seed, source, target, host }: Step): boolean {
  const layouts = [source, target, host].filter((layout) => layout !== undefined);
  const isWhole = (list: readonly number[], length: number): boolean =>
    list.length === length && list.every((value) => value === (value | 0));
  return isWhole([...region, seed], 4) &&
    layouts.every(({ origin, pitches = [1, 1] }) => isWhole(origin, 3) && isWhole(pitches, 2));
}

/** What is wrong with a step on some kinds of memory, if anything is. */
export function faultOfStep(step: Step, memories: readonly string[]): string | undefined {
  const unknown = [
    ...Object.hasOwn(COMMANDS, step.command) ? [] : [step.command],
    ...step.circumstances.filter((name) => !Object.hasOwn(CIRCUMSTANCES, name)),
  ];
  if (unknown.length > 0) return `"${unknown[0]}" is no command or circumstance`;
  if (!isWellFormed(step)) return "its numbers are not whole, or not as many as they must be";
  const command = COMMANDS[step.command];
  const kindAt = ({ memory }: Place): MemoryKind => MEMORY_KINDS[memories[memory]];
  const sides = sidesOf(command);
  const hasItsMemory = sides.length === placesOf(step).length &&
    sides.every((side) =>
      step[side] && kindAt(step[side]) && fitsSide(command, side, kindAt(step[side]))
    );
  if (!hasItsMemory) return "it does not have the memory that it needs";
  if (!fitsCircumstances(step.command, step.circumstances)) return "its circumstances do not fit";
  // The specification does not say that the layers of a 1D array pair with the rows of another type of image.
  const types = new Set(placesOf(step).flatMap((place) => kindAt(place).image?.type ?? []));
  if (types.size > 1 && types.has("1Darray") && step.region[1] > 1) return "its layers are rows";
  const fits = fitsRegion(command, step) &&
    placesOf(step).every((place) => fitsMemory(command, step, place, kindAt(place))) &&
    areApart(command, step, kindAt(placesOf(step)[0]));
  return fits ? undefined : "its region does not fit";
}

/** What is wrong with a sequence, if anything is. */
export function faultOf({ memories, steps }: Sequence): string | undefined {
  const unknown = memories.find((name) => !Object.hasOwn(MEMORY_KINDS, name));
  if (unknown !== undefined) return `"${unknown}" is no kind of memory`;
  if (steps.length > MOST_STEPS) return `it has more than ${MOST_STEPS} commands`;
  for (const [n, step] of steps.entries()) {
    const fault = faultOfStep(step, memories);
    if (fault) return `command ${n + 1}: ${fault}`;
  }
  const lists = steps.map(({ circumstances }) => circumstances);
  const fitsDevices = !hasTwoDevices(lists.flat()) ||
    steps.flatMap(placesOf).every(({ memory }) => isForTwoDevices(MEMORY_KINDS[memories[memory]]));
  return canShareSequence(lists) && fitsDevices
    ? undefined
    : "its circumstances exclude each other";
}
