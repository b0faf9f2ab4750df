/** Which combinations of a command, a kind of memory and circumstances are run, and their ids. */
import type { Level, Random } from "../../../runner/mod.ts";
import { pick } from "../../kit/numbers/inputs.ts";
import { CIRCUMSTANCES, hasPredecessor } from "./circumstances.ts";
import { COMMANDS } from "./commands.ts";
import { MEMORY_KINDS } from "./memory_kinds.ts";
import type { Combination } from "./sequence.ts";
import { isValidCombination } from "./validity.ts";

const NAMES = Object.keys(CIRCUMSTANCES);
/** Each pair of circumstances is run with this command, where it is valid, and with one more. */
const COMMONEST = "buffers/kernel2D";

/** The key of a combination's subcase. Its circumstances are in the order of their table, and at most two. */
export function keyOf({ command, kind, circumstances }: Combination): string {
  if (circumstances.length === 0) return kind;
  return `${circumstances.length > 1 ? circumstances[0] : "alone"}/${command}/${kind}`;
}

/** The full id of a combination's subcase. */
export function idOf(combination: Combination): string {
  const last = combination.circumstances.at(-1);
  return `sequences/${last ? CIRCUMSTANCES[last].caseId : combination.command}/${
    keyOf(combination)
  }`;
}

/** The same command and memory with none, one or two of the circumstances; and the fill that precedes some commands. */
export function partsOf(combination: Combination): Combination[] {
  const names = NAMES.filter((name) => combination.circumstances.includes(name));
  const lists = names.flatMap((
    last,
    n,
  ) => [[last], ...names.slice(0, n).map((first) => [first, last])]);
  const { kind } = combination;
  const command = `${MEMORY_KINDS[kind].family}/fill`;
  const fills = [[], ["waitList"]].map((circumstances) => ({ command, kind, circumstances }));
  return [
    ...[[], ...lists].map((circumstances) => ({ ...combination, circumstances })),
    ...hasPredecessor(names) ? fills : [],
  ];
}

/** A command in some circumstances, on each kind of memory that it is valid for. */
export function onEachKind(command: string, circumstances: readonly string[]): Combination[] {
  return Object.keys(MEMORY_KINDS).map((kind) => ({ command, kind, circumstances }))
    .filter(isValidCombination);
}

/** A few of the candidates, among which each of their commands and each of their kinds occurs. */
function covering(random: Random, candidates: readonly Combination[]): Combination[] {
  const chosen = new Set<Combination>();
  const covered = new Set<string>();
  for (const [field, other] of [["command", "kind"], ["kind", "command"]] as const) {
    for (const [value, group] of Map.groupBy(candidates, (each) => each[field])) {
      if (covered.has(value)) continue;
      const fresh = group.filter((each) => !covered.has(each[other]));
      const choice = pick(random, fresh.length > 0 ? fresh : group);
      chosen.add(choice);
      covered.add(choice.command).add(choice.kind);
    }
  }
  return candidates.filter((each) => chosen.has(each));
}

/**
 * The combinations of one circumstance's case. At the quick level it meets each command, each kind of memory
 * and each earlier circumstance. At the full level it meets each command on each kind, and each command in
 * each earlier circumstance.
 */
export function planFor(
  name: string,
  level: Level,
  random: Random,
  isUsable: (combination: Combination) => boolean,
): Combination[] {
  const usable = (command: string, circumstances: readonly string[]): Combination[] =>
    onEachKind(command, circumstances).filter(isUsable);
  const commands = Object.keys(COMMANDS);
  const alone = commands.flatMap((command) => usable(command, [name]));
  const pairs = NAMES.slice(0, NAMES.indexOf(name)).flatMap((earlier) => {
    const own = random.fork(earlier);
    const shuffled = commands.map((command) => ({
      command,
      rank: command === COMMONEST ? -1 : own.float(),
    }))
      .sort((a, b) => a.rank - b.rank);
    return shuffled.values().map(({ command }) => usable(command, [earlier, name]))
      .filter(({ length }) => length > 0).map((kinds) => pick(own, kinds))
      .take(level === "full" ? Infinity : 2).toArray();
  });
  return [...level === "full" ? alone : covering(random.fork("alone"), alone), ...pairs];
}
