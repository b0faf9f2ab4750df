/** Which cases run. */
import { InputError, misspelt } from "../../base/input.ts";
import { matches, withEachAlternative } from "../../base/patterns.ts";

/**
 * Which cases run. A pattern matches whole segments from the start; `*` and `{a,b}` match within one. `conformance`
 * and `performance` stand for the built-in checks and measurements.
 */
export interface Selection {
  /** Cases to run, or subcases by their full ids. Default: all. */
  patterns?: readonly string[];
  /** Cases to leave out. */
  skip?: readonly string[];
  /** `"K/N"`: the K-th of N parts, which are the same on every machine. */
  shard?: string;
}

/** Every id, and every run of whole segments that begins one. */
function prefixes(ids: readonly string[]): Set<string> {
  return new Set(
    ids.flatMap((id) => id.split("/").map((_, n, segments) => segments.slice(0, n + 1).join("/"))),
  );
}

/** Reads `K/N`. */
export function parseShard(text: string): { part: number; of: number } {
  const [, part, of] = (text.match(/^\s*(\d{1,9})\s*\/\s*(\d{1,9})\s*$/) ?? []).map(Number);
  if (part >= 1 && part <= of) return { part, of };
  throw new InputError(`"${text}" is not a shard; write K/N with K from 1 to N, such as 1/4`);
}

/** What a pattern is matched against. */
interface Selectable {
  id: string;
  alias?: string;
  group?: string;
  timed?: { sliceLength?: number };
}

/** The part of a pattern that goes on past a case's id, and so names subcases of it. */
function subcasePart(pattern: string, { id, alias = id }: Selectable): string | undefined {
  const name = [id, alias].find((each) => pattern.startsWith(`${each}/`));
  return name && pattern.slice(name.length + 1) || undefined;
}

/** Returns whether a pattern takes the whole of a case. The name of a user's suite hides a group and an alias. */
function wholeCaseMatcher(
  cases: readonly Selectable[],
): (pattern: string, subject: Selectable) => boolean {
  const suites = new Set(cases.flatMap(({ id, group }) => group ? [] : id.split("/")[0]));
  return (pattern, { id, alias, group }) =>
    matches(pattern, id) ||
    [alias, group].some((name) =>
      name && !suites.has(name.split("/")[0]) && matches(pattern, name)
    );
}

function noMatch(pattern: string, cases: readonly Selectable[]): InputError {
  const ids = cases.map(({ id }) => id);
  const [whole] = ids.filter((id) => id.includes(`/${pattern}`));
  const problem = `no case matches "${pattern}"`;
  if (whole) return new InputError(`${problem}; did you mean "${whole}"?`);
  const groups = cases.flatMap(({ alias, group }) => [alias ?? [], group ?? []].flat());
  return misspelt(problem, pattern, prefixes([...ids, ...groups]), "clbench list prints them all");
}

/** The cases that a selection leaves, in their own order. Each has the subcases that it is limited to, if it is. */
export function select<C extends Selectable>(
  cases: readonly C[],
  { patterns = [], skip = [], shard = "1/1" }: Selection,
): (C & { subcasePatterns?: string[] })[] {
  const { part, of } = parseShard(shard);
  const takesWhole = wholeCaseMatcher(cases);
  const matchesSome = (pattern: string): boolean => cases.some((each) => takesWhole(pattern, each));
  const subcaseIds = patterns.filter((pattern) => !matchesSome(pattern));
  const namesNothing = (pattern: string): boolean =>
    !matchesSome(pattern) && !cases.some((each) => subcasePart(pattern, each));
  const unmatched = patterns.flatMap(withEachAlternative).find(namesNothing) ??
    skip.flatMap(withEachAlternative).find((pattern) => !matchesSome(pattern));
  if (unmatched !== undefined) throw noMatch(unmatched, cases);

  const chosen = cases.flatMap((each) => {
    if (skip.some((pattern) => takesWhole(pattern, each))) return [];
    if (patterns.length === 0 || patterns.some((pattern) => takesWhole(pattern, each))) {
      return [each];
    }
    const subcasePatterns = subcaseIds.flatMap((pattern) => subcasePart(pattern, each) ?? []);
    return subcasePatterns.length > 0 ? [{ ...each, subcasePatterns }] : [];
  });
  if (chosen.length === 0) throw new InputError("no case is left to run");
  // Dealt like cards, so that each shard gets its share of every slow suite. A stream is in every shard.
  return chosen.filter(({ timed }, position) => timed?.sliceLength || position % of === part - 1);
}
