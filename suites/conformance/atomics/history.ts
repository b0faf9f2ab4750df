/** Whether atomic operations can have happened one after the other. */

/** What one operation found, and what it must then have left. */
export interface Transition {
  from: bigint;
  to: bigint;
}

/**
 * Why no order of the transitions leads from `initial` to `final`, if none does. Such an order is
 * an Eulerian trail: it exists if the graph is connected, and each value but the two ends is left
 * as often as it is reached.
 */
export function whyImpossible(
  initial: bigint,
  changes: readonly Transition[],
  final: bigint,
): string | undefined {
  const surplus = new Map<bigint, number>();
  for (const { from, to } of [...changes, { from: final, to: initial }]) {
    surplus.set(from, (surplus.get(from) ?? 0) + 1);
    surplus.set(to, (surplus.get(to) ?? 0) - 1);
  }
  for (const [value, count] of surplus) {
    if (count > 0) return `${value} was found more often than it was stored`;
  }
  const leaving = Map.groupBy(changes, ({ from }) => from);
  const reached = new Set([initial]);
  for (const value of reached) leaving.get(value)?.forEach(({ to }) => reached.add(to));
  const stray = changes.find(({ from }) => !reached.has(from));
  return stray && `${stray.from} was found, but nothing leads to it from ${initial}`;
}
