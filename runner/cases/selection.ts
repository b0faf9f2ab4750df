/** Which cases run. */
import { InputError, misspelt } from "../../base/input.ts";
import { matches } from "../../base/patterns.ts";

/** Which cases run. A pattern matches whole segments from the start; `*` matches within one. */
export interface Selection {
  /** Cases to run. Default: all. */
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

/** The cases that a selection leaves, in their own order. */
export function select<C extends { id: string }>(cases: readonly C[], selection: Selection): C[] {
  const { patterns = [], skip = [], shard = "1/1" } = selection;
  const { part, of } = parseShard(shard);
  const ids = cases.map(({ id }) => id);
  for (const pattern of [...patterns, ...skip]) {
    if (ids.some((id) => matches(pattern, id))) continue;
    const whole = ids.filter((id) => id.includes(`/${pattern}`));
    throw misspelt(`no case matches "${pattern}"`, pattern, whole.length ? whole : prefixes(ids));
  }
  const fits = (list: readonly string[], id: string): boolean => list.some((p) => matches(p, id));
  const chosen = cases.filter(({ id }) =>
    (!patterns.length || fits(patterns, id)) && !fits(skip, id)
  );
  if (chosen.length === 0) throw new InputError("no case is left to run");
  // Dealt like cards, so that each shard gets its share of every slow suite.
  return chosen.filter((_, position) => position % of === part - 1);
}
