/** A few combinations of independent choices, in which every two options meet. */

/** The options of each choice, by its name. */
export type Choices = Readonly<Record<string, readonly string[]>>;

/** One option of each choice. */
export type Combination<C extends Choices> = { readonly [Name in keyof C]: C[Name][number] };

type Option = readonly [choice: string, option: string];

const keyOf = (a: Option, b: Option): string => [a.join("="), b.join("=")].sort().join();

/** Returns combinations that cover every pair of options of two or more choices. The first has each first option. */
export function pairwise<C extends Choices>(choices: C): Combination<C>[] {
  const lists = Object.entries(choices)
    .map(([name, options]) => options.map((option): Option => [name, option]));
  const uncovered = new Map(
    lists.flatMap((first, n) =>
      lists.slice(n + 1).flat().flatMap((b) => first.map((a) => [keyOf(a, b), [a, b]] as const))
    ),
  );
  const combinations: Combination<C>[] = [];
  // Each combination starts from an uncovered pair, and adds the options that cover the most others.
  for (const pair of uncovered.values()) {
    const chosen = [...pair];
    const gain = (option: Option): number =>
      chosen.filter((other) => uncovered.has(keyOf(option, other))).length;
    for (const list of lists.filter((list) => !pair.some((option) => list.includes(option)))) {
      chosen.push(list.reduce((best, option) => gain(option) > gain(best) ? option : best));
    }
    for (const a of chosen) for (const b of chosen) uncovered.delete(keyOf(a, b));
    const inOrder = lists.flat().filter((option) => chosen.includes(option));
    combinations.push(Object.fromEntries(inOrder) as Combination<C>);
  }
  return combinations;
}
