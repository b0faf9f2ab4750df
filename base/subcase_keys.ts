/** The compact form in which a report lists the keys of subcases. */
import { type Result, subcaseId, type Subcases } from "./result.ts";

/** Groups keys by all but their last segment: `a/x` and `a/y` become `{ "a/": "x y" }`. */
export function groupKeys(keys: readonly string[]): Record<string, string> {
  const groups = Map.groupBy(keys, (key) => key.slice(0, key.lastIndexOf("/") + 1));
  return Object.fromEntries(
    Array.from(groups, ([prefix, own]) => [
      prefix,
      own.map((key) => key.slice(prefix.length)).join(" "),
    ]),
  );
}

function ungroupKeys(groups: Record<string, string> | undefined): string[] | undefined {
  return groups &&
    Object.entries(groups).flatMap(([prefix, ends]) => ends.split(" ").map((end) => prefix + end));
}

/** The keys of the subcases that passed, unless they are only counted. */
export const passedKeys = (subcases: Subcases): string[] | undefined =>
  ungroupKeys(subcases.passedKeys);

/** The ids of a result's subcases that passed, or its own if it has none. */
export function passedIds({ id, outcome, subcases }: Result): string[] {
  if (subcases) return (passedKeys(subcases) ?? []).map((key) => subcaseId(id, key));
  return outcome === "pass" ? [id] : [];
}

/** The keys of the subcases that were skipped. */
export const skippedKeys = (subcases: Subcases): string[] =>
  ungroupKeys(subcases.skippedKeys) ?? [];
