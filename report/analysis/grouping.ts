/** Sorting the failures that no known bug explains into groups that are likely to have one cause each. */
import { type FailedSubcase, type Result, subcaseId, symptomKey } from "../../base/result.ts";
import { passedIds } from "../../base/subcase_keys.ts";
import { isUnexpected, suiteOf } from "../stored/report.ts";
import {
  type Contrast,
  describeCondition,
  familyOf,
  type SharedTrait,
  sharedTraits,
} from "./conditions.ts";

/** One failed subcase, with the result that it belongs to. */
export interface Occurrence {
  result: Result;
  problem: FailedSubcase;
}

/** Failures with one symptom. */
export interface FailureGroup {
  occurrences: Occurrence[];
  /** What they share that the passes lack, if anything. */
  condition: string;
}

/** The failures with one symptom in one family of cases, in one language. They are never split. */
interface FailedFamily {
  occurrences: Occurrence[];
  traits: SharedTrait[];
}

type ContrastOf = (occurrences: readonly Occurrence[]) => Contrast;

/** A trait makes a group only if it tells this share of the failed families from their passes. Chance could give fewer. */
const LEAST_SHARE = 1 / 4;
/** A narrow trait, such as one width, is preferred to a broad one if it has this share of that one's families. */
const NEARLY_ALL = 3 / 4;
/** Traits make at most this many groups of one set of families, so that random failures do not make dozens. */
const MOST_BY_TRAIT = 3;
/** More families of a suite than this that fail alike, with nothing else in common, count as one cause. */
const MOST_APART = 4;

const groupsOf = <T>(items: readonly T[], keyOf: (item: T) => unknown): T[][] =>
  Array.from(Map.groupBy(items, keyOf).values());

const symptomOf = ({ result, problem }: Occurrence): string =>
  `${symptomKey(problem)} ${isUnexpected(result)}`;

/** Failures are held against the passes of their own families, on their own devices. */
function contrastsIn(results: readonly Result[]): ContrastOf {
  const placeOf = ({ id, device }: Result): string => `${device}\0${familyOf(id)}`;
  const byPlace = Map.groupBy(results, placeOf);
  return (occurrences) => {
    const places = new Set(occurrences.map(({ result }) => placeOf(result)));
    const failed = occurrences.map(({ result, problem }) => subcaseId(result.id, problem.key));
    const passed = [...places].flatMap((place) => byPlace.get(place)!).flatMap(passedIds);
    return { failed: [...new Set(failed)], passed: [...new Set(passed)] };
  };
}

/** The trait that tells most of the families from their passes, if it does so for enough of them. */
function commonestTrait(
  families: readonly FailedFamily[],
  takesBroad: boolean,
): string | undefined {
  const telling = families.flatMap(({ traits }) => traits)
    .filter(({ isTelling, isBroad }) => isTelling && (takesBroad || !isBroad));
  const ranked = groupsOf(telling, ({ name }) => name)
    .filter(({ length }) => length >= Math.max(2, LEAST_SHARE * families.length))
    .sort((a, b) => b.length - a.length);
  const narrow = ranked.find((same) =>
    !same[0].isBroad && same.length >= NEARLY_ALL * ranked[0].length
  );
  return (narrow ?? ranked.at(0))?.[0].name;
}

/** The groups of families that share a trait, and the families that are left. */
function splitByTraits(
  families: FailedFamily[],
  { takesBroad }: { takesBroad: boolean },
): { groups: FailedFamily[][]; rest: FailedFamily[] } {
  const groups: FailedFamily[][] = [];
  let rest = families;
  while (groups.length < MOST_BY_TRAIT) {
    const trait = commonestTrait(rest, takesBroad);
    if (!trait) break;
    const hasTrait = ({ traits }: FailedFamily): boolean =>
      traits.some(({ name }) => name === trait);
    groups.push(rest.filter(hasTrait));
    rest = rest.filter((each) => !hasTrait(each));
  }
  return { groups, rest };
}

const nameOf = ({ occurrences }: FailedFamily): string => familyOf(occurrences[0].result.id);

function splitSuite(families: FailedFamily[]): FailedFamily[][] {
  const { groups, rest } = splitByTraits(families, { takesBroad: true });
  const apart = groupsOf(rest, nameOf);
  return [...groups, ...apart.length > MOST_APART ? [rest] : apart];
}

/** Groups failures that have one symptom: by narrow traits across suites, then by any within each suite, and then by family. */
function splitSymptom(all: Occurrence[], contrastOf: ContrastOf): Occurrence[][] {
  // One call refused with one status is one cause, whichever cases make that call.
  if (all[0].problem.failure?.kind === "refused") return [all];
  const { groups, rest } = splitByTraits(
    groupsOf(all, ({ result }) => `${suiteOf(result.id)} ${familyOf(result.id)}`)
      .map((occurrences) => ({ occurrences, traits: sharedTraits(contrastOf(occurrences)) })),
    { takesBroad: false },
  );
  const apart = [
    ...groups,
    ...groupsOf(rest, (each) => suiteOf(nameOf(each))).flatMap(splitSuite),
  ].map((group) => group.flatMap(({ occurrences }) => occurrences));
  // Groups whose lines would say the same are one.
  const wordingOf = (group: Occurrence[]): string =>
    group[0].problem.failure?.example ??
      (describeCondition(contrastOf(group)) || suiteOf(group[0].result.id));
  return groupsOf(apart, wordingOf).map((alike) => alike.flat());
}

/** Groups some of the failures of `results` by their symptom, and then by their condition. */
export function groupFailures(
  failures: readonly Occurrence[],
  results: readonly Result[],
): FailureGroup[] {
  if (failures.length === 0) return [];
  const contrastOf = contrastsIn(results);
  return groupsOf(failures, symptomOf).flatMap((all) => splitSymptom(all, contrastOf))
    .map((occurrences) => ({ occurrences, condition: describeCondition(contrastOf(occurrences)) }));
}
